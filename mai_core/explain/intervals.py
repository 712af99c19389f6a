"""Intervals of 95% for one group's share or mean. Uneven weights count as fewer rows, by Kish's formula."""

import numpy as np
from scipy import stats

UPPER_TAIL = 0.975


def effective_rows(weights: np.ndarray) -> float:
    return float(weights.sum() ** 2 / (weights @ weights))


def share_interval(share: float, weights: np.ndarray) -> tuple[float, float]:
    """Wilson's interval. These are the figures of Newcombe (1998) for 81 of 263.

    >>> np.round(share_interval(81 / 263, np.ones(263)), 4).tolist()
    [0.2553, 0.3662]
    """
    stretch = stats.norm.ppf(UPPER_TAIL) ** 2 / effective_rows(weights)
    middle = share + stretch / 2
    reach = np.sqrt(stretch * (share * (1 - share) + stretch / 4))
    return max((middle - reach) / (1 + stretch), 0), min((middle + reach) / (1 + stretch), 1)


def mean_interval(values: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """Student's interval, or NaN for a single row.

    Where that would start below zero though no value does, it is taken for the mean's logarithm, by the delta method.

    >>> np.round(mean_interval(np.array([1, 2, 3, 4, 5]), np.ones(5)), 3).tolist()
    [1.037, 4.963]
    >>> np.round(mean_interval(np.array([1, 1, 1, 1, 6]), np.ones(5)), 3).tolist()
    [0.499, 8.015]
    """
    degrees = effective_rows(weights) - 1
    if degrees < 1e-9:
        return np.nan, np.nan
    mean = np.average(values, weights=weights)
    error = np.sqrt(np.average((values - mean) ** 2, weights=weights) / degrees)
    reach = stats.t.ppf(UPPER_TAIL, degrees) * error
    if reach > mean > 0 and values.min() >= 0:
        return mean * np.exp(-reach / mean), mean * np.exp(reach / mean)
    return mean - reach, mean + reach


def largest_square_share(offsets: np.ndarray) -> float:
    """Return the share of the sum of squares that the farthest row makes up."""
    squares = offsets**2
    return float(squares.max() / squares.sum()) if squares.any() else 0.0
