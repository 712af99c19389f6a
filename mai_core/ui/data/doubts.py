"""What the reader could not settle, each with its remedy, and the routine repairs folded away."""

import streamlit as st

from mai_core.base.errors import count, quote_some
from mai_core.data.logs.notes import step_notes
from mai_core.reading.notes import Doubt
from mai_core.ui.common.remembered import Remembered
from mai_core.ui.common.text import safe
from mai_core.ui.data.opening import reading_form
from mai_core.workspace.server.tab import Tab
from mai_core.workspace.workspace import Workspace

MAX_DOUBTS = 6

SETTLED = Remembered[frozenset[str]](frozenset())  # the doubts and offers that the user has waved away


def settle(ws: Workspace, *texts: str) -> None:
    """Stop showing the doubts or offers with these texts."""
    settled = SETTLED.of(ws)
    settled.set(settled.value.union(texts))


def _grouped(doubts: list[Doubt]) -> list[list[Doubt]]:
    """Doubts about the same missing-value codes go together, so that one click settles every column."""
    groups: dict[object, list[Doubt]] = {}
    for doubt in doubts:
        groups.setdefault(tuple(doubt.gap_codes) or doubt.text, []).append(doubt)
    return list(groups.values())


def _show_doubts(ws: Workspace, doubts: list[Doubt]) -> None:
    """One line for doubts that have one remedy."""
    first = doubts[0]
    text = first.text
    if len(doubts) > 1:
        columns = quote_some((doubt.column for doubt in doubts), 4)
        text = (
            f"{count(len(doubts), 'column')} hold {quote_some(first.gap_codes)} apart from their other values: "
            f"{columns}. If that means no answer, treat it as missing in all of them."
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.warning(safe(text), icon=":material/help:")
        key = ws.dataset.table.doubts.index(first)
        if first.gap_codes:
            codes = {doubt.column: doubt.gap_codes for doubt in doubts}
            st.button("Treat as missing", f"missing {key}", on_click=ws.columns.add_gap_codes, args=(codes,))
        if first.may_be_dates:
            st.button(
                "They are dates",
                f"dates {key}",
                help="The column is then ignored, as other dates are.",
                on_click=ws.columns.set_role,
                args=(first.column, "ignore"),
            )
        texts = [doubt.text for doubt in doubts]
        as_read = "They are amounts" if first.may_be_dates else "It is right"
        st.button(as_read, f"settle {key}", type="tertiary", on_click=settle, args=(ws, *texts))


def reading_notes(tab: Tab, ws: Workspace) -> None:
    table = ws.dataset.table
    with st.container():
        groups = _grouped([doubt for doubt in ws.dataset.open_doubts if doubt.text not in SETTLED.of(ws).value])
        for doubts in groups[:MAX_DOUBTS]:
            _show_doubts(ws, doubts)
        if len(groups) > MAX_DOUBTS:
            st.caption(f"And {len(groups) - MAX_DOUBTS} more, which show as these are settled.")
    of_steps = step_notes(ws.dataset.source)
    shown_elsewhere = {*(doubt.text for doubt in table.doubts), *of_steps.rolling, *of_steps.joining}
    notes = [note for note in table.notes if note not in shown_elsewhere]
    if notes or ws.loaded.upload:
        with st.expander(f"How the file was read: {count(len(notes), 'repair') if notes else 'nothing needed repair'}"):
            st.markdown("\n".join(f"- {safe(note)}" for note in notes))
            if ws.loaded.upload:
                reading_form(ws.loaded.upload, table, tab.open_upload)
