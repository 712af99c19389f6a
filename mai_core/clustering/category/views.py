"""A fitted category distance, arranged for reading."""

import numpy as np
import pandas as pd

from mai_core.clustering.category.estimator import CategoryDistanceClustering
from mai_core.clustering.category.measures import per_cluster

BASES = set("acgtu")
MAX_DEFINING = 5
# For the columns to count as a sequence.
MIN_POSITIONS = 10
MIN_BASE_SHARE = 0.95  # of the cells


class CategoryViews:
    """The tables that show what a category distance learned."""

    def __init__(self, model: CategoryDistanceClustering) -> None:
        self._model = model
        self._counts = model.tally_.counts  # cluster × category
        self._members = model.tally_.members
        self.columns = model.schema_.categorical
        # The best weights for each cluster by itself. Under the per-cluster measure these are the model's own.
        self._weights = per_cluster(self._counts, self._members, model.schema_.sizes, model.beta).weights
        categories = [(column.name, level) for column in model.schema_.categories for level in column.levels]
        self._categories = pd.MultiIndex.from_tuples(categories)

    def distances(self, column: str) -> pd.DataFrame:
        return self._model.distance_matrix(column)

    def defining(self) -> pd.DataFrame:
        """Return, for each cluster, the categories that are most over-represented in it."""
        overall = self._counts.sum(axis=0) / self._members.sum()
        rows = []
        for cluster, shares in enumerate(self._counts / self._members[:, None]):
            largest_excess = np.argsort(overall - shares)[:MAX_DEFINING]
            for at in largest_excess:
                if shares[at] > overall[at]:
                    column, level = self._categories[at]
                    rows.append((cluster, column, level, self._weights[cluster, at], shares[at], overall[at]))
        return pd.DataFrame(rows, columns=["Cluster", "Column", "Category", "Weight", "In cluster", "Overall"])

    def sequences(self) -> list[pd.DataFrame] | None:
        """Return each cluster's weights as base × position, if the columns are positions in DNA or RNA."""
        is_base = self._categories.get_level_values(1).str.lower().isin(BASES)
        has_other_levels = self._counts[:, is_base].sum() < MIN_BASE_SHARE * self._counts.sum()
        if len(self.columns) < MIN_POSITIONS or has_other_levels:
            return None
        tables = (pd.Series(weights[is_base], self._categories[is_base]).unstack(0) for weights in self._weights)
        return [table.reindex(columns=self.columns).fillna(0) for table in tables]
