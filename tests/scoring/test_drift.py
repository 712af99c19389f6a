"""Drift is seldom reported of a batch like the original rows, and is reported of one that has changed."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.drift import CHANGES, KINDS, alarms, draw, fitted
from mai_core.evaluation.shift import shift


def test_few_rows_in_many_cells_raise_false_alarms_no_more_often_than_is_allowed():
    generator = np.random.default_rng(0)
    shares = np.full(8, 1 / 8)
    pairs = zip(generator.multinomial(500, shares, 2_000), generator.multinomial(20, shares, 2_000), strict=True)
    assert 0.03 < np.mean([bool(shift(before, after, 0.05)) for before, after in pairs]) < 0.06


@pytest.mark.slow
def test_small_batches_like_the_original_rows_seldom_drift():
    generator = np.random.default_rng(1)
    raised = []
    for kind in KINDS:
        model = fitted(draw(kind, 300, generator))
        raised += alarms(model, draw(kind, 50 * 25, generator), 25)
    assert np.mean(raised) <= 0.02


@pytest.mark.parametrize("change", CHANGES)
def test_a_large_batch_that_has_changed_drifts(change):
    generator = np.random.default_rng(2)
    model = fitted(draw("bell curves", 1_000, generator))
    assert all(alarms(model, draw("bell curves", 1_000, generator, change), 500))


def towns(generator, rows, levels, column):
    names = generator.choice([f"town {level}" for level in range(levels)], rows)
    return pd.DataFrame({"usage": generator.normal(size=rows), column: names})


@pytest.mark.parametrize("column", ["clustered", "town"])
@pytest.mark.parametrize(("original_rows", "levels"), [(60, 45), (300, 100)])
def test_rare_levels_that_the_original_rows_missed_by_chance_are_no_drift(column, original_rows, levels):
    generator = np.random.default_rng(3)
    model = fitted(towns(generator, original_rows, levels, column))
    batch = towns(generator, 500, levels, column)
    assert not model.baseline.drift(model.embedding.model.schema_, batch, model.baseline.sizes)


@pytest.mark.parametrize("levels", [30, 100])
def test_a_small_batch_that_is_all_of_one_rare_level_drifts(levels):
    generator = np.random.default_rng(4)
    table = towns(generator, 2_000, levels, "town")
    batch = towns(generator, 20, levels, "town").assign(town=table["town"].mode()[0])
    assert all(alarms(fitted(table), batch, 20))
