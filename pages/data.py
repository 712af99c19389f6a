import numpy as np
import streamlit as st

from mai_core.base.errors import count
from mai_core.representations.coupling import one_kind_note
from mai_core.ui.charts import show_rows
from mai_core.ui.data import sample_cards, train_and_watch, upload_box
from mai_core.ui.data_doubts import reading_notes
from mai_core.ui.data_recent import recent_work
from mai_core.ui.data_roles import role_editor
from mai_core.ui.navigation import go_button
from mai_core.ui.shell import enter
from mai_core.ui.text import code, safe

PREVIEW_ROWS = 200

tab = enter("Data", "Find the groups in a table that mixes categories and numbers, and learn whether to trust them.")
upload_box(tab)
if tab.model:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.success(f"The model of {code(tab.model.name)} is open. It was saved without its rows.")
        go_button("Assign new rows", "clusters", primary=True)
recent_work(tab)
ws = tab.workspace
if ws is None:
    st.header("Or start with a sample", anchor=False)
    sample_cards(tab)
    st.stop()
with st.expander("Samples", key=f"samples {ws.id}"):
    sample_cards(tab)

dataset, problem = ws.dataset, ws.problem
features = dataset.features
with st.container(horizontal=True, vertical_alignment="center"):
    label = f"label {code(dataset.label)}" if dataset.label else "no label"
    with st.container(gap=None):
        st.header(code(dataset.name), anchor=False)
        st.caption(
            f"{count(len(dataset), 'row')} · {len(features.continuous)} continuous · {len(features.categorical)} "
            f"categorical · {label}"
        )
    if ws.run and not ws.stale:
        go_button("See the clusters", "clusters", primary=True)
    else:
        st.button(
            "Train MAI",
            type="primary",
            icon=":material/play_arrow:",
            disabled=bool(problem),
            on_click=train_and_watch,
            args=(ws,),
        )

reading_notes(tab, ws)
if problem:
    st.error(safe(problem), icon=":material/error:")
else:
    if dataset.warnings:
        st.warning("\n".join(f"- {safe(warning)}" for warning in dataset.warnings[:20]))
    if note := one_kind_note(features.categorical, features.continuous):
        st.info(note)

show_rows(dataset, np.arange(min(len(dataset), PREVIEW_ROWS)), height=213)
st.header("Column roles", anchor=False)
st.caption(
    "Continuous and categorical columns are clustered. A label is optional: known classes, used only to score the "
    "result."
)
role_editor(ws, dataset, ws.loaded.facts)
