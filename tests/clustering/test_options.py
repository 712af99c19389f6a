"""No option is ignored in silence, and k counts the clusters that hold rows."""

import numpy as np
import pandas as pd
import pytest

from mai_core import InputError, cluster, find_clusters, load
from mai_core.cli import main as mai
from mai_core.clustering.algorithms.density import Hdbscan
from mai_core.clustering.base import Grouping
from mai_core.data.features import Features
from mai_core.pipeline.pipeline import Pipeline
from mai_core.pipeline.registry import ALGORITHMS, METHODS
from mai_core.pipeline.settings import Settings
from mai_core.project.contents import Entry, Project
from mai_core.result.entries import opened_stages
from mai_core.result.public import Result
from mai_core.result.repeating import python_snippet
from mai_core.result.stages import segment

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
PENGUINS = "sample_data/penguins.csv"
OWN_CLUSTERERS = [name for name, method in METHODS.items() if not method.makes_vectors]
ITEMS = ["q1", "q2", "q3", "q4"]


@pytest.fixture
def ratings():
    rng = np.random.default_rng(0)
    return pd.DataFrame(rng.integers(1, 6, (90, 4)), columns=ITEMS).assign(age=rng.normal(40, 9, 90))


@pytest.mark.parametrize("algorithm", ["ward", "dbscan", "hdbscan"])
@pytest.mark.parametrize("method", OWN_CLUSTERERS)
def test_a_method_that_makes_its_own_clusters_refuses_an_algorithm(method, algorithm, capsys):
    with pytest.raises(InputError, match="makes its own clusters"):
        find_clusters(PENGUINS, 3, method=method, algorithm=algorithm)
    assert mai(["cluster", PENGUINS, "--method", method, "--algorithm", algorithm]) == 2
    assert algorithm in capsys.readouterr().err


@pytest.mark.parametrize(
    "choices",
    [
        {"eps": 0.5},
        {"min_rows": 9},
        {"algorithm": "ward", "min_rows": 9},
        {"algorithm": "hdbscan", "eps": 0.5},
        {"method": "gower", "eps": 0.5},
    ],
    ids=str,
)
def test_an_option_of_another_algorithm_is_refused(choices):
    with pytest.raises(InputError, match=r"has no (eps|min_rows).*dbscan"):
        cluster(PENGUINS, **choices)


@pytest.mark.parametrize(
    ("choices", "words"),
    [
        ({"algorithm": "dbscan", "k": 3}, "k is not used"),
        ({"algorithm": "hdbscan", "k": range(2, 5)}, "k is not used"),
        ({"k": 2, "tau": 0.3, "steps": 5}, "Plain has no such setting.*steps.*tau"),
        ({"k": 2, "method": "mai-f", "recipe": "authors", "tau": 0.3, "steps": 2}, "authors.*no such setting.*tau"),
        ({"algorithm": "ward", "examples": {0: "a", 1: "b"}}, "follow your examples, and not Ward"),
    ],
    ids=str,
)
def test_an_option_that_is_accepted_and_not_used_is_named(mixed, choices, words):
    with pytest.warns(UserWarning, match=words):
        cluster(mixed, **{"method": "plain"} | choices)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("choices", [{"method": "plain", "device": "cpu", "seed": 3}, {"tau": 0.3, "steps": 2}])
def test_options_that_act_bring_no_warning(mixed, choices):
    assert cluster(mixed, 2, **choices).k == 2


@pytest.mark.parametrize(
    ("choices", "words"),
    [
        ({"centre": ITEMS[:2]}, "Centring needs 3"),
        ({"by_pattern": ITEMS[:2]}, "pattern needs 3"),
        ({"by_pattern": ITEMS[:3], "weight": {"q1": 0}}, "pattern needs 3"),
        ({"centre": [*ITEMS, "age"]}, "age.*cannot be centred"),
        ({"centre": ITEMS, "by_pattern": ITEMS}, "both centred and grouped"),
    ],
    ids=str,
)
def test_centring_or_a_pattern_that_cannot_act_is_refused(ratings, choices, words):
    with pytest.raises(InputError, match=words):
        cluster(ratings, 2, method="plain", ordinal=ITEMS, **choices)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_follows_centring_a_pattern_and_a_weight(ratings, method):
    def labels(**choices):
        return cluster(ratings, 4, method=method, ordinal=ITEMS, steps=5, **choices).labels.tolist()

    assert labels() not in (labels(centre=ITEMS[:3]), labels(by_pattern=ITEMS[:3]), labels(weight={"age": 9}))


def test_a_project_that_holds_idle_options_opens_and_its_snippet_runs(sample, tmp_path):
    pipeline = Pipeline("gower", Settings(tau=0.3), Grouping("dbscan", 3, eps=0.5, min_rows=9))
    segmentation = segment(sample("penguins"), pipeline)
    Result(opened_stages(Project.of(Entry(segmentation)))).save(tmp_path / "it.mai")
    opened = load(tmp_path / "it.mai")
    namespace = {}
    exec(python_snippet(opened._stages.clusters), namespace)
    assert namespace["result"].labels.tolist() == opened.labels.tolist() == segmentation.labels.tolist()


def test_k_prototypes_counts_only_clusters_that_hold_rows():
    ignored = ["note", "churn", "w", "age", "truth"]
    table = "tests/clustering/empty_cluster.csv"
    result = cluster(table, 8, method="k-prototypes", cyclic={"hour": 24}, ignore=ignored)
    assert result.k == len(result.names) == len(set(result.labels)) == 6
    assert (np.diff(np.bincount(result.labels)) <= 0).all()
    assert result.assign(table)["cluster"].tolist() == result.labels.tolist()


@pytest.mark.parametrize(
    "choices",
    [*({"method": name} for name in OWN_CLUSTERERS), *({"method": "plain", "algorithm": name} for name in ALGORITHMS)],
    ids=str,
)
@pytest.mark.parametrize("seed", range(2))
def test_every_cluster_of_a_table_of_repeats_holds_rows(choices, seed):
    rng = np.random.default_rng(seed)
    kinds = pd.DataFrame({"x": rng.normal(size=7), "y": rng.normal(size=7), "plan": rng.choice(list("abc"), 7)})
    table = kinds.iloc[rng.integers(7, size=120)].mask(rng.random((120, 3)) < 0.15)
    result = cluster(table, 7, continuous=["x", "y"], **choices)
    assert set(result.labels) - {-1} == set(range(result.k))


def test_a_dense_region_whose_rows_all_go_to_another_is_not_counted():
    points = np.array([[0.0], [0], [9]])
    rule = Hdbscan(points, np.array([0, 1, 2]), np.ones(3), min_rows=5)
    partition = rule.partition(Features(pd.DataFrame(points), [], []), points, Grouping("hdbscan"))
    assert (partition.count, partition.labels.tolist()) == (2, [0, 0, 1])
