"""What clusters are called, on pages and in files, and how a typed name follows its rows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mai_core.data.dataset import Dataset

SAME_GROUP = 0.7  # rows in both over rows in either; above a half, a group can match only one cluster
MAX_NAMES = 500


def cluster_name(cluster: int, names: dict[int, str]) -> str:
    """Its name, or a plain stand-in if it has none."""
    if cluster < 0:
        return "Noise"
    return names.get(cluster) or f"Cluster {cluster}"


def cluster_title(cluster: int, names: dict[int, str]) -> str:
    """Its name after its number, so that two clusters with one name stay apart."""
    if names.get(cluster):
        return f"{cluster} · {names[cluster]}"
    return cluster_name(cluster, {})


def cluster_columns(labels: np.ndarray, names: dict[int, str]) -> dict[str, np.ndarray]:
    """The columns that exports add to rows with these labels."""
    clusters = [*range(labels.max(initial=-1) + 1), -1]  # noise comes last, where the label −1 finds it
    titles = np.array([cluster_name(cluster, names) for cluster in clusters], dtype=object)
    return {"cluster": labels, "cluster_name": titles[labels]}


class NamedRows(NamedTuple):
    name: str
    rows: np.ndarray  # sampled rows, as positions in the whole table


@dataclass(frozen=True, eq=False)
class TypedNames:
    """Names that belong to groups of rows and not to numbers, so that each follows its group into other clusters.

    In every method, `labels` are the clusters of the dataset's sampled rows.
    """

    groups: tuple[NamedRows, ...] = ()  # oldest first

    def __iter__(self) -> Iterator[NamedRows]:
        return iter(self.groups)

    def __len__(self) -> int:
        return len(self.groups)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TypedNames) and self._as_lists() == other._as_lists()

    def _as_lists(self) -> list[tuple[str, list[int]]]:
        return [(name, rows.tolist()) for name, rows in self.groups]

    def of(self, dataset: Dataset, labels: np.ndarray) -> dict[int, str]:
        """Each named cluster's name: the latest given to plainly the same rows."""
        names = {}
        for name, rows in self.groups:
            cluster = _matching_cluster(rows, dataset, labels)
            if cluster is not None:
                names[cluster] = name
        return names

    def given(self, dataset: Dataset, labels: np.ndarray, names: Mapping[int, str]) -> "TypedNames":
        """The names after these clusters were given those. An empty one takes a cluster's name away."""
        if not names:
            return self
        groups = [group for group in self.groups if _matching_cluster(group.rows, dataset, labels) not in names]
        for cluster, name in names.items():
            if name.strip():
                groups.append(NamedRows(name, dataset.sampled_rows[labels == cluster]))
        return TypedNames(tuple(groups[-MAX_NAMES:]))


def _matching_cluster(rows: np.ndarray, dataset: Dataset, labels: np.ndarray) -> int | None:
    """The cluster that is plainly these rows, if any. Rows that have been left out since do not count."""
    # Both counts have noise first, and then each cluster.
    sizes = np.bincount(labels + 1)
    in_both = np.bincount(labels[np.isin(dataset.sampled_rows, rows)] + 1, minlength=len(sizes))
    in_either = sizes + in_both.sum() - in_both
    overlaps = (in_both / np.maximum(in_either, 1))[1:]
    if overlaps.max(initial=0) < SAME_GROUP:
        return None
    return int(overlaps.argmax())
