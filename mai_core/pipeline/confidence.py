"""How firmly each row belongs to its cluster, and which cluster comes second."""

import numpy as np
import pandas as pd

from mai_core.base.progress import Progress, silent
from mai_core.clustering.base import NOISE, TINY
from mai_core.pipeline.model import Model
from mai_core.representations.base import vector_chunks

DECIMALS = 4
SOUND_DECIMALS = 9  # past these, what memberships lack of 1 is rounding error and not noise
OUT_OF_THE_RUNNING = -1  # below any membership


def confidence_columns(
    model: Model, frame: pd.DataFrame, labels: np.ndarray, progress: Progress = silent
) -> dict[str, np.ndarray]:
    """Return the confidence and the second cluster of each row of `frame`, whose clusters are `labels`.

    Confidence is 0 on a border, and 1 where nothing else comes near.
    """
    embedding = model.embedding
    partition = model.partition
    confidence = np.empty(len(frame))
    second_cluster = np.empty(len(frame), dtype=int)
    for chunk, vectors in vector_chunks(embedding.model, frame):
        progress(chunk.start / len(frame), "Working out each row's confidence")
        memberships = partition.predictor.memberships(frame.iloc[chunk], embedding.narrow(vectors))
        memberships = _with_noise(memberships, partition.count)
        own_places = (np.arange(len(memberships)), labels[chunk])
        own = memberships[own_places]
        rivals = memberships.copy()
        rivals[own_places] = OUT_OF_THE_RUNNING
        confidence[chunk] = _margin(own, rivals)
        # Noise can lower a row's confidence, but only a cluster that still exists can come second.
        rivals[:, [*partition.predictor.retired, NOISE]] = OUT_OF_THE_RUNNING
        has_no_rival = rivals.max(axis=1) < 0
        second_cluster[chunk] = np.where(has_no_rival, NOISE, rivals.argmax(axis=1))
    return {"confidence": confidence.round(DECIMALS), "second_cluster": second_cluster}


def _with_noise(memberships: np.ndarray, cluster_count: int) -> np.ndarray:
    """Widen the memberships to shape (rows, clusters + 1), with what no cluster claims in the last column.

    The label of noise is −1, so it indexes that column.
    """
    missing_columns = cluster_count + 1 - memberships.shape[1]
    widened = np.pad(memberships, [(0, 0), (0, missing_columns)])
    unclaimed = np.maximum(1 - widened.sum(axis=1), 0)
    widened[:, NOISE] = unclaimed.round(SOUND_DECIMALS)
    return widened


def _margin(own: np.ndarray, rivals: np.ndarray) -> np.ndarray:
    """Return each row's lead over its strongest rival, as a share of the two memberships together."""
    strongest = np.maximum(rivals.max(axis=1), 0)
    lead = np.maximum(own - strongest, 0)
    return lead / np.maximum(own + strongest, TINY)
