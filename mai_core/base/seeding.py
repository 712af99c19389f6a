"""Starting points for clusterings, drawn for several starts at once."""

import numpy as np

from mai_core.base.linear import stacked_product

CANDIDATES = 3  # rows tried for each seed; a single draw too often lands on an outlier
MIN_WEIGHT = 1e-9  # so that a row can still be drawn when every row equals a seed


def spread_seeds(points: np.ndarray, n_seeds: int, n_starts: int, rng: np.random.Generator) -> np.ndarray:
    """Draw far-apart rows as seeds, and return every row's squared distance to each: start × seed × row.

    As in k-means++, a row's probability grows with its distance to the seeds so far, so small groups get one too.
    """
    norms = (points**2).sum(axis=1)
    each_start = np.arange(n_starts)
    distances = np.empty((n_starts, n_seeds, len(points)), dtype=np.float32)
    to_nearest_seed = np.ones((n_starts, len(points)))  # equal at first, so any row is as likely
    for seed in range(n_seeds):
        # Draw candidates in proportion to their squared distance from the nearest seed.
        cumulative = np.cumsum(to_nearest_seed + MIN_WEIGHT, axis=1)[:, None, :]  # start × 1 × row
        thresholds = rng.random((n_starts, CANDIDATES, 1)) * cumulative[..., -1:]
        candidates = (cumulative < thresholds).sum(axis=2)  # start × candidate
        products = stacked_product(points[candidates], points.T)  # start × candidate × row
        to_candidate = np.maximum(norms[candidates][..., None] + norms - 2 * products, 0)
        if seed == 0:
            distances[:, seed] = to_nearest_seed = to_candidate[each_start, 0]
            continue
        # Keep the candidate that leaves the rows closest to a seed.
        uncovered = np.minimum(to_candidate, to_nearest_seed[:, None, :])
        best = uncovered.sum(axis=2).argmin(axis=1)
        distances[:, seed] = to_candidate[each_start, best]
        to_nearest_seed = uncovered[each_start, best]
    return distances
