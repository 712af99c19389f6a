"""Survey weights as rows: repeated for a fit, and thinned for judging one.

A fit may take a copy for a row, but a test must not take it for evidence. So methods see each row as often as its
weight says, while the verdict and the choice of k see no row twice, and light rows less often.
"""

from collections.abc import Sequence
from itertools import cycle

import numpy as np

MAX_EXACT_COPIES = 8  # of a row on average, for weights that are whole multiples of one unit
MAX_COPIES = 3  # of a row on average, for other weights; more would round better, but pass for small groups
MAX_UNITS = 4  # in the lightest weight, so that 2 and 3 are whole multiples too
HEAVY_ROWS = 30  # so many rows are a stratum, whatever they weigh; fewer may be slips
MIN_THINNED = 20  # enough to cluster, and too few for a clear verdict
HALVINGS = 8  # of the rows, into cells within which they are rounded together
DECIMALS = 6  # of a ratio of weights, so that their scale cannot change how it is rounded


def usable_weights(weights: np.ndarray) -> np.ndarray | None:
    """Return the weights by which to fit, or None if they are all equal, or leave nothing to cluster.

    An enormous weight is trimmed, since beside it the other rows would round to nothing.

    >>> usable_weights(np.array([10, 10, 20, 1e9])).tolist()
    [0.5, 0.5, 1.0, 4.0]
    """
    if np.count_nonzero(weights) < 2 or weights.min() < 0:
        return None
    heaviest_first = -np.sort(-weights[weights > 0])
    n_rows = len(heaviest_first)
    usual = heaviest_first[min(HEAVY_ROWS, (n_rows - 1) // 2)]
    relative = np.minimum(weights / usual, n_rows)
    return relative if np.ptp(relative) > 10**-DECIMALS else None


def effective_rows(weights: np.ndarray) -> float:
    """Return Kish's effective sample size: the number of equally weighted rows that would tell as much.

    >>> effective_rows(np.array([1, 1, 1, 3]))
    3.0
    """
    return float(weights.sum() ** 2 / (weights**2).sum())


def copies(weights: np.ndarray, max_rows: int, columns: Sequence[np.ndarray] = ()) -> np.ndarray:
    """Return how often each row stands in a table of at most `max_rows` that follows the weights.

    The lightest row stands once, unless that would make the table too long. Rounding keeps the distribution of
    the `columns` as well as it can.

    >>> copies(np.array([0.5, 0, 2.5, 1]), 100).tolist()
    [1, 0, 5, 2]
    """
    n_rows = np.count_nonzero(weights)
    lightest = max(weights[weights > 0].min(), weights.sum() / max_rows / MAX_UNITS)
    for units in range(1, MAX_UNITS + 1):
        counts = np.round(weights / lightest * units, DECIMALS)
        if not (counts % 1).any() and counts.sum() <= min(MAX_EXACT_COPIES * n_rows, max_rows):
            return counts.astype(int)
    size = min(weights.sum() / lightest, MAX_COPIES * n_rows, max_rows)
    return _rounded(weights / weights.sum() * size, columns)


def lost_extremes(
    counts: np.ndarray, weights: np.ndarray, numbers: Sequence[np.ndarray], codes: Sequence[np.ndarray]
) -> list[int]:
    """Return rows that were rounded away, without which a column would lose a level or an end of its range."""
    most_copied_first = np.argsort(-counts, kind="stable")
    rows = most_copied_first[weights[most_copied_first] > 0]
    needed = []
    for column in codes:
        needed += rows[np.unique(column[rows], return_index=True)[1]].tolist()
    for column in numbers:
        if not np.isnan(values := column[rows]).all():
            needed += [rows[np.nanargmin(values)], rows[np.nanargmax(values)]]
    return [row for row in needed if not counts[row]]


def thinned(weights: np.ndarray, max_rows: int) -> np.ndarray:
    """Return the positions of distinct rows that stand for the weighted table when each counts once.

    A row's chance of being among them is in proportion to its weight, up to 1. They are no more than the effective
    sample size, unless that is tiny.
    """
    size = min(effective_rows(weights), max_rows)
    median = np.quantile(weights, 0.5, weights=weights, method="inverted_cdf")  # so that a heavy stratum has its share
    chances = np.minimum(weights / max(weights.sum() / size, median), 1)
    is_drawn = _rounded(chances) > 0
    heaviest_first = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]
    left = heaviest_first[~is_drawn[heaviest_first]]
    is_drawn[left[: max(MIN_THINNED - is_drawn.sum(), 0)]] = True
    return np.flatnonzero(is_drawn)


def _rounded(expected: np.ndarray, columns: Sequence[np.ndarray] = ()) -> np.ndarray:
    """Round each count up or down by systematic resampling, so that rows that are alike keep their total.

    The rows are lined up as the leaves of a k-d tree: halved by weight, each half by a column, and so on. Ties are in
    a random order, lest a pattern in the file fall in step with the rounding. A saved project is refitted to the same
    rows, so that order comes from `RandomState`, whose numbers never change.
    """
    expected = np.round(expected, DECIMALS)
    n_rows = len(expected)
    order = np.random.RandomState(0).permutation(n_rows)
    for depth, values in zip(range(HALVINGS), cycle([expected, *columns])):
        cells = np.arange(n_rows) * 2**depth // n_rows
        order = order[np.lexsort((values[order], cells))]
    counts = np.empty(n_rows, dtype=int)
    counts[order] = np.diff(np.floor(np.cumsum(expected[order]) + 0.5), prepend=0)
    return counts
