"""A rolled-up period, restated so that it can be compared with the clustered one."""

from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pandas as pd

from mai_core.base.errors import InputError, count
from mai_core.data.logs.cleaning import moments_behind
from mai_core.data.logs.ids import Ids
from mai_core.data.logs.rolling import period_note, rolled_up_like
from mai_core.data.logs.steps import Period, Rolling, file_of_table, steps_of
from mai_core.data.logs.summaries import SUMMARIES
from mai_core.reading.table import Table

FIRST_SEEN = "days since first"
LAST_SEEN = "days since last"
DISTINCT = "different"


def like_for_like(table: Table, clustered: Table, earlier: Table | None = None) -> tuple[Table, list[str]]:
    """Return the table with its typed columns restated for the clustered period's length, and notes on what changed.

    An ID that is in the `earlier` period was first seen there. The cells stay as they were rolled up.
    """
    own = steps_of(table).rolling
    fitted = steps_of(clustered).rolling
    if not (own and own.period and fitted and fitted.period):
        return table, []
    ratio = _length(clustered) / _length(table)
    max_days = fitted.period.days - 1  # the clusters know of nobody who was seen longer ago

    restated = {}
    is_scaled = False
    for derived in own.columns:
        column = table.frame[derived.name]
        if derived.summary == FIRST_SEEN:
            restated[derived.name] = _days_since_first(table, derived.name, earlier, max_days)
        elif derived.summary == LAST_SEEN:
            restated[derived.name] = column.clip(upper=max_days)
        elif SUMMARIES[derived.summary].grows_with_period and ratio != 1:
            longer, shorter = (clustered, table) if ratio > 1 else (table, clustered)
            growth = _growth(longer, derived.name, _period(shorter).days) if derived.summary == DISTINCT else 1
            restated[derived.name] = _scaled(column, ratio**growth)
            is_scaled = True

    notes = []
    if is_scaled:
        notes.append(
            f"Totals and counts of the {count(own.period.days, 'day')} from {own.period} were scaled to the "
            f"{fitted.period.days:,} that the clusters were made from."
        )
    outdated = period_note(own.period, fitted)
    kept_notes = [note for note in table.notes if note != outdated]
    return replace(table, frame=table.frame.assign(**restated), notes=kept_notes), notes


def _rolling(table: Table) -> Rolling:
    rolling = steps_of(table).rolling
    assert rolling
    return rolling


def _period(table: Table) -> Period:
    period = _rolling(table).period
    assert period
    return period


def _length(table: Table) -> int:
    """Count the days that a period stands for. In a weekly or monthly log, the last date stands for several."""
    period = _period(table)
    if not set(_rolling(table).asked.columns) <= set(file_of_table(table).frame):  # its log spells them otherwise
        return period.days
    days = np.unique(moments_behind(table).dropna().to_numpy().astype("datetime64[D]"))
    inside = days[(days >= np.datetime64(period.first)) & (days <= np.datetime64(period.last))]
    if len(days) < 2 or not len(inside):
        return period.days
    covered = inside[-1] - inside[0] + np.diff(days).min()
    return max(period.days, int(covered.astype(int)))


def _days_since_first(table: Table, name: str, earlier: Table | None, max_days: int) -> pd.Series:
    """Count from each ID's first line in either period, on the scale of the clustered period."""
    period = _period(table)
    days = table.frame[name]
    known = period
    if earlier is not None and name in earlier.frame:
        per = _rolling(table).asked.per
        before = _period(earlier)
        rows = Ids.of(table, per).rows_in(Ids.of(earlier, per))
        days_between = (date.fromisoformat(period.last) - date.fromisoformat(before.last)).days
        days = np.fmax(days, np.append(earlier.frame[name], np.nan)[rows] + days_between)
        known = Period(min(before.first, period.first), period.last)
    # Where less history is known than the clusters had, those who were there from its start would all look new.
    stretch = max(max_days / max(known.days - 1, 1), 1)
    return (days * stretch).round().clip(upper=max_days)


def _growth(longer: Table, name: str, days: int) -> float:
    """Return the power of the number of lines by which a count of different values grows, from 0 to 1.

    It is measured between the longer period and its own last `days`. Twice the lines seldom bring twice the products.
    """
    rolling = _rolling(longer)
    last = _period(longer).last
    since = date.fromisoformat(last) - timedelta(days=days - 1)
    try:
        recent = rolled_up_like(file_of_table(longer), rolling, last, since.isoformat())
    except InputError:  # no line is that recent
        return 1
    more_lines = rolling.lines / _rolling(recent).lines
    if more_lines <= 1 or not recent.frame[name].sum():
        return 1
    more_values = longer.frame[name].sum() / recent.frame[name].sum()
    return float(np.clip(np.log(more_values) / np.log(more_lines), 0, 1))


def _scaled(column: pd.Series, factor: float) -> pd.Series:
    """Multiply a column. Counts stay whole, and one that was not 0 stays so."""
    scaled = column * factor
    if (column.dropna() % 1).any():
        return scaled
    return np.sign(column) * scaled.abs().round().clip(lower=1)
