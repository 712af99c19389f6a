"""Squared distances ψ² between the categories of a column, learned from cluster counts or fixed.

Counts have one row for each cluster and one entry for each category of every column, side by side.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from mai_core.base.records import ARRAY, WHOLE, Many, OneOf, Record
from mai_core.data.encoding.schema import starts

TINY = 1e-12  # keeps a divisor from 0


def column_totals(values: np.ndarray, sizes: list[int]) -> np.ndarray:
    """Return each entry replaced by the sum over its column's categories."""
    return np.repeat(np.add.reduceat(values, starts(sizes), axis=-1), sizes, axis=-1)


@dataclass
class WeightedMeasure:
    """ψ²(c, c) = `same`(c) and ψ²(c, c′) = `apart`(c) + `apart`(c′), with a row for each cluster."""

    sizes: list[int]
    weights: np.ndarray
    same: np.ndarray
    apart: np.ndarray

    def summed_distances(self, counts: np.ndarray) -> np.ndarray:
        """Return the summed ψ² from each category to a cluster's rows: cluster × category."""
        # Rows of the category c itself add `same`(c).
        to_same = counts * self.same

        # Rows of any other category c′ add `apart`(c) and `apart`(c′).
        other_rows = column_totals(counts, self.sizes) - counts
        apart_of_others = column_totals(counts * self.apart, self.sizes) - counts * self.apart
        return to_same + other_rows * self.apart + apart_of_others

    def scaled(self, scales: np.ndarray) -> "WeightedMeasure":
        """Return the measure with each category's squared distances multiplied by its column's weight."""
        return WeightedMeasure(self.sizes, self.weights, self.same * scales, self.apart * scales)

    def matrix(self, column: int, cluster: int) -> np.ndarray:
        """Return ψ² between every two categories of a column."""
        start = starts(self.sizes)[column]
        own = slice(start, start + self.sizes[column])
        squared = np.add.outer(self.apart[cluster, own], self.apart[cluster, own])
        np.fill_diagonal(squared, self.same[cluster, own])
        return squared


@dataclass
class FixedMeasure:
    """A matrix of ψ² for each column, which all clusters share."""

    matrices: list[np.ndarray]

    @property
    def same(self) -> np.ndarray:
        return np.concatenate([matrix.diagonal() for matrix in self.matrices])

    @cached_property
    def _block_diagonal(self) -> sparse.csr_matrix:
        return sparse.block_diag(self.matrices, format="csr")

    def summed_distances(self, counts: np.ndarray) -> np.ndarray:
        return counts @ self._block_diagonal

    def matrix(self, column: int, cluster: int) -> np.ndarray:
        return self.matrices[column]


Measure = WeightedMeasure | FixedMeasure
_WEIGHTED = Record(
    "weighted measure", WeightedMeasure, {"sizes": Many(WHOLE), "weights": ARRAY, "same": ARRAY, "apart": ARRAY}
)
_FIXED = Record("fixed measure", FixedMeasure, {"matrices": Many(ARRAY)})
MEASURE = OneOf(lambda: {WeightedMeasure: _WEIGHTED, FixedMeasure: _FIXED})


def _best_weights(evidence: np.ndarray, sizes: list[int], beta: float) -> np.ndarray:
    """Return the weights w, summing to 1 in each column, that maximise Σ evidence · w^(1/β)."""
    # By Lagrange multipliers, w ∝ evidence^(β/(β − 1)). The evidence is scaled to 1, or the power would overflow.
    scaled = np.maximum(evidence, 0) / max(evidence.max(), TINY)
    weights = scaled ** (beta / (beta - 1))

    # A column with no evidence gets even weights.
    weights = np.where(column_totals(weights, sizes) > 0, weights, 1)
    return weights / column_totals(weights, sizes)


def per_cluster(counts: np.ndarray, members: np.ndarray, sizes: list[int], beta: float) -> WeightedMeasure:
    """Learn weights for each cluster, from the frequencies of the categories in it."""
    frequencies = counts / members[:, None]
    weights = _best_weights(frequencies, sizes, beta)
    strength = weights ** (1 / beta)
    return WeightedMeasure(sizes, weights, same=1 - strength, apart=1 - strength / 2)


def per_column(counts: np.ndarray, members: np.ndarray, sizes: list[int], beta: float) -> WeightedMeasure:
    """Learn weights that all clusters share: one for a match on each category, and one for a mismatch."""
    # The pairs within a cluster, over its size, in which a row of the category meets its like, or another.
    matches = (counts**2 / members[:, None]).sum(axis=0)
    mismatches = counts.sum(axis=0) - matches

    match_weights = np.broadcast_to(_best_weights(matches, sizes, beta), counts.shape)
    mismatch_weights = np.broadcast_to(_best_weights(mismatches, sizes, beta), counts.shape)
    same = 1 - match_weights ** (1 / beta)
    apart = 1 - mismatch_weights ** (1 / beta) / 2
    return WeightedMeasure(sizes, match_weights.copy(), same, apart)


def overlap(frequencies: np.ndarray) -> np.ndarray:
    """Return 0 for a match and 1 for a mismatch."""
    return 1 - np.eye(len(frequencies))


def occurrence_frequency(frequencies: np.ndarray) -> np.ndarray:
    """Return 1 less the similarity 1 / (1 + log p · log q), by which rare categories are further apart."""
    surprisal = -np.log(frequencies)
    similarity = 1 / (1 + np.outer(surprisal, surprisal))
    return (1 - similarity) * overlap(frequencies)


def lin(frequencies: np.ndarray) -> np.ndarray:
    """Return 1 less Lin's similarity, 2 log(p + q) / (log p + log q)."""
    logs = np.log(frequencies)
    log_of_sum = np.log(np.minimum(np.add.outer(frequencies, frequencies), 1))
    sum_of_logs = np.minimum(np.add.outer(logs, logs), -TINY)
    similarity = 2 * log_of_sum / sum_of_logs
    return np.clip(1 - similarity, 0, 1) * overlap(frequencies)


LEARNED = {"per-cluster": per_cluster, "per-column": per_column}
FIXED = {"overlap": overlap, "occurrence-frequency": occurrence_frequency, "lin": lin}
