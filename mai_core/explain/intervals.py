"""Intervals of 95% for one group's share or mean. Uneven weights count as fewer rows, by Kish's formula."""

import numpy as np
from scipy import stats

UPPER_TAIL = 0.975


def effective_rows(weights: np.ndarray) -> float:
    """Return Kish's effective sample size."""
    return float(weights.sum() ** 2 / (weights @ weights))


def share_interval(share: float, weights: np.ndarray) -> tuple[float, float]:
    """Wilson's interval. These are the figures of Newcombe (1998) for 81 of 263.

    >>> np.round(share_interval(81 / 263, np.ones(263)), 4).tolist()
    [0.2553, 0.3662]
    """
    # (p + z²/2n ± z √(p(1 − p)/n + z²/4n²)) / (1 + z²/n)
    z2_over_n = stats.norm.ppf(UPPER_TAIL) ** 2 / effective_rows(weights)
    centre = share + z2_over_n / 2
    half_width = np.sqrt(z2_over_n * (share * (1 - share) + z2_over_n / 4))
    return max((centre - half_width) / (1 + z2_over_n), 0), min((centre + half_width) / (1 + z2_over_n), 1)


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
    # The weighted mean, ± t standard errors.
    mean = np.average(values, weights=weights)
    error = np.sqrt(np.average((values - mean) ** 2, weights=weights) / degrees)
    half_width = stats.t.ppf(UPPER_TAIL, degrees) * error
    if half_width > mean > 0 and values.min() >= 0:
        return mean * np.exp(-half_width / mean), mean * np.exp(half_width / mean)
    return mean - half_width, mean + half_width


def largest_square_share(offsets: np.ndarray) -> float:
    """Return the share of the sum of squares that the farthest row makes up."""
    squares = offsets**2
    return float(squares.max() / squares.sum()) if squares.any() else 0.0
