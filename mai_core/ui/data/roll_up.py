"""The panel in which a roll-up is chosen and previewed."""

from datetime import date
from functools import partial

import numpy as np
import streamlit as st

from mai_core.base.errors import count
from mai_core.data.logs.notes import step_notes
from mai_core.data.logs.planning import summaries_for
from mai_core.data.logs.steps import DROP, PER_LINE, PER_ORDER
from mai_core.data.logs.transactions import TOTALS
from mai_core.ui.common import widgets
from mai_core.ui.common.charts import show_rows
from mai_core.ui.common.text import bullets, code, safe
from mai_core.ui.common.waiting import QUICK, ready
from mai_core.workspace import tables
from mai_core.workspace.state.draft import Draft
from mai_core.workspace.state.loading import Loaded
from mai_core.workspace.workspace import Workspace

PREVIEW_ROWS = 200
BOXES_A_LINE = 4
NO_GUESTS = "(none)"
AMOUNT_TITLES = {"": "Work it out", PER_LINE: "Each line", PER_ORDER: "The whole order"}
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
        if ws.dataset.row_filter.left_out and not ws.loaded.plan.roll_up:
            st.warning("The roll-up also takes the lines that you left out one by one. Leave them out by a condition.")
    _main_columns(draft)
    _lines_that_count(draft)
    with st.container():
        was_done = preview.done
        if ready(preview):
            if not was_done:  # so the boxes are not this preview's
                st.rerun()
            _preview(preview.result)
    with st.container():
        if draft.columns or draft.asked.choices:
            _summaries(draft)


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
        _part_box(draft, "Order number", "visit", draft.other_columns, "What the lines of one order share.")


def _part_box(draft: Draft, label: str, part: str, names: list[str], hint: str) -> None:
    _column_box(label, names, getattr(draft.asked, part), partial(draft.set_part, part), hint)


def _lines_that_count(draft: Draft) -> None:
    asked = draft.asked
    guest_box, time_box, measure_box, per_box, refund_box, status_box = st.columns(6)
    with guest_box:
        hint = "IDs that stand for all unknown buyers. Their lines are left out."
        options = [NO_GUESTS, *draft.possible_guests]

        def save(ids: list[str]) -> None:
            draft.set_guests([each for each in ids if each != NO_GUESTS])

        widgets.select_some("Guest IDs", options, draft.guests, save, placeholder="None", help=hint)
    with time_box:
        _part_box(draft, "Time of day", "time", draft.time_columns, "If the time stands in a column of its own.")
    with measure_box:
        hint = "What each line's value is of, such as a test or a visit. Each becomes a column."
        _part_box(draft, "Measure", "measure", draft.other_columns, hint)
    if asked.amount:
        with per_box:
            hint = "An order's total that stands on each of its lines counts once."
            save_per = partial(draft.set_part, "amount_per")
            widgets.select(
                "Amount is for", AMOUNT_TITLES, asked.amount_per, save_per, AMOUNT_TITLES.__getitem__, help=hint
            )
        with refund_box:
            _part_box(draft, "Refunds", "refund", draft.other_columns, "What marks a refund, or holds its amount.")
        with status_box:
            hint = "Cancelled and failed orders are left out."
            names = list(dict.fromkeys([*draft.other_columns, *asked.status]))
            widgets.select_some("Status", names, list(asked.status), draft.set_statuses, placeholder="None", help=hint)
    conditions = list(asked.repairs.conditions)
    offered = list(dict.fromkeys([*conditions, *draft.offered_conditions]))
    hint = "A filter that you set on the log before rolling it up is here too."
    widgets.select_some(
        "Keep lines where", offered, conditions, draft.set_conditions, placeholder="Every line", help=hint
    )


def _summaries(draft: Draft) -> None:
    summaries = list(draft.summaries.items())
    for start in range(0, len(summaries), BOXES_A_LINE):
        for box, (name, summary) in zip(st.columns(BOXES_A_LINE), summaries[start:], strict=False):
            with box:
                options = dict.fromkeys([*summaries_for(draft.log, name, bool(draft.asked.measure)), summary])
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
    totals = [note for note in notes.rolling if note.startswith(TOTALS)]
    st.markdown(f"**Preview: {count(rows, 'row')} and {count(columns, 'column')}.** {safe(' '.join(totals))}")
    st.caption(bullets([note for note in (*notes.rolling, *notes.joining) if note not in totals]))
    show_rows(dataset, np.arange(min(rows, PREVIEW_ROWS)), height=213)
