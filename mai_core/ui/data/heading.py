"""The open table's name, what will be clustered, and the button that leads to the clusters."""

from collections import Counter

import streamlit as st

from mai_core.base.errors import count
from mai_core.data.dataset import Dataset
from mai_core.data.kinds.registry import added_kinds
from mai_core.ui.common.navigation import go_button
from mai_core.ui.common.text import code
from mai_core.ui.data.log import is_offering
from mai_core.ui.data.opening import cluster_button, train_and_go
from mai_core.workspace.workspace import Workspace


def table_heading(ws: Workspace) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(gap=None, key="table-name"):
            st.header(code(ws.dataset.name), anchor=False)
            st.caption(" · ".join(_facts(ws.dataset)))
        if ws.run and not ws.training.stale and not ws.columns.suggestions:
            go_button("See the clusters", "clusters", primary=True)
            return
        is_blocked = bool(ws.problem)
        st.button("Watch it train", type="tertiary", disabled=is_blocked, on_click=train_and_go, args=(ws, "train"))
        cluster_button("cluster", lambda: ws, is_primary=not is_offering(ws), disabled=is_blocked)


def _facts(dataset: Dataset) -> list[str]:
    outcome = dataset.outcome
    kinds = Counter(spec.kind for name, spec in dataset.specs.items() if name != outcome)
    words = {kind: kind for kind in ("continuous", "ordered", "categorical", *added_kinds())}
    words |= {"describe": "described", "ignore": "ignored"}
    facts = [count(len(dataset.source.frame), "row")]
    facts += [f"{kinds[kind]:,} {word}" for kind, word in words.items() if kinds[kind]]
    facts += [f"outcome {code(outcome)}"] if outcome else []
    facts += [f"weighted by {code(name)}" for name in dataset.columns("row-weight")]
    return facts + ([f"scored against {code(dataset.label)}"] if dataset.label else [])
