"""The Data page's part on logs and joins: the offer to roll up, what was done, and the ways to change it."""

from functools import partial

import streamlit as st

from mai_core.data.logs.guessing import guess_roll_up
from mai_core.data.logs.notes import step_notes
from mai_core.data.logs.steps import Rolling, file_of_table, steps_of
from mai_core.ui.common import widgets
from mai_core.ui.common.text import code, safe
from mai_core.ui.common.undo import table_progress
from mai_core.ui.data.opening import uploader
from mai_core.workspace import tables
from mai_core.workspace.state.loading import Upload
from mai_core.workspace.workspace import Workspace


def is_offering(ws: Workspace) -> bool:
    """Tell whether the table looks like a log, and the user has not chosen to keep its rows."""
    return bool(ws.loaded.offer) and not ws.view.keeps_lines.value


def steps_summary(ws: Workspace) -> None:
    """Offer a roll-up, or say which steps made this table. For most tables it shows nothing."""
    table = ws.dataset.source
    rolling = steps_of(table).rolling
    notes = step_notes(table)
    with st.container(gap="xsmall"):
        if is_offering(ws):
            _offer(ws)
        if rolling:
            _rolled_up(ws, rolling)
        if notes.joining:
            _joined(ws, notes.joining)
    table_progress(ws, of_join=True)


def _offer(ws: Workspace) -> None:
    offer = ws.loaded.offer
    assert offer
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.info(safe(offer.note), icon=":material/receipt_long:")
        label = f"One row for each {code(offer.roll_up.per)}"
        st.button(label, "offered roll-up", type="primary", on_click=ws.open_draft, args=(offer.roll_up,))
        st.button("Keep the rows as they are", type="tertiary", on_click=ws.view.keeps_lines.set, args=(True,))


def _rolled_up(ws: Workspace, rolling: Rolling) -> None:
    as_of = f", as of {rolling.period.last}" if rolling.period else ""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f":material/receipt_long: One row for each {code(rolling.asked.per)}{as_of}.", width="stretch")
        st.button("Back to the log's lines", type="tertiary", on_click=tables.back_to_lines, args=(ws,))
        st.button("Change the roll-up", on_click=ws.open_draft, args=(rolling.asked,))


def _joined(ws: Workspace, notes: list[str]) -> None:
    matching, *cautions = notes
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f":material/join_left: {safe(matching)}", width="stretch")
        st.button("Remove the join", type="tertiary", on_click=tables.remove_join, args=(ws,))
    for caution in cautions:
        st.warning(safe(caution), icon=":material/help:")


def _own_columns(ws: Workspace) -> list[str]:
    """Return the file's columns, with the likeliest ID first."""
    names = list(file_of_table(ws.dataset.source).frame)
    offer, join = ws.loaded.offer, ws.loaded.plan.join
    likely = [join.key] if join else []
    likely += [offer.roll_up.per] if offer else []
    likely += [name for name in names if ws.loaded.facts[name].guess.reason.startswith("an ID")]
    return list(dict.fromkeys([*likely[:1], *names]))


def choose_id(ws: Workspace) -> None:
    def preview() -> None:
        per = ws.view.roll_up_id.among(_own_columns(ws))
        ws.open_draft(guess_roll_up(file_of_table(ws.dataset.source), per))

    st.caption("If each row is a purchase, a visit or an event, you can sum up each person's rows and cluster those.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        widgets.pick("One row for each", _own_columns(ws), ws.view.roll_up_id, width=300)
        widgets.action("Preview the roll-up", ws, preview)


def choose_join(ws: Workspace) -> None:
    plan = ws.loaded.plan
    keys = [plan.roll_up.per] if plan.roll_up else _own_columns(ws)
    own_key = ws.view.joined_tables_key
    with st.container(horizontal=True):
        if not plan.roll_up:
            widgets.pick("Join by", keys, ws.view.join_key, width=300)
        with st.container(width=300):
            widgets.text("Its ID column", own_key.value, own_key.set, placeholder="Found by its name or its IDs")
    label = f"A table with one row for each {code(ws.view.join_key.among(keys))}"
    uploader(label, "join", partial(_join, ws, keys))
    if plan.join:
        st.caption(f"It takes the place of {code(plan.join.file)}.")


def _join(ws: Workspace, keys: list[str], upload: Upload) -> None:
    tables.join(ws, ws.view.join_key.among(keys), upload, ws.view.joined_tables_key.value.strip())
