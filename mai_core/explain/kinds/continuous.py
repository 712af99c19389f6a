"""Describe amounts and dates by their medians, and ask about them by a cut."""

import math
import operator
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd

from mai_core.base.errors import quote
from mai_core.data.dataset import Dataset
from mai_core.data.numbers import to_dates, to_numbers
from mai_core.explain.kinds.base import Column, Feature, Question, survey_weights
from mai_core.explain.kinds.cuts import Cuts, date_cuts, round_cuts
from mai_core.explain.kinds.parts import AmountStyle, Bars, Difference, Figure, GridCell, RuleCondition
from mai_core.explain.kinds.sql_column import SqlColumn
from mai_core.explain.wording import GROUPED_FROM, is_count, subject_text, tag_text, without_unit

RULE_QUANTILES = np.linspace(0, 1, 51)  # a short rule may cut once between each two
CHARTED_QUANTILES = [0.005, 0.995]  # values beyond these join the outer bars, so that they cannot squeeze the rest
BARS = 18
MEAN = "Mean"


@dataclass(eq=False)
class ContinuousColumn(Column):
    """A column of amounts, or of dates as days from 1970."""

    values: np.ndarray
    style: AmountStyle = AmountStyle()

    needs_numbers_in_sql = True

    @classmethod
    def of(cls, dataset: Dataset, name: str, rows: np.ndarray) -> Self:
        cells = dataset.shaped[name].iloc[rows]
        values = to_numbers(cells)
        known = ~np.isnan(values)
        style = AmountStyle(dataset.source.formats[name].unit, is_date=cells.dtype.kind == "M")
        return cls(name, dataset.titles[name], survey_weights(dataset, rows) * known, known, values, style)

    @cached_property
    def ranks(self) -> np.ndarray:
        """The values' ranks. Groups are compared by these, so that one extreme value cannot make a trait."""
        return pd.Series(self.values).rank().to_numpy()

    @cached_property
    def overall_median(self) -> float:
        return self.median(self.everyone)

    @cached_property
    def overall_mean(self) -> float:
        return self.average(self.values, self.everyone)

    @cached_property
    def as_asked(self) -> "ContinuousColumn":
        """The column as rules and questions see it, in which dates have no time of day."""
        if self.style.is_date:
            return replace(self, values=np.floor(self.values))
        return self

    @cached_property
    def cuts(self) -> Cuts:
        """The places at which a question may cut the column."""
        return (date_cuts if self.style.is_date else round_cuts)(self.as_asked.values)

    def median(self, members: np.ndarray) -> float:
        """Return the group's weighted median, or NaN if it has no value."""
        counted = members & (self.weights > 0)
        values = self.values[counted]
        weights = self.weights[counted]
        if not len(values):
            return np.nan
        if (weights == weights[0]).all():
            values.sort()  # for a small group, several times quicker than `np.median`
            return float(values[(len(values) - 1) // 2] + values[len(values) // 2]) / 2
        return float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))

    def difference(self, members: np.ndarray) -> Difference | None:
        effect = self.effect(self.ranks, members)
        topic = tag_text(without_unit(self.title))
        has_some = self.values != 0
        starts_at_zero = not self.style.is_date and np.nanmin(self.values) == 0
        if starts_at_zero and not has_some[members & self.known].any():
            phrase = self.none_has(members, f"any {self.quoted_title}", self.average(has_some, self.everyone))
            return Difference(self.ranks, effect, phrase, f"no {topic}", rows=self.counted_rows(has_some))

        show = self.style.show
        mean, median = self.centres(members)
        if (median - self.overall_median) * effect > 0 and show(median) != show(self.overall_median):
            measure, inside, overall = "median", median, self.overall_median
        elif (mean - self.overall_mean) * effect > 0:
            measure, inside, overall = "mean", mean, self.overall_mean
        else:
            return None  # no figure of the profile bears the ranks out
        words = self._direction_words(effect > 0)
        here, everywhere = self.base_notes(members)
        figures = f"{measure} {show(inside)}{here} against {show(overall)}{everywhere}"
        adjective, rows = self.direction_tag(members, effect > 0, *words)
        phrase = f"{words[0]} {self.quoted_title}, {figures}"
        return Difference(self.ranks, effect, phrase, f"{adjective} {topic}", rows=rows)

    def centres(self, members: np.ndarray) -> np.ndarray:
        return np.array([self.average(self.values, members), self.median(members)])

    def direction_tag(
        self, members: np.ndarray, is_above: bool, comparative: str, adjective: str
    ) -> tuple[str, int | None]:
        """Return the words for a group whose mean or median differs in this direction, and its `Difference.rows`.

        The adjective, such as "high", takes both figures. With only one of them, the group is merely "higher".
        """
        sign = 1 if is_above else -1
        mean, median = self.centres(members)
        if sign * (mean - self.overall_mean) <= 0:
            return f"{comparative} median", None
        median_lead = sign * (median - self.overall_median)
        if median_lead > 0 or sign * median == np.nanmax(sign * self.values):  # as a median of 0 in a count
            return adjective, None
        rows_beyond = self.counted_rows(members & (sign * (self.values - self.overall_median) > 0))
        return comparative if median_lead == 0 else f"{comparative} mean", rows_beyond

    def _direction_words(self, is_above: bool) -> tuple[str, str]:
        """Return the word for a sentence, and the word for a name."""
        if self.style.is_date:
            return ("later", "late") if is_above else ("earlier", "early")
        return ("higher", "high") if is_above else ("lower", "low")

    def grid_cell(self, members: np.ndarray, level: str | None) -> GridCell:
        median = self.median(members)
        text = "" if np.isnan(median) else self.style.show(median)
        return GridCell(self.effect(self.ranks, members), text)

    def figures(self, groups: list[np.ndarray]) -> Iterator[Figure]:
        has_index = not self.style.is_date and not (self.values < 0).any()
        medians = [self.median(members) for members in [self.everyone, *groups]]
        means = [self.average(self.values, members) for members in [self.everyone, *groups]]
        by_rank = np.array([self.effect(self.ranks, members) for members in groups])
        by_value = np.array([self.effect(self.values, members) for members in groups])
        is_testable = np.array([self.is_mean_testable(self.values, members) for members in groups], dtype=bool)
        yield Figure("Median", "amount", np.array(medians), by_rank, True, has_index, self.style)
        yield Figure(MEAN, "amount", np.array(means), by_value, is_testable, has_index, self.style, lambda: self.values)

    def direction_text(self, level: str | None, is_above: bool) -> str:
        comparative = self._direction_words(is_above)[0].capitalize()
        if is_count(self.title) and not self.style.is_date:
            comparative = "More" if is_above else "Fewer"
        return f"{comparative} {subject_text(self.title)}"

    def bars(self, groups: list[np.ndarray]) -> Bars:
        low, high = np.quantile(self.values[self.known], CHARTED_QUANTILES) if self.known.any() else (0, 1)
        high = max(high, low + 1e-6 * (abs(low) or 1))  # bars need some width, even where all values are equal
        edges = np.linspace(low, high, BARS + 1)
        shares = []
        for members in groups:
            counted = members & self.known
            values = np.clip(self.values[counted], edges[0], edges[-1])
            counts, _ = np.histogram(values, edges, weights=self.weights[counted])
            shares.append(counts / (counts.sum() or 1))
        middles = (edges[1:] + edges[:-1]) / 2
        return Bars(shares, places=to_dates(middles) if self.style.is_date else middles)

    def conditions(self, rows: np.ndarray) -> Iterator[RuleCondition]:
        if not self.known[rows].any():
            return
        values = self.as_asked.values
        # A rule says "at most" where a tree says "under", so its cuts are those of the mirrored values.
        sign = 1 if self.style.is_date else -1
        permitted = (date_cuts if self.style.is_date else round_cuts)(sign * values[rows])
        quantiles = np.unique(np.nanquantile(sign * values[rows], RULE_QUANTILES, method="lower"))
        cuts = [permitted.between(low, high) for low, high in pairwise(quantiles)]
        places = sorted(sign * cut + 0.0 for cut in cuts if cut is not None)
        yield from cut_conditions(self.title, values, {cut_text(self, place): place for place in places})

    def tree_features(self, rows: np.ndarray, clusters: list[np.ndarray]) -> list[Feature]:
        return [AmountFeature(self)]


def cut_conditions(title: str, values: np.ndarray, cuts: dict[str, float]) -> Iterator[RuleCondition]:
    """Yield both sides of each cut. `cuts` are keyed by how they are written."""
    name = quote(title)
    for shown, cut in cuts.items():
        yield RuleCondition(f"{name} ≤ {shown}", values, operator.le, cut)
        yield RuleCondition(f"{name} > {shown}", values, operator.gt, cut)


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
        return self.column.cuts.bins(self.column.as_asked.values[rows])

    def question(self, rows: np.ndarray, threshold: float, missing_go_left: bool) -> Question:
        bins = self.values(rows)
        if not (bins > threshold).any():  # the cut parts the values from the missing values
            return CutQuestion(self.column)
        amounts = self.column.as_asked.values[rows]
        cut = self.column.cuts.between(amounts[bins <= threshold].max(), amounts[bins > threshold].min())
        assert cut is not None
        return CutQuestion(self.column, cut, is_below=not missing_go_left)
