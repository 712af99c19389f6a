"""Tests of whether one column differs between groups of rows, with survey weights or without."""

from typing import NamedTuple

import numpy as np
from scipy import stats

from mai_core.explain.kinds.levelled import MIN_EXPECTED

PERMUTATIONS = 9_999
PERMUTED_CELLS = 2_000_000  # in memory at once
THIN_CELL = 2 * MIN_EXPECTED  # expected rows, since unequal weights make rows count as fewer
TIE = 1e-9  # by which equal statistics may differ in floating point

KRUSKAL_WALLIS = "the Kruskal–Wallis test"
CHI_SQUARED = "Pearson's chi-squared test"
FISHER = "Fisher's exact test"
PERMUTED = f"a permutation test of Pearson's statistic ({PERMUTATIONS:,} tables)"
WEIGHTED_RANKS = "a weighted Kruskal–Wallis test with a second-order correction (after Rao and Scott, 1984)"
RAO_SCOTT = "a weighted chi-squared test with a second-order correction (after Rao and Scott, 1984)"


class GroupTest(NamedTuple):
    name: str
    p: float


def compare_amounts(values: np.ndarray, groups: np.ndarray, weights: np.ndarray) -> GroupTest | None:
    """Test whether the groups differ in rank. There is no test for one group, or for one value."""
    distinct, at = np.unique(values, return_inverse=True)
    groups = np.unique(groups, return_inverse=True)[1]
    if len(distinct) < 2 or not groups.any():
        return None
    if _are_equal(weights):
        samples = [values[groups == group] for group in range(groups.max() + 1)]
        return GroupTest(KRUSKAL_WALLIS, float(stats.kruskal(*samples).pvalue))

    # Each row's mid-rank in the weighted distribution, as a standard score.
    weights = weights / weights.sum()
    shares = np.bincount(at, weights)
    scores = (shares.cumsum() - shares / 2)[at] - 0.5
    scores /= np.sqrt(weights @ scores**2)
    group_shares = np.bincount(groups, weights)
    statistic = (np.bincount(groups, weights * scores) ** 2 / group_shares).sum()
    squares = np.bincount(groups, (weights * scores) ** 2)[:, None]
    return GroupTest(WEIGHTED_RANKS, _rao_scott_p(statistic, squares, _overlaps(group_shares), np.ones((1, 1))))


def compare_levels(codes: np.ndarray, groups: np.ndarray, weights: np.ndarray) -> GroupTest | None:
    """Test whether the groups differ in their shares of the levels. There is no test for one group, or one level."""
    codes = np.unique(codes, return_inverse=True)[1]
    groups = np.unique(groups, return_inverse=True)[1]
    if not codes.any() or not groups.any():
        return None

    def table_of(amounts: np.ndarray) -> np.ndarray:
        table = np.zeros((groups.max() + 1, codes.max() + 1))
        np.add.at(table, (groups, codes), amounts)
        return table

    counts = table_of(np.ones(len(codes))).astype(int)
    if _are_equal(weights):
        return _compare_counts(counts)
    weights = weights / weights.sum()
    shares = table_of(weights)
    statistic = float(_pearson(shares, stats.contingency.expected_freq(shares)))
    # A cell that is empty by chance would seem to have no variance, so a thin one goes half-way to its margins'.
    squares = table_of(weights**2)
    is_thin = stats.contingency.expected_freq(counts) < THIN_CELL
    squares = np.where(is_thin, (squares + stats.contingency.expected_freq(squares)) / 2, squares)
    overlaps = _overlaps(shares.sum(axis=1)), _overlaps(shares.sum(axis=0))
    return GroupTest(RAO_SCOTT, _rao_scott_p(statistic, squares, *overlaps))


def _are_equal(weights: np.ndarray) -> bool:
    return bool((weights == weights[0]).all())


def _compare_counts(counts: np.ndarray) -> GroupTest:
    """Use the chi-squared distribution only where every cell expects enough rows for it."""
    expected = stats.contingency.expected_freq(counts)
    if expected.min() >= MIN_EXPECTED:
        return GroupTest(CHI_SQUARED, float(stats.chi2_contingency(counts, correction=False).pvalue))
    if counts.shape == (2, 2):
        return GroupTest(FISHER, float(stats.fisher_exact(counts).pvalue))
    tables = stats.random_table(counts.sum(axis=1), counts.sum(axis=0), seed=np.random.default_rng(0))
    threshold = _pearson(counts, expected) * (1 - TIE)
    batches = np.array_split(np.arange(PERMUTATIONS), 1 + PERMUTATIONS * counts.size // PERMUTED_CELLS)
    as_extreme = sum((_pearson(tables.rvs(len(batch)), expected) >= threshold).sum() for batch in batches)
    return GroupTest(PERMUTED, float(1 + as_extreme) / (1 + PERMUTATIONS))


def _pearson(tables: np.ndarray, expected: np.ndarray) -> np.ndarray:
    return ((tables - expected) ** 2 / expected).sum(axis=(-2, -1))


def _overlaps(shares: np.ndarray) -> np.ndarray:
    """Return the inner products of the levels' indicators, each centred and divided by the root of its share."""
    return np.diag(1 / shares) - 1


def _rao_scott_p(statistic: float, squares: np.ndarray, of_groups: np.ndarray, of_levels: np.ndarray) -> float:
    """Refer a statistic of weighted shares to the scaled chi-squared with its mean and variance under the null.

    The statistic is the squared length of a sum over independent rows, so those follow from that sum's covariance C:
    they are tr(C) and 2 tr(C²). `squares` sums the rows' squared weights, by group and level.
    """
    trace = np.diag(of_groups) @ squares @ np.diag(of_levels)
    trace_of_square = (squares * (of_groups**2 @ squares @ of_levels**2)).sum()
    degrees = trace**2 / trace_of_square
    return float(stats.chi2.sf(degrees * statistic / trace, degrees))
