"""Every used and describe-only column, by cluster."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr
from scipy.stats import false_discovery_control

from mai_core.explain.kinds.base import Column
from mai_core.explain.kinds.parts import AmountStyle, Figure, FigureKind
from mai_core.explain.profiles.clusters import Profiles
from mai_core.explain.wording import GROUPED_FROM, share_text

FALSE_DISCOVERIES = 0.05
MAX_DECIMALS = 8
SIGNS = {0: "", 1: " ▲", -1: " ▼"}
MISSING = "Missing"
MISSING_KEY = "Gaps"  # its label in the index of `Result.profile()`, which programs look up
SKIPPED = "Not asked"
SUPPRESSED = "·"
LEGEND = (
    "Figures are of the cells that have a value. A rating has its mean and, beside that, its share in the top two "
    "answers. Orange is above the whole table and blue below. ▲ and ▼ mark differences that are unlikely to be "
    "chance, only in columns that were not clustered, since the others differ by construction."
)
SIGNIFICANCE = "▲ and ▼ are significant at a 5% false discovery rate over the whole profile table."


@dataclass(eq=False)
class Statistic:
    """One profile statistic. `values` has the whole table's, then each cluster's; other arrays only the clusters'."""

    column: Column
    is_used: bool
    figure: str
    kind: FigureKind
    values: np.ndarray
    effects: np.ndarray
    test_values: np.ndarray  # 0 where no test is made
    significance: np.ndarray  # −1 if significantly below the whole table, 1 if above, or else 0
    has_index: bool
    style: AmountStyle
    of_rows: Callable[[], np.ndarray] | None  # each row's number, where the figure is their mean
    suppressed: np.ndarray  # which of the `values` were taken out
    is_about_missing: bool = False

    def suppress(self, which: np.ndarray) -> None:
        """Take these of the `values` out, with all that would hint at them."""
        self.suppressed = self.suppressed | which
        self.values = np.where(which, np.nan, self.values)
        is_hinting = which[1:] | which[0]  # a difference from the whole table tells of both
        self.effects = np.where(is_hinting, 0, self.effects)
        self.test_values = np.where(is_hinting, 0, self.test_values)

    @property
    def heading(self) -> str:
        """What pages and files call it."""
        return MISSING if self.is_about_missing and self.figure == MISSING_KEY else self.figure

    @property
    def is_date(self) -> bool:
        return self.style.is_date

    @property
    def index(self) -> np.ndarray:
        """Each cluster's value where the whole table's is 100, or NaN where a ratio would mean nothing."""
        if not self.has_index or not self.values[0] > 0:
            return np.full(len(self.effects), np.nan)
        return 100 * self.values[1:] / self.values[0]

    @property
    def signs(self) -> list[str]:
        return [SIGNS[direction] for direction in self.significance]

    @property
    def _largest(self) -> float:
        return np.nan_to_num(np.abs(self.values)).max()

    @property
    def decimals(self) -> int:
        """How many decimals give the largest value three figures; none if all values are whole."""
        if not np.nan_to_num(self.values % 1).any():
            return 0
        magnitude = np.floor(np.log10(self._largest or 1))
        return int(np.clip(2 - magnitude, 0, MAX_DECIMALS))

    @property
    def groups_thousands(self) -> bool:
        return bool(self._largest >= GROUPED_FROM or self.kind == "count")

    @property
    def digits(self) -> str:
        """The format in which all its numbers are written."""
        separator = "," if self.groups_thousands else ""
        return f"{separator}.{self.decimals}f"

    @property
    def plain_texts(self) -> list[str]:
        """The values as they are shown. One that is missing is empty."""
        return ["" if np.isnan(value) else self.show(value) for value in self.values]

    @property
    def texts(self) -> list[str]:
        """The same with their marks, and a dot for one that is suppressed."""
        cells = zip(self.plain_texts, ["", *self.signs], self.suppressed, strict=True)
        return [SUPPRESSED if is_suppressed else text + sign for text, sign, is_suppressed in cells]

    def show(self, value: float) -> str:
        if self.kind == "share":
            return share_text(value)
        return self.style.show(value, self.digits)


def profile_table(profiles: Profiles) -> list[Statistic]:
    """Work out the statistics of every column, and mark the significant differences. Nothing is suppressed."""
    statistics = [statistic for name in profiles.columns for statistic in statistics_of(profiles, name)]
    mark_significant(statistics)
    return statistics


def statistics_of(profiles: Profiles, name: str) -> list[Statistic]:
    column = profiles.columns[name]
    is_used = name not in profiles.described
    missing = missing_statistics(column, profiles.groups, profiles.weights, is_used)
    return value_statistics(column, profiles.groups, is_used) + missing


def value_statistics(column: Column, groups: list[np.ndarray], is_used: bool) -> list[Statistic]:
    """Return the statistics about a column's values. A group that has no value has no figure."""
    is_empty = np.array([not column.weights[members].any() for members in [column.everyone, *groups]])
    # Clustered columns differ by construction, so they are not tested.
    per_effect = np.array([0.0 if is_used else column.test_value(1, members) for members in groups])
    statistics = []
    for figure in column.figures(groups):
        values = np.where(is_empty, np.nan, figure.values)
        test_values = np.where(figure.is_testable, figure.effects * per_effect, 0.0)
        statistics.append(_statistic(column, is_used, replace(figure, values=values), test_values))
    return statistics


def missing_statistics(column: Column, groups: list[np.ndarray], weights: np.ndarray, is_used: bool) -> list[Statistic]:
    """Return the weighted shares of missing values and, last, the count of values. Rows of no weight do not count."""
    if column.known.all():
        return []
    missing_by_title = {MISSING_KEY: ~column.known}
    if column.not_asked is not None:
        missing_by_title = {SKIPPED: column.not_asked, MISSING_KEY: ~column.known & ~column.not_asked}
    sides = [(weights > 0) & members for members in [column.everyone, *groups]]
    bases = [float(column.base(side)) for side in sides]
    zeros = np.zeros(len(groups))
    figures = []
    for title, is_missing in missing_by_title.items():
        if is_missing.any():
            shares = [np.average(is_missing[side], weights=weights[side]) if side.any() else np.nan for side in sides]
            figures.append(Figure(title, "share", np.array(shares), zeros, of_rows=is_missing.copy))
    figures.append(Figure("Rows with a value", "count", np.array(bases), zeros, has_index=False))
    return [replace(_statistic(column, is_used, figure, zeros), is_about_missing=True) for figure in figures]


def _statistic(column: Column, is_used: bool, figure: Figure, test_values: np.ndarray) -> Statistic:
    return Statistic(
        column,
        is_used,
        figure.title,
        figure.kind,
        figure.values,
        figure.effects,
        test_values,
        significance=np.zeros(len(test_values), dtype=int),
        has_index=figure.has_index,
        style=figure.style,
        of_rows=figure.of_rows,
        suppressed=np.zeros(len(figure.values), dtype=bool),
    )


def mark_significant(all_statistics: list[Statistic]) -> None:
    """Set each statistic's significance, with Benjamini and Hochberg's correction over the whole table."""
    statistics = [statistic for statistic in all_statistics if statistic.test_values.any()]
    if not statistics:
        return
    test_values = np.array([statistic.test_values for statistic in statistics])
    # Two-sided p-values of the standard normal test values.
    p_values = 2 * ndtr(-np.abs(test_values))
    adjusted = false_discovery_control(p_values, axis=None).reshape(test_values.shape)
    significance = np.where(adjusted <= FALSE_DISCOVERIES, np.sign(test_values), 0).astype(int)
    for statistic, own in zip(statistics, significance, strict=True):
        statistic.significance = own
