"""A fitted category distance, arranged for reading."""

import numpy as np
import pandas as pd

from mai_core.clustering.category.estimator import CategoryDistanceClustering
from mai_core.clustering.category.measures import per_cluster

BASES = set("acgtu")
MAX_DEFINING = 5


class CategoryViews:
    def __init__(self, model: CategoryDistanceClustering) -> None:
        self._model = model
        self._counts = model.tally_.counts
        self._members = model.tally_.members
        self.columns = model.schema_.categorical
        # The best weights for each cluster by itself. Under the per-cluster measure these are the model's own.
        self._weights = per_cluster(self._counts, self._members, model.schema_.sizes, model.beta).weights
        entries = [(column.name, level) for column in model.schema_.categories for level in column.levels]
        self._entries = pd.MultiIndex.from_tuples(entries)

    def distances(self, column: str) -> pd.DataFrame:
        return self._model.distance_matrix(column)

    def defining(self) -> pd.DataFrame:
        """For each cluster, the categories that are most over-represented in it."""
        overall = self._counts.sum(axis=0) / self._members.sum()
        lines = []
        for cluster, shares in enumerate(self._counts / self._members[:, None]):
            for at in np.argsort(overall - shares)[:MAX_DEFINING]:
                if shares[at] > overall[at]:
                    lines.append((cluster, *self._entries[at], self._weights[cluster, at], shares[at], overall[at]))
        return pd.DataFrame(lines, columns=["Cluster", "Column", "Category", "Weight", "In cluster", "Overall"])

    def sequences(self) -> list[pd.DataFrame] | None:
        """If the columns are positions in DNA or RNA, each cluster's weights as bases by positions."""
        is_base = self._entries.get_level_values(1).str.lower().isin(BASES)
        if len(self.columns) < 10 or self._counts[:, is_base].sum() < 0.95 * self._counts.sum():
            return None
        strips = (pd.Series(weights[is_base], self._entries[is_base]).unstack(0) for weights in self._weights)
        return [strip.reindex(columns=self.columns).fillna(0) for strip in strips]
