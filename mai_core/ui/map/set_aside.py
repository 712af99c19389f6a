"""A word about edits and names that belong to other clusters than those on show, and the ways to get them back."""

import streamlit as st

from mai_core.base.errors import count, quote_some
from mai_core.ui.common.text import safe
from mai_core.workspace import set_aside
from mai_core.workspace.analysis import Analysis
from mai_core.workspace.workspace import Workspace


def set_aside_notice(ws: Workspace, analysis: Analysis) -> None:
    edited = set_aside.last_edited(ws, analysis)
    if not edited:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.info(
            f"Set aside: {count(len(edited.edits), 'edit')} that you made by splitting or merging other clusters.",
            icon=":material/history:",
        )
        if set_aside.can_repeat(ws, analysis, edited):
            st.button("Do the same here", on_click=set_aside.repeat, args=(ws, analysis, edited))
        st.button("Go back to those clusters", on_click=set_aside.go_back, args=(ws, edited))
        st.button("Dismiss", "dismiss edits", type="tertiary", on_click=set_aside.dismiss, args=(ws, edited))


def unused_names_notice(ws: Workspace, analysis: Analysis) -> None:
    with st.container():
        if names := set_aside.unused_names(ws, analysis):
            st.caption(safe(f"Names that you gave to other clusters, kept for when those return: {quote_some(names)}."))
