"""Every used and describe-only column, by cluster."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr
from scipy.stats import false_discovery_control

from mai_core.data.schema import POOLED
from mai_core.explain.columns import Amounts, Column, Kinds, Ranks, fewest_rows
from mai_core.explain.profiles import Profiles
from mai_core.explain.wording import share_text

FALSE_DISCOVERIES = 0.05
FEWEST_EXPECTED = 5  # rows in a cell, for the normal approximation to hold
LEGEND = (
    "Figures are of the cells that have a value, and are left out for very few rows. Orange is above the whole table "
    "and blue below. ▲ and ▼ mark significant differences (5% false discovery rate), only in columns that were not "
    "clustered, since the others differ by construction."
)


@dataclass(eq=False)
class Line:
    """One figure. `values` has the whole table's and then each cluster's; the other arrays have only the clusters'."""

    column: Column
    is_used: bool
    figure: str
    kind: str  # share, amount or count
    values: np.ndarray
    effects: np.ndarray
    test_values: np.ndarray  # 0 where no test is made
    marks: np.ndarray  # −1, 0 or 1

    @property
    def is_date(self) -> bool:
        return self.kind == "amount" and isinstance(self.column, Amounts) and self.column.is_date

    @property
    def index(self) -> np.ndarray:
        """NaN where a ratio would mean nothing: for counts, dates, and amounts that can be negative."""
        is_signed = isinstance(self.column, Amounts) and self.kind == "amount" and (self.column.values < 0).any()
        if self.kind == "count" or self.is_date or is_signed or not self.values[0] > 0:
            return np.full(len(self.effects), np.nan)
        return 100 * self.values[1:] / self.values[0]

    @property
    def signs(self) -> list[str]:
        return [("", " ▲", " ▼")[mark] for mark in self.marks]

    @property
    def digits(self) -> str:
        """A format that gives the largest value three figures, or fewer if all are whole."""
        largest = np.nan_to_num(np.abs(self.values)).max()
        decimals = int(np.clip(2 - np.floor(np.log10(largest or 1)), 0, 8)) * bool(np.nan_to_num(self.values % 1).any())
        return f"{',' * bool(largest >= 10_000 or self.kind == 'count')}.{decimals}f"

    def _text(self, value: float) -> str:
        if self.kind == "amount" and isinstance(self.column, Amounts):
            return self.column.show(value, self.digits)
        return share_text(value) if self.kind == "share" else format(value, self.digits)

    @property
    def texts(self) -> list[str]:
        signs = ["", *self.signs]
        return [
            "" if np.isnan(value) else self._text(value) + sign for value, sign in zip(self.values, signs, strict=True)
        ]


def profile_table(profiles: Profiles) -> list[Line]:
    groups = [profiles.labels == profile.cluster for profile in profiles.clusters]
    lines = []
    for name, column in profiles.columns.items():
        bases = np.array([column.base(rows) for rows in (column.everyone, *groups)])
        is_hidden = bases < fewest_rows(len(column.known))
        for figure, kind, values, effects, testable in _figures(column, groups, bases):
            is_used = name not in profiles.described
            effects = np.where(is_hidden[1:], 0, effects)
            tests = np.array([column.test_value(*pair) for pair in zip(effects, groups, strict=True)])
            values = np.where(is_hidden & (kind != "count") & (figure != "Gaps"), np.nan, values)
            no_marks = np.zeros(len(groups), dtype=int)
            lines.append(
                Line(column, is_used, figure, kind, values, effects, tests * testable * (not is_used), no_marks)
            )
    _mark_significant([line for line in lines if line.test_values.any()])
    return lines


Figure = tuple[str, str, np.ndarray, np.ndarray, np.ndarray | bool]  # as in `Line`, and where it can be tested


def _figures(column: Amounts | Kinds, groups: list[np.ndarray], bases: np.ndarray) -> Iterator[Figure]:
    both, none = [column.everyone, *groups], np.zeros(len(groups))
    if isinstance(column, Amounts):
        medians = np.array([column.median(rows) for rows in both])
        yield "Median", "amount", medians, np.array([column.effect(column.ranks, rows) for rows in groups]), True
        means = np.array([column.average(column.values, rows) for rows in both])
        yield "Mean", "amount", means, np.array([column.effect(column.values, rows) for rows in groups]), True
    else:
        shares = np.array([column.shares(rows) for rows in both])
        effects = np.array([column.effects(rows) for rows in groups]).reshape(len(groups), len(column.levels))
        is_listed = np.full(len(column.levels), True) if isinstance(column, Ranks) else column.is_common
        is_listed = is_listed & (np.array(column.levels) != POOLED)
        for at in np.flatnonzero(is_listed).tolist() if column.yes is None else [column.yes]:
            expected = bases[1:] * min(shares[0, at], 1 - shares[0, at])
            yield column.levels[at], "share", shares[:, at], effects[:, at], expected >= FEWEST_EXPECTED
        if column.yes is None and shares[0, ~is_listed].any():
            yield "Rarer values", "share", shares[:, ~is_listed].sum(axis=1), none, False
    if not column.known.all():
        yield "Gaps", "share", 1 - bases / np.array([rows.sum() for rows in both]), none, False
        yield "Rows with a value", "count", bases.astype(float), none, False


def _mark_significant(lines: list[Line]) -> None:
    """Benjamini and Hochberg's correction, over the whole table."""
    if lines:
        tests = np.array([line.test_values for line in lines])
        is_significant = false_discovery_control(2 * ndtr(-np.abs(tests)), axis=None) <= FALSE_DISCOVERIES
        for line, marks in zip(lines, np.sign(tests) * is_significant.reshape(tests.shape), strict=True):
            line.marks = marks.astype(int)
