"""Ward's tree over a table's rows, or over a few hundred centres that stand for them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances_argmin

from mai_core.base.records import ARRAY, Record
from mai_core.clustering.algorithms.kmeans import distinct_rows
from mai_core.clustering.algorithms.merges import lowest_first, merges_by_scipy, ward_merges

MAX_LEAVES = 500  # distinct rows that are leaves themselves
CENTRES = 300  # that stand for the rows of a larger table
CENTRE_ROUNDS = 10  # of k-means; the centres only have to cover the rows
MAX_SCIPY_ROWS = 2_000  # SciPy holds all their pairs


@dataclass(eq=False)
class Hierarchy:
    """Nodes are numbered as SciPy does: the leaves, and then each merge from the lowest to the root."""

    leaves: np.ndarray  # leaf × axis
    sizes: np.ndarray  # the fitted rows of each leaf
    children: np.ndarray  # merge × its two nodes
    heights: np.ndarray  # of each merge

    @classmethod
    def grow(cls, points: np.ndarray, seed: int) -> Self:
        """Build the tree, with each leaf weighted by its rows."""
        leaves, leaf_of_row = _leaves(points, seed)
        sizes = np.bincount(leaf_of_row)
        # Tables of categories have many equally good merges, and only SciPy itself picks the ones that SciPy does.
        merges = merges_by_scipy(leaves, leaf_of_row) if len(points) <= MAX_SCIPY_ROWS else ward_merges(leaves, sizes)
        return cls(leaves, sizes, *merges)

    def regrown(self, leaf_of_row: np.ndarray, labels: np.ndarray) -> tuple[Self, np.ndarray]:
        """Return Ward's tree in which each cluster is one branch, and each row's leaf in it.

        A leaf whose rows lie in several clusters becomes a leaf of each.
        """
        pairs, new_leaf_of_row, sizes = np.unique(
            np.column_stack([labels, leaf_of_row]), axis=0, return_inverse=True, return_counts=True
        )
        leaves = self.leaves[pairs[:, 1]]
        children: list[np.ndarray] = []
        heights: list[float] = []

        def join(nodes: np.ndarray, means: np.ndarray, weights: np.ndarray) -> int:
            """Add the merges of these nodes, and return their root."""
            own_children, own_heights = ward_merges(means, weights)
            numbers = np.append(nodes, len(leaves) + len(children) + np.arange(len(own_children)))
            children.extend(numbers[own_children])
            heights.extend(own_heights)
            return int(numbers[-1])

        clusters = [np.flatnonzero(pairs[:, 0] == cluster) for cluster in np.unique(labels)]
        roots = [join(own, leaves[own], sizes[own]) for own in clusters]
        means = [np.average(leaves[own], axis=0, weights=sizes[own]) for own in clusters]
        join(np.array(roots), np.array(means), np.array([sizes[own].sum() for own in clusters]))
        merges = lowest_first(np.array(children, dtype=int).reshape(-1, 2), np.array(heights))
        return type(self)(leaves, sizes, *merges), new_leaf_of_row

    @property
    def root(self) -> int:
        return 2 * len(self.leaves) - 2

    @cached_property
    def members(self) -> np.ndarray:
        """Node × leaf: whether the leaf is under that node."""
        members = np.eye(self.root + 1, len(self.leaves), dtype=bool)
        for node, pair in enumerate(self.children, start=len(self.leaves)):
            members[node] = members[pair].any(axis=0)
        return members

    def children_of(self, node: int) -> list[int]:
        """Return a node's two children, the larger first. A leaf has none."""
        if node < len(self.leaves):
            return []
        pair = self.children[node - len(self.leaves)].tolist()
        return sorted(pair, key=lambda child: -self.sizes[self.members[child]].sum())

    def height_of(self, node: int) -> float:
        return float(self.heights[node - len(self.leaves)]) if node >= len(self.leaves) else 0.0

    def cut(self, k: int) -> list[int]:
        """Return the k nodes that are left when the highest merges are undone."""
        nodes = {self.root}
        for node in range(self.root, self.root - k + 1, -1):
            nodes = nodes - {node} | set(self.children_of(node))
        return sorted(nodes)

    def leaf_of(self, points: np.ndarray) -> np.ndarray:
        """Return the leaf nearest to each point."""
        return pairwise_distances_argmin(points.astype(float), self.leaves)

    def node_over(self, leaves: np.ndarray) -> int:
        """Return the lowest node that has all these leaves under it."""
        return int(self.members[:, leaves].all(axis=1).argmax())

    def halves(self, points: np.ndarray) -> list[np.ndarray]:
        """Part these points' leaves where the tree first does, larger part first. One leaf gives no parts."""
        leaf_of_point = self.leaf_of(points)
        below = self.children_of(self.node_over(np.unique(leaf_of_point)))
        parts = [leaf_of_point[self.members[child, leaf_of_point]] for child in below]
        return [self.leaves[np.unique(part)] for part in sorted(parts, key=len, reverse=True)]


def _leaves(points: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the leaves, each of which is some row's nearest, and every row's leaf."""
    distinct = np.sort(distinct_rows(points)[0])
    leaves = points[distinct]
    if len(distinct) > MAX_LEAVES:
        leaves = KMeans(CENTRES, n_init=1, max_iter=CENTRE_ROUNDS, random_state=seed).fit(points).cluster_centers_
    leaves = leaves.astype(float)
    used, leaf_of_row = np.unique(pairwise_distances_argmin(points.astype(float), leaves), return_inverse=True)
    return leaves[used], leaf_of_row


HIERARCHY = Record("hierarchy", Hierarchy, dict.fromkeys(("leaves", "sizes", "children", "heights"), ARRAY))
