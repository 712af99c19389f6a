"""The one thing on which several numbers rise and fall together, and what is left of them without it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mai_core.base.linear import principal_axes
from mai_core.base.records import ARRAY, TEXT, Many, Record

SHARES = np.linspace(0, 1, 33)  # of the rows, at which each column's values are remembered
MIN_COLUMNS = 3  # of two, only their difference would be left


@dataclass
class OverallLevel:
    """The first principal axis of the columns' ranks. Ranks make units and long tails irrelevant.

    `values` are always row × column, with NaN for missing values.
    """

    columns: list[str]
    quantiles: np.ndarray  # column × share
    loadings: np.ndarray  # negative for a column that runs the other way, as a reversed question does

    @classmethod
    def fit(cls, columns: list[str], values: np.ndarray) -> Self:
        filled = [column[~np.isnan(column)] for column in values.T]
        quantiles = np.array([np.quantile(column if len(column) else [0], SHARES) for column in filled])
        level = cls(columns, quantiles, np.zeros(len(columns)))
        ranks = np.nan_to_num(level.ranks(values))
        level.loadings = principal_axes(ranks - ranks.mean(axis=0), 1)[0][:, 0].astype(float)
        return level

    def ranks(self, values: np.ndarray) -> np.ndarray:
        """Each value's place in its column, from −0.5 to 0.5. Equal values take the middle of their run."""
        ranks = np.empty(values.shape)
        for at, quantiles in enumerate(self.quantiles):
            top_of_run = np.interp(values[:, at], quantiles, SHARES)
            bottom_of_run = np.interp(-values[:, at], -quantiles[::-1], SHARES[::-1])
            ranks[:, at] = (top_of_run + bottom_of_run) / 2 - 0.5
        return ranks

    def of_rows(self, values: np.ndarray) -> np.ndarray:
        """Each row's level, from the cells that it has."""
        known_weight = ~np.isnan(values) @ self.loadings**2
        return np.nan_to_num(self.ranks(values)) @ self.loadings / np.maximum(known_weight, 1e-9)

    def pattern(self, values: np.ndarray) -> np.ndarray:
        """How far each cell stands above or below what its row's level foretells."""
        return self.ranks(values) - np.outer(self.of_rows(values), self.loadings)


OVERALL_LEVEL = Record("overall level", OverallLevel, {"columns": Many(TEXT), "quantiles": ARRAY, "loadings": ARRAY})
