"""The Clusters page's sections for a table with text: a search for a word, and each cluster's typical texts."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from mai_core.base.errors import count
from mai_core.base.templates import render
from mai_core.data.dataset import Dataset
from mai_core.explain.profiles.clusters import Profile, Profiles
from mai_core.pipeline.names import cluster_title
from mai_core.reading.values.columns import as_text
from mai_core.ui.common import widgets
from mai_core.ui.common.charts import figures_table
from mai_core.ui.common.remembered import Remembered
from mai_core.ui.common.text import code
from mai_core.ui.map.answer import cluster_line
from mai_core.workspace.text_search import rows_holding, text_columns
from mai_core.workspace.workspace import Workspace

LONGEST_SEARCH = 100
LONGEST_SHOWN = 240  # characters of a typical text
CLUSTERS_ACROSS = 3
MAX_CLUSTERS_SHOWN = 30

SEARCHED_WORD = Remembered("")
TEXT_COLUMN = Remembered("")


def search_box(ws: Workspace, dataset: Dataset) -> np.ndarray | None:
    """Draw the box if the table has text. Return which rows hold what is typed in it, or None if nothing is."""
    if not (columns := text_columns(dataset)):
        return None
    wanted = SEARCHED_WORD.of(ws).value
    widgets.text(
        "Find a word in the text",
        wanted,
        partial(_search, ws),
        max_chars=LONGEST_SEARCH,
        icon=":material/search:",
        placeholder="A word or a phrase, then Enter. End it with * for any ending",
    )
    if not wanted.strip():
        return None
    return ws.results.latest("search", (dataset.key, wanted), lambda: rows_holding(dataset.shaped[columns], wanted))


def _search(ws: Workspace, wanted: str) -> None:
    SEARCHED_WORD.of(ws).set(wanted)
    ws.view.select([])  # or the map would go on showing the lassoed rows


def search_counts(ws: Workspace, holds: np.ndarray, labels: np.ndarray, names: dict[int, str]) -> None:
    """Show how many rows of each cluster hold the word."""
    wanted = code(SEARCHED_WORD.of(ws).value.strip())
    if not holds.any():
        st.markdown(f"No row holds {wanted}.")
        return
    st.markdown(f"{wanted} is in **{count(int(holds.sum()), 'row')}** of {len(holds):,}.")
    table = pd.Series(holds).groupby(labels).agg(["sum", "mean"]).set_axis(["Rows", "Share of the cluster"], axis=1)
    table = table.sort_values("Rows", ascending=False, kind="stable")
    table.insert(0, "Cluster", [cluster_title(cluster, names) for cluster in table.index])
    table["Share of the cluster"] *= 100
    figures_table(table, {"Share of the cluster": "%.0f%%"}, hide_index=True)


def typical_texts(ws: Workspace, dataset: Dataset, profiles: Profiles, names: dict[int, str]) -> None:
    """Show the texts of the rows nearest to each cluster's centre."""
    columns = text_columns(dataset)
    column = columns[0]
    if len(columns) > 1:
        column = widgets.pick("Text column", columns, TEXT_COLUMN.of(ws), dataset.titles.__getitem__, width=280)
    st.caption("The texts of the rows nearest to each cluster's centre.")
    shown = profiles.clusters[:MAX_CLUSTERS_SHOWN]
    for start in range(0, len(shown), CLUSTERS_ACROSS):
        for slot, profile in zip(st.columns(CLUSTERS_ACROSS), shown[start:], strict=False):
            with slot.container(border=True, height="stretch", gap="xsmall"):
                cluster_line(profile.cluster, cluster_title(profile.cluster, names), count(profile.size, "row"))
                _texts_of(profile, dataset.shaped[column])
    if len(shown) < len(profiles.clusters):
        st.caption(f"These are the first {len(shown)} clusters. Closer look has the typical rows of every one.")


def _texts_of(profile: Profile, cells: pd.Series) -> None:
    texts = [text for text in as_text(cells.iloc[profile.typical]).unique() if text]
    if not texts:
        st.caption("Its typical rows have no text.")
        return
    st.html(render("ui/templates/texts.html", texts=map(_shortened, texts)))


def _shortened(text: str) -> str:
    return text if len(text) <= LONGEST_SHOWN else f"{text[: LONGEST_SHOWN - 1]}…"
