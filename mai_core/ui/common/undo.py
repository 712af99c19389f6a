"""Undo and redo, the same at the top of every page."""

import html

import streamlit as st

from mai_core.ui.common.text import safe
from mai_core.ui.common.waiting import ready
from mai_core.workspace.server.tab import Tab
from mai_core.workspace.workspace import Workspace


def undo_bar(tab: Tab, ws: Workspace) -> None:
    """Both buttons, with a word on the last step. It stays out of the way until there is one."""
    decisions = ws.decisions
    done = ws.trail.to_undo(decisions) or next(reversed(decisions.done), None)
    undone = ws.trail.to_redo(decisions) or next(reversed(decisions.undone), None)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", width="content", key="undo"):
        if not (latest := done or undone):
            return
        words = f"{'Last step' if done else 'Undone'}: {latest.words}"
        st.html(f'<div class="mai-quiet mai-cut mai-step">{html.escape(words)}</div>', width="content")
        for label, step, move in (("Undo", done, tab.turning.undo), ("Redo", undone, tab.turning.redo)):
            hint = safe(f"{label} {step.words}") if step else None
            st.button(label, label, hint, move, args=(ws,), icon=f":material/{label.lower()}:", disabled=not step)


def turn_progress(tab: Tab, of_join: bool = False) -> None:
    """Show how the way to another table of this file is going, or why it was refused. A join has its own place."""
    attempt = tab.turning.attempt
    with st.container():
        if not attempt or attempt.is_join != of_join:
            return
        if ready(attempt.job):
            st.rerun()
        if attempt.job.error:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.caption("Your table and results are as they were.")
                st.button("Dismiss", key="dismiss turn", on_click=tab.turning.dismiss)
