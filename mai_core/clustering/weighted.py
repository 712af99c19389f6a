"""Fitting any clusterer to rows that have survey weights."""

import weakref
from dataclasses import replace

import numpy as np

from mai_core.clustering.base import Clusterer, Grouping, Partition
from mai_core.data.features import Features

_repeated: dict[tuple[int, bytes], np.ndarray] = {}  # by the identity of the points and the rows, while those live


def fit_by_weight(
    clusterer: type[Clusterer], rows: Features, points: np.ndarray, grouping: Grouping, seed: int
) -> Partition:
    """Cluster the rows as they are repeated by any weights, and label each once. One with no copy is assigned."""
    originals = rows.repeated.originals
    if originals is None:
        return clusterer.fit(rows, points, grouping, seed)
    partition = clusterer.fit(rows.repeated, _repeated_points(points, originals), grouping, seed)

    labels = np.empty(len(rows), dtype=int)
    labels[originals] = partition.labels
    if len(others := np.setdiff1d(np.arange(len(rows)), originals)):
        labels[others] = partition.predictor.assign(rows.frame.iloc[others], points[others])
    return replace(partition, labels=labels)


def _repeated_points(points: np.ndarray, originals: np.ndarray) -> np.ndarray:
    """Return the same array each time, since that is how Ward knows that it has grown their tree already."""
    key = id(points), originals.tobytes()
    if key not in _repeated:
        _repeated[key] = points[originals]
        weakref.finalize(points, _repeated.pop, key, None)
    return _repeated[key]
