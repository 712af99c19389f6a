import numpy as np
from sklearn.cluster import KMeans

from mai_core.errors import InputError, count


def distinct_rows(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first position of each distinct row, and each row's place among those. Rounding noise is ignored."""
    rounded = np.ascontiguousarray(np.round(points / (1e-4 * float(points.std(axis=0).max()) or 1)) + 0.0)
    whole_rows = rounded.view(f"V{rounded.itemsize * rounded.shape[1]}").ravel()
    _, first, place = np.unique(whole_rows, return_index=True, return_inverse=True)
    return first, place


def check_k(k: int, points: np.ndarray) -> None:
    if len(distinct_rows(points[: 5 * k])[0]) < k and (distinct := len(distinct_rows(points)[0])) < k:
        raise InputError(
            f"Cannot make {k} clusters from {count(distinct, 'distinct row')}. Choose a k of at most {distinct}."
        )


def kmeans(points: np.ndarray, k: int, seed: int = 0, starts: int = 10) -> KMeans:
    """The best of several starts."""
    check_k(k, points)
    return KMeans(k, n_init=starts, random_state=seed).fit(points)
