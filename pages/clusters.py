from functools import partial

import streamlit as st

from mai_core.figures.clusters import trait_grid
from mai_core.figures.maps import Panel
from mai_core.pipeline.registry import METHODS
from mai_core.ui import clusters as sections
from mai_core.ui import clusters_takeaway as takeaway
from mai_core.ui import controls
from mai_core.ui.charts import chart, colour_box, colouring, linked_maps, selection_panel
from mai_core.ui.data_rows import filter_summary
from mai_core.ui.shell import enter
from mai_core.ui.waiting import need_run, need_table, ready

tab = enter("Clusters", "How many there are, what they are, whether they are real, and how to use them.")
if tab.model:
    takeaway.shared_model(tab, tab.model)
    st.stop()
ws = need_table(tab)
is_ready = not ws.needs_run or bool(ws.run and ws.run.model and not ws.history.is_training)
analysis = ws.analysis() if is_ready else None
dataset, method = analysis.dataset if analysis else ws.dataset, ws.method

choices, colours = st.columns([3, 1])
with choices:
    controls.clustering_controls(ws, analysis)
with colours:
    column = colour_box(ws.view.clusters_colour, dataset, label_first=False)
with st.container():
    if not dataset.features.prepared.continuous and METHODS[method].makes_vectors:
        hint = "It is made for tables with no continuous column."
        st.button("Try category distance", on_click=ws.set_grouping, args=("category-distance",), help=hint)
    filter_summary(ws)
    if ws.needs_run:
        need_run(ws)
if analysis is None:  # training ended while the page was being drawn
    st.rerun()

with st.container():
    if not (
        ready(analysis.embedding(method), analysis.settled())
        and ready(analysis.partition(method), analysis.segmentation(), analysis.profiles())
    ):
        st.stop()
    drawn = analysis.map(method)
    verdict = sections.verdict_banner(ws, analysis)
    sections.cautions(ws, analysis.profiles().result)
partition, profiles = analysis.partition(method).result, analysis.profiles().result
names = ws.names.of(dataset, partition.labels)

left, right = st.columns(2, gap="medium")
with left:
    if ready(drawn):
        shades = colouring(dataset, column, partition.labels[analysis.features.mapped], names)
        caption = sections.map_caption(analysis, verdict)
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
    sections.cluster_cards(ws, analysis, profiles, verdict)
if len(analysis.features.sample) < len(dataset):
    st.caption(
        f"Sizes count every row. The clusters are fitted and described on a random {len(analysis.features.sample):,}."
    )
if note := partition.rule.note(len(dataset)):
    st.caption(note)

# Only the open tab is drawn, since the browser would lay out every hidden chart again at each change.
learned, named = partition.rule.learned_categories(), partial(ws.named_entry, analysis)
titles = ["Closer look"] if profiles.clusters else []
titles += ["Learned distances"] if learned else []
titles += ["What drives them", "How many?", "Are they real?", "Outliers"]
titles += ["Against the label"] if dataset.classes else []
titles += ["Download and save", "New rows"]
tabs = dict(zip(titles, st.tabs(titles, key="sections", on_change="rerun"), strict=True))
title = next((title for title in titles if tabs[title].open), titles[0])
with tabs[title]:
    match title:
        case "Closer look":
            sections.closer_look(ws, analysis, profiles, names)
        case "Learned distances" if learned:
            sections.learned_distances(ws, learned, names)
        case "What drives them":
            sections.what_drives_them(ws, analysis)
        case "How many?":
            sections.how_many(ws, analysis)
        case "Are they real?":
            sections.evidence(verdict)
        case "Outliers":
            sections.outlier_list(ws, analysis, profiles.outliers, names)
        case "Against the label":
            sections.against_label(analysis, names)
        case "Download and save":
            takeaway.downloads(ws, dataset, named, profiles)
        case "New rows":
            takeaway.new_rows(tab, named)
