"""The dates and times of SPSS, Stata and SAS: numbers whose display format says what they count."""

import re
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from mai_core.reading.values.times.durations import SECONDS_A_DAY, duration_text

Conversion = Callable[[pd.Series], pd.Series]

SPSS_EPOCH = np.datetime64("1582-10-14", "us")
EPOCH = np.datetime64("1960-01-01", "us")  # of Stata and SAS
MAX_YEARS = 9_000  # from an epoch; a number past that is a code, and no date
MAX_SECONDS = MAX_YEARS * 365 * SECONDS_A_DAY
WEEKS_A_YEAR = 52  # in Stata, whose last week takes the spare days


def _moments(numbers: pd.Series, seconds_each: float, epoch: np.datetime64 = EPOCH) -> pd.Series:
    """Return the times that lie this many units after the epoch."""
    seconds = numbers.astype(float) * seconds_each
    microseconds = (seconds.where(seconds.abs() < MAX_SECONDS) * 1e6).round()
    return pd.Series(epoch + microseconds.to_numpy().astype("timedelta64[us]"), numbers.index)


def _periods(numbers: pd.Series, months_each: int) -> pd.Series:
    """Return the first days of months, quarters or half-years that are counted from 1960."""
    months = numbers.astype(float) // 1 * months_each
    offsets = months.where(months.abs() < MAX_YEARS * 12).to_numpy().astype("timedelta64[M]")
    return pd.Series((EPOCH.astype("datetime64[M]") + offsets).astype("datetime64[us]"), numbers.index)


def _weeks(numbers: pd.Series) -> pd.Series:
    """Return the first days of Stata's weeks, which start afresh each year."""
    years, weeks = divmod(numbers.astype(float) // 1, WEEKS_A_YEAR)
    return _periods(years, months_each=12) + pd.to_timedelta(7 * weeks, unit="D")


def _durations(numbers: pd.Series) -> pd.Series:
    """Write seconds as the packages show them, such as 25:00:00."""
    texts = {seconds: duration_text(seconds) for seconds in numbers.dropna().unique() if np.isfinite(seconds)}
    return numbers.map(texts).astype("str")


def _times_of_day(numbers: pd.Series, seconds_each: float) -> pd.Series:
    """Write the clock times of moments whose format hides their day."""
    return _durations(numbers * seconds_each % SECONDS_A_DAY)


# The first pattern that fits a format's name decides.
SPSS: dict[str, Conversion] = {
    "[DM]?TIME": _durations,
    "[AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR": partial(_moments, seconds_each=1, epoch=SPSS_EPOCH),
}
SAS: dict[str, Conversion] = {
    "TIME|HHMM|MMSS|HOUR|(?:IS|E|B)8601(?:T[MXZ]|LZ)": _durations,
    "TOD|TIMEAMPM|NLTIME|NLTIMAP": partial(_times_of_day, seconds_each=1),
    "DATETIME|DATEAMPM|MDYAMPM|DT(?:DATE|MONYY|WKDATX|YEAR|YYQC)|NLDATM[A-Z]*|[A-Z]{3}DFDT"
    "|(?:IS|E|B)8601(?:D[TNXZ]|LX)": partial(_moments, seconds_each=1),
    # Three letters before DF name a language, as in EURDFDD. YEAR and the like show one part of a whole date.
    "DATE|NLDATE[A-Z]*|(?:WEEK|WORD)DAT[EX]|(?:DDMMYY|MMDDYY|YYMMDD|YYMM|MMYY|YYQR?)[BCDNPS]?|MONYY|YYMON|JULIAN"
    "|[A-Z]{3}DF(?:DD|DE|DN|DWN|MN|MY|WDX|WKX)|YEAR|QTRR?|MONTH|MONNAME|(?:YY)?WEEK[UVW]|WEEKDAY|DOWNAME|DAY|JULDAY"
    "|MINGUO|NENGO|HDATE|HEBDATE|(?:IS|E|B)8601DA": partial(_moments, seconds_each=SECONDS_A_DAY),
}
STATA: dict[str, Conversion] = {
    "%-?t[cC](?:[hH][hH]|MM|SS|[aA][mM]|[.:_s])+": partial(_times_of_day, seconds_each=0.001),
    "%-?t[cC].*": partial(_moments, seconds_each=0.001),
    "%-?t?d.*": partial(_moments, seconds_each=SECONDS_A_DAY),
    "%-?tw.*": _weeks,
    "%-?tm.*": partial(_periods, months_each=1),
    "%-?tq.*": partial(_periods, months_each=3),
    "%-?th.*": partial(_periods, months_each=6),
}
BY_READER = {"read_sav": SPSS, "read_por": SPSS, "read_dta": STATA, "read_xport": SAS, "read_sas7bdat": SAS}


def time_conversion(reader: str, display_format: str | None) -> Conversion | None:
    """Return what turns a column with this format into dates or durations; None if it holds plain numbers."""
    name = (display_format or "").rstrip("0123456789.")  # without its width and decimals
    if reader != "read_dta":  # only Stata's formats differ by case
        name = name.upper()
    return next((convert for pattern, convert in BY_READER[reader].items() if re.fullmatch(pattern, name)), None)
