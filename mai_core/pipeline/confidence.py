"""How firmly each row belongs to its cluster, and which cluster comes second."""

import numpy as np
import pandas as pd

from mai_core.base.progress import Progress, silent
from mai_core.clustering.base import NOISE
from mai_core.pipeline.segmentation import Segmentation
from mai_core.representations.base import vector_chunks


def confidence_columns(
    found: Segmentation, frame: pd.DataFrame, labels: np.ndarray, progress: Progress = silent
) -> dict[str, np.ndarray]:
    """`labels` are those of the rows of `frame`. Confidence is 0 on a border, and 1 where nothing else comes near."""
    confidence, second = np.empty(len(frame)), np.empty(len(frame), dtype=int)
    embedding, width = found.embedding, found.partition.count
    for part, vectors in vector_chunks(embedding.model, frame):
        progress(part.start / len(frame), "Working out each row's confidence")
        shares = found.partition.rule.memberships(frame.iloc[part], embedding.narrow(vectors))
        # The last column, at index −1, is what no cluster claims: the row's membership of noise.
        shares = np.pad(shares, [(0, 0), (0, width + 1 - shares.shape[1])])
        shares[:, NOISE] = np.maximum(1 - shares.sum(axis=1), 0).round(9)
        own_place = np.arange(len(shares)), labels[part]
        own, shares[own_place] = shares[own_place], -1
        rival = np.maximum(shares.max(axis=1), 0)
        confidence[part] = np.maximum(own - rival, 0) / np.maximum(own + rival, 1e-300)
        shares[:, [*found.partition.rule.retired, NOISE]] = -1
        second[part] = np.where(shares.max(axis=1) < 0, NOISE, shares.argmax(axis=1))
    return {"confidence": confidence.round(4), "second_cluster": second}
