"""Which columns changed most for those who moved, set against those who stayed.

Every column is put on one scale, its ranks from 0 to 1, so that amounts with long tails and categories can be compared.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from mai_core.base.errors import quote, quote_some
from mai_core.base.progress import Progress, silent
from mai_core.data.columns.specs import ColumnSpec
from mai_core.data.kinds.ordered import places
from mai_core.data.levels import to_levels
from mai_core.data.numbers import to_dates, to_numbers
from mai_core.explain.wording import amount_text, percent
from mai_core.pipeline.segmentation import Segmentation
from mai_core.reading.values.columns import as_text
from mai_core.scoring.moves import ABSENT, Moves

MIN_IDS = 5  # in a group whose changes are worked out
MIN_FOR_POWER = 30  # in a group for which finding no change says much
MAX_FLOWS = 6
MAX_LEVELS = 12  # of a category, the commonest
MAX_CHANGES = 8  # that are kept for a group
FALSE_ALARMS = 0.05  # the chance that any change is reported where there is none
MIN_EFFECT = 0.03  # in ranks; with many rows, less would pass the test and not matter
RANKS_APART = 0.5  # the mean ranks of a yes and a no, however common each is
DIGITS = 3

NOBODY_MOVED = "Nobody moved."
FEW_MOVED = "Too few moved to say what changed."
FEW_STAYED = "Too few stayed to set the movers against."
NO_CHANGE = "No change stands out from that of those who stayed by more than chance would give."
SMALL_GROUP = "They are few, so only a large change would show."


@dataclass(frozen=True)
class Change:
    """How one column changed for some movers, and for those who stayed."""

    column: str  # its title
    figure: str  # what was measured, such as "median"
    movers: str  # such as "12 → 30"
    stayers: str
    effect: float  # how much further the movers went, in ranks

    @property
    def text(self) -> str:
        return f"{quote(self.column)}, {self.figure}: {self.movers}, against {self.stayers}"


@dataclass(frozen=True)
class Movers:
    """Everybody who moved, or those who went from one cluster to another."""

    flow: tuple[int, int] | None
    size: int
    against: str  # with whom they are compared
    changes: list[Change]  # largest first
    otherwise: str  # why there are none


@dataclass(frozen=True)
class Changes:
    groups: list[Movers]  # everybody first, then the largest flows
    note: str  # on the columns that are not compared


@dataclass(frozen=True, eq=False)
class _Measure:
    """One way in which a column can change. Its arrays count the IDs that are on both sides."""

    steps: np.ndarray  # how far each went, in ranks; NaN for a missing value on either side
    describe: Callable[[np.ndarray, np.ndarray], tuple[str, str, str]]  # the figure, the movers' and the stayers'


class _Amounts:
    """A column of numbers or dates, before and after."""

    def __init__(self, before: pd.Series, after: pd.Series, unit: str) -> None:
        self.before = to_numbers(before)
        self.after = to_numbers(after)
        self.unit = unit
        self.is_date = before.dtype.kind == "M"
        ranks = pd.Series(np.concatenate([self.before, self.after])).rank(pct=True).to_numpy()
        self.steps = ranks[len(before) :] - ranks[: len(before)]

    def distances(self) -> list[_Measure]:
        return [_Measure(np.abs(self.steps), self._distance_texts)]

    def directions(self) -> list[_Measure]:
        return [_Measure(self.steps, self._direction_texts)]

    def _distance_texts(self, movers: np.ndarray, stayers: np.ndarray) -> tuple[str, str, str]:
        sizes = np.abs(self.after - self.before)
        # Where most have no change at all, the median shows none.
        word, average = ("median", np.median) if np.median(sizes[movers]) else ("mean", np.mean)
        unit = "days" if self.is_date else "points" if self.unit == "%" else self.unit
        of_movers, of_stayers = (_amount(average(sizes[group]), unit) for group in (movers, stayers))
        return f"{word} change up or down", of_movers, of_stayers

    def _direction_texts(self, movers: np.ndarray, stayers: np.ndarray) -> tuple[str, str, str]:
        median_step = np.median(self.after[movers]) - np.median(self.before[movers])
        shows_it = median_step * self.steps[movers].mean() > 0
        word, average = ("median", np.median) if shows_it else ("mean", np.mean)

        def text(group: np.ndarray) -> str:
            return f"{self._value(average(self.before[group]))} → {self._value(average(self.after[group]))}"

        return word, text(movers), text(stayers)

    def _value(self, value: float) -> str:
        return str(to_dates(value).astype("datetime64[D]")) if self.is_date else _amount(value, self.unit)


class _Categories:
    """A column of categories, before and after. Ordered ones are split at each level into lower and higher."""

    def __init__(self, before: pd.Series, after: pd.Series, order: tuple[str, ...] | None) -> None:
        both = pd.concat([as_text(before), as_text(after)], ignore_index=True)
        codes, self.levels = (places(both, order), list(order)) if order else to_levels(both)
        self.is_ordered = bool(order)
        self.before, self.after = np.split(codes, 2)
        self.is_known = (self.before >= 0) & (self.after >= 0)

    def distances(self) -> list[_Measure]:
        changed = self.before != self.after

        def describe(movers: np.ndarray, stayers: np.ndarray) -> tuple[str, str, str]:
            return "share with another value", percent(changed[movers].mean()), percent(changed[stayers].mean())

        # Going from "agree" to "strongly agree" is a smaller step than going to "disagree".
        apart = np.abs(self.after - self.before) / len(self.levels) if self.is_ordered else RANKS_APART * changed
        return [_Measure(np.where(self.is_known, apart, np.nan), describe)]

    def directions(self) -> list[_Measure]:
        if self.is_ordered:
            cuts = range(1, len(self.levels))
            return [self._share(self.before >= at, self.after >= at, self._at_least(at)) for at in cuts]
        known = np.concatenate([self.before[self.is_known], self.after[self.is_known]])
        commonest = np.argsort(-np.bincount(known), kind="stable")[:MAX_LEVELS]
        return [self._share(self.before == at, self.after == at, quote(self.levels[at])) for at in commonest]

    def _at_least(self, level: int) -> str:
        is_highest = level == len(self.levels) - 1
        return quote(self.levels[level]) if is_highest else f"{quote(self.levels[level])} or higher"

    def _share(self, had: np.ndarray, has: np.ndarray, what: str) -> _Measure:
        def describe(movers: np.ndarray, stayers: np.ndarray) -> tuple[str, str, str]:
            texts = [f"{percent(had[group].mean())} → {percent(has[group].mean())}" for group in (movers, stayers)]
            return f"share with {what}", texts[0], texts[1]

        return _Measure(np.where(self.is_known, RANKS_APART * (has.astype(float) - had), np.nan), describe)


@dataclass(frozen=True, eq=False)
class _Comparison:
    """Some movers and some stayers, marked among the IDs that are on both sides."""

    flow: tuple[int, int] | None
    movers: np.ndarray
    stayers: np.ndarray
    against: str

    @property
    def obstacle(self) -> str:
        """Why nothing can be said, or nothing."""
        if self.movers.sum() < MIN_IDS:
            return FEW_MOVED if self.movers.any() else NOBODY_MOVED
        return FEW_STAYED if self.stayers.sum() < MIN_IDS else ""

    @property
    def no_change(self) -> str:
        return NO_CHANGE if self.movers.sum() >= MIN_FOR_POWER else f"{NO_CHANGE} {SMALL_GROUP}"


def changes_of(moves: Moves, segmentation: Segmentation, progress: Progress = silent) -> Changes:
    """Compare the movers with the stayers on every clustered or described column that both sides have."""
    in_both = (moves.before != ABSENT) & (moves.after != ABSENT)
    comparisons = list(_comparisons(moves.before[in_both], moves.after[in_both]))
    earlier = segmentation.reshaping.described(moves.earlier.repaired).iloc[moves.earlier_rows[in_both]]
    later = segmentation.reshaping.described(moves.later.repaired).iloc[moves.later_rows[in_both]]
    specs = {
        name: spec
        for name, spec in segmentation.dataset.shaped_specs.items()
        if (spec.is_used or spec.role == "describe") and name in earlier and name in later and name != moves.id_column
    }

    changes: dict[_Comparison, list[Change]] = {each: [] for each in comparisons if not each.obstacle}
    passed_over = []
    for at, (name, spec) in enumerate(specs.items() if changes else ()):
        progress(at / len(specs), "Comparing the movers with those who stayed")
        unit = segmentation.formats[name].unit if name in segmentation.formats else ""
        column = _paired(earlier[name], later[name], spec, unit)
        if column is None:
            passed_over.append(segmentation.dataset.titles[name])
            continue
        distances = column.distances()
        directions = column.directions()
        for comparison, of_group in changes.items():
            # All the movers together go in opposite directions, which would cancel out.
            measures = directions if comparison.flow else distances
            threshold = FALSE_ALARMS / (len(specs) * len(changes) * max(len(measures), 1))
            if change := _largest_change(segmentation.dataset.titles[name], measures, comparison, threshold):
                of_group.append(change)

    groups = []
    for each in comparisons:
        largest = sorted(changes.get(each, []), key=lambda change: -abs(change.effect))[:MAX_CHANGES]
        otherwise = "" if largest else each.obstacle or each.no_change
        groups.append(Movers(each.flow, int(each.movers.sum()), each.against, largest, otherwise))
    note = f"Only numbers and categories are compared, which leaves out {quote_some(passed_over)}."
    return Changes(groups, note if passed_over else "")


def _comparisons(before: np.ndarray, after: np.ndarray) -> Iterator[_Comparison]:
    """Yield everybody who moved, and then the largest flows."""
    stayed = before == after
    yield _Comparison(None, ~stayed, stayed, "those who stayed")
    sizes = pd.DataFrame({"from": before[~stayed], "to": after[~stayed]}).value_counts().sort_index()
    for origin, target in sizes[sizes >= MIN_IDS].nlargest(MAX_FLOWS).index:
        movers = (before == origin) & (after == target)
        stayed_behind = stayed & (before == origin)
        if stayed_behind.sum() >= MIN_IDS:
            yield _Comparison((int(origin), int(target)), movers, stayed_behind, "those who stayed behind")
        else:
            yield _Comparison((int(origin), int(target)), movers, stayed, "all who stayed in any cluster")


def _paired(before: pd.Series, after: pd.Series, spec: ColumnSpec, unit: str) -> _Amounts | _Categories | None:
    """Return a column on both sides, or None for one of an added kind, such as text."""
    are_numbers = before.dtype.kind in "fM" and after.dtype.kind == before.dtype.kind
    if spec.role == "continuous" or (spec.role == "describe" and are_numbers and not spec.order):
        return _Amounts(before, after, unit)
    if spec.role in ("categorical", "describe"):
        return _Categories(before, after, spec.order)
    return None


def _largest_change(title: str, measures: list[_Measure], comparison: _Comparison, threshold: float) -> Change | None:
    """Return the measure on which the movers went furthest beyond the stayers, if it is beyond chance."""
    changes = []
    for measure in measures:
        is_known = ~np.isnan(measure.steps)
        movers = comparison.movers & is_known
        stayers = comparison.stayers & is_known
        if min(movers.sum(), stayers.sum()) < MIN_IDS:
            continue
        own_step = measure.steps[movers].mean()
        effect = own_step - measure.steps[stayers].mean()
        # If only the stayers changed, the movers differ from them without having changed.
        is_their_own = effect * own_step > 0 and min(abs(effect), abs(own_step)) >= MIN_EFFECT
        if is_their_own and _p_value(measure.steps[movers], measure.steps[stayers]) < threshold:
            changes.append(Change(title, *measure.describe(movers, stayers), effect))
    # Of two levels, one gains what the other loses, and the gain reads better.
    return max(changes, key=lambda change: (round(abs(change.effect), 9), change.effect), default=None)


def _p_value(movers: np.ndarray, stayers: np.ndarray) -> float:
    """Return the p-value of the difference between two means: the more cautious of two tests.

    Welch's is fooled by a small group that is all alike, and the permutation test by one odd value in a small group.
    """
    # The permutation test, by its normal approximation.
    difference = abs(movers.mean() - stayers.mean())
    permutation_error = np.concatenate([movers, stayers]).std(ddof=1) * np.sqrt(1 / len(movers) + 1 / len(stayers))
    by_permutation = 2 * stats.norm.sf(difference / permutation_error)
    if not np.ptp(movers) and not np.ptp(stayers):  # Welch's test needs some spread
        return float(by_permutation)
    # Welch's t-test.
    summaries = [figure for steps in (movers, stayers) for figure in (steps.mean(), steps.std(ddof=1), len(steps))]
    by_welch = stats.ttest_ind_from_stats(*summaries, equal_var=False).pvalue
    return float(max(by_permutation, by_welch))


def _amount(value: float, unit: str) -> str:
    """Write three significant digits, or the whole number if that has more."""
    is_large = abs(value) >= 10 ** (DIGITS - 1)
    return amount_text(value, unit, ",.0f" if is_large else f".{DIGITS}g")
