import numpy as np
import pandas as pd
import pytest

from benchmarks.planted import Design, as_dataset, designed, with_missing
from mai_core.data.features import Features
from mai_core.evaluation.scores import agreement
from mai_core.explain.warnings.missing_patterns import missing_warnings
from mai_core.explain.warnings.outliers import find_outliers
from mai_core.pipeline.pipeline import Pipeline
from mai_core.result.stages import segment


def test_a_cluster_that_is_a_pattern_of_gaps_is_named_and_scattered_gaps_are_not():
    features, groups = designed(Design(), 0)
    unmeasured = with_missing(features, np.outer(groups == 1, [True, True, False, False, False]))
    [warning] = missing_warnings(as_dataset(unmeasured), groups)
    assert warning.startswith("Cluster 1 ") and "“amount 0”, “amount 1”." in warning
    assert missing_warnings(as_dataset(designed(Design(missing=0.3), 0)[0]), groups) == []


@pytest.mark.slow
def test_a_handful_of_extreme_rows_is_listed_takes_no_cluster_and_moves_no_other_row():
    clean, _ = designed(Design(), 1)
    frame = clean.frame.copy()
    frame.loc[:4, ["amount 0", "amount 2"]] = [900, -700]
    spoilt = clean.like(frame)
    before, after = (segment(as_dataset(table), Pipeline()) for table in (clean, spoilt))
    assert (before.partition.count, after.partition.count) == (3, 3)
    assert agreement(before.labels[5:], after.labels[5:]) > 0.98

    outliers = find_outliers(as_dataset(spoilt), after.labels)
    assert (sorted(outliers.rows), find_outliers(as_dataset(clean), before.labels).total) == ([0, 1, 2, 3, 4], 0)
    assert sorted(outliers.reasons[0].split(", ")[:2]) == ["“amount 0” is “900”", "“amount 2” is “-700”"]


def test_the_few_who_have_any_of_a_mostly_zero_amount_are_not_outliers():
    rng = np.random.default_rng(0)
    gain = (rng.random(2_000) < 0.05) * rng.uniform(1_500, 2_500, 2_000)
    frame = pd.DataFrame({"age": rng.normal(40, 10, 2_000), "gain": gain})
    frame.loc[7, "age"] = 140
    dataset = as_dataset(Features(frame, [], ["age", "gain"]))
    assert find_outliers(dataset, np.zeros(2_000, dtype=int)).rows.tolist() == [7]
