"""The table's columns as numbers for a decision tree, and its cuts as yes/no questions about the original cells.

A question is always put so that a gap, or a category that was never seen, answers no.
"""

import math
from dataclasses import dataclass

import numpy as np

from mai_core.base.errors import quote
from mai_core.data.schema import POOLED
from mai_core.explain.columns import Amounts, Kinds, Ranks

MOST_NAMED = 6
MOST_ORDERINGS = 12


@dataclass(eq=False)
class Question:
    """Of a category, whether it is one of `levels`. Of a number, whether it is below `cut`, or else at least that."""

    column: Amounts | Kinds
    levels: tuple[int, ...] = ()
    cut: float = math.inf  # below infinity is any number at all
    is_below: bool = True

    def holds(self, rows: np.ndarray) -> np.ndarray:
        if isinstance(self.column, Kinds):
            return np.isin(self.column.codes[rows], self.levels)
        values = self.column.values[rows]
        return values < self.cut if self.is_below else values >= self.cut

    @property
    def text(self) -> str:
        column, name = self.column, quote(self.column.title, 70)
        if isinstance(column, Kinds):
            listed = [quote(column.levels[at], 30) for at in self.levels]
            if isinstance(column, Ranks) and len(listed) > 2:
                return f"{name} is {listed[0]} to {listed[-1]}"
            more = f" or {len(listed) - MOST_NAMED} more" * (len(listed) > MOST_NAMED)
            return f"{name} is {' or '.join(listed[:MOST_NAMED])}{more}"
        if math.isinf(self.cut):
            return f"{name} has a value"
        words = (("at least", "under"), ("from", "before"))[column.is_date][self.is_below]
        every_digit = ",.15g" if abs(self.cut) >= 10_000 else ".15g"
        return f"{name} is {words} {column.show(self.cut, every_digit)}"


@dataclass(eq=False)
class Feature:
    column: Amounts | Kinds
    by_level: np.ndarray | None = None  # each level's number; NaN for one that is never asked about

    def values(self, rows: np.ndarray) -> np.ndarray:
        if isinstance(self.column, Amounts):  # as ranks, since the tree would round large numbers
            return (self.column.days if self.column.is_date else self.column).ranks[rows]
        assert self.by_level is not None
        return np.append(self.by_level, np.nan)[self.column.codes[rows]]

    def question(self, rows: np.ndarray, threshold: float, gaps_go_left: bool) -> Question:
        """The tree sends those of `rows` whose value is at most `threshold` to the left."""
        column = self.column
        if isinstance(column, Kinds):
            assert self.by_level is not None
            left, right = (np.flatnonzero(side) for side in (self.by_level <= threshold, self.by_level > threshold))
            if not np.isnan(self.values(rows)).any() and not isinstance(column, Ranks):
                gaps_go_left = (len(left), column.overall[left].sum()) > (len(right), column.overall[right].sum())
            return Question(column, tuple((right if gaps_go_left else left).tolist()))
        values, ranks = (column.days if column.is_date else column).values[rows], self.values(rows)
        if not (ranks > threshold).any():
            return Question(column)
        low, high = values[ranks <= threshold].max(), values[ranks > threshold].min()
        return Question(
            column,
            cut=math.ceil((low + high) / 2) if column.is_date else roundest(low, high),
            is_below=not gaps_go_left,
        )


def features_of(columns: list[Amounts | Kinds], labels: np.ndarray, rows: np.ndarray) -> list[Feature]:
    """Categories are put in order of each cluster's share among `rows`, so that one cut can take several at once."""
    clusters, sizes = np.unique(labels[rows], return_counts=True)
    largest, features = clusters[np.argsort(-sizes, kind="stable")[:MOST_ORDERINGS]], []
    for column in columns:
        if isinstance(column, Amounts):
            features.append(Feature(column))
        elif isinstance(column, Ranks):
            features.append(Feature(column, np.arange(len(column.levels), dtype=float)))
        else:
            codes, width = column.codes[rows] + 1, len(column.levels) + 1
            is_asked = column.is_common & (np.array(column.levels) != POOLED)
            for cluster in largest[: 1 if width <= 3 else None]:
                shares = np.bincount(codes, labels[rows] == cluster, width) / np.maximum(
                    np.bincount(codes, None, width), 1
                )
                features.append(Feature(column, np.where(is_asked, shares[1:].argsort().argsort(), np.nan)))
    return features


def roundest(low: float, high: float) -> float:
    """The number with the fewest digits that is above `low` and at most `high`.

    >>> roundest(41.7, 52), roundest(3, 4), roundest(0.121, 0.129)
    (50.0, 4.0, 0.125)
    """
    coarsest = -math.floor(math.log10(max(abs(low), abs(high)))) - 1
    candidates = (
        round(float(value), digits) for digits in range(coarsest, coarsest + 17) for value in ((low + high) / 2, high)
    )
    return next((candidate + 0.0 for candidate in candidates if low < candidate <= high), float(high))
