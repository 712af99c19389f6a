"""The century of years that are written with two digits. It never depends on today's date."""

import re
from collections.abc import Iterable

import numpy as np

from mai_core.reading.values.names import name_words

CENTURY = 100
BIRTH_NAME = re.compile(r"birth|\b(?:born|dob|bday|geb|geboren|naissance)\b|geburt|geboorte|nacimiento|nasci")
FUTURE_NAME = re.compile(r"\b(?:expir\w*|exp|due|matur\w*|until|renew\w*|retire\w*|deadline)\b")
# The last year that two digits stand for, unless a column's years run on past it.
LAST_BIRTH_YEAR = 2026
LAST_USUAL_YEAR = 2039
LAST_FUTURE_YEAR = 2068
UNDISPUTED_YEARS = range(LAST_FUTURE_YEAR - CENTURY + 1, LAST_BIRTH_YEAR + 1)  # all three read them alike
MAX_STEP = 10  # between years that belong to one run
MAX_OVERRUN = 5  # a run that passes the last year by more than this lies in the 1900s
ROUNDING = 5  # of a last year that follows a run, since a shared model must not give away the oldest row


def last_year_for(name: str, short_years: Iterable[int]) -> int:
    """Return the last of the hundred years in which a column's two-digit years lie. A run of years is kept whole.

    >>> last_year_for("born", [45, 68, 99, 4]), last_year_for("born", range(20, 60))
    (2026, 2010)
    """
    words = name_words(name)
    last_year = LAST_USUAL_YEAR
    if BIRTH_NAME.search(words):
        last_year = LAST_BIRTH_YEAR
    elif FUTURE_NAME.search(words):
        last_year = LAST_FUTURE_YEAR

    years = 2000 + np.unique(list(short_years))
    runs = np.split(years, np.flatnonzero(np.diff(years) > MAX_STEP) + 1)
    cut_run = next((run for run in runs if len(run) and run[0] <= last_year < run[-1]), None)
    if cut_run is None:
        return last_year
    if cut_run[-1] <= last_year + MAX_OVERRUN:
        return _rounded_down(cut_run[-1] + MAX_STEP)
    wraps_around = cut_run[0] + CENTURY - years[-1] <= MAX_STEP  # so the years show no better place for the cut
    return last_year if wraps_around else _rounded_down(cut_run[0] - ROUNDING - 1)


def _rounded_down(year: int) -> int:
    return int(year - year % ROUNDING)


def full_year(short_year: int, last_year: int) -> int:
    """Return the latest year up to `last_year` that ends in these two digits.

    >>> full_year(26, 2026), full_year(27, 2026)
    (2026, 1927)
    """
    return last_year - (last_year - short_year) % CENTURY
