"""A fitted category distance, arranged for reading."""

import numpy as np
import pandas as pd

from mai_core.clustering.category_distance import CategoryDistanceClustering
from mai_core.clustering.category_measures import per_cluster

BASES = set("acgtu")


def _cluster_weights(model: CategoryDistanceClustering) -> np.ndarray:
    """The best weights for each cluster by itself. Under the per-cluster measure these are the model's own."""
    return per_cluster(model.tally_.counts, model.tally_.members, model.schema_.sizes, model.beta).weights


def _entries(model: CategoryDistanceClustering) -> pd.MultiIndex:
    return pd.MultiIndex.from_tuples(
        [(column.name, level) for column in model.schema_.categories for level in column.levels]
    )


def defining_categories(model: CategoryDistanceClustering, most: int = 5) -> pd.DataFrame:
    """For each cluster, the categories that are most over-represented in it."""
    counts, members = model.tally_.counts, model.tally_.members
    shares, overall, weights = (counts / members[:, None], counts.sum(axis=0) / members.sum(), _cluster_weights(model))
    entries = _entries(model)
    return pd.DataFrame(
        [
            (cluster, *entries[at], weights[cluster, at], shares[cluster, at], overall[at])
            for cluster in range(len(members))
            for at in np.argsort(overall - shares[cluster])[:most]
            if shares[cluster, at] > overall[at]
        ],
        columns=["Cluster", "Column", "Category", "Weight", "In cluster", "Overall"],
    )


def sequence_weights(model: CategoryDistanceClustering) -> list[pd.DataFrame] | None:
    """If the columns are positions in DNA or RNA, each cluster's weights as bases by positions."""
    if len(model.schema_.categories) < 10:
        return None
    entries = _entries(model)
    is_base = entries.get_level_values(1).str.lower().isin(BASES)
    if model.tally_.counts[:, is_base].sum() < 0.95 * model.tally_.counts.sum():
        return None
    strips = (pd.Series(weights[is_base], entries[is_base]).unstack(0) for weights in _cluster_weights(model))
    return [strip.reindex(columns=model.schema_.categorical).fillna(0) for strip in strips]
