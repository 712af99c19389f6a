import numpy as np
import pandas as pd
import pytest

from mai_core.data.columns.specs import ColumnSpec
from mai_core.data.dataset import Dataset
from mai_core.explain.comparing import (
    cluster_names,
    crosstab,
    differing_columns,
    disagreements,
    goes_by,
    matched,
    parts_table,
)
from mai_core.reading.source import read_source

ROWS = 600


def people(rows=ROWS):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "town": np.repeat(["Ayr", "Bath"], [rows * 2 // 3, rows // 3]),
            "sex": np.tile(["F", "M", "M", "M"], rows // 4),
            "age": rng.uniform(20, 70, rows).round(1),
            "job": rng.choice(list("abcdefghijkl"), rows),
            "truth": rng.choice(["yes", "no"], rows),
        }
    )
    roles = {"age": "continuous", "truth": "label"}
    specs = {name: ColumnSpec(roles.get(name, "categorical")) for name in frame}
    return Dataset("people", read_source(frame), specs)


@pytest.fixture(scope="module")
def dataset():
    return people()


def where(dataset, column, value):
    return (dataset.table.frame[column] == value).to_numpy().astype(int)


def sentences(dataset, first, second):
    return [each.sentence for each in disagreements(dataset, first, second, "MAI", "plain encoding")]


def test_renumbered_clusters_get_their_numbers_back_and_noise_stays_noise():
    reference = np.random.default_rng(0).integers(-1, 5, 200)
    renumbered = np.array([3, 0, 4, 1, 2, -1])[reference]
    assert (matched(renumbered, reference) == reference).all()


def test_matching_never_merges_clusters_or_matches_noise():
    reference = np.array([0, 0, 0, 0, 1, 1, -1, -1, -1])
    assert matched(np.array([2, 2, 2, 0, 3, 3, 1, 1, 1]), reference).tolist() == [0, 0, 0, 2, 1, 1, 3, 3, 3]
    assert matched(np.array([-1, -1, -1, -1, 0, 0, 0, 0, 0]), reference).tolist() == [-1] * 4 + [1] * 5
    assert matched(np.full(9, -1), reference).tolist() == [-1] * 9
    assert matched(reference, np.full(9, -1)).tolist() == reference.tolist()


def test_matches_stand_on_the_diagonal_and_noise_comes_last():
    table = crosstab(np.array([-1, 0, 1, 1, 1, 2, 2]), np.array([-1, 1, 1, 1, 1, 0, 0]))
    assert (table.index.tolist(), table.columns.tolist()) == ([1, 2, 0, -1], [1, 0, -1])
    assert table.to_numpy().tolist() == [[3, 0, 0], [0, 2, 0], [1, 0, 0], [0, 0, 1]]


def test_the_largest_splits_come_first_with_their_rows_and_column(dataset):
    town, sex = where(dataset, "town", "Bath"), where(dataset, "sex", "F")
    found = disagreements(dataset, town, sex, "MAI", "plain encoding")
    assert [each.sentence for each in found] == [
        "450 rows that plain encoding keeps together are split by MAI, by “town”.",
        "400 rows that MAI keeps together are split by plain encoding, by “sex”.",
        "200 rows that MAI keeps together are split by plain encoding, by “sex”.",
    ]
    assert found[0].rows.tolist() == np.flatnonzero(sex == 0).tolist()
    assert found[1].parts == {0: 300, 1: 100}
    assert parts_table(dataset, found[1], sex).to_dict("index") == {"Sex: F": {0: "0%", 1: "100%"}}


def test_equal_and_renumbered_clusterings_do_not_disagree(dataset):
    labels = np.random.default_rng(0).integers(-1, 3, ROWS)
    assert sentences(dataset, labels, labels) == []
    assert sentences(dataset, labels, np.array([2, 0, 1, -1])[labels]) == []


def test_one_cluster_splits_nothing_and_goes_by_nothing(dataset):
    one, old = np.zeros(ROWS, int), (dataset.table.frame["age"] > 45).to_numpy().astype(int)
    assert sentences(dataset, one, old) == ["600 rows that MAI keeps together are split by plain encoding, by “age”."]
    assert sentences(dataset, one, one) == []
    assert goes_by(dataset, one) == []
    assert goes_by(dataset, old) == ["age"]
    assert cluster_names(dataset, one) == {0: "No clear trait"}


def test_noise_is_not_kept_together_and_is_not_called_a_split(dataset):
    one, noise = np.zeros(ROWS, int), np.full(ROWS, -1)
    assert sentences(dataset, noise, noise) == []
    assert sentences(dataset, one, noise) == ["Plain encoding leaves as noise 600 rows that MAI keeps together."]
    assert sentences(dataset, one, -where(dataset, "sex", "F")) == [
        "Of 600 rows that MAI keeps together, plain encoding leaves 150 as noise, by “sex”."
    ]
    assert cluster_names(dataset, noise) == {}


@pytest.mark.parametrize("rows", [12, 60, ROWS])
@pytest.mark.parametrize("share", [0.5, 0.1, 0.01])
def test_no_column_is_blamed_for_a_random_split(rows, share):
    dataset = people(rows)
    for seed in range(8):
        split = (np.random.default_rng(seed + 1).permutation(rows) < share * rows).astype(int)
        (found,) = disagreements(dataset, np.zeros(rows, int), split, "A", "B")
        assert found.sentence.endswith("are split by B, and no one column explains it.")
        assert parts_table(dataset, found, split).empty
        assert goes_by(dataset, split) == []


def test_the_label_explains_no_split(dataset):
    assert goes_by(dataset, where(dataset, "truth", "yes")) == []


def test_a_split_of_two_rows_is_told(dataset):
    first, second = np.zeros(ROWS, int), np.zeros(ROWS, int)
    first[:2], second[:2] = 1, [1, 2]
    assert sentences(dataset, first, second) == [
        "2 rows that MAI keeps together are split by plain encoding, and no one column explains it."
    ]


def test_counts_are_of_every_row_of_a_table_larger_than_its_sample():
    dataset = people(24_000)
    found = disagreements(dataset, np.zeros(24_000, int), where(dataset, "sex", "F"), "A", "B")
    assert (len(found[0].rows), found[0].parts, found[0].columns) == (24_000, {0: 18_000, 1: 6_000}, ["sex"])


def test_any_numbering_gets_true_names(dataset):
    names = cluster_names(dataset, 2 + 3 * where(dataset, "town", "Bath"))
    assert list(names) == [2, 5]
    assert "Ayr" in names[2]
    assert "Bath" in names[5]


def test_rows_differ_in_other_categories_and_far_numbers_but_not_in_the_label():
    frame = pd.DataFrame(
        {
            "town": ["Ayr", "Ayr", "Bath", "Ayr", None, None],
            "age": [30, 31, 30, 70, None, None],
            "truth": ["yes", "no"] * 3,
        }
    )
    specs = {"town": ColumnSpec("categorical"), "age": ColumnSpec("continuous"), "truth": ColumnSpec("label")}
    dataset = Dataset("people", read_source(frame), specs)
    assert differing_columns(dataset, 0, [1, 2, 3, 4]) == [[], ["town"], ["age"], ["town", "age"]]
    assert differing_columns(dataset, 4, [5]) == [[]]
