from functools import partial

import streamlit as st

from mai_core.result.entries import entry_of
from mai_core.ui.common import widgets
from mai_core.ui.common.navigation import end_page
from mai_core.ui.common.waiting import need_table, ready
from mai_core.ui.handover import files as handover
from mai_core.ui.handover.new_rows import new_rows, shared_model
from mai_core.ui.handover.typing_tool import typing_tool
from mai_core.ui.map.answer import need_analysis, trained_analysis
from mai_core.ui.map.new_rows import new_rows_map
from mai_core.ui.page import enter

SECTIONS = {
    "Files": handover.downloads,
    "Profile table": handover.profile,
    "Table 1 for a paper": handover.for_a_paper,
    "Rules and SQL": handover.rules,
    "Typing tool": typing_tool,
}

tab = enter("Hand over", "Segments that a colleague can read, and a system can apply.")
if tab.model:
    shared_model(tab, tab.model)
    end_page()
ws = need_table(tab)
analysis = need_analysis(ws, trained_analysis(ws))
with st.container():
    if not ready(analysis.segmentation(), analysis.profiles()):
        end_page()
title = widgets.open_section([*SECTIONS, "New rows"])
with st.container():
    if title in SECTIONS:
        SECTIONS[title](ws, analysis)
    else:
        new_rows(tab, lambda: entry_of(ws.answer(analysis)), partial(new_rows_map, ws, analysis))
