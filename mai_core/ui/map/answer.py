"""What the pages about the present answer share: waiting for it, its map, and a line on how it was steered."""

from dataclasses import replace

import numpy as np
import pandas as pd
import streamlit as st

from mai_core.base.templates import render
from mai_core.figures.maps import column_colouring
from mai_core.figures.style import colour
from mai_core.pipeline.segmentation import Segmentation
from mai_core.ui.common.charts import CONFIDENCE, colouring
from mai_core.ui.common.navigation import end_page
from mai_core.ui.common.waiting import need_run, ready
from mai_core.ui.map.linked import MAP_SCALE, linked_maps, panel_of, watch_nulls, with_null
from mai_core.ui.map.set_aside import set_aside_notice
from mai_core.workspace import steering
from mai_core.workspace.analysis import Analysis
from mai_core.workspace.workspace import Workspace


def trained_analysis(ws: Workspace) -> Analysis | None:
    """None while its method still needs training."""
    is_ready = not ws.needs_run or bool(ws.run and ws.run.model and not ws.history.is_training)
    return ws.analysis() if is_ready else None


def need_analysis(ws: Workspace, analysis: Analysis | None) -> Analysis:
    """Stops the page until the k is settled, so that clusters can be asked for."""
    with st.container():
        if ws.needs_run:
            need_run(ws)
        if analysis is None:  # training ended while the page was being drawn
            st.rerun()
        if not ready(analysis.embedding(analysis.lead), analysis.settled()):
            end_page()
        set_aside_notice(ws, analysis)
    return analysis


def answer_map(
    ws: Workspace,
    analysis: Analysis,
    key: str,
    caption: str = "",
    column: str | None = None,
    marked: np.ndarray | None = None,
) -> None:
    """The map of the present clusters, coloured by them or by `column`, with the examples ringed.

    `marked` says of each kept row whether it stands out.
    """
    if not ready(analysis.segmentation()) or not ready(drawn := analysis.own_map(MAP_SCALE.of(ws).value)):
        return
    dataset = analysis.dataset
    segmentation = analysis.segmentation().result
    with st.container():
        if column != CONFIDENCE:
            shades = colouring(dataset, column, segmentation.labels[dataset.map_rows], ws.names_of(segmentation))
        elif ready(sure := analysis.confidence()):
            shades = column_colouring(pd.Series(sure.result["confidence"][dataset.map_rows], name="Confidence"), True)
        else:
            return
    examples = np.flatnonzero(np.isin(dataset.kept[dataset.map_rows], [example.row for example in ws.examples]))
    panel = replace(panel_of("", drawn, shades), ringed=examples)
    if marked is not None:
        panel.marked = np.flatnonzero(marked[dataset.map_rows])
    watch_nulls(ws, analysis, [analysis.lead])
    linked_maps(ws, dataset, with_null(ws, analysis, analysis.lead, panel), key, caption)


def cluster_line(cluster: int, title: str, facts: str) -> None:
    st.html(render("ui/templates/cluster_line.html", colour=colour(cluster), title=title, facts=facts))


def steering_bar(ws: Workspace, analysis: Analysis | None, segmentation: Segmentation | None) -> None:
    """How the clusters were steered, and the way back to the automatic ones."""
    with st.container(horizontal=True, vertical_alignment="center"):
        if analysis and (analysis.edits or ws.examples):
            if segmentation and segmentation.steering_note:
                st.caption(segmentation.steering_note, width="content")
            st.button("Back to automatic", type="tertiary", on_click=steering.drop_steering, args=(ws, analysis))
