"""What a tree's question needs of a column, to write itself as SQL."""

from typing import Protocol

import numpy as np

from mai_core.data.dataset import Dataset


class SqlColumn(Protocol):
    """A column as a query spells it. A question builds its test from these, and so needs no rules of quoting."""

    dataset: Dataset

    @property
    def reference(self) -> str:
        """The column's quoted name."""

    @property
    def text(self) -> str:
        """The cell as trimmed text, whatever its type."""

    @property
    def amount(self) -> str:
        """The cell as a number, even if it is stored as text. It is NULL if missing, but not for a declared code."""

    def number(self, value: float) -> str:
        """Write a number as a literal."""

    def gap_codes(self) -> list[float]:
        """Return the numbers that the user or the file declared to mean no answer."""

    def has_value(self) -> str:
        """Test whether a number or a date has a value."""

    def compare(self, comparison: str, cut: float) -> str:
        """Test whether a number, or a date in days from 1970, is `<` or `>=` the cut."""

    def compare_on_cycle(self, comparison: str, cut: float, origin: float, period: float) -> str:
        """Compare a number with the cut, once whole periods have brought it into the turn that starts at `origin`."""

    def clipped(self, low: float, high: float, missing: float) -> str:
        """Write the number held between two bounds, with `missing` in place of a missing value."""

    def has_level(self, kept_rows: np.ndarray, levels: list[str]) -> str:
        """Test for these levels, in every way in which the marked rows spell them."""

    def mentions(self, term: str, are_codes: bool, around: set[str]) -> str:
        """Test whether a text mentions a term, as `Mentions` defines that and gives the characters around it."""
