"""k-means, and the check that a table has enough distinct rows for k clusters."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import euclidean_distances, pairwise_distances_argmin

from mai_core.base.errors import TooUniformError, count
from mai_core.base.records import ARRAY, Fields
from mai_core.clustering.base import Clusterer, Grouping, Partition, by_nearness, numbers_by_size
from mai_core.data.features import Features


def distinct_rows(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first position of each distinct row, and each row's place among those. Rounding noise is ignored."""
    rounded = np.ascontiguousarray(np.round(points / (1e-4 * float(points.std(axis=0).max()) or 1)) + 0.0)
    whole_rows = rounded.view(f"V{rounded.itemsize * rounded.shape[1]}").ravel()
    _, first, place = np.unique(whole_rows, return_index=True, return_inverse=True)
    return first, place


def check_k(k: int, points: np.ndarray) -> None:
    """Raise `InputError` if there are fewer than k distinct rows."""
    if len(distinct_rows(points[: 5 * k])[0]) >= k:  # the first few rows usually settle it
        return
    distinct = len(distinct_rows(points)[0])
    if distinct < k:
        raise TooUniformError(
            f"Cannot make {k} clusters from {count(distinct, 'distinct row')}. Choose a k of at most {distinct}."
        )


def kmeans(points: np.ndarray, k: int, seed: int = 0, starts: int = 10, weights: np.ndarray | None = None) -> KMeans:
    """Fit k-means, and return the best of several starts."""
    check_k(k, points)
    return KMeans(k, n_init=starts, random_state=seed).fit(points, sample_weight=weights)


@dataclass(eq=False)
class NearestCentre(Clusterer):
    """Puts each row in the cluster of its nearest k-means centre."""

    centres: np.ndarray
    clusters: np.ndarray  # of each centre

    title: ClassVar[str] = "k-means"
    saved_as: ClassVar[str] = "k-means"
    saved_fields: ClassVar[Fields] = {"centres": ARRAY, "clusters": ARRAY}

    @classmethod
    def fit(cls, rows: Features, points: np.ndarray, grouping: Grouping, seed: int) -> Partition:
        assert grouping.k
        centres = kmeans(points, grouping.k, seed).cluster_centers_
        labels = cls(centres, np.arange(grouping.k)).assign(rows.frame, points)
        filled, labels = np.unique(labels, return_inverse=True)  # a centre that is no row's nearest is dropped
        numbers = numbers_by_size(labels, len(filled))
        return Partition(grouping, len(filled), numbers[labels], cls(centres[filled], numbers[:-1]))

    def assign(self, frame: pd.DataFrame, points: np.ndarray) -> np.ndarray:
        return self.clusters[pairwise_distances_argmin(points.astype(float), self.centres.astype(float))]

    def memberships(self, frame: pd.DataFrame, points: np.ndarray) -> np.ndarray:
        return by_nearness(-self.affinities(frame, points))

    def affinities(self, frame: pd.DataFrame, points: np.ndarray) -> np.ndarray:
        centres = self.centres[np.argsort(self.clusters)].astype(float)
        return -euclidean_distances(points.astype(float), centres, squared=True)
