"""The numbers by which a tree may cut each kind of column, and the questions that those cuts become."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from mai_core.explain.kinds.cuts import Cuts, date_cuts, round_cuts
from mai_core.explain.kinds.questionnaire import Feature, Question, SqlColumn, quote_whole
from mai_core.explain.wording import GROUPED_FROM

if TYPE_CHECKING:
    from mai_core.explain.kinds.categorical import CategoricalColumn
    from mai_core.explain.kinds.continuous import ContinuousColumn
    from mai_core.explain.kinds.levelled import LevelledColumn
    from mai_core.explain.kinds.ordered import OrderedColumn

_cuts: WeakKeyDictionary[ContinuousColumn, Cuts] = WeakKeyDictionary()  # shared by the folds of a cross-validation


def cuts_of(column: ContinuousColumn) -> Cuts:
    """Return the places at which a question may cut the column."""
    if column not in _cuts:
        _cuts[column] = (date_cuts if column.style.is_date else round_cuts)(column.as_asked.values)
    return _cuts[column]


def cut_text(column: ContinuousColumn, cut: float) -> str:
    """Write a cut with every digit, so that a rule holds as it is printed."""
    return column.style.show(cut, ",.15g" if abs(cut) >= GROUPED_FROM else ".15g")


@dataclass(eq=False)
class CutQuestion(Question):
    """Asks whether a number is below `cut`, or else whether it is at least that."""

    column: ContinuousColumn
    cut: float = math.inf  # below infinity is any number at all
    is_below: bool = True

    def holds(self, rows: np.ndarray) -> np.ndarray:
        values = self.column.values[rows]
        return values < self.cut if self.is_below else values >= self.cut

    @property
    def text(self) -> str:
        if math.isinf(self.cut):
            return f"{self.subject} has a value"
        below, above = ("before", "from") if self.column.style.is_date else ("under", "at least")
        return f"{self.subject} is {below if self.is_below else above} {cut_text(self.column, self.cut)}"

    def sql(self, column: SqlColumn) -> str:
        if math.isinf(self.cut):
            return column.has_value()
        return column.compare("<" if self.is_below else ">=", self.cut)


@dataclass(eq=False)
class AmountFeature(Feature):
    """How many of the column's round cuts each value reaches, so that the tree can cut nowhere else."""

    column: ContinuousColumn

    def values(self, rows: np.ndarray) -> np.ndarray:
        return cuts_of(self.column).bins(self.column.as_asked.values[rows])

    def question(self, rows: np.ndarray, threshold: float, gaps_go_left: bool) -> Question:
        bins = self.values(rows)
        if not (bins > threshold).any():  # the cut parts the values from the gaps
            return CutQuestion(self.column)
        amounts = self.column.as_asked.values[rows]
        cut = cuts_of(self.column).between(amounts[bins <= threshold].max(), amounts[bins > threshold].min())
        assert cut is not None
        return CutQuestion(self.column, cut, is_below=not gaps_go_left)


@dataclass(eq=False)
class LevelQuestion(Question):
    """Asks whether a cell has one of some levels."""

    column: LevelledColumn
    levels: tuple[int, ...]

    def holds(self, rows: np.ndarray) -> np.ndarray:
        return np.isin(self.column.codes[rows], self.levels)

    def after(self, answers: list[tuple[Question, bool]]) -> Question:
        possible = set(range(len(self.column.levels)))
        may_be_a_gap = True
        for earlier, answer in answers:
            if not isinstance(earlier, LevelQuestion) or earlier.column is not self.column:
                continue
            if answer:
                possible &= set(earlier.levels)
                may_be_a_gap = False
            else:
                possible -= set(earlier.levels)
        asked = possible & set(self.levels)
        others = possible - asked
        # A gap must answer no. Where there can be none, the shorter side will do.
        if not may_be_a_gap and 0 < len(others) < len(asked):
            asked = others
        return replace(self, levels=tuple(sorted(asked)))

    @property
    def quoted_levels(self) -> list[str]:
        return [quote_whole(self.column.levels[at]) for at in self.levels]

    @property
    def text(self) -> str:
        return f"{self.subject} is {' or '.join(self.quoted_levels)}"

    def sql(self, column: SqlColumn) -> str:
        wanted = [self.column.levels[at] for at in self.levels]
        # The tree saw a sample, and other rows may spell the same levels in other ways.
        whole = self.column.of(column.dataset, self.column.name, np.arange(len(column.dataset)))
        has_level = np.isin(whole.codes, [at for at, level in enumerate(whole.levels) if level in wanted])
        return column.has_level(has_level, wanted)


@dataclass(eq=False)
class LevelFeature(Feature):
    """A column's levels in one order."""

    column: CategoricalColumn
    places: np.ndarray  # of each level; NaN for one that is never asked about

    def values(self, rows: np.ndarray) -> np.ndarray:
        return np.append(self.places, np.nan)[self.column.codes[rows]]

    def question(self, rows: np.ndarray, threshold: float, gaps_go_left: bool) -> Question:
        left = np.flatnonzero(self.places <= threshold)
        right = np.flatnonzero(self.places > threshold)
        if np.isnan(self.values(rows)).any():
            asked = right if gaps_go_left else left
        else:  # either side would do, so ask about the shorter list, or else the rarer
            asked = min(left, right, key=lambda side: (len(side), self.column.overall[side].sum()))
        return LevelQuestion(self.column, tuple(asked.tolist()))


class RangeQuestion(LevelQuestion):
    """Asks about a run of neighbouring levels, and names a long one by its ends."""

    @property
    def text(self) -> str:
        levels = self.quoted_levels
        is_unbroken = self.levels[-1] - self.levels[0] < len(levels)  # a rare level is left out, and answers no
        if len(levels) > 2 and is_unbroken:
            return f"{self.subject} is {levels[0]} to {levels[-1]}"
        return super().text


@dataclass(eq=False)
class PlaceFeature(Feature):
    """Each cell's place in the order."""

    column: OrderedColumn

    def values(self, rows: np.ndarray) -> np.ndarray:
        return self.column.places.values[rows]

    def question(self, rows: np.ndarray, threshold: float, gaps_go_left: bool) -> Question:
        codes = np.arange(len(self.column.levels))
        is_asked = codes > threshold if gaps_go_left else codes <= threshold
        return RangeQuestion(self.column, tuple(codes[is_asked & self.column.is_listed].tolist()))
