"""What the clustered rows were like, and whether a batch of new rows differs."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from mai_core.data.dataset import Dataset
from mai_core.data.encoding.schema import Schema
from mai_core.data.kinds.base import Encoding
from mai_core.data.kinds.categorical import POOLED, Categories
from mai_core.data.kinds.continuous import Continuous
from mai_core.data.levels import to_levels
from mai_core.data.text.prose import is_prose
from mai_core.evaluation.shift import shift
from mai_core.reading.limits import MAX_LEVELS

ALPHA = 0.01  # that a batch like the original is said to have drifted, in any column or in its clusters' sizes
MIN_ROWS = 20
MIN_NAMED = 5  # rows with a described value, for a model to keep it; a rarer one could be somebody's name
LUCK = 3  # standard deviations by which a count may be off
SURGE_ROWS = 10  # beyond twice the expected rows, which luck does not give
ANY_NUMBERS = Continuous(-np.inf, np.inf)  # a described column is only counted, so it needs no range

# Where `Categories.drift_counts` puts things.
UNSEEN = 1
FIRST_LEVEL = 2


@dataclass(frozen=True)
class Drift:
    """How a batch differs from the original rows."""

    columns: dict[str, float] = field(default_factory=dict)  # each shifted column's stability index, largest first
    in_sizes: bool = False

    def __bool__(self) -> bool:
        return bool(self.columns) or self.in_sizes


@dataclass(eq=False)
class Baseline:
    """The clustered rows as counts, which a model keeps when it is saved without them."""

    sizes: np.ndarray  # of noise, and then of each cluster
    edges: dict[str, np.ndarray]  # of the continuous columns' bins
    counts: dict[str, np.ndarray]  # by clustered or described column: its missing values, and then each bin or level
    weighted_sizes: np.ndarray | None = None  # by the survey weight, if they were counted
    described: list[str] = field(default_factory=list)  # the columns that are counted but not clustered
    categories: dict[str, Categories] = field(default_factory=dict)  # of the described columns that are not numbers
    left_out: int = 0  # how many rows were left out by hand
    only_clustered: bool = False  # the model keeps neither counts of its described columns nor its filter

    @classmethod
    def of(
        cls, schema: Schema, dataset: Dataset, labels: np.ndarray, cluster_count: int, described: list[str]
    ) -> "Baseline":
        """Count a dataset's sampled rows in the schema's and the `described` columns, and its kept rows by `labels`."""
        features = dataset.features
        frame = pd.concat([features.sampled, dataset.table.frame[described].iloc[features.sample]], axis=1)
        weights = dataset.row_weights
        baseline = cls(
            sizes=cluster_sizes(labels, cluster_count),
            edges={},
            counts={},
            weighted_sizes=None if weights is None else cluster_sizes(labels, cluster_count, weights),
            described=described,
            categories={name: _common_levels(frame[name]) for name in described if not _is_amount(frame[name])},
            left_out=len(dataset.row_filter.left_out),
        )
        for name, encoding in baseline._encodings(schema).items():
            edges = encoding.drift_edges(frame[name])
            if edges is not None:
                baseline.edges[name] = edges
            baseline.counts[name] = encoding.drift_counts(frame[name], edges)
        return baseline

    def drift(self, schema: Schema, frame: pd.DataFrame, sizes: np.ndarray) -> Drift:
        """Compare a batch's `sizes`, and each column of `frame` that was counted. Every row counts once."""
        if len(frame) < MIN_ROWS:
            return Drift()
        encodings = {name: encoding for name, encoding in self._encodings(schema).items() if name in frame}
        alpha = ALPHA / (len(encodings) + 1)  # the sizes take a part too
        shifts = {}
        for name, encoding in encodings.items():
            before, after = self._both_counts(name, encoding, frame[name])
            shifts[name] = shift(before, after, alpha)
        largest_first = sorted(shifts, key=lambda name: -shifts[name])
        columns = {name: shifts[name] for name in largest_first if shifts[name]}
        return Drift(columns, in_sizes=bool(shift(self.sizes, sizes, alpha)))

    def fits(self, schema: Schema, cluster_count: int) -> bool:
        """Tell whether the counts belong to such a model, as they do unless its file is damaged."""
        sizes = [self.sizes] if self.weighted_sizes is None else [self.sizes, self.weighted_sizes]
        if any(each.shape != (cluster_count + 1,) for each in sizes):
            return False
        missing = pd.Series([np.nan])
        for name, encoding in self._encodings(schema).items():
            if self.counts[name].shape != encoding.drift_counts(missing, self.edges.get(name)).shape:
                return False
        return all(counts.dtype.kind == "i" and counts.min() >= 0 for counts in [self.sizes, *self.counts.values()])

    def _encodings(self, schema: Schema) -> dict[str, Encoding]:
        """Return what counts each clustered and described column."""
        return schema.encodings | {name: self.categories.get(name, ANY_NUMBERS) for name in self.described}

    def _both_counts(self, name: str, encoding: Encoding, cells: pd.Series) -> np.ndarray:
        """Return a column's original counts above the batch's."""
        table = np.array([self.counts[name], encoding.drift_counts(cells, self.edges.get(name))])
        if not isinstance(encoding, Categories):
            return table
        if encoding.other < 0:
            return _with_unseen_apart(table, cells[encoding.unseen(cells)])
        return _with_lucky_levels_pooled(table, encoding)


def cluster_sizes(labels: np.ndarray, cluster_count: int, weights: np.ndarray | None = None) -> np.ndarray:
    """Count the noise and then each cluster's rows, or add up their weights."""
    return np.bincount(labels + 1, weights, minlength=cluster_count + 1)


def _is_amount(cells: pd.Series) -> bool:
    return cells.dtype.kind in "fM" and cells.nunique() > 2


def _common_levels(cells: pd.Series) -> Categories:
    """Find a described column's levels. The rare ones share a level, and their names are not kept."""
    if is_prose(cells):  # what people wrote is never kept, however many wrote the same
        return Categories(str(cells.name), [POOLED], missing_code=0, other=0, pooled=[])
    codes, texts = to_levels(cells)
    counts = np.bincount(codes[codes >= 0], minlength=len(texts))
    commonest = np.argsort(-counts, kind="stable")[: MAX_LEVELS - 1]
    levels = [texts[at] for at in np.sort(commonest) if counts[at] >= MIN_NAMED]
    other = -1
    if len(levels) < len(texts):
        other = len(levels)
        levels.append(POOLED)
    return Categories(str(cells.name), levels, missing_code=0, other=other, pooled=[])


def _with_unseen_apart(table: np.ndarray, unseen_cells: pd.Series) -> np.ndarray:
    """Give each unseen value a cell of its own.

    Any sample misses some rare values. Added up, they would pass for one common value that the original rows lacked.
    """
    by_value = np.bincount(to_levels(unseen_cells)[0])
    return np.hstack([np.delete(table, UNSEEN, axis=1), [np.zeros_like(by_value), by_value]])


def _with_lucky_levels_pooled(table: np.ndarray, categories: Categories) -> np.ndarray:
    """Join to the pooled values each level that luck alone may have kept out of them.

    The levels were picked for being common in the original rows, so the last to be picked are rarer in any others.
    """
    before, after = table
    other = FIRST_LEVEL + categories.other
    is_full = len(categories.levels) >= MAX_LEVELS
    min_picked = before[FIRST_LEVEL:other].min() if is_full else MIN_NAMED
    # Judged by both samples together, so that the original rows' luck does not decide again.
    usual_counts = (before + after) * before.sum() / table.sum()
    is_borderline = usual_counts < min_picked + LUCK * np.sqrt(min_picked)
    has_surged = after > 2 * before * after.sum() / before.sum() + SURGE_ROWS

    is_pooled = is_borderline & ~has_surged
    is_pooled[:FIRST_LEVEL] = False
    is_pooled[other] = True
    return np.column_stack([table[:, ~is_pooled], table[:, is_pooled].sum(axis=1)])
