"""Which rows take part."""

from functools import partial

import pandas as pd
import streamlit as st

from mai_core.base.errors import InputError, count
from mai_core.data.conditions import COMPARISONS, Condition
from mai_core.data.dataset import Dataset
from mai_core.data.levels import to_levels
from mai_core.result.notes import filter_note
from mai_core.ui.common import widgets
from mai_core.ui.common.refusals import show_refusal
from mai_core.ui.common.remembered import Remembered
from mai_core.ui.common.text import code, safe
from mai_core.workspace.workspace import Workspace

MAX_PICKED_LEVELS = 200

FILTER_COLUMN = Remembered("")
FILTER_COMPARISON = Remembered("=")
FILTER_LEVEL = Remembered("")
FILTER_VALUE = Remembered("")


def filter_summary(ws: Workspace) -> None:
    """On any page that shows results, so that a filter never acts unseen."""
    dataset = ws.dataset
    with st.container(horizontal=True, vertical_alignment="center"):
        if dataset.row_filter:
            kept = "?" if ws.problem else f"{len(dataset):,}"
            parts = [code(condition) for condition in dataset.row_filter.conditions]
            if dataset.row_filter.left_out:
                parts.append(f"{count(len(dataset.row_filter.left_out), 'row')} left out")
            note = "" if ws.problem else f" {filter_note(dataset)}".rstrip()
            st.markdown(f"**{kept} of {len(dataset.source.frame):,} rows:** {'; '.join(parts)}.{note}", width="content")
            st.button("Keep every row", type="tertiary", icon=":material/filter_alt_off:", on_click=ws.rows.keep_all)


def _levels_to_pick(cells: pd.Series) -> list[str]:
    """The column's categories, or none if its value is to be typed."""
    return to_levels(cells)[1] if cells.dtype.kind not in "fM" and cells.nunique() <= MAX_PICKED_LEVELS else []


def _asked_condition(ws: Workspace) -> Condition | None:
    """The condition that the boxes hold at this moment, if they hold a value."""
    dataset = ws.dataset
    name = FILTER_COLUMN.of(ws).among(list(dataset.specs))
    levels = _levels_to_pick(dataset.repaired[name])
    value = FILTER_LEVEL.of(ws).among(levels) if levels else FILTER_VALUE.of(ws).value.strip()
    condition = Condition(name, FILTER_COMPARISON.of(ws).value, value)
    return condition.read_like(dataset.source.formats[name]) if value else None


def _filtered(ws: Workspace, condition: Condition) -> Dataset:
    return ws.dataset.with_filter(ws.dataset.row_filter.also(condition))


def _keep(ws: Workspace) -> None:
    condition = _asked_condition(ws)
    if condition is None:
        raise InputError("Type a value to compare with first.")
    if (kept := len(_filtered(ws, condition))) < 2:
        raise InputError(f"That would keep {count(kept, 'row')}, too few to group. Loosen the condition.")
    ws.rows.keep_where(condition)


def _preview(ws: Workspace) -> str:
    try:
        condition = _asked_condition(ws)
        if condition is None:
            return "Rows that are left out stay in every export, with no cluster."
        filtered = _filtered(ws, condition)
        return f"{code(condition)} holds for **{count(len(filtered), 'row')}**. {filter_note(filtered)}".rstrip()
    except InputError as error:
        return f":material/error: {safe(str(error))}"


def row_conditions(ws: Workspace) -> None:
    dataset = ws.dataset
    columns, signs, values = st.columns([4, 2, 4])
    with columns:
        name = widgets.pick("Keep rows where", dataset.specs, FILTER_COLUMN.of(ws))
    with signs:
        widgets.pick("Comparison", COMPARISONS, FILTER_COMPARISON.of(ws))
    with values:
        if levels := _levels_to_pick(dataset.repaired[name]):
            widgets.pick("Category", levels, FILTER_LEVEL.of(ws))
        else:
            widgets.text("Value", FILTER_VALUE.of(ws).value, FILTER_VALUE.of(ws).set)
    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.action("Keep these rows", ws, partial(_keep, ws), "filter")
        st.markdown(_preview(ws))
    show_refusal("filter")
