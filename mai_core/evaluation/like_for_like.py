"""CH before and after shrinkage towards the centres, which raises it for any representation."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from mai_core.base.sampling import sample_rows
from mai_core.evaluation.scores import calinski_harabasz
from mai_core.representations.base import Representation, before_shrinkage, vector_chunks
from mai_core.representations.mai import centres


class BothWays(NamedTuple):
    before: float
    after: float


def ch_both_ways(model: Representation, frame: pd.DataFrame, groups: np.ndarray) -> BothWays:
    """The CH of these groups on the model's vectors without any centres, and with MAI's."""
    return BothWays(
        before=calinski_harabasz(vector_chunks(before_shrinkage(model), frame), groups),
        after=calinski_harabasz(_drawn_to_centres(model, frame), groups),
    )


def _drawn_to_centres(model: Representation, frame: pd.DataFrame) -> Iterator[tuple[slice, np.ndarray]]:
    """A model that has centres uses its own. Any other learns them in the same way, as a lone instructor."""
    if getattr(model, "centres_", None):
        yield from vector_chunks(model, frame)
        return
    few = frame.iloc[sample_rows(len(frame), centres.ROWS)]
    vectors = np.vstack([vectors for _, vectors in vector_chunks(model, few)])
    # The shrinkage's small constants suit vectors of a sigmoid's size, and CH does not depend on the scale.
    mean = vectors.mean(axis=0)
    scale = np.sqrt(vectors.var(axis=0).sum()) or 1
    draw = centres.learn_centres([(vectors - mean) / scale], centres.PULL)
    for part, vectors in vector_chunks(model, frame):
        yield part, draw([(vectors - mean) / scale])[0]
