"""Which rows take part."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from mai_core.base.errors import InputError, quote
from mai_core.base.records import WHOLE, Field, Many, Record
from mai_core.data.columns.roles import find_column
from mai_core.data.conditions import CONDITION, Condition
from mai_core.reading.values.missing import spelling_key
from mai_core.reading.values.numbers import parse_number

HASHED_ROWS = 100


@dataclass(frozen=True)
class Subset:
    """What was added to a filter in order to cluster a selection by itself, so that it can be taken away again."""

    conditions: tuple[Condition, ...] = ()
    left_out: tuple[int, ...] = ()


@dataclass(frozen=True)
class RowFilter:
    """The conditions that a row must all meet, and the rows that were left out by hand."""

    conditions: tuple[Condition, ...] = ()
    left_out: tuple[int, ...] = ()  # positions in the whole table
    subsets: tuple[Subset, ...] = field(default=(), compare=False)  # parts of the above, the innermost last

    def __bool__(self) -> bool:
        return bool(self.conditions or self.left_out)

    def __hash__(self) -> int:
        # A filter is in every cache key, and may leave out a million rows.
        return hash((self.conditions, len(self.left_out), self.left_out[:HASHED_ROWS]))

    def also(self, condition: Condition) -> "RowFilter":
        """Return this filter with one more condition."""
        return replace(self, conditions=tuple(dict.fromkeys([*self.conditions, condition])))

    def without(self, rows: Iterable[int]) -> "RowFilter":
        """Return this filter with these rows left out too."""
        return replace(self, left_out=tuple(sorted({*self.left_out, *map(int, rows)})))

    def within(self, subset: Subset) -> "RowFilter":
        """Return this filter narrowed to a subset, whose conditions and rows must be new to it."""
        left_out = tuple(sorted(self.left_out + subset.left_out))
        return RowFilter(self.conditions + subset.conditions, left_out, (*self.subsets, subset))

    def widened(self) -> "RowFilter":
        """Return this filter without its innermost subset. Whatever was added before or after that stays."""
        *outer, subset = self.subsets
        conditions = tuple(condition for condition in self.conditions if condition not in subset.conditions)
        return RowFilter(conditions, tuple(sorted(set(self.left_out) - set(subset.left_out))), tuple(outer))


ROW_FIELDS = {"conditions": Many(CONDITION, tuple), "left_out": Many(WHOLE, tuple)}
SUBSET = Record("subset", Subset, ROW_FIELDS)
ROW_FILTER = Record("row filter", RowFilter, {**ROW_FIELDS, "subsets": Field(Many(SUBSET, tuple), default=())})


def parse_condition(text: str, names: Iterable[str]) -> Condition:
    """Parse a column's name, a comparison and a value.

    A name or a value may hold a comparison's sign, so each is tried until a column's name stands before it.

    >>> parse_condition("income = >50K", ["income"])
    Condition(column='income', comparison='=', value='>50K')
    """
    columns = list(names)
    signs = list(re.finditer("!=|<=|>=|==|[=<>]", text))
    if not signs:
        raise InputError(f"{quote(text)} is no condition. Write a column, one of “= != < <= > >=”, and a value.")
    keys = set(map(spelling_key, columns))
    sign = next((sign for sign in signs if spelling_key(_unquoted(text[: sign.start()])) in keys), signs[0])
    name = _unquoted(text[: sign.start()])
    if spelling_key(name) not in keys and (not name or parse_number(name)):
        raise InputError(
            f"{quote(text.strip())} does not start with a column. Put its name first in each condition, as in "
            "“age > 30”."
        )
    column = find_column(name, columns)
    comparison = sign[0].replace("==", "=")
    value = _unquoted(text[sign.end() :])
    return Condition(column, comparison, value)


def _unquoted(text: str) -> str:
    """Strip spaces, and one pair of quotation marks."""
    return re.sub(r"""^(['"])(.*)\1$""", r"\2", text.strip())
