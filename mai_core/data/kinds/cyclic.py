"""Numbers that wrap around, such as hours, months and bearings, each as a point on a circle."""

import re
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from mai_core.base.checks import check_number
from mai_core.base.errors import InputError, quote
from mai_core.base.records import FLAG, NUMBER, Fields
from mai_core.data.kinds.base import DRIFT_BINS, AddedEncoding, KindOptions, Offer, counts_in_bins
from mai_core.data.numbers import SECONDS_A_DAY, to_numbers
from mai_core.reading.table import ColumnFormat

HOURS = 24
MONTHS = 12
DEGREES = 360
MINUTES_A_DAY = 1_440  # the length of a day, where 14:30 was read as minutes and seconds
PERIODS = (1e-6, 1e12)  # the shortest and the longest
MIN_SPAN = 0.75  # of the period; values that cover less never meet at the ends, and do well as plain numbers
SEAMS = 48  # places at which the circle may be cut open
GOLDEN_STEP = (5**0.5 - 1) / 2  # its multiples fill the unit interval evenly

# The words of a name that suggest a cycle, its period, and what such values are called.
LIKELY_CYCLES = (
    (r"hour|hr|hod|time of day", HOURS, "hours of the day"),
    (r"month|mnth", MONTHS, "months"),
    (r"weekday|wday|dow|day ?of ?(the )?week|week day", 7, "days of the week"),
    (r"doy|yday|day ?of ?(the )?year", 365, "days of the year"),
    (r"bearing|heading|azimuth|direction|dir|aspect|wind deg(rees)?", DEGREES, "compass bearings"),
    (r"longitude|lon|lng|long", DEGREES, "longitudes"),
)
CLOCK_WORDS = r"^time$|time of day|hour|clock|start|end|at|departure|arrival|pickup|bed ?time|wake"
AMOUNT_WORDS = r"per|an?|last|since|count|total|duration|elapsed"  # as in "visits per month"


@dataclass
class Cyclic(AddedEncoding):
    """A cycle, on which a value and the same value plus the period are one place."""

    period: float
    start: float  # the lowest value as the column writes them: 0, 1 for months, −180 for longitudes
    is_whole: bool

    role = "cyclic"
    counts_as = 2  # groups round a circle differ in two directions, and with less a small category outweighs them
    title = "Cyclic"
    flag_example = "hour=24"
    flag_help = "a number that wraps around, with its period"
    parameter_name = "period"
    saved_fields: ClassVar[Fields] = {"period": NUMBER, "start": NUMBER, "is_whole": FLAG}

    @classmethod
    def fit(cls, cells: pd.Series, options: KindOptions) -> Self:
        assert options.parameter
        period = options.parameter
        values = to_numbers(cells)
        values = values[~np.isnan(values)]
        if not len(values):
            return cls(period, 0.0, is_whole=False)
        is_whole = period % 1 == 0 and not (values % 1).any()

        # Find where the column's own numbering starts, as in −180 to 180, or 1 to 12.
        start = 0.0
        if -period / 2 <= values.min() < 0 and values.max() <= period / 2:
            start = -(period // 2) if is_whole else -period / 2
        elif is_whole and values.min() >= 1 and period != HOURS and period in (values.max(), MONTHS):
            start = 1.0
        return cls(period, start, is_whole)

    @classmethod
    def offer(cls, cells: pd.Series, written: ColumnFormat) -> Offer | None:
        """Offer a column whose name suggests a cycle, and whose values reach both ends of it."""
        if cells.dtype.kind != "f":
            return None
        words = " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", str(cells.name))).lower()
        if written.kind == "duration":
            return _offer_among(((CLOCK_WORDS, _day_length(cells, written), "times of day"),), words, cells)
        return _offer_among(LIKELY_CYCLES, words, cells)

    @classmethod
    def checked_parameter(cls, cells: pd.Series, written: ColumnFormat, asked: float | None) -> float:
        name = quote(cells.name)
        if cells.dtype.kind == "M" or not _holds_numbers(cells):
            raise InputError(
                f"{name} cannot be cyclic: it holds {'dates' if cells.dtype.kind == 'M' else 'words'}, not numbers. "
                "Give the hour, the month or the weekday as a number in a column of its own."
            )
        if asked is None:
            offer = cls.offer(cells, written)
            if not offer or not offer.parameter:
                raise InputError(f"{name} needs a period to be cyclic. Give one, such as 24 for hours.")
            return offer.parameter
        check_number(f"The period of {name}", asked, *PERIODS)
        if written.kind == "duration" and (asked == HOURS or (written.is_time_of_day and asked == MINUTES_A_DAY)):
            return _day_length(cells, written)
        return float(asked)

    @property
    def width(self) -> int:
        return 2

    def turns(self, values: np.ndarray) -> np.ndarray:
        """Return how far round the cycle each value is, from 0 at its start to under 1."""
        return (values - self.start) % self.period / self.period

    def numbers(self, cells: pd.Series) -> np.ndarray:
        angles = 2 * np.pi * (to_numbers(cells) % self.period) / self.period
        # Rounded, or the sine of half a turn would be a tiny number that z-scores blow up.
        return np.column_stack([np.cos(angles), np.sin(angles)]).round(12)

    def reference_numbers(self, cells: pd.Series) -> np.ndarray:
        """Cut the circle open where it is emptiest. One peak along that line is one peak on the circle."""
        values = to_numbers(cells)
        if self.is_whole:  # each is spread over its unit, so that the ends of the line are not taken for a floor
            values = values + np.arange(len(values)) * GOLDEN_STEP % 1 - 0.5

        # A von Mises kernel density at evenly spaced points of the circle. The lowest is the seam.
        seams = np.arange(SEAMS) / SEAMS
        turns = self.turns(values[~np.isnan(values)])
        density = np.exp(SEAMS / 4 * np.cos(2 * np.pi * (turns[:, None] - seams))).sum(axis=0)
        seam = self.start + self.period * seams[density.argmin()]
        return (seam + (values - seam) % self.period)[:, None]

    def cells_near(self, numbers: np.ndarray, cells: pd.Series) -> np.ndarray:
        values = np.rint(numbers[:, 0]) if self.is_whole else numbers[:, 0]
        return self.start + (values - self.start) % self.period

    def unusual(self, cells: pd.Series) -> dict[str, np.ndarray]:
        values = to_numbers(cells)
        lowest = min(self.start, 0)
        return {"out-of-cycle value": (values < lowest) | (values > lowest + self.period)}

    def drift_edges(self, cells: pd.Series) -> np.ndarray:
        """Cut the turn into arcs of about equal counts. The cosine alone would not tell 06:00 from 18:00."""
        turns = self.turns(to_numbers(cells))
        if np.isnan(turns).all():
            return np.empty(0)
        quantiles = np.nanquantile(turns, np.arange(1, DRIFT_BINS) / DRIFT_BINS)
        return np.unique(quantiles.round(3)) + 1e-4  # the edges are saved, so they are nobody's own values

    def drift_counts(self, cells: pd.Series, edges: np.ndarray | None) -> np.ndarray:
        assert edges is not None
        return counts_in_bins(self.turns(to_numbers(cells)), edges)


def _offer_among(cycles: tuple[tuple[str, float, str], ...], words: str, cells: pd.Series) -> Offer | None:
    if re.search(rf"\b({AMOUNT_WORDS})\b", words):
        return None
    for pattern, period, what in cycles:
        if not re.search(rf"\b({pattern})\b", words):
            continue
        low = cells.min()
        high = cells.max()
        is_one_turn = (low >= 0 and high <= period + 1) or (period == DEGREES and max(-low, high) <= period / 2)
        if is_one_turn and high - low >= MIN_SPAN * period:
            return Offer(f"{what}, which wrap around", float(period))
    return None


def _day_length(durations: pd.Series, written: ColumnFormat) -> float:
    """Return the length of a day in a column of clock times, which were read as durations."""
    is_in_minutes = not written.is_time_of_day and durations.max() <= MINUTES_A_DAY
    return float(MINUTES_A_DAY if is_in_minutes else SECONDS_A_DAY)


def _holds_numbers(cells: pd.Series) -> bool:
    try:
        to_numbers(cells)
    except InputError:
        return False
    return True
