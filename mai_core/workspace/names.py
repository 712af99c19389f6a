"""Names belong to groups of rows, not to cluster numbers, so a name follows its group into a new clustering."""

import numpy as np

from mai_core.data.dataset import Dataset
from mai_core.project.autosave import NamedRows

SAME_GROUP = 0.7  # rows in both over rows in either; above a half, a group can match only one cluster
MOST_NAMES = 500


class Names:
    """`labels` are those of the dataset's sampled rows."""

    def __init__(self) -> None:
        self.groups: list[NamedRows] = []  # oldest first
        self.version = 0

    def __bool__(self) -> bool:
        return bool(self.groups)

    def of(self, dataset: Dataset, labels: np.ndarray) -> dict[int, str]:
        """Each named cluster's name: the latest given to plainly the same rows."""
        sizes = np.bincount(labels + 1)
        names: dict[int, str] = {}
        for name, rows in self.groups:
            if (cluster := _match(rows, dataset, labels, sizes)) is not None:
                names[cluster] = name
        return names

    def give(self, dataset: Dataset, labels: np.ndarray, cluster: int, name: str) -> None:
        """An empty name takes the cluster's name away."""
        sizes = np.bincount(labels + 1)
        groups = [group for group in self.groups if _match(group.rows, dataset, labels, sizes) != cluster]
        if name.strip():
            groups.append(NamedRows(name, dataset.sampled_rows[labels == cluster]))
        self.groups = groups[-MOST_NAMES:]
        self.version += 1


def _match(rows: np.ndarray, dataset: Dataset, labels: np.ndarray, sizes: np.ndarray) -> int | None:
    """`sizes` counts noise first, and then each cluster. Rows that have been left out since do not count."""
    shared = np.bincount(labels[np.isin(dataset.sampled_rows, rows)] + 1, minlength=len(sizes))
    overlaps = (shared / np.maximum(sizes + shared.sum() - shared, 1))[1:]
    return int(overlaps.argmax()) if overlaps.max(initial=0) >= SAME_GROUP else None
