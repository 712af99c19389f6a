"""What sets a group of rows apart from the whole table, in the table's own units."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from mai_core.base.errors import quote
from mai_core.data.dataset import Dataset
from mai_core.data.scales import places
from mai_core.data.schema import Categories, to_dates, to_numbers
from mai_core.data.specs import ColumnSpec
from mai_core.data.summary import cell_text

NOTABLE = 0.25  # in standard deviations


@dataclass
class Contrast:
    column: str
    level: str | None
    effect: float  # the group's distance from the whole table, in standard deviations
    phrase: str


def _median(values: np.ndarray, weights: np.ndarray) -> float:
    """NaN if there is nothing to take it of."""
    there = ~np.isnan(values) & (weights > 0)
    if not there.any():
        return np.nan
    if np.ptp(weights[there]) == 0:
        return float(np.median(values[there]))
    return float(np.quantile(values[there], 0.5, weights=weights[there], method="inverted_cdf"))


def _mean(values: np.ndarray, weights: np.ndarray) -> float:
    there = ~np.isnan(values)
    return float(values[there] @ weights[there] / (weights[there].sum() or 1))


@dataclass
class Amounts:
    """A continuous column. `weights` are the rows' survey weights, or all 1."""

    name: str
    values: np.ndarray
    is_date: bool
    weights: np.ndarray

    def __post_init__(self) -> None:
        offsets = rankdata(self.values, nan_policy="omit")
        offsets -= _mean(offsets, self.weights)
        self._standing = np.nan_to_num(offsets / (_mean(offsets**2, self.weights) ** 0.5 or 1))

    def show(self, value: float) -> str:
        return cell_text(pd.Timestamp(to_dates(value)) if self.is_date else float(value))

    def median(self, members: np.ndarray) -> float:
        return _median(self.values[members], self.weights[members])

    def effect(self, members: np.ndarray) -> float:
        return _mean(self._standing[members], self.weights[members])

    def contrast(self, members: np.ndarray) -> Contrast:
        word, inside, overall = "median", self.median(members), self.median(np.ones_like(members))
        if np.isnan(inside):
            return Contrast(self.name, None, 0, f"{quote(self.name)} is empty")
        if inside == overall:
            word, inside, overall = (
                "mean",
                _mean(self.values[members], self.weights[members]),
                _mean(self.values, self.weights),
            )
        direction = (("lower", "higher"), ("earlier", "later"))[self.is_date][inside > overall]
        phrase = f"{direction} {quote(self.name)}, {word} {self.show(inside)} against {self.show(overall)}"
        return Contrast(self.name, None, self.effect(members), phrase)


@dataclass
class Kinds:
    """A categorical column."""

    name: str
    codes: np.ndarray
    levels: list[str]
    weights: np.ndarray

    def shares(self, members: np.ndarray) -> np.ndarray:
        weights = self.weights[members]
        return np.bincount(self.codes[members], weights, len(self.levels)) / (weights.sum() or 1)

    def effects(self, members: np.ndarray) -> np.ndarray:
        overall = self.shares(np.ones_like(members))
        return (self.shares(members) - overall) / np.sqrt(overall * (1 - overall) + 0.01)

    def contrast(self, members: np.ndarray) -> Contrast:
        inside, overall = self.shares(members), self.shares(np.ones_like(members))
        at = int((inside - overall).argmax())
        phrase = f"{inside[at]:.0%} with {quote(self.name)} = {quote(self.levels[at])}, against {overall[at]:.0%}"
        return Contrast(self.name, self.levels[at], float(self.effects(members)[at]), phrase)


@dataclass
class Ranks(Kinds):
    """An ordered column. Its first `steps` levels are the order; a last one, if any, is for all other rows."""

    steps: int

    def __post_init__(self) -> None:
        self.places = Amounts(self.name, np.where(self.codes < self.steps, self.codes, np.nan), False, self.weights)

    def median_level(self, members: np.ndarray) -> str:
        median = self.places.median(members)
        return "" if np.isnan(median) else self.levels[int(median)]

    def contrast(self, members: np.ndarray) -> Contrast:
        effect, everyone = self.places.effect(members), np.ones_like(members)
        inside, overall = (
            shares[: self.steps] / (shares[: self.steps].sum() or 1) for shares in map(self.shares, (members, everyone))
        )
        # The cut in the scale at which the group differs most, in the direction that it leans.
        ahead = np.cumsum(overall - inside)[:-1]
        if not len(ahead) or not inside.any():
            return Contrast(self.name, None, 0, f"{quote(self.name)} is empty")
        cut = int(ahead.argmax() if effect > 0 else ahead.argmin()) + 1
        part = slice(cut, None) if effect > 0 else slice(cut)
        level = quote(self.levels[cut if effect > 0 else cut - 1])
        level += "" if len(inside[part]) == 1 else " or above" if effect > 0 else " or below"
        top = self.levels[self.steps - 1].lower()
        is_agreement = "agree" in top and "disagree" not in top
        direction = (("lower", "higher"), ("agrees less with", "agrees more with"))[is_agreement][effect > 0]
        here, everywhere = inside[part].sum(), overall[part].sum()
        phrase = f"{direction} {quote(self.name)}, {here:.0%} of answers at {level} against {everywhere:.0%}"
        return Contrast(self.name, None, effect, phrase)


Column = Amounts | Kinds


def sampled_columns(dataset: Dataset, names: Iterable[str]) -> list[Column]:
    sample = dataset.features.sample
    weights = np.ones(len(sample)) if dataset.row_weights is None else dataset.row_weights[sample]
    return [_column(dataset.table.frame[name].iloc[sample], dataset.specs[name], weights) for name in names]


def _column(cells: pd.Series, spec: ColumnSpec, weights: np.ndarray) -> Column:
    name = str(cells.name)
    if spec.order and spec.role != "continuous":
        found, order = places(cells, spec.order), list(spec.order)
        levels = order + ["(no answer)"] * bool((found < 0).any())
        return Ranks(name, np.where(found < 0, len(order), found), levels, weights, len(order))
    if spec.role == "continuous" or (spec.role == "describe" and cells.dtype.kind in "fM" and cells.nunique() > 2):
        return Amounts(name, to_numbers(cells), cells.dtype.kind == "M", weights)
    categories = Categories.fit(cells, gap_is_level=True)
    return Kinds(name, categories.encode(cells), categories.levels, weights)


def contrasts(columns: list[Column], members: np.ndarray) -> list[Contrast]:
    """Strongest first. `members` marks at least one row."""
    return sorted((column.contrast(members) for column in columns), key=lambda found: -abs(found.effect))


def sentence(found: list[Contrast], most: int = 3) -> str:
    phrases = [contrast.phrase for contrast in found[:most] if abs(contrast.effect) >= NOTABLE]
    text = "; ".join(phrases) or "close to the whole table in every column"
    return f"{text[0].upper()}{text[1:]}."
