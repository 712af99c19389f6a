"""The order of a column's levels, and the further choices about columns that every method must honour."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from mai_core.base.errors import InputError, quote
from mai_core.data.kinds.base import AddedEncoding
from mai_core.data.levels import to_levels
from mai_core.reading.values.missing import spelling_key
from mai_core.reading.values.orders.scales import on_scale, recognised_order

MIN_SPREAD = 0.05  # of a person's answers, so that near-identical ones are not blown up


@dataclass(frozen=True)
class Preparation:
    """The choices about columns, beyond which are categorical and which continuous."""

    orders: dict[str, list[str]] = field(default_factory=dict)  # lowest first; other levels are outside the order
    weights: dict[str, float] = field(default_factory=dict)  # those that are not 1
    unlogged: list[str] = field(default_factory=list)
    centred: list[str] = field(default_factory=list)  # ordered columns that are centred within each row
    added: dict[str, AddedEncoding] = field(default_factory=dict)  # of the columns of further kinds, already fitted
    by_pattern: list[str] = field(default_factory=list)  # numbers whose overall level is taken out
    places_rare: bool = True  # whether rare values are kept apart, and placed by what they occur with


def places(column: pd.Series, order: Sequence[str]) -> np.ndarray:
    """Return each row's place in the order, or −1 for a missing value and for a level outside it."""
    codes, levels = to_levels(column)
    place = {spelling_key(level): at for at, level in enumerate(order)}
    return np.array([*(place.get(spelling_key(level), -1) for level in levels), -1])[codes]


def natural_order(column: pd.Series) -> list[str] | None:
    """Return the levels from lowest to highest, if they are numbers, ordered in pandas, or a recognised scale."""
    levels = to_levels(column)[1]
    if isinstance(column.dtype, pd.CategoricalDtype) and column.cat.ordered:
        return on_scale([str(level) for level in column.cat.categories])
    if column.dtype.kind in "fiu" or pd.to_numeric(pd.Series(levels), errors="coerce").notna().all():
        return sorted(levels, key=float)
    return recognised_order(levels)


def required_order(column: pd.Series) -> list[str]:
    """Return the natural order of the levels, or raise if they have none."""
    order = natural_order(column)
    levels = to_levels(column)[1]
    if order is None and len(levels) != 2:  # either order of two gives the same distances
        raise InputError(
            f"{quote(column.name)} has no order that is known. Give its levels from lowest to highest, as in "
            "low<mid<high, or leave it categorical."
        )
    return order or levels


def centred_by_row(answers: np.ndarray) -> np.ndarray:
    """Set each person's answers against their own average and spread."""
    given = np.ma.masked_invalid(answers)
    offsets = given - given.mean(axis=1, keepdims=True)
    return (offsets / (offsets.std(axis=1, keepdims=True) + MIN_SPREAD)).filled(np.nan)
