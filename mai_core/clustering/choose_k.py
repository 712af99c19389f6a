"""Recommend a number of clusters, without labels."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from sklearn.metrics import pairwise_distances, silhouette_score

from mai_core.clustering.information import TableInformation, entropy
from mai_core.clustering.kmeans import distinct_rows
from mai_core.progress import Progress
from mai_core.tables.dataset import Features

MOST_K = 10
ROWS_PER_CLUSTER = 15
COST_OF_DETAIL = 0.6
WEIGHT_OF_COLUMNS = 0.7
NEAR_TIE = 0.9


@dataclass
class KAdvice:
    ks: list[int]
    silhouette: list[float]
    separation: list[float]
    score: list[float]

    @property
    def k(self) -> int:
        return self.ks[int(np.argmax(self.score))]

    @property
    def near_ties(self) -> list[int]:
        bar = max(self.score) - (1 - NEAR_TIE) * abs(max(self.score))
        return [k for k, score in zip(self.ks, self.score, strict=True) if score >= bar and k != self.k]


def advise_k(features: Features, points: np.ndarray, cluster: Callable[[int], np.ndarray], progress: Progress) -> KAdvice:
    """The silhouette alone favours coarse splits, so it is scaled by what the split explains in the table."""
    most = min(MOST_K, max(len(points) // ROWS_PER_CLUSTER, 3), len(distinct_rows(points)[0]), len(points) - 1)
    if most < 2:
        return KAdvice([1], [0], [0], [0])
    information, distances = TableInformation(features), pairwise_distances(points)
    advice = KAdvice([], [], [], [])
    for k in range(2, most + 1):
        progress((k - 2) / (most - 1), f"Trying k = {k}")
        labels = cluster(k)
        silhouette = float(silhouette_score(distances, labels, metric="precomputed"))
        separation = information.separation(labels)
        surplus = separation - COST_OF_DETAIL * entropy(np.bincount(labels))
        advice.ks.append(k)
        advice.silhouette.append(silhouette)
        advice.separation.append(separation)
        advice.score.append(silhouette * max(1 + WEIGHT_OF_COLUMNS * surplus, 0.1))
    return advice
