"""Categories that have no order, each as a code."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from mai_core.base.records import TEXT, WHOLE, Field, Many, Record
from mai_core.data.kinds.base import Encoding
from mai_core.data.levels import to_levels
from mai_core.reading import limits
from mai_core.reading.values.missing import spelling_key

MISSING_LEVEL = "(gap)"
POOLED = "(other)"
MAX_RECURRING = 200  # levels that a column may keep, if each has enough rows
RECURRING_ROWS = 3  # a rarer value cannot show what it goes with
ROOMY_WIDTH = 1_200  # levels of all the columns together, up to which they keep their recurring values


@dataclass
class BellSlices:
    """A categorical column seen as a bell curve cut into slices, one a level. Reference tables are drawn from it."""

    levels: np.ndarray  # from the lowest slice to the highest
    bounds: np.ndarray  # between the slices, as shares of the rows
    scores: np.ndarray  # where each real row stands on the curve

    def cells_at(self, scores: np.ndarray) -> pd.Categorical:
        """Return the level into whose slice each standard score falls."""
        return pd.Categorical(self.levels[np.searchsorted(self.bounds, ndtr(scores))])


@dataclass
class Categories(Encoding):
    """One categorical column's levels. Rare ones share a level once there are too many."""

    name: str
    levels: list[str]
    missing_code: int  # the level that a missing value takes
    other: int  # the level for pooled and unseen values; -1 if there is none
    pooled: list[str]

    role = "categorical"

    @classmethod
    def fit(cls, column: pd.Series, missing_is_level: bool, max_recurring: int = 0) -> "Categories":
        """Find the column's levels. Unless `missing_is_level`, a missing value takes the commonest.

        Beyond the usual limit, values that recur keep their own levels, up to `max_recurring` of them.
        """
        codes, texts = to_levels(column)
        counts = np.bincount(codes[codes >= 0], minlength=len(texts))
        room = len(texts)
        if room > limits.MAX_LEVELS:
            recurring = int((counts >= RECURRING_ROWS).sum())
            room = max(min(recurring, max_recurring), limits.MAX_LEVELS - 1)
        has_too_many = len(texts) > room
        kept = np.sort(np.argsort(-counts, kind="stable")[:room])
        levels = [texts[at] for at in kept]
        other = -1
        if has_too_many:
            other = len(levels)
            levels.append(POOLED)
        pooled = sorted(set(texts) - set(levels))
        if not texts or (missing_is_level and (codes < 0).any()):
            return cls(str(column.name), [*levels, MISSING_LEVEL], len(levels), other, pooled)
        return cls(str(column.name), levels, int(counts[kept].argmax()), other, pooled)

    def encode(self, column: pd.Series) -> np.ndarray:
        """Return each cell's position among the levels."""
        return self.recode(*to_levels(column))

    def recode(self, codes: np.ndarray, texts: list[str]) -> np.ndarray:
        """Turn a column's own codes, as `to_levels` gives them, into positions among these levels."""
        position = {spelling_key(level): at for at, level in enumerate(self.levels)}
        by_code = [position.get(spelling_key(text), self.other) for text in texts]
        return np.array([*by_code, self.missing_code])[codes]  # a missing value's code, −1, picks the last

    def unseen(self, column: pd.Series) -> np.ndarray:
        """Mark the cells whose value the fitted column did not have."""
        codes, texts = to_levels(column)
        known = {spelling_key(level) for level in self.levels + self.pooled}
        by_code = [spelling_key(text) not in known for text in texts]
        return np.array([*by_code, False])[codes]

    def unusual(self, cells: pd.Series) -> dict[str, np.ndarray]:
        return {"unseen category": self.unseen(cells)}

    def drift_counts(self, cells: pd.Series, edges: np.ndarray | None) -> np.ndarray:
        bins = np.where(cells.isna(), 0, 2 + self.encode(cells))  # 1 is for unseen values
        return np.bincount(bins, minlength=len(self.levels) + 2)

    def bell_slices(self, codes: np.ndarray, along: np.ndarray) -> BellSlices:
        """Lay the levels along a bell curve, in the order of their rows' mean place `along` some axis."""
        size = len(self.levels)
        counts = np.bincount(codes, minlength=size)
        order = np.argsort(np.bincount(codes, weights=along, minlength=size) / np.maximum(counts, 1))
        bounds = np.append(0, np.cumsum(counts[order])) / len(codes)
        # Each level stands at the mean of its slice.
        heights = np.exp(-(ndtri(bounds) ** 2) / 2) / np.sqrt(2 * np.pi)
        slice_means = -np.diff(heights) / np.maximum(np.diff(bounds), 1e-12)
        scores = slice_means[order.argsort()][codes]
        return BellSlices(np.array(self.levels, dtype=object)[order], bounds[1:-1], scores)


def fit_categories(columns: list[pd.Series], missing_is_level: bool, keeps_recurring: bool) -> list[Categories]:
    """Fit each column. If `keeps_recurring`, those with many values share whatever room the table has left."""
    fitted = [Categories.fit(column, missing_is_level) for column in columns]
    crowded = [at for at, categories in enumerate(fitted) if categories.pooled and keeps_recurring]
    spare = ROOMY_WIDTH - sum(len(categories.levels) for categories in fitted)
    for at in crowded:
        max_recurring = min(limits.MAX_LEVELS + spare // len(crowded), MAX_RECURRING)
        fitted[at] = Categories.fit(columns[at], missing_is_level, max_recurring)
    return fitted


CATEGORIES = Record(
    "categories",
    Categories,
    {"name": TEXT, "levels": Many(TEXT), "gap": Field(WHOLE, "missing_code"), "other": WHOLE, "pooled": Many(TEXT)},
)
