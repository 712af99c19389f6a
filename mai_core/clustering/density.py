"""DBSCAN and HDBSCAN on a bounded sample, each leaving representatives for assigning other rows."""

import numpy as np
from sklearn.cluster import DBSCAN, HDBSCAN
from sklearn.neighbors import NearestNeighbors

ROWS = 4_000


def usual_min_rows(algorithm: str, rows: int) -> int:
    """DBSCAN's neighbourhood, or HDBSCAN's smallest cluster."""
    return int(np.clip(rows // 100, 5, 20) if algorithm == "dbscan" else max(rows // 30, 5))


def _reach(points: np.ndarray, count: int) -> np.ndarray:
    """The distance within which each point has `count` points, itself included."""
    return NearestNeighbors(n_neighbors=min(count, len(points))).fit(points).kneighbors(points)[0][:, -1]


def _tiny(points: np.ndarray) -> float:
    return 1e-3 * float(points.std()) or 1e-9


def suggest_eps(points: np.ndarray, min_rows: int) -> float:
    """The knee of the sorted neighbour distances: where they lie farthest below their chord."""
    reach = np.sort(_reach(points, min_rows))
    reach = reach[: max(1, int(0.995 * len(reach)))]  # a few outliers would drag the knee to the end
    knee = np.argmax(np.linspace(reach[0], reach[-1], len(reach)) - reach)
    return max(float(reach[knee]) * 1.0001, _tiny(points))


def dbscan(points: np.ndarray, eps: float, min_rows: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Labels, the positions of the representatives, and how far each one reaches."""
    model = DBSCAN(eps, min_samples=min_rows, algorithm="brute").fit(points)
    return model.labels_, model.core_sample_indices_, np.full(len(model.core_sample_indices_), eps)


def hdbscan(points: np.ndarray, min_rows: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    neighbours = min(min_rows, 10)
    labels = np.full(len(points), -1)
    if len(points) > min_rows:
        labels = HDBSCAN(max(min_rows, 2), min_samples=neighbours, algorithm="brute", copy=True).fit_predict(
            points.astype(float)
        )
    members = np.flatnonzero(labels >= 0)
    reach = _reach(points, neighbours)
    usual = np.array([np.quantile(reach[labels == cluster], 0.9) for cluster in range(labels.max() + 1)])
    return labels, members, np.maximum(usual[labels[members]], _tiny(points))
