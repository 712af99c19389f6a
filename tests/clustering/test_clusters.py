import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import HDBSCAN

from mai_core.clustering.base import Grouping
from mai_core.data.features import Features
from mai_core.evaluation.scores import agreement
from mai_core.pipeline.pipeline import Pipeline
from mai_core.pipeline.registry import ALGORITHMS

GROUPS = np.repeat([0, 1, 2], [150, 100, 50])
BLOBS = np.random.default_rng(0).normal(size=(300, 3)) + 20 * np.eye(3)[GROUPS]


def fitted(points, grouping):
    return Pipeline(grouping=grouping).fit_points(Features(pd.DataFrame(points), [], []), points)


def assigned(partition, points):
    return partition.predictor.assign(pd.DataFrame(points), np.array(points)).tolist()


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_clusters_are_numbered_by_size_and_far_rows_are_noise(algorithm):
    partition = fitted(BLOBS, Grouping(algorithm, 3))
    assert partition.count == 3
    assert (partition.labels == GROUPS).mean() > 0.9
    assert assigned(partition, [[0, 20, 0], [0, 0, 99]]) == [1, 2 if algorithm in ("k-means", "ward") else -1]


def test_all_noise():
    partition = fitted(BLOBS, Grouping("dbscan", eps=1e-6))
    assert (partition.count, set(partition.labels), set(assigned(partition, BLOBS))) == (0, {-1}, {-1})


def test_hdbscans_noise_rows_stay_noise_when_they_are_assigned():
    overlapping = BLOBS - 17 * np.eye(3)[GROUPS]
    own = HDBSCAN(10, min_samples=10, copy=True).fit_predict(overlapping)
    again = np.array(assigned(fitted(overlapping, Grouping("hdbscan")), overlapping))
    assert (own < 0).sum() > 10
    assert ((again < 0) == (own < 0)).all() and agreement(again, own) == 1
