"""Recommend a number of clusters, without labels."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from sklearn.metrics import pairwise_distances, silhouette_score

from mai_core.base.progress import Progress
from mai_core.clustering.kmeans import distinct_rows
from mai_core.data.dataset import Features
from mai_core.evaluation.information import TableInformation, entropy

MOST_K = 10
ROWS_PER_CLUSTER = 15
COST_OF_DETAIL = 0.6
WEIGHT_OF_COLUMNS = 3
NEAR_TIE = 0.9


@dataclass
class KAdvice:
    ks: list[int]
    silhouette: list[float]
    separation: list[float]
    score: list[float]  # the best is 1

    @property
    def k(self) -> int:
        return self.ks[int(np.argmax(self.score))]

    @property
    def near_ties(self) -> list[int]:
        return [k for k, score in zip(self.ks, self.score, strict=True) if score >= NEAR_TIE and k != self.k]


def advise_k(
    features: Features, points: np.ndarray, cluster: Callable[[int], np.ndarray], progress: Progress
) -> KAdvice:
    """The silhouette alone favours coarse splits, so it is scaled by what the split explains in the table."""
    most = min(MOST_K, max(len(points) // ROWS_PER_CLUSTER, 3), len(distinct_rows(points)[0]), len(points) - 1)
    if most < 2:
        return KAdvice([1], [0], [0], [1])
    information, distances = TableInformation(features), pairwise_distances(points)
    ks, figures = list(range(2, most + 1)), []
    for k in ks:
        progress((k - 2) / len(ks), f"Trying k = {k}")
        labels = cluster(k)
        silhouette = silhouette_score(distances, labels, metric="precomputed")
        figures.append((silhouette, information.separation(labels), entropy(np.bincount(labels))))
    silhouettes, separations, details = np.array(figures).T
    surplus = separations - COST_OF_DETAIL * details
    # Where no k is crisp, finer splits only chase dependence between columns, so the columns count for less.
    scores = np.maximum(silhouettes, 1e-3) * np.exp(
        WEIGHT_OF_COLUMNS * silhouettes.max() ** 2 * (surplus - surplus.max())
    )
    return KAdvice(ks, silhouettes.tolist(), separations.tolist(), (scores / scores.max()).tolist())
