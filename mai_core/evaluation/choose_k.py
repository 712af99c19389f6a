"""Recommend a number of clusters, without labels."""

from collections.abc import Callable, Container
from dataclasses import dataclass, field

import numpy as np
from sklearn.metrics import pairwise_distances, silhouette_score

from mai_core.base.errors import InputError, count
from mai_core.base.linear import explained_spread
from mai_core.base.progress import Progress
from mai_core.clustering.base import Partition
from mai_core.clustering.kmeans import distinct_rows
from mai_core.data.dataset import Features
from mai_core.evaluation.information import TableInformation

MOST_K = 10
ROWS_PER_CLUSTER = 15
WEIGHT_OF_SPREAD, WEIGHT_OF_COLUMNS = 1.5, 0.25
COST_A_CLUSTER = 0.125
LEAST = 0.02  # keeps a figure near zero from deciding everything
NEAR_TIE = 0.9


@dataclass
class KAdvice:
    ks: list[int]
    silhouette: list[float]
    separation: list[float]
    score: list[float]  # the best is 1
    bic: list[float] = field(default_factory=list)  # if the clusterer has a likelihood; the lowest is best

    @property
    def k(self) -> int:
        return self.best_of(self.ks)

    def best_of(self, ks: Container[int]) -> int:
        return max((k for k in self.ks if k in ks), key=lambda k: self.score[self.ks.index(k)])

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
    cluster: Callable[[int], Partition],
    progress: Progress,
    ks: range | None = None,
) -> KAdvice:
    """The silhouette alone favours coarse splits, so it is scaled by what they explain, in the points and the table.

    It is taken on `loose_points`, from before a method draws rows together, which makes every k look crisp.
    """
    most = min(len(distinct_rows(points)[0]), len(points) - 1)
    if ks and ks[0] > most:
        raise InputError(f"This table can have at most {count(most, 'cluster')}. Choose a range that starts lower.")
    if most < 2:
        return KAdvice([1], [0], [0], [1])
    information, distances = TableInformation(features), pairwise_distances(loose_points)
    ks = ks or range(2, min(MOST_K, max(len(points) // ROWS_PER_CLUSTER, 3)) + 1)
    advice = KAdvice([k for k in ks if k <= most], [], [], [])
    for done, k in enumerate(advice.ks):
        progress(done / len(advice.ks), f"Trying k = {k}")
        partition = cluster(k)
        labels = partition.labels
        if (bic := partition.rule.bic(features.frame)) is not None:
            advice.bic.append(bic)
        silhouette = float(silhouette_score(distances, labels, metric="precomputed")) if labels.any() else 0.0
        figures = np.maximum([silhouette, explained_spread(points, labels), information.shared(labels)], LEAST)
        advice.score.append(np.prod(figures ** [1, WEIGHT_OF_SPREAD, WEIGHT_OF_COLUMNS]) * np.exp(-COST_A_CLUSTER * k))
        advice.silhouette.append(silhouette)
        advice.separation.append(information.separation(labels))
    advice.score = (np.array(advice.score) / max(advice.score)).tolist()
    return advice
