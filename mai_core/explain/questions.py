"""The rows whose group the user could most usefully name."""

import numpy as np

from mai_core.clustering.algorithms.kmeans import distinct_rows, kmeans
from mai_core.pipeline.segmentation import Segmentation

ASKED = 4  # rows at a time
MAX_DOUBTFUL = 60  # rows among which they are chosen; never more than a tenth of the table


def rows_to_ask(segmentation: Segmentation) -> np.ndarray:
    """Pick rows that are torn between two clusters and unlike each other, so that no answer repeats another."""
    dataset = segmentation.dataset
    features = dataset.features
    frame = features.checked.frame
    memberships = segmentation.partition.predictor.memberships(frame, segmentation.embedding.points[features.mapped])
    second, first = np.sort(memberships, axis=1)[:, -2:].T
    margins = first - second

    is_example = np.isin(dataset.kept[dataset.map_rows], [example.row for example in segmentation.examples])
    # A row that is mostly missing is torn too, but nobody could say where it belongs.
    filled_cells = frame.notna().sum(axis=1).to_numpy()
    is_answerable = filled_cells >= np.median(filled_cells) / 2
    candidates = np.flatnonzero(is_answerable & ~is_example)
    most_torn_first = candidates[np.argsort(margins[candidates], kind="stable")]
    doubtful = most_torn_first[: np.clip(len(candidates) // 10, ASKED, MAX_DOUBTFUL)]

    points = segmentation.points[features.mapped][doubtful]
    if len(doubtful) > ASKED and len(distinct_rows(points)[0]) > ASKED:
        nearest_to_centres = kmeans(points, ASKED, starts=1).transform(points).argmin(axis=0)
        doubtful = np.unique(doubtful[nearest_to_centres])
    return dataset.map_rows[doubtful[:ASKED]]
