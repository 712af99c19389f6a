"""Controls for the settings, which are the same wherever they appear."""

import math
from dataclasses import replace
from typing import Any
from urllib.parse import urljoin

import streamlit as st

from mai_core.errors import InputError
from mai_core.lessons import Gates
from mai_core.representations.mai.recipes import RECIPES
from mai_core.representations.registry import METHODS
from mai_core.settings import ALGORITHMS, BOUNDS
from mai_core.ui.session import bound
from mai_core.workspace.analysis import Analysis
from mai_core.workspace.links import link_query
from mai_core.workspace.state import Workspace

TITLES = {"tau": "τ", "lam": "λ", "embedding_size": "Embedding size"}
TAUS = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.6, 0.8, 1.0, 2.0, 5.0]
SIZES = [2, 4, 8, 16, 32, 64, 100, 128, 200, 256, 400, 512]
DEVICES = {"auto": "Automatic", "cpu": "CPU", "cuda": "NVIDIA GPU (CUDA)", "mps": "Apple GPU (MPS)"}


def _setting(ws: Workspace, name: str) -> dict[str, Any]:
    def save(value: Any) -> None:
        ws.settings = replace(ws.settings, **{name: value})

    return bound(name, getattr(ws.settings, name), save)


def tau_slider(ws: Workspace) -> None:
    st.select_slider(
        "τ, the density threshold",
        sorted({*TAUS, ws.settings.tau}),
        format_func="{:g}".format,
        help="A continuous value is coupled with a category only where the two occur together with at least this "
        "density. A higher τ closes more gates, so the coupled instructor sees only the common combinations.",
        **_setting(ws, "tau"),
    )


def lam_slider(ws: Workspace) -> None:
    hint = "The share of a value that passes a closed gate. At 1 the gates make no difference."
    st.slider("λ, the leak", 0.0, 1.0, step=0.01, help=hint, **_setting(ws, "lam"))


def size_slider(ws: Workspace) -> None:
    hint = "Hidden units in each instructor. MAI-F joins both, so a row becomes twice this many numbers."
    st.select_slider(
        "Embedding size", sorted({*SIZES, ws.settings.embedding_size}), help=hint, **_setting(ws, "embedding_size")
    )


def device_box(ws: Workspace) -> None:
    st.selectbox(
        "Device",
        list(DEVICES),
        format_func=DEVICES.__getitem__,
        help="Automatic takes a GPU if there is one.",
        **_setting(ws, "device"),
    )


def k_box(ws: Workspace) -> None:
    recommended = ws.analysis().k if ws.run and not ws.stale and not ws.grouping.k else None
    st.selectbox(
        f"Clusters, k = {recommended}" if recommended else "Clusters, k",
        sorted({0, *range(2, BOUNDS["k"][1] + 1), ws.grouping.k or 0}),
        format_func=lambda k: str(k) if k else "Recommended",
        help="How many clusters k-means makes. The recommendation uses no label. Changing k needs no new training.",
        **bound("k", ws.grouping.k or 0, lambda k: ws.set_grouping(k=k or None)),
    )


def algorithm_box(ws: Workspace) -> None:
    st.selectbox(
        "Algorithm",
        list(ALGORITHMS),
        format_func=ALGORITHMS.__getitem__,
        help="k-means puts every row in one of k clusters. DBSCAN and HDBSCAN find dense regions, however many "
        "there are, and leave other rows as noise.",
        **bound(
            "algorithm", ws.grouping.algorithm, lambda name: ws.set_grouping(algorithm=name, eps=None, min_rows=None)
        ),
    )


def clustering_controls(ws: Workspace, analysis: Analysis) -> None:
    st.selectbox(
        "Method",
        list(METHODS),
        format_func=lambda name: METHODS[name].title,
        **bound("method", ws.method, ws.set_grouping),
    )
    if not METHODS[ws.method].clusterer:
        algorithm_box(ws)
    if analysis.pipeline(ws.method).takes_k:
        k_box(ws)
        return
    job, asked = analysis.partition(ws.method), ws.grouping
    used = job.result.grouping if job.done else asked
    if asked.algorithm == "dbscan":
        st.number_input(
            "Neighbour distance, eps", 1e-9, value=None, format="%.3g", placeholder="Suggested",
            step=10.0 ** (math.floor(math.log10(used.eps or 1)) - 1),
            help="How near a neighbour must be. Empty it for the suggestion, the knee of the neighbour distances.",
            **bound("eps", used.eps, lambda eps: ws.set_grouping(eps=eps)),
        )  # fmt: skip
    st.number_input(
        "Rows for a dense region" if asked.algorithm == "dbscan" else "Rows in the smallest cluster", 2, 1000, None,
        placeholder="Suggested", **bound("min_rows", used.min_rows, lambda rows: ws.set_grouping(min_rows=rows)),
    )  # fmt: skip


def advanced(ws: Workspace) -> None:
    recipe = RECIPES[ws.settings.recipe]
    columns = st.columns(6)
    hint = (
        "**default** is ours. **paper** follows the printed equations, which do not work well. **authors** follows "
        "their released code."
    )
    columns[0].selectbox("Recipe", list(RECIPES), help=hint, **_setting(ws, "recipe"))
    numbers = (
        ("metric_size", "Metric size", "Dimensions of each learned metric, which MAI-D joins."),
        ("steps", "Steps", "Leave it empty for the recipe's own."),
        ("batch_size", "Batch", "Rows a step in the default recipe; triplets a step in the others."),
        ("learning_rate", "Learning rate", "Adam's rate. The default recipe lowers it as it goes."),
        ("random_state", "Seed", "The same seed gives the same result."),
    )
    for column, (name, label, hint) in zip(columns[1:], numbers, strict=True):
        value, (least, most) = getattr(ws.settings, name), BOUNDS[name]
        own: dict[str, Any] = (
            {"value": None, "placeholder": f"{getattr(recipe, name):g}"} if hasattr(recipe, name) else {}
        )
        if name == "learning_rate":
            own |= {"format": "%g", "step": 0.005}
        if value is not None:  # a saved project may hold more than the controls offer
            least, most = min(least, value), max(most, value)
        column.number_input(label, least, most, help=hint, **own, **_setting(ws, name))


def gates(ws: Workspace) -> Gates | None:
    """None where there is nothing to gate."""
    if not ws.dataset or not ws.dataset.features.continuous:
        return None
    key = ws.dataset.key, ws.settings.recipe, ws.settings.tau, ws.settings.lam
    if ws.choices.get("gates", (None,))[0] != key:
        ws.choices["gates"] = key, Gates(ws.dataset.features, ws.settings)
    return ws.choices["gates"][1]


def gate_caption(ws: Workspace) -> None:
    try:
        found = gates(ws)
    except InputError:  # too wide to couple; training says so in full
        return
    if found and RECIPES[ws.settings.recipe].gate == "own":
        st.caption("The authors' recipe has no τ")
    elif found:
        st.caption(f"{found.open_share:.0%} of the gates are open")


def share_link(ws: Workspace, route: str) -> None:
    with st.popover("Share", icon=":material/link:"):
        if ws.loaded and ws.loaded.sample:
            st.caption("This link opens the sample with its usual column roles and your settings, and trains it.")
            query = link_query(ws.loaded.sample, ws.settings, ws.grouping.k)
            st.code(urljoin(str(st.context.url or ""), f"{route}?{query}"), language=None, wrap_lines=True)
        else:
            st.caption(
                "Links are for samples: your own data never goes into one. Save a project on the Clusters page instead."
            )
