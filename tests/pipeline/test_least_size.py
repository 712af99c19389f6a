"""No cluster under the minimum size."""

import json

import numpy as np
import pandas as pd
import pytest

from mai_core import InputError, cluster, load
from mai_core.cli import main as mai
from mai_core.evaluation.scores import ari
from mai_core.pipeline.registry import ALGORITHMS, METHODS
from mai_core.result.repeating import command_line

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
QUICK_METHODS = [name for name, method in METHODS.items() if not method.makes_vectors or name in ("mai-f", "plain")]


def groups_of(*sizes, apart=10):
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(len(sizes)), sizes)
    numbers = apart * np.eye(len(sizes))[groups] + rng.normal(size=(len(groups), len(sizes)))
    return pd.DataFrame(numbers).add_prefix("x"), groups


def sizes_of(result, weights=None):
    return np.bincount(result.labels + 1, weights)[1:]


def plain(table, k=None, **choices):
    return cluster(table, k, **{"method": "plain"} | choices)


@pytest.mark.parametrize("choices", [*({"method": name} for name in QUICK_METHODS), {"algorithm": "ward"}], ids=str)
@pytest.mark.parametrize("size", ["15%", 62])
def test_k_is_kept_and_the_saved_rule_gives_the_same_clusters(choices, size, tmp_path):
    table, _ = groups_of(120, 80, 4)
    result = plain(table, 3, min_size=size, steps=20, **choices)
    assert result.k == 3 and sizes_of(result).min() >= (31 if size == "15%" else size)
    assert (np.diff(sizes_of(result)) <= 0).all()
    result.save(tmp_path / "it.mai")
    assert load(tmp_path / "it.mai").assign(table)["cluster"].tolist() == result.labels.tolist()
    assert (result._stages.confidence.get()["second_cluster"] != result.labels).all()


@pytest.mark.parametrize("algorithm", [name for name, kind in ALGORITHMS.items() if "k" not in kind.options])
def test_a_small_dense_region_becomes_noise(algorithm, tmp_path):
    table, groups = groups_of(120, 80, 20)
    assert plain(table, algorithm=algorithm, min_rows=6).k == 3
    result = plain(table, algorithm=algorithm, min_rows=6, min_size=30)
    assert result.k == 2 and (result.labels[groups == 2] == -1).all()
    result.save(tmp_path / "it.mai")
    assert load(tmp_path / "it.mai").assign(table)["cluster"].tolist() == result.labels.tolist()


def test_clusters_that_are_large_enough_stay_as_they_are():
    table, _ = groups_of(120, 80, 20)
    assert plain(table, 3, min_size=20).labels.tolist() == plain(table, 3).labels.tolist()


def test_strays_give_their_cluster_up_but_a_group_just_short_is_grown():
    table, groups = groups_of(100, 100, 100, apart=8)
    table = table.assign(**{name: np.where(np.arange(300) < 2, 100.5, np.linspace(0, 1, 300)) for name in "ab"})
    assert sizes_of(plain(table, 3, method="famd")).min() == 2
    assert ari(plain(table, 3, method="famd", min_size="5%").labels, groups) > 0.95

    table, groups = groups_of(120, 80, 18)
    grown = plain(table, 3, min_size=20)
    assert sizes_of(grown)[2] == 20 and (grown.labels[groups == 2] == 2).all()


def test_it_holds_for_the_whole_of_a_table_that_is_fitted_on_a_sample():
    table, _ = groups_of(12_000, 11_000, 900, 800, 850)
    result = plain(table, 5, min_size=1_200)
    assert result.k == 5 and sizes_of(result).min() >= 1_200
    assert (result.assign(table)["cluster"] == result.labels).all()


def test_rows_count_by_the_survey_weight():
    table, groups = groups_of(100, 100, 100)
    table = table.assign(people=np.where(groups == 2, 10.0, 145.0))
    for size in ("20%", 6_000):
        result = plain(table, 3, row_weight="people", min_size=size)
        assert result.k == 3 and sizes_of(result, table["people"]).min() >= 6_000
    assert ari(plain(table, 3, ignore="people", min_size="20%").labels, groups) == 1


def test_the_choice_of_k_passes_over_what_cannot_be_had():
    table, _ = groups_of(50, 50, 50, 50, 50)
    assert plain(table).k == 5
    assert plain(table, min_size="30%")._stages.clusters.advice.ks == [2, 3]
    alone = plain(table, min_size="60%")
    assert alone.k == 1 and any("No two clusters of at least 60%" in note for note in alone.notes)


def test_fewer_clusters_come_with_their_reason():
    with pytest.warns(UserWarning, match="leaves 3 clusters, since the table has room for only 3"):
        assert plain(groups_of(50, 50, 50, 50)[0], 4, min_size="30%").k == 3
    with pytest.warns(UserWarning, match="k is 2, but the minimum size of 60% leaves 1 cluster"):
        assert plain(groups_of(50, 50)[0], range(2, 5), min_size="60%").k == 1
    alike = pd.DataFrame({"plan": ["a"] * 60 + ["b"] * 35 + ["c"] * 5})
    with pytest.warns(UserWarning, match="leaves 2 clusters, since .* rows that are alike stay together"):
        assert plain(alike, 3, min_size=20).k == 2


@pytest.mark.parametrize("algorithm", ["k-means", "ward"])
def test_a_split_keeps_to_it_or_is_refused(algorithm):
    table, _ = groups_of(100, 20, 60)
    table["x1"] /= 100
    table.loc[0, "x1"] = 0.3  # so that the small group is the nearer to the first
    result = plain(table, 2, algorithm=algorithm, min_size=45)
    split = result.split(0)
    assert sizes_of(split).min() >= 45
    assert (split.assign(table)["cluster"] == split.labels).all()
    with pytest.raises(InputError, match="two of the minimum size, 45"):
        result.split(1)


@pytest.mark.parametrize("size", ["many", "-3", "120%", 0.05, True, 500])
def test_a_size_that_makes_no_sense_is_refused(size):
    with pytest.raises(InputError, match="minimum size"):
        plain(groups_of(50, 50)[0], 2, min_size=size)


def test_the_flag_is_reported_and_repeated(tmp_path):
    groups_of(120, 80, 4)[0].to_csv(file := tmp_path / "it.csv", index=False)
    flags = ["--method", "plain", "-k", "3", "--min-size", "10%", "--report", str(tmp_path / "it.json")]
    mai(["cluster", str(file), *flags])
    report = json.loads((tmp_path / "it.json").read_text())
    assert report["settings"]["min_size"] == "10%" and min(each["size"] for each in report["clusters"]) >= 21
    assert "--min-size 10%" in command_line(plain(file, 3, min_size="10.0 %")._stages.clusters)
