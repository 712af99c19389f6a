"""What a kind of column must do with its cells.

Methods take two shapes of input: numbers, and category codes. `Categories` gives the codes, and every other kind is a
`NumberEncoding`, which gives one number a cell or several.
"""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd

from mai_core.base.records import Fields
from mai_core.data.text.pretrained import Pretrained
from mai_core.reading.table import ColumnFormat

DRIFT_BINS = 8


class Encoding(ABC):
    """One column's fitted rules. They are fixed, so new rows are treated as the clustered ones were."""

    role: ClassVar[str]  # the role of a column of this kind, in its spec

    @abstractmethod
    def unusual(self, cells: pd.Series) -> dict[str, np.ndarray]:
        """Mark the new rows that deserve a flag, by what is unusual in them, such as "unseen category"."""

    @abstractmethod
    def drift_counts(self, cells: pd.Series, edges: np.ndarray | None) -> np.ndarray:
        """Count the missing values, and then the cells in each bin or level. `edges` are from `drift_edges`."""

    def drift_edges(self, cells: pd.Series) -> np.ndarray | None:
        """Choose the bins in which later batches are counted. A kind that has levels needs none."""
        return None


class NumberEncoding(Encoding):
    """A kind whose cells become `width` numbers each."""

    may_log: ClassVar[bool] = False  # whether a long tail in its numbers may be logged

    @property
    def width(self) -> int:
        return 1

    @abstractmethod
    def numbers(self, cells: pd.Series) -> np.ndarray:
        """Encode the cells as an array of shape (rows, width), with NaN for a missing value."""

    def reference_numbers(self, cells: pd.Series) -> np.ndarray:
        """Return the numbers that a table with no groups imitates, giving each of them a single peak."""
        return self.numbers(cells)

    @abstractmethod
    def cells_near(self, numbers: np.ndarray, cells: pd.Series) -> np.ndarray:
        """Make cells whose `reference_numbers` are about `numbers`. They may be picked from `cells`."""

    def drift_edges(self, cells: pd.Series) -> np.ndarray | None:
        """Cut the first number into bins of about equal counts."""
        values = self.numbers(cells)[:, 0]
        distinct = np.unique(values[~np.isnan(values)])
        if len(distinct) < 2:
            return distinct[:0]
        quantiles = np.nanquantile(values, np.arange(1, DRIFT_BINS) / DRIFT_BINS, method="lower")
        below = np.minimum(np.searchsorted(distinct, quantiles), len(distinct) - 2)
        # The edges are saved, so they lie halfway between neighbouring values and are nobody's own.
        halfway = (distinct[:-1] + distinct[1:]) / 2
        return np.unique(halfway[below])

    def drift_counts(self, cells: pd.Series, edges: np.ndarray | None) -> np.ndarray:
        assert edges is not None
        return counts_in_bins(self.numbers(cells)[:, 0], edges)


def counts_in_bins(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Count the missing values, and then the values in each bin."""
    bins = np.where(np.isnan(values), 0, 1 + np.searchsorted(edges, values))
    return np.bincount(bins, minlength=len(edges) + 2)


class Offer(NamedTuple):
    """A suggestion that a column is of an added kind."""

    what: str  # words to follow "looks like"
    parameter: float | None = None


class KindOptions(NamedTuple):
    """What a user chose for one column of an added kind."""

    parameter: float | None
    text_model: Pretrained | None
    is_alone: bool  # whether no other column is clustered


class AddedEncoding(NumberEncoding):
    """The base of a new kind, whose role is its name in the registry.

    It is fitted once for a dataset, shared by every model and refit, and saved under its own fields. Continuous,
    ordered and categorical columns differ in that `Schema` fits them and has a field for each.
    """

    saved_fields: ClassVar[Fields]  # the constructor's arguments, as a project file holds them
    counts_as: ClassVar[int] = 1  # plain numbers, whose weight its own numbers share
    is_scored_whole: ClassVar[bool] = False  # as one category, since its many numbers would pass for many columns
    title: ClassVar[str] = ""  # among the roles on the Data page
    flag_example: ClassVar[str] = "A,B"  # its flag and its keyword are named like its role
    flag_help: ClassVar[str] = ""
    parameter_name: ClassVar[str] = ""  # of the number that each column of this kind needs, if it needs one
    offered_to: ClassVar[tuple[str, ...]] = ("continuous", "categorical")  # the roles of columns that may be offered it

    @classmethod
    def offer(cls, cells: pd.Series, written: ColumnFormat) -> Offer | None:
        """Suggest this kind for a likely column. It is asked of every column at each redraw, so it must be quick."""
        return None

    @classmethod
    def checked_parameter(cls, cells: pd.Series, written: ColumnFormat, asked: float | None) -> float | None:
        """Return the parameter for the column's spec. Raise if the column cannot be of this kind."""
        return None

    @classmethod
    @abstractmethod
    def fit(cls, cells: pd.Series, options: KindOptions) -> Self:
        """Fit the encoding to a column's cells."""

    def scrambled(self, cells: pd.Series, rng: np.random.Generator) -> pd.Series | None:
        """Return cells whose parts are shuffled between the rows, if they have parts.

        That is the reference for a table of this column alone, which shuffling whole cells would leave as it is.
        """
        return None
