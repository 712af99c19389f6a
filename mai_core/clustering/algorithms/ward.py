"""Ward's clusters: a cut through one tree."""

import weakref
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
from sklearn.metrics import euclidean_distances, pairwise_distances_argmin_min

from mai_core.base.errors import TooUniformError, count
from mai_core.base.records import ARRAY, Fields
from mai_core.clustering.algorithms.hierarchy import CENTRES, HIERARCHY, MAX_LEAVES, Hierarchy
from mai_core.clustering.base import Clusterer, Grouping, Partition, Predictor, by_nearness, numbers_by_size
from mai_core.data.features import Features

_trees: dict[tuple[int, int], Hierarchy] = {}  # by the identity of the points and the seed, while those points live


def _tree_of(points: np.ndarray, seed: int) -> Hierarchy:
    """Return the points' tree. It is built once, however many times it is cut."""
    key = id(points), seed
    if key not in _trees:
        _trees[key] = Hierarchy.grow(points, seed)
        weakref.finalize(points, _trees.pop, key, None)
    return _trees[key]


@dataclass(eq=False)
class Ward(Clusterer):
    """Puts each row in the cluster of its nearest leaf."""

    tree: Hierarchy
    clusters: np.ndarray  # of each leaf

    title: ClassVar[str] = "Ward"
    cuts_one_tree: ClassVar[bool] = True
    saved_as: ClassVar[str] = "ward"
    saved_fields: ClassVar[Fields] = {"tree": HIERARCHY, "clusters": ARRAY}

    @classmethod
    def fit(cls, rows: Features, points: np.ndarray, grouping: Grouping, seed: int) -> Partition:
        assert grouping.k
        tree = _tree_of(points, seed)
        if (max_k := len(tree.leaves)) < grouping.k:
            raise TooUniformError(
                f"Cannot make {grouping.k} clusters from {count(max_k, 'distinct row')}. Choose a k of at most {max_k}."
            )
        of_leaves = tree.members[tree.cut(grouping.k)].argmax(axis=0)
        labels = of_leaves[tree.leaf_of(points)]
        numbers = numbers_by_size(labels, grouping.k)
        return Partition(grouping, grouping.k, numbers[labels], cls(tree, numbers[of_leaves]))

    @classmethod
    def note(cls, rows: int) -> str:
        if rows <= MAX_LEAVES:
            return ""
        return f"With over {MAX_LEAVES} distinct rows, Ward's tree joins {CENTRES} centres, each weighted by its rows."

    @property
    def _leaves_by_cluster(self) -> list[np.ndarray]:
        return [self.clusters == cluster for cluster in range(self.clusters.max() + 1)]

    def assign(self, frame: pd.DataFrame, points: np.ndarray) -> np.ndarray:
        return self.clusters[self.tree.leaf_of(points)]

    def affinities(self, frame: pd.DataFrame, points: np.ndarray) -> np.ndarray:
        leaves = [self.tree.leaves[own] for own in self._leaves_by_cluster]
        return -np.column_stack([pairwise_distances_argmin_min(points.astype(float), own)[1] for own in leaves])

    def memberships(self, frame: pd.DataFrame, points: np.ndarray) -> np.ndarray:
        """Return memberships by the clusters' means. A row that is its own leaf would otherwise always seem sure."""
        tree = self.tree
        means = [np.average(tree.leaves[own], axis=0, weights=tree.sizes[own]) for own in self._leaves_by_cluster]
        return by_nearness(euclidean_distances(points.astype(float), np.array(means), squared=True))


def hierarchy_of(predictor: Predictor) -> Hierarchy | None:
    """Return the tree that these clusters were cut from, if they were."""
    fitted = predictor.innermost
    return fitted.tree if isinstance(fitted, Ward) else None
