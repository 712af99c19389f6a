"""The panel in which a roll-up is chosen and previewed."""

from datetime import date
from functools import partial

import numpy as np
import streamlit as st

from mai_core.base.errors import count
from mai_core.data.logs.notes import step_notes
from mai_core.data.logs.planning import summaries_for
from mai_core.data.logs.steps import DROP
from mai_core.ui.common import widgets
from mai_core.ui.common.charts import show_rows
from mai_core.ui.common.text import bullets, code
from mai_core.ui.common.waiting import QUICK, ready
from mai_core.workspace import tables
from mai_core.workspace.state.draft import Draft
from mai_core.workspace.state.loading import Loaded
from mai_core.workspace.workspace import Workspace

PREVIEW_ROWS = 200
BOXES_A_LINE = 4
SUMMARY_TITLES = {
    "shares": "Shares of its commonest values",
    "different": "Number of different values",
    "commonest": "Commonest value",
    "latest": "Latest value, as it is",
    DROP: "Drop",
}


def roll_up_panel(ws: Workspace, draft: Draft) -> None:
    """Show the choices, and the table that they lead to. It takes the place of the open table."""
    draft.preview().wait(QUICK)
    preview = draft.preview()
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(gap=None):
            st.header(f"One row for each {code(draft.asked.per)}", anchor=False)
            st.caption(f"From the {count(len(draft.log.frame), 'row')} of {code(ws.dataset.name)}")
        st.button("Cancel", type="tertiary", on_click=ws.close_draft)
        use = partial(tables.roll_up, ws)
        widgets.action("Use these rows", ws, use, type="primary", icon=":material/check:", disabled=bool(preview.error))
    with st.container():
        if _has_repairs_of_lines(ws):
            st.warning(
                "The roll-up takes every line as the file has it. Your filter, missing-value codes and merged values "
                "are not applied to the lines."
            )
    _main_columns(draft)
    with st.container():
        if draft.columns or draft.asked.choices:
            _summaries(draft)
    with st.container():
        was_done = preview.done
        if ready(preview):
            if not was_done:  # so the summaries above are not this preview's
                st.rerun()
            _preview(preview.result)


def _has_repairs_of_lines(ws: Workspace) -> bool:
    is_repaired = any(spec.gap_codes or spec.merges for spec in ws.dataset.specs.values())
    return not ws.loaded.plan.roll_up and (is_repaired or bool(ws.dataset.missing_codes or ws.dataset.row_filter))


def _column_box(label: str, names: list[str], chosen: str, save: widgets.Save[str], hint: str) -> None:
    options = list(dict.fromkeys(["", *names, chosen]))
    widgets.select(label, options, chosen, save, lambda name: name or "(none)", help=hint)


def _main_columns(draft: Draft) -> None:
    asked = draft.asked
    amount, factor = [*asked.amount, "", ""][:2]
    id_box, date_box, as_of_box, amount_box, factor_box, order_box = st.columns(6)
    with id_box:
        widgets.select("ID", draft.log.frame, asked.per, draft.set_id)
    with date_box:
        _column_box("Date", draft.date_columns, asked.when, draft.set_date, "When each line happened.")
    with as_of_box:
        if draft.span:
            first_day, last_day = draft.span
            as_of = date.fromisoformat(asked.as_of) if asked.as_of else last_day
            hint = f"Days are counted back from this one, and later lines are left out. The log ends on {last_day}."
            days = min(first_day, as_of), max(widgets.ANY_DAY[1], as_of)
            widgets.day("As of", as_of, draft.set_as_of, days, help=hint)
    with amount_box:
        _column_box("Amount", draft.number_columns, amount, draft.set_amount, "Each line's money, or its quantity.")
    with factor_box:
        if amount:
            others = [name for name in draft.number_columns if name != amount]
            _column_box("Multiplied by", others, factor, draft.set_factor, "The price, if the amount is a quantity.")
    with order_box:
        _column_box(
            "Order number", draft.other_columns, asked.visit, draft.set_order, "What the lines of one order share."
        )


def _summaries(draft: Draft) -> None:
    summaries = list(draft.summaries.items())
    for start in range(0, len(summaries), BOXES_A_LINE):
        for box, (name, summary) in zip(st.columns(BOXES_A_LINE), summaries[start:], strict=False):
            with box:
                options = dict.fromkeys([*summaries_for(draft.log, name), summary])
                save = partial(draft.set_summary, name)
                widgets.select(f"Summary of {code(name)}", options, summary, save, _summary_title, f"summary {name}")
    names = list(dict.fromkeys([*(derived.name for derived in draft.columns), *draft.dropped]))
    widgets.select_some(
        "Columns to drop", sorted(names, key=str.casefold), draft.dropped, draft.set_dropped, placeholder="None"
    )


def _summary_title(summary: str) -> str:
    return SUMMARY_TITLES.get(summary, summary.capitalize())


def _preview(loaded: Loaded) -> None:
    dataset = loaded.dataset
    rows, columns = dataset.source.frame.shape
    notes = step_notes(dataset.source)
    st.markdown(f"**Preview: {count(rows, 'row')} and {count(columns, 'column')}**")
    show_rows(dataset, np.arange(min(rows, PREVIEW_ROWS)), height=213)
    st.markdown(bullets([*notes.rolling, *notes.joining]))
