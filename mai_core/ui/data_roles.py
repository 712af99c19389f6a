"""The editor of column roles."""

from functools import partial
from html import escape

import streamlit as st

from mai_core.base.errors import InputError, count
from mai_core.data.dataset import Dataset
from mai_core.data.specs import ROLES
from mai_core.reading.gaps import spelling_key
from mai_core.ui import widgets
from mai_core.ui.text import safe
from mai_core.workspace.loading import ColumnFacts
from mai_core.workspace.state import Workspace

COLUMNS_A_PAGE = 25


def role_editor(ws: Workspace, dataset: Dataset, facts: dict[str, ColumnFacts]) -> None:
    names = list(facts)
    if len(names) > COLUMNS_A_PAGE:
        with st.container(horizontal=True):
            search = ws.view.column_search
            widgets.text("Find a column", search.value, search.set, width=300)
            wanted = spelling_key(search.value)
            names = [name for name in names if wanted in spelling_key(name)]
            starts = range(0, max(len(names), 1), COLUMNS_A_PAGE)
            titles = {at: f"{at + 1} to {min(at + COLUMNS_A_PAGE, len(names))} of {len(names)}" for at in starts}
            first = widgets.pick("Columns", titles, ws.view.first_column, titles.__getitem__, width=220)
        names = names[first : first + COLUMNS_A_PAGE]
    refusal = st.session_state.pop("role refused", None)
    positions = {name: position for position, name in enumerate(facts)}
    with st.container(key="roles", gap="xsmall"):
        for name in names:
            about, spread, control = st.columns([3, 4, 4], vertical_alignment="center")
            about.html(_about(name, facts[name], dataset.roles[name], dataset.source.formats[name].description))
            spread.html(_spread(facts[name], len(dataset)))
            with control:
                label, save = f"Role of column {positions[name] + 1}", partial(_set_role, ws, name)
                widgets.segments(label, ROLES, dataset.roles[name], save, str.capitalize, width="stretch")
            for doubt in dataset.open_doubts:
                if doubt.column == name and doubt.text not in ws.view.settled:
                    st.caption(f":orange[:material/help:] {safe(doubt.text)}")
            if refusal and refusal[0] == name:
                st.error(safe(refusal[1]))


def _set_role(ws: Workspace, name: str, role: str) -> None:
    try:
        ws.set_role(name, role)
    except InputError as error:
        st.session_state["role refused"] = name, str(error)


def _about(name: str, facts: ColumnFacts, role: str, description: str) -> str:
    reason = facts.guess.reason if role == facts.guess.role else f"set to {role}; guessed {facts.guess.role}"
    return (
        f'<div class="mai-cut" title="{escape(description or name)}"><b>{escape(name)}</b> {escape(description)}</div>'
        f'<div class="mai-quiet '
        f'mai-cut">{reason}</div>'
    )


def _spread(facts: ColumnFacts, rows: int) -> str:
    bars = "".join(f'<i style="height:{100 * height / max(facts.bars):.0f}%"></i>' for height in facts.bars)
    gaps = f"{count(facts.gaps, 'gap')} ({facts.gaps / rows:.1%})" if facts.gaps else "no gaps"
    return (
        f'<div class="mai-line"><div class="mai-bars">{bars}</div><div class="mai-cut">'
        f'<div class="mai-cut">{escape(facts.values)}</div><div class="mai-quiet">{gaps}</div></div></div>'
    )
