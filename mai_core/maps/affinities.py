"""Which rows t-SNE should keep together: each row's close neighbours, and its wider surroundings."""

import numpy as np
from scipy import sparse
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.neighbors import NearestNeighbors

from mai_core.base.sampling import sample_rows

LOCAL_PERPLEXITY = 30  # about how many neighbours a row has at the local scale
WIDE_PART = 1 / 3  # and what part of the table at the wide one
LANDMARKS = 240  # rows that stand for all the others at the wide scale, where every pair would take too long
BISECTIONS = 12  # of the search for each row's bandwidth
NEGLIGIBLE = 0.02  # of a row's mean affinity; dropping those below saves half of each step's time


def affinities(points: np.ndarray, wide_share: float) -> sparse.csr_matrix:
    """Return the joint probabilities, row × row: a blend of the two scales, with `wide_share` of the wide one."""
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
    squared_distances = euclidean_distances(points, points[landmarks], squared=True).astype(
        np.float32
    )  # row × landmark
    squared_distances[landmarks, np.arange(len(landmarks))] = np.inf  # a row is not its own neighbour
    precision = _precision(squared_distances, WIDE_PART * len(landmarks))

    # t-SNE symmetrises the conditional probabilities: p(j|i) + p(i|j).
    row_picks = _probabilities(squared_distances, precision)
    landmark_picks = _probabilities(squared_distances.T, precision[landmarks]).T * (len(points) / len(landmarks))
    both = (row_picks + landmark_picks).astype(float)

    # Drop the negligible pairs, and normalise the rest.
    both[both < NEGLIGIBLE * both.mean(axis=1, keepdims=True)] = 0
    rows, columns = np.nonzero(both)
    shares = both[rows, columns] / both.sum()
    return sparse.csr_matrix((shares, (rows, landmarks[columns])), shape=(len(points), len(points)))


def _probabilities(squared_distances: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """Return the conditional probabilities p(j|i): a Gaussian kernel on each row, normalised to sum to 1."""
    weights = np.exp(-precision[:, None] * (squared_distances - squared_distances.min(axis=1, keepdims=True)))
    return weights / weights.sum(axis=1, keepdims=True)


def _precision(squared_distances: np.ndarray, perplexity: float) -> np.ndarray:
    """Find each row's kernel precision that gives this perplexity, by bisection on a log scale."""
    low = np.full(len(squared_distances), -12, dtype=np.float32)
    high = np.full(len(squared_distances), 12, dtype=np.float32)
    for _ in range(BISECTIONS):
        middle = (low + high) / 2
        probabilities = _probabilities(squared_distances, np.exp(middle))
        entropy = -(probabilities * np.log(probabilities + 1e-30)).sum(axis=1)
        is_too_wide = entropy > np.log(perplexity)
        low = np.where(is_too_wide, middle, low)
        high = np.where(is_too_wide, high, middle)
    return np.exp((low + high) / 2)
