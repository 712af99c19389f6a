"""What a kind of column must say about a group of rows and offer to a tree, and the arithmetic that all kinds share.

Every figure is of the cells that have a value. `members` always marks a group among the column's rows.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from mai_core.base.errors import quote
from mai_core.data.dataset import Dataset
from mai_core.explain.intervals import effective_rows
from mai_core.explain.kinds.parts import Bars, Difference, Figure, GridCell, RuleCondition
from mai_core.explain.kinds.sql_column import SqlColumn
from mai_core.explain.wording import quote_whole, readable, share_text, topic_text

MIN_CELL_ROWS = 5  # on which a name, or a figure in a file for others, may rest
ROWS_A_SQUARED_SKEW = 25
MAX_TITLE_LENGTH = 90  # characters, in a sentence
NEARLY_ALL = 0.9  # the share of a group that must have something, for its name to say so with no "mostly"


@dataclass(eq=False)
class Column(ABC):
    """Some rows of one column, ready to be described."""

    name: str
    title: str  # its question, or else its name
    weights: np.ndarray  # the rows' survey weights, or all 1; 0 where the cell has no value
    known: np.ndarray  # whether each cell has a value
    not_asked: np.ndarray | None = field(default=None, kw_only=True)  # the cells that skip logic left blank

    needs_numbers_in_sql: ClassVar[bool] = False  # however the file wrote its cells
    shares_overlap: ClassVar[bool] = False  # whether a row may count in several of its shares

    @classmethod
    @abstractmethod
    def of(cls, dataset: Dataset, name: str, rows: np.ndarray) -> Self:
        """Take these rows of the named column."""

    @abstractmethod
    def difference(self, members: np.ndarray) -> Difference | None:
        """Say how a group that has values differs from the whole table, or return None if nothing may be said."""

    @abstractmethod
    def grid_cell(self, members: np.ndarray, level: str | None) -> GridCell:
        """Sum a group up for the grid of traits. `level` is that of the `Difference` that earned the line."""

    @abstractmethod
    def figures(self, groups: list[np.ndarray]) -> Iterator[Figure]:
        """Yield the column's profile statistics, other than those about its missing values."""

    @abstractmethod
    def bars(self, groups: list[np.ndarray]) -> Bars:
        """Return each group's distribution, for a chart."""

    @abstractmethod
    def conditions(self, rows: np.ndarray) -> Iterator[RuleCondition]:
        """Yield the conditions that a short rule may use. Any cuts are chosen among the values of `rows`."""

    @abstractmethod
    def tree_features(self, rows: np.ndarray, clusters: list[np.ndarray]) -> list["Feature"]:
        """Return the numbers that a tree grown on `rows` may cut. `clusters` mark the largest clusters among them."""

    def map_groups(self) -> tuple[np.ndarray, list[str]] | None:
        """Return each row's colour on a map (−1 if missing) and the colours' names, or None if the cells serve."""
        return None

    def centres(self, members: np.ndarray) -> np.ndarray:
        """Return the profile's figures for how high a group stands, the mean first. Unordered kinds have none."""
        return np.empty(0)

    @property
    def is_two_way(self) -> bool:
        """Whether it has just two levels, so that a trait of one mirrors the trait of the other."""
        return False

    @cached_property
    def everyone(self) -> np.ndarray:
        return np.ones(len(self.known), dtype=bool)

    @property
    def quoted_title(self) -> str:
        return quote(self.title, MAX_TITLE_LENGTH)

    @property
    def heading(self) -> str:
        """What cards, charts and tables call it. Sentences and rules quote its exact title."""
        return readable(self.title)

    def base(self, members: np.ndarray) -> int:
        """Count the group's rows that have a value."""
        return int(np.count_nonzero(self.known & members))

    def was_skipped_by(self, members: np.ndarray) -> bool:
        """Tell whether most of the group's rows were not asked."""
        return self.not_asked is not None and bool(2 * self.not_asked[members].sum() > members.sum())

    def average(self, values: np.ndarray, members: np.ndarray) -> float:
        """Return the group's weighted mean of `values`, or NaN if it has none."""
        weights = self.weights * members
        total = weights.sum()
        return float(np.where(self.known, values, 0) @ weights / total) if total else np.nan

    def effect(self, values: np.ndarray, members: np.ndarray) -> float:
        """Return the group's mean of `values` less everyone's, in standard deviations."""
        offsets = values - self.average(values, self.everyone)
        spread = self.average(offsets**2, self.everyone) ** 0.5 or 1
        effect = self.average(offsets, members) / spread
        return 0.0 if np.isnan(effect) else effect

    def test_value(self, effect: float, members: np.ndarray) -> float:
        """Return the effect in standard errors of a random draw of as many rows.

        With equal weights this is Lebart's test value, as in FactoMineR's `catdes`. Uneven survey weights count as
        fewer rows, inside the group and outside it, each by its own weights.
        """
        inside = self.weights[members]
        outside = self.weights[~members]
        if not inside.any() or not outside.any():
            return 0.0
        # The effect is the difference between the two means, times the share of the weight that is outside.
        outside_share = outside.sum() / self.weights.sum()
        total = self.base(self.everyone)
        variance = (1 / effective_rows(inside) + 1 / effective_rows(outside)) * total / (total - 1)
        return float(effect / outside_share / variance**0.5)

    def is_mean_testable(self, values: np.ndarray, members: np.ndarray) -> bool:
        """Whether the group has enough rows for its mean to be near normal, by Cochran's rule for skewed values."""
        # The whole table's variance and skewness, from its weighted central moments.
        offsets = values - self.average(values, self.everyone)
        squares = offsets * offsets
        variance = self.average(squares, self.everyone)
        sides = [self.weights[members], self.weights[~members]]
        if not variance > 0 or not all(side.any() for side in sides):
            return False
        squared_skew = self.average(squares * offsets, self.everyone) ** 2 / variance**3
        return bool(min(map(effective_rows, sides)) > ROWS_A_SQUARED_SKEW * squared_skew)

    def direction_text(self, level: str | None, is_above: bool) -> str:
        """Say without figures in which direction a group differs, in the column or in one of its levels."""
        if level is not None:
            return f"{self.heading}: {'more' if is_above else 'less'} often {self.level_words(level)}"
        return f"{'Higher' if is_above else 'Lower'} {topic_text(self.title)}"

    def share_tag(self, members: np.ndarray, share: float, what: str, title: str = "") -> str:
        """Name a group after something that is commoner in it than in the table, and say how common.

        `share` is of the group's rows that have a value. A `title` is for words that mean nothing alone.
        """
        if self.not_asked is not None:  # unlike a missing value, such a row is known not to have it
            share *= 1 - self.not_asked[members].mean()
        if share >= NEARLY_ALL:
            words = [title, "is" if title else "", what]
        elif share > 0.5:
            words = [title, "mostly", what]
        else:
            words = [title, "more often", what]
        return " ".join(filter(None, words))

    def counted_rows(self, marked: np.ndarray) -> int:
        """Count the marked rows that enter a figure, which takes a value and a weight above 0."""
        return int(np.count_nonzero(self.weights[marked]))

    def level_words(self, level: str) -> str:
        """Write a level as a reader would say it."""
        return level

    def share_words(self, level: str) -> str:
        """Head a level's share on a card."""
        return f"{self.heading}: {self.level_words(level)}"

    def level_title(self, level: str) -> str:
        """Head a level's line in the grid of traits."""
        return f"{self.heading}: {self.level_words(level)}"

    def base_notes(self, members: np.ndarray) -> tuple[str, str]:
        """Say how many rows the group's figure is of, and the table's. Without missing values, that needs no saying."""
        if self.known.all():
            return "", ""
        return f" (of {self.base(members):,} with a value)", f" (of {self.base(self.everyone):,})"

    def none_has(self, members: np.ndarray, what: str, overall_share: float) -> str:
        """Say that no row of the group has something that a share of the table has."""
        here, everywhere = self.base_notes(members)
        return f"none has {what}{here}, against {share_text(overall_share)}{everywhere}"


def survey_weights(dataset: Dataset, rows: np.ndarray) -> np.ndarray:
    """Return the rows' survey weights, which are all 1 where the table has none."""
    if dataset.row_weights is None:
        return np.ones(len(rows))
    return dataset.row_weights[rows]


def min_rows_to_show(total: int) -> int:
    """Return how many rows a level or a rule needs to be worth showing on a page: five, or fewer in a tiny table."""
    return int(np.clip(total // 8, 2, MIN_CELL_ROWS))


class Question(ABC):
    """A yes/no question about one column. A missing value, or a category that was never seen, answers no."""

    column: Column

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
    def question(self, rows: np.ndarray, threshold: float, missing_go_left: bool) -> Question:
        """Put a cut as a question. The tree sends those of `rows` whose value is at most `threshold` to the left."""
