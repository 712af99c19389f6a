"""What a decision tree needs of a column: numbers to cut, and each cut as a yes/no question about the original cells.

A question is always put so that a gap, or a category that was never seen, answers no.
"""

import sys
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Protocol

import numpy as np

from mai_core.base.errors import quote
from mai_core.data.dataset import Dataset

if TYPE_CHECKING:
    from mai_core.explain.kinds.base import Column


def quote_whole(text: str) -> str:
    """Quote a title or an answer at any length. A rule that is cut short cannot be applied."""
    return quote(text, sys.maxsize)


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
        """The cell as a number, even if it is stored as text. It is NULL for a gap, but not for a gap code."""

    def number(self, value: float) -> str:
        """Write a number as a literal."""

    def gap_codes(self) -> list[float]:
        """Return the numbers that the user or the file declared to mean no answer."""

    def has_value(self) -> str:
        """Test whether a number or a date is no gap."""

    def compare(self, comparison: str, cut: float) -> str:
        """Test whether a number, or a date in days from 1970, is `<` or `>=` the cut."""

    def compare_on_cycle(self, comparison: str, cut: float, origin: float, period: float) -> str:
        """Compare a number with the cut, once whole periods have brought it into the turn that starts at `origin`."""

    def clipped(self, low: float, high: float, missing: float) -> str:
        """Write the number held between two bounds, with `missing` in place of a missing value."""

    def has_level(self, kept_rows: np.ndarray, levels: list[str]) -> str:
        """Test for these levels, in every way in which the marked rows spell them."""

    def mentions(self, term: str, separators: str) -> str:
        """Test whether a text mentions a term, as `explain.mentions` defines that."""


class Question(ABC):
    """A yes/no question about one column."""

    column: "Column"

    @abstractmethod
    def holds(self, rows: np.ndarray) -> np.ndarray:
        """Return whether each of these rows answers yes."""

    @property
    @abstractmethod
    def text(self) -> str:
        """The question as a statement, with no question mark."""

    @abstractmethod
    def sql(self, column: SqlColumn) -> str:
        """Write the question as a test of the original cells."""

    def after(self, answers: list[tuple["Question", bool]]) -> "Question":
        """Return a question that parts the rows in the same way, without what the earlier answers rule out."""
        return self

    @property
    def subject(self) -> str:
        return quote_whole(self.column.title)


class Feature(ABC):
    """One number for each row, made from one column, that the tree may cut."""

    @abstractmethod
    def values(self, rows: np.ndarray) -> np.ndarray:
        """Return the number of each of these rows, with NaN for one that must answer no."""

    @abstractmethod
    def question(self, rows: np.ndarray, threshold: float, gaps_go_left: bool) -> Question:
        """Put a cut as a question. The tree sends those of `rows` whose value is at most `threshold` to the left."""
