"""The `SqlColumn` that questions are given. It passes each test on to the module for the column's kind of cells."""

from functools import cached_property

import numpy as np

from mai_core.explain.kinds.spellings import is_recognisable
from mai_core.export.sql.amounts import Amounts, number_literal
from mai_core.export.sql.dates import Dates
from mai_core.export.sql.mentions import MentionTests
from mai_core.export.sql.stored import StoredColumn
from mai_core.export.sql.ticks import has_tick_answer
from mai_core.export.sql.words import is_word


class QueryColumn(StoredColumn):
    """A stored column that can write every test of `SqlColumn`."""

    @cached_property
    def members(self) -> list["QueryColumn"]:
        """The table's own columns that its tests read."""
        return [self]

    @cached_property
    def _amounts(self) -> Amounts:
        return Amounts(self)

    @cached_property
    def _dates(self) -> Dates:
        return Dates(self)

    @cached_property
    def mention_tests(self) -> MentionTests:
        return MentionTests(self)

    @cached_property
    def _is_recognisable(self) -> np.ndarray:
        return is_recognisable(self.dataset, self.name)

    @property
    def _is_date(self) -> bool:
        return self.as_read.dtype.kind == "M"

    @property
    def amount(self) -> str:
        return self._amounts.value

    def number(self, value: float) -> str:
        return number_literal(value)

    def gap_codes(self) -> list[float]:
        return self._amounts.gap_codes.tolist()

    def has_value(self) -> str:
        return self._dates.has_value() if self._is_date else self._amounts.has_value()

    def compare(self, comparison: str, cut: float) -> str:
        return self._dates.compare(comparison, cut) if self._is_date else self._amounts.compare(comparison, cut)

    def compare_on_cycle(self, comparison: str, cut: float, origin: float, period: float) -> str:
        return self._amounts.compare_on_cycle(comparison, cut, origin, period)

    def clipped(self, low: float, high: float, missing: float) -> str:
        return self._amounts.clipped(low, high, missing)

    def mentions(self, term: str, are_codes: bool, around: set[str]) -> str:
        return self.mention_tests.mentions(term, are_codes, around)

    def has_level(self, kept_rows: np.ndarray, levels: list[str]) -> str:
        # Rows that the filter left out may spell the same levels in further ways.
        cleaned = self.dataset.repaired[self.name]
        rows = cleaned.isin(cleaned.iloc[self.dataset.kept[kept_rows]].unique()).to_numpy()
        if self.written.kind == "tick":
            return has_tick_answer(self, rows)
        rows = rows & self._is_recognisable
        if self._is_date:
            return self._dates.equals(rows)
        if self.as_read.dtype.kind == "f":
            return self._amounts.equals(rows, levels)
        return is_word(self, rows, levels)
