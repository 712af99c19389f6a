"""The dendrogram agrees with the cards, and the report's tells nothing of a few rows."""

import re

import numpy as np
import pandas as pd
import pytest

from mai_core import cluster
from mai_core.explain.profiles.dendrogram import dendrogram_of
from mai_core.explain.wording import percent
from mai_core.figures.dendrogram import dendrogram_figure

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
PENGUINS = "sample_data/penguins.csv"


def ward(table, k, **choices):
    return cluster(table, k, method="plain", algorithm="ward", **choices)


def drawn(result, is_live=True):
    dendrogram = dendrogram_of(result._stages.clusters, may_show_rows=is_live)
    texts = dendrogram_figure(dendrogram, result.names, is_live=is_live).data[-1].text
    return dendrogram, [text.replace("&#37;", "%") for text in texts]


def sizes_of_clusters(texts):
    return sorted(re.search(r"\(([^()]*)\)$", text)[1] for text in texts if text.startswith("<b>"))


@pytest.mark.parametrize(
    ("k", "choices"),
    [
        (3, {"min_size": 80}),
        (4, {"min_size": 80}),
        (5, {"min_size": "15%"}),
        (4, {"edits": [(0, 3)]}),
        (6, {"edits": [(0, 2), (0, 4), (1,)]}),
        (3, {"min_size": 60, "edits": [(0, 1), (0,)]}),
        (2, {"edits": [(0, 1)]}),
    ],
    ids=str,
)
def test_each_cluster_is_one_branch_of_its_cards_size(k, choices):
    result = ward(PENGUINS, k, **choices)
    dendrogram, texts = drawn(result)
    assert sizes_of_clusters(texts) == sorted(str(each.size) for each in result._stages.profiles.get().clusters)
    for branch in dendrogram.root.walk():
        if branch.is_cluster:
            assert branch.rows.tolist() == np.flatnonzero(result.labels == branch.cluster).tolist()
        if branch.children:
            assert sum(len(child.rows) for child in branch.children) == len(branch.rows)
            assert all(child.height <= branch.height for child in branch.children)


def test_shares_are_the_cards_in_a_sampled_and_weighted_table():
    rng = np.random.default_rng(0)
    group = rng.choice(3, 11_000, p=[0.5, 0.3, 0.2])
    table = pd.DataFrame({"x": 20 * group + rng.normal(size=len(group)), "w": 1.0 + 3 * group})
    result = ward(table, 3, row_weight="w")
    cards = {each.cluster: each.share for each in result._stages.profiles.get().clusters}
    dendrogram, texts = drawn(result)
    assert {each.cluster: each.share for each in dendrogram.root.walk() if each.is_cluster} == pytest.approx(cards)
    assert sizes_of_clusters(texts) == sorted(map(percent, cards.values()))


def with_strays(seed):
    """Two groups, and three people who are far from both."""
    rng = np.random.default_rng(seed)
    places = np.repeat([[0, 0], [30, 0], [30, 12]], [45, 32, 3], axis=0)
    return pd.DataFrame(places + rng.normal(size=places.shape), columns=["age", "income"])


@pytest.mark.parametrize("seed", range(3))
def test_the_report_parts_no_few_rows_from_a_cluster(seed):
    table = with_strays(seed)
    table["age"] = table["age"].round(-1)
    result = ward(pd.concat([table, table[:77] + 0.01], ignore_index=True), 2, continuous=["age", "income"])
    assert min(len(branch.rows) for branch in drawn(result)[0].root.walk()) < 5
    dendrogram, texts = drawn(result, is_live=False)
    assert min(len(branch.rows) for branch in dendrogram.root.walk()) >= 5
    assert sizes_of_clusters(texts) == sorted(percent(each.share) for each in result._stages.profiles.get().clusters)


def test_the_report_gives_no_share_from_which_a_tiny_clusters_follows():
    result = ward(with_strays(0), 3)
    assert np.bincount(result.labels).tolist() == [45, 32, 3]
    dendrogram, texts = drawn(result, is_live=False)
    assert "a few rows" in texts and not any("%" in text for text in texts)
    assert [branch.name for branch in dendrogram.root.walk() if branch.is_cluster and branch.cluster > 0] == ["", ""]


def test_the_report_names_no_branch_against_a_few_values():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"age": np.repeat([20, 70], 40) + rng.normal(size=80), "bonus": np.nan})
    table.loc[:7, "bonus"] = rng.normal(900, 9, 8)
    table.loc[40:43, "bonus"] = rng.normal(100, 9, 4)
    result = ward(table, 2, continuous=["age", "bonus"], weight={"bonus": 0.001}, turn_off="skip-logic")
    assert any("bonus" in child.name for child in drawn(result)[0].root.children)
    assert not any("bonus" in child.name for child in drawn(result, is_live=False)[0].root.children)
