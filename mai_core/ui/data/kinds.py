"""The Data page's ways to give a column one of the added kinds."""

from functools import partial
from weakref import WeakKeyDictionary

import streamlit as st

from mai_core.data.dataset import Dataset
from mai_core.data.kinds.base import Offer
from mai_core.data.kinds.registry import added_kinds
from mai_core.data.offers import offer_text, offers
from mai_core.ui.common import widgets
from mai_core.ui.common.text import safe
from mai_core.ui.data.doubts import SETTLED, settle
from mai_core.workspace.workspace import Workspace

MAX_OFFERS = 4  # at a time; the next shows as one is settled

# Each run of the page asks for them, and they take a look at every column.
_offers: WeakKeyDictionary[Dataset, dict[tuple[str, str], Offer]] = WeakKeyDictionary()


def open_offers(ws: Workspace) -> dict[tuple[str, str], Offer]:
    """Return the offers that were not declined, by column and kind."""
    if ws.dataset not in _offers:
        _offers[ws.dataset] = offers(ws.dataset)
    settled = SETTLED.of(ws).value
    return {key: offer for key, offer in _offers[ws.dataset].items() if offer_text(key[0], offer) not in settled}


def kind_offers(ws: Workspace) -> None:
    """Offer each likely column its kind, in one click."""
    with st.container():
        for (name, kind), offer in list(open_offers(ws).items())[:MAX_OFFERS]:
            text = offer_text(name, offer)
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.info(safe(text), icon=":material/lightbulb:")
                st.button(f"Make it {kind}", f"accept {kind} {name}", on_click=ws.columns.set_role, args=(name, kind))
                st.button("Leave it", f"decline {kind} {name}", type="tertiary", on_click=settle, args=(ws, text))


def kind_parameters(ws: Workspace, name: str) -> None:
    """Draw a box for each kind that takes a number. Typing one gives the column that kind."""
    spec = ws.dataset.specs[name]
    if ws.dataset.source.frame[name].dtype.kind != "f":
        return
    for kind, encoding in added_kinds().items():
        if encoding.parameter_name:
            widgets.text(
                f"{encoding.title}, with the {encoding.parameter_name}",
                f"{spec.parameter:.15g}" if spec.kind == kind else "",
                partial(ws.columns.set_parameter, name, kind),
                about=name,
                placeholder=f"such as {encoding.flag_example.partition('=')[2]}",
                help=f"For {encoding.flag_help}.",
            )
