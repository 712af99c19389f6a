"""The top of Ward's tree, with each branch named by what sets it apart from its sibling."""

from dataclasses import dataclass

import numpy as np

from mai_core.clustering.algorithms.hierarchy import Hierarchy
from mai_core.clustering.algorithms.ward import hierarchy_of
from mai_core.clustering.base import NOISE, TINY
from mai_core.explain.columns import columns_of
from mai_core.explain.kinds.base import MIN_CELL_ROWS, Column
from mai_core.explain.profiles.contrasts import contrasts, leading
from mai_core.pipeline.segmentation import Segmentation

TIPS = 10  # of the top that is named, unless the clusters reach deeper
MAX_LEAF_ROWS = 60  # a table of up to this many shows every row
MAX_TRAITS = 2
MAX_NAME_LENGTH = 40  # past this, a name does without its second trait


@dataclass(eq=False)
class Branch:
    height: float  # at which it divides; 0 for a leaf
    rows: np.ndarray  # positions among the sampled rows
    share: float | None  # of the kept rows, by any survey weights; None where it is suppressed
    children: list["Branch"]
    name: str  # empty below the named top
    cluster: int  # that it lies in, or `NOISE` if it spans several
    is_cluster: bool  # it is the whole of that cluster

    def walk(self) -> list["Branch"]:
        """Return it and every branch under it, each between its two children."""
        first, *second = [child.walk() for child in self.children] or [[]]
        return [*first, self, *(branch for below in second for branch in below)]


@dataclass(eq=False)
class Dendrogram:
    root: Branch
    cuts: dict[int, tuple[float, float]]  # the heights between which a cut gives each k
    cut_in_use: int | None  # the k of the cut that gives the present clusters, if one does
    is_sampled: bool  # so that its rows are not the table's all
    shows_rows: bool  # every leaf is there
    is_regrown: bool  # around clusters that were not branches of the fitted tree


def dendrogram_of(segmentation: Segmentation, may_show_rows: bool = True) -> Dendrogram | None:
    """Return the dendrogram of clusters that were cut from a tree, and None for any others.

    Each cluster is one branch. Unless it `may_show_rows`, it is for other people, and tells nothing of a few rows.
    """
    tree = hierarchy_of(segmentation.partition.predictor)
    dataset = segmentation.dataset
    if not tree or not dataset:
        return None
    labels = segmentation.partition.labels
    leaf_of_row = tree.leaf_of(segmentation.points)
    nodes = _nodes_of_clusters(tree, leaf_of_row, labels)
    is_a_cut = nodes == tree.cut(len(nodes)) if nodes else False
    if not nodes:  # a merge or a minimum size took rows across the tree's borders
        tree, leaf_of_row = tree.regrown(leaf_of_row, labels)

    count = len(segmentation.partition.clusters)
    ks = range(2, min(max(TIPS, count), len(tree.leaves)) + 1)
    cuts = {k: (tree.height_of(tree.root - k + 1), tree.height_of(tree.root - k + 2)) for k in ks}
    grower = _Grower(tree, leaf_of_row, segmentation, is_shared=not may_show_rows)
    return Dendrogram(
        root=grower.branch(tree.root, "All rows"),
        cuts=cuts,
        cut_in_use=count if is_a_cut and count in cuts else None,
        is_sampled=len(dataset.features.sample) < len(dataset),
        shows_rows=grower.shows_rows,
        is_regrown=not nodes,
    )


def _nodes_of_clusters(tree: Hierarchy, leaf_of_row: np.ndarray, labels: np.ndarray) -> list[int]:
    """Return the nodes whose rows are exactly a cluster's, or none unless every cluster has one."""
    nodes = []
    for cluster in np.unique(labels):
        members = labels == cluster
        node = tree.node_over(np.unique(leaf_of_row[members]))
        if (tree.members[node, leaf_of_row] != members).any():
            return []
        nodes.append(node)
    return sorted(nodes)


def _row_shares(segmentation: Segmentation) -> np.ndarray:
    """Return the share of the table that each sampled row stands for. A cluster's add up to the share on its card."""
    weights = segmentation.dataset.row_weights
    if weights is None:
        weights = np.ones(len(segmentation.labels))
    labels = segmentation.partition.labels
    sampled = weights[segmentation.dataset.features.sample]
    of_clusters = np.bincount(segmentation.labels, weights) / weights.sum()
    return of_clusters[labels] * sampled / np.maximum(np.bincount(labels, sampled)[labels], TINY)


class _Grower:
    """Makes the branches that are shown: the highest ones, and each cluster with its two parts."""

    def __init__(self, tree: Hierarchy, leaf_of_row: np.ndarray, segmentation: Segmentation, is_shared: bool) -> None:
        self.shows_rows = not is_shared and len(segmentation.dataset) <= MAX_LEAF_ROWS
        self._tree = tree
        self._leaf_of_row = leaf_of_row
        self._dataset = segmentation.dataset
        self._labels = segmentation.partition.labels
        self._is_shared = is_shared
        self._shares = _row_shares(segmentation)
        # A tiny cluster's share is what the others leave, so theirs are suppressed with it.
        smallest = np.unique(self._labels, return_counts=True)[1].min()
        self._hides_shares = is_shared and smallest < MIN_CELL_ROWS

    def branch(self, node: int, name: str, is_in_a_cluster: bool = False) -> Branch:
        rows = self._rows_of(node)
        is_pure = np.ptp(self._labels[rows]) == 0
        is_cluster = bool(is_pure and not is_in_a_cluster)
        cluster = int(self._labels[rows[0]]) if is_pure else NOISE
        share = None if self._hides_shares else float(self._shares[rows].sum())

        below = self._tree.children_of(node)
        is_near_the_top = node > self._tree.root - TIPS + 1
        if self._is_shared and any(len(self._rows_of(child)) < MIN_CELL_ROWS for child in below):
            # A name tells how a branch differs from its sibling, so neither has one. Only clusters are still parted.
            names = [] if is_pure or len(rows) < MIN_CELL_ROWS else ["", ""]
        elif below and (is_near_the_top or is_cluster or not is_pure):
            names = self._names(rows, below)
        else:
            names = ["", ""] if self.shows_rows else []
        children = [self.branch(child, own, is_pure) for child, own in zip(below, names, strict=False)]
        height = 0.0 if self._is_shared and len(rows) < MIN_CELL_ROWS else self._tree.height_of(node)
        return Branch(height, rows, share, children, name, cluster, is_cluster)

    def _rows_of(self, node: int) -> np.ndarray:
        return np.flatnonzero(self._tree.members[node, self._leaf_of_row])

    def _names(self, rows: np.ndarray, children: list[int]) -> list[str]:
        """Name each child by how it differs from its parent, and so from its sibling."""
        features = self._dataset.features
        columns = columns_of(self._dataset, features.frame, features.sample[rows])
        names = []
        for child in children:
            members = np.isin(rows, self._rows_of(child))
            if members.sum() < MIN_CELL_ROWS:
                names.append("" if self.shows_rows else "a few rows")  # their own labels say more
                continue
            compared = [column for column in columns if not self._is_shared or _has_enough_outside(column, members)]
            traits = [each for each in contrasts(compared, members) if not each.is_slim]
            tags = [each.tag for each in leading(traits, MAX_TRAITS)] or ["the rest"]
            name = ", ".join(tags)
            names.append(name if len(name) <= MAX_NAME_LENGTH else tags[0])
        return names


def _has_enough_outside(column: Column, members: np.ndarray) -> bool:
    """Tell whether enough of the sibling's rows have a value. "High income" says that theirs is low."""
    return int(np.count_nonzero(column.weights[~members])) >= MIN_CELL_ROWS
