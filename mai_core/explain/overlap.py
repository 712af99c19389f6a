"""Two segmentations of one table, set against each other."""

import numpy as np
import pandas as pd

from mai_core.evaluation.scores import agreement, rows_moved
from mai_core.explain.wording import percent
from mai_core.pipeline.names import cluster_title
from mai_core.pipeline.segmentation import Segmentation


def overlap(first: Segmentation, second: Segmentation) -> tuple[pd.DataFrame, str]:
    """Count the rows in both by the first's clusters (down) and the second's, and put their agreement in words."""
    _, in_first, in_second = np.intersect1d(first.dataset.kept, second.dataset.kept, return_indices=True)
    if not len(in_first):
        return pd.DataFrame(), "Their filters leave no row in both, so they cannot be compared."
    down = first.labels[in_first]
    across = second.labels[in_second]
    table = pd.crosstab(down, across).rename(columns=lambda cluster: cluster_title(cluster, second.names))
    matching = 1 - rows_moved(down, across) / len(down)
    return table, (
        f"Agreement (ARI) is **{agreement(down, across):z.2f}**, where 0 is chance and 1 the same clusters. With the "
        f"clusters paired as well as they can be, {percent(matching)} of the {len(down):,} rows in both stay together."
    )
