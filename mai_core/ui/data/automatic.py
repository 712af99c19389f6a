"""The choices that were made for the user, each with its note and a button that turns it off or on."""

import streamlit as st

from mai_core.data.automatic.choices import CHOICES
from mai_core.ui.common.text import safe
from mai_core.workspace.workspace import Workspace


def automatic_choices(ws: Workspace) -> None:
    """Draw a line for each choice that acts on this table, or would if it were on."""
    with st.container():
        if ws.problem:
            return
        notes = ws.dataset.automatic_notes
        for name, choice in CHOICES.items():
            is_on = name in notes
            if not is_on and name not in ws.dataset.forgone:
                continue
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.info(safe(notes[name]) if is_on else choice.otherwise, icon=":material/auto_fix:")
                st.button(
                    "Turn off" if is_on else "Turn on",
                    f"automatic {name}",
                    on_click=ws.columns.set_automatic,
                    args=(name, not is_on),
                )
