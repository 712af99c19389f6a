"""Gower's distance (1971), with Podani's metric ranks (1999) for ordered columns.

It is a weighted mean over the columns that both rows have. A number adds its difference over its range, an ordered
column the difference of its mid-ranks over their range, and a category 1 if it differs.

By that definition a nearly blank row is near every row, and makes the best medoid. So for clustering, a column that
either row lacks stays in the mean, and adds what two rows differ by in it on average.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from mai_core.base.records import ARRAY, TEXT, Field, Many, Maybe, Record
from mai_core.data.encoding.schema import SCHEMA, Schema
from mai_core.data.features import Features
from mai_core.data.levels import to_levels
from mai_core.reading.values.missing import spelling_key

UNKNOWN = -1  # the code of a category that is not among the known values
NOTHING_SHARED = 1.0  # the distance of two rows that have no filled column in common


@dataclass(eq=False)
class Gower:
    """Its `cells` are the numbers on a range of 1 and then the categories' codes, with NaN for a missing value."""

    schema: Schema
    values: list[list[str]]  # that are known of each category; unlike the schema's, rare ones are not pooled
    mean_differences: np.ndarray | None = None  # by column, which a missing value adds; with None it is left out

    @classmethod
    def fit(cls, rows: Features) -> Self:
        return cls(rows.prepared, []).knowing(rows.frame)

    def knowing(self, frame: pd.DataFrame) -> Self:
        """Return the distance to the rows of `frame`, for which it need know no other row's categories."""
        values = [list(map(spelling_key, to_levels(frame[name])[1])) for name in self.schema.categorical]
        return replace(self, values=values)

    def counting_missing(self, cells: np.ndarray) -> Self:
        """Return the distance in which a missing value adds its column's mean difference among these rows."""
        numbers = len(self.schema.continuous)
        columns = [column[~np.isnan(column)] for column in cells.T]
        differences = [*map(_mean_difference, columns[:numbers]), *map(_mismatch_probability, columns[numbers:])]
        return replace(self, mean_differences=np.array(differences))

    def cells(self, frame: pd.DataFrame) -> np.ndarray:
        numbers = self.schema.encode(frame).values
        columns = [np.where(np.isnan(numbers), np.nan, self.schema.scaled(numbers) / 2)]
        for name, known in zip(self.schema.categorical, self.values, strict=True):
            codes, texts = to_levels(frame[name])
            position = {key: at for at, key in enumerate(known)}
            by_code = [position.get(spelling_key(text), UNKNOWN) for text in texts]
            columns.append(np.array([*by_code, np.nan])[codes, None])  # a missing value's code, −1, picks the last
        return np.hstack(columns, dtype=float)

    def distances(self, cells: np.ndarray, known_cells: np.ndarray) -> np.ndarray:
        """Return the distance from each row to each row whose categories are known."""
        weights = self.schema.column_weights.astype(float)
        is_number = np.arange(len(weights)) < len(self.schema.continuous)
        # A missing number stands in as 0 and a missing category as a code, so that SciPy can sum all columns at once.
        stand_in = np.where(is_number, 0, UNKNOWN - 1)
        ours, theirs = (np.where(np.isnan(each), stand_in, each) for each in (cells, known_cells))
        totals = np.zeros((len(ours), len(theirs)))
        if is_number.any():
            totals += cdist(*((each * weights)[:, is_number] for each in (ours, theirs)), "cityblock")
        if of_categories := weights[~is_number].sum():
            codes = (np.ascontiguousarray(each[:, ~is_number]) for each in (ours, theirs))
            totals += of_categories * cdist(*codes, "hamming", w=weights[~is_number])

        we_have, they_have = ~np.isnan(cells), ~np.isnan(known_cells)
        if we_have.all() and they_have.all():
            return totals / weights.sum()
        # Take out again what a filled cell added against the other row's missing value.
        totals -= (we_have * np.where(is_number, np.abs(ours), 1) * weights) @ ~they_have.T
        totals -= ~we_have @ (they_have * np.where(is_number, np.abs(theirs), 1) * weights).T

        # Charge the mean difference for each column that either row lacks, or else average over the shared ones.
        if self.mean_differences is not None:
            charges = weights * self.mean_differences
            totals += charges.sum() - (we_have * charges) @ they_have.T
            return np.maximum(totals, 0) / weights.sum()
        shared = (we_have * weights) @ they_have.T
        return np.divide(np.maximum(totals, 0), shared, out=np.full_like(totals, NOTHING_SHARED), where=shared > 0)


def _mean_difference(numbers: np.ndarray) -> float:
    """Return the mean of |x − y| over all pairs.

    >>> _mean_difference(np.array([0, 1.0]))
    0.5
    """
    # The interval between two sorted neighbours parts every number below it from every number above.
    below = np.arange(1, len(numbers)) / max(len(numbers), 1)
    return float(2 * np.diff(np.sort(numbers)) @ (below * (1 - below)))


def _mismatch_probability(codes: np.ndarray) -> float:
    shares = np.unique(codes, return_counts=True)[1] / max(len(codes), 1)
    return float(shares @ (1 - shares))


GOWER = Record(
    "gower",
    Gower,
    {"schema": SCHEMA, "values": Many(Many(TEXT)), "mean_differences": Field(Maybe(ARRAY), default=None)},
)
