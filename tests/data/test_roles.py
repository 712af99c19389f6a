import numpy as np
import pandas as pd
import pytest

from mai_core import InputError, PlainEncoding, read_table
from mai_core.data.columns.roles import guess_roles, with_roles
from mai_core.data.columns.specs import specs_for
from mai_core.data.dataset import Dataset


def dataset(frame, **asked):
    table = read_table(frame)
    return Dataset("test", table, specs_for(with_roles(guess_roles(table), asked)))


def test_guesses():
    rows = np.arange(40)
    frame = pd.DataFrame(
        {
            "grade": rows % 4,
            "age": 20 + rows * 7 % 31,
            "row": rows[::-1],
            "customerId": rows * 977,
            "email": [f"p{row}@example.org" for row in rows],
            "joined": pd.date_range("2024", periods=40),
            "target": rows % 2,
        }
    )
    assert list(dataset(frame).roles.values()) == ["categorical", "continuous", *["ignore"] * 4, "label"]
    assert dataset(frame, continuous=["JOINED"]).features.schema.high.max() == 19723 + 39


def test_text_marked_continuous_names_the_column_and_a_value(mixed):
    with pytest.raises(InputError, match=r"“city”.*“(Leeds|Zürich)”"):
        dataset(mixed, continuous=["city"]).check()


def test_the_label_is_never_a_feature(mixed):
    assert "plan" not in dataset(mixed, label=["plan"]).features.frame


def test_rare_levels_are_pooled_and_extremes_named():
    frame = pd.DataFrame({"shop": [f"s{row % 450}" for row in range(900)], "age": [*np.arange(899) % 60, 9999]})
    data = dataset(frame)
    assert PlainEncoding(["shop"], []).fit_transform(frame).shape == (900, 50)
    assert "401 rarest" in data.warnings[0]
    assert "“age” has an extreme value, 9,999" in data.warnings[1]
