import numpy as np
import pandas as pd
import pytest

from benchmarks.planted import as_dataset, one_gaussian, planted
from benchmarks.shapes import shaped_table
from mai_core import InputError, cluster
from mai_core.clustering.base import Grouping
from mai_core.data.features import Features
from mai_core.evaluation.information import TableInformation
from mai_core.evaluation.one_peak import OnePeak
from mai_core.evaluation.references import NullReference, shuffled
from mai_core.pipeline.pipeline import Pipeline
from mai_core.pipeline.settings import Settings
from mai_core.result.stages import segment

QUICK = Pipeline(settings=Settings(steps=60, embedding_size=32))


def outcome(features, pipeline=QUICK):
    found = segment(as_dataset(features), pipeline)
    return found.partition.count, found.judge()


@pytest.mark.slow
def test_planted_groups_are_counted_and_called_clear():
    k, verdict = outcome(planted(4, 0)[0])
    assert (k, verdict.word, verdict.only_column) == (4, "clear", None)
    assert min(verdict.cluster_stability) > 0.9


@pytest.mark.slow
def test_shuffled_columns_have_none():
    assert outcome(shuffled(planted(4, 0)[0], np.random.default_rng(0)))[1].word == "none"


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1])
def test_one_correlated_blob_is_not_clear(seed):
    assert outcome(one_gaussian(seed))[1].word != "clear"


def test_aca_split_by_a8_is_one_column(sample):
    verdict = outcome(sample("aca").features, Pipeline("plain", grouping=Grouping(k=2)))[1]
    assert "“Prior default”" in verdict.warning({"A8": "Prior default"})


def test_one_column_shares_nothing(sample):
    features = sample("aca").features
    alone = type(features)(features.frame, ["A8"], [])
    assert TableInformation(alone).shared(features.frame["A8"].to_numpy(int)) == pytest.approx(-1 / (2 * 690))


def test_the_blob_keeps_correlations_and_shuffling_does_not(sample):
    features, rng = sample("penguins").features, np.random.default_rng(0)
    real, cloud, apart = (
        table.frame["flipper_length_mm"].corr(table.frame["body_mass_g"])
        for table in (features, NullReference(features).draw(rng), shuffled(features, rng))
    )
    assert (cloud, apart) == pytest.approx((real, 0), abs=0.12)


def test_a_table_is_not_called_clusterless_while_another_k_is_clear():
    rng = np.random.default_rng(0)
    corners = np.array([[0, 0], [-1, -1], [-1, 1], [1, -1], [1, 1]])[np.arange(300) % 5]
    frame = pd.DataFrame(corners + rng.normal(0, 0.15, (300, 2)), columns=["income", "spending"])
    verdict = outcome(Features(frame, [], list(frame)), Pipeline("plain", grouping=Grouping(k=2)))[1]
    assert (verdict.word, verdict.clear_k) == ("weak", 5)


def verdict_on(table, **choices):
    return cluster(table, method="plain", **choices).verdict


def independent_table(rows):
    rng = np.random.default_rng(0)
    numbers = pd.DataFrame(rng.normal(size=(rows, 3)).round(3), columns=["height", "age", "spend"])
    return numbers.assign(region=rng.choice(list("abcd"), rows))


@pytest.mark.parametrize("drop_first", [False, True])
def test_a_categorys_dummy_columns_are_no_evidence(drop_first):
    table = pd.get_dummies(independent_table(400), drop_first=drop_first, dtype=int)
    assert verdict_on(table, k=4).word == "none"


def test_repeated_rows_are_no_evidence_and_are_counted():
    verdict = verdict_on(pd.concat([independent_table(50)] * 8), k=8)
    assert verdict.word == "none"
    assert verdict.repeats_note.startswith("350 of the 400 rows checked are exact repeats")


def test_rows_that_repeat_by_chance_all_count():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({name: rng.choice(["yes", "no"], 300) for name in ("owns", "rents", "drives")})
    assert verdict_on(table, k=2).rows == 300


@pytest.mark.parametrize(("kind", "seed"), [("skewed", 1), ("zero-heavy", 0), ("capped", 0)])
def test_awkward_shapes_are_clear_only_with_groups(kind, seed):
    """On tables whose planted groups plain encoding finds, as it is quick to refit."""
    words = [verdict_on(shaped_table("tuning", kind, seed, k), k=2).word for k in (1, 2)]
    assert words == ["weak", "clear"]


def test_one_peak_fills_the_valley_between_two_and_keeps_a_pile_of_zeros():
    rng = np.random.default_rng(0)
    values = np.concatenate([np.zeros(300), rng.normal(10, 1, 350), rng.normal(20, 1, 350)])
    drawn = OnePeak.fit(values).at(np.linspace(0, 1, 1000))
    assert np.mean(drawn == 0) == pytest.approx(0.3, abs=0.01)
    assert np.mean((values > 13.5) & (values < 16.5)) < 0.005
    assert np.mean((drawn > 13.5) & (drawn < 16.5)) > 0.05


@pytest.mark.slow
def test_typing_the_suggested_eps_changes_nothing(sample):
    suggested = segment(sample("penguins"), Pipeline(settings=QUICK.settings, grouping=Grouping("dbscan")))
    typed = segment(sample("penguins"), Pipeline(settings=QUICK.settings, grouping=suggested.partition.grouping))
    assert typed.judge() == suggested.judge()


@pytest.mark.parametrize(("failing", "word"), [({0}, "clear"), ({0, 1, 2}, "weak")])
def test_a_failed_refit_is_not_scored_as_one_cluster(failing, word, monkeypatch):
    found = segment(as_dataset(planted(3, 0)[0]), Pipeline("plain").with_k(3))
    embed = Pipeline.embed
    numbers = iter(range(100))

    def diverging(*arguments):
        if next(numbers) in failing:
            raise InputError("Training diverged.")
        return embed(*arguments)

    monkeypatch.setattr(Pipeline, "embed", diverging)
    verdict = found.judge()
    assert verdict.word == word
    assert ("could not be checked" in verdict.reasons[0]) == (word == "weak")


@pytest.mark.parametrize("name", ["penguins", "heart", "mpg"])
def test_the_separation_shown_is_the_one_that_decided(name, sample):
    verdict = segment(sample(name), Pipeline("plain")).judge()
    is_said_apart = any("stand further apart" in reason for reason in verdict.reasons)
    assert is_said_apart == (verdict.separation > verdict.separation_needed)
    assert verdict.separation_needed > verdict.blob_separation
