import streamlit as st

from mai_core.ui.controls import share_link
from mai_core.ui.lessons import STEPS
from mai_core.ui.session import choice
from mai_core.ui.shell import enter, go_button
from mai_core.ui.waiting import need_table

ws = enter("Learn", "How MAI works, in five steps, on the table that you have open.")
dataset = need_table(ws)

titles = list(STEPS)
with st.container(horizontal=True):
    step = st.segmented_control(
        "Step", titles, required=True, label_visibility="collapsed", width="stretch", **choice(ws, "lesson", titles[0])
    )
    share_link(ws, "learn")
with st.container(key=f"lesson {titles.index(step or titles[0])}"):
    STEPS[step or titles[0]](ws, dataset)

if later := titles[titles.index(step or titles[0]) + 1 :]:
    st.button(
        f"Next: {later[0].split(' · ')[1]}", type="primary", on_click=ws.choices.update, args=({"lesson": later[0]},)
    )
else:
    go_button("See whether your clusters are real", "clusters", primary=True)
