import streamlit as st

from mai_core.clustering.algorithms.ward import hierarchy_of
from mai_core.figures.clusters import trait_grid
from mai_core.pipeline.registry import METHODS
from mai_core.ui.clusters import evidence as sections
from mai_core.ui.clusters.cards import cluster_cards
from mai_core.ui.clusters.dendrogram import dendrogram_section, is_dendrogram_chosen
from mai_core.ui.clusters.evidence import CLUSTERS_COLOUR
from mai_core.ui.clusters.texts import search_box, search_counts, typical_texts
from mai_core.ui.common import controls, widgets
from mai_core.ui.common.charts import chart, colour_box, selection_panel
from mai_core.ui.common.navigation import end_page, go_button
from mai_core.ui.common.waiting import need_table, ready
from mai_core.ui.data.rows import filter_summary
from mai_core.ui.handover.new_rows import shared_model
from mai_core.ui.map.answer import answer_map, need_analysis, trained_analysis
from mai_core.ui.map.set_aside import unused_names_notice
from mai_core.ui.page import enter
from mai_core.workspace.text_search import text_columns

tab = enter("Clusters", "What they are, and whether they are real.")
if tab.model:
    shared_model(tab, tab.model)
    end_page()
ws = need_table(tab)
analysis = trained_analysis(ws)
dataset = analysis.dataset if analysis else ws.dataset

choices, colours = st.columns([4, 1])
with choices:
    controls.clustering_controls(ws, analysis)
with colours:
    column = colour_box(CLUSTERS_COLOUR.of(ws), dataset, label_first=False)
with st.container():
    if not dataset.features.prepared.continuous and METHODS[ws.method].makes_vectors:
        hint = "It is made for tables with no continuous column."
        st.button("Try category distance", on_click=ws.set_grouping, args=("category-distance",), help=hint)
    filter_summary(ws)
analysis = need_analysis(ws, analysis)
with st.container():
    if not ready(analysis.segmentation(), analysis.profiles()):
        end_page()
    segmentation = analysis.segmentation().result
    profiles = analysis.profiles().result
    analysis.own_map()  # asked for before the verdict, so that it is drawn first
    verdict = sections.verdict_banner(ws, analysis)
    sections.cautions(ws, ws.answer(analysis))
    unused_names_notice(ws, analysis)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(
            segmentation.steering_note or "Not the grouping that you need? Teach it a few examples, or split and merge."
        )
        go_button("Steer", "steer")
        go_button("Hand over", "handover", primary=True)
names = ws.names_of(segmentation)

left, right = st.columns(2, gap="medium")
with left:
    holds_word = search_box(ws, dataset)
    answer_map(ws, analysis, "clusters map", sections.map_caption(analysis, verdict), column, holds_word)
with right:
    with st.container():
        has_tree = holds_word is None and hierarchy_of(segmentation.partition.predictor) and is_dendrogram_chosen(ws)
    if holds_word is not None:
        search_counts(ws, holds_word, segmentation.labels, names)
    elif has_tree:
        dendrogram_section(ws, analysis, names)
    elif profiles.clusters:
        chart(trait_grid(profiles, names), "traits")
        st.caption("Medians and shares. Orange is above the whole table, blue below.")
    else:
        st.info("Every row is noise. Raise eps or lower the number of rows, or use k-means.")
selection_panel(ws, analysis)

cluster_cards(ws, analysis, profiles, verdict)
sections.medoids(analysis, profiles, names)
with st.container():
    if len(analysis.features.sample) < len(dataset):
        st.caption(f"Sizes count every row. The clusters are fitted on a random {len(analysis.features.sample):,}.")
    if note := analysis.asked.clusterer.note(len(dataset)):
        st.caption(note)

learned = segmentation.partition.predictor.learned_categories()
titles = ["Typical texts"] if profiles.clusters and text_columns(dataset) else []
titles += ["Closer look"] if profiles.clusters else []
titles += ["Learned distances"] if learned else []
titles += ["What drives them", "Are they real?", "Borderline rows", "Outliers"]
titles += ["Against the label"] if dataset.classes else []
title = widgets.open_section(titles)
with st.container():
    match title:
        case "Typical texts":
            typical_texts(ws, dataset, profiles, names)
        case "Closer look":
            sections.closer_look(ws, analysis, profiles, names)
        case "Learned distances" if learned:
            if segmentation.edits:
                st.caption("These were learned for the clusters before your splits and merges, numbered as they were.")
            sections.learned_distances(ws, analysis, learned, {} if segmentation.edits else names)
        case "What drives them":
            sections.what_drives_them(ws, analysis)
        case "Are they real?":
            sections.evidence(verdict)
        case "Borderline rows":
            sections.borderline_rows(analysis, names)
        case "Outliers":
            sections.outlier_list(ws, analysis, profiles.outliers, names)
        case "Against the label":
            sections.against_label(analysis, names)
