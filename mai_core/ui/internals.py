"""Everything that the dashboard takes from Streamlit's private parts. Check this file when Streamlit is upgraded."""

import hashlib
import logging
from contextlib import suppress
from typing import Any

from streamlit import runtime
from streamlit.cli_util import open_browser
from streamlit.delta_generator import DeltaGenerator
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile
from streamlit.url_util import get_hostname, make_url_path
from streamlit.web.server.server_util import get_url
from streamlit.web.server.starlette.starlette_websocket import is_host_allowed

__all__ = [
    "DeltaGenerator",
    "UploadedFile",
    "forget_fragments",
    "get_hostname",
    "get_url",
    "is_host_allowed",
    "keep_clicks_out_of_ticks",
    "make_url_path",
    "open_browser",
    "page_id",
    "release_old_callbacks",
    "release_upload",
    "serve_bytes",
]

CLICKS = ("trigger_value", "json_trigger_value")  # the fields that hold a button's press and a component's event

# A tick that is on its way when its job ends is harmless, but Streamlit logs a warning for it.
logging.getLogger("streamlit.runtime.app_session").addFilter(
    lambda record: "does not exist anymore" not in record.getMessage()
)


def page_id() -> str:
    """Return Streamlit's name for the page that is being drawn."""
    context = get_script_run_ctx()
    return context.page_script_hash if context else ""


def forget_fragments() -> None:
    """Make Streamlit ignore any tick that is still on its way from the browser."""
    if context := get_script_run_ctx():
        context.fragment_storage.clear()


def keep_clicks_out_of_ticks() -> None:
    """Make each click count once. A tick that falls due between a click and its message carries that click too."""
    request_rerun = AppSession.request_rerun

    def without_clicks(session: AppSession, client_state: ClientState | None) -> None:
        if client_state and client_state.is_auto_rerun:
            widgets = client_state.widget_states.widgets
            for click in [widget for widget in widgets if widget.WhichOneof("value") in CLICKS]:
                widgets.remove(click)
        request_rerun(session, client_state)

    AppSession.request_rerun = without_clicks  # type: ignore[method-assign, assignment]


def serve_bytes(content: bytes) -> str:
    """Return a relative address that depends only on the content, and serves it while the page's runs ask for it."""
    # Streamlit hashes only parts of a large file, and its name. As a download, it outlives a run that is cut short.
    name = hashlib.sha256(content).hexdigest()
    if not runtime.exists():
        return name
    files = runtime.get_instance().media_file_mgr
    return files.add(content, "application/octet-stream", name, name, is_for_static_download=True).lstrip("/")


def release_upload(file: UploadedFile) -> None:
    """Free an uploaded file, which Streamlit would keep as long as the tab."""
    context: Any = get_script_run_ctx()
    context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)


def release_old_callbacks() -> None:
    """Free the callbacks of widgets that are gone. Streamlit keeps them all, and so every table that a tab had open."""
    context: Any = get_script_run_ctx()
    with suppress(AttributeError):
        state = context.session_state._state  # noqa: SLF001
        widgets, living = state._new_widget_state, state._old_state  # noqa: SLF001
        for widget in list(widgets.widget_metadata):
            # A component's events are a widget of their own, which Streamlit never finds stale.
            owner = widget.removeprefix("$$STREAMLIT_INTERNAL_KEY_").removesuffix("__events")
            if owner not in living and owner not in widgets.states:
                del widgets.widget_metadata[widget]
                widgets.states.pop(widget, None)
                living.pop(widget, None)
