"""Drawing figures and rows, and the selection that all maps share."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from mai_core.clustering.contrasts import contrasts, sampled_columns, sentence
from mai_core.errors import count
from mai_core.figures.maps import Colouring, Panel, cluster_colouring, column_colouring, hover_texts, map_grid
from mai_core.jobs import Job
from mai_core.neighbours import nearest_rows
from mai_core.representations.registry import METHODS
from mai_core.tables.columns import as_text
from mai_core.tables.dataset import Dataset
from mai_core.tables.export import rows_as_bytes, with_results
from mai_core.ui.session import choice, pick
from mai_core.ui.text import safe
from mai_core.ui.waiting import ready
from mai_core.workspace.analysis import Analysis
from mai_core.workspace.state import Workspace

MOST_PREVIEW_COLUMNS = 100
TOOLS = {"Lasso": "lasso", "Box": "select", "Pick a row": "pan"}


def chart(figure: go.Figure, key: str, toolbar: bool = False, **arguments: Any) -> None:
    config = {
        "displaylogo": False,
        "displayModeBar": "hover" if toolbar else False,
        "showSendToCloud": False,
        "modeBarButtonsToRemove": ["zoomIn2d", "zoomOut2d", "autoScale2d", "select2d", "lasso2d"],
    }
    st.plotly_chart(figure, key=key, config=config, **arguments)


def show_rows(dataset: Dataset, rows: np.ndarray, height: Any = "auto", **first: Any) -> None:
    """Rows as they were written, after any columns given in `first`."""
    cells = dataset.table.cells.iloc[rows, :MOST_PREVIEW_COLUMNS].reset_index(drop=True)
    shown = with_results(pd.DataFrame({name: as_text(cells[name]) for name in cells}), {"Row": rows + 1} | first)
    st.dataframe(shown, hide_index=True, height=height, column_order=["Row", *first, *shown.columns[: cells.shape[1]]])


def colour_box(ws: Workspace, dataset: Dataset, key: str, label_first: bool = True) -> str | None:
    """The column to colour by; None for the clusters."""
    label = [dataset.label] if dataset.label else []
    others = [name for name in dataset.roles if name != dataset.label]

    def title(name: str) -> str:
        return "Cluster" if not name else f"Label: {name}" if name == dataset.label else f"Column: {name}"

    return (
        pick(ws, "Colour by", key, [*label, "", *others] if label_first else ["", *label, *others], format_func=title)
        or None
    )


def colouring(
    dataset: Dataset,
    column: str | None,
    labels: np.ndarray | None,
    names: dict[int, str],
    rows: np.ndarray | None = None,
) -> Colouring | None:
    """For `rows`, by default the mapped ones. `labels` are theirs, or None while they are not ready."""
    if column is None:
        return None if labels is None else cluster_colouring(labels, names)
    values = dataset.table.frame[column].iloc[dataset.map_rows if rows is None else rows]
    return column_colouring(values, dataset.roles[column] not in ("categorical", "label") and values.dtype.kind in "fM")


def sample_caption(dataset: Dataset) -> str:
    if len(dataset.map_rows) == len(dataset):
        return ""
    return f"Every map shows the same random {len(dataset.map_rows):,} of the {len(dataset):,} rows. "


def linked_maps(ws: Workspace, dataset: Dataset, panels: list[Panel], key: str, caption: str, **layout: int) -> None:
    def keep_selection() -> None:
        points = st.session_state[key].selection.points
        chosen = [np.ravel(point["customdata"])[0] for point in points if "customdata" in point]
        if chosen:  # a redrawn figure reports an empty selection, so only Clear empties ours
            ws.selection = np.unique(chosen).astype(int)

    if ws.choices.get("hover", (None,))[0] != dataset.table_id:
        ws.choices["hover"] = dataset.table_id, hover_texts(dataset.table.frame, dataset.map_rows)
    figure = map_grid(panels, ws.choices["hover"][1], ws.selection, **layout)
    # Streamlit ignores clicks on points while the lasso or the box is the tool, so picking is a tool of its own.
    chart(figure.update_layout(dragmode=TOOLS[ws.choices.get("tool", "Lasso")]), key, True, on_select=keep_selection)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.segmented_control("Tool", TOOLS, required=True, label_visibility="collapsed", **choice(ws, "tool", "Lasso"))
        st.caption(sample_caption(dataset) + caption)


def selection_panel(ws: Workspace, analysis: Analysis) -> None:
    if not len(ws.selection):
        return
    dataset, features = analysis.dataset, analysis.features
    rows = dataset.map_rows[ws.selection]
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader(f"{count(len(rows), 'row')} selected", anchor=False)
            st.download_button(
                "Download them", lambda: rows_as_bytes("csv", dataset.table, {"row": rows + 1}, rows), "selection.csv",
                icon=":material/download:", on_click="ignore",
            )  # fmt: skip
            if st.button("Clear", icon=":material/close:"):
                ws.selection = ws.selection[:0]
                st.rerun()
        if len(rows) > 1:
            members = np.isin(features.sample, rows)
            st.markdown("**What sets them apart:** " + safe(sentence(contrasts(sampled_columns(features), members), 4)))
            show_rows(dataset, rows, height=min(220, 38 + 35 * len(rows)))
            titles = {-1: "Pick a row"} | {row: f"Row {row + 1}" for row in rows.tolist()}
            row = pick(ws, "Show the rows nearest to", "nearest to", titles, format_func=titles.get, width=260)
        else:
            row = int(rows[0])
        if row >= 0:
            _nearest(ws, analysis, row)


def _nearest(ws: Workspace, analysis: Analysis, row: int) -> None:
    method = "mai-d" if analysis.run.model else analysis.lead
    frame = analysis.features.frame
    search = Job(
        "Searching",
        lambda progress, found: nearest_rows(found.model, frame, row, progress=progress),
        analysis.embedding(method),
    )
    job = ws.results.get(("nearest", analysis.vectors_key(method), row), search)
    if ready(job):
        measure = (
            "MAI's learned distance" if method == "mai-d" else f"distance in the {METHODS[method].title} representation"
        )
        st.caption(f"Row {row + 1:,} and its nearest rows in the whole table, by {measure}.")
        show_rows(analysis.dataset, job.result[0], Distance=job.result[1].round(4))
