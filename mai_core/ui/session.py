"""Which visitor and tab this is, and what the browser is asked to remember and report."""

import os
from pathlib import Path
from urllib.parse import urlsplit

import streamlit as st

from mai_core.base.paths import FILE_TO_OPEN
from mai_core.project.autosave import AutosaveFolder
from mai_core.workspace.jobs import Job
from mai_core.workspace.tab import Tab
from mai_core.workspace.visitors import Visitors
from mai_core.workspace.warming import warm_up

SCRIPT = (Path(__file__).parent / "browser.js").read_text(encoding="utf-8")
PHONE, TABLET, DESKTOP = 0, 640, 1000  # the least width of each, in pixels


@st.cache_resource(show_spinner=False)
def visitors() -> Visitors:
    return Visitors(AutosaveFolder.from_environment())


@st.cache_resource(show_spinner=False)
def start_warming_up() -> None:
    visitors().scheduler.submit(Job("Warming up", lambda _: warm_up(), patient=True), None)


def _cookie_name(what: str) -> str:
    """Cookies ignore ports, so two dashboards on one host need names of their own."""
    port = st.context.headers.get("Host", "").rpartition(":")[2]
    return f"mai_{what}_{port if port.isdecimal() else 'default'}"


def _cookie(what: str) -> str | None:
    value = st.context.cookies.get(_cookie_name(what))
    return value if isinstance(value, str) else None


def current_tab() -> Tab:
    st.session_state["token"], visitor = visitors().visitor(st.session_state.get("token") or _cookie("visitor"))
    tab = st.session_state.get("tab")
    if tab is None or tab.visitor is not visitor:
        tab = st.session_state["tab"] = Tab(visitor, _cookie("table"))
        # The file of `mai FILE` is for one tab, and never for a visitor from another machine.
        if is_local() and st.context.ip_address is None and (path := os.environ.pop(FILE_TO_OPEN, None)):
            tab.open_file(Path(path))
    return tab


def screen_width() -> int:
    reported = st.session_state.get("browser", {}).get("width")
    return reported if reported in (PHONE, TABLET) else DESKTOP


def is_local() -> bool:
    return urlsplit(st.context.url or "").hostname in ("127.0.0.1", "localhost", "::1")


def talk_to_browser(tab: Tab, files: list[str]) -> None:
    """A cookie survives a refresh, and unlike the address it is not copied to other people.

    `files` are the keys of download buttons that the browser is to press, once each.
    """
    data = {
        "cookies": {_cookie_name("visitor"): st.session_state["token"], _cookie_name("table"): tab.open_id},
        "followedLink": "sample" in st.query_params,
        "widths": [PHONE, TABLET, DESKTOP],
        "width": screen_width(),
        "files": files,
        "leaving": st.session_state.get("browser", {}).get("leaving"),
    }
    with st.container(key="unseen"):
        st.components.v2.component("browser", js=SCRIPT)(
            key="browser",
            data=data,
            on_width_change=lambda: None,
            on_leaving_change=lambda: None,
            on_tidied_change=st.query_params.clear,
        )
