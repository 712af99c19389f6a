import numpy as np
import pandas as pd

from mai_core.base.progress import Progress, silent
from mai_core.representations.base import Representation, vector_chunks


def nearest_rows(
    model: Representation, frame: pd.DataFrame, row: int, most: int = 10, progress: Progress = silent
) -> tuple[np.ndarray, np.ndarray]:
    """The rows nearest to `row`, itself first, by half the squared distance: on MAI-D, the learned distance."""
    origin = model.transform(frame.iloc[[row]])
    distances = np.empty(len(frame))
    for part, vectors in vector_chunks(model, frame):
        progress(part.start / len(frame), "Searching for the nearest rows")
        distances[part] = ((vectors - origin) ** 2).sum(axis=1) / 2
    distances[row] = -1
    nearest = np.argsort(distances, kind="stable")[: most + 1]
    return nearest, np.maximum(distances[nearest], 0)
