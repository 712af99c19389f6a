import numpy as np
import pytest
from sklearn.metrics import calinski_harabasz_score

from mai_core.evaluation.like_for_like import ch_both_ways
from mai_core.evaluation.scores import ami, calinski_harabasz
from mai_core.pipeline.pipeline import Pipeline

GROUPS = np.repeat([0, 1, 2], [150, 100, 50])
BLOBS = np.random.default_rng(0).normal(size=(300, 3)) + 20 * np.eye(3)[GROUPS]


def test_ami_uses_the_larger_entropy_and_skips_unlabelled_rows():
    truth, finer = np.repeat([0, 1], 2000), np.repeat([0, 1, 2, 3], 1000)
    assert ami(np.append(truth, [-1] * 500), np.append(finer, [0] * 500)) == pytest.approx(0.5, abs=1e-3)
    assert np.isnan(ami(np.zeros(5, int), np.zeros(5, int)))


def test_ch_in_blocks_is_scikit_learns():
    groups = np.where(np.arange(300) % 7, GROUPS, -1)
    blocks = [(part, BLOBS[part]) for part in (slice(0, 130), slice(130, 300))]
    assert calinski_harabasz(blocks, groups) == pytest.approx(
        calinski_harabasz_score(BLOBS[groups >= 0], groups[groups >= 0])
    )


@pytest.mark.parametrize("method", ["plain", "mai-f"])
def test_the_centres_raise_any_representations_ch(method, sample):
    dataset = sample("penguins")
    frame = dataset.features.frame
    model = Pipeline(method).embed(dataset.features).model
    both = ch_both_ways(model, frame, dataset.truth)
    as_published = both.after if method == "mai-f" else both.before
    assert as_published == pytest.approx(calinski_harabasz_score(model.transform(frame), dataset.truth), rel=1e-3)
    assert both.after > 1.2 * both.before
