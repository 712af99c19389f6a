"""Describe ordered categories by the end of the scale that a group tends to, and ask about them by a range."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from mai_core.base.errors import quote
from mai_core.data.columns.outcome import chosen_level
from mai_core.data.dataset import Dataset
from mai_core.data.kinds.ordered import places
from mai_core.explain.kinds.base import Feature, Question, survey_weights
from mai_core.explain.kinds.continuous import ContinuousColumn, cut_conditions
from mai_core.explain.kinds.levelled import LevelledColumn, LevelQuestion
from mai_core.explain.kinds.parts import Difference, Figure, FigureKind, GridCell, RuleCondition
from mai_core.explain.kinds.spellings import common_levels
from mai_core.explain.wording import is_count, share_text, subject_text, tag_text

TOP_TWO = "Top two"
RATING_LEVELS = range(4, 12)  # of fewer, the top two are most of the scale
RATING_WORDS = re.compile("agree|satisf|likely|important|always|excellent", re.IGNORECASE)


@dataclass(eq=False)
class OrderedColumn(LevelledColumn):
    """A column whose levels run from lowest to highest. A level outside the order has no value."""

    is_rating: bool = False  # so that its mean and top-two share stand for all its levels

    @classmethod
    def of(cls, dataset: Dataset, name: str, rows: np.ndarray) -> Self:
        order = dataset.specs[name].order
        assert order
        codes = places(dataset.shaped[name].iloc[rows], order)
        known = codes >= 0
        weights = survey_weights(dataset, rows) * known
        is_rating = _is_rating(dataset, order) and chosen_level(dataset.shaped[name], dataset.specs[name]) is None
        return cls(name, dataset.titles[name], weights, known, codes, list(order), is_rating)

    @cached_property
    def places(self) -> ContinuousColumn:
        """Each cell's place in the order, as a column of numbers."""
        values = np.where(self.known, self.codes, np.nan)
        return ContinuousColumn(self.name, self.title, self.weights, self.known, values)

    @cached_property
    def steps(self) -> list[float]:
        """The number that each level stands for: its own, or else its place from 1."""
        return _numbers(self.levels) or list(range(1, len(self.levels) + 1))

    @cached_property
    def scores(self) -> ContinuousColumn:
        """Each cell's step, as a column of numbers."""
        values = np.append(self.steps, np.nan)[self.codes]
        return ContinuousColumn(self.name, self.title, self.weights, self.known, values)

    @cached_property
    def is_top_two(self) -> np.ndarray:
        return (self.codes >= len(self.levels) - 2).astype(float)

    @cached_property
    def rising(self) -> ContinuousColumn:
        """The scores, or the places if the user's order runs against the levels' own numbers."""
        return self.scores if self.steps == sorted(self.steps) else self.places

    @property
    def is_numbered(self) -> bool:
        """Whether its levels are rising numbers, which say little one by one."""
        return len(_numbers(self.levels)) > 1 and self.steps == sorted(self.steps) and self.yes is None

    @property
    def lists_levels(self) -> bool:
        return super().lists_levels and not self.is_rating

    @property
    def is_listed(self) -> np.ndarray:
        return ~self.is_pooled

    def difference(self, members: np.ndarray) -> Difference | None:
        if not self.is_common.any():
            return None
        ranks = self.places.ranks
        effect = self.effect(ranks, members)
        inside = self.shares(members)
        topic = tag_text(self.title)
        all_are_zero = self.levels[0] == "0" and inside[0] == 1
        if len(self.levels) < 2 or all_are_zero:
            phrase = self.none_has(members, f"any {self.quoted_title}", 1 - self.overall[0])
            return Difference(ranks, effect, phrase, f"no {topic}", rows=self.counted_rows(self.codes > 0))

        mean_lead, median_lead = effect * (self.rising.centres(members) - self.rising.centres(self.everyone))
        if mean_lead <= 0 or median_lead < 0:
            return None  # the profile's figures do not bear the ranks out
        is_above = effect > 0
        end, end_text = self._telling_end(inside, is_above)
        here, everywhere = self.base_notes(members)
        of_group = f"{share_text(inside[end].sum())} at {end_text}{here}"
        of_table = f"{share_text(self.overall[end].sum())}{everywhere}"
        comparative, adjective = self._direction_words(is_above)
        phrase = f"{comparative} {self.quoted_title}, {of_group} against {of_table}"
        words, rows = self.rising.direction_tag(members, is_above, comparative, adjective)
        if adjective.startswith("agrees"):  # which is a comparative already
            words = adjective
        return Difference(ranks, effect, phrase, f"{words} {topic}", rows=rows)

    def centres(self, members: np.ndarray) -> np.ndarray:
        top_two = [self.average(self.is_top_two, members)] if self.is_rating else []
        return np.append(self.rising.centres(members), top_two)

    def _telling_end(self, inside: np.ndarray, is_above: bool) -> tuple[slice, str]:
        """Cut the scale where the group's shares differ most, and return the end that it tends to, with its words."""
        lead_above = np.cumsum(self.overall - inside)[:-1]  # the group's extra share above each cut
        if is_above:
            edge = int(lead_above.argmax()) + 1
            end = slice(edge, None)
            beyond = "or above"
        else:
            edge = int(lead_above.argmin())
            end = slice(edge + 1)
            beyond = "or below"
        level = quote(self.levels[edge])
        if len(self.levels[end]) == 1:
            return end, level
        return end, f"{level} {beyond}"

    def _direction_words(self, is_above: bool) -> tuple[str, str]:
        """Return the words for a sentence, and the words for a name."""
        top = self.levels[-1].lower()
        if "agree" in top and "disagree" not in top:
            return ("agrees more with", "agrees more:") if is_above else ("agrees less with", "agrees less:")
        return ("higher", "high") if is_above else ("lower", "low")

    def direction_text(self, level: str | None, is_above: bool) -> str:
        comparative = self._direction_words(is_above)[0].capitalize()
        if is_count(self.title) and self.is_numbered:
            comparative = "More" if is_above else "Fewer"
        return f"{comparative} {subject_text(self.title)}"

    def end_words(self, end: list[str], is_above: bool) -> str:
        """Head the share of the levels at one end of a scale of numbers, as in "Higher kids (1 or more)"."""
        edge = end[0] if is_above else end[-1]
        span = f"{edge} or {'more' if is_above else 'less'}" if len(end) > 1 else "none" if edge == "0" else edge
        return f"{self.direction_text(None, is_above)} ({span})"

    def figures(self, groups: list[np.ndarray]) -> Iterator[Figure]:
        if not self.is_rating:
            yield from super().figures(groups)
            return
        title = f"Mean, {self.steps[0]:g} to {self.steps[-1]:g}"
        yield self._mean_figure(title, "amount", self.scores.values, groups)
        yield self._mean_figure(TOP_TWO, "share", self.is_top_two, groups)

    def _mean_figure(self, title: str, kind: FigureKind, values: np.ndarray, groups: list[np.ndarray]) -> Figure:
        means = np.array([self.average(values, members) for members in [self.everyone, *groups]])
        effects = np.array([self.effect(values, members) for members in groups])
        is_testable = np.array([self.is_mean_testable(values, members) for members in groups], dtype=bool)
        return Figure(title, kind, means, effects, is_testable, has_index=kind == "share", of_rows=lambda: values)

    def grid_cell(self, members: np.ndarray, level: str | None) -> GridCell:
        median = self.places.median(members)
        text = "" if np.isnan(median) else self.levels[int(median)]
        return GridCell(self.effect(self.places.ranks, members), text)

    def conditions(self, rows: np.ndarray) -> Iterator[RuleCondition]:
        cuts = {quote(self.levels[code]): float(code) for code in common_levels(self)}
        return cut_conditions(self.title, self.places.values, cuts)

    def tree_features(self, rows: np.ndarray, clusters: list[np.ndarray]) -> list[Feature]:
        return [PlaceFeature(self)]


def _numbers(levels: Sequence[str]) -> list[float]:
    """The levels as numbers, or nothing if they are words."""
    numbers = pd.to_numeric(pd.Series(levels), errors="coerce")
    return numbers.tolist() if numbers.notna().all() else []


def _is_rating(dataset: Dataset, order: tuple[str, ...]) -> bool:
    """Whether a mean makes sense: the levels are numbers, a rating's words, or a scale that other columns share."""
    is_shared = sum(spec.order == order for spec in dataset.specs.values()) > 1
    return len(order) in RATING_LEVELS and bool(_numbers(order) or RATING_WORDS.search(order[-1]) or is_shared)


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

    def question(self, rows: np.ndarray, threshold: float, missing_go_left: bool) -> Question:
        codes = np.arange(len(self.column.levels))
        is_asked = codes > threshold if missing_go_left else codes <= threshold
        return RangeQuestion(self.column, tuple(codes[is_asked & self.column.is_listed].tolist()))
