"""The Data page's finer choices about columns: many at once, and one in detail."""

from functools import partial

import pandas as pd
import streamlit as st

from mai_core.base.errors import InputError, count, quote_some
from mai_core.data.columns.roles import likely_demographics
from mai_core.data.kinds.registry import added_kinds
from mai_core.data.levels import to_levels
from mai_core.reading.values.missing import spelling_key
from mai_core.ui.common import widgets
from mai_core.ui.common.controls import column_counts
from mai_core.ui.common.refusals import show_refusal
from mai_core.ui.common.remembered import Remembered
from mai_core.ui.common.text import safe
from mai_core.ui.data.kinds import kind_parameters
from mai_core.ui.data.roles import ROLE_TITLES, shown_role
from mai_core.workspace.workspace import Workspace

WEIGHTS = (0.0, 100.0)

BULK_SEARCH = Remembered("")
BULK_FIRST = Remembered("")
BULK_LAST = Remembered("")
BULK_KIND = Remembered("")
BULK_WEIGHT = Remembered(1.0)
DETAILED_COLUMN = Remembered("")
MERGED_LEVELS = Remembered[list[str]]([])
MERGED_NAME = Remembered("")


def _last_first(names: list[str]) -> list[str]:
    return [names[-1], *names[:-1]]


def _selected(ws: Workspace) -> list[str]:
    """The columns that the boxes select at this moment."""
    dataset = ws.dataset
    names = list(dataset.specs)
    start = names.index(BULK_FIRST.of(ws).among(names))
    end = names.index(BULK_LAST.of(ws).among(_last_first(names)))
    words = [spelling_key(word) for word in BULK_SEARCH.of(ws).value.split(",") if word.strip()] or [""]
    return [
        name
        for name in names[min(start, end) : max(start, end) + 1]
        if BULK_KIND.of(ws).value in ("", shown_role(dataset.specs[name]))
        and any(word in spelling_key(f"{name} {dataset.source.formats[name].description}") for word in words)
    ]


def _some_selected(ws: Workspace) -> list[str]:
    if not (chosen := _selected(ws)):
        raise InputError("No column is selected, so nothing was changed. Loosen the search.")
    return chosen


def _set_selected_roles(ws: Workspace, role: str) -> None:
    ws.columns.set_roles(_some_selected(ws), role)


def _set_selected_weights(ws: Workspace) -> None:
    ws.columns.set_spec(_some_selected(ws), weight=BULK_WEIGHT.of(ws).value)


def many_columns(ws: Workspace) -> None:
    dataset = ws.dataset
    names = list(dataset.specs)
    search, first, last, kind = st.columns(4)
    with search:
        widgets.text(
            "Name or question holds",
            BULK_SEARCH.of(ws).value,
            BULK_SEARCH.of(ws).set,
            placeholder="a word, or several with commas",
        )
    with first:
        widgets.pick("From", names, BULK_FIRST.of(ws))
    with last:
        widgets.pick("To", _last_first(names), BULK_LAST.of(ws))
    with kind:
        widgets.pick("Present role", ["", *ROLE_TITLES], BULK_KIND.of(ws), lambda role: ROLE_TITLES.get(role, "Any"))
    chosen = _selected(ws)
    st.markdown(f"**{count(len(chosen), 'column')} selected.** {safe(quote_some(chosen, 12))}")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for role in ("continuous", "ordered", "categorical", "text", "describe", "ignore"):
            widgets.action(ROLE_TITLES[role], ws, partial(_set_selected_roles, ws, role), "many", key=f"all {role}")
        st.space("small")
        widgets.number(
            "Their weight", WEIGHTS, BULK_WEIGHT.of(ws).value, BULK_WEIGHT.of(ws).set, step=0.5, format="%g", width=150
        )
        widgets.action("Set the weight", ws, partial(_set_selected_weights, ws), "many")
    show_refusal("many")
    if likely := [name for name in likely_demographics(names) if dataset.specs[name].is_used]:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f"{safe(quote_some(likely, 8))}: likely demographics, which are often only profiled.")
            st.button("Only describe these", on_click=ws.columns.set_roles, args=(likely, "describe"))


def one_column(ws: Workspace) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        name = widgets.pick("Column", ws.dataset.specs, DETAILED_COLUMN.of(ws))
        spec, cells = ws.dataset.specs[name], ws.dataset.repaired[name]
        weight, codes = st.columns(2)
        with weight:
            save = partial(_set, ws, name, "weight")
            widgets.number(
                "Weight", WEIGHTS, spec.weight, save, about=name, step=0.5, format="%g", disabled=not spec.is_used
            )
        with codes:
            save = partial(_set_missing_codes, ws, name)
            widgets.text(
                "Missing-value codes", "; ".join(spec.gap_codes), save, about=name, placeholder="such as -99; 999"
            )
        widgets.text("Title in every output", spec.title, partial(ws.columns.retitle, name), name, placeholder=name)
        kind_parameters(ws, name)
        if spec.role == "continuous":
            _logarithm(ws, name)
        elif cells.nunique() <= 200 and spec.role not in added_kinds():
            _categories(ws, name, cells)
    with right:
        column_counts(ws)


def _set(ws: Workspace, name: str, field: str, value: object) -> None:
    ws.columns.set_spec([name], **{field: value})


def _set_missing_codes(ws: Workspace, name: str, text: str) -> None:
    ws.columns.set_spec([name], gap_codes=tuple(code.strip() for code in text.split(";") if code.strip()))


def _logarithm(ws: Workspace, name: str) -> None:
    is_allowed, job = ws.dataset.specs[name].logarithm, None if ws.problem else ws.balance()
    widgets.tick("Take the logarithm of a long tail", is_allowed, partial(_set, ws, name, "logarithm"), about=name)
    if is_allowed and job and job.done:
        st.caption(
            "MAI takes this column's logarithm." if name in job.result.logged else "This column has no long tail."
        )


def _categories(ws: Workspace, name: str, cells: pd.Series) -> None:
    spec = ws.dataset.specs[name]
    levels = to_levels(cells)[1]
    order = [level for level in spec.order or () if level in levels]
    widgets.select_some(
        "Order, lowest first",
        levels,
        order,
        lambda new: ws.columns.set_spec([name], order=tuple(new) or None),
        about=name,
        placeholder="No order",
        help="Pick the values from lowest to highest. One that you leave out, such as Don't know, is missing.",
    )
    merged = widgets.pick_some("Merge or rename", levels, MERGED_LEVELS.of(ws), str, placeholder="Pick values")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if merged:
            widgets.text("Into", MERGED_NAME.of(ws).value, MERGED_NAME.of(ws).set, placeholder=merged[0])
            widgets.action("Merge", ws, partial(_merge, ws, name, levels))
        if spec.merges:
            st.button(
                f"Bring back {count(len(spec.merges), 'value')}",
                on_click=ws.columns.unmerge,
                args=(name, ws.loaded.facts[name].guess.order),
            )


def _merge(ws: Workspace, name: str, levels: list[str]) -> None:
    if merged := [level for level in MERGED_LEVELS.of(ws).value if level in levels]:
        ws.columns.merge(name, dict.fromkeys(merged, MERGED_NAME.of(ws).value.strip() or merged[0]))
    MERGED_LEVELS.of(ws).set([])
    MERGED_NAME.of(ws).set("")
