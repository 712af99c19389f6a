"""The ways to sum up one ID's lines, each with the sentence that defines it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from mai_core.base.errors import quote
from mai_core.data.levels import has_level, to_levels
from mai_core.data.logs.moments import DAY
from mai_core.data.logs.steps import Derived, Rolling
from mai_core.data.logs.transactions import Transactions

# The families of columns that share a weight.
VOLUME = "volume"
SIZE = "size"
DAYS = "days"
TIMING = "timing"
SHARES = "shares"  # one family for each column of the log

MEAN_BY_MEASURE = "mean by measure"
LATEST_BY_MEASURE = "latest by measure"

SATURDAY = 5
TIMES_OF_DAY = {"night": (0, 6), "morning": (6, 12), "afternoon": (12, 18), "evening": (18, 24)}  # from, and before


@dataclass(frozen=True)
class Summary:
    """One way to sum up. `name` and `definition` are templates."""

    name: str
    definition: str
    work: Callable[[Transactions, Derived], np.ndarray]  # a number for each owner
    family: str = ""
    is_percent: bool = False
    grows_with_period: bool = False
    picks_line: bool = False  # its number is the position of a line, whose cell is taken as it is


def _by_owner(lines: Transactions, values: pd.Series | np.ndarray, statistic: str) -> np.ndarray:
    """Return a statistic of each owner's values, or a missing value for an owner who has none."""
    grouped = pd.Series(values).groupby(lines.owners)
    return (grouped.sum(min_count=1) if statistic == "sum" else grouped.agg(statistic)).to_numpy()


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return above / np.where(below > 0, below, np.nan)


def _percent(lines: Transactions, is_marked: pd.Series | np.ndarray, is_filled: pd.Series | np.ndarray) -> np.ndarray:
    return _ratio(100 * lines.total(np.asarray(is_marked)), lines.total(np.asarray(is_filled)))


def _days_since(statistic: str, lines: Transactions, _: Derived) -> np.ndarray:
    assert lines.period
    days = _by_owner(lines, lines.moments, statistic).astype(DAY)
    return (np.datetime64(lines.period.last) - days) / np.timedelta64(1, "D")


def _active_days(lines: Transactions, _: Derived) -> np.ndarray:
    return lines.distinct(pd.factorize(lines.moments.dt.floor("D"))[0])


def _weekend(lines: Transactions, _: Derived) -> np.ndarray:
    return _percent(lines, lines.moments.dt.day_of_week >= SATURDAY, lines.moments.notna())


def _time_of_day(lines: Transactions, derived: Derived) -> np.ndarray:
    is_then = lines.moments.dt.hour.between(*TIMES_OF_DAY[derived.value], inclusive="left")
    return _percent(lines, is_then, lines.moments.notna())


def _amount_an_order(lines: Transactions, _: Derived) -> np.ndarray:
    in_orders = np.where(lines.orders >= 0, lines.amounts, np.nan)
    return _ratio(_by_owner(lines, in_orders, "sum"), lines.distinct(lines.orders))


def _of_amounts(statistic: str, lines: Transactions, _: Derived) -> np.ndarray:
    return _by_owner(lines, lines.amounts, statistic)


def _returned(lines: Transactions, _: Derived) -> np.ndarray:
    return _percent(lines, lines.amounts < 0, ~np.isnan(lines.amounts))


def _of_column(statistic: str, lines: Transactions, derived: Derived) -> np.ndarray:
    return _by_owner(lines, lines.column(derived.column), statistic)


def _share(lines: Transactions, derived: Derived) -> np.ndarray:
    codes, levels = to_levels(lines.column(derived.column))
    return _percent(lines, has_level(codes, levels, [derived.value]), codes >= 0)


def _different(lines: Transactions, derived: Derived) -> np.ndarray:
    return lines.distinct(pd.factorize(lines.column(derived.column))[0])


def _latest(lines: Transactions, derived: Derived) -> np.ndarray:
    return lines.latest_with(lines.column(derived.column).notna().to_numpy())


def _commonest(lines: Transactions, derived: Derived) -> np.ndarray:
    codes, _ = pd.factorize(lines.column(derived.column))
    times = pd.Series(codes).groupby([lines.owners, codes]).transform("size").to_numpy() * (codes >= 0)
    most = _by_owner(lines, times, "max")
    return lines.latest_with((times == most[lines.owners]) & (codes >= 0))


def _mean_by_measure(lines: Transactions, derived: Derived) -> np.ndarray:
    return _by_owner(lines, lines.column(derived.column).where(lines.of_measure(derived.value)), "mean")


def _latest_by_measure(lines: Transactions, derived: Derived) -> np.ndarray:
    return lines.latest_with(lines.column(derived.column).notna().to_numpy() & lines.of_measure(derived.value))


SUMMARIES = {
    "days since last": Summary(
        "days since last seen", "the days from the latest {when} to the as-of date", partial(_days_since, "max"), DAYS
    ),
    "days since first": Summary(
        "days since first seen",
        "the days from the earliest {when} to the as-of date",
        partial(_days_since, "min"),
        DAYS,
        grows_with_period=True,
    ),
    "rows": Summary(
        "number of rows", "the number of rows", lambda lines, _: lines.counts, VOLUME, grows_with_period=True
    ),
    "orders": Summary(
        "number of orders",
        "the number of different values of {visit}, returns included",
        lambda lines, _: lines.distinct(lines.orders),
        VOLUME,
        grows_with_period=True,
    ),
    "active days": Summary(
        "active days", "the number of different days in {when}", _active_days, VOLUME, grows_with_period=True
    ),
    "total amount": Summary(
        "total amount", "the sum of {amount}", partial(_of_amounts, "sum"), VOLUME, grows_with_period=True
    ),
    "amount an order": Summary(
        "mean amount per order", "the sum of {amount}, divided by the number of orders", _amount_an_order, SIZE
    ),
    "amount a row": Summary("mean amount per row", "the mean of {amount}", partial(_of_amounts, "mean"), SIZE),
    "returned": Summary(
        "share returned", "the percentage of rows in which {amount} is negative", _returned, is_percent=True
    ),
    "weekend": Summary(
        "share at weekends", "the percentage of dated rows on a Saturday or Sunday", _weekend, TIMING, is_percent=True
    ),
    "time of day": Summary(
        "share in the {value}", "the percentage of dated rows from {hours}", _time_of_day, TIMING, is_percent=True
    ),
    # A person can choose any of those below for a column.
    "mean": Summary("mean {column}", "the mean of {column}", partial(_of_column, "mean")),
    "total": Summary(
        "total {column}", "the sum of {column}", partial(_of_column, "sum"), VOLUME, grows_with_period=True
    ),
    "median": Summary("median {column}", "the median of {column}", partial(_of_column, "median")),
    "lowest": Summary("lowest {column}", "the lowest {column}", partial(_of_column, "min")),
    "highest": Summary("highest {column}", "the highest {column}", partial(_of_column, "max")),
    "shares": Summary(
        "{column}: {value} share",
        "the percentage of the rows with a {column} in which it is {value}",
        _share,
        SHARES,
        is_percent=True,
    ),
    "different": Summary(
        "number of different {column}",
        "the number of different values of {column}",
        _different,
        VOLUME,
        grows_with_period=True,
    ),
    "commonest": Summary(
        "commonest {column}", "the commonest {column}, or the latest in a tie", _commonest, picks_line=True
    ),
    "latest": Summary("{column}", "the latest {column} that is filled in", _latest, picks_line=True),
    MEAN_BY_MEASURE: Summary("", "the mean of {column} in the rows whose {measure} is {value}", _mean_by_measure),
    LATEST_BY_MEASURE: Summary(
        "", "the latest {column} in the rows whose {measure} is {value}", _latest_by_measure, picks_line=True
    ),
}


def definition(derived: Derived, rolling: Rolling) -> str:
    """Say how a column is worked out from one ID's rows, in words that follow "is"."""
    asked = rolling.asked
    start, end = TIMES_OF_DAY.get(derived.value, (0, 0))
    return SUMMARIES[derived.summary].definition.format(
        when=quote(asked.when),
        amount=" × ".join(map(quote, asked.amount)),
        visit=quote(asked.visit),
        measure=quote(asked.measure),
        column=quote(derived.column),
        value=quote(derived.value),
        hours=f"{start}:00 to before {end}:00",
    )
