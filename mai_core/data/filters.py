"""Which rows take part. A condition is parsed, and never evaluated as code."""

import operator
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from mai_core.base.errors import InputError, quote, quote_some
from mai_core.base.records import TEXT, WHOLE, Many, Record
from mai_core.data.columns.roles import find_column
from mai_core.data.kinds.ordered import natural_order, places
from mai_core.data.levels import to_levels
from mai_core.reading.table import ColumnFormat
from mai_core.reading.values.missing import spelling_key
from mai_core.reading.values.numbers import parse_number
from mai_core.reading.values.times.dates import parse_dates

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
MAX_QUOTED_LEVELS = 8  # offered in place of a value that the column lacks


@dataclass(frozen=True)
class Condition:
    """A comparison of one column with one value, such as age >= 18."""

    column: str
    comparison: str
    value: str

    def __str__(self) -> str:
        return f"{self.column} {self.comparison} {self.value}"

    def read_like(self, written: ColumnFormat) -> "Condition":
        """Return the condition with a typed date read as its column's are, and written year first.

        >>> Condition("when", "<", "03/01/2024").read_like(ColumnFormat("date", day_first=False)).value
        '2024-03-01'
        """
        if written.kind != "date":
            return self
        date = parse_dates([self.value], written.day_first is not False, written.last_year, written.is_local_time)[0]
        return self if np.isnat(date) else replace(self, value=str(pd.Timestamp(date)).removesuffix(" 00:00:00"))

    def holds(self, column: pd.Series, order: Sequence[str] | None) -> np.ndarray:
        """Mark the rows that meet the condition. A missing value meets none. `order` ranks categories, lowest first."""
        compare = COMPARISONS[self.comparison]
        if column.dtype.kind in "fM":
            amount = self._amount(is_date=column.dtype.kind == "M")
            return (compare(column, amount) & column.notna()).to_numpy()

        _, levels = to_levels(column)
        if self.comparison not in ("=", "!="):
            levels = list(order or natural_order(column) or [])
            if not levels:
                raise InputError(
                    f"{quote(self.column)} has no order, so it cannot take {self.comparison}. Use = or !=."
                )
        keys = [spelling_key(level) for level in levels]
        if spelling_key(self.value) not in keys:
            offered = quote_some(levels, MAX_QUOTED_LEVELS)
            raise InputError(f"{quote(self.column)} has no value {quote(self.value)}. Use one of {offered}.")
        row_places = places(column, levels)
        value_place = keys.index(spelling_key(self.value))
        return compare(row_places, value_place) & (row_places >= 0)

    def _amount(self, is_date: bool) -> Any:
        """Return the value as a date or a number, to match its column."""
        if is_date and not np.isnat(date := parse_dates([self.value], day_first=True)[0]):
            return date
        if not is_date and (number := parse_number(self.value)):
            return number.value
        kind = "dates, such as 2024-03-25" if is_date else "numbers"
        raise InputError(f"{quote(self.column)} holds {kind}, and {quote(self.value)} is not one. Compare it with one.")


@dataclass(frozen=True)
class RowFilter:
    """The conditions that a row must all meet, and the rows that were left out by hand."""

    conditions: tuple[Condition, ...] = ()
    left_out: tuple[int, ...] = ()  # positions in the whole table

    def __bool__(self) -> bool:
        return bool(self.conditions or self.left_out)

    def also(self, condition: Condition) -> "RowFilter":
        """Return this filter with one more condition."""
        return RowFilter(tuple(dict.fromkeys([*self.conditions, condition])), self.left_out)

    def without(self, rows: Iterable[int]) -> "RowFilter":
        """Return this filter with these rows left out too."""
        return RowFilter(self.conditions, tuple(sorted({*self.left_out, *map(int, rows)})))


CONDITION = Record("condition", Condition, {"column": TEXT, "comparison": TEXT, "value": TEXT})
ROW_FILTER = Record("row filter", RowFilter, {"conditions": Many(CONDITION, tuple), "left_out": Many(WHOLE, tuple)})


def parse_condition(text: str, names: Iterable[str]) -> Condition:
    """Parse a column's name, a comparison and a value.

    A name or a value may hold a comparison's sign, so each is tried until a column's name stands before it.

    >>> parse_condition("income = >50K", ["income"])
    Condition(column='income', comparison='=', value='>50K')
    """
    columns = list(names)
    signs = list(re.finditer("!=|<=|>=|==|[=<>]", text))
    if not signs:
        raise InputError(f"{quote(text)} is no condition. Write a column, one of = != < <= > >=, and a value.")
    keys = set(map(spelling_key, columns))
    sign = next((sign for sign in signs if spelling_key(_unquoted(text[: sign.start()])) in keys), signs[0])
    column = find_column(_unquoted(text[: sign.start()]), columns)
    comparison = sign[0].replace("==", "=")
    value = _unquoted(text[sign.end() :])
    return Condition(column, comparison, value)


def _unquoted(text: str) -> str:
    """Strip spaces, and one pair of quotation marks."""
    return re.sub(r"""^(['"])(.*)\1$""", r"\2", text.strip())
