"""AMI, ARI and the Calinski-Harabasz index. A negative class means "no label"; a negative cluster, noise."""

from collections.abc import Iterable

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score
from sklearn.metrics.cluster import contingency_matrix


def _scorable(truth: np.ndarray) -> bool:
    return len(np.unique(truth[truth >= 0])) > 1


def ami(truth: np.ndarray, labels: np.ndarray) -> float:
    """With the paper's normaliser, over labelled rows. NaN with fewer than two classes."""
    if not _scorable(truth):
        return np.nan
    return float(adjusted_mutual_info_score(truth[truth >= 0], labels[truth >= 0], average_method="max"))


def ari(truth: np.ndarray, labels: np.ndarray) -> float:
    return float(adjusted_rand_score(truth[truth >= 0], labels[truth >= 0])) if _scorable(truth) else np.nan


def agreement(first: np.ndarray, second: np.ndarray) -> float:
    """ARI between two clusterings, with noise as one more cluster."""
    return float(adjusted_rand_score(first, second))


def calinski_harabasz(blocks: Iterable[tuple[slice, np.ndarray]], groups: np.ndarray) -> float:
    """Eq. 20 over the rows that have a group, from vectors that arrive a block at a time."""
    members = np.bincount(groups[groups >= 0])
    found, rows = int((members > 0).sum()), int(members.sum())
    if not 1 < found < rows:
        return np.nan
    sums, squares, origin = 0.0, 0.0, None
    for part, vectors in blocks:
        origin = vectors[0].astype(float) if origin is None else origin
        kept = vectors[groups[part] >= 0] - origin
        sums = sums + np.eye(len(members))[groups[part][groups[part] >= 0]].T @ kept
        squares += float(np.vdot(kept, kept))
    explained = ((np.asarray(sums) ** 2).sum(axis=1) / np.maximum(members, 1)).sum()
    between, within = explained - (np.sum(sums, axis=0) ** 2).sum() / rows, squares - explained
    return float(between / (found - 1) / (within / (rows - found))) if within > 1e-9 * squares else np.nan


def rows_moved(before: np.ndarray, after: np.ndarray) -> int:
    """How many rows changed cluster, once the clusters are paired as well as they can be.

    >>> rows_moved(np.array([0, 0, 1, 1]), np.array([1, 1, 0, 1]))
    1
    """
    table = contingency_matrix(before, after)
    return int(len(before) - table[linear_sum_assignment(table, maximize=True)].sum())
