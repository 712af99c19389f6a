"""Ordered categories, such as ratings, each as one number."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mai_core.base.records import ARRAY, TEXT, Many, Record
from mai_core.data.encoding.scales import places
from mai_core.data.kinds.base import NumberEncoding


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
