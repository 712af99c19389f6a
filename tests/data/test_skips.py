import numpy as np
import pandas as pd
import pytest

from benchmarks.awkward_columns import branches, nested
from mai_core.data.choices import Choices, chosen_dataset
from mai_core.evaluation.references import without_groups
from mai_core.reading.source import read_source


def dataset_of(frame, **choices):
    return chosen_dataset("table", read_source(frame), Choices(**choices))


@pytest.fixture
def pets():
    return nested(np.random.default_rng(0)).frame


def test_a_follow_up_can_be_the_gate_of_another(pets):
    rules = {skip.column: (skip.screener, skip.answers) for skip in dataset_of(pets).reshaping.skips}
    assert rules["pet"] == rules["vet visits"] == ("has pet", ("no",))
    assert rules["walks"] == rules["lead"] == ("pet", ("(not asked)", "cat"))


def test_methods_see_one_fixed_value_where_a_question_was_not_asked(pets):
    seen = dataset_of(pets).features.frame[pets["has pet"] == "no"]
    assert set(seen["lead"]) == {"(not asked)"}
    assert set(seen["walks"]) == {pets["walks"].median()}
    assert set(seen["vet visits"]) == {"3"}


def test_a_blank_of_someone_who_was_asked_stays_a_gap():
    planted = branches(np.random.default_rng(0))
    seen = dataset_of(planted.frame).features.frame
    for name in ("cost 0", "reason 0"):
        is_gap = planted.frame[name].isna() & (planted.groups == 0)
        assert is_gap.any()
        assert seen[name].isna().tolist() == is_gap.tolist()


@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_chance_gaps_are_not_skips_even_in_blocks(share):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({f"q{at}": rng.choice(list("abcdefghijklmnopqrst"[: 2 + at]), 300) for at in range(18)})
    in_blocks = np.outer(rng.random(300) < share, np.arange(18) % 2 == 0)
    assert dataset_of(frame.mask(rng.random(frame.shape) < share)).reshaping.skips == ()
    assert dataset_of(frame.mask(in_blocks)).reshaping.skips == ()


@pytest.mark.parametrize("role", ["label", "describe", "ignore"])
def test_only_a_clustered_column_foretells_a_blank(pets, role):
    assert dataset_of(pets[["has pet", "income", "pet"]], roles={role: ["has pet"]}).reshaping.skips == ()


def test_the_table_with_no_groups_has_the_same_skip_logic(pets):
    twin = without_groups(dataset_of(pets).features).frame
    assert (twin["pet"] == "(not asked)").tolist() == (twin["has pet"] == "no").tolist()
    assert (twin["lead"] == "(not asked)").tolist() == (twin["pet"] != "dog").tolist()
