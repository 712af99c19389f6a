"""The one question before a table's first run: whether some columns are an outcome or a survey weight."""

import streamlit as st

from mai_core.data.suggested_roles import OUTCOME, SuggestedRole
from mai_core.ui.common.text import code
from mai_core.workspace.workspace import Workspace

WIDTH = 820  # pixels
MAX_LINES = 6  # more than these scroll
LIST_HEIGHT = 360  # pixels


def role_question(ws: Workspace) -> None:
    """Ask about the open suggestions, and train once they are answered."""
    suggestions = ws.columns.suggestions
    keys = {each: f"suggested {ws.id} {each.column}" for each in suggestions}
    are_several = len(suggestions) > 1

    def answer(is_yes: bool) -> None:
        ws.columns.answer([each for each, key in keys.items() if is_yes and st.session_state.get(key, True)])
        ws.ask(ws.training.start)

    # In a form, the ticks arrive together with the click.
    with st.form("role question", width=WIDTH):
        st.subheader("Before clustering: is this right?", anchor=False)
        with st.container(height=LIST_HEIGHT if len(suggestions) > MAX_LINES else "content", border=False):
            for each, key in keys.items():
                if are_several:
                    st.checkbox(_line(ws, each, suggestions), True, key)
                else:
                    st.markdown(_line(ws, each, suggestions))
        with st.container(horizontal=True):
            st.form_submit_button("Yes, go on", type="primary", on_click=answer, args=(True,))
            st.form_submit_button("No, change nothing", on_click=answer, args=(False,))
        unticking = "Untick any that is wrong. " if are_several else ""
        st.caption(f"{unticking}You can change any column's role later, on the Data page.")


def _line(ws: Workspace, suggestion: SuggestedRole, suggestions: list[SuggestedRole]) -> str:
    is_first = suggestion == next(each for each in suggestions if each.role == suggestion.role)
    if suggestion.role == OUTCOME:
        use = "Show it for each cluster, but do not cluster by it."
    elif is_first and not ws.dataset.columns("row-weight"):
        use = "Weight the rows by it, but do not cluster by it."
    else:
        use = "Do not cluster by it. Only one column can weight the rows."
    values = ws.loaded.facts[suggestion.column].values
    return f"{code(suggestion.column)} looks like {suggestion.what} ({code(values)}). {use}"
