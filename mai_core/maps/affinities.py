"""Which rows t-SNE should keep together: each row's close neighbours, and its wider surroundings."""

import numpy as np
from scipy import sparse
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.neighbors import NearestNeighbors

from mai_core.base.sampling import sample_rows

LOCAL_PERPLEXITY = 30  # about how many neighbours a row has at the local scale
WIDE_PART = 1 / 3  # and what part of the table at the wide one
LANDMARKS = 240  # rows that stand for all the others at the wide scale, where every pair would take too long
HALVINGS = 12  # of the search for each row's reach
NEGLIGIBLE = 0.02  # of a row's mean affinity; dropping those below saves half of each step's time


def affinities(points: np.ndarray, wide_share: float) -> sparse.csr_matrix:
    """Row × row, summing to 1: a blend of the two scales, with `wide_share` of the wide one."""
    scales = [(1 - wide_share, _local), (wide_share, _wide)]
    return sparse.csr_matrix(sum(share * of_scale(points) for share, of_scale in scales if share))


def _local(points: np.ndarray) -> sparse.csr_matrix:
    from openTSNE.affinity import joint_probabilities_nn  # openTSNE is slow to import

    perplexity = min(LOCAL_PERPLEXITY, (len(points) - 1) * WIDE_PART)
    search = NearestNeighbors(n_neighbors=int(3 * perplexity), algorithm="brute")
    distances, neighbours = search.fit(points).kneighbors()
    return joint_probabilities_nn(neighbours, distances, [perplexity])


def _wide(points: np.ndarray) -> sparse.csr_matrix:
    """Every row is drawn to the same landmarks, so that rows that are alike feel the same pull."""
    landmarks = sample_rows(len(points), LANDMARKS)
    squares = euclidean_distances(points, points[landmarks], squared=True).astype(np.float32)  # row × landmark
    squares[landmarks, np.arange(len(landmarks))] = np.inf  # a row is not its own neighbour
    sharpness = _sharpness(squares, WIDE_PART * len(landmarks))

    # t-SNE averages the chance that a row picks another with the chance that the other picks it.
    row_picks = _chances(squares, sharpness)
    landmark_picks = _chances(squares.T, sharpness[landmarks]).T * (len(points) / len(landmarks))
    both = (row_picks + landmark_picks).astype(float)
    both[both < NEGLIGIBLE * both.mean(axis=1, keepdims=True)] = 0
    rows, columns = np.nonzero(both)
    shares = both[rows, columns] / both.sum()
    return sparse.csr_matrix((shares, (rows, landmarks[columns])), shape=(len(points), len(points)))


def _chances(squares: np.ndarray, sharpness: np.ndarray) -> np.ndarray:
    """For each line of squared distances, a Gaussian's weights that sum to 1."""
    weights = np.exp(-sharpness[:, None] * (squares - squares.min(axis=1, keepdims=True)))
    return weights / weights.sum(axis=1, keepdims=True)


def _sharpness(squares: np.ndarray, perplexity: float) -> np.ndarray:
    """For each line, the sharpness at which its chances have this perplexity, by halving on a log scale."""
    low = np.full(len(squares), -12, dtype=np.float32)
    high = np.full(len(squares), 12, dtype=np.float32)
    for _ in range(HALVINGS):
        middle = (low + high) / 2
        chances = _chances(squares, np.exp(middle))
        is_too_wide = -(chances * np.log(chances + 1e-30)).sum(axis=1) > np.log(perplexity)
        low = np.where(is_too_wide, middle, low)
        high = np.where(is_too_wide, high, middle)
    return np.exp((low + high) / 2)
