"""Dates in the usual spellings, and whether the day or the month comes first."""

import re

import numpy as np
import pandas as pd

from mai_core.reading.values.times.centuries import full_year
from mai_core.reading.values.times.month_names import LOOKALIKE, in_english

MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
ZONE = r"(?:Z|UTC|GMT|(?:UTC|GMT)[-+]\d\d?(?::?\d\d)?|[-+]\d\d:?(?:\d\d)?)"
TIME = rf"(?:[ T,]+\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?{ZONE}?)?"
# Its groups: a day or month, the mark between the parts, a month or day, the year and the time.
YEAR_LAST = re.compile(rf"(\d{{1,2}})([-/.]) ?(\d{{1,2}})\2 ?(\d{{4}}|\d\d)({TIME})", re.IGNORECASE)
NAMED_OFFSET = re.compile(r"(?:UTC|GMT)([-+])(\d\d?)(?::?(\d\d))?$", re.IGNORECASE)
# Its groups: the end of a time, and its zone.
ZONED_TIME = re.compile(rf"(\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?) ?({ZONE})$", re.IGNORECASE)
# The year comes first, or the month is named.
UNAMBIGUOUS = re.compile(
    rf"(?:\d{{4}}([-/.])\d{{1,2}}\1\d{{1,2}}|(?:19|20)\d\d-(?:0\d|1[012])"
    rf"|(?:[a-z]{{3,9}},? )?(?:\d{{1,2}}(?:st|nd|rd|th|\.)?[- /]?{MONTH}[- /,]*(?:\d{{4}}|\d\d)"
    rf"|{MONTH}[- ](?:\d{{1,2}}(?:st|nd|rd|th)?,? )?\d{{4}})){TIME}",
    re.IGNORECASE,
)
# Its groups: the day and the month's name, a year of two digits, and the time.
NAMED_SHORT_YEAR = re.compile(rf"(.*\d(?:st|nd|rd|th|\.)?[- /]?{MONTH}[- /,]*)(\d\d)({TIME})", re.IGNORECASE)
QUARTER = re.compile(r"((?:19|20)\d\d)[-/ ]?Q([1-4])|Q([1-4])[-/ ]?((?:19|20)\d\d)", re.IGNORECASE)
# Its groups run from the year to the second. It could be an amount too, so only a whole column can tell.
COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:[T ]?(\d\d)(\d\d)(\d\d))?(?:\.0)?")
MONTHS = 12
MONTHS_A_QUARTER = 3
MIN_MONTHLY_DATES = 3
# The last years that two digits stand for, where a column's format names none.
LAST_YEAR_IN_DIGITS = 2068  # as in 02/07/68
LAST_YEAR_BY_NAME = 2076  # as in 02-Jul-76


def looks_like_date(text: str) -> bool:
    """Say whether a cell is spelled like a date. The date need not exist."""
    return bool(YEAR_LAST.fullmatch(text) or QUARTER.fullmatch(text) or UNAMBIGUOUS.fullmatch(in_english(text)))


def are_lookalikes(texts: list[str]) -> bool:
    """Say whether all that looks like a date here is a word and a number, such as "Set 2021"."""
    return all(LOOKALIKE.fullmatch(text) for text in texts if looks_like_date(text))


def evident_day_first(texts: list[str]) -> bool | None:
    """Say whether the day comes first, where some date such as 25/03/2024 settles it; return None where none does."""
    matches = [match for text in texts if (match := YEAR_LAST.fullmatch(text))]
    day_first_votes = sum(int(match[1]) > MONTHS for match in matches)
    month_first_votes = sum(int(match[3]) > MONTHS for match in matches)
    if day_first_votes or month_first_votes:
        return day_first_votes >= month_first_votes
    if any(match[2] == "." for match in matches):  # those who write dates with points put the day first
        return True
    return None


def look_monthly(texts: list[str]) -> bool:
    """Say whether dates fall on one day of several months if the month is first, and else all in one month.

    A run of days in one month of one year is as likely, so there the day must be the first, and have no time.

    >>> look_monthly(["01/01/2024", "02/01/2024", "03/01/2024"]), look_monthly(["1/5/24", "2/5/24", "3/5/24"])
    (True, False)
    """
    matches = [match for text in texts if (match := YEAR_LAST.fullmatch(text))]
    firsts = {int(match[1]) for match in matches}
    seconds = {int(match[3]) for match in matches}
    years = {match[4] for match in matches}
    times = {match[5] for match in matches}
    if len(firsts) < MIN_MONTHLY_DATES or len(seconds) > 1:
        return False
    return len(years) > 1 or (seconds == {1} and len(times) == 1)


def short_years(texts: list[str]) -> set[int]:
    """Return the years that are written with two digits."""
    years = set()
    for text in texts:
        if match := YEAR_LAST.fullmatch(text):
            if len(match[4]) == 2:
                years.add(int(match[4]))
        elif not text[:4].isdecimal() and (match := NAMED_SHORT_YEAR.fullmatch(in_english(text))):
            years.add(int(match[2]))
    return years


def first_ambiguous(texts: list[str]) -> str | None:
    """Return the first date that would change if its day and month were swapped."""
    matches = (YEAR_LAST.fullmatch(text) for text in texts)
    return next((match[0] for match in matches if match and int(match[1]) != int(match[3])), None)


def parse_dates(
    texts: list[str], day_first: bool, last_year: int | None = None, is_local_time: bool = False
) -> np.ndarray:
    """Return times without a zone, and NaT for whatever is not a date. Two-digit years end at `last_year`.

    A time with a zone is moved to UTC, unless `is_local_time` keeps its clock as written.
    """
    if is_local_time:
        texts = pd.Series(texts, dtype="str").str.replace(f"(?i){ZONED_TIME.pattern}", r"\1", regex=True).tolist()
    spelled = pd.Series([_unambiguous(text, day_first, last_year) for text in texts], dtype=object)
    # The ISO parser is much the quicker, so the general one gets only what it leaves.
    dates = _parsed(spelled, "ISO8601")
    rest = np.isnat(dates) & spelled.notna().to_numpy()
    if rest.any():
        dates[rest] = _parsed(spelled[rest], "mixed")
    return dates


def _unambiguous(text: str, day_first: bool, last_year: int | None) -> str | None:
    """Respell a date so that pandas can read it in one way only; return None if it is no date."""
    # GMT+1 is an hour ahead, but the parser would take it in POSIX's sense, for an hour behind.
    text = NAMED_OFFSET.sub(lambda match: f"{match[1]}{match[2]:0>2}:{match[3] or '00'}", text)
    match = YEAR_LAST.fullmatch(text)
    if match is None:
        return _without_day_order(text, last_year or LAST_YEAR_BY_NAME)
    first, _, second, year, time = match.groups()
    day = first if day_first else second
    month = second if day_first else first
    if int(month) > MONTHS:
        return None
    if len(year) == 2:
        year = full_year(int(year), last_year or LAST_YEAR_IN_DIGITS)
    return f"{year}-{month:0>2}-{day:0>2}{time}"


def _without_day_order(text: str, last_year: int) -> str | None:
    """Respell a date in which the day cannot be taken for the month; return None if it is no date."""
    if match := COMPACT.fullmatch(text):
        year, month, day, hour, minute, second = match.groups("00")
        # The general parser would swap the day with a month that cannot be.
        return f"{year}-{month}-{day} {hour}:{minute}:{second}" if int(month) <= MONTHS else None
    if match := QUARTER.fullmatch(text):
        year = match[1] or match[4]
        quarters_before = int(match[2] or match[3]) - 1
        return f"{year}-{quarters_before * MONTHS_A_QUARTER + 1:02}-01"
    text = in_english(text)
    if not UNAMBIGUOUS.fullmatch(text):
        return None
    if match := NAMED_SHORT_YEAR.fullmatch(text):  # the general parser would choose the century by today's date
        return f"{match[1]}{full_year(int(match[2]), last_year)}{match[3]}"
    return text


def _parsed(texts: pd.Series, layout: str) -> np.ndarray:
    """Parse with one of pandas' layouts, into an array that can be written to."""
    moments = pd.to_datetime(texts, format=layout, errors="coerce", utc=True)
    return moments.dt.tz_localize(None).to_numpy("datetime64[us]", copy=True)
