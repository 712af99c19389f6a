"""What categorical and ordered columns share: they are described by the shares of their levels."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from mai_core.data.kinds.categorical import POOLED
from mai_core.explain.kinds.base import Column, Question, min_rows_to_show
from mai_core.explain.kinds.parts import Bars, Figure
from mai_core.explain.kinds.sql_column import SqlColumn
from mai_core.explain.wording import level_text, quote_whole

YES_AND_NO = {"yes": "no", "y": "n", "true": "false", "t": "f", "1": "0"}
MIN_EXPECTED = 5  # rows in a cell, for the normal approximation to hold
MAX_BARS = 10
RARER = "Rarer values"


@dataclass(eq=False)
class LevelledColumn(Column):
    """A column in which each cell has one of a few levels."""

    codes: np.ndarray  # −1 where there is no value
    levels: list[str]
    chosen: int | None = field(default=None, kw_only=True)  # the level that the user wants reported, of an outcome

    @property
    @abstractmethod
    def is_listed(self) -> np.ndarray:
        """For each level, whether it has a profile statistic."""

    @property
    def lists_levels(self) -> bool:
        """Whether its profile statistics are the shares of all its levels."""
        return self.yes is None

    @property
    def is_two_way(self) -> bool:
        return len(self.levels) == 2

    @cached_property
    def overall(self) -> np.ndarray:
        """Each level's share of the whole table."""
        return self.shares(self.everyone)

    @cached_property
    def is_common(self) -> np.ndarray:
        """For each level, whether enough rows have it. A rarer one could point to a person."""
        counts = np.bincount(self.codes + 1, minlength=len(self.levels) + 1)[1:]
        return counts >= min_rows_to_show(len(self.codes))

    @cached_property
    def is_pooled(self) -> np.ndarray:
        """For each level, whether it is the one that stands for many rare values."""
        return np.array(self.levels) == POOLED

    @cached_property
    def yes(self) -> int | None:
        """The level that means yes, if this is a yes/no column."""
        keys = [level.lower() for level in self.levels]
        for yes, no in YES_AND_NO.items():
            if set(keys) == {yes, no}:
                return keys.index(yes)
        return None

    def level_words(self, level: str) -> str:
        """A yes/no column says yes and no, however its file wrote them."""
        if self.yes is None or level not in self.levels or level.lower() in ("yes", "no"):
            return level_text(level)
        return "yes" if level == self.levels[self.yes] else "no"

    def share_words(self, level: str) -> str:
        """After a colon, a number would pass for the column's figure."""
        words = self.level_words(level)
        return f"{self.heading} is {words}" if words.isdigit() else super().share_words(level)

    def shares(self, members: np.ndarray) -> np.ndarray:
        """Return each level's weighted share of the group."""
        totals = np.bincount(self.codes + 1, weights=self.weights * members, minlength=len(self.levels) + 1)[1:]
        return totals / (totals.sum() or 1)

    def effects(self, members: np.ndarray) -> np.ndarray:
        """Return each level's share of the group less its share of the table, in standard deviations."""
        if not self.base(members):
            return np.zeros(len(self.levels))
        spreads = np.sqrt(np.maximum(self.overall * (1 - self.overall), 1e-12))
        return (self.shares(members) - self.overall) / spreads

    def figures(self, groups: list[np.ndarray]) -> Iterator[Figure]:
        shares = np.array([self.shares(members) for members in [self.everyone, *groups]])
        effects = np.array([self.effects(members) for members in groups]).reshape(len(groups), len(self.levels))
        bases = np.array([self.base(members) for members in groups])
        is_listed = self.is_listed | (np.arange(len(self.levels)) == self.chosen)
        listed = np.flatnonzero(is_listed).tolist()
        if self.yes is not None:  # one share tells both
            listed = [self.yes if self.chosen is None else self.chosen]
        for at in listed:
            expected = bases * min(self.overall[at], 1 - self.overall[at])
            has = partial(np.equal, self.codes, at)
            yield Figure(self.levels[at], "share", shares[:, at], effects[:, at], expected >= MIN_EXPECTED, of_rows=has)
        if self.yes is None and self.overall[~is_listed].any():
            is_rarer = partial(np.isin, self.codes, np.flatnonzero(~is_listed))
            rarer = shares[:, ~is_listed].sum(axis=1)
            yield Figure(RARER, "share", rarer, np.zeros(len(groups)), of_rows=is_rarer)

    def bars(self, groups: list[np.ndarray]) -> Bars:
        shares = [self.shares(members) for members in groups]
        shown = np.sort(np.argsort(-np.max(shares, axis=0))[:MAX_BARS])
        return Bars(
            [of_group[shown] for of_group in shares], labels=[self.level_words(self.levels[at]) for at in shown]
        )


@dataclass(eq=False)
class LevelQuestion(Question):
    """Asks whether a cell has one of some levels."""

    column: LevelledColumn
    levels: tuple[int, ...]

    def holds(self, rows: np.ndarray) -> np.ndarray:
        return np.isin(self.column.codes[rows], self.levels)

    def after(self, answers: list[tuple[Question, bool]]) -> Question:
        possible = set(range(len(self.column.levels)))
        may_be_missing = True
        for earlier, answer in answers:
            if not isinstance(earlier, LevelQuestion) or earlier.column is not self.column:
                continue
            if answer:
                possible &= set(earlier.levels)
                may_be_missing = False
            else:
                possible -= set(earlier.levels)
        asked = possible & set(self.levels)
        others = possible - asked
        # A missing value must answer no. Where there can be none, the shorter side will do.
        if not may_be_missing and 0 < len(others) < len(asked):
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
