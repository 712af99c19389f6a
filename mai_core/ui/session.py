"""Which workspace belongs to this browser, and widgets that keep their value there."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from mai_core.workspace.state import Workspace
from mai_core.workspace.visitors import Visitors

COOKIE = "mai_visitor"


@st.cache_resource(show_spinner=False)
def visitors() -> Visitors:
    return Visitors()


def workspace() -> Workspace:
    token = st.session_state.get("token") or st.context.cookies.get(COOKIE)
    st.session_state["token"], found = visitors().workspace(token)
    return found


def remember_visitor() -> None:
    """A cookie survives a refresh, and unlike the address it is not copied to other people."""
    script = f"<script>document.cookie = '{COOKIE}={st.session_state['token']}; path=/; SameSite=Strict'</script>"
    with st.container(key="unseen"):
        st.html(script, unsafe_allow_javascript=True)


def bound(key: str, value: Any, save: Callable[[Any], object]) -> dict[str, Any]:
    """Arguments for a widget that shows `value` and hands each change to `save`."""
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return {"key": key, "on_change": lambda: save(st.session_state[key])}


def choice(ws: Workspace, key: str, usual: Any, options: Any = None) -> dict[str, Any]:
    """The same for a choice that only a page cares about. It falls back to `usual` if it is no longer an option."""
    value = ws.choices.get(key, usual)
    value = usual if options is not None and value not in options else value
    return bound(key, value, lambda new: ws.choices.update({key: new}))


def pick(ws: Workspace, label: str, key: str, options: Any, **arguments: Any) -> Any:
    """A remembered select box that starts at its first option."""
    listed = list(options)
    return st.selectbox(label, listed, **choice(ws, key, listed[0], listed), **arguments)
