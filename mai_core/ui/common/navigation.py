"""The pages, and buttons that lead to them."""

from typing import NoReturn

import streamlit as st

from mai_core.base.paths import APP_FOLDER
from mai_core.ui.internals import forget_fragments

PAGES = {
    "data": ("1 · Data", "table"),
    "train": ("2 · Train", "play_circle"),
    "compare": ("3 · Compare", "grid_view"),
    "clusters": ("4 · Clusters", "bubble_chart"),
    "steer": ("5 · Steer", "alt_route"),
    "handover": ("6 · Hand over", "ios_share"),
    "tune": ("Tune", "tune"),
    "learn": ("Learn", "school"),
}


class PageEnd(Exception):
    """The page has nothing more to show."""


def end_page() -> NoReturn:
    """In place of `st.stop`, after which Streamlit keeps the progress bars of earlier runs alive.

    A late tick of one would draw at a place that no longer exists, and that blanks the browser's whole tab.
    """
    raise PageEnd


def page(name: str) -> st.Page:
    title, icon = PAGES[name]
    script, first = APP_FOLDER / "pages" / f"{name}.py", name == "data"
    return st.Page(script, title=title, icon=f":material/{icon}:", default=first, url_path="start" if first else name)


def current_page() -> st.Page:
    # The default page lives at the root, so its own name needs a second entry. A redirect would trap Back.
    alias = st.Page(APP_FOLDER / "pages" / "data.py", title="Data", url_path="data", visibility="hidden")
    return st.navigation([*map(page, PAGES), alias], position="top")


def go_next(name: str) -> None:
    """For a button's callback. Unlike the button's value, it holds even if the run after the click is cut short."""
    st.session_state["going to"] = name


def go_if_asked() -> None:
    if name := st.session_state.pop("going to", None):
        # The browser does not know of the move yet, and the answer to a tick for the old page would blank the new one.
        forget_fragments()
        st.switch_page(page(name))


def go_button(label: str, name: str, primary: bool = False) -> None:
    st.button(
        label,
        type="primary" if primary else "secondary",
        icon=":material/arrow_forward:",
        icon_position="right",
        on_click=go_next,
        args=(name,),
    )
