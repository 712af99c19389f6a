"""What an analyst says about columns and rows."""

import json
import shlex

import numpy as np
import pandas as pd
import pytest

from benchmarks.planted import attitudes, two_groupings
from mai_core import InputError, find_clusters
from mai_core.cli import main
from mai_core.clustering.base import Grouping
from mai_core.data.choices import Choices, chosen_dataset
from mai_core.data.kinds.ordered import Scale
from mai_core.evaluation.scores import ami
from mai_core.explain.profiles.clusters import describe
from mai_core.explain.warnings.answering_style import style_warning
from mai_core.pipeline.pipeline import Pipeline
from mai_core.pipeline.registry import METHODS
from mai_core.pipeline.settings import Settings
from mai_core.reading.source import read_table
from mai_core.result.repeating import python_snippet
from mai_core.result.stages import segment

AGREEMENT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]


@pytest.fixture
def survey(mixed):
    rng = np.random.default_rng(1)
    group = np.arange(120) % 2
    return mixed.assign(
        happy=np.array(AGREEMENT)[2 * group + rng.integers(3, size=120)],
        size=rng.choice(["wee", "fair", "huge"], 120),
        survey_weight=np.where(group, 1.5, 0.5) + rng.choice([-0.01, 0.01], 120),
    )


@pytest.fixture
def mai(tmp_path, monkeypatch, survey):
    monkeypatch.chdir(tmp_path)
    survey.to_csv("table.csv", index=False)
    return lambda line: main(shlex.split(line))


def chosen(frame, **choices):
    return chosen_dataset("table.csv", read_table(frame), Choices(**choices))


def written(name):
    return pd.read_csv(name)["cluster"].fillna(-1).tolist()


@pytest.mark.slow
@pytest.mark.parametrize("method", METHODS)
def test_describing_equals_ignoring_and_filtering_equals_deleting(mai, survey, method):
    flags = f"-k 4 --steps 10 --method {method} --no-verdict"
    kept = (survey["age"] > 28) & (survey["happy"] != "Neutral")
    survey[kept].to_csv("fewer.csv", index=False)
    assert mai(f"cluster fewer.csv {flags} --ignore plan,spend --out deleted.csv") == 0
    assert (
        mai(f"cluster table.csv {flags} --describe plan,spend --where age>28 --where happy!=Neutral --out o.csv") == 0
    )
    out = pd.read_csv("o.csv")
    pd.testing.assert_frame_equal(out.drop(columns=["cluster", "cluster_name"]), survey)
    assert out["cluster"][kept].tolist() == written("deleted.csv")
    assert out["cluster"][~kept].isna().all()


@pytest.mark.slow
@pytest.mark.parametrize("method", METHODS)
def test_choices_are_saved_and_hold_for_new_rows(mai, method):
    flags = "--order size=wee<fair<huge --weight size=4 --weight age,spend=0.5 --gap-code plan=plus"
    assert mai(f"cluster table.csv -k 6 --steps 10 --method {method} --no-verdict --out plain.csv") == 0
    assert mai(f"cluster table.csv -k 6 --steps 10 --method {method} {flags} --out first.csv --save it.mai") == 0
    assert mai("assign it.mai table.csv --out again.csv") == 0
    assert written("again.csv") == written("first.csv") != written("plain.csv")


def test_the_snippet_repeats_every_choice(mai, survey):
    dataset = chosen(
        survey,
        roles={"describe": ["city"]},
        orders={"size": ["wee", "huge"]},
        weights={"happy": 3},
        gap_codes={"happy": ["Neutral"]},
        merges={"plan": {"plus": "basic"}},
        unlogged=["spend"],
        where=["age > 26"],
        left_out=[1, 3],
    )
    found = segment(dataset, Pipeline("mai-f", Settings(steps=10), Grouping(k=5)))
    exec(python_snippet(found), names := {})
    labels = names["result"].labels
    assert labels[dataset.kept].tolist() == found.labels.tolist()
    assert (np.delete(labels, dataset.kept) == -1).all()


def test_scales_and_ratings_are_ordered_unless_called_categorical(survey):
    frame = survey.assign(
        stars=np.arange(120) % 5 + 1, tier=pd.Categorical(survey["size"], ["wee", "fair", "huge"], True)
    )
    orders = {"happy": AGREEMENT, "stars": list("12345"), "tier": ["wee", "fair", "huge"]}
    assert chosen(frame).features.preparation.orders == orders
    assert list(chosen(frame, roles={"categorical": ["happy", "tier"]}).features.preparation.orders) == ["stars"]


def test_a_level_stands_at_its_mid_rank_and_one_outside_the_order_is_a_gap():
    answers = pd.Series(["low"] * 2 + ["mid"] * 6 + ["high"] * 2 + ["Don't know"])
    scale = Scale.fit(answers, ["low", "mid", "high"])
    np.testing.assert_allclose(scale.values(pd.Series(["high", "low", "mid", "Don't know"])), [0.9, 0.1, 0.5, np.nan])


def test_profiles_say_agrees_more_and_mark_what_was_not_used(survey):
    dataset = chosen(survey, roles={"describe": ["plan"], "ignore": ["age", "spend"]})
    second = describe(dataset, np.arange(120) % 2, survey[["age"]].to_numpy()).clusters[1]
    assert second.sentence.lower().startswith("agrees more with “happy”")
    assert "“plan”" not in second.sentence + second.rule.text
    assert "100% with “plan” = “family”" in second.unused_sentence


def test_a_survey_weight_is_pointed_out_and_weights_shares_but_not_the_fit(mai, tmp_path, capsys):
    for name, flags in (("plain", ""), ("weighted", "--row-weight survey_weight")):
        assert mai(f"cluster table.csv -k 2 --steps 10 {flags} --out {name}.csv --report {name}.json") == 0
    plain, weighted = (json.loads((tmp_path / f"{name}.json").read_text()) for name in ("plain", "weighted"))
    assert any("“survey_weight” looks like a survey weight" in note for note in plain["notes"])
    assert [cluster["size"] for cluster in weighted["clusters"]] == np.bincount(written("weighted.csv")).tolist()
    printed = capsys.readouterr().out
    assert "60 rows (25% weighted)" in printed and "60 rows (75% weighted)" in printed
    assert any("25% in cluster" in note and "75% in cluster" in note for note in weighted["notes"])
    assert written("plain.csv") == written("weighted.csv")


@pytest.mark.parametrize("method", ["mai-f", "plain", "coupledmc", "famd", "category-distance"])
def test_weights_steer_to_either_grouping(method):
    features, *groupings = two_groupings(0, kinds=7, amounts=3)
    for grouping, (kinds, amounts) in zip(groupings, [(5, 0.2), (0.2, 5)], strict=True):
        weights = dict.fromkeys(features.categorical, kinds) | dict.fromkeys(features.continuous, amounts)
        assert ami(grouping, find_clusters(features.frame, 3, method=method, column_weights=weights)) > 0.7


def test_answering_style_and_overall_level_are_warned_of_and_attitudes_are_not():
    answers, attitude, favours_ends = attitudes(0)
    features = chosen(answers).features
    assert "answering style" in style_warning(features, favours_ends.astype(int))
    assert style_warning(features, attitude) == ""
    is_keen = np.arange(900) % 2
    keen = chosen((answers // 2 + 1).add(2 * is_keen, axis=0)).features
    assert "overall level" in style_warning(keen, is_keen)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--weight age=-1", "weight of “age”"),
        ("--weight age=inf", "weight of “age”"),
        ("--weight age=heavy", "must be a number"),
        ("--weight age", "age=2"),
        ("--weight age,spend,plan,city,happy,size=0", "Give one a weight above 0"),
        ("--weight agee=2", "“age”"),
        ("--ordinal size", "“size” has no order"),
        ("--order size=wee<fare<huge", "Did you mean “fair”"),
        ("--where age>old", "“age” holds numbers"),
        ("--where city>Leeds", "Use = or !="),
        ("--where city=Paris", "“Leeds”"),
        ("--where age>999", "Loosen"),
        ("--where age", "no condition"),
        ("--row-weight city", "“city”"),
    ],
)
def test_a_bad_choice_names_the_column_and_the_remedy(mai, capsys, flags, words):
    assert mai(f"cluster table.csv -k 2 --method plain {flags}") == 2
    assert words in capsys.readouterr().err


def test_a_merge_leaves_the_original_cells(survey):
    dataset = chosen(survey, merges={"plan": {"plus": "basic"}}, where=["plan = basic"])
    assert (len(dataset), set(dataset.table.cells["plan"])) == (60, {"basic", "plus"})
    with pytest.raises(InputError, match="no value “plus”"):
        len(chosen(survey, merges={"plan": {"plus": "basic"}}, where=["plan = plus"]))
