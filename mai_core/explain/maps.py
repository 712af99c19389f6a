"""t-SNE maps, how faithful they are, and where further rows fall on them."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import orthogonal_procrustes
from sklearn.neighbors import NearestNeighbors

from mai_core.base.linear import flattened
from mai_core.base.progress import Progress, silent
from mai_core.clustering.kmeans import distinct_rows

# Schedules: the exaggeration of each stretch of steps.
STRETCH = 20
ANEW = (12,) * 5 + (1,) * 10
FROM_EARLIER = (12, 12, 4) + (1,) * 5
NUDGE = (1,) * 3
FEWEST_FOR_TSNE = 12
NEIGHBOURS = 10


@dataclass(eq=False)
class Map:
    positions: np.ndarray
    fidelity: float


def make_map(
    points: np.ndarray, progress: Progress = silent, start: np.ndarray | None = None, only_nudged: bool = False
) -> Map:
    """With `start`, an earlier map of the same rows, groups keep their places as far as they can."""
    # openTSNE scatters duplicates and fails on all-equal rows, so only distinct rows go in.
    first, place = distinct_rows(points)
    distinct = points[first].astype(float)
    distinct -= distinct.mean(axis=0)
    flat = flattened(distinct)
    if len(first) >= FEWEST_FOR_TSNE:
        schedule = ANEW if start is None else NUDGE if only_nudged else FROM_EARLIER
        flat = _tsne(distinct / distinct.std(), flat if start is None else start[first], schedule, progress)
        if schedule is FROM_EARLIER and start is not None:
            flat = flat @ orthogonal_procrustes(flat - flat.mean(axis=0), start[first])[0]
    return Map(flat[place].astype(np.float32), _fidelity(distinct, flat))


def _tsne(points: np.ndarray, start: np.ndarray, schedule: tuple[int, ...], progress: Progress) -> np.ndarray:
    from openTSNE import TSNEEmbedding, affinity
    from openTSNE.nearest_neighbors import PrecomputedNeighbors

    perplexity = min(30, (len(points) - 1) / 3)
    distances, indices = NearestNeighbors(n_neighbors=int(3 * perplexity), algorithm="brute").fit(points).kneighbors()
    affinities = affinity.PerplexityBasedNN(knn_index=PrecomputedNeighbors(indices, distances), perplexity=perplexity)
    jitter = np.random.default_rng(0).normal(0, 0.01, start.shape)
    positions = start + jitter if schedule is NUDGE else (start / (start.std() or 1) + jitter) * 1e-4
    embedding = TSNEEmbedding(positions, affinities, negative_gradient_method="bh", random_state=0)
    # Short stretches, since an error raised in openTSNE's own callback could pass for a finished map.
    for done, exaggeration in enumerate(schedule):
        progress(done / len(schedule), "Drawing the map")
        embedding.optimize(STRETCH, exaggeration=exaggeration, momentum=0.8, inplace=True)
    return np.array(embedding)


def _fidelity(points: np.ndarray, positions: np.ndarray) -> float:
    """The share of each row's nearest neighbours that are also its nearest on the map."""
    if len(points) < 3:
        return 1.0
    count = min(NEIGHBOURS, len(points) // 2)
    true, drawn = (NearestNeighbors(n_neighbors=count).fit(space).kneighbors()[1] for space in (points, positions))
    return float((true[:, :, None] == drawn[:, None, :]).any(axis=2).mean())


def place(points: np.ndarray, mapped_points: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Positions for further rows: the median position of each one's three nearest mapped rows."""
    distances, nearest = NearestNeighbors(n_neighbors=min(3, len(positions))).fit(mapped_points).kneighbors(points)
    same_row = distances[:, :1] <= 1e-3 * mapped_points.std()
    return np.where(same_row, positions[nearest[:, 0]], np.median(positions[nearest], axis=1))


def replay_frames(snapshots: list[np.ndarray], progress: Progress = silent, tsne: bool = False) -> list[np.ndarray]:
    """A map of each snapshot of training, turned to match the one before.

    Training mostly moves whole groups, which the two principal axes show and t-SNE hides.
    """
    frames: list[np.ndarray] = []
    positions = None
    for number, points in enumerate(snapshots):
        progress(number / len(snapshots), "Mapping each stage of training")
        positions = make_map(points, start=positions, only_nudged=True).positions if tsne else flattened(points)
        frame = positions - positions.mean(axis=0)
        frame /= frame.std() or 1
        frames.append(frame @ orthogonal_procrustes(frame, frames[-1])[0] if frames else frame)
    return frames
