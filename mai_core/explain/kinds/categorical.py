"""Describe categories by their most telling level, and ask about them by a list of levels."""

import operator
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from mai_core.base.errors import quote
from mai_core.data.automatic.folds import NO_LEVEL
from mai_core.data.automatic.skips import NOT_ASKED
from mai_core.data.dataset import Dataset
from mai_core.data.kinds.categorical import Categories
from mai_core.explain.kinds.base import Feature, Question, survey_weights
from mai_core.explain.kinds.levelled import LevelledColumn, LevelQuestion
from mai_core.explain.kinds.parts import Difference, GridCell, RuleCondition
from mai_core.explain.kinds.spellings import common_levels
from mai_core.explain.wording import share_text, tag_text

# A level that is shorter, or is one of these words, means nothing in a name without its column's title.
MIN_LETTERS = 4
VAGUE_LEVELS = re.compile(
    r"none|other|high|medium|never|always|unknown|absent|present|(ab)?normal|positive|negative|good|poor|not?\b.*",
    re.IGNORECASE,
)
# A yes/no column that is named for a state, as "approved" or "is_member" are, and not for a thing that rows have.
STATE = re.compile(r"(?:is|was|has|have|had) (.+)|(\w{2,}[^e]ed\b.*)", re.IGNORECASE)
HAVING = re.compile(r"^(?:has|have|had|with) (?!\w+ed\b|left\b|been\b)", re.IGNORECASE)


@dataclass(eq=False)
class CategoricalColumn(LevelledColumn):
    """A column of categories that have no order. Its rare levels are never named."""

    @classmethod
    def of(cls, dataset: Dataset, name: str, rows: np.ndarray) -> Self:
        cells = dataset.shaped[name].iloc[rows]
        cells = cells.mask(
            cells.isin([NOT_ASKED])
        )  # shares are of those asked; the rest would only echo the filter question
        known = cells.notna().to_numpy()
        categories = Categories.fit(cells, missing_is_level=False)
        codes = np.where(known, categories.encode(cells), -1)
        weights = survey_weights(dataset, rows) * known
        return cls(name, dataset.titles[name], weights, known, codes, categories.levels)

    @property
    def is_listed(self) -> np.ndarray:
        return self.is_common & ~self.is_pooled

    def difference(self, members: np.ndarray) -> Difference | None:
        if not self.is_common.any():
            return None
        at = self._telling_level(members)
        inside = self.shares(members)[at]
        overall = self.overall[at]
        what = f"{self.quoted_title} = {quote(self.levels[at])}"
        if inside == 0:
            phrase = self.none_has(members, what, overall)
        else:
            here, everywhere = self.base_notes(members)
            phrase = f"{share_text(inside)} with {what}{here}, against {share_text(overall)}{everywhere}"
        if at == self.yes:
            tag = self._yes_tag(members, inside, overall)
        else:
            tag = self._level_tag(members, self.levels[at], inside, overall)
        has_level = self.codes == at
        rows = self.counted_rows(has_level & members if inside > overall else has_level)
        values = has_level.astype(float)
        return Difference(values, self.effect(values, members), phrase, tag, self.levels[at], rows)

    def _telling_level(self, members: np.ndarray) -> int:
        """Pick the most over-represented level, unless one that is wholly absent says more."""
        if self.yes is not None:
            return self.yes
        telling = self.effects(members)
        if len(self.levels) > 2:  # of two levels, the one that is there says the same
            telling = np.where(self.shares(members) == 0, -telling, telling)
        return int(np.where(self.is_listed, telling, -np.inf).argmax())

    def _yes_tag(self, members: np.ndarray, inside: float, overall: float) -> str:
        """Name a group by its share of yes, against the table's."""
        yes, no = yes_and_no_words(self.title)
        return self.share_tag(members, inside, yes) if inside >= overall else self.share_tag(members, 1 - inside, no)

    def _level_tag(self, members: np.ndarray, level: str, inside: float, overall: float) -> str:
        """Name a group by its share of a level, against the table's."""
        if level == NO_LEVEL:  # the file does not say what the dropped level was called
            level = f"other {self.title}"
        topic = tag_text(level)
        is_vague = sum(map(str.isalpha, level)) < MIN_LETTERS or VAGUE_LEVELS.fullmatch(level)
        title = tag_text(self.title) if is_vague else ""
        if inside >= overall:
            return self.share_tag(members, inside, topic, title)
        if inside == 0 and level.lower().startswith("not "):
            return f"{title} other than {topic}"
        return " ".join(filter(None, [title, "less often" if inside else "is not" if title else "not", topic]))

    def grid_cell(self, members: np.ndarray, level: str | None) -> GridCell:
        at = self.levels.index(level or "")
        text = share_text(self.shares(members)[at]) if self.base(members) else ""
        return GridCell(self.effects(members)[at], text)

    def conditions(self, rows: np.ndarray) -> Iterator[RuleCondition]:
        name = quote(self.title)
        values = np.where(self.known, self.codes, np.nan)
        for code in common_levels(self):
            level = quote(self.levels[code])
            yield RuleCondition(f"{name} = {level}", values, operator.eq, code)
            if len(self.levels) > 2:
                yield RuleCondition(f"{name} ≠ {level}", values, _differs, code)

    def tree_features(self, rows: np.ndarray, clusters: list[np.ndarray]) -> list[Feature]:
        """Put the levels in order of each cluster's share of them, so that one cut can take several at once."""
        if len(self.levels) <= 2:  # every order allows the same cut
            clusters = clusters[:1]
        bins = self.codes[rows] + 1  # 0 is for missing values
        bin_count = len(self.levels) + 1
        totals = np.maximum(np.bincount(bins, minlength=bin_count), 1)
        features: list[Feature] = []
        for in_cluster in clusters:
            shares = np.bincount(bins, weights=in_cluster, minlength=bin_count) / totals
            places = shares[1:].argsort().argsort()
            features.append(LevelFeature(self, np.where(self.is_listed, places, np.nan)))
        return features


def yes_and_no_words(title: str) -> tuple[str, str]:
    """Return what a name calls the rows that answer yes in a column, and those that answer no.

    >>> [yes_and_no_words(title) for title in ("spiders", "has_phone", "AcceptedOffer", "is_member", "Do you smoke?")]
    ... # doctest: +NORMALIZE_WHITESPACE
    [('with spiders', 'without spiders'), ('with phone', 'without phone'), ('accepted offer', 'not accepted offer'),
     ('member', 'not member'), ('yes to “Do you smoke?”', 'no to “Do you smoke?”')]
    """
    topic = HAVING.sub("", tag_text(title))
    if topic.startswith("“"):
        return f"yes to {topic}", f"no to {topic}"
    if state := STATE.fullmatch(topic):
        words = next(filter(None, state.groups()))
        return words, f"not {words}"
    return f"with {topic}", f"without {topic}"


def _differs(values: np.ndarray, value: float) -> np.ndarray:
    """Compare as `!=` does, except that NaN differs from nothing."""
    return (values < value) | (values > value)


@dataclass(eq=False)
class LevelFeature(Feature):
    """A column's levels in one order."""

    column: CategoricalColumn
    places: np.ndarray  # of each level; NaN for one that is never asked about

    def values(self, rows: np.ndarray) -> np.ndarray:
        return np.append(self.places, np.nan)[self.column.codes[rows]]

    def question(self, rows: np.ndarray, threshold: float, missing_go_left: bool) -> Question:
        left = np.flatnonzero(self.places <= threshold)
        right = np.flatnonzero(self.places > threshold)
        if np.isnan(self.values(rows)).any():
            asked = right if missing_go_left else left
        else:  # either side would do, so ask about the shorter list, or else the rarer
            asked = min(left, right, key=lambda side: (len(side), self.column.overall[side].sum()))
        return LevelQuestion(self.column, tuple(asked.tolist()))
