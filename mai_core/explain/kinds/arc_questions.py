"""How a tree cuts a cyclic column, and the questions about arcs that those cuts become."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from mai_core.data.kinds.cyclic import HOURS, MINUTES_A_DAY
from mai_core.data.numbers import SECONDS_A_DAY
from mai_core.explain.kinds.cuts import Cuts, round_cuts
from mai_core.explain.kinds.questionnaire import Feature, Question, SqlColumn

if TYPE_CHECKING:
    from mai_core.explain.kinds.cyclic import CyclicColumn

QUARTER_HOURS = 4 * HOURS


def in_one_turn(column: CyclicColumn) -> np.ndarray:
    """Return the values less any whole periods, so that hour 26 is hour 2. It is the query's own arithmetic."""
    period = column.cycle.period
    return column.values - period * np.floor((column.values - column.origin) / period)


@dataclass(eq=False)
class ArcQuestion(Question):
    """Asks whether a value is from `start` to before `end`. If `end` is the lower, the arc passes the cycle's end."""

    column: CyclicColumn
    start: float = -math.inf  # with no ends, it asks for any value at all
    end: float = math.inf

    @property
    def wraps(self) -> bool:
        return self.end < self.start

    def holds(self, rows: np.ndarray) -> np.ndarray:
        values = in_one_turn(self.column)[rows]
        is_from_start = values >= self.start
        is_before_end = values < self.end
        return is_from_start | is_before_end if self.wraps else is_from_start & is_before_end

    @property
    def text(self) -> str:
        if math.isinf(self.end):
            return f"{self.subject} has a value"
        show = self.column.style.show
        return f"{self.subject} is from {show(self.start)} to before {show(self.end)}"

    def sql(self, column: SqlColumn) -> str:
        if math.isinf(self.end):
            return column.has_value()
        joiner = "OR" if self.wraps else "AND"
        turn = self.column.origin, self.column.cycle.period
        is_from_start = column.compare_on_cycle(">=", self.start, *turn)
        is_before_end = column.compare_on_cycle("<", self.end, *turn)
        return f"({is_from_start} {joiner} {is_before_end})"


@dataclass(eq=False)
class ArcFeature(Feature):
    """How many round cuts each value has passed, once round the cycle from a seam."""

    column: CyclicColumn
    seam: float

    @cached_property
    def _cuts(self) -> Cuts:
        column = self.column
        period = column.cycle.period
        if column.has_whole_steps:
            counts = [column.step_count]
        elif period in (HOURS, MINUTES_A_DAY, SECONDS_A_DAY):
            counts = [HOURS, QUARTER_HOURS]
        else:
            return round_cuts(in_one_turn(column))
        return Cuts.among([column.origin + np.arange(count) * period / count for count in counts])

    def values(self, rows: np.ndarray) -> np.ndarray:
        values = in_one_turn(self.column)[rows]
        return self._cuts.bins(values) + np.where(values < self.seam, len(self._cuts.places) + 1, 0)

    def question(self, rows: np.ndarray, threshold: float, gaps_go_left: bool) -> Question:
        bins = self.values(rows)
        if not (bins > threshold).any():  # the cut parts the values from the gaps
            return ArcQuestion(self.column)
        values = in_one_turn(self.column)[rows]
        last_left = values[np.where(bins <= threshold, bins, -np.inf).argmax()]
        first_right = values[np.where(bins > threshold, bins, np.inf).argmin()]
        cut = self._cuts.between(last_left, first_right)
        if cut is None:  # the cycle's end lies between them
            cut = self.column.origin
        if gaps_go_left:
            return ArcQuestion(self.column, cut, self.seam)
        return ArcQuestion(self.column, self.seam, cut)
