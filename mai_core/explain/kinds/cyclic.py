"""Describe a number that wraps around by the arc of its cycle in which a group gathers."""

import calendar
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple, Self

import numpy as np

from mai_core.base.errors import quote
from mai_core.data.dataset import Dataset
from mai_core.data.kinds.cyclic import DEGREES, HOURS, MINUTES_A_DAY, MONTHS, Cyclic
from mai_core.data.numbers import SECONDS_A_DAY, to_numbers
from mai_core.explain.kinds.base import Column, Feature, Question, survey_weights
from mai_core.explain.kinds.cuts import Cuts, round_cuts
from mai_core.explain.kinds.parts import AmountStyle, Bars, Difference, Figure, GridCell, RuleCondition
from mai_core.explain.kinds.sql_column import SqlColumn
from mai_core.explain.wording import share_text, tag_text

CLOCKS = (HOURS, MINUTES_A_DAY, SECONDS_A_DAY)
QUARTER_HOURS = 4 * HOURS
USUAL_STEPS = 24  # into which a cycle is cut; an arc is a run of them
DEGREE_STEPS = 36
MAX_WHOLE_STEPS = 31  # a cycle of whole numbers up to this long has a step for each
SECTORS = 6  # profile statistics, and colours of the map
MAX_SINGLE_SECTORS = 7  # steps; a week is shown day by day
LENGTH_COST = 0.1  # of a whole turn, in shares of the group, so that an arc does not trail over nearly empty steps
MIN_GATHERED = 0.3  # length of the mean of the rows' points; rows that are spread more evenly have no typical value


@dataclass(frozen=True)
class CycleStyle(AmountStyle):
    """Writes a place on a cycle as a time of day, a month, an angle or a plain number."""

    period: float = 1.0
    is_month: bool = False

    is_plain = False

    def show(self, value: float, layout: str = "") -> str:
        """Write a value. The layout is ignored, since a place on a cycle has its own.

        >>> CycleStyle(period=24).show(22.5), CycleStyle(period=12, is_month=True).show(11)
        ('22:30', 'November')
        """
        if self.period in CLOCKS:
            minutes = round(value / self.period * MINUTES_A_DAY) % MINUTES_A_DAY
            return f"{minutes // 60:02}:{minutes % 60:02}"
        if self.is_month:
            return calendar.month_name[(round(value) - 1) % MONTHS + 1]
        return f"{value + 0.0:.4g}{'°' if self.period == DEGREES else ''}"


class Arc(NamedTuple):
    """A run of steps, which may pass the end of the cycle."""

    first: int
    length: int


@dataclass(eq=False)
class CyclicColumn(Column):
    """A column of places on a cycle. Its arcs end on round steps, so they give no row's own value away."""

    values: np.ndarray  # as they were read
    cycle: Cyclic
    style: CycleStyle

    needs_numbers_in_sql = True

    @classmethod
    def of(cls, dataset: Dataset, name: str, rows: np.ndarray) -> Self:
        values = to_numbers(dataset.shaped[name].iloc[rows])
        known = ~np.isnan(values)
        cycle = dataset.features.preparation.added[name]
        assert isinstance(cycle, Cyclic)
        is_month = cycle.period == MONTHS and cycle.start == 1 and bool(re.search("mo?nth", name, re.IGNORECASE))
        style = CycleStyle(period=cycle.period, is_month=is_month)
        return cls(name, dataset.titles[name], survey_weights(dataset, rows) * known, known, values, cycle, style)

    # Steps and arcs

    @property
    def has_whole_steps(self) -> bool:
        return self.cycle.is_whole and self.cycle.period <= MAX_WHOLE_STEPS

    @cached_property
    def step_count(self) -> int:
        if self.has_whole_steps:
            return int(self.cycle.period)
        return DEGREE_STEPS if self.cycle.period == DEGREES else USUAL_STEPS

    @cached_property
    def origin(self) -> float:
        """Where the first step starts. Steps of several values start on a round number."""
        return self.cycle.start if self.has_whole_steps else min(self.cycle.start, 0)

    @cached_property
    def steps(self) -> np.ndarray:
        """Each row's step, or NaN for a missing value."""
        exact = (self.values - self.origin) * self.step_count / self.cycle.period
        return np.floor(exact.round(9)) % self.step_count

    def _value_at(self, step: float) -> float:
        return self.origin + step * self.cycle.period / self.step_count

    def _text(self, arc: Arc) -> str:
        first = self.style.show(self._value_at(arc.first))
        last_step = (arc.first + arc.length - 1) % self.step_count
        if not self.has_whole_steps:
            return f"{first} to {self.style.show(self._value_at(last_step + 1))}"
        return first if arc.length == 1 else f"{first} to {self.style.show(self._value_at(last_step))}"

    def _is_within(self, arc: Arc, steps: np.ndarray, _: float = 0) -> np.ndarray:
        """Mark the steps that lie on the arc. The last argument lets it serve as a condition's comparison."""
        return (steps - arc.first) % self.step_count < arc.length

    @cached_property
    def arcs(self) -> dict[str, Arc]:
        """Every arc short of the whole cycle, by its words, the shortest first."""
        count = self.step_count
        arcs = [Arc(first, length) for length in range(1, max(count, 2)) for first in range(count)]
        return {self._text(arc): arc for arc in arcs}

    @cached_property
    def sectors(self) -> list[Arc]:
        """A few arcs that cover the cycle once."""
        count = self.step_count if self.step_count <= MAX_SINGLE_SECTORS else SECTORS
        runs = np.array_split(np.arange(self.step_count), count)
        return [Arc(int(run[0]), len(run)) for run in runs]

    def _step_shares(self, members: np.ndarray) -> np.ndarray:
        counted = members & self.known
        totals = np.bincount(self.steps[counted].astype(int), self.weights[counted], self.step_count)
        return totals / (totals.sum() or 1)

    def telling_arc(self, members: np.ndarray) -> Arc:
        """Find the arc on which the group's share most exceeds the whole table's."""
        # An arc's gain is the sum of its steps', read off a running sum.
        gains = self._step_shares(members) - self._step_shares(self.everyone) - LENGTH_COST / self.step_count
        running = np.append(0, np.cumsum(np.tile(gains, 2)))  # twice round, for the arcs that pass the end
        return max(self.arcs.values(), key=lambda arc: running[arc.first + arc.length] - running[arc.first])

    # Directions

    @cached_property
    def points(self) -> np.ndarray:
        """Each row's place on the unit circle, as a complex number."""
        return np.exp(2j * np.pi * np.nan_to_num(self.cycle.turns(self.values)))

    def _mean_point(self, members: np.ndarray) -> complex:
        return complex(self.average(self.points.real, members), self.average(self.points.imag, members))

    def _towards(self, members: np.ndarray) -> np.ndarray:
        """Return how far each row lies in the direction in which the group differs from the whole table."""
        direction = np.angle(np.nan_to_num(self._mean_point(members) - self._mean_point(self.everyone)))
        return (self.points * np.exp(-1j * direction)).real

    def typical(self, members: np.ndarray) -> float:
        """Return the group's circular mean to the nearest step, or NaN if its rows do not gather anywhere."""
        mean = self._mean_point(members)
        if not abs(mean) >= MIN_GATHERED:
            return np.nan
        # Turn the mean's angle back into a value, and round that to a step.
        value = self.cycle.start + np.angle(mean) / (2 * np.pi) * self.cycle.period
        step = round((value - self.origin) * self.step_count / self.cycle.period)
        return self._value_at(step % self.step_count)

    # What every kind says

    def difference(self, members: np.ndarray) -> Difference | None:
        arc = self.telling_arc(members)
        is_within = self._is_within(arc, self.steps)
        inside = self.average(is_within, members)
        overall = self.average(is_within, self.everyone)
        if not inside > overall:
            return None
        words = self._text(arc)
        here, everywhere = self.base_notes(members)
        phrase = (
            f"{share_text(inside)} with {self.quoted_title} {words}{here}, against {share_text(overall)}{everywhere}"
        )
        # The best of so many arcs would often look notable by chance, so the effect is that of a direction.
        towards = self._towards(members)
        tag = self.share_tag(members, inside, words, tag_text(self.title))
        rows = self.counted_rows(is_within & members)
        return Difference(towards, self.effect(towards, members), phrase, tag, words, rows)

    def grid_cell(self, members: np.ndarray, level: str | None) -> GridCell:
        is_within = self._is_within(self.arcs[level or ""], self.steps)
        text = share_text(self.average(is_within, members)) if self.base(members) else ""
        return GridCell(self.effect(is_within, members), text)

    def figures(self, groups: list[np.ndarray]) -> Iterator[Figure]:
        sides = [self.everyone, *groups]
        typical = np.array([self.typical(members) for members in sides])
        # No place on a cycle is above or below another, so the statistic is not shaded.
        yield Figure("Typical", "amount", typical, np.zeros(len(groups)), has_index=False, style=self.style)
        for sector in self.sectors:
            has = partial(self._is_within, sector, self.steps)
            is_within = has()
            shares = np.array([self.average(is_within, members) for members in sides])
            effects = np.array([self.effect(is_within, members) for members in groups])
            yield Figure(self._text(sector), "share", shares, effects, of_rows=has)

    def bars(self, groups: list[np.ndarray]) -> Bars:
        labels = [self.style.show(self._value_at(step)) for step in range(self.step_count)]
        return Bars([self._step_shares(members) for members in groups], labels=labels)

    def map_groups(self) -> tuple[np.ndarray, list[str]]:
        codes = np.full(len(self.values), -1)
        for at, sector in enumerate(self.sectors):
            codes[self._is_within(sector, self.steps)] = at
        return codes, [self._text(sector) for sector in self.sectors]

    def conditions(self, rows: np.ndarray) -> Iterator[RuleCondition]:
        for words, arc in self.arcs.items():
            yield RuleCondition(f"{quote(self.title)} is {words}", self.steps, partial(self._is_within, arc), 0)

    def tree_features(self, rows: np.ndarray, clusters: list[np.ndarray]) -> list[Feature]:
        """Open the cycle where each cluster's arc starts, so that one cut can take the whole arc."""
        seams = {self._value_at(0)}
        for in_cluster in clusters:
            members = np.zeros(len(self.values), dtype=bool)
            members[rows[in_cluster]] = True
            seams.add(float(f"{self._value_at(self.telling_arc(members).first):.6g}"))
        return [ArcFeature(self, seam) for seam in sorted(seams)]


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
        elif period in CLOCKS:
            counts = [HOURS, QUARTER_HOURS]
        else:
            return round_cuts(in_one_turn(column))
        return Cuts.among([column.origin + np.arange(count) * period / count for count in counts])

    def values(self, rows: np.ndarray) -> np.ndarray:
        values = in_one_turn(self.column)[rows]
        return self._cuts.bins(values) + np.where(values < self.seam, len(self._cuts.places) + 1, 0)

    def question(self, rows: np.ndarray, threshold: float, missing_go_left: bool) -> Question:
        bins = self.values(rows)
        if not (bins > threshold).any():  # the cut parts the values from the missing values
            return ArcQuestion(self.column)
        values = in_one_turn(self.column)[rows]
        last_left = values[np.where(bins <= threshold, bins, -np.inf).argmax()]
        first_right = values[np.where(bins > threshold, bins, np.inf).argmin()]
        cut = self._cuts.between(last_left, first_right)
        if cut is None:  # the cycle's end lies between them
            cut = self.column.origin
        if missing_go_left:
            return ArcQuestion(self.column, cut, self.seam)
        return ArcQuestion(self.column, self.seam, cut)
