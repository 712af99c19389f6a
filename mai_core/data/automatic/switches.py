"""Columns that are only ever on or off, such as 0/1 and True/False."""

from typing import Any

import numpy as np
import pandas as pd

from mai_core.data.levels import to_levels

ON_AND_OFF = {"1": "0", "true": "false", "yes": "no"}


def off_and_on(cells: pd.Series) -> tuple[Any, Any] | None:
    """Return the column's cells for off and for on, if it has just those two."""
    distinct = cells.dropna().unique()
    if len(distinct) != 2:
        return None
    codes, levels = to_levels(pd.Series(distinct))
    by_word = {levels[code].lower(): cell for code, cell in zip(codes, distinct, strict=True) if code >= 0}
    for on, off in ON_AND_OFF.items():
        if set(by_word) == {on, off}:
            return by_word[off], by_word[on]
    return None


def states(cells: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Mark the cells that are off, and those that are on. A missing value, or any other value, is neither."""
    codes, levels = to_levels(cells)
    words = [*(level.lower() for level in levels), ""]  # a missing value's code, −1, picks the last
    return np.isin(words, list(ON_AND_OFF.values()))[codes], np.isin(words, list(ON_AND_OFF))[codes]


def expected_overlap(shares: np.ndarray, rows: int) -> float:
    """Count the rows that pairs of unrelated columns would have on together, given the share that each has on."""
    return float(rows * (shares.sum() ** 2 - (shares**2).sum()) / 2)
