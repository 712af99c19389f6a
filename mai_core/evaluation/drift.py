"""What the clustered rows were like, and whether a batch of new rows differs."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency

from mai_core.base.records import ARRAY, Keyed, Record
from mai_core.data.scales import places
from mai_core.data.schema import Schema, to_numbers

BINS = 8
SHIFTED = 0.1  # of the population stability index; the usual mark of a shift worth a look
CHANCE = 0.01  # that a batch like the original is said to have drifted in any column
FEWEST_ROWS = 20


@dataclass(eq=False)
class Baseline:
    sizes: np.ndarray  # of noise, and then of each cluster
    edges: dict[str, np.ndarray]  # of the continuous columns' bins
    counts: dict[str, np.ndarray]  # by column: its gaps, and then each bin or level

    @classmethod
    def of(cls, schema: Schema, frame: pd.DataFrame, sizes: np.ndarray) -> "Baseline":
        edges = {name: _edges(to_numbers(frame[name])) for name in schema.amounts}
        return cls(sizes, edges, _counts(schema, frame, edges))

    def drifted(self, schema: Schema, frame: pd.DataFrame) -> dict[str, float]:
        """The stability index of each column that has shifted by more than chance would, the largest first."""
        counts = _counts(schema, frame, self.edges)
        found = {name: shift(self.counts[name], counts[name], CHANCE / len(counts)) for name in counts}
        return {name: found[name] for name in sorted(found, key=lambda name: -found[name]) if found[name]}


BASELINE = Record("baseline", Baseline, {"sizes": ARRAY, "edges": Keyed(ARRAY), "counts": Keyed(ARRAY)})


def shift(before: np.ndarray, after: np.ndarray, chance: float = CHANCE) -> float:
    """The population stability index of two lists of counts, or 0 if it is small or could be chance.

    >>> round(shift(np.array([500, 500]), np.array([800, 200])), 2), shift(np.array([500, 500]), np.array([16, 9]))
    (0.41, 0.0)
    """
    table = np.array([before, after])
    is_rare = table.sum(axis=0) * min(table.sum(axis=1)) / table.sum() < 2  # such cells would upset the χ² test
    table = np.column_stack([table[:, ~is_rare], table[:, is_rare].sum(axis=1)])
    table = table[:, table.any(axis=0)]
    if after.sum() < FEWEST_ROWS or chi2_contingency(table, lambda_="log-likelihood").pvalue > chance:
        return 0.0
    first, second = (table + 0.5) / (table + 0.5).sum(axis=1, keepdims=True)
    index = float((second - first) @ np.log(second / first))
    return index if index >= SHIFTED else 0.0


def _edges(values: np.ndarray) -> np.ndarray:
    """Halfway between neighbouring values, so that they are nobody's own."""
    distinct = np.unique(values[~np.isnan(values)])
    if len(distinct) < 2:
        return distinct[:0]
    below = np.searchsorted(distinct, np.nanquantile(values, np.arange(1, BINS) / BINS, method="lower"))
    return np.unique(((distinct[:-1] + distinct[1:]) / 2)[np.minimum(below, len(distinct) - 2)])


def _counts(schema: Schema, frame: pd.DataFrame, edges: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    counts = {}
    for name, cuts in edges.items():
        values = to_numbers(frame[name])
        counts[name] = np.bincount(
            np.where(np.isnan(values), 0, 1 + np.searchsorted(cuts, values)), None, len(cuts) + 2
        )
    for name, scale in schema.scales.items():
        counts[name] = np.bincount(1 + places(frame[name], scale.levels), None, len(scale.levels) + 1)
    for column in schema.categories:
        codes = np.where(frame[column.name].isna(), 0, 2 + column.encode(frame[column.name]))  # 1 is for unseen values
        counts[column.name] = np.bincount(codes, None, len(column.levels) + 2)
    return counts
