"""A column as the user's database holds it: before any cleaning, and in whatever type its loader chose."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from mai_core.base.errors import quote
from mai_core.data.dataset import Dataset
from mai_core.explain.kinds.base import MIN_CELL_ROWS
from mai_core.explain.kinds.spellings import NO_BREAK_SPACE
from mai_core.export.sql.dialects import SqlDialect
from mai_core.export.sql.names import column_reference
from mai_core.reading.table import ColumnFormat
from mai_core.reading.values.columns import as_text

NEVER = "1 = 0"
ALWAYS = "1 = 1"
BLANKS = {"", "NaN", "nan"}  # a missing value that was loaded as text or as a float


def in_lower_case(words: Iterable[str]) -> set[str]:
    """Return what LOWER may make of the words. SQLite's knows only A to Z."""
    return {form for word in words for form in (word.lower(), word.encode().lower().decode())}


@dataclass(eq=False)
class StoredColumn:
    """A column's cells, their SQL, and the checks that the tests written so far rely on.

    Masks of rows count the file's rows. A test may quote only `common_spellings`, never `spellings`.
    """

    dataset: Dataset
    name: str
    dialect: SqlDialect
    faults: dict[str, str] = field(default_factory=dict)  # tests on which the query stops, each with its message

    @property
    def written(self) -> ColumnFormat:
        return self.dataset.source.formats[self.name]

    @property
    def as_read(self) -> pd.Series:
        """The typed cells, before the user's missing-value codes and merges."""
        return self.dataset.source.frame[self.name]

    @property
    def cells(self) -> pd.Series:
        """The cells as they were written. Those of an option are the joined answers that it came from."""
        return self.dataset.source.cells[self.written.source or self.name]

    @cached_property
    def reference(self) -> str:
        """The column's quoted name."""
        return column_reference(self.dataset.source, self.written.source or self.name, self.dialect)

    @cached_property
    def text(self) -> str:
        """An expression for the cell as trimmed text."""
        return self.dialect.as_text(self.reference)

    @cached_property
    def loose_text(self) -> str:
        """An expression for the cell's `loose_spelling`."""
        spaced = self.replaced(self.text, {NO_BREAK_SPACE: " "})
        return f"LOWER(TRIM({spaced}))"

    @cached_property
    def code(self) -> str:
        """An expression for the cell's text without the zeros that a DECIMAL column adds, as in 7.00."""
        trimmed = "TRIM(TRAILING '.' FROM TRIM(TRAILING '0' FROM {text}))"
        if self.dialect.names_steps:
            trimmed = "RTRIM(RTRIM({text}, '0'), '.')"
        return self.dialect.write(f"CASE WHEN {{text}} LIKE '%.%0' THEN {trimmed} ELSE {{text}} END", text=self.text)

    @cached_property
    def is_missing(self) -> np.ndarray:
        return self.dataset.repaired[self.name].isna().to_numpy()

    def spellings(self, rows: np.ndarray) -> set[str]:
        """Return what `text` gives for the marked rows, where they were loaded as text."""
        return {cell.strip(" ") for cell in as_text(self.cells[rows]).unique()}

    def common_spellings(self, rows: np.ndarray) -> set[str]:
        """Return those of the marked rows' `spellings` that at least five rows have."""
        return self.spellings(rows) & self._common

    @cached_property
    def _common(self) -> set[str]:
        counts = as_text(self.cells).str.strip(" ").value_counts()
        return set(counts.index[counts >= MIN_CELL_ROWS])

    @cached_property
    def strays(self) -> set[str]:
        """The missing values that a test may not quote, such as one person's remark among numbers."""
        return self.spellings(self.is_missing) - self._common - BLANKS

    def listed(self, words: Iterable[str]) -> str:
        """Write words as a list to follow IN."""
        return f"({', '.join(map(self.dialect.string, sorted(words)))})"

    def is_one_of(self, words: set[str]) -> str:
        """Test whether the cell is spelled as one of the words."""
        return f"{self.text} IN {self.listed(words)}" if words else NEVER

    def is_none_of(self, words: set[str]) -> str:
        """Test whether the cell is neither NULL nor spelled as one of the words."""
        return f"{self.text} NOT IN {self.listed(words)}"

    def replaced(self, text: str, swaps: dict[str, str]) -> str:
        """Write an expression with each of some words replaced in turn."""
        for old, new in swaps.items():
            text = f"REPLACE({text}, {self.dialect.string(old)}, {self.dialect.string(new)})"
        return text

    def stop_if(self, test: str, demand: str) -> None:
        """Make the query stop at a row that meets the test, and say what the column must be instead."""
        self.faults[test] = f"{quote(self.name)} must be {demand}, but holds: "
