"""Gower's distance and k-medoids."""

import zipfile
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

from mai_core import InputError, cluster, load
from mai_core.cli import main as mai
from mai_core.clustering.algorithms.gower import Gower
from mai_core.clustering.algorithms.medoids import pam
from mai_core.data.encoding.preparation import Preparation
from mai_core.data.features import Features
from mai_core.evaluation.scores import ari
from mai_core.pipeline.pipeline import Pipeline

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
PENGUINS = "sample_data/penguins.csv"
SIZES = ["small", "medium", "large"]


def features_of(table, weights):
    categories = table.astype({"colour": "category", "size": "category"})
    return Features(categories, ["colour", "size"], ["age"], Preparation(orders={"size": SIZES}, weights=weights))


def distances_of(features):
    gower = Gower.fit(features)
    cells = gower.cells(features.frame)
    return gower.distances(cells, cells)


def random_table(gaps):
    rng = np.random.default_rng(0)
    colours = [f"c{number}" for number in rng.integers(150, size=200)]  # more than a schema keeps apart
    table = pd.DataFrame({"age": rng.normal(40, 9, 200), "colour": colours, "size": rng.choice(SIZES, 200)})
    return table.mask(rng.random(table.shape) < gaps)


def test_a_worked_example():
    table = pd.DataFrame(
        {
            "age": [20, 30, 60, np.nan],
            "colour": ["red", "red", "blue", "blue"],
            "size": ["small", "small", "medium", "large"],  # ranks 1.5, 1.5, 3 and 4
        }
    )
    distances = distances_of(features_of(table, {"colour": 2}))
    assert distances[0, 1] == pytest.approx((10 / 40 + 0 + 0) / 4)
    assert distances[0, 2] == pytest.approx((40 / 40 + 2 + 1.5 / 2.5) / 4)
    assert distances[2, 3] == pytest.approx((0 + 1 / 2.5) / 3)  # the gap takes age out of the mean
    assert distances[0, 3] == pytest.approx(1)


def test_it_equals_the_definition_taken_pair_by_pair():
    table = random_table(gaps=0.2)
    ranks = table["size"].map(SIZES.index, na_action="ignore").rank()
    scaled = table.assign(age=table["age"] / np.ptp(table["age"].dropna()), size=ranks / np.ptp(ranks.dropna()))
    weights = {"age": 3, "colour": 0.5, "size": 1}

    def plainly(one, other):
        shared = [name for name in weights if pd.notna(one[name]) and pd.notna(other[name])]
        parts = [one[name] != other[name] if name == "colour" else abs(one[name] - other[name]) for name in shared]
        return np.average(parts, weights=[weights[name] for name in shared]) if shared else 1

    expected = [plainly(*pair) for pair in combinations(scaled.to_dict("records"), 2)]
    np.testing.assert_allclose(distances_of(features_of(table, weights))[np.triu_indices(200, 1)], expected, atol=1e-6)


def test_its_map_is_drawn_from_nearly_the_same_distances():
    features = features_of(random_table(gaps=0).assign(colour=["red", "blue"] * 100), {"age": 3})
    points = Pipeline("gower").embed(features).points
    np.testing.assert_allclose(
        squareform(pdist(points, "sqeuclidean")), distances_of(features), atol=0.05 * 3 / 5
    )  # of age, by its weight


@pytest.mark.parametrize("seed", range(3))
def test_no_single_swap_improves_the_medoids(seed):
    distances = squareform(pdist(np.random.default_rng(seed).normal(size=(40, 3))))
    medoids = pam(distances, 4).tolist()
    swaps = [[*kept, row] for kept in combinations(medoids, 3) for row in range(40)]
    best = min(distances[swap].min(axis=0).sum() for swap in swaps)
    assert distances[medoids].min(axis=0).sum() == pytest.approx(best)


def test_each_clusters_first_typical_row_is_its_medoid():
    result = cluster(PENGUINS, 3, method="gower", label="species")
    features = result._stages.dataset.features
    gower = Gower.fit(features)
    cells = gower.cells(features.frame)
    distances = gower.counting_missing(cells).distances(cells, cells)
    for profile in result._stages.profiles.get().clusters:
        members = np.flatnonzero(result.labels == profile.cluster)
        assert profile.has_medoid and profile.typical[0] == members[distances[members][:, members].sum(0).argmin()]


@pytest.mark.slow
def test_a_model_alone_holds_no_medoid_and_places_the_rows_as_they_were(tmp_path):
    model = str(tmp_path / "it.mai")
    mai(["cluster", PENGUINS, "-k", "3", "--method", "gower", "--save", model, "--without-rows"])
    assert b"k-medoids" not in zipfile.ZipFile(model).read("project.json")
    assert load(model).assign(PENGUINS)["cluster"].tolist() == cluster(PENGUINS, 3, method="gower").labels.tolist()


def test_rows_that_it_cannot_tell_apart_limit_k():
    table = pd.DataFrame({"plan": ["a", "b"] * 20, "extra": ["x", "y", None, None] * 10})
    assert cluster(table, method="gower", turn_off="skip-logic").k == 2
    with pytest.raises(InputError, match="at most 2"):
        cluster(table, 3, method="gower", turn_off="skip-logic")


def test_no_nearly_blank_penguin_is_a_medoid():
    result = cluster(PENGUINS, 4, method="gower", label="species")
    table = pd.read_csv(PENGUINS)
    assert table.iloc[result._stages.clusters.partition.predictor.central_rows].notna().all(axis=None)
    crossed = pd.crosstab(result.labels[table.notna().all(axis=1)], table.dropna()["species"])
    assert crossed["Adelie"][crossed["Gentoo"] > 0].sum() < 8


@pytest.mark.parametrize("seed", range(3))
def test_groups_are_found_where_hardly_a_row_is_complete(seed, tmp_path):
    rng = np.random.default_rng(seed)
    groups = rng.integers(3, size=300)
    means = rng.permuted(np.tile([[0], [3], [6]], 12), axis=0)
    table = pd.DataFrame(means[groups] + rng.normal(size=(300, 12))).add_prefix("x")
    table = table.mask(rng.random(table.shape) < np.where(np.arange(300) < 30, 0.9, 0.3)[:, None])
    result = cluster(table, 3, method="gower")
    assert table.iloc[result._stages.clusters.partition.predictor.central_rows].notna().mean(axis=1).min() > 0.7
    assert ari(result.labels[30:], groups[30:]) > 0.95
    result.save(tmp_path / "it.mai")
    assert load(tmp_path / "it.mai").assign(table)["cluster"].tolist() == result.labels.tolist()


def test_for_clustering_a_missing_value_adds_its_columns_mean_difference():
    table = pd.DataFrame({"age": [20, 60, np.nan], "colour": ["red", "blue", None], "size": ["small"] * 2 + ["large"]})
    features = features_of(table, {"colour": 2})
    gower = Gower.fit(features)
    cells = gower.cells(features.frame)
    distances = gower.counting_missing(cells).distances(cells, cells)
    assert distances[0].tolist() == pytest.approx([0, (1 + 2 + 0) / 4, (0.5 + 2 * 0.5 + 1) / 4])
