"""A short rule goes to other people, so none of it rests on under five rows."""

import re

import numpy as np
import pandas as pd
import pytest

from mai_core import read_table
from mai_core.data.choices import Choices, chosen_dataset
from mai_core.explain.columns import columns_of
from mai_core.explain.rules.short import NO_RULE, find_rule


def rule_for(frame, members, orders=None, **roles):
    dataset = chosen_dataset("t.csv", read_table(frame), Choices(roles, orders=orders or {}))
    return find_rule(columns_of(dataset, frame, np.arange(len(frame))), np.asarray(members))


def salaries(rows, seed=0):
    return pd.DataFrame({"salary": np.sort(np.random.default_rng(seed).lognormal(10, 1, rows).round())})


def test_four_rows_are_described_neither_by_their_own_rule_nor_by_the_others():
    frame = salaries(50)
    assert rule_for(frame, frame.index >= 46, continuous=["salary"]) == NO_RULE
    others = rule_for(frame, frame.index < 46, continuous=["salary"])
    assert (others.precision, others.coverage) != (1, 1)


@pytest.mark.parametrize("seed", range(5))
def test_a_cut_is_nobodys_value_and_holds_as_it_is_printed(seed):
    frame = salaries(200, seed)
    members = frame.index < 70
    rule = rule_for(frame, members, continuous=["salary"])
    cut = float(re.fullmatch("“salary” ≤ ([0-9,.]+)", rule.text)[1].replace(",", ""))
    assert cut % 50 == 0
    assert cut not in set(frame["salary"])
    assert rule.precision == members[frame["salary"] <= cut].mean() > 0.9


def test_a_rare_level_of_an_order_is_not_named():
    frame = pd.DataFrame({"grade": np.repeat([10, 27, 30], [50, 3, 50])})
    assert rule_for(frame, frame["grade"] < 30, {"grade": None}, categorical=["grade"]).text == "“grade” ≤ “10”"
