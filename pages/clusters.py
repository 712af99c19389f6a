from dataclasses import replace

import streamlit as st

from mai_core.clustering import density
from mai_core.figures.clusters import trait_grid
from mai_core.figures.maps import Panel
from mai_core.project.contents import Project
from mai_core.representations.registry import METHODS
from mai_core.ui import controls, explanations, takeaway
from mai_core.ui.charts import chart, colour_box, colouring, linked_maps, selection_panel
from mai_core.ui.shell import enter
from mai_core.ui.waiting import need_run, need_table, ready

tab = enter("Clusters", "How many there are, what they are, whether they are real, and how to use them.")
if tab.model:
    takeaway.shared_model(tab, tab.model)
    st.stop()
ws = need_table(tab)
need_run(ws)
analysis = ws.analysis()
dataset, method = analysis.dataset, analysis.lead

choices, colours = st.columns([3, 1])
with choices:
    controls.clustering_controls(ws, analysis)
with colours:
    column = colour_box(ws.view.clusters_colour, dataset, label_first=False)
with st.container():
    if not analysis.features.continuous and not METHODS[method].clusterer:
        st.button(
            "Try category distance",
            on_click=ws.set_grouping,
            args=("category-distance",),
            help="It is made for tables with no continuous column.",
        )

with st.container():
    if not (
        ready(analysis.embedding(method), analysis.settled())
        and ready(analysis.partition(method), analysis.labels(), analysis.profiles())
    ):
        st.stop()
    drawn = analysis.map(method)
    verdict = explanations.verdict_banner(analysis)
partition, profiles = analysis.partition(method).result, analysis.profiles().result
names = ws.names.of(partition.labels)

left, right = st.columns(2, gap="medium")
with left:
    if ready(drawn):
        shades = colouring(dataset, column, partition.labels[analysis.features.mapped], names)
        caption = "This is the plain encoding's map." if METHODS[method].clusterer else ""
        linked_maps(ws, dataset, [Panel("", drawn.result.positions, shades)], "clusters map", caption, height=420)
with right:
    if profiles.clusters:
        chart(trait_grid(profiles, names), "traits")
        st.caption("Medians and shares. Orange is above the whole table, blue below.")
    else:
        st.info("Every row is noise. Raise eps or lower the number of rows, or use k-means.")
with st.container():
    selection_panel(ws, analysis)

with st.container():
    explanations.cluster_cards(ws, analysis, profiles, verdict)
if len(analysis.features.sample) < len(dataset):
    st.caption(
        f"Sizes count every row. The clusters are fitted and described on a random {len(analysis.features.sample):,}."
    )
if partition.grouping.algorithm != "k-means" and len(dataset) > density.ROWS:
    st.caption(f"Dense regions are found among {density.ROWS:,} rows; the others join the nearest one within reach.")

project = analysis.project(names)


def named() -> Project:
    return replace(project, names=ws.names.of(partition.labels))


sections = {
    "Closer look": profiles.clusters and (lambda: explanations.closer_look(ws, analysis, profiles, names)),
    "Learned distances": partition.clusterer and (lambda: explanations.learned_distances(ws, partition, names)),
    "How many?": lambda: explanations.how_many(ws, analysis),
    "Are they real?": lambda: explanations.evidence(verdict),
    "Against the label": dataset.classes and (lambda: explanations.against_label(analysis, names)),
    "Download and save": lambda: takeaway.downloads(ws, dataset, named, profiles),
    "New rows": lambda: takeaway.new_rows(tab, named, dataset),
}
shown = {title: draw for title, draw in sections.items() if callable(draw)}
# Only the open tab is drawn, since the browser would lay out every hidden chart again at each change.
tabs = st.tabs(list(shown), key="sections", on_change="rerun")
for section, draw in zip(tabs, shown.values(), strict=True):
    if section.open:
        with section:
            draw()
