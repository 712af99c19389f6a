import numpy as np
import pandas as pd
import pytest
from sklearn.mixture import GaussianMixture

from benchmarks.planted import Design, as_dataset, designed
from mai_core.data.features import Features
from mai_core.evaluation.scores import ami
from mai_core.pipeline.pipeline import Pipeline
from mai_core.result.stages import segment


@pytest.mark.parametrize("method", ["latent-class", "k-prototypes"])
@pytest.mark.parametrize("design", [Design(missing=0.15), Design(amounts=0, kinds=12), Design(amounts=4, kinds=0)])
def test_they_find_planted_groups_and_assign_rows_alike(method, design):
    features, groups = designed(design, 1)
    found = segment(as_dataset(features), Pipeline(method).with_k(3))
    assert ami(groups, found.labels) > 0.8
    assert np.bincount(found.labels).tolist() == sorted(np.bincount(found.labels), reverse=True)
    assert found.assign(features.frame[::-1])[::-1].tolist() == found.labels.tolist()


def test_bic_is_scikit_learns_on_numbers_and_lowest_at_the_true_k():
    features, _ = designed(Design(amounts=4, kinds=0), 1)
    advice = segment(as_dataset(features), Pipeline("latent-class")).advice
    scores = (features.frame - features.frame.mean()) / features.frame.std(ddof=0)
    mixture = GaussianMixture(3, covariance_type="diag", n_init=5, tol=1e-6, random_state=0).fit(scores)
    assert advice.bic[1] == min(advice.bic) == pytest.approx(mixture.bic(scores), abs=0.5)


def test_a_prototypes_distance_by_hand():
    frame = pd.DataFrame({"x": [-1.0, -1, 1, 1], "kind": pd.Categorical(list("aabb"))})
    rule = segment(as_dataset(Features(frame, ["kind"], ["x"])), Pipeline("k-prototypes").with_k(2)).partition.predictor
    new = pd.DataFrame({"x": [0.5, np.nan], "kind": ["a", "b"]})
    distances = rule.distances(rule.standardiser.moments(new))[np.argsort(rule.means[:, 0])]
    assert distances.T.tolist() == [[1.5**2, 0.5**2 + 0.5], [0.5, 0]]
