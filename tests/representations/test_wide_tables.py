"""A table that is too wide to couple whole is still clustered."""

import numpy as np
import pandas as pd
import pytest

from mai_core import MAI, CoupledEncoding, cluster, load
from mai_core.explain.lessons import Gates
from mai_core.pipeline.settings import Settings
from mai_core.reading import limits
from mai_core.representations import coupling
from mai_core.result.notes import cluster_warnings

GROUPS = np.arange(120) % 2


@pytest.fixture
def wide(monkeypatch):
    """Eight numbers and four categories, with room to couple three columns. Two numbers show the groups."""
    monkeypatch.setattr(limits, "MAX_COUPLED_WIDTH", 30)
    monkeypatch.setattr(coupling, "NARROWED_WIDTH", 12)
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 8))).add_prefix("x")
    table[["x3", "x6"]] += 6 * GROUPS[:, None]
    return table.assign(plan=np.where(GROUPS, "a", "b"), city=np.where(GROUPS, "c", "d"))


@pytest.mark.slow
def test_the_numbers_that_matter_are_coupled_with_a_note(wide, tmp_path):
    with pytest.warns(UserWarning, match="only the 2 most related.*“x3”, “x6”"):
        result = cluster(wide, 2, steps=20, embedding_size=16, weight={"x1": 0.5})
    assert len(set(zip(result.labels, GROUPS, strict=True))) == 2
    result.save(tmp_path / "wide.mai")
    reopened = load(tmp_path / "wide.mai")
    np.testing.assert_array_equal(reopened.assign(wide)["cluster"], result.labels)
    for notes in (result.notes, reopened.notes, cluster_warnings(result._stages)):
        assert sum("too wide" in note for note in notes) == 1


def test_a_weight_of_0_gives_up_its_place(wide):
    with pytest.warns(UserWarning, match="too wide") as caught:
        MAI(steps=1, column_weights={"x3": 0}).fit(wide)
    assert "x3" not in str(caught[0].message)


def test_the_baseline_and_the_lesson_narrow_too(wide):
    with pytest.warns(UserWarning, match="other numbers do not count"):
        assert CoupledEncoding().fit_transform(wide).shape == (120, 12)
    features = cluster(wide, 2, method="plain")._stages.dataset.features
    values, matrix, gates = Gates(features, Settings()).row(wide[:1])
    assert list(values.index) == ["x3", "x6", "(constant)"]
    assert matrix.shape == gates.shape == (3, 4)
