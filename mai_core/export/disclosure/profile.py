"""The profile table for others. Each figure is the page's own, or it is suppressed and marked."""

from dataclasses import replace
from functools import partial

import numpy as np

from mai_core.explain.kinds.base import MIN_CELL_ROWS
from mai_core.explain.kinds.levelled import RARER, LevelledColumn
from mai_core.explain.profiles.clusters import Profiles
from mai_core.explain.profiles.table import Statistic, column_lines, gap_lines, mark_significant
from mai_core.export.disclosure.cells import is_few, suppressed_shares, suppressed_terms
from mai_core.export.disclosure.means import suppressed_means


def controlled_profile(profiles: Profiles, names: list[str]) -> list[Statistic]:
    """Return the lines of the named columns, after disclosure control."""
    lines = [line for name in names for line in [*_value_lines(profiles, name), *_gap_lines(profiles, name)]]
    mark_significant(lines)
    return lines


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


def _value_lines(profiles: Profiles, name: str) -> list[Statistic]:
    column = profiles.columns[name]
    bases = _Bases(profiles.groups, column.weights > 0)
    if not bases.counted.any():
        return []
    lines = column_lines(column, bases.groups, is_used=name not in profiles.described)
    if column.shares_overlap:
        lines = [line for line in lines if bases.counts(_rows_of(line)).sum() >= MIN_CELL_ROWS]
        marks = suppressed_terms([_rows_of(line) for line in lines], bases.with_rest)
        for line, suppressed in zip(lines, marks, strict=True):
            line.suppress(suppressed)
    else:
        if isinstance(column, LevelledColumn) and column.lists_levels:
            lines = _with_rare_levels_pooled(lines, bases)
        _suppress_shares([line for line in lines if line.kind == "share"], bases)
    for line in lines:
        if line.kind == "amount" and line.of_rows:
            line.suppress(suppressed_means(line.of_rows(), column.weights, bases.with_rest, line.has_index))
        line.suppress(bases.too_small)
    return lines


def _gap_lines(profiles: Profiles, name: str) -> list[Statistic]:
    bases = _Bases(profiles.groups, profiles.weights > 0)
    lines = gap_lines(profiles.columns[name], bases.groups, profiles.weights, is_used=name not in profiles.described)
    if not lines:
        return []
    *shares, rows_with_a_value = lines
    _suppress_shares(shares, bases)
    rows_with_a_value.suppress(np.any([line.suppressed for line in shares], axis=0))
    for line in lines:
        line.suppress(bases.too_small)
    return lines


def _rows_of(line: Statistic) -> np.ndarray:
    """Mark the rows that count towards a share."""
    assert line.of_rows
    return line.of_rows() > 0


def _suppress_shares(lines: list[Statistic], bases: _Bases) -> None:
    """Suppress what must be, among shares that exclude one another."""
    if not lines:
        return
    effects = np.array([line.effects for line in lines])
    marks = suppressed_shares([_rows_of(line) for line in lines], bases.with_rest, effects)
    for line, suppressed in zip(lines, marks, strict=True):
        line.suppress(suppressed)


def _with_rare_levels_pooled(lines: list[Statistic], bases: _Bases) -> list[Statistic]:
    """Make one line of the levels that too few rows have for them to be named.

    A pool that is thin in most segments takes in the smallest named level, which hides less than suppressing both.
    """
    totals = {line: bases.counts(_rows_of(line)).sum() for line in lines}
    rare = [line for line in lines if line.figure == RARER or is_few(totals[line])]
    named = [line for line in lines if line not in rare and totals[line]]
    if not rare:
        return named
    pool = _pooled(rare, RARER, bases)
    counts = bases.counts(_rows_of(pool))
    if named and 2 * is_few(counts).sum() > np.count_nonzero(counts):
        smallest = min(named, key=totals.__getitem__)
        merged = _pooled([smallest, pool], f"{smallest.figure} or rarer", bases)
        return [merged if line is smallest else line for line in named]
    return [*named, pool]


def _pooled(lines: list[Statistic], title: str, bases: _Bases) -> Statistic:
    """Add up the shares of several levels. The sum is not tested for significance."""
    has = np.any([_rows_of(line) for line in lines], axis=0)
    return replace(
        lines[0],
        figure=title,
        values=np.sum([line.values for line in lines], axis=0),
        effects=np.array([lines[0].column.effect(has, members) for members in bases.groups]),
        test_values=np.zeros(len(bases.groups)),
        of_rows=partial(np.copy, has),
    )
