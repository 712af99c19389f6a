"""Tests of cyclic times of day, such as 9:30. They are read from their text, which a TIME column gives too."""

from functools import cached_property

import numpy as np

from mai_core.data.dataset import Dataset
from mai_core.data.kinds.cyclic import MINUTES_A_DAY
from mai_core.data.numbers import SECONDS_A_DAY, to_numbers
from mai_core.export.sql.amounts import in_one_turn, number_literal
from mai_core.export.sql.column import QueryColumn
from mai_core.export.sql.stored import BLANKS
from mai_core.reading.values.columns import as_text

DEMAND = "stored as times of day, or as text such as 9:30"
LAYOUT = "^([0-9]{1,2}):([0-9]{2})(?::([0-9]{2}))?$"
# What an hour, a minute and a second count for, by the period.
UNITS: dict[float | None, tuple[int, ...]] = {MINUTES_A_DAY: (60, 1, 0), SECONDS_A_DAY: (3_600, 60, 1)}


def is_clock(dataset: Dataset, name: str) -> bool:
    """Tell whether a column is cyclic, and was written and read as the 24-hour clock is."""
    spec = dataset.shaped_specs[name]
    if spec.role != "cyclic" or spec.parameter not in UNITS:
        return False
    cells = as_text(dataset.source.cells[name])[dataset.repaired[name].notna().to_numpy()].drop_duplicates()
    parts = cells.str.strip(" ").str.extract(LAYOUT).astype(float).fillna({2: 0})
    as_read = to_numbers(dataset.repaired[name])[cells.index]
    return bool(np.array_equal(parts.to_numpy() @ UNITS[spec.parameter], as_read))


class ClockColumn(QueryColumn):
    """A column whose numbers are minutes or seconds from midnight."""

    def has_value(self) -> str:
        is_filled = self.is_none_of(BLANKS | self.common_spellings(self.is_missing))
        digits = f"REPLACE({self.text}, ':', '')"
        is_time = f"({self._padded} LIKE '__:__%' AND {self.dialect.has_only(digits, '0123456789.')})"
        if not self.strays:  # which must pass for missing values, and cannot be named
            self.stop_if(f"{is_filled} AND NOT {is_time}", DEMAND)
        return f"{is_filled} AND {is_time}"

    def compare_on_cycle(self, comparison: str, cut: float, origin: float, period: float) -> str:
        in_turn = in_one_turn(self, self._since_midnight, origin, period)
        return f"CASE WHEN {self.has_value()} THEN {in_turn} END {comparison} {number_literal(cut)}"

    @cached_property
    def _since_midnight(self) -> str:
        """An expression for the time in the units in which the file was read."""
        units = UNITS[self.dataset.specs[self.name].parameter]
        with_seconds = self.dialect.write("{text} || ':00'", text=self._padded)
        fields = [self.dialect.write(f"SUBSTR({{text}}, {start}, 2)", text=with_seconds) for start in (1, 4, 7)]
        terms = [f"{unit} * {self.dialect.as_number(field)}" for unit, field in zip(units, fields, strict=True) if unit]
        return f"({' + '.join(terms)})"

    @property
    def _padded(self) -> str:
        """An expression for the time with two digits for its hour."""
        return self.dialect.write("CASE WHEN {text} LIKE '_:%' THEN '0' || {text} ELSE {text} END", text=self.text)
