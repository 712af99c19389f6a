"""A column's figures for any group of rows. Every figure is of the cells that have a value."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from mai_core.data.dataset import Dataset
from mai_core.data.scales import places
from mai_core.data.schema import Categories, to_dates, to_numbers
from mai_core.data.summary import cell_text
from mai_core.explain.wording import amount_text

YES_AND_NO = {"yes": "no", "y": "n", "true": "false", "1": "0"}


@dataclass(eq=False)
class Column:
    name: str
    title: str  # its question, or else its name
    weights: np.ndarray  # the rows' survey weights, or all 1; 0 where the cell has no value
    known: np.ndarray

    @cached_property
    def everyone(self) -> np.ndarray:
        return np.ones(len(self.known), dtype=bool)

    def base(self, members: np.ndarray) -> int:
        return int(np.count_nonzero(self.known & members))

    def average(self, values: np.ndarray, members: np.ndarray) -> float:
        weights = self.weights * members
        return float(np.nan_to_num(values) @ weights / weights.sum()) if weights.any() else np.nan

    def effect(self, values: np.ndarray, members: np.ndarray) -> float:
        """The group's mean of `values` less everyone's, in standard deviations."""
        offsets = values - self.average(values, self.everyone)
        return float(
            np.nan_to_num(self.average(offsets, members) / (self.average(offsets**2, self.everyone) ** 0.5 or 1))
        )

    def test_value(self, effect: float, members: np.ndarray) -> float:
        """Lebart's, as in FactoMineR's `catdes`: the effect in standard errors of a random draw of as many rows.

        Uneven survey weights lower it by Kish's design effect.
        """
        inside, total = self.base(members), self.base(self.everyone)
        if inside in (0, total) or not self.weights.any():
            return 0.0
        design = total * (self.weights @ self.weights) / self.weights.sum() ** 2
        return effect * float(inside * (total - 1) / (total - inside) / design) ** 0.5


@dataclass(eq=False)
class Amounts(Column):
    values: np.ndarray
    is_date: bool = False
    unit: str = ""

    @cached_property
    def ranks(self) -> np.ndarray:
        """Groups are compared by these, so that one extreme value cannot make a trait."""
        return rankdata(self.values, nan_policy="omit")

    @cached_property
    def overall_median(self) -> float:
        return self.median(self.everyone)

    @cached_property
    def days(self) -> "Amounts":
        """Dates without their time of day."""
        return replace(self, values=np.floor(self.values))

    def show(self, value: float, layout: str = "") -> str:
        return cell_text(pd.Timestamp(to_dates(value))) if self.is_date else amount_text(value, self.unit, layout)

    def median(self, members: np.ndarray) -> float:
        """NaN if there is nothing to take it of."""
        there = members & (self.weights > 0)
        if not there.any():
            return np.nan
        if np.ptp(self.weights[there]) == 0:
            return float(np.median(self.values[there]))
        return float(np.quantile(self.values[there], 0.5, weights=self.weights[there], method="inverted_cdf"))


@dataclass(eq=False)
class Kinds(Column):
    codes: np.ndarray  # −1 where there is no value
    levels: list[str]

    def shares(self, members: np.ndarray) -> np.ndarray:
        totals = np.bincount(self.codes + 1, self.weights * members, len(self.levels) + 1)[1:]
        return totals / (totals.sum() or 1)

    @cached_property
    def overall(self) -> np.ndarray:
        return self.shares(self.everyone)

    @cached_property
    def is_common(self) -> np.ndarray:
        """By level. A rarer one could point to a person, and is never named."""
        return np.bincount(self.codes + 1, minlength=len(self.levels) + 1)[1:] >= fewest_rows(len(self.codes))

    @cached_property
    def yes(self) -> int | None:
        """The level that means yes, if this is a yes/no column."""
        keys = [level.lower() for level in self.levels]
        return next((keys.index(yes) for yes, no in YES_AND_NO.items() if set(keys) == {yes, no}), None)

    def effects(self, members: np.ndarray) -> np.ndarray:
        spreads = np.sqrt(np.maximum(self.overall * (1 - self.overall), 1e-12))
        return (self.shares(members) - self.overall) / spreads * bool(self.base(members))


@dataclass(eq=False)
class Ranks(Kinds):
    """An ordered column. A level outside the order has no value."""

    @cached_property
    def places(self) -> Amounts:
        return Amounts(self.name, self.title, self.weights, self.known, np.where(self.known, self.codes, np.nan))


def fewest_rows(total: int) -> int:
    """How many rows a figure needs, so as not to be one person's."""
    return int(np.clip(total // 8, 2, 5))


def columns_of(dataset: Dataset, names: Iterable[str], rows: np.ndarray) -> list[Amounts | Kinds]:
    weights = np.ones(len(rows)) if dataset.row_weights is None else dataset.row_weights[rows]
    return [_column(dataset, name, rows, weights) for name in names]


def _column(dataset: Dataset, name: str, rows: np.ndarray, weights: np.ndarray) -> Amounts | Kinds:
    cells, spec, formats = dataset.table.frame[name].iloc[rows], dataset.specs[name], dataset.source.formats
    title = dataset.source.titles[name]
    if spec.order and spec.role != "continuous":
        codes = places(cells, spec.order)
        return Ranks(name, title, weights * (codes >= 0), codes >= 0, codes, list(spec.order))
    known = cells.notna().to_numpy()
    if spec.role == "continuous" or (spec.role == "describe" and cells.dtype.kind in "fM" and cells.nunique() > 2):
        values = to_numbers(cells)
        known = ~np.isnan(values)
        return Amounts(name, title, weights * known, known, values, cells.dtype.kind == "M", formats[name].unit)
    categories = Categories.fit(cells, gap_is_level=False)
    return Kinds(name, title, weights * known, known, np.where(known, categories.encode(cells), -1), categories.levels)
