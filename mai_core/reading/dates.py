"""Dates in the usual spellings, and whether the day or the month comes first."""

import re

import numpy as np
import pandas as pd

MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
ZONE = r"(?:Z|UTC|GMT|(?:UTC|GMT)[-+]\d\d?(?::?\d\d)?|[-+]\d\d:?(?:\d\d)?)"
TIME = rf"(?:[ T,]+\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?{ZONE}?)?"
YEAR_LAST = re.compile(rf"(\d{{1,2}})([-/.]) ?(\d{{1,2}})\2 ?(\d{{4}}|\d\d)({TIME})", re.IGNORECASE)
NAMED_OFFSET = re.compile(r"(?:UTC|GMT)([-+])(\d\d?)(?::?(\d\d))?$", re.IGNORECASE)
UNAMBIGUOUS = re.compile(
    rf"(?:\d{{4}}([-/.])\d{{1,2}}\1\d{{1,2}}|(?:19|20)\d\d-(?:0\d|1[012])"
    rf"|(?:[a-z]{{3,9}},? )?(?:\d{{1,2}}(?:st|nd|rd|th|\.)?[- /]?{MONTH}[- /,]*(?:\d{{4}}|\d\d)"
    rf"|{MONTH}[- ](?:\d{{1,2}}(?:st|nd|rd|th)?,? )?\d{{4}})){TIME}",
    re.IGNORECASE,
)


def looks_like_date(text: str) -> bool:
    return bool(YEAR_LAST.fullmatch(text) or UNAMBIGUOUS.fullmatch(text))


def evident_day_first(texts: list[str]) -> bool | None:
    """True or False where some date settles it, such as 25/03/2024; None where none does."""
    matches = [match for text in texts if (match := YEAR_LAST.fullmatch(text))]
    days, months = (sum(int(match[place]) > 12 for match in matches) for place in (1, 3))
    if days or months:
        return days >= months
    return True if any(match[2] == "." for match in matches) else None


def first_ambiguous(texts: list[str]) -> str | None:
    matches = (YEAR_LAST.fullmatch(text) for text in texts)
    return next((match[0] for match in matches if match and int(match[1]) != int(match[3])), None)


def parse_dates(texts: list[str], day_first: bool) -> np.ndarray:
    """UTC times without a zone; NaT for whatever is not a date."""

    def year_first(text: str) -> str | None:
        # GMT+1 is an hour ahead, but the parser would take it in POSIX's sense, for an hour behind.
        text = NAMED_OFFSET.sub(lambda match: f"{match[1]}{match[2]:0>2}:{match[3] or '00'}", text)
        if match := YEAR_LAST.fullmatch(text):
            day, month = (match[1], match[3])[:: 1 if day_first else -1]
            year = match[4] if len(match[4]) == 4 else ("19" if match[4] >= "69" else "20") + match[4]
            return f"{year}-{month:0>2}-{day:0>2}{match[5]}" if int(month) <= 12 else None
        return text if UNAMBIGUOUS.fullmatch(text) else None

    spelled = pd.Series([year_first(text) for text in texts], dtype=object)

    def parsed(part: pd.Series, layout: str) -> np.ndarray:
        moments = pd.to_datetime(part, format=layout, errors="coerce", utc=True)
        return moments.dt.tz_localize(None).to_numpy("datetime64[us]", copy=True)

    dates = parsed(spelled, "ISO8601")
    rest = np.isnat(dates) & spelled.notna().to_numpy()
    if rest.any():
        dates[rest] = parsed(spelled[rest], "mixed")
    return dates
