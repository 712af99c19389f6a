"""A change that is refused in a callback, kept until the page can show why, beside the control that asked."""

from collections.abc import Callable

import streamlit as st

from mai_core.base.errors import InputError
from mai_core.ui.common.places import one_place
from mai_core.ui.common.text import safe


def attempt(place: str, change: Callable[[], object]) -> None:
    """Make the change, or keep its refusal for `show_refusal` at that place."""
    try:
        change()
    except InputError as error:
        st.session_state[f"refused {place}"] = str(error)


@one_place
def show_refusal(place: str) -> None:
    if refusal := st.session_state.pop(f"refused {place}", None):
        st.error(safe(refusal))
