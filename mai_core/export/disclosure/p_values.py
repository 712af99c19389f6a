"""What may be said of a test whose table holds suppressed counts. Its exact p-value would give them away."""

import numpy as np

from mai_core.explain.kinds.base import MIN_CELL_ROWS
from mai_core.explain.profiles.group_tests import compare_levels
from mai_core.explain.profiles.table import SUPPRESSED
from mai_core.export.disclosure.cells import is_few

TINY_P = 0.001
USUAL_P = 0.05


def p_band(p: float, codes: np.ndarray, groups: np.ndarray, weights: np.ndarray) -> str:
    """Return a band that holds `p`, and would hold it if the small counts were as small or as large as they can be."""
    tests = [
        compare_levels(_with_small_cells_at(rows, codes, groups), groups, weights) for rows in (1, MIN_CELL_ROWS - 1)
    ]
    p_values = [p, *(test.p for test in tests if test)]
    for limit in (TINY_P, USUAL_P):
        if max(p_values) < limit:
            return f"<{limit}"
    return f"≥{USUAL_P}" if min(p_values) >= USUAL_P else SUPPRESSED


def _with_small_cells_at(rows: int, codes: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Return the codes with this many rows in each small cell, moved to or from its group's commonest level.

    >>> _with_small_cells_at(4, np.array([1, 0, 0, 0, 0, 0, 0]), np.zeros(7)).tolist()
    [1, 1, 1, 1, 0, 0, 0]
    """
    codes = codes.copy()
    for group in np.unique(groups):
        members = groups == group
        counts = np.bincount(codes[members])
        commonest = counts.argmax()
        for level in np.setdiff1d(np.flatnonzero(is_few(counts)), commonest):
            pool = np.concatenate([np.flatnonzero(members & (codes == each)) for each in (level, commonest)])
            codes[pool] = np.where(np.arange(len(pool)) < rows, level, commonest)
    return codes
