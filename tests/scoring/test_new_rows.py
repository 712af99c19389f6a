"""What `mai assign` and `Result.assign` say of new rows: their shares, the filter and described columns."""

import json
import warnings
import zipfile

import numpy as np
import pandas as pd
import pytest

from mai_core import InputError, cluster, load
from mai_core.cli import main

ROWS = 200
NEWER_KEYS = ("weighted_sizes", "described", "categories", "left_out")


@pytest.fixture
def survey(tmp_path, monkeypatch, quick_imitation):
    """Two groups, of which the big spenders are 40% of the rows and 67% of the weight."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    is_big = np.arange(ROWS) % 5 < 2
    return pd.DataFrame(
        {
            "spend": rng.normal(100 + 400 * is_big, 20).round(2),
            "visits": rng.normal(10 + 20 * is_big, 2).round(1),
            "age": rng.normal(40, 8, ROWS).round(),
            "region": np.where(is_big, "north", rng.choice(["south", "west"], ROWS)),
            "mood": rng.choice(["Disagree", "Neutral", "Agree", "Strongly agree"], ROWS),
            "wt": np.where(is_big, 3.0, 1.0),
        }
    )


def save(table, options="", without_rows=True):
    table.to_csv("table.csv", index=False)
    named = options.replace(",", " ").split()
    ignored = ",".join(name for name in table if name not in ("spend", "visits", *named))
    line = f"cluster table.csv -k 2 --method plain --no-verdict --ignore {ignored} --save it.mai {options}"
    assert main([*line.split(), *(["--without-rows"] if without_rows else [])]) == 0


@pytest.fixture
def assign(capsys):
    """Give what `mai assign` prints, and the rows that it writes."""

    def run(rows):
        rows.to_csv("new.csv", index=False)
        capsys.readouterr()
        assert main(["assign", "it.mai", "new.csv", "--out", "out.csv"]) == 0
        return capsys.readouterr().out, pd.read_csv("out.csv", keep_default_na=False)

    return run


def rewrite_segmentation(change):
    with zipfile.ZipFile("it.mai") as zipped:
        members = {name: zipped.read(name) for name in zipped.namelist()}
    document = json.loads(members["project.json"])
    change(document["project"]["entries"][0]["segmentation"])
    with zipfile.ZipFile("it.mai", "w") as zipped:
        for name, data in (members | {"project.json": json.dumps(document)}).items():
            zipped.writestr(name, data)


def make_older(segmentation):
    baseline = segmentation["baseline"]
    for name in baseline["described"]:
        del baseline["counts"][name]
    for key in NEWER_KEYS:
        del baseline[key]


@pytest.mark.parametrize("without_rows", [False, True])
def test_shares_are_weighted_like_the_reports(survey, assign, without_rows):
    save(survey, "--row-weight wt", without_rows)
    printed, _ = assign(survey)
    assert "80 rows (67% weighted, originally 67% weighted)" in printed
    assert "(50% weighted, originally 67% weighted)" in assign(survey.assign(wt=survey["wt"].clip(2)))[0]


@pytest.mark.parametrize(("weight", "cause"), [(None, "lack the survey weight"), (-1, "negative"), ("", "blank")])
def test_without_usable_weights_like_is_set_beside_like(survey, assign, weight, cause):
    save(survey, "--row-weight wt")
    printed, _ = assign(survey.drop(columns="wt") if weight is None else survey.assign(wt=weight))
    assert "80 rows (40% unweighted, originally 40% unweighted, originally 67% weighted)" in printed
    assert cause in printed


def test_a_model_with_no_survey_weight_prints_plain_shares(survey, assign):
    save(survey)
    printed, _ = assign(survey)
    assert "80 rows (40%, originally 40%)" in printed and "weight" not in printed


@pytest.mark.parametrize("without_rows", [False, True])
def test_rows_outside_the_filter_are_assigned_and_flagged_but_not_counted(survey, assign, without_rows):
    save(survey, "--where region!=north", without_rows)
    printed, rows = assign(survey)
    assert "No drift" in printed and "80 rows outside the filter" in printed
    assert sum(int(line.split(": ")[-1].split()[0]) for line in printed.splitlines()[:2]) == 120
    assert rows["flags"].str.contains("outside the filter").tolist() == (survey["region"] == "north").tolist()
    assert rows["cluster"].isin([0, 1]).all()


def test_a_filter_whose_column_is_absent_is_said_not_to_be_applied(survey, assign):
    save(survey, "--where region!=north")
    printed, rows = assign(survey.drop(columns="region"))
    assert "lack “region”" in printed and "Rows outside the filter may be the cause" in printed
    assert not rows["flags"].str.contains("filter").any()


@pytest.mark.parametrize(
    ("condition", "cells", "outside"),
    [
        ("region=south", ["west", "east", ""], [True, True, True]),
        ("region!=north", ["SOUTH", "east", ""], [False, False, True]),
        ("mood>=Neutral", ["Disagree", "Strongly agree", "Disagree"], [True, False, True]),
        ("age<45", ["44", "45", "unknown"], [False, True, True]),
    ],
)
def test_a_filter_holds_for_a_batch_that_lacks_its_value(survey, assign, condition, cells, outside):
    save(survey, f"--where {condition} --row-weight wt")
    column = next(name for name in survey if condition.startswith(name))
    printed, rows = assign(survey[:3].assign(**{column: cells}))
    assert rows["flags"].str.contains("outside the filter").tolist() == outside
    assert "under 20 new rows inside the filter" in printed and "nan" not in printed


def test_rows_left_out_by_hand_are_named_as_a_cause_but_not_saved(survey, assign):
    save(survey.sort_values("spend"), "--leave-out 131-200")
    assert "left out 70 rows by hand" in assign(survey)[0]
    rewrite_segmentation(lambda saved: saved["row_filter"]["left_out"] == [] or pytest.fail("rows were saved"))


@pytest.mark.parametrize("without_rows", [False, True])
def test_described_columns_are_checked_for_drift(survey, assign, without_rows):
    save(survey, "--describe age,mood", without_rows)
    printed, _ = assign(survey)
    assert "No drift" in printed and "the described “age”, “mood” were checked" in printed
    assert "drifted from the original rows, in “age”." in assign(survey.assign(age=survey["age"] + 30))[0]
    assert "drifted from the original rows, in “mood”." in assign(survey.assign(mood="Agree"))[0]


def test_a_described_column_that_is_absent_or_blank_is_said_to_be_unchecked(survey, assign):
    save(survey, "--describe age,mood")
    printed, _ = assign(survey.drop(columns="age").assign(mood=""))
    assert "No drift" in printed and "“age”, “mood” could not be checked" in printed


def test_an_older_model_says_what_it_lacks(survey, assign):
    save(survey, "--describe age --row-weight wt")
    rewrite_segmentation(make_older)
    printed, _ = assign(survey.assign(age=survey["age"] + 30))
    assert "(40% unweighted, 67% weighted, originally 40% unweighted)" in printed
    assert "“age” could not be checked, since this model was saved without" in printed


def test_a_model_alone_keeps_no_rare_described_value(survey):
    save(survey.assign(person=[f"Somebody {row}" for row in range(ROWS)]), "--describe person")
    with zipfile.ZipFile("it.mai") as zipped:
        assert b"Somebody" not in zipped.read("project.json")


def test_a_baseline_that_lacks_a_described_columns_counts_is_refused(survey):
    save(survey, "--describe age")
    rewrite_segmentation(lambda saved: saved["baseline"]["counts"].pop("age"))
    with pytest.raises(InputError, match="damaged"):
        load("it.mai")


def test_a_result_warns_of_the_filter_and_of_described_drift(survey):
    result = cluster(survey, 2, method="plain", describe="age", ignore=["region", "mood", "wt"], where="region!=north")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert len(result.assign(survey)) == ROWS
    said = " ".join(str(warning.message) for warning in caught)
    assert "outside the filter" in said and "drifted" not in said
    inside = survey[survey["region"] != "north"]
    with pytest.warns(UserWarning, match="drifted.*“age”"):
        result.assign(inside.assign(age=inside["age"] + 30))
