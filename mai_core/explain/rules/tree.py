"""One small decision tree on the original columns, which gives every row a cluster.

It is made for other people, so nothing in it rests on under five rows: no leaf, level, cut or segment.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from mai_core.base.errors import count
from mai_core.base.progress import Progress, silent
from mai_core.clustering.base import NOISE
from mai_core.explain.columns import columns_of
from mai_core.explain.kinds.base import MIN_CELL_ROWS, Column, Feature, Question
from mai_core.explain.kinds.spellings import without_rare_cells
from mai_core.explain.wording import percent
from mai_core.pipeline.segmentation import Segmentation

DEEPEST = 8
DEEPEST_BY_DEFAULT = 6
FOLDS = 4
ENOUGH = 0.95  # agreement, past which the default tree grows no deeper
NEAR_BEST = 0.01  # the agreement that the default tree may give up to be shallower
MAX_ORDERINGS = 12  # of a column's categories: one for each of the largest clusters
WORTH_A_QUESTION = 0.002  # the share of all rows that it must put right
MIN_ROWS_FOR_RULES = 8 * MIN_CELL_ROWS  # in a table whose rules may go to other people
MAX_LISTED = 8  # clusters, in a sentence


@dataclass(eq=False)
class Node:
    """A leaf, or a question with a node for each answer."""

    cluster: int  # the commonest among its rows
    rows: int  # of the sampled rows
    right: int  # how many of them are in that cluster
    branch: "tuple[Question, Node, Node] | None" = None  # with the nodes for yes and for no

    def pruned(self, depth: int, min_gain: float) -> "Node":
        """Return a copy that is at most this deep, and without the questions that put too few rows right.

        A question stays, whatever it gains, if it leads to a cluster that would otherwise have no leaf.
        """
        reached = self.cut_to(depth, min_gain, ()).clusters
        best: dict[int, Node] = {}
        for node in self.down_to(depth):
            if node.cluster not in reached and node.right > best.setdefault(node.cluster, node).right:
                best[node.cluster] = node
        return self.cut_to(depth, min_gain, best.values())

    def cut_to(self, depth: int, min_gain: float, needed: Collection["Node"]) -> "Node":
        """Prune as `pruned` does, and keep the way to each of the `needed` nodes."""
        leaf = Node(self.cluster, self.rows, self.right)
        if not self.branch or not depth:
            return leaf
        question, yes, no = self.branch
        branch = (question, yes.cut_to(depth - 1, min_gain, needed), no.cut_to(depth - 1, min_gain, needed))
        node = Node(self.cluster, self.rows, self.right, branch)
        leaves = [end for _, end in node.paths()]
        gain = sum(end.right for end in leaves) - self.right
        question_count = len(leaves) - 1
        is_needed = any(below in needed for below in self.down_to(depth) if below is not self)
        return node if is_needed or gain >= min_gain * question_count else leaf

    def down_to(self, depth: int) -> Iterator["Node"]:
        """Yield this node, and those at most `depth` questions below it."""
        yield self
        if self.branch and depth:
            for node in self.branch[1:]:
                yield from node.down_to(depth - 1)

    @property
    def clusters(self) -> set[int]:
        """Those that its leaves give."""
        return {leaf.cluster for _, leaf in self.paths()}

    def paths(self) -> Iterator[tuple[list[tuple[Question, bool]], "Node"]]:
        """Yield each leaf, after the questions and answers that lead to it."""
        if not self.branch:
            yield [], self
            return
        question, yes, no = self.branch
        for answer, node in ((True, yes), (False, no)):
            for path, leaf in node.paths():
                yield [(question, answer), *path], leaf

    def predict(self, rows: np.ndarray) -> np.ndarray:
        """Return the cluster of the leaf that each row reaches."""
        labels = np.full(len(rows), self.cluster)
        if self.branch:
            question, yes, no = self.branch
            holds = question.holds(rows)
            labels[holds] = yes.predict(rows[holds])
            labels[~holds] = no.predict(rows[~holds])
        return labels


@dataclass(eq=False)
class Tree:
    """A tree of at most `depth` questions a row."""

    root: Node
    depth: int
    agreement: float  # with the clusters, on held-out rows
    missed: list[int]  # the clusters of at least five rows that no leaf gives

    def share(self, leaf: Node) -> float:
        """Return the share of the rows that reach a leaf."""
        return leaf.rows / self.root.rows

    @property
    def questions(self) -> list[Question]:
        """Every question, those nearest the root first."""
        paths = [path for path, _ in self.root.paths()]
        return list(dict.fromkeys(path[at][0] for at in range(self.depth) for path in paths if at < len(path)))

    @property
    def columns(self) -> list[Column]:
        return list(dict.fromkeys(question.column for question in self.questions))

    @property
    def words(self) -> str:
        longest = max(len(path) for path, _ in self.root.paths())
        asked = f"At most {count(longest, 'yes/no question')} about {len(self.columns)} of the columns"
        if not longest:
            asked = "One cluster for every row"
        verb = "gives" if longest <= 1 else "give"
        return f"{asked} {verb} {percent(self.agreement)} of held-out rows their cluster.{missed_words(self.missed)}"


def missed_words(missed: list[int]) -> str:
    """Write the sentence, after a space, that names the clusters which no rule gives. Without any it is empty."""
    if not missed:
        return ""
    listed = " or ".join(map(str, missed[:MAX_LISTED]))
    more = f", nor to {len(missed) - MAX_LISTED:,} more" if len(missed) > MAX_LISTED else ""
    return f" No rule leads to cluster {listed}{more}."


@dataclass(eq=False)
class TrainingRows:
    """The sampled rows as rules may see them, dealt into the folds of a cross-validation."""

    columns: list[Column]
    labels: np.ndarray
    usable: np.ndarray  # the rows to learn from, which are those of no segment of under five rows
    describable: list[int]  # the clusters of at least five kept rows

    @classmethod
    def of(cls, segmentation: Segmentation) -> Self:
        dataset = segmentation.dataset
        sample = dataset.features.sample
        columns = columns_of(dataset, dataset.features.frame, sample)
        labels = segmentation.partition.labels
        usable = np.flatnonzero(np.bincount(labels - NOISE)[labels - NOISE] >= MIN_CELL_ROWS)
        clusters, sizes = np.unique(labels if len(sample) == len(dataset) else segmentation.labels, return_counts=True)
        describable = clusters[(sizes >= MIN_CELL_ROWS) & (clusters != NOISE)].tolist()
        return cls([without_rare_cells(column, dataset, sample) for column in columns], labels, usable, describable)

    def folds(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield the rows to learn from and the held-out rows. Every row is held out once, usable or not."""
        folds = np.random.default_rng(0).permutation(len(self.labels)) % FOLDS
        for fold in np.unique(folds):
            yield self.usable[folds[self.usable] != fold], np.flatnonzero(folds == fold)

    def features(self, column: Column, rows: np.ndarray) -> list[Feature]:
        """Return the numbers that a column offers for telling apart the largest clusters among `rows`."""
        clusters, sizes = np.unique(self.labels[rows], return_counts=True)
        largest = clusters[np.argsort(-sizes, kind="stable")[:MAX_ORDERINGS]]
        return column.tree_features(rows, [self.labels[rows] == cluster for cluster in largest])

    def missed_by(self, reached: Collection[int]) -> list[int]:
        return [cluster for cluster in self.describable if cluster not in reached]


def grow_trees(segmentation: Segmentation, progress: Progress = silent) -> dict[int, Tree]:
    """Grow a tree of each depth on the sampled rows, and cross-validate its agreement with the clusters."""
    training = TrainingRows.of(segmentation)
    labels = training.labels
    depths = range(1, DEEPEST + 1)
    min_gain = max(WORTH_A_QUESTION * len(labels), 1)
    hits = np.zeros(DEEPEST)
    for fold, (rows, held_out) in enumerate(training.folds()):
        progress(fold / (FOLDS + 1), "Growing the tree")
        root = _grow(training, rows)
        hits += [(root.pruned(depth, min_gain).predict(held_out) == labels[held_out]).sum() for depth in depths]
    whole = _grow(training, training.usable)
    trees = {}
    for depth in depths:
        root = whole.pruned(depth, min_gain)
        _recount(root, np.arange(len(labels)))
        trees[depth] = Tree(root, depth, float(hits[depth - 1] / len(labels)), training.missed_by(root.clusters))
    return trees


def default_tree(trees: dict[int, Tree]) -> Tree:
    """Of the trees that reach the most clusters, pick the shallowest that agrees enough or nearly as well as any."""
    min_missed = min(len(tree.missed) for tree in trees.values())
    reaching = [tree for tree in trees.values() if len(tree.missed) == min_missed]
    allowed = [tree for tree in reaching if tree.depth <= DEEPEST_BY_DEFAULT] or reaching
    wanted = min(ENOUGH, max(tree.agreement for tree in allowed) - NEAR_BEST)
    return next(tree for tree in allowed if tree.agreement >= wanted)


def _recount(node: Node, rows: np.ndarray) -> None:
    """Count at each node all of `rows` that reach it, and not only those from which it was grown."""
    node.rows = len(rows)
    if node.branch:
        question, yes, no = node.branch
        holds = question.holds(rows)
        _recount(yes, rows[holds])
        _recount(no, rows[~holds])


def _grow(training: TrainingRows, rows: np.ndarray) -> Node:
    """Fit scikit-learn's tree to `rows`, and put each of its cuts as a question."""
    if not len(rows):  # every segment is too small to describe
        return Node(NOISE, rows=0, right=0)
    labels = training.labels
    features = [feature for column in training.columns for feature in training.features(column, rows)]
    # A text with no common word offers nothing to ask about, and the tree is then one leaf.
    values = [feature.values(rows) for feature in features] or [np.zeros(len(rows))]
    model = DecisionTreeClassifier(max_depth=DEEPEST, min_samples_leaf=MIN_CELL_ROWS, random_state=0)
    fitted = model.fit(np.column_stack(values), labels[rows]).tree_

    def node_at(at: int, inside: np.ndarray, answers: list[tuple[Question, bool]]) -> Node:
        counts = np.bincount(labels[inside] + 1)  # noise is −1
        node = Node(cluster=int(counts.argmax()) - 1, rows=len(inside), right=int(counts.max()))
        left = fitted.children_left[at]
        right = fitted.children_right[at]
        if left < 0:  # a leaf
            return node
        feature = features[fitted.feature[at]]
        threshold = fitted.threshold[at]
        question = feature.question(inside, threshold, missing_go_left=bool(fitted.missing_go_to_left[at]))
        question = question.after(answers)
        holds = question.holds(inside)
        # The question may be about either side of the cut; any row that answers yes shows which.
        yes_is_right = feature.values(inside[holds])[0] > threshold
        yes, no = (right, left) if yes_is_right else (left, right)
        if_yes = node_at(yes, inside[holds], [*answers, (question, True)])
        if_no = node_at(no, inside[~holds], [*answers, (question, False)])
        node.branch = (question, if_yes, if_no)
        return node

    return node_at(0, rows, [])
