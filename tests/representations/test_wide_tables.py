"""A table that is too wide to couple whole is still clustered."""

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from benchmarks.planted import wide_table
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


def with_shuffled(kind, table):
    """Return a planted table whose columns of this kind are noise, and its groups."""
    groups = table.pop("label")
    rng = np.random.default_rng(0)
    return table.assign(**{name: rng.permutation(table[name].to_numpy()) for name in table.filter(like=kind)}), groups


def agreement(groups, vectors):
    return adjusted_rand_score(groups, KMeans(4, n_init=5, random_state=0).fit_predict(vectors))


@pytest.mark.parametrize(
    ("columns", "recipe", "width"), [(36, "default", 28 * 45), (80, "default", 7 * 100 + 54), (80, "paper", 60 * 100)]
)
def test_only_the_default_recipes_wide_view_is_compact(columns, recipe, width):
    model = MAI(recipe=recipe, steps=0, device="cpu").fit(wide_table(60, columns, 0).drop(columns="label"))
    assert model.views_.coupling.width == len(model.weights_[1]) == width


@pytest.mark.slow
def test_a_compact_view_shows_groups_that_lie_in_numbers_that_it_does_not_couple():
    table, groups = with_shuffled("category", wide_table(400, 80, seed=7, telling=0.25))
    model = MAI(embedding_size=32, device="cpu").fit(table[:300])
    coupled_half = model._before_shrinkage().transform(table[300:])[:, model.embedding_size :]
    assert agreement(groups[300:], coupled_half) > 0.6


@pytest.mark.slow
def test_a_compact_model_takes_weights_and_reopens_with_the_same_answers(tmp_path):
    table = wide_table(150, 60, seed=1)
    result = cluster(table, 4, label="label", steps=30, embedding_size=16, weight={"number_58": 3})
    result.save(tmp_path / "compact.mai")
    pd.testing.assert_frame_equal(load(tmp_path / "compact.mai").assign(table), result.assign(table))

    values, matrix, gates = Gates(result._stages.dataset.features, Settings()).row(table[:1])
    assert matrix.shape == gates.shape == (len(values), 75)


@pytest.mark.slow
def test_the_dials_act_on_a_compact_view():
    table, groups = with_shuffled("number", wide_table(300, 60, seed=3, telling=1))

    def found(**dials):
        return agreement(groups, MAI(embedding_size=32, device="cpu", **dials).fit_transform(table))

    assert found() > 0.9
    assert found(tau=0.5) < 0.2
    assert found(lam=1) < 0.2


def test_past_the_limit_a_compact_view_keeps_the_numbers_that_go_with_others():
    table = wide_table(300, 360, seed=4, telling=0.033).drop(columns="label").iloc[:, ::-1]
    model = MAI(steps=0, embedding_size=4, device="cpu").fit(table)
    view = model.views_.coupling
    names = [*view.coupled_names(model.schema_), *np.array(model.schema_.continuous)[view.passed]]
    assert len(view.passed) == coupling.MAX_PASSED
    assert len(set(names) & set(table.columns[-12:])) >= 8  # of the nine telling numbers
