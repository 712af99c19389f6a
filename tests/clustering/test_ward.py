"""Ward's tree, its cuts and its dendrogram."""

import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import fcluster, linkage

from mai_core import cluster, load
from mai_core.clustering.algorithms.hierarchy import CENTRES, Hierarchy
from mai_core.evaluation.scores import ari
from mai_core.explain.profiles.dendrogram import dendrogram_of
from mai_core.figures.dendrogram import dendrogram_figure

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
PENGUINS = "sample_data/penguins.csv"


def ward(table, k=None, **choices):
    return cluster(table, k, **{"method": "plain", "algorithm": "ward"} | choices)


def blobs(rows):
    rng = np.random.default_rng(0)
    groups = rng.choice(4, rows, p=[0.4, 0.3, 0.2, 0.1])
    places = np.array([[0, 0], [12, 0], [60, 0], [60, 25]])[groups]
    return pd.DataFrame(places + rng.normal(size=(rows, 2)), columns=["x", "y"]), groups


@pytest.mark.parametrize("repeats", [1, 3])
def test_a_small_table_gets_scipys_own_tree(repeats):
    rng = np.random.default_rng(1)
    points = rng.normal(size=(150, 4))[rng.permutation(np.repeat(np.arange(150), repeats))]
    tree = Hierarchy.grow(points, 0)
    theirs = linkage(points, "ward")
    np.testing.assert_allclose(tree.heights, theirs[-149:, 2])
    for k in (2, 5, 40):
        labels = tree.members[tree.cut(k)].argmax(axis=0)[tree.leaf_of(points)]
        assert ari(labels, fcluster(theirs, k, "maxclust")) == 1


def test_the_answer_equals_scipys_on_the_same_points():
    result = ward(PENGUINS, 5, method="famd")
    points = result._stages.clusters.points
    assert ari(result.labels, fcluster(linkage(points, "ward"), 5, "maxclust")) == 1


@pytest.mark.slow
def test_a_large_table_is_reduced_to_weighted_centres_and_the_tree_is_built_once(monkeypatch):
    table, groups = blobs(12_000)
    grown = []
    grow = Hierarchy.grow
    monkeypatch.setattr(Hierarchy, "grow", lambda *given: grown.append(grow(*given)) or grown[-1])
    assert ward(table).k > 1
    assert [len(tree.leaves) for tree in grown] == [CENTRES]

    # Joining groups of a and b rows, whose means are d apart, has the height d √(2ab / (a + b)).
    result = ward(table, 4)
    assert ari(result.labels, groups) == 1
    halves = ward(table, 2)._stages.clusters
    left, right = (halves.points[halves.partition.labels == side] for side in (0, 1))
    apart = np.linalg.norm(left.mean(axis=0) - right.mean(axis=0))
    assert grown[0].heights[-1] == pytest.approx(apart * np.sqrt(2 * len(left) * len(right) / 10_000), rel=0.02)


def test_cuts_nest_and_a_split_follows_the_tree():
    coarse, fine = ward(PENGUINS, 3), ward(PENGUINS, 4)
    crossed = pd.crosstab(fine.labels, coarse.labels) > 0
    assert (crossed.sum(axis=1) == 1).all()
    parted = int(crossed.sum().idxmax())
    assert ari(coarse.split(parted).labels, fine.labels) == 1
    assert ari(coarse.merge(0, 1).split(0).labels, coarse.labels) == 1


@pytest.mark.slow
def test_an_edited_model_alone_places_the_rows_as_they_were(tmp_path):
    result = ward(PENGUINS, 3).split(1)
    result.save(tmp_path / "it.mai", without_rows=True)
    assert load(tmp_path / "it.mai").assign(PENGUINS)["cluster"].tolist() == result.labels.tolist()
    confidence = result._stages.confidence.get()["confidence"]
    assert confidence.min() < 0.5 < np.median(confidence)


def test_branches_are_named_against_their_siblings_and_each_cluster_has_one():
    result = ward(blobs(400)[0], 3).split(0)
    dendrogram = dendrogram_of(result._stages.clusters)
    left, right = dendrogram.root.children
    assert left.name.startswith("low") and right.name.startswith("high")
    assert [child.name for child in left.children] == ["low x", "high x"]
    own = {branch.cluster: branch.rows.tolist() for branch in dendrogram.root.walk() if branch.is_cluster}
    assert own == {number: np.flatnonzero(result.labels == number).tolist() for number in range(4)}
    assert dendrogram.cut_in_use == 4
    assert dendrogram_of(result.merge(0, 1)._stages.clusters).cut_in_use is None


def test_a_small_table_shows_its_rows_but_its_report_does_not(tmp_path):
    table = blobs(30)[0].assign(person=[f"<b>Person{row}" for row in range(30)])
    result = ward(table, 2, ignore="person")
    figure = dendrogram_figure(dendrogram_of(result._stages.clusters), result.names, table["person"])
    assert {f"&lt;b&gt;Person{row}" for row in range(30)} <= set(figure.data[-1].text)
    result.to_html(tmp_path / "it.html")
    report = (tmp_path / "it.html").read_text(encoding="utf-8")
    assert "How the segments are related" in report and "Person1" not in report


@pytest.mark.parametrize("seed", range(3))
def test_many_rows_with_few_distinct_ones_get_scipys_own_tree(seed):
    rng = np.random.default_rng(seed)
    repeats = np.append(rng.integers(1, 4, 190), rng.integers(200, 300, 10))
    points = rng.normal(size=(200, 4))[rng.permutation(np.repeat(np.arange(200), repeats))]
    tree = Hierarchy.grow(points, 0)
    theirs = linkage(points, "ward")
    np.testing.assert_allclose(tree.heights, theirs[-199:, 2])
    for k in (2, 5, 12, 40):
        labels = tree.members[tree.cut(k)].argmax(axis=0)[tree.leaf_of(points)]
        assert ari(labels, fcluster(theirs, k, "maxclust")) == 1


def test_equally_good_merges_fall_as_scipys_do_in_a_small_table():
    answers = np.random.default_rng(0).choice(list("abc"), (300, 5), p=[0.6, 0.3, 0.1])
    result = ward(pd.DataFrame(answers, columns=list("vwxyz")), 5)
    assert ari(result.labels, fcluster(linkage(result._stages.clusters.points, "ward"), 5, "maxclust")) == 1


def test_many_equal_rows_make_a_tree_of_one_leaf():
    assert Hierarchy.grow(np.ones((2_500, 2)), 0).cut(1) == [0]
