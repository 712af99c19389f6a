"""The server's start: it prints the links that let people in, and opens the browser."""

import signal
import socket
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.formparsers import MultiPartParser

from mai_core.base.errors import InputError
from mai_core.ui.internals import get_url, is_host_allowed, keep_clicks_out_of_ticks, open_browser
from mai_core.ui.server.access import Access, is_loopback, server_access
from mai_core.workspace.server.heap import share_one_heap

EVERY_INTERFACE = (None, "", "0.0.0.0", "::")
STOP_SIGNALS = ("SIGTERM", "SIGQUIT", "SIGBREAK")  # each system has two of them


def check_settings() -> None:
    """End with the message alone if the server cannot start."""
    try:
        server_access()
    except InputError as error:
        sys.exit(str(error))


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    share_one_heap()
    keep_clicks_out_of_ticks()
    access = server_access()
    if access.is_shared:
        MultiPartParser.spool_max_size = sys.maxsize  # or an upload of over 1 MB would pass through a temporary file
    _stop_as_by_ctrl_c()
    print(welcome(access), flush=True)
    if not st.get_option("server.headless"):
        open_browser(_host_link(access) if access.is_shared else _url(_own_name()))
    yield


def welcome(access: Access) -> str:
    if not access.is_shared:
        return f"  If your browser no longer lists your saved work, open {_host_link(access)}\n"
    names = _public_names()
    lines = [
        "This server is shared, so it needs a token.",
        "",
        f"For you alone: {_host_link(access)}",
        *(f"For visitors:  {_url(name)}?token={access.visitor_token}" for name in names or [socket.gethostname()]),
        "",
    ]
    if is_loopback(st.get_option("server.address")):
        lines += ["Behind a proxy, put its address before the question mark.", ""]
    elif not names and not is_host_allowed(socket.gethostname()):
        lines += ["Visitors cannot connect until --server.allowedHosts gives the name that they use.", ""]
    return "\n".join(f"  {line}".rstrip() for line in lines)


def _public_names() -> list[str]:
    """Return the names by which other machines may reach this one."""
    names = [st.get_option(option) for option in ("browser.serverAddress", "server.address")]
    names = [name for name in names if name not in EVERY_INTERFACE and is_host_allowed(_bracketed(name))]
    names += [name for name in st.get_option("server.allowedHosts") if "*" not in name]
    return [name for name in dict.fromkeys(names) if not is_loopback(name)]


def _own_name() -> str:
    """Return a name by which this machine reaches the server."""
    address = st.get_option("server.address")
    if (address in EVERY_INTERFACE or is_loopback(address)) and is_host_allowed("localhost"):
        name = st.get_option("browser.serverAddress")
        return name if is_loopback(name) else "localhost"
    return next(iter(_public_names()), address or "localhost")


def _host_link(access: Access) -> str:
    return f"{_url(_own_name())}?{access.parameter}={access.host_token}"


def _url(name: str) -> str:
    return f"{get_url(_bracketed(name))}/"


def _bracketed(name: str) -> str:
    return f"[{name}]" if ":" in name else name


def _stop_as_by_ctrl_c() -> None:
    """On any other signal, uvicorn ends the process without its exit functions, one of which finishes the autosave."""
    if threading.current_thread() is not threading.main_thread():
        return
    for name in STOP_SIGNALS:
        if number := getattr(signal, name, None):
            signal.signal(number, lambda *_: signal.raise_signal(signal.SIGINT))
