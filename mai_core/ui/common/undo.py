"""Undo and redo, the same at the top of every page."""

import streamlit as st

from mai_core.base.templates import fragment
from mai_core.ui.common.text import safe
from mai_core.ui.common.waiting import ready
from mai_core.workspace.workspace import Workspace


def undo_bar(ws: Workspace) -> None:
    """Both buttons, with a word on the last step. It stays out of the way until there is one."""
    done = ws.decisions.to_undo
    undone = ws.decisions.to_redo
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", width="content", key="undo"):
        if not (latest := undone or done):
            return
        words = f"{'Undone' if undone else 'Last step'}: {latest.words}"
        st.html(fragment('<div class="mai-quiet mai-cut mai-step">{{ words }}</div>', words=words), width="content")
        for label, step, move in (("Undo", done, ws.undo), ("Redo", undone, ws.redo)):
            hint = safe(f"{label} {step.words}") if step else None
            st.button(label, label, hint, move, icon=f":material/{label.lower()}:", disabled=not step)


def step_note(ws: Workspace | None) -> None:
    """Say what else the last step changed, until the next one."""
    with st.container():
        if ws and (note := ws.decisions.now.note):
            st.info(safe(note), icon=":material/history:")


def table_progress(ws: Workspace | None, of_join: bool = False) -> None:
    """Show how the way to another table of this file is going, or why it was refused. A join has its own place."""
    with st.container():
        if not ws or not ws.next_table or ws.next_table.is_join != of_join:
            return
        job = ws.next_table.job
        if ready(job):
            st.rerun()
        if job.error:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.caption("Your table and results are as they were.")
                st.button("Dismiss", key="dismiss turn", on_click=ws.stay)
