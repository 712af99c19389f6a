"""The counts by which a model alone tells drift, with no count of a few rows."""

from dataclasses import replace

import numpy as np

from mai_core.evaluation.drift import Baseline
from mai_core.explain.kinds.base import MIN_CELL_ROWS
from mai_core.export.disclosure.cells import is_few


def controlled_baseline(baseline: Baseline) -> Baseline:
    """Drop the bin edges that have only a few rows beyond them, and round the small counts away."""
    edges = {}
    counts = {}
    for name, by_bin in baseline.counts.items():
        if name in baseline.edges:
            missing, *bins = by_bin
            below = np.cumsum(bins)[:-1]
            kept = np.flatnonzero((below >= MIN_CELL_ROWS) & (sum(bins) - below >= MIN_CELL_ROWS))
            edges[name] = baseline.edges[name][kept]
            by_bin = np.append(missing, np.add.reduceat(bins, [0, *(kept + 1)]))
        counts[name] = _without_small_counts(by_bin)
    return replace(baseline, edges=edges, counts=counts)


def _without_small_counts(counts: np.ndarray) -> np.ndarray:
    """Round each small count to none or to five. The largest makes up the difference, so the total tells nothing.

    >>> _without_small_counts(np.array([1, 3, 40, 0, 7])).tolist()
    [0, 5, 39, 0, 7]
    """
    rounded = np.where(is_few(counts), MIN_CELL_ROWS * np.round(counts / MIN_CELL_ROWS), counts).astype(int)
    largest = rounded.argmax()
    rounded[largest] = max(rounded[largest] + counts.sum() - rounded.sum(), MIN_CELL_ROWS)
    return rounded
