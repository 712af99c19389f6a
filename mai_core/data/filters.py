"""Which rows take part. A condition is parsed, and never evaluated as code."""

import operator
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mai_core.base.errors import InputError, quote, quote_some
from mai_core.base.records import TEXT, WHOLE, Many, Record
from mai_core.data.levels import to_levels
from mai_core.data.roles import find_column
from mai_core.data.scales import natural_order, places
from mai_core.reading.dates import parse_dates
from mai_core.reading.gaps import spelling_key
from mai_core.reading.numbers import parse_number

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@dataclass(frozen=True)
class Condition:
    column: str
    comparison: str
    value: str

    def __str__(self) -> str:
        return f"{self.column} {self.comparison} {self.value}"

    def holds(self, column: pd.Series, order: Sequence[str] | None) -> np.ndarray:
        """A gap meets no condition."""
        compare = COMPARISONS[self.comparison]
        if column.dtype.kind in "fM":
            return (compare(column, self._amount(column.dtype.kind == "M")) & column.notna()).to_numpy()
        levels = to_levels(column)[1]
        if self.comparison not in ("=", "!=") and not (levels := list(order or natural_order(column) or [])):
            raise InputError(f"{quote(self.column)} has no order, so it cannot take {self.comparison}. Use = or !=.")
        keys = [spelling_key(level) for level in levels]
        if spelling_key(self.value) not in keys:
            raise InputError(
                f"{quote(self.column)} has no value {quote(self.value)}. Use one of {quote_some(levels, 8)}."
            )
        found = places(column, levels)
        return compare(found, keys.index(spelling_key(self.value))) & (found >= 0)

    def _amount(self, is_date: bool) -> Any:
        if is_date and not np.isnat(date := parse_dates([self.value], day_first=True)[0]):
            return date
        if not is_date and (number := parse_number(self.value)):
            return number.with_comma if np.isnan(number.with_point) else number.with_point
        kind = "dates, such as 2024-03-25" if is_date else "numbers"
        raise InputError(f"{quote(self.column)} holds {kind}, and {quote(self.value)} is not one. Compare it with one.")


@dataclass(frozen=True)
class RowFilter:
    conditions: tuple[Condition, ...] = ()
    left_out: tuple[int, ...] = ()  # positions in the whole table

    def __bool__(self) -> bool:
        return bool(self.conditions or self.left_out)

    def also(self, condition: Condition) -> "RowFilter":
        return RowFilter(tuple(dict.fromkeys([*self.conditions, condition])), self.left_out)

    def without(self, rows: Iterable[int]) -> "RowFilter":
        return RowFilter(self.conditions, tuple(sorted({*self.left_out, *map(int, rows)})))


CONDITION = Record("condition", Condition, {"column": TEXT, "comparison": TEXT, "value": TEXT})
ROW_FILTER = Record("row filter", RowFilter, {"conditions": Many(CONDITION, tuple), "left_out": Many(WHOLE, tuple)})


def parse_condition(text: str, names: Iterable[str]) -> Condition:
    """A name or a value may hold a comparison's sign, so each is tried until a column's name stands before it.

    >>> parse_condition("income = >50K", ["income"])
    Condition(column='income', comparison='=', value='>50K')
    """
    listed, signs = list(names), list(re.finditer("!=|<=|>=|==|[=<>]", text))
    if not signs:
        raise InputError(f"{quote(text)} is no condition. Write a column, one of = != < <= > >=, and a value.")
    keys = set(map(spelling_key, listed))
    sign = next((sign for sign in signs if spelling_key(_unquoted(text[: sign.start()])) in keys), signs[0])
    column = find_column(_unquoted(text[: sign.start()]), listed)
    return Condition(column, sign[0].replace("==", "="), _unquoted(text[sign.end() :]))


def _unquoted(text: str) -> str:
    return re.sub(r"""^(['"])(.*)\1$""", r"\2", text.strip())
