"""Ordered categories, such as ratings, each as one number."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mai_core.base.errors import InputError, quote
from mai_core.base.records import ARRAY, TEXT, Many, Record
from mai_core.data.kinds.base import NumberEncoding
from mai_core.data.levels import to_levels
from mai_core.reading.values.missing import spelling_key
from mai_core.reading.values.orders.scales import on_scale, recognised_order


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


@dataclass
class Scale(NumberEncoding):
    """An ordered column's levels. Each stands at its mid-rank, so a difference counts by the people between."""

    levels: list[str]
    ranks: np.ndarray

    role = "categorical"

    @classmethod
    def fit(cls, column: pd.Series, order: Sequence[str]) -> "Scale":
        counts = np.bincount(places(column, order) + 1, minlength=len(order) + 1)[1:]
        mid_ranks = np.cumsum(counts) - counts / 2
        return cls(list(order), mid_ranks / max(counts.sum(), 1))

    def values(self, column: pd.Series) -> np.ndarray:
        """Return each cell's mid-rank, or NaN for a missing value and for a level outside the order."""
        return np.append(self.ranks, np.nan)[places(column, self.levels)]

    def numbers(self, cells: pd.Series) -> np.ndarray:
        return self.values(cells)[:, None]

    def cells_near(self, numbers: np.ndarray, cells: pd.Series) -> np.ndarray:
        nearest = np.abs(numbers - self.ranks).argmin(axis=1)
        return np.array(self.levels, dtype=object)[nearest]

    def unusual(self, cells: pd.Series) -> dict[str, np.ndarray]:
        has_no_place = places(cells, self.levels) < 0
        return {"off-scale answer": has_no_place & cells.notna().to_numpy()}

    def drift_edges(self, cells: pd.Series) -> None:
        return None

    def drift_counts(self, cells: pd.Series, edges: np.ndarray | None) -> np.ndarray:
        return np.bincount(1 + places(cells, self.levels), minlength=len(self.levels) + 1)


SCALE = Record("scale", Scale, {"levels": Many(TEXT), "ranks": ARRAY})
