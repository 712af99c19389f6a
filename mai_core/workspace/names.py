"""Names belong to groups of rows, not to cluster numbers, so a name follows its group into a new clustering."""

import numpy as np

from mai_core.project.autosave import NamedRows

SAME_GROUP = 0.7  # rows in both over rows in either; above a half, a group can match only one cluster
MOST_NAMES = 500


class Names:
    """All `labels` are those of one table's sampled rows."""

    def __init__(self) -> None:
        self.groups: list[NamedRows] = []  # oldest first
        self.version = 0

    def __bool__(self) -> bool:
        return bool(self.groups)

    def of(self, labels: np.ndarray) -> dict[int, str]:
        """Each named cluster's name: the latest given to plainly the same rows."""
        sizes = np.bincount(labels + 1)
        names: dict[int, str] = {}
        for name, rows in self.groups:
            if (cluster := _match(rows, labels, sizes)) is not None:
                names[cluster] = name
        return names

    def give(self, labels: np.ndarray, cluster: int, name: str) -> None:
        """An empty name takes the cluster's name away."""
        sizes = np.bincount(labels + 1)
        groups = [group for group in self.groups if _match(group.rows, labels, sizes) != cluster]
        if name.strip():
            groups.append(NamedRows(name, np.flatnonzero(labels == cluster)))
        self.groups = groups[-MOST_NAMES:]
        self.version += 1


def _match(rows: np.ndarray, labels: np.ndarray, sizes: np.ndarray) -> int | None:
    """`sizes` counts noise first, and then each cluster."""
    shared = np.bincount(labels[rows] + 1, minlength=len(sizes))
    overlaps = (shared / np.maximum(sizes + len(rows) - shared, 1))[1:]
    return int(overlaps.argmax()) if overlaps.max(initial=0) >= SAME_GROUP else None
