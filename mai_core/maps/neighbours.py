"""The rows that are most like a given one."""

import numpy as np
import pandas as pd

from mai_core.base.progress import Progress, silent
from mai_core.representations.base import Representation, vector_chunks


def nearest_rows(
    model: Representation, frame: pd.DataFrame, row: int, most: int = 10, progress: Progress = silent
) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows nearest to `row`, itself first, and their distances.

    A distance is half the squared one between vectors, which on MAI-D is the learned distance.
    """
    origin = model.transform(frame.iloc[[row]])
    distances = np.empty(len(frame))
    for part, vectors in vector_chunks(model, frame):
        progress(part.start / len(frame), "Searching for the nearest rows")
        distances[part] = ((vectors - origin) ** 2).sum(axis=1) / 2
    distances[row] = -1  # ahead of its own duplicates
    nearest = np.argsort(distances, kind="stable")[: most + 1]
    return nearest, np.maximum(distances[nearest], 0)
