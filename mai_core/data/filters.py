"""Which rows take part."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from mai_core.base.errors import InputError, quote
from mai_core.base.records import WHOLE, Many, Record
from mai_core.data.columns.roles import find_column
from mai_core.data.conditions import CONDITION, Condition
from mai_core.reading.values.missing import spelling_key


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
