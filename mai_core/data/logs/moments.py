"""When each line of a log happened."""

import numpy as np
import pandas as pd

from mai_core.base.errors import InputError, quote
from mai_core.data.logs.steps import RollUp
from mai_core.reading.source import read_source
from mai_core.reading.table import ColumnFormat, Table
from mai_core.reading.values.columns import as_text
from mai_core.reading.values.numbered_dates import SERIAL_EPOCH, are_serials

DAY = "datetime64[D]"
SECONDS_A_DAY = 86_400
EPOCH_SECONDS = 6.3e8, 4.2e9  # 1990 to 2103. Each finer unit's range is a thousand times the last, so none overlap
EPOCH_UNITS = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}
TIME_OF_DAY = ColumnFormat("duration", unit="s", is_time_of_day=True)

PLAUSIBLE_DAYS = np.datetime64("1901-01-01"), np.datetime64("2199-12-31")  # others stand for "never" or "not yet"
MAX_PLACEHOLDERS = 3  # different ones
MAX_STRAY_SHARE = 0.01  # of the lines
MIN_STRAY_LINES = 2  # may be strays, however short the log
# A stray is further from all the others than they are from one another, and at least this far.
MIN_DAYS_AFTER = 180
MIN_DAYS_BEFORE = 3_650  # more, since a shop's first years may well be sparse


def epoch_unit(column: pd.Series) -> str | None:
    """Return the unit in which a column of numbers counts from 1970, if it can be taken so.

    >>> epoch_unit(pd.Series([1705147740.0])), epoch_unit(pd.Series([1705147740123.0])), epoch_unit(pd.Series([9.0]))
    ('s', 'ms', None)
    """
    if column.dtype.kind != "f" or column.isna().all():
        return None
    first, last = EPOCH_SECONDS
    typical = column.median()
    return next((unit for unit, in_second in EPOCH_UNITS.items() if first <= typical / in_second <= last), None)


def can_date_lines(column: pd.Series) -> bool:
    """Say whether a column holds dates, times since 1970, or a spreadsheet's counts of days."""
    if column.dtype.kind not in "fM" or column.isna().all():
        return False
    return column.dtype.kind == "M" or bool(epoch_unit(column)) or are_serials(str(column.name), column.dropna())


def line_moments(log: Table, asked: RollUp) -> pd.Series:
    """Return each line's date and time, or a missing value where it has none that can be believed."""
    moments = log.frame[asked.when]
    if not can_date_lines(moments):
        raise InputError(
            f"{quote(asked.when)} was not read as dates. Write them as in 2024-12-31, or choose another column."
        )
    if unit := epoch_unit(moments):
        seconds = moments / EPOCH_UNITS[unit]
        moments = pd.to_datetime(seconds.where(seconds.between(*EPOCH_SECONDS)) // 1, unit="s")
    elif moments.dtype.kind == "f":
        moments = SERIAL_EPOCH + pd.to_timedelta((moments * SECONDS_A_DAY).round(), unit="s")
    if asked.time:
        moments = _at_times_of_day(moments, log, asked.time)
    return moments.mask(_are_strays(moments.to_numpy().astype(DAY))) if asked.rules else moments


def _at_times_of_day(dates: pd.Series, log: Table, name: str) -> pd.Series:
    # Read again, since 9:30 by itself may have been taken for minutes and seconds.
    codes, texts = pd.factorize(as_text(log.cells[name]), use_na_sentinel=False)
    read = read_source(pd.DataFrame({name: texts, "": "."}), like={name: TIME_OF_DAY}, reshape=False).frame[name]
    seconds = read.where(read.between(0, SECONDS_A_DAY, inclusive="left")).to_numpy()[codes]
    if np.isnan(seconds).all():
        raise InputError(f"{quote(name)} holds no times of day. Write them as in 14:30, or choose another column.")
    days = dates.dt.floor("D").astype("datetime64[us]")
    return days + pd.to_timedelta(np.nan_to_num(seconds) // 1, unit="s")


def _are_strays(days: np.ndarray) -> np.ndarray:
    """Mark the days such as 9999-12-31, and the few that lie far outside all the others, such as 2203 for 2023."""
    is_plausible = (days >= PLAUSIBLE_DAYS[0]) & (days <= PLAUSIBLE_DAYS[1])
    if len(np.unique(days[days < PLAUSIBLE_DAYS[0]])) > MAX_PLACEHOLDERS:  # a historian's log
        is_plausible = days <= PLAUSIBLE_DAYS[1]
    if not is_plausible.any():
        return is_plausible
    first = days[is_plausible].min()
    lines = np.bincount((days[is_plausible] - first).astype(int))
    used = np.flatnonzero(lines)
    lines_so_far = np.cumsum(lines[used])
    total = lines_so_far[-1]

    # The bulk of the lines, and then each break between two used days that is too long to belong to it.
    most = min(max(MAX_STRAY_SHARE * total, MIN_STRAY_LINES), (total - 1) // 4)
    start, end = np.searchsorted(lines_so_far, [most + 1, total - most])
    span = used[end] - used[start]
    breaks = np.diff(used)
    before = np.flatnonzero(breaks[:start] > max(span, MIN_DAYS_BEFORE))
    after = np.flatnonzero(breaks[end:] > max(span, MIN_DAYS_AFTER))
    earliest = used[before[-1] + 1] if len(before) else used[0]
    latest = used[end + after[0]] if len(after) else used[-1]
    return ~((days >= first + earliest) & (days <= first + latest))
