"""What was done to the table unasked: the automatic choices, each with its switch, and the notes on reading it."""

import streamlit as st

from mai_core.base.errors import count
from mai_core.data.automatic.choices import CHOICES
from mai_core.data.logs.notes import step_notes
from mai_core.ui.common.text import bullets, safe
from mai_core.ui.data.kinds import kind_offers, open_offers
from mai_core.ui.data.opening import reading_form
from mai_core.workspace.server.tab import Tab
from mai_core.workspace.workspace import Workspace


def notes_count(ws: Workspace) -> int:
    """Return the number of things that `notes_section` lists."""
    rolling = step_notes(ws.dataset.source).rolling
    offers = {} if ws.problem else open_offers(ws)
    return sum(map(len, (_acting_choices(ws), offers, rolling, _repairs(ws))))


def notes_section(tab: Tab, ws: Workspace) -> None:
    _automatic_choices(ws)
    with st.container():
        if not ws.problem:  # or else they stand beside it
            kind_offers(ws)
    with st.container():
        if rolling := step_notes(ws.dataset.source).rolling:
            st.markdown(f"**How the log was rolled up**\n\n{bullets(rolling)}")
    repairs = _repairs(ws)
    summary = count(len(repairs), "repair") if repairs else "nothing needed repair"
    st.markdown(f"**How the file was read: {summary}**\n\n{bullets(repairs)}")
    if ws.loaded.upload:
        reading_form(ws.loaded.upload, ws.dataset.table, tab.open_upload)


def _acting_choices(ws: Workspace) -> list[str]:
    """Return the automatic choices that act on this table, or would if they were on."""
    if ws.problem:
        return []
    return [name for name in CHOICES if name in ws.dataset.automatic_notes or name in ws.dataset.forgone]


def _automatic_choices(ws: Workspace) -> None:
    with st.container():
        for name in _acting_choices(ws):
            note = ws.dataset.automatic_notes.get(name)
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.info(safe(note) if note else CHOICES[name].otherwise, icon=":material/auto_fix:")
                label = "Turn off" if note else "Turn on"
                st.button(label, f"automatic {name}", on_click=ws.columns.set_automatic, args=(name, not note))


def _repairs(ws: Workspace) -> list[str]:
    table = ws.dataset.table
    of_steps = step_notes(ws.dataset.source)
    shown_elsewhere = {*(doubt.text for doubt in table.doubts), *of_steps.rolling, *of_steps.joining}
    return [note for note in table.notes if note not in shown_elsewhere]
