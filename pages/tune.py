import streamlit as st

from mai_core.representations.coupling import one_kind_note
from mai_core.ui.common.waiting import has_run, need_table, ready
from mai_core.ui.page import enter
from mai_core.ui.tune import history_section, sweep_section

ws = need_table(
    enter("Tune", "See what τ, λ and the embedding size do on this table, and whether it is more than noise.")
)
features = ws.dataset.features
with st.container():
    if note := one_kind_note(features.prepared):
        st.info(note)

k = ws.grouping.k
with st.container():
    if has_run(ws) and ready((analysis := ws.of_mai()).settled()):
        k = analysis.k
if ws.run:
    sweep_section(ws, k)
if k:
    st.header("Your runs", anchor=False)
    history_section(ws, k)
