"""Which means to suppress, because one row or a few could be read off them."""

import numpy as np

from mai_core.explain.intervals import largest_square_share
from mai_core.explain.kinds.base import MIN_CELL_ROWS
from mai_core.export.disclosure.cells import REST

# The (n, k) dominance rule of official statistics: the n largest rows may not make up more than k of the total.
MAX_SHARE_OF_LARGEST = {1: 0.5, 2: 0.75}
# A row with this share of the squared distances from the median can be had to a fifth from the mean and the median.
MAX_SQUARE_SHARE = 0.96


def suppressed_means(values: np.ndarray, weights: np.ndarray, bases: list[np.ndarray], are_sizes: bool) -> np.ndarray:
    """Mark the means to suppress: the whole table's, and then each segment's.

    `bases` mark each segment's counted rows, and last the rest. Values that `are_sizes` count up from a true zero.
    """

    def is_telling(rows: np.ndarray) -> bool:
        return bool(rows.any()) and _gives_rows_away(values[rows], weights[rows], are_sizes)

    by_segment = [is_telling(base) for base in bases[:REST]]
    # The whole table less the published segments is the mean of all the other rows together.
    hidden = [base for base, is_hidden in zip(bases, [*by_segment, True], strict=True) if is_hidden]
    whole = is_telling(np.any(hidden, axis=0)) or is_telling(np.any(bases, axis=0))
    return np.array([whole, *by_segment])


def _gives_rows_away(values: np.ndarray, weights: np.ndarray, are_sizes: bool) -> bool:
    if len(values) < MIN_CELL_ROWS or _few_differ(values):
        return True
    if are_sizes and _is_dominated(values * weights):
        return True
    return largest_square_share((values - np.median(values)) * weights) > MAX_SQUARE_SHARE


def _few_differ(values: np.ndarray) -> bool:
    """Tell whether most rows have one value, and only a few have any other."""
    differing = len(values) - np.unique(values, return_counts=True)[1].max()
    return bool(0 < differing < min(MIN_CELL_ROWS, len(values) / 2))


def _is_dominated(contributions: np.ndarray) -> bool:
    """Apply the dominance rule.

    >>> _is_dominated(np.array([1, 1, 1, 1, 4])), _is_dominated(np.array([1, 1, 1, 1, 5]))
    (False, True)
    """
    largest_first = np.sort(contributions)[::-1]
    return any(largest_first[:n].sum() > share * contributions.sum() for n, share in MAX_SHARE_OF_LARGEST.items())
