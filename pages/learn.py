import streamlit as st

from mai_core.ui.common import widgets
from mai_core.ui.common.controls import share_link
from mai_core.ui.common.navigation import go_button
from mai_core.ui.common.waiting import need_table
from mai_core.ui.learn import LESSON, STEPS
from mai_core.ui.page import enter

ws = need_table(enter("Learn", "How MAI works, in five steps, on the table that you have open."))
titles, lesson = list(STEPS), LESSON.of(ws)
step = lesson.among(titles)
later = titles[titles.index(step) + 1 :]

# Next is up here, so that every step starts at its top.
with st.container(horizontal=True):
    widgets.segments("Step", titles, step, lesson.set, wrap=True)
    st.space("stretch")
    share_link(ws, "learn")
    if later:
        st.button("Next", type="primary", on_click=lesson.set, args=(later[0],))
    else:
        go_button("Clusters", "clusters", primary=True)
with st.container(key=f"lesson {titles.index(step)}"):
    STEPS[step](ws, ws.dataset)
