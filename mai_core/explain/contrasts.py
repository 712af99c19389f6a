"""What sets a group of rows apart from the whole table, in the table's own units."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from mai_core.base.errors import quote
from mai_core.data.dataset import Features
from mai_core.data.schema import to_dates, to_numbers
from mai_core.data.summary import cell_text

NOTABLE = 0.25  # in standard deviations


@dataclass
class Contrast:
    column: str
    level: str | None
    effect: float  # the group's distance from the whole table, in standard deviations
    phrase: str


@dataclass
class Amounts:
    """A continuous column."""

    name: str
    values: np.ndarray
    is_date: bool

    def __post_init__(self) -> None:
        ranks = rankdata(self.values, nan_policy="omit")
        filled = ranks[~np.isnan(ranks)]
        self.standing = (
            np.nan_to_num((ranks - filled.mean()) / (filled.std() or 1)) if len(filled) else np.zeros(len(ranks))
        )

    def show(self, value: float) -> str:
        return cell_text(pd.Timestamp(to_dates(value)) if self.is_date else float(value))

    def median(self, members: np.ndarray) -> float:
        inside = self.values[members & ~np.isnan(self.values)]
        return float(np.median(inside)) if len(inside) else np.nan

    def contrast(self, members: np.ndarray) -> Contrast:
        effect = float(self.standing[members].mean())
        word, inside, overall = "median", self.median(members), self.median(np.ones_like(members))
        if np.isnan(inside):
            return Contrast(self.name, None, 0, f"{quote(self.name)} is empty")
        if inside == overall:
            word, inside, overall = ("mean", float(np.nanmean(self.values[members])), float(np.nanmean(self.values)))
        direction = (("lower", "higher"), ("earlier", "later"))[self.is_date][inside > overall]
        phrase = f"{direction} {quote(self.name)}, {word} {self.show(inside)} against {self.show(overall)}"
        return Contrast(self.name, None, effect, phrase)


@dataclass
class Kinds:
    """A categorical column."""

    name: str
    codes: np.ndarray
    levels: list[str]

    def shares(self, members: np.ndarray) -> np.ndarray:
        return np.bincount(self.codes[members], minlength=len(self.levels)) / members.sum()

    def effects(self, members: np.ndarray) -> np.ndarray:
        overall = self.shares(np.ones_like(members))
        return (self.shares(members) - overall) / np.sqrt(overall * (1 - overall) + 0.01)

    def contrast(self, members: np.ndarray) -> Contrast:
        inside, overall = self.shares(members), self.shares(np.ones_like(members))
        at = int((inside - overall).argmax())
        phrase = f"{inside[at]:.0%} with {quote(self.name)} = {quote(self.levels[at])}, against {overall[at]:.0%}"
        return Contrast(self.name, self.levels[at], float(self.effects(members)[at]), phrase)


Column = Amounts | Kinds


def sampled_columns(features: Features) -> list[Column]:
    frame = features.sampled
    amounts = [Amounts(name, to_numbers(frame[name]), frame[name].dtype.kind == "M") for name in features.continuous]
    kinds = [
        Kinds(column.name, column.encode(frame[column.name]), column.levels) for column in features.schema.categories
    ]
    return [*amounts, *kinds]


def contrasts(columns: list[Column], members: np.ndarray) -> list[Contrast]:
    """Strongest first. `members` marks at least one row."""
    return sorted((column.contrast(members) for column in columns), key=lambda found: -abs(found.effect))


def sentence(found: list[Contrast], most: int = 3) -> str:
    phrases = [contrast.phrase for contrast in found[:most] if abs(contrast.effect) >= NOTABLE]
    text = "; ".join(phrases) or "close to the whole table in every column"
    return f"{text[0].upper()}{text[1:]}."
