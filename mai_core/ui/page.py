"""How each page begins."""

import streamlit as st

from mai_core.ui.common.session import current_tab
from mai_core.ui.common.undo import step_note, table_progress, undo_bar
from mai_core.ui.shell import inside_shell
from mai_core.ui.start import run_app
from mai_core.workspace.server.tab import Tab


def enter(title: str, lead: str) -> Tab:
    """Draw a page's heading, and return its browser tab. It must be the page's first call."""
    if not inside_shell.get():  # on a fresh server, Streamlit runs a deep-linked page without app.py
        run_app()
        st.stop()  # noqa: TID251  (no run came before this one)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        st.title(title, anchor=False, width="content")
        st.caption(lead)
        tab = current_tab()
        if tab.workspace and not tab.model:
            undo_bar(tab.workspace)
    ws = None if tab.model else tab.workspace
    table_progress(ws)
    step_note(ws)
    return tab
