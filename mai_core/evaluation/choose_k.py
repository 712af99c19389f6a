"""Recommend a number of clusters, without labels."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from sklearn.metrics import pairwise_distances, silhouette_score

from mai_core.base.linear import explained_spread
from mai_core.base.progress import Progress
from mai_core.clustering.kmeans import distinct_rows
from mai_core.data.dataset import Features
from mai_core.evaluation.information import TableInformation

MOST_K = 10
ROWS_PER_CLUSTER = 15
WEIGHT_OF_SPREAD, WEIGHT_OF_COLUMNS = 0.55, 0.4
COST_A_CLUSTER = 0.095
LEAST = 0.02  # keeps a figure near zero from deciding everything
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

    @property
    def runners_up(self) -> list[int]:
        ranked = [self.ks[at] for at in np.argsort(np.negative(self.score), kind="stable")]
        return ranked[1 : 1 + max(len(self.near_ties), 2)]


def advise_k(
    features: Features,
    points: np.ndarray,
    loose_points: np.ndarray,
    cluster: Callable[[int], np.ndarray],
    progress: Progress,
) -> KAdvice:
    """The silhouette alone favours coarse splits, so it is scaled by what they explain, in the points and the table.

    It is taken on `loose_points`, from before a method draws rows together, which makes every k look crisp.
    """
    most = min(MOST_K, max(len(points) // ROWS_PER_CLUSTER, 3), len(distinct_rows(points)[0]), len(points) - 1)
    if most < 2:
        return KAdvice([1], [0], [0], [1])
    information, distances = TableInformation(features), pairwise_distances(loose_points)
    advice = KAdvice(list(range(2, most + 1)), [], [], [])
    for k in advice.ks:
        progress((k - 2) / len(advice.ks), f"Trying k = {k}")
        labels = cluster(k)
        silhouette = float(silhouette_score(distances, labels, metric="precomputed"))
        figures = np.maximum([silhouette, explained_spread(points, labels), information.shared(labels)], LEAST)
        advice.score.append(np.prod(figures ** [1, WEIGHT_OF_SPREAD, WEIGHT_OF_COLUMNS]) * np.exp(-COST_A_CLUSTER * k))
        advice.silhouette.append(silhouette)
        advice.separation.append(information.separation(labels))
    advice.score = (np.array(advice.score) / max(advice.score)).tolist()
    return advice
