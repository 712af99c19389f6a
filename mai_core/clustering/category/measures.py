"""Squared distances ψ² between the categories of a column, learned from cluster counts or fixed.

Counts have one row for each cluster and one entry for each category of every column, side by side.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mai_core.base.records import ARRAY, WHOLE, Many, OneOf, Record
from mai_core.data.encoding.schema import starts


def column_totals(values: np.ndarray, sizes: list[int]) -> np.ndarray:
    """Each entry replaced by the sum over its column's categories."""
    return np.repeat(np.add.reduceat(values, starts(sizes), axis=-1), sizes, axis=-1)


@dataclass
class WeightedMeasure:
    """ψ²(c, c) = `same`(c) and ψ²(c, c′) = `apart`(c) + `apart`(c′), with a row for each cluster."""

    sizes: list[int]
    weights: np.ndarray
    same: np.ndarray
    apart: np.ndarray

    def pull(self, counts: np.ndarray) -> np.ndarray:
        """The summed ψ² from each category to a cluster's rows."""
        others = column_totals(counts, self.sizes) - counts
        theirs = column_totals(counts * self.apart, self.sizes) - counts * self.apart
        return counts * self.same + others * self.apart + theirs

    def scaled(self, scales: np.ndarray) -> "WeightedMeasure":
        """With each category's squared distances multiplied by its column's weight."""
        return WeightedMeasure(self.sizes, self.weights, self.same * scales, self.apart * scales)

    def matrix(self, column: int, cluster: int) -> np.ndarray:
        own = slice(starts(self.sizes)[column], starts(self.sizes)[column] + self.sizes[column])
        squared = np.add.outer(self.apart[cluster, own], self.apart[cluster, own])
        np.fill_diagonal(squared, self.same[cluster, own])
        return squared


@dataclass
class FixedMeasure:
    matrices: list[np.ndarray]

    @property
    def same(self) -> np.ndarray:
        return np.concatenate([matrix.diagonal() for matrix in self.matrices])

    def pull(self, counts: np.ndarray) -> np.ndarray:
        if "_joined" not in vars(self):
            self._joined = sparse.block_diag(self.matrices, format="csr")
        return counts @ self._joined

    def matrix(self, column: int, cluster: int) -> np.ndarray:
        return self.matrices[column]


Measure = WeightedMeasure | FixedMeasure
_WEIGHTED = Record(
    "weighted measure", WeightedMeasure, {"sizes": Many(WHOLE), "weights": ARRAY, "same": ARRAY, "apart": ARRAY}
)
_FIXED = Record("fixed measure", FixedMeasure, {"matrices": Many(ARRAY)})
MEASURE = OneOf(lambda: {WeightedMeasure: _WEIGHTED, FixedMeasure: _FIXED})


def _best_weights(evidence: np.ndarray, sizes: list[int], beta: float) -> np.ndarray:
    """The weights w, summing to 1 in each column, that maximise Σ evidence · w^(1/β)."""
    raised = (np.maximum(evidence, 0) / max(evidence.max(), 1e-12)) ** (beta / (beta - 1))
    raised = np.where(column_totals(raised, sizes) > 0, raised, 1)
    return raised / column_totals(raised, sizes)


def per_cluster(counts: np.ndarray, members: np.ndarray, sizes: list[int], beta: float) -> WeightedMeasure:
    weights = _best_weights(counts / members[:, None], sizes, beta)
    strength = weights ** (1 / beta)
    return WeightedMeasure(sizes, weights, 1 - strength, 1 - strength / 2)


def per_column(counts: np.ndarray, members: np.ndarray, sizes: list[int], beta: float) -> WeightedMeasure:
    matched = (counts**2 / members[:, None]).sum(axis=0)
    match = np.broadcast_to(_best_weights(matched, sizes, beta), counts.shape)
    mismatch = np.broadcast_to(_best_weights(counts.sum(axis=0) - matched, sizes, beta), counts.shape)
    return WeightedMeasure(sizes, match.copy(), 1 - match ** (1 / beta), 1 - mismatch ** (1 / beta) / 2)


def overlap(frequencies: np.ndarray) -> np.ndarray:
    return 1 - np.eye(len(frequencies))


def occurrence_frequency(frequencies: np.ndarray) -> np.ndarray:
    rarity = -np.log(frequencies)
    return (1 - 1 / (1 + np.outer(rarity, rarity))) * overlap(frequencies)


def lin(frequencies: np.ndarray) -> np.ndarray:
    logs = np.log(frequencies)
    together = np.log(np.minimum(np.add.outer(frequencies, frequencies), 1))
    return np.clip(1 - 2 * together / np.minimum(np.add.outer(logs, logs), -1e-12), 0, 1) * overlap(frequencies)


LEARNED = {"per-cluster": per_cluster, "per-column": per_column}
FIXED = {"overlap": overlap, "occurrence-frequency": occurrence_frequency, "lin": lin}
