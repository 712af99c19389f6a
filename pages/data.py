import streamlit as st

from mai_core.ui.common.navigation import end_page
from mai_core.ui.common.session import start_warming_up
from mai_core.ui.common.text import safe
from mai_core.ui.data.doubts import open_doubts
from mai_core.ui.data.heading import table_heading
from mai_core.ui.data.kinds import kind_offers
from mai_core.ui.data.log import steps_summary
from mai_core.ui.data.opening import ways_in
from mai_core.ui.data.roll_up import roll_up_panel
from mai_core.ui.data.rows import filter_summary
from mai_core.ui.data.sections import sections
from mai_core.ui.data.text_model import text_model_choice
from mai_core.ui.page import enter
from mai_core.ui.toys.sliders import toy_sliders

tab = enter("Data", "Find the groups in a table that mixes categories and numbers, and learn whether to trust them.")
start_warming_up()
ways_in(tab)
ws = tab.workspace
if ws is None:
    end_page()
if ws.view.draft:
    roll_up_panel(ws, ws.view.draft)
    end_page()

table_heading(ws)
with st.container(key="table-notices", gap="xsmall"):
    toy_sliders(ws, across=True)
    steps_summary(ws)
    filter_summary(ws)
    with st.container():
        if ws.problem:
            st.error(safe(ws.problem), icon=":material/error:")
            kind_offers(ws)  # one of which may be the remedy
    open_doubts(ws)
    text_model_choice(ws)
sections(tab, ws)
