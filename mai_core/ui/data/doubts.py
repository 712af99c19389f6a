"""What the reader could not settle, each with its remedy, and the warnings about the columns."""

import streamlit as st

from mai_core.base.errors import count, quote_some
from mai_core.reading.notes import Doubt
from mai_core.ui.common.remembered import Remembered
from mai_core.ui.common.text import bullets, safe
from mai_core.workspace.workspace import Workspace

MAX_DOUBTS = 3  # in sight at a time
MAX_WARNINGS = 2
MAX_LISTED = 20  # of each; the next show as these are settled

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
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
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


def unsettled_doubts(ws: Workspace) -> list[Doubt]:
    return [doubt for doubt in ws.dataset.open_doubts if doubt.text not in SETTLED.of(ws).value]


def open_doubts(ws: Workspace) -> None:
    """Show what could mean a misread. Only the first few stand open, so that the roles stay on the first screen."""
    groups = _grouped(unsettled_doubts(ws))
    warnings = [] if ws.problem else ws.dataset.warnings
    with st.container(gap="xsmall"):
        for doubts in groups[:MAX_DOUBTS]:
            _show_doubts(ws, doubts)
        if warnings:
            st.warning(bullets(warnings[:MAX_WARNINGS]) if warnings[1:] else safe(warnings[0]))
        if more := len(groups[MAX_DOUBTS:]) + len(warnings[MAX_WARNINGS:]):
            box = st.expander(f"And {more:,} more to check", key="more doubts", type="compact", on_change="rerun")
            if box.open:
                with box:
                    for doubts in groups[MAX_DOUBTS:MAX_LISTED]:
                        _show_doubts(ws, doubts)
                    st.markdown(bullets(warnings[MAX_WARNINGS:MAX_LISTED]))
