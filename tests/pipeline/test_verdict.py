import numpy as np
import pandas as pd
import pytest

from benchmarks.planted import as_dataset, one_blob, planted
from mai_core.clustering.base import Grouping
from mai_core.data.dataset import Features
from mai_core.evaluation.information import TableInformation
from mai_core.evaluation.references import blob, shuffled
from mai_core.pipeline.segmentation import segment
from mai_core.pipeline.settings import Settings
from mai_core.pipeline.steps import Pipeline

QUICK = Pipeline(settings=Settings(steps=60, embedding_size=32))


def outcome(features, pipeline=QUICK):
    found = segment(as_dataset(features), pipeline)
    return found.partition.count, found.judge()


def test_planted_groups_are_counted_and_called_clear():
    k, verdict = outcome(planted(4, 0)[0])
    assert (k, verdict.word, verdict.only_column) == (4, "clear", None)
    assert min(verdict.cluster_stability) > 0.9


def test_shuffled_columns_have_none():
    assert outcome(shuffled(planted(4, 0)[0], np.random.default_rng(0)))[1].word == "none"


@pytest.mark.parametrize("seed", [0, 1])
def test_one_correlated_blob_is_not_clear(seed):
    assert outcome(one_blob(seed))[1].word != "clear"


def test_aca_split_by_a8_is_one_column(sample):
    assert "“A8”" in outcome(sample("aca").features, Pipeline("plain", grouping=Grouping(k=2)))[1].warning


def test_one_column_shares_nothing(sample):
    features = sample("aca").features
    alone = type(features)(features.frame, ["A8"], [])
    assert TableInformation(alone).shared(features.frame["A8"].to_numpy(int)) == pytest.approx(-1 / (2 * 690))


def test_the_blob_keeps_correlations_and_shuffling_does_not(sample):
    features, rng = sample("penguins").features, np.random.default_rng(0)
    real, cloud, apart = (
        table.frame["flipper_length_mm"].corr(table.frame["body_mass_g"])
        for table in (features, blob(features, rng), shuffled(features, rng))
    )
    assert (cloud, apart) == pytest.approx((real, 0), abs=0.12)


def test_a_table_is_not_called_clusterless_while_another_k_is_clear():
    rng = np.random.default_rng(0)
    corners = np.array([[0, 0], [-1, -1], [-1, 1], [1, -1], [1, 1]])[np.arange(300) % 5]
    frame = pd.DataFrame(corners + rng.normal(0, 0.15, (300, 2)), columns=["income", "spending"])
    verdict = outcome(Features(frame, [], list(frame)), Pipeline("plain", grouping=Grouping(k=2)))[1]
    assert (verdict.word, verdict.clear_k) == ("weak", 5)
