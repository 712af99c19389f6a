"""Seeded samples and chunks, which keep time and memory bounded whatever the table's size."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

CELLS_PER_CHUNK = 4_000_000


def sample_rows(total: int, max_rows: int) -> np.ndarray:
    """Return row positions: all of them in order if they fit, or else a random `max_rows` of them in order.

    A saved project's points and maps belong to these rows, so they must never change. Of numpy's generators,
    only `RandomState` promises the same numbers in every version.

    >>> sample_rows(1_000, 3).tolist()
    [298, 859, 993]
    """
    if total <= max_rows:
        return np.arange(total)
    return _drawn_rows(total, max_rows).copy()


@lru_cache(maxsize=32)
def _drawn_rows(total: int, max_rows: int) -> np.ndarray:
    """Draw a sample. That shuffles every row, and refits ask for the same few samples again and again."""
    return np.sort(np.random.RandomState(0).choice(total, max_rows, replace=False))


def chunks(total: int, width: int) -> Iterator[slice]:
    """Yield slices of `total` rows, each small enough to hold at `width` numbers a row."""
    size = max(1, CELLS_PER_CHUNK // max(width, 1))
    return (slice(start, min(start + size, total)) for start in range(0, total, size))
