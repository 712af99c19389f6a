"""Predictors that hold another predictor's clusters to a minimum size."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mai_core.clustering.base import NOISE, TINY, Wrapping

MAX_RAISES = 60  # for each cluster, before its size is given up
OVERSHOOT = 1e-4  # of the affinities' spread, so that rounding cannot take the last row away again
SLACK = 1 - 1e-9  # a size that is the minimum but for rounding is enough


@dataclass(eq=False)
class Resized(Wrapping):
    """Keeps some of the base predictor's clusters, and moves their borders. The others' rows go to their next best."""

    sources: np.ndarray  # the base's clusters that are kept
    biases: np.ndarray  # a bias for each of those, which is added to its affinity
    clusters: np.ndarray  # the number that each of those now has

    def assign(self, frame: pd.DataFrame, points: np.ndarray) -> np.ndarray:
        biased = self.base.affinities(frame, points)[:, self.sources] + self.biases
        return self.clusters[biased.argmax(axis=1)]

    def memberships(self, frame: pd.DataFrame, points: np.ndarray) -> np.ndarray:
        """The biases are left out, so a row that was drawn in only to fill its cluster has no confidence."""
        kept = self.base.memberships(frame, points)[:, self.sources[np.argsort(self.clusters)]] + TINY
        return kept / kept.sum(axis=1, keepdims=True)

    def bic(self, frame: pd.DataFrame) -> float | None:
        return self.base.bic(frame)


@dataclass(eq=False)
class SmallAsNoise(Wrapping):
    """For an algorithm that has noise: a cluster that is too small becomes noise."""

    clusters: np.ndarray  # the new number of each of the base's clusters, or `NOISE`

    def assign(self, frame: pd.DataFrame, points: np.ndarray) -> np.ndarray:
        return np.append(self.clusters, NOISE)[self.base.assign(frame, points)]

    def memberships(self, frame: pd.DataFrame, points: np.ndarray) -> np.ndarray:
        kept = np.flatnonzero(self.clusters != NOISE)
        return self.base.memberships(frame, points)[:, kept[np.argsort(self.clusters[kept])]]


def filling_biases(affinities: np.ndarray, weights: np.ndarray, min_size: float) -> np.ndarray | None:
    """Return the bias of each cluster's affinity at which all of them weigh `min_size`, or None if none is found.

    The smallest cluster is raised just enough to draw in the rows nearest its border, and so on in turn.

    >>> affinities = np.array([[0, -9], [0, -5], [0, -1], [0, 1.0]])
    >>> (affinities + filling_biases(affinities, np.ones(4), 2)).argmax(axis=1).tolist()
    [0, 0, 1, 1]
    """
    count = affinities.shape[1]
    if count * min_size * SLACK > weights.sum():
        return None
    biases = np.zeros(count)
    overshoot = OVERSHOOT * np.median(np.ptp(affinities, axis=1)) + TINY
    for _ in range(MAX_RAISES * count):
        biased = affinities + biases
        labels = biased.argmax(axis=1)
        sizes = np.bincount(labels, weights, count)
        smallest = sizes.argmin()
        if sizes[smallest] >= min_size * SLACK:
            return biases

        # Raise the smallest cluster's bias by the margin of the last row that it needs.
        outside = np.flatnonzero(labels != smallest)
        margins = biased[outside, labels[outside]] - biased[outside, smallest]
        nearest_first = np.argsort(margins)
        grown = sizes[smallest] + np.cumsum(weights[outside][nearest_first])
        last_needed = nearest_first[(grown >= min_size * SLACK).argmax()]
        biases[smallest] += margins[last_needed] + overshoot
    return None
