import streamlit as st

from mai_core.clustering.algorithms.ward import hierarchy_of
from mai_core.pipeline.registry import METHODS
from mai_core.ui.clusters.cards import cluster_cards
from mai_core.ui.clusters.dendrogram import dendrogram_section, is_dendrogram_chosen, is_dendrogram_on_show
from mai_core.ui.clusters.evidence import CLUSTERS_COLOUR, sections
from mai_core.ui.clusters.texts import search_box, search_counts
from mai_core.ui.clusters.verdict import choices_in_force, map_caption, verdict_line
from mai_core.ui.common import controls
from mai_core.ui.common.charts import colour_box
from mai_core.ui.common.glossary import glossary_link
from mai_core.ui.common.navigation import end_page, go_button
from mai_core.ui.common.waiting import keep_waiting, need_run, need_table, ready
from mai_core.ui.data.rows import filter_summary
from mai_core.ui.handover.new_rows import shared_model
from mai_core.ui.map.answer import answer_drawing, answer_map, trained_analysis
from mai_core.ui.map.linked import WITH_NO_GROUPS, map_options
from mai_core.ui.map.set_aside import set_aside_notice, unused_names_notice
from mai_core.ui.page import enter
from mai_core.ui.selection import column_bars, selection_panel, selection_rows, selection_summary, subset_bar

HEIGHT, MAP_HEIGHT = 530, 470  # pixels; the map has its legend below it
WIDTHS, WIDTHS_WITH_TREE = [2.1, 5.9, 4], [2.1, 4.2, 5.7]

tab = enter("Clusters", "What they are, and whether they are real.")
if tab.model:
    shared_model(tab, tab.model)
    end_page()
ws = need_table(tab)
analysis = trained_analysis(ws)
dataset = analysis.dataset if analysis else ws.dataset

with st.container(horizontal=True, horizontal_alignment="right", vertical_alignment="center", key="answer"):
    verdict_place = st.container(vertical_alignment="center", key="verdict place")
    go_button("Steer", "steer")
    go_button("Hand over", "handover", primary=True)
with st.container(horizontal=True, vertical_alignment="bottom"):
    controls.clustering_controls(ws, analysis)
    with st.container(width=220):
        column = colour_box(CLUSTERS_COLOUR.of(ws), dataset, label_first=False)
    map_options(ws, answer_drawing(ws, analysis))
    with st.container(width="content", key="aside words"):
        if ws.needs_run or ws.method == "guide":
            glossary_link("MAI-F", "MAI-D", "the guide", "the centres", label="Words")
    with st.container():
        holds_word = search_box(ws, dataset)
        if not dataset.features.prepared.continuous and METHODS[ws.method].makes_vectors:
            hint = "It is made for tables with no continuous column."
            st.button("Try category distance", on_click=ws.set_grouping, args=("category-distance",), help=hint)
training = ws.history.training if analysis is None and ws.history.is_training else None
notices = st.container()
with notices:
    subset_bar(ws)
    with st.container():
        if not ws.dataset.row_filter.subsets:
            filter_summary(ws)
    with st.container():
        if ws.needs_run and not training:
            need_run(ws)
if analysis is None and not training:  # training ended while the page was being drawn
    st.rerun()

with st.container(key="explorer"):
    left, middle, right = st.columns(WIDTHS_WITH_TREE if is_dendrogram_on_show(ws) else WIDTHS)
side = right.container(height=HEIGHT, border=False, key="side")
with side.container():
    # The map is drawn whether or not they are done, so that its points move from where they were.
    if training:
        keep_waiting([training])
    is_done = bool(analysis and ready(analysis.embedding(analysis.lead), analysis.settled()))
    is_done = bool(analysis and is_done and ready(analysis.segmentation(), analysis.profiles()))
answer_drawing(ws, analysis)  # asked for before the verdict, so that it is drawn first
with verdict_place:
    verdict = verdict_line(ws, analysis) if analysis and is_done else None
with left:
    column_bars(ws, analysis, HEIGHT)
with middle:
    # Beside data with no groups, the map says for itself what the verdict means.
    caption = map_caption(analysis, None if WITH_NO_GROUPS.of(ws).value else verdict) if analysis else ""
    answer_map(ws, analysis, "clusters map", caption, column, holds_word, MAP_HEIGHT)
if not analysis or not is_done:
    end_page()

segmentation = analysis.segmentation().result
profiles = analysis.profiles().result
names = ws.names_of(segmentation)
with notices:
    set_aside_notice(ws, analysis)
    unused_names_notice(ws, analysis)
    choices_in_force(ws, analysis)
with side:
    with st.container():
        has_tree = bool(hierarchy_of(segmentation.partition.predictor)) and is_dendrogram_chosen(ws)
    with st.container():
        if has_tree and holds_word is None:
            dendrogram_section(ws, analysis, names)
        elif selection_summary(ws, analysis):
            has_tree = False
        elif holds_word is not None:
            search_counts(ws, holds_word, segmentation.labels, names)
        elif not profiles.clusters:
            st.info("Every row is noise. Raise eps or lower the number of rows, or use k-means.")
        else:
            cluster_cards(ws, analysis, profiles, verdict)
with st.container():
    (selection_panel if has_tree else selection_rows)(ws, analysis)
sections(ws, analysis, verdict)
