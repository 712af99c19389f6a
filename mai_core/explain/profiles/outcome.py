"""Which figure of the outcome is reported. It is settled on the page's own statistics, so that all outputs agree."""

import numpy as np

from mai_core.explain.kinds.base import MIN_CELL_ROWS
from mai_core.explain.kinds.levelled import RARER, LevelledColumn
from mai_core.explain.profiles.clusters import Profiles
from mai_core.explain.profiles.table import Statistic, value_statistics

NO_EVENT = {"0", "no", "none", "alive", "censored"}


def outcome_statistic(profiles: Profiles) -> Statistic | None:
    """Return the chosen level's share. With none chosen: a number's mean, or else the share of the default level.

    That is a yes/no column's yes, the rarer of two levels, or else the commonest in which something happened.
    A level of only a few rows does not count, since a report could not name it.
    """
    if not profiles.outcome:
        return None
    column = profiles.columns[profiles.outcome]
    statistics = [each for each in value_statistics(column, profiles.groups, is_used=False) if each.of_rows]
    if isinstance(column, LevelledColumn) and column.chosen is not None:
        return next(each for each in statistics if each.figure == column.levels[column.chosen])
    if means := [each for each in statistics if each.kind == "amount"]:
        return means[0]
    levels = [each for each in statistics if each.figure != RARER and _rows(each) >= MIN_CELL_ROWS] or statistics
    pick = min if len(levels) == 2 else max
    if len(levels) > 2:
        levels = [each for each in levels if each.figure.lower() not in NO_EVENT] or levels
    return pick(levels, key=lambda each: np.nan_to_num(each.values[0]), default=None)


def _rows(share: Statistic) -> int:
    assert share.of_rows
    return share.column.counted_rows(share.of_rows() > 0)
