"""k-prototypes (Huang, 1998): a cluster is a mean for each number and a commonest value for each category.

Empty cells add nothing to a distance. All starts run as one batch.
"""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from mai_core.base.records import ARRAY, Fields
from mai_core.base.seeding import spread_seeds
from mai_core.clustering.algorithms.kmeans import check_k
from mai_core.clustering.base import Clusterer, Grouping, Partition, by_nearness, filled_by_size
from mai_core.data.encoding.schema import starts
from mai_core.data.features import Features
from mai_core.data.standardiser import STANDARDISER, Standardiser

STARTS = 8
MAX_ROUNDS = 40
MISMATCH = 0.5  # what a differing category costs: Huang's γ, at half the scores' standard deviation


@dataclass(eq=False)
class Prototypes(Clusterer):
    """Puts each row in the cluster of its nearest prototype."""

    standardiser: Standardiser
    means: np.ndarray  # cluster × continuous column; while fitting, both have a leading axis of starts
    mismatches: np.ndarray  # cluster × category: its cost, which is 0 for the cluster's commonest

    title: ClassVar[str] = "k-prototypes"
    saved_as: ClassVar[str] = "k-prototypes"
    saved_fields: ClassVar[Fields] = {"standardiser": STANDARDISER, "means": ARRAY, "mismatches": ARRAY}

    @classmethod
    def fit(cls, rows: Features, points: np.ndarray, grouping: Grouping, seed: int) -> Partition:
        assert grouping.k
        check_k(grouping.k, points)
        standardiser = Standardiser.fit(rows, logarithms=False)
        cells = standardiser.moments(rows.frame)

        # Alternate between the prototypes and the rows' clusters, until no row of any start moves.
        labels = spread_seeds(points, grouping.k, STARTS, np.random.default_rng(seed)).argmin(axis=1)
        for _ in range(MAX_ROUNDS):
            model = cls._estimated(standardiser, cells, labels[:, None, :] == np.arange(grouping.k)[:, None])
            distances = model.distances(cells)
            before = labels
            labels = distances.argmin(axis=1)
            if (labels == before).all():
                break

        # Keep the start with the lowest cost.
        best = distances.min(axis=1).sum(axis=1).argmin()
        predictor = cls(standardiser, model.means[best], model.mismatches[best])
        labels = labels[best]
        # A row that is equally near two prototypes joins the first, so putting them in order can empty one.
        while True:
            kept = filled_by_size(labels)
            predictor = cls(standardiser, predictor.means[kept], predictor.mismatches[kept])
            labels = predictor.assign(rows.frame, points)
            if np.array_equal(filled_by_size(labels), np.arange(len(kept))):
                return Partition(Grouping(k=grouping.k), len(kept), labels, predictor)

    @classmethod
    def _estimated(cls, standardiser: Standardiser, cells: np.ndarray, members: np.ndarray) -> Self:
        width = len(standardiser.schema.continuous)
        sizes = standardiser.schema.sizes
        counts, sums, _, tallies = np.split(members @ cells, [width, 2 * width, 3 * width], axis=-1)
        mismatches = np.full(tallies.shape, MISMATCH)
        for start, size in zip(starts(sizes), sizes, strict=True):
            commonest = start + tallies[..., start : start + size].argmax(axis=-1, keepdims=True)
            np.put_along_axis(mismatches, commonest, 0, axis=-1)
        return cls(standardiser, sums / np.maximum(counts, 1), mismatches)

    def distances(self, cells: np.ndarray) -> np.ndarray:
        """Return each row's distance to each prototype: cluster × row."""
        of_scores, of_categories = self.standardiser.weights

        # (x − μ)² = μ² − 2μx + x² is linear in the cells: whether the score is there, the score, and its square.
        terms = [of_scores * term for term in (self.means**2, -2 * self.means, np.ones_like(self.means))]
        return np.concatenate([*terms, of_categories * self.mismatches], axis=-1) @ cells.T

    def assign(self, frame: pd.DataFrame, points: np.ndarray) -> np.ndarray:
        # Rounded, so that a tie falls the same way whatever other rows are in the batch.
        return self.distances(self.standardiser.moments(frame)).round(9).argmin(axis=0)

    def memberships(self, frame: pd.DataFrame, points: np.ndarray) -> np.ndarray:
        return by_nearness(self.distances(self.standardiser.moments(frame)).T)

    def affinities(self, frame: pd.DataFrame, points: np.ndarray) -> np.ndarray:
        return -self.distances(self.standardiser.moments(frame)).round(9).T
