"""Rows of ID, measure and value become a column for each measure."""

import numpy as np
import pandas as pd
import pytest

from mai_core import InputError, cluster, load
from mai_core.result.arguments import Arguments

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

WIDE = pd.DataFrame(np.random.default_rng(0).normal(50, 9, (40, 4)).round(1), [f"p{at:02}" for at in range(40)])


def long(measure, value, levels):
    stacked = WIDE.set_axis(levels, axis=1).rename_axis(index="person", columns=measure).stack()
    return stacked.rename(value).reset_index().sample(frac=1, random_state=0)


def rolled(frame, **options):
    table = Arguments(frame.to_csv(index=False).encode(), per="person", **options).read()
    return table.frame.set_index(table.cells["person"].to_numpy()).drop(columns="person").sort_index()


@pytest.mark.parametrize(
    ("measure", "value", "levels", "names"),
    [
        ("Analyte", "Result", ["Ca", "Fe", "K", "Na"], ["Ca", "Fe", "K", "Na"]),
        ("was", "Wert", ["a", "b", "c", "d"], ["Wert, a", "Wert, b", "Wert, c", "Wert, d"]),
        ("visit", "weight", [1, 2, 3, 10], [f"weight, visit {at}" for at in (1, 2, 3, 10)]),
        ("Wave", "score", ["T0", "T1", "T2", "T3"], [f"score, T{at}" for at in range(4)]),
        ("question_id", "value", [7, 8, 9, 11], [f"question_id {at}" for at in (7, 8, 9, 11)]),
    ],
)
def test_the_wide_table_comes_back(measure, value, levels, names):
    pd.testing.assert_frame_equal(rolled(long(measure, value, levels)), WIDE.set_axis(names, axis=1))


def test_a_repeated_measure_is_averaged_a_missing_one_is_missing_and_units_are_dropped():
    once = long("test", "value", list("abcd")).query("not (person == 'p03' and test == 'b')")
    twice = pd.concat([once.assign(value=once["value"] + step, date=f"2024-01-0{step + 2}") for step in (-1, 1)])
    wanted = WIDE.set_axis(list("abcd"), axis=1)
    wanted.loc["p03", "b"] = np.nan
    pd.testing.assert_frame_equal(rolled(twice.assign(unit="per " + twice["test"])), wanted)


def test_a_measure_in_two_units_is_refused_until_they_are_merged():
    lines = long("test", "value", list("abcd"))
    lines["unit"] = np.where((lines["test"] == "b") & (lines["person"] < "p10"), "mmol/L", "mg/dL")
    with pytest.raises(InputError, match="“b” is in several units"):
        rolled(lines)
    assert list(rolled(lines, merge={"unit": {"mmol/L": "mg/dL"}})) == list("abcd")


def test_answers_in_words_become_categories():
    answers = long("question", "answer", list("abcd"))
    found = rolled(answers.assign(answer=np.where(answers["answer"] > 50, "tea", "coffee")))
    assert ((found == "tea").to_numpy() == (WIDE > 50).to_numpy()).all()


def test_purchases_are_no_measures_and_a_guess_can_be_overruled():
    rng = np.random.default_rng(1)
    log = pd.DataFrame({"person": rng.integers(1, 60, 150), "aisle": rng.choice(list("abc"), 150)})
    assert "total amount" in rolled(log.assign(value=rng.gamma(2, 9, 150).round(2)))
    assert "mean value" in rolled(long("test", "value", list("abcd")), measure="")


@pytest.mark.slow
def test_a_saved_model_spreads_new_lines_into_the_same_columns(tmp_path):
    lines = long("test", "value", list("abcd"))
    result = cluster(lines, 2, per="person", method="plain")
    result.save(tmp_path / "tests.mai")
    other_case = lines.assign(test=lines["test"].str.upper())
    assert load(tmp_path / "tests.mai").assign(other_case)["cluster"].tolist() == result.labels.tolist()
