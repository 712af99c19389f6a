"""The Data page's choice between the built-in encoder of text and a pretrained one."""

from functools import partial

import streamlit as st

from mai_core.base.errors import InputError, quote, quote_some
from mai_core.data.text.model_files import LONGEST_NAME, Listing, check_extra, is_here, offered_models
from mai_core.ui.common import widgets
from mai_core.ui.common.refusals import attempt, show_refusal
from mai_core.ui.common.session import is_host
from mai_core.ui.common.text import safe
from mai_core.ui.common.waiting import keep_waiting, show_failure
from mai_core.workspace.text_model import BUILT_IN, choose_text_model, stop_encoding
from mai_core.workspace.workspace import Workspace

LABEL = "Encoder of text"
BOX_WIDTH = 400
ABOUT_BUILT_IN = (
    "The built-in encoder compares spellings. A pretrained one compares meanings, which suits sentences, and is slower."
)
ABOUT_PRETRAINED = "Texts are compared by meaning. The model runs on this machine, and no cell leaves it."


def text_model_choice(ws: Workspace) -> None:
    """Draw the choice if any column is text, and the progress of a model that is being prepared."""
    with st.container():
        if not ws.dataset.columns("text"):
            return
        job = ws.columns.encoding
        if job and job.pending:
            with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
                with st.container(width=BOX_WIDTH):
                    keep_waiting([job])
                st.button("Cancel", "cancel text model", on_click=stop_encoding, args=(ws,))
            return
        if job and job.done:
            ws.columns.encoding = None
            st.rerun()  # it may have ended since this run took in what was finished
        _choice(ws)
        if job:
            show_failure(job)


def _choice(ws: Workspace) -> None:
    model = next(iter(ws.dataset.text_models.values()), None)
    in_use = model.name if model else BUILT_IN
    titles = {BUILT_IN: "Built in (no download)"}
    titles |= {name: _title(name, listing) for name, listing in offered_models().items()}
    titles.setdefault(in_use, f"{in_use} (from the project)")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        widgets.select(LABEL, titles, in_use, partial(_choose, ws), titles.__getitem__, width=BOX_WIDTH)
        st.caption(ABOUT_PRETRAINED if model else ABOUT_BUILT_IN)
    show_refusal(LABEL)
    if model is None:
        return
    named = quote(model.name, LONGEST_NAME)
    if model.name not in offered_models():
        st.info(safe(f"This dashboard does not offer {named}, so it can use only the texts that the project holds."))
        return
    others = [column for column in ws.dataset.columns("text") if column not in ws.dataset.text_models]
    if not is_here(model.name, model.revision):
        absent = f"The project's revision of {named} is not on this machine. New texts need it."
        if is_host():
            _offer(ws, in_use, absent, "Download")
        else:
            st.info(safe(f"{absent} Only the host can download it."))
    elif others:
        _offer(ws, in_use, f"The built-in encoder still reads {quote_some(others)}.", "Use the model for all")


def _choose(ws: Workspace, name: str) -> None:
    choose_text_model(ws, name, may_download=is_host())


def _offer(ws: Workspace, name: str, words: str, label: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.info(safe(words))
        st.button(label, "use text model", on_click=attempt, args=(LABEL, partial(_choose, ws, name)))


def _title(name: str, listing: Listing) -> str:
    try:
        check_extra()
    except InputError:
        return f"{listing.title} (needs a package)"
    if is_here(name):
        return f"{listing.title} (on this machine)"
    if not is_host():
        return f"{listing.title} (ask the host)"
    return f"{listing.title} (downloads {listing.megabytes} MB)" if listing.megabytes else f"{listing.title} (download)"
