"""The profile table for others. Each figure is the page's own, or it is suppressed and marked."""

from dataclasses import replace
from functools import partial

import numpy as np

from mai_core.explain.kinds.base import MIN_CELL_ROWS
from mai_core.explain.kinds.levelled import RARER, LevelledColumn
from mai_core.explain.profiles.clusters import Profiles
from mai_core.explain.profiles.outcome import outcome_statistic
from mai_core.explain.profiles.table import Statistic, mark_significant, missing_statistics, value_statistics
from mai_core.export.disclosure.cells import is_few, suppressed_shares, suppressed_terms
from mai_core.export.disclosure.means import suppressed_means

ANY_OTHER = "Any other value"


def controlled_profile(profiles: Profiles, names: list[str]) -> list[Statistic]:
    """Return the statistics of the named columns, after disclosure control."""
    statistics = [
        statistic
        for name in names
        for statistic in [*_value_statistics(profiles, name), *_missing_statistics(profiles, name)]
    ]
    mark_significant(statistics)
    return statistics


class _Bases:
    """The counted rows, by segment. A segment with only a few of them joins the noise in the rest."""

    def __init__(self, groups: list[np.ndarray], counted: np.ndarray) -> None:
        is_small = [bool(is_few(np.sum(counted & members))) for members in groups]
        self.counted = counted
        self.groups = [members & (not small) for members, small in zip(groups, is_small, strict=True)]
        self.too_small = np.array([counted.sum() < MIN_CELL_ROWS, *is_small])  # the whole table, then each segment
        rest = counted & ~np.any([np.zeros_like(counted), *self.groups], axis=0)
        self.with_rest = [*(counted & members for members in self.groups), rest]

    def counts(self, has: np.ndarray) -> np.ndarray:
        return np.array([np.count_nonzero(has & base) for base in self.with_rest])


def _value_statistics(profiles: Profiles, name: str) -> list[Statistic]:
    column = profiles.columns[name]
    bases = _Bases(profiles.groups, column.weights > 0)
    if not bases.counted.any():
        return []
    statistics = value_statistics(column, bases.groups, is_used=name not in profiles.described)
    if column.shares_overlap:
        statistics = [statistic for statistic in statistics if bases.counts(_rows_of(statistic)).sum() >= MIN_CELL_ROWS]
        by_statistic = suppressed_terms([_rows_of(statistic) for statistic in statistics], bases.with_rest)
        for statistic, suppressed in zip(statistics, by_statistic, strict=True):
            statistic.suppress(suppressed)
    else:
        if isinstance(column, LevelledColumn) and column.lists_levels:
            outcome = outcome_statistic(profiles) if name == profiles.outcome else None
            statistics = _controlled_levels(statistics, bases, outcome.figure if outcome else None)
        else:
            _suppress_shares([statistic for statistic in statistics if statistic.kind == "share"], bases)
    for statistic in statistics:
        if statistic.kind == "amount" and statistic.of_rows:
            statistic.suppress(
                suppressed_means(statistic.of_rows(), column.weights, bases.with_rest, statistic.has_index)
            )
        statistic.suppress(bases.too_small)
    return statistics


def _missing_statistics(profiles: Profiles, name: str) -> list[Statistic]:
    bases = _Bases(profiles.groups, profiles.weights > 0)
    statistics = missing_statistics(
        profiles.columns[name], bases.groups, profiles.weights, is_used=name not in profiles.described
    )
    if not statistics:
        return []
    *shares, rows_with_a_value = statistics
    _suppress_shares(shares, bases)
    rows_with_a_value.suppress(np.any([statistic.suppressed for statistic in shares], axis=0))
    for statistic in statistics:
        statistic.suppress(bases.too_small)
    return statistics


def _rows_of(statistic: Statistic) -> np.ndarray:
    """Mark the rows that count towards a share."""
    assert statistic.of_rows
    return statistic.of_rows() > 0


def _suppress_shares(statistics: list[Statistic], bases: _Bases) -> None:
    """Suppress what must be, among shares that exclude one another."""
    if not statistics:
        return
    effects = np.array([statistic.effects for statistic in statistics])
    by_statistic = suppressed_shares([_rows_of(statistic) for statistic in statistics], bases.with_rest, effects)
    for statistic, suppressed in zip(statistics, by_statistic, strict=True):
        statistic.suppress(suppressed)


def _controlled_levels(statistics: list[Statistic], bases: _Bases, reported: str | None) -> list[Statistic]:
    """Pool and suppress a column's levels.

    Where another level's small counts would hide the level that is `reported` as the outcome, all others are pooled.
    """
    by_level = _with_rare_levels_pooled([replace(statistic) for statistic in statistics], bases, reported)
    _suppress_shares(by_level, bases)
    as_listed = next((statistic for statistic in by_level if statistic.figure == reported), None)
    if as_listed is None or len(by_level) <= 2:
        return by_level
    alone = next(statistic for statistic in statistics if statistic.figure == reported)
    two_ways = [alone, _pooled([statistic for statistic in statistics if statistic is not alone], ANY_OTHER, bases)]
    _suppress_shares(two_ways, bases)
    return two_ways if alone.suppressed.sum() < as_listed.suppressed.sum() else by_level


def _with_rare_levels_pooled(statistics: list[Statistic], bases: _Bases, reported: str | None) -> list[Statistic]:
    """Make one statistic of the levels that too few rows have for them to be named.

    A pool that is thin in most segments takes in the smallest named level, which hides less than suppressing both.
    It never takes the level that is `reported` as the outcome.
    """
    totals = {statistic: bases.counts(_rows_of(statistic)).sum() for statistic in statistics}
    rare = [statistic for statistic in statistics if statistic.figure == RARER or is_few(totals[statistic])]
    named = [statistic for statistic in statistics if statistic not in rare and totals[statistic]]
    if not rare:
        return named
    pool = _pooled(rare, RARER, bases)
    counts = bases.counts(_rows_of(pool))
    others = [statistic for statistic in named if statistic.figure != reported]
    if others and 2 * is_few(counts).sum() > np.count_nonzero(counts):
        smallest = min(others, key=totals.__getitem__)
        merged = _pooled([smallest, pool], f"{smallest.figure} or rarer", bases)
        return [merged if statistic is smallest else statistic for statistic in named]
    return [*named, pool]


def _pooled(statistics: list[Statistic], title: str, bases: _Bases) -> Statistic:
    """Add up the shares of several levels. The sum is not tested for significance."""
    has = np.any([_rows_of(statistic) for statistic in statistics], axis=0)
    return replace(
        statistics[0],
        figure=title,
        values=np.sum([statistic.values for statistic in statistics], axis=0),
        effects=np.array([statistics[0].column.effect(has, members) for members in bases.groups]),
        test_values=np.zeros(len(bases.groups)),
        of_rows=partial(np.copy, has),
    )
