"""The tabs under the open table's heading. The roles come first."""

from collections.abc import Callable
from functools import partial

import numpy as np
import streamlit as st

from mai_core.ui.common import widgets
from mai_core.ui.common.charts import show_rows
from mai_core.ui.common.remembered import Remembered
from mai_core.ui.data.columns import many_columns, one_column
from mai_core.ui.data.log import choose_id, choose_join
from mai_core.ui.data.notes import notes_count, notes_section
from mai_core.ui.data.roles import role_editor
from mai_core.ui.data.rows import row_conditions
from mai_core.workspace.server.tab import Tab
from mai_core.workspace.workspace import Workspace

PREVIEW_ROWS = 200
NOTES = "Notes and automatic choices"
ROLL_UP = "Roll a log up"

DATA_SECTION = Remembered("")


def sections(tab: Tab, ws: Workspace) -> None:
    draw: dict[str, Callable[[Workspace], None]] = {
        "Column roles": role_editor,
        "Preview": _preview,
        "Filter the rows": row_conditions,
        "Join another table": choose_join,
        ROLL_UP: choose_id,
        "Change many columns": many_columns,
        "Weights, order and repairs": one_column,
        NOTES: partial(notes_section, tab),
    }
    if ws.loaded.plan.roll_up:
        del draw[ROLL_UP]
    notes = notes_count(ws)
    titles = {name: f"{name} ({notes})" if name == NOTES and notes else name for name in draw}
    choice = DATA_SECTION.of(ws)
    section = choice.among(list(draw))
    with st.container(key="sections"):
        widgets.segments("Section", draw, section, choice.set, titles.__getitem__, width="stretch")
    # Each has a place of its own, so that nothing of one is left standing in another.
    places = {name: st.container() for name in draw}
    with places[section]:
        draw[section](ws)


def _preview(ws: Workspace) -> None:
    dataset = ws.loaded.dataset
    show_rows(dataset, np.arange(min(len(dataset), PREVIEW_ROWS)), with_titles=False)
