import numpy as np
import pytest

from mai_core.clustering.kmeans import kmeans
from mai_core.evaluation.scores import agreement
from mai_core.explain.maps import make_map, replay_frames

GROUPS = np.repeat([0, 1, 2], [150, 100, 50])
BLOBS = np.random.default_rng(0).normal(size=(300, 3)) + 20 * np.eye(3)[GROUPS]


def test_maps_keep_groups_and_duplicates_together():
    found = make_map(np.vstack([BLOBS, BLOBS[:5]]))
    np.testing.assert_array_equal(found.positions[:5], found.positions[300:])
    assert agreement(kmeans(found.positions[:300], 3).labels_, GROUPS) == 1
    assert 0.5 < found.fidelity < 1


@pytest.mark.parametrize("points", [np.ones((50, 3)), np.arange(50.0)[:, None], np.eye(2), np.ones((1, 1))])
def test_degenerate_points_get_a_finite_map(points):
    assert np.isfinite(make_map(points).positions).all()


@pytest.mark.parametrize("tsne", [False, True])
def test_replay_frames_move_rather_than_jump(tsne):
    first, second = replay_frames([BLOBS, -BLOBS[:, ::-1]], tsne=tsne)
    assert np.linalg.norm(first - second, axis=1).mean() < 0.25
