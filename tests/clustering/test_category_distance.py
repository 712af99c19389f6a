import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from mai_core import CategoryDistanceClustering, InputError
from mai_core.clustering.category.measures import FIXED, LEARNED
from mai_core.clustering.category.views import CategoryViews
from mai_core.evaluation.scores import ami


@st.composite
def fitted(draw, measures=(*LEARNED, *FIXED)):
    rows = draw(st.lists(st.tuples(*[st.sampled_from("abcd")] * 3), min_size=5, max_size=25))
    k = draw(st.integers(1, 4))
    assume(len(set(rows)) >= max(k, 2))
    frame = pd.DataFrame(rows, columns=list("xyz"))
    model = CategoryDistanceClustering(
        k, list("xyz"), [], measure=draw(st.sampled_from(measures)), beta=draw(st.floats(1.2, 10)), n_init=3
    )
    return frame, model.fit(frame)


def pairwise_objective(frame, labels, model):
    total = 0
    for cluster, rows in frame.groupby(labels):
        for name in model.schema_.categorical:
            total += (model.distance_matrix(name, cluster).loc[rows[name], rows[name]].to_numpy() ** 2).sum() / len(
                rows
            )
    return total


@pytest.mark.slow
@given(fitted(measures=tuple(LEARNED)))
def test_learned_distances_meet_the_three_conditions(case):
    frame, model = case
    for name in frame:
        np.testing.assert_allclose(model.weights_[name].sum(axis=1), 1)
        psi = model.distance_matrix(name, model.n_clusters - 1).to_numpy()
        assert (psi >= 0).all() and np.allclose(psi, psi.T)
        assert (psi[:, None, :] <= psi[:, :, None] + psi[None, :, :] + 1e-9).all()


@pytest.mark.slow
@given(fitted())
def test_the_objective_is_the_sum_over_pairs_never_rises_and_leaves_no_cluster_empty(case):
    frame, model = case
    assert model.objective_history_[-1] == pytest.approx(pairwise_objective(frame, model.labels_, model), abs=1e-6)
    assert (np.diff(model.objective_history_) <= 0).all()
    assert set(model.labels_) == set(range(model.n_clusters))


@pytest.mark.slow
@given(fitted())
def test_a_new_row_goes_where_it_raises_the_objective_least(case):
    frame, model = case
    longer = pd.concat([frame, frame[:1]], ignore_index=True)
    objectives = [
        pairwise_objective(longer, np.append(model.labels_, cluster), model) for cluster in range(model.n_clusters)
    ]
    assert objectives[model.predict(frame[:1])[0]] == pytest.approx(min(objectives), abs=1e-6)


def test_fixed_measures_worked_by_hand():
    shares = np.array([0.5, 0.25, 0.25])
    assert FIXED["occurrence-frequency"](shares)[0, 1] == pytest.approx(1 - 1 / (1 + np.log(2) * np.log(4)))
    assert FIXED["lin"](shares)[0, 1] == pytest.approx(1 - 2 * np.log(0.75) / np.log(0.125))


def test_column_weights_choose_the_split():
    frame = pd.DataFrame({"x": list("aabb") * 5, "y": list("cdcd") * 5})
    for name in frame:
        model = CategoryDistanceClustering(2, ["x", "y"], [], measure="overlap", column_weights={name: 9})
        assert ami(pd.factorize(frame[name])[0], model.fit_predict(frame)) == pytest.approx(1)


@pytest.mark.parametrize("seed", range(10))
def test_restarts_that_stall_on_a_weaker_grouping_do_not_outvote_the_best(seed):
    row = np.arange(64)
    strong, weak = row % 2, row // 2 % 2
    frame = pd.DataFrame(np.column_stack([strong] * 4 + [weak] * 3), columns=list("abcdefg")).astype(str)
    model = CategoryDistanceClustering(2, list(frame), [], random_state=seed, n_init=5)
    assert ami(strong, model.fit_predict(frame)) == pytest.approx(1)


@pytest.mark.parametrize("columns", [["age", "spend", "city"], ["age", "spend"]])
def test_continuous_columns_count(mixed, columns):
    assert ami(np.arange(120) % 2, CategoryDistanceClustering().fit_predict(mixed[columns])) > 0.9


def test_too_few_distinct_rows(mixed):
    with pytest.raises(InputError, match="2 distinct rows"):
        CategoryDistanceClustering(3).fit(mixed[["city"]])


def test_splice_clusters_show_the_splice_sites(sample):
    splice = sample("splice")
    model = CategoryDistanceClustering(3, splice.features.categorical, [], n_init=5).fit(splice.features.frame)
    assert ami(splice.truth, model.labels_) > 0.6
    assert any(
        strip.loc["G", "POS31"] > 0.9 and strip.loc["T", "POS32"] > 0.9 for strip in CategoryViews(model).sequences()
    )
    assert ("POS29", "A") in set(
        CategoryViews(model).defining()[["Column", "Category"]].itertuples(index=False, name=None)
    )
