"""Whether two lists of counts differ by enough to matter, and by more than chance would make them."""

import math

import numpy as np
from scipy.special import chdtrc, xlogy

SHIFTED = 0.1  # of the population stability index; the usual mark of a shift worth a look
MIN_IN_A_CELL = 5  # of both lists together; rarer cells add more noise than evidence, and are pooled
MAX_CELLS = 64  # so are those past this many, which bounds the work
FIRST_DEALS = 100  # these settle most columns, and each further round doubles them
MAX_DEALS = 200_000
DECIDING_DEALS = 10  # as uneven as the real one, at which the difference is put down to chance
BEYOND_DOUBT = 1e-4  # times alpha; the χ² approximation is rough, but does not err by this much
TIE = 1e-7  # statistics this close differ only by rounding


def shift(before: np.ndarray, after: np.ndarray, alpha: float) -> float:
    """Return the population stability index of two lists of counts, or 0 if it is small or could be chance.

    Two samples of one population get more than 0 with a probability of at most `alpha`.

    >>> even = np.array([500, 500])
    >>> round(shift(even, np.array([800, 200]), 0.01), 2), shift(even, np.array([16, 9]), 0.01)
    (0.41, 0.0)
    """
    table = _pooled(np.array([before, after]))
    if table.shape[1] < 2:
        return 0.0
    index = _stability_index(table)
    if index < SHIFTED or _could_be_chance(table, alpha):
        return 0.0
    return index


def _pooled(table: np.ndarray) -> np.ndarray:
    """Join the rare cells into one. Only their totals decide, so the pooling favours neither list."""
    totals = table.sum(axis=0)
    commonest = np.argsort(-totals, kind="stable")[:MAX_CELLS]
    is_kept = np.isin(np.arange(len(totals)), commonest) & (totals >= MIN_IN_A_CELL)
    table = np.column_stack([table[:, is_kept], table[:, ~is_kept].sum(axis=1)])
    return table[:, table.any(axis=0)]


def _stability_index(table: np.ndarray) -> float:
    smoothed = table + 0.5  # an empty cell would make the index infinite
    before, after = smoothed / smoothed.sum(axis=1, keepdims=True)
    return float((after - before) @ np.log(after / before))


def _could_be_chance(table: np.ndarray, alpha: float) -> bool:
    """Deal all the rows into two lists again and again, and tell whether they often differ as the real ones do.

    This is a permutation test that stops early. Unlike the χ² approximation, it holds for a few rows in many cells.
    """
    totals = table.sum(axis=0)
    batch = table[1]
    observed = _g_statistic(batch[None], totals)[0]
    if chdtrc(len(totals) - 1, observed) < alpha * BEYOND_DOUBT:
        return False

    deals = min(math.ceil(DECIDING_DEALS / alpha), MAX_DEALS)
    deciding = max(int(alpha * (deals + 1)), 1)
    generator = np.random.default_rng(table.ravel())  # the same counts always get the same answer
    dealt = 0
    as_uneven = 0
    while dealt < deals and as_uneven < deciding:
        size = min(max(dealt, FIRST_DEALS), deals - dealt)
        batches = generator.multivariate_hypergeometric(totals, batch.sum(), size)
        as_uneven += int((_g_statistic(batches, totals) >= observed - TIE).sum())
        dealt += size
    return as_uneven >= deciding


def _g_statistic(batches: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Measure how unlike the remaining rows each batch is. `batches` has the shape (batches, cells)."""
    batch_share = batches[0].sum() / totals.sum()
    remaining = totals - batches
    of_batches = xlogy(batches, batches / (totals * batch_share))
    of_remaining = xlogy(remaining, remaining / (totals * (1 - batch_share)))
    return 2 * (of_batches + of_remaining).sum(axis=1)
