import streamlit as st

from mai_core.representations.coupling import one_kind_note
from mai_core.ui.shell import enter
from mai_core.ui.tuning import history_section, sweep_section
from mai_core.ui.waiting import has_run, need_table, ready

ws = enter("Tune", "See what τ, λ and the embedding size do on this table, and whether it is more than noise.")
dataset = need_table(ws)
if note := one_kind_note(dataset.features.categorical, dataset.features.continuous):
    st.info(note)

with st.container():
    if has_run(ws) and ready((analysis := ws.analysis()).settled_k()):
        ws.choices["tuning k"] = analysis.k
# While an adopted cell trains, the page keeps the k that it had.
if k := ws.grouping.k or ws.choices.get("tuning k"):
    sweep_section(ws, dataset, k)
    st.header("Your runs", anchor=False)
    history_section(ws, k)
