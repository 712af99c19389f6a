"""The outcome, and the level of it that cards report."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import pandas as pd

from mai_core.base.errors import InputError, quote, quote_some
from mai_core.data.columns.specs import ColumnSpec
from mai_core.data.kinds.categorical import MISSING_LEVEL, POOLED, Categories
from mai_core.data.text.prose import is_prose
from mai_core.reading.values.missing import spelling_key

MAX_NUMERIC_LEVELS = 12  # a column with more distinct numbers holds amounts
MAX_LISTED_LEVELS = 20


class OutcomeChoice(NamedTuple):
    column: str
    level: str | None = None  # None leaves it to the cards

    @classmethod
    def parse(cls, text: str, columns: Sequence[str]) -> "OutcomeChoice":
        """Read COL or COL=LEVEL. Either may hold an "=", so the longest start that names a column is the column.

        >>> [tuple(OutcomeChoice.parse(text, ["pay", "a=b"])) for text in ("pay=<=50K", "a=b", "A=b=1")]
        [('pay', '<=50K'), ('a=b', None), ('A=b', '1')]
        """
        keys = {spelling_key(str(column)) for column in columns}
        if spelling_key(text) in keys or "=" not in text:
            return cls(text)
        signs = [at for at, character in enumerate(text) if character == "="]
        end = max((at for at in signs if spelling_key(text[:at]) in keys), default=signs[0])
        return cls(text[:end], text[end + 1 :].strip())

    def text(self, columns: Sequence[str]) -> str:
        """Write it for `parse`. A space keeps COL=LEVEL from spelling another column's name."""
        if self.level is None:
            return self.column
        plain = f"{self.column}={self.level}"
        return plain if self.parse(plain, columns) == self else f"{self.column}= {self.level}"


def outcome_levels(cells: pd.Series, spec: ColumnSpec) -> list[str]:
    """Return the levels whose share cards can report. Amounts, dates and free text have none."""
    if spec.order:
        return list(spec.order)
    if (cells.dtype.kind in "fM" and cells.nunique() > MAX_NUMERIC_LEVELS) or is_prose(cells):
        return []
    levels = Categories.fit(cells, missing_is_level=False).levels
    return [level for level in levels if level not in (POOLED, MISSING_LEVEL)]


def chosen_level(cells: pd.Series, spec: ColumnSpec) -> str | None:
    """Return the level that the user chose, unless a filter or a repair has since taken it away."""
    if not spec.is_outcome or spec.outcome_level is None:
        return None
    return _matching(spec.outcome_level, outcome_levels(cells, spec))


def checked_level(level: str, cells: pd.Series, spec: ColumnSpec) -> str:
    """Return a typed level in the column's own spelling. Raise if it has no such level."""
    levels = outcome_levels(cells, spec)
    if not levels:
        raise InputError(f"The outcome {quote(cells.name)} has no levels to choose from. Give its name alone.")
    found = _matching(level, levels)
    if found is None:
        raise InputError(
            f"The outcome {quote(cells.name)} has no level {quote(level)}. Choose one of "
            f"{quote_some(levels, MAX_LISTED_LEVELS)}."
        )
    return found


def _matching(wanted: str, levels: list[str]) -> str | None:
    """Find a level by its spelling, or else by its number, so that 1.0 finds 1."""
    by_key = {spelling_key(level): level for level in levels}
    if spelling_key(wanted) in by_key:
        return by_key[spelling_key(wanted)]
    for level in levels:
        with suppress(ValueError):
            if float(level) == float(wanted):
                return level
    return None
