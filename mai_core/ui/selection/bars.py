"""The typed condition and the small charts of the columns, beside the map."""

from collections.abc import Hashable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from mai_core.data.dataset import Dataset
from mai_core.data.queries import MISSING, Clause, Query
from mai_core.explain.bins import Bins, Histogram, Levels, column_bins, most_telling_first
from mai_core.explain.wording import readable
from mai_core.reading.values.missing import spelling_key
from mai_core.ui.common import widgets
from mai_core.ui.common.places import one_place
from mai_core.ui.common.remembered import Remembered
from mai_core.ui.common.text import safe
from mai_core.ui.selection.rows import finished_clusters
from mai_core.workspace import selection
from mai_core.workspace.analysis import Analysis
from mai_core.workspace.workspace import Workspace

SCRIPT = (Path(__file__).parent / "bars.js").read_text(encoding="utf-8")
STYLE = (Path(__file__).parent / "bars.css").read_text(encoding="utf-8")
KEY = "column bars"
BOX_HEIGHT = 76  # pixels, of the typed condition with its label
QUERY_HELP = (
    "Type a condition as for the filter, such as `age >= 30`, and press Enter. Join several by `and`, and one column's "
    "values by `or`, as in `colour = red or blue`. `= (missing)` finds missing values.\n\n"
    "Or drag across a histogram below, or click a bar. None of this changes the clusters."
)

RANKED_FOR = Remembered[tuple[Hashable, Hashable]]((None, None))


@one_place
def column_bars(ws: Workspace, analysis: Analysis | None, height: int = 560) -> None:
    """Draw the box for a condition above a scrolling column of charts, the most telling first."""
    dataset = analysis.dataset if analysis else ws.dataset
    charts = _ranked(ws, dataset, analysis)
    with st.container(gap="xsmall"):
        widgets.text(
            "Select rows where",
            ws.view.typed_query,
            partial(selection.select_typed, ws),
            placeholder=_example(charts),
            help=QUERY_HELP,
        )
        _problem(ws, dataset)
        marked = selection.marked_rows(ws, dataset)
        rows = None if marked is None else np.flatnonzero(marked)
        described = [_chart(ws, dataset, bins, rows) for bins in charts]
        st.components.v2.component("column_bars", js=SCRIPT, css=STYLE)(
            key=KEY,
            data={"charts": described, "height": height - BOX_HEIGHT},
            on_brush_change=partial(_follow_brush, ws, charts),
        )


def _ranked(ws: Workspace, dataset: Dataset, analysis: Analysis | None) -> list[Bins]:
    """The order follows the clusters and not the selection, so that no chart moves while it is being brushed."""
    bins = ws.results.latest("bins", dataset.key, lambda: column_bins(dataset))
    if analysis and (clusters := finished_clusters(analysis)):
        RANKED_FOR.of(ws).set((dataset.key, analysis.segmentation.key))
        labels = clusters.labels
    else:
        labels = np.zeros(len(dataset), dtype=int)
        if RANKED_FOR.of(ws).value[0] != dataset.key:  # or else the last clusters' order stays until the next are made
            RANKED_FOR.of(ws).set((dataset.key, None))
    version = RANKED_FOR.of(ws).value
    return ws.results.latest("ranked bins", version, lambda: most_telling_first(bins, dataset, labels))


def _example(charts: list[Bins]) -> str:
    """Return a condition that suits this table. It does not follow the order, or the box would change under a hand."""
    histograms = sorted((each for each in charts if isinstance(each, Histogram)), key=lambda each: each.column)
    bounds = (each.lower[len(each.lower) // 2] for each in histograms)
    return next((str(bound) for bound in bounds if bound), "column = value")


@one_place
def _problem(ws: Workspace, dataset: Dataset) -> None:
    if ws.view.query_problem:
        st.error(safe(ws.view.query_problem))
    elif ws.view.query and selection.marked_rows(ws, dataset) is None:
        st.caption("No row that the filter keeps meets this." if dataset.row_filter else "No row meets this.")


def _chart(ws: Workspace, dataset: Dataset, bins: Bins, rows: np.ndarray | None) -> dict[str, Any]:
    """Describe one chart for the browser. The last of its counts is that of the missing values."""
    chosen = set(map(spelling_key, selection.chosen_values(ws, bins.column)))
    labels = [*bins.labels, MISSING]
    return {
        "column": bins.column,
        "title": readable(dataset.titles[bins.column]),
        "labels": labels,
        "totals": bins.totals.tolist(),
        "selected": None if rows is None else bins.counts(rows).tolist(),
        "chosen": [spelling_key(label) in chosen for label in labels],
        "isAsked": any(clause.column == bins.column for clause in ws.view.query),
        "ends": bins.ends if isinstance(bins, Histogram) else None,
        "middle": _middle(bins) if isinstance(bins, Histogram) else None,
        "pooled": len(bins.values) if isinstance(bins, Levels) and bins.values != bins.labels else None,
    }


def _middle(bins: Histogram) -> str:
    """Return the value at which the middle bin starts."""
    middle = len(bins.lower) // 2
    bound = bins.only[middle] or bins.lower[middle]
    return bound.values[0] if bound else ""


def _follow_brush(ws: Workspace, charts: list[Bins]) -> None:
    brush = st.session_state.to_dict().get(KEY, {}).get("brush")
    for bins in charts:
        if brush and bins.column == brush["column"]:
            selection.select_in_column(ws, bins.column, _brushed(ws, bins, brush["bars"]))


def _brushed(ws: Workspace, bins: Bins, bars: list[int]) -> Query:
    """Return the column's clauses after a gesture on these bars. With none, the column is let go."""
    if not bars or max(bars) > len(bins.labels):
        return ()
    if isinstance(bins, Levels):
        return bins.toggled(selection.chosen_values(ws, bins.column), bars[0])
    assert isinstance(bins, Histogram)
    is_missing = max(bars) == len(bins.labels)
    clauses = (Clause(bins.column, "=", (MISSING,)),) if is_missing else bins.between(min(bars), max(bars))
    present = tuple(clause for clause in ws.view.query if clause.column == bins.column)
    return () if clauses == present and len(set(bars)) == 1 else clauses
