"""The plain values in which a kind of column gives its answers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

import numpy as np
import pandas as pd

from mai_core.data.columns.summary import cell_text
from mai_core.data.numbers import to_dates
from mai_core.explain.wording import amount_text

FigureKind = Literal["share", "amount", "count"]


@dataclass(eq=False)
class Difference:
    """How a group of rows differs from the whole table in one column."""

    values: np.ndarray  # for every row, the number by which the group was compared
    effect: float  # the group's mean of them less everyone's, in standard deviations
    phrase: str  # for a sentence
    tag: str  # for a name
    level: str | None = None  # the category that it is about, if it is about one
    rows: int | None = None  # on which it rests, if those are fewer than the group's rows with a value
    further: tuple[str, ...] = ()  # other levels that differ in the same direction, where a row can have several


class GridCell(NamedTuple):
    """One group in one line of the grid of traits."""

    effect: float
    text: str


@dataclass(frozen=True)
class AmountStyle:
    """How a column's amounts are written."""

    unit: str = ""
    is_date: bool = False

    is_plain: ClassVar[bool] = True  # whether a spreadsheet can show its values as numbers or dates

    def show(self, value: float, layout: str = "") -> str:
        """Write a value with its unit, or as a date. `layout` is a format for the number."""
        if self.is_date:
            return cell_text(pd.Timestamp(to_dates(value)))
        return amount_text(value, self.unit, layout)


@dataclass(eq=False)
class Figure:
    """One profile statistic, before its significance test and disclosure control."""

    title: str
    kind: FigureKind
    values: np.ndarray  # the whole table's, and then each group's
    effects: np.ndarray  # each group's
    is_testable: np.ndarray | bool = False  # for all groups, or for each
    has_index: bool = True  # whether a group's value over the whole table's means anything
    style: AmountStyle = AmountStyle()
    of_rows: Callable[[], np.ndarray] | None = None  # each row's number, where the figure is their mean


class RuleCondition(NamedTuple):
    """A part of a short rule. A row meets it where `compare(values, value)` is true."""

    text: str
    values: np.ndarray  # NaN for a missing value, which meets no condition
    compare: Callable[[np.ndarray, float], np.ndarray]
    value: float


@dataclass(eq=False)
class Bars:
    """A column's distribution in some groups of rows. It has `places` on an axis, or else `labels`."""

    shares: list[np.ndarray]  # for each group, its share in each bar
    places: np.ndarray | None = None
    labels: list[str] | None = None
