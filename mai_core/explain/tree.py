"""One small decision tree on the original columns, which gives every row a cluster."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from mai_core.base.progress import Progress, silent
from mai_core.explain.columns import Amounts, Kinds, columns_of, fewest_rows
from mai_core.explain.questionnaire import Question, features_of
from mai_core.pipeline.segmentation import Segmentation

DEEPEST = 8
DEEPEST_BY_DEFAULT = 6
FOLDS = 4
ENOUGH = 0.95  # agreement, past which the default tree grows no deeper
NEAR_BEST = 0.01
WORTH_A_QUESTION = 0.002  # the share of all rows that it must put right


@dataclass(eq=False)
class Node:
    cluster: int  # the commonest among its rows
    rows: int
    right: int  # how many of them are in that cluster
    branch: "tuple[Question, Node, Node] | None" = None  # with the nodes for yes and for no

    def cut_to(self, depth: int, least_gain: float) -> "Node":
        """At most this deep, and without the questions that put too few rows right."""
        leaf = Node(self.cluster, self.rows, self.right)
        if not self.branch or not depth:
            return leaf
        question, yes, no = self.branch
        node = Node(
            self.cluster,
            self.rows,
            self.right,
            (question, yes.cut_to(depth - 1, least_gain), no.cut_to(depth - 1, least_gain)),
        )
        leaves = [end for _, end in node.paths()]
        return node if sum(end.right for end in leaves) - self.right >= least_gain * (len(leaves) - 1) else leaf

    def paths(self) -> Iterator[tuple[list[tuple[Question, bool]], "Node"]]:
        """Each leaf, after the questions and answers that lead to it."""
        if not self.branch:
            yield [], self
            return
        question, yes, no = self.branch
        for answer, node in ((True, yes), (False, no)):
            for path, leaf in node.paths():
                yield [(question, answer), *path], leaf

    def predict(self, rows: np.ndarray) -> np.ndarray:
        labels = np.full(len(rows), self.cluster)
        if self.branch:
            question, yes, no = self.branch
            holds = question.holds(rows)
            labels[holds], labels[~holds] = yes.predict(rows[holds]), no.predict(rows[~holds])
        return labels


@dataclass(eq=False)
class Tree:
    root: Node
    depth: int
    agreement: float  # with the clusters, on held-out rows

    @property
    def questions(self) -> list[Question]:
        """Those nearest the root first."""
        paths = [path for path, _ in self.root.paths()]
        return list(dict.fromkeys(path[at][0] for at in range(self.depth) for path in paths if at < len(path)))

    @property
    def columns(self) -> list[Amounts | Kinds]:
        return list(dict.fromkeys(question.column for question in self.questions))

    @property
    def words(self) -> str:
        longest = max(len(path) for path, _ in self.root.paths())
        asked = f"At most {longest} yes/no question{'s' * (longest != 1)} about {len(self.columns)} of the columns"
        return f"{asked} give{'s' * (longest == 1)} {self.agreement:.0%} of held-out rows their cluster."


def grow_trees(found: Segmentation, progress: Progress = silent) -> dict[int, Tree]:
    """By depth. Each is grown on all the sampled rows, and its agreement is cross-validated."""
    assert found.dataset
    features, labels = found.dataset.features, found.partition.labels
    columns, rows = columns_of(found.dataset, features.frame, features.sample), np.arange(len(labels))
    folds, depths = np.random.default_rng(0).permutation(len(rows)) % FOLDS, range(1, DEEPEST + 1)
    least_gain, hits = max(WORTH_A_QUESTION * len(rows), 1), np.zeros(DEEPEST)
    for fold in np.unique(folds):
        progress(fold / (FOLDS + 1), "Growing the tree")
        root, held = _grow(columns, labels, rows[folds != fold]), rows[folds == fold]
        hits += [(root.cut_to(depth, least_gain).predict(held) == labels[held]).sum() for depth in depths]
    root = _grow(columns, labels, rows)
    return {depth: Tree(root.cut_to(depth, least_gain), depth, hits[depth - 1] / len(rows)) for depth in depths}


def default_tree(trees: dict[int, Tree]) -> Tree:
    """The shallowest that agrees enough or nearly as well as any, and reaches as many clusters."""
    allowed = [tree for tree in trees.values() if tree.depth <= DEEPEST_BY_DEFAULT]
    wanted = min(ENOUGH, max(tree.agreement for tree in allowed) - NEAR_BEST)
    good = [tree for tree in allowed if tree.agreement >= wanted]
    return max(good, key=lambda tree: len({leaf.cluster for _, leaf in tree.root.paths()}))


def _grow(columns: list[Amounts | Kinds], labels: np.ndarray, rows: np.ndarray) -> Node:
    features = features_of(columns, labels, rows)
    model = DecisionTreeClassifier(max_depth=DEEPEST, min_samples_leaf=fewest_rows(len(labels)), random_state=0)
    fitted = model.fit(np.column_stack([feature.values(rows) for feature in features]), labels[rows]).tree_

    def node(at: int, inside: np.ndarray) -> Node:
        counts = np.bincount(labels[inside] + 1)
        made = Node(int(counts.argmax()) - 1, len(inside), int(counts.max()))
        if fitted.children_left[at] >= 0:
            feature, threshold, gaps_go_left = (
                features[fitted.feature[at]],
                fitted.threshold[at],
                fitted.missing_go_to_left[at],
            )
            question = feature.question(inside, threshold, bool(gaps_go_left))
            holds = question.holds(inside)
            yes, no = fitted.children_left[at], fitted.children_right[at]
            if feature.values(inside[holds])[0] > threshold:
                yes, no = no, yes
            made.branch = question, node(yes, inside[holds]), node(no, inside[~holds])
        return made

    return node(0, rows)
