"""Navigation and the set-up that every page shares."""

import logging
from contextvars import ContextVar
from pathlib import Path

import streamlit as st

from mai_core.errors import InputError
from mai_core.paths import APP_FOLDER
from mai_core.ui.session import remember_visitor, workspace
from mai_core.ui.text import code, safe
from mai_core.workspace.links import read_link
from mai_core.workspace.state import Workspace

HERE = Path(__file__).parent
PAGES = {
    "data": ("1 · Data", "table"),
    "train": ("2 · Train", "play_circle"),
    "compare": ("3 · Compare", "grid_view"),
    "clusters": ("4 · Clusters", "bubble_chart"),
    "tune": ("Tune", "tune"),
    "learn": ("Learn", "school"),
}
_inside_shell = ContextVar("inside_shell", default=False)


def page(name: str) -> st.Page:
    title, icon = PAGES[name]
    script, first = APP_FOLDER / "pages" / f"{name}.py", name == "data"
    return st.Page(script, title=title, icon=f":material/{icon}:", default=first, url_path="start" if first else name)


def go_button(label: str, name: str, primary: bool = False, key: str | None = None) -> None:
    if st.button(
        label,
        type="primary" if primary else "secondary",
        icon=":material/arrow_forward:",
        icon_position="right",
        key=key,
    ):
        st.switch_page(page(name))


def run_app() -> None:
    # Our own file: a Material icon in the browser's tab is fetched from Google.
    st.set_page_config("MAI Explorer", HERE / "icon.svg", layout="wide")
    # The default page lives at the root, so its own name needs a second, hidden entry.
    alias = st.Page(lambda: st.switch_page(page("data")), title="Data", url_path="data", visibility="hidden")
    current = st.navigation([*map(page, PAGES), alias], position="top")
    st.logo(HERE / "logo.svg", size="large")
    st.html(HERE / "style.css")
    ws = workspace()
    remember_visitor()
    inside = _inside_shell.set(True)
    try:
        ws.catch_up()
        _follow_link(ws)
        current.run()
    except InputError as error:
        st.error(safe(str(error)))
    except Exception:
        logging.getLogger(__name__).exception("The page failed")
        st.error("This page failed unexpectedly; the server's log has the details. Your table and runs are safe.")
    finally:
        _inside_shell.reset(inside)


def enter(title: str, lead: str) -> Workspace:
    """A page's first call. On a fresh server, Streamlit runs a deep-linked page without app.py."""
    if not _inside_shell.get():
        run_app()
        st.stop()
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        st.title(title, anchor=False, width="content")
        st.caption(lead)
    return workspace()


def _follow_link(ws: Workspace) -> None:
    if "sample" not in st.query_params:
        return
    query = st.query_params.to_dict()
    if ws.loaded and not ws.loaded.sample:
        st.info(f"This link opens a sample in place of your table, {code(ws.dataset.name if ws.dataset else '')}.")
        with st.container(horizontal=True):
            replace, keep = st.button("Open the sample", type="primary"), st.button("Keep my table")
        if keep:
            st.query_params.clear()
            st.rerun()
        if not replace:
            st.stop()
    st.query_params.clear()
    try:
        settings, k = read_link(query)
        ws.open_sample(query["sample"])
    except InputError as error:
        st.error(safe(str(error)))
        return
    ws.settings = settings
    ws.set_grouping("mai-f", algorithm="k-means", k=k)
    ws.train()
    st.rerun()
