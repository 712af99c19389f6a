"""Which columns look like an outcome or a survey weight, and which only sound like one."""

import warnings

import numpy as np
import pandas as pd
import pytest

from mai_core import cluster, compare, find_clusters
from mai_core.data.choices import Choices, chosen_dataset
from mai_core.data.suggested_roles import suggested_roles
from mai_core.reading.source import read_table

ROWS = 240
RNG = np.random.default_rng(0)
AGE = RNG.integers(18, 80, ROWS)
SCALED = RNG.uniform(0.3, 3, ROWS).round(3)
EXPANDED = RNG.lognormal(9, 0.8, ROWS).round(2)


def table_with(**columns):
    return pd.DataFrame(
        {"age": AGE, "town": np.resize(["Ely", "Rye", "Wem"], ROWS)}
        | {name: np.resize(values, ROWS) for name, values in columns.items()}
    )


def suggested(table):
    dataset = chosen_dataset("table.csv", read_table(table), Choices())
    return {each.column: each.role for each in suggested_roles(dataset)}


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Response", [0, 0, 1]),
        ("status", [1, 2]),
        ("status", ["alive", "dead", "transplant"]),
        ("Attrition", ["Yes", "No"]),
        ("is_churned", [True, False]),
        ("DEATH_EVENT", [0, 1]),
        ("account_status", ["active", "churned"]),
        ("outcome", AGE / 7),
        ("y", ["yes", "no"]),
    ],
)
def test_an_outcome_is_found(name, values):
    assert suggested(table_with(**{name: values})) == {name: "outcome"}


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("weight", SCALED),
        ("wt", SCALED / SCALED.mean()),
        ("wgt", EXPANDED),
        ("WTINT2YR", EXPANDED),
        ("weight_W119", SCALED),
        ("survey_weight", SCALED * 30),
    ],
)
def test_a_survey_weight_is_found(name, values):
    assert suggested(table_with(**{name: values})) == {name: "row-weight"}


@pytest.mark.parametrize(
    "columns",
    [
        {"Marital_Status": ["Single", "Married"]},
        {"marital_status": [1, 2]},
        {"status": ["Single", "Married", "Divorced"]},
        {"response": [1, 2, 3, 4, 5]},
        {"response": ["Agree", "Neutral", "Disagree"]},
        {"response_time": SCALED},
        {"survival_months": AGE},
        {"fear_of_death": [1, 2, 3, 4, 5]},
        {"mother_alive": ["yes", "no"]},
        {"default_language": ["en", "fr"]},
        {"y": SCALED},
        {"weight": RNG.normal(78, 16, ROWS)},  # adults, in kg
        {"weight": RNG.normal(3.3, 0.5, ROWS).round(2)},  # babies
        {"weight": RNG.normal(2950, 840, ROWS).round()},  # cars, in pounds
        {"weight": RNG.lognormal(2, 0.9, ROWS).round(1)},  # parcels
        {"weight": EXPANDED, "length": AGE + 0.5},
        {"weight": SCALED, "price": (SCALED**2 * 4000).round()},  # diamonds
        {"weight": [f"{value} kg" for value in SCALED]},
        {"weight": SCALED - 1},
        {"weight": ["light", "heavy"]},
        {"shell_weight": SCALED},
    ],
    ids=lambda columns: next(iter(columns)),
)
def test_a_name_alone_is_not_enough(columns):
    assert suggested(table_with(**columns)) == {}


def test_a_follow_up_time_is_suggested_only_beside_an_outcome_and_after_it():
    assert suggested(table_with(time=EXPANDED)) == {}
    assert list(suggested(table_with(time=EXPANDED, status=[0, 1, 2]))) == ["status", "time"]
    assert list(suggested(table_with(time=["09:30", "14:05", "22:10"], status=[0, 1]))) == ["status"]


def test_the_only_column_is_not_suggested():
    assert suggested(table_with(status=[0, 1])[["status"]]) == {}


def warnings_of(call, **roles):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        call(table_with(status=[0, 1], weight=SCALED), 2, **roles)
    return " ".join(str(each.message) for each in caught)


@pytest.mark.parametrize(
    "call",
    [
        lambda *given, **roles: cluster(*given, method="plain", **roles),
        lambda *given, **roles: find_clusters(*given, method="plain", **roles),
        pytest.param(lambda *given, **roles: compare(*given, ["plain"], seeds=1, **roles), marks=pytest.mark.slow),
    ],
)
def test_python_names_the_keywords_until_the_columns_have_roles(call):
    said = warnings_of(call)
    assert "outcome='status'" in said and "row_weight='weight'" in said
    assert "looks like" not in warnings_of(call, outcome="status", row_weight="weight")
    assert "looks like" not in warnings_of(call, categorical=["status"], continuous=["weight"])
    said = warnings_of(call, ignore=["weight"])
    assert "“status” looks like" in said and "“weight” looks like" not in said


def test_a_suggestion_changes_no_role():
    dataset = chosen_dataset("table.csv", read_table(table_with(status=[0, 1], weight=SCALED)), Choices())
    assert (dataset.roles["status"], dataset.roles["weight"]) == ("categorical", "continuous")
