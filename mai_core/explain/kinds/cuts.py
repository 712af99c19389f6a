"""Where a rule may cut a column of numbers, so that no cut gives a few rows' values away."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from mai_core.explain.kinds.base import MIN_CELL_ROWS

MAX_DIGITS = 15
# Towards the five rows that make a stretch of the scale crowded, so that one common value cannot do so alone.
MAX_ROWS_A_VALUE = 3


@dataclass(eq=False)
class Cuts:
    """Rising numbers, each of which parts the values below it from those at or above it."""

    places: np.ndarray
    fineness: np.ndarray  # of each; the roundest have the least

    @classmethod
    def among(cls, grids: list[np.ndarray]) -> Self:
        """Join some grids, of which the first is the roundest."""
        places, firsts = np.unique(np.concatenate(grids), return_index=True)
        fineness = np.repeat(np.arange(len(grids)), [len(grid) for grid in grids])
        return cls(places + 0.0, fineness[firsts])  # adding turns −0 into 0

    def inside(self, values: np.ndarray) -> Self:
        """Keep the cuts that have at least five of the values on each side."""
        ordered = np.sort(values[~np.isnan(values)])
        below = np.searchsorted(ordered, self.places)
        is_inside = (below >= MIN_CELL_ROWS) & (len(ordered) - below >= MIN_CELL_ROWS)
        return type(self)(self.places[is_inside], self.fineness[is_inside])

    def bins(self, values: np.ndarray) -> np.ndarray:
        """Count the cuts that each value reaches, with NaN for a missing one."""
        return np.where(np.isnan(values), np.nan, np.searchsorted(self.places, values, side="right"))

    def between(self, low: float, high: float) -> float | None:
        """Return the roundest cut that is above `low` and at most `high`, and of several the most central."""
        first, end = np.searchsorted(self.places, [low, high], side="right")
        if first >= end:
            return None
        places = self.places[first:end]
        return float(places[np.lexsort([np.abs(places - (low + high) / 2), self.fineness[first:end]])[0]])


def round_cuts(values: np.ndarray) -> Cuts:
    """Find round numbers that no few rows have, and the values that five rows share.

    A stretch of the scale gets cuts with one more digit only if five rows lie in it.

    >>> round_cuts(np.array([11, 12, 13, 14, 15, 61, 72, 83, 94, 25_123.0])).between(15, 61)
    50.0
    """
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    rare = distinct[counts < MIN_CELL_ROWS]
    grids = []
    coarsest = math.floor(math.log10(np.abs(distinct).max(initial=0) or 1))
    for exponent in range(coarsest, coarsest - MAX_DIGITS, -1):
        stretches, stretch_of = np.unique(np.floor(distinct / 10.0 ** (exponent + 1)), return_inverse=True)
        crowded = stretches[np.bincount(stretch_of, np.minimum(counts, MAX_ROWS_A_VALUE)) >= MIN_CELL_ROWS]
        if not len(crowded):
            break
        for step in (10, 5):  # tenths of the stretch, and then the halves between them
            hundredths = (100 * crowded[:, None] + np.arange(0, 101, step)).ravel()
            grids.append(np.setdiff1d(_shifted(hundredths, exponent - 1), rare))
    return Cuts.among([*grids, distinct[counts >= MIN_CELL_ROWS]]).inside(values)


def date_cuts(days: np.ndarray) -> Cuts:
    """Find the starts of years and months, and in a month of five rows the days that no few rows have."""
    known = days[~np.isnan(days)].astype("int64").astype("datetime64[D]")
    distinct, counts = np.unique(known, return_counts=True)
    months, rows_a_month = np.unique(known.astype("datetime64[M]"), return_counts=True)
    years = np.unique(months.astype("datetime64[Y]"))
    in_crowded = (months[rows_a_month >= MIN_CELL_ROWS].astype("datetime64[D]")[:, None] + np.arange(31)).ravel()
    grids = [
        np.union1d(years, years + 1),
        np.union1d(months, months + 1),
        np.setdiff1d(in_crowded, distinct[counts < MIN_CELL_ROWS]),
    ]
    return Cuts.among([grid.astype("datetime64[D]").astype(float) for grid in grids]).inside(days)


def _shifted(digits: np.ndarray, exponent: int) -> np.ndarray:
    """Multiply by a power of ten, so that 3 and −1 give 0.3 and not 0.30000000000000004."""
    return digits * 10.0**exponent if exponent >= 0 else digits / 10.0**-exponent
