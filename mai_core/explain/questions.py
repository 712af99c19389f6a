"""The rows whose group the user could most usefully name."""

import numpy as np

from mai_core.clustering.kmeans import distinct_rows, kmeans
from mai_core.pipeline.segmentation import Segmentation

ASKED, DOUBTFUL = 4, 60


def rows_to_ask(found: Segmentation) -> np.ndarray:
    """Of the rows most torn between two clusters, a typical one of each kind, so that no answer repeats another."""
    assert found.dataset
    features = found.dataset.features
    shares = found.partition.rule.memberships(features.checked.frame, found.embedding.points[features.mapped])
    second, first = np.sort(shares, axis=1)[:, -2:].T
    is_open = ~np.isin(found.dataset.kept[found.dataset.map_rows], [example.row for example in found.examples])
    # A row that is mostly gaps is torn too, but nobody could say where it belongs.
    filled = features.checked.frame.notna().sum(axis=1).to_numpy()
    is_open &= filled >= np.median(filled) / 2
    doubtful = np.flatnonzero(is_open)[np.argsort((first - second)[is_open], kind="stable")]
    doubtful = doubtful[: np.clip(len(doubtful) // 10, ASKED, DOUBTFUL)]
    points = found.points[features.mapped][doubtful]
    if len(doubtful) > ASKED and len(distinct_rows(points)[0]) > ASKED:
        doubtful = np.unique(doubtful[kmeans(points, ASKED, starts=1).transform(points).argmin(axis=0)])
    return found.dataset.map_rows[doubtful[:ASKED]]
