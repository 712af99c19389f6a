"""Clusters that are in effect "not measured"."""

import numpy as np

from mai_core.base.errors import quote_some
from mai_core.data.dataset import Dataset
from mai_core.explain.kinds.base import MIN_CELL_ROWS

MORE_OFTEN = 0.4  # by this share, a column must be empty more often inside the cluster than outside
SAME_ROWS = 0.75  # rows in both over rows in either


def missing_warnings(dataset: Dataset, sampled_labels: np.ndarray) -> list[str]:
    """Return a warning for each cluster whose rows can be picked out by their missing values alone."""
    features = dataset.features
    is_missing = features.sampled.isna().to_numpy()
    warnings = []
    for cluster in np.unique(sampled_labels[sampled_labels >= 0]):
        inside = sampled_labels == cluster
        if inside.all() or inside.sum() < MIN_CELL_ROWS:
            continue
        telling = is_missing[inside].mean(axis=0) - is_missing[~inside].mean(axis=0) >= MORE_OFTEN
        lacking = is_missing[:, telling].sum(axis=1) > telling.sum() / 2  # rows that lack most of those columns
        # The Jaccard index of those rows and the cluster.
        if (lacking & inside).sum() >= SAME_ROWS * (lacking | inside).sum():
            titles = [dataset.titles[name] for name in features.frame.columns[telling]]
            warnings.append(
                f"Cluster {cluster} is in effect a pattern of missing values: it is nearly the rows that have no "
                f"{quote_some(titles, 4)}. If that only means not measured, ignore those columns or remove those "
                "rows, and cluster again."
            )
    return warnings
