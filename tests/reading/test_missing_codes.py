"""Codes such as −99 are missing by default, for every part of the product alike, and real negatives are not."""

import json
import sqlite3

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import mai_core
from mai_core import read_table
from mai_core.cli import main
from mai_core.data.choices import Choices, chosen_dataset
from mai_core.reading.values import missing_codes

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

ROWS = 300
GROUPS = np.arange(ROWS) % 2
IS_CODED = np.arange(ROWS) % 7 == 0


def draws(seed=0):
    return np.random.default_rng(seed)


def dataset_of(choices=None, **columns):
    return chosen_dataset("table", read_table(pd.DataFrame(columns)), choices or Choices())


@pytest.fixture
def people():
    """Two groups, with a code in a seventh of the rows of two columns."""
    rng = draws()
    return pd.DataFrame(
        {
            "age": np.where(IS_CODED, -999, rng.normal(30 + 30 * GROUPS, 3).round()),
            "score": np.where(IS_CODED, -99, rng.normal(10 + 5 * GROUPS, 1).round(1)),
            "spend": rng.normal(100 + 50 * GROUPS, 8).round(2),
        }
    )


@pytest.mark.parametrize(
    ("values", "code"),
    [
        (draws().integers(18, 80, ROWS), -99),
        (draws().integers(0, 101, ROWS), -99),
        (draws().integers(0, 2, ROWS), -999),
        (draws().lognormal(10, 1, ROWS), -9999),
        (draws().uniform(-20, 35, ROWS), -99),
        (draws().uniform(-20, 35, ROWS), -99.9),
        (draws().uniform(-2, 5000, ROWS), -999),
    ],
)
def test_a_repeated_code_outside_the_range_is_missing(values, code):
    dataset = dataset_of(x=np.where(IS_CODED, code, values))
    assert dataset.table.frame["x"].isna().tolist() == IS_CODED.tolist()
    assert dataset.open_doubts == []
    assert f"“{code}” as missing in 43 cells" in dataset.automatic_notes["missing-codes"]


@pytest.mark.parametrize(
    "values",
    [
        [*draws().integers(-98, -40, ROWS), -99, -99, -99],  # signal strength
        [*draws().integers(-55, -45, ROWS), -66, -66],  # temperatures
        [*draws().integers(-800, 5000, ROWS), -999, -999, -999],  # balances
        [*draws().integers(0, 5000, ROWS), -12, -20, -99, -99],  # a few overdrafts
        [*draws().uniform(-90, 200, ROWS), -99, -99],  # returns
        [*[19, 49, 99, 149] * 20, -99, -99],  # prices and refunds
        [*draws().integers(18, 80, ROWS), -99],  # not repeated
        [*draws().integers(5, 100, ROWS), 999, 999],  # perhaps a price
        [*draws().integers(0, 400, ROWS), -1, -1],
    ],
)
def test_a_value_that_may_be_real_stays_a_number(values):
    dataset = dataset_of(x=values)
    assert dataset.table.frame["x"].tolist() == values
    assert dataset.automatic_notes == {}


def test_a_code_among_words_is_missing_and_speaks_for_a_single_one_elsewhere():
    dataset = dataset_of(answer=["Agree", "Disagree", "Neutral", "-99"] * 10, rating=[*[1, 2, 3] * 13, -99])
    assert dataset.table.frame.isna().sum().tolist() == [10, 1]


def test_a_code_changes_neither_a_guessed_role_nor_an_order():
    dataset = dataset_of(rating=[*range(1, 11), -99] * 5)
    assert dataset.specs["rating"].order == tuple(map(str, range(1, 11)))
    ordered = dataset_of(Choices(orders={"size": None}), size=[10, 200, 3000, 4500, -99] * 5)
    assert ordered.specs["size"].order == ("10", "200", "3000", "4500")


def test_a_code_that_the_user_renamed_is_an_answer():
    dataset = dataset_of(Choices(merges={"answer": {"-99": "Refused"}}), answer=["Agree", "Disagree", "-99"] * 10)
    assert (dataset.table.frame["answer"] == "Refused").sum() == 10
    assert dataset.automatic_notes == {}


def test_a_code_forms_no_cluster_unless_the_choice_is_turned_off(people):
    with pytest.warns(UserWarning, match="as missing in 86 cells.*--turn-off missing-codes"):
        result = mai_core.cluster(people, 2, method="plain")
    assert adjusted_rand_score(GROUPS, result.labels) == 1
    assert result.rows()["age"].tolist() == people["age"].tolist()
    as_numbers = mai_core.cluster(people, 2, method="plain", turn_off="missing-codes")
    assert adjusted_rand_score(IS_CODED, as_numbers.labels) == 1


@pytest.mark.parametrize(("flags", "missing"), [([], 43), (["--turn-off", "missing-codes"], 0)])
def test_the_command_line_has_the_way_back(people, tmp_path, capsys, flags, missing):
    people.to_csv(tmp_path / "people.csv", index=False)
    assert main(["columns", str(tmp_path / "people.csv"), "--json", *flags]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["columns"][0]["missing"] == missing
    assert ("declare it a missing-value code" in " ".join(found["notes"])) == (not missing)


@pytest.mark.parametrize("without_rows", [True, False])
@pytest.mark.parametrize("turn_off", [None, "missing-codes"])
def test_a_saved_model_agrees_without_finding_the_codes_again(people, tmp_path, monkeypatch, without_rows, turn_off):
    result = mai_core.cluster(people, 2, method="plain", turn_off=turn_off)
    result.save(tmp_path / "it.mai", without_rows=without_rows)
    monkeypatch.setattr(missing_codes, "MIN_REPEATS", ROWS)
    opened = mai_core.load(tmp_path / "it.mai")
    assert opened.assign(people)["cluster"].tolist() == result.labels.tolist()
    alone = opened.assign(people.iloc[[7]])
    assert (alone["cluster"].tolist(), alone["flags"].tolist()) == ([result.labels[7]], [""])


def test_a_filter_takes_a_code_as_missing_in_new_rows_too(people):
    result = mai_core.cluster(people, 2, method="plain", ignore="age", where="age < 100")
    assert (result.labels < 0).tolist() == IS_CODED.tolist()
    assert result.assign(people)["flags"].str.contains("outside the filter").tolist() == IS_CODED.tolist()


def test_the_sql_takes_a_code_as_it_takes_a_declared_one(people):
    table = people[["age", "score"]]
    result = mai_core.cluster(table, 2, method="plain")
    with sqlite3.connect(":memory:") as database:
        table.to_sql("people", database, index=False)
        scored = pd.read_sql(result.to_sql("people", dialect="sqlite"), database)
    database.close()
    assert scored["cluster"].tolist() == result.labels.tolist()
    declared = mai_core.cluster(table, 2, method="plain", gap_code=["age=-999", "score=-99"], turn_off="missing-codes")
    assert result.to_sql("people") == declared.to_sql("people")
