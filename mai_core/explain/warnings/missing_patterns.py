"""Clusters that are in effect "not measured"."""

import numpy as np

from mai_core.base.errors import quote_some
from mai_core.data.features import Features
from mai_core.explain.kinds.base import MIN_CELL_ROWS

MORE_OFTEN = 0.4  # by this share, a column must be empty more often inside the cluster than outside
SAME_ROWS = 0.75  # rows in both over rows in either


def gap_warnings(features: Features, sampled_labels: np.ndarray) -> list[str]:
    """Return a warning for each cluster whose rows can be picked out by their gaps alone."""
    gaps = features.sampled.isna().to_numpy()
    warnings = []
    for cluster in np.unique(sampled_labels[sampled_labels >= 0]):
        inside = sampled_labels == cluster
        if inside.all() or inside.sum() < MIN_CELL_ROWS:
            continue
        telling = gaps[inside].mean(axis=0) - gaps[~inside].mean(axis=0) >= MORE_OFTEN
        lacking = gaps[:, telling].sum(axis=1) > telling.sum() / 2  # rows that lack most of those columns
        if (lacking & inside).sum() >= SAME_ROWS * (lacking | inside).sum():
            warnings.append(
                f"Cluster {cluster} is in effect a pattern of gaps: it is nearly the rows that have no "
                f"{quote_some(features.frame.columns[telling], 4)}. If that only means not measured, ignore those "
                "columns or remove those rows, and cluster again."
            )
    return warnings
