"""A segmentation after the user's examples, splits and merges."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mai_core.base.errors import InputError, quote
from mai_core.base.progress import Progress, silent
from mai_core.clustering.algorithms.kmeans import kmeans
from mai_core.clustering.algorithms.ward import hierarchy_of
from mai_core.clustering.base import Grouping, Partition
from mai_core.clustering.edited import Edited, Move
from mai_core.clustering.resized import SLACK, filling_biases
from mai_core.clustering.taught import TaughtGroups
from mai_core.data.dataset import Dataset
from mai_core.data.examples import Example, Examples, Lesson
from mai_core.pipeline.model import Edit
from mai_core.pipeline.segmentation import Segmentation
from mai_core.reading.values.missing import spelling_key, tidy

MAX_LISTED = 8
MIN_SPREAD = 1e-3  # of all the points' spread; within this, a cluster's rows count as equal


def lesson_for(dataset: Dataset, examples: Examples, k: int | None = None) -> Lesson:
    """The examples in the form that is learned from. Raises if they cannot teach, or name more groups than `k`."""
    lesson = Lesson.of(examples, dataset.features.frame, dataset.kept)
    groups = len(lesson.names)
    if k and k < groups:
        raise InputError(f"The examples name {groups} groups, but k is {k}. Choose a k of at least {groups}.")
    return lesson


def group_names(examples: Examples) -> list[str]:
    """The examples' groups, in the order in which they were first named."""
    return list(dict.fromkeys(example.group for example in examples))


def group_indices(examples: Examples) -> tuple[tuple[int, int], ...]:
    """Each example's row and the number of its group, which stay the same when a group is renamed."""
    names = group_names(examples)
    return tuple((row, names.index(group)) for row, group in examples)


def taught(automatic: Segmentation, examples: Examples, progress: Progress = silent) -> Segmentation:
    """Clusters that follow the examples: one for each named group, and more if a larger k finds rows for them."""
    features = automatic.pipeline.usable(automatic.dataset.features)
    embedding = automatic.embedding
    asked_k = automatic.pipeline.used_grouping.k
    lesson = lesson_for(automatic.dataset, examples, asked_k)
    k = asked_k or len(lesson.names)

    progress(0, "Learning from the examples")
    predictor = TaughtGroups.fit(features, embedding, lesson, k, automatic.pipeline.settings.random_state)
    partition = Partition(Grouping(k=k), k, predictor.assign(features.sampled, embedding.points), predictor)
    labels = partition.of_every_row(features, embedding, progress)

    # Examples stay in their groups, which can leave a discovered cluster with no row.
    filled = np.union1d(np.arange(len(lesson.names)), labels)
    if len(filled) < k:
        labels = np.searchsorted(filled, labels)
        partition = Partition(Grouping(k=k), len(filled), labels[features.sample], predictor.with_only(filled))
    names = dict(enumerate(lesson.names))
    return replace(automatic, partition=partition, labels=labels, examples=examples, names=names)


def taught_names(segmentation: Segmentation) -> dict[int, str]:
    """The names of those clusters that the examples name."""
    if not segmentation.is_taught:
        return {}
    names = lesson_for(segmentation.dataset, segmentation.examples).names
    return {cluster: name for cluster, name in enumerate(names) if cluster in segmentation.partition.clusters}


def with_groups_renamed(examples: Examples, new_names: dict[str, str]) -> Examples:
    """The examples under new names for their groups, which must stay distinct and cannot be empty."""
    renamed = {group: tidy(new_names.get(group, group)) for group in group_names(examples)}
    keys = [spelling_key(name) for name in renamed.values()]
    for group in new_names:
        if not renamed[group]:
            raise InputError(f"{quote(group)} was taught by examples, so it needs a name. Type another one.")
        if keys.count(spelling_key(renamed[group])) > 1:
            raise InputError(
                f"Another taught group is called {quote(renamed[group])}. Choose another name, or merge the two."
            )
    return tuple(Example(row, renamed[group]) for row, group in examples)


def column_shares(segmentation: Segmentation) -> pd.Series:
    """How much each column counts in a taught segmentation that has no edits."""
    assert isinstance(segmentation.partition.predictor, TaughtGroups)
    return segmentation.partition.predictor.column_shares


def edited(before: Segmentation, edit: Edit, progress: Progress = silent) -> Segmentation:
    """The clusters after one split or merge. No other cluster changes, and the larger part keeps its number."""
    partition = before.partition
    if len(set(edit)) != len(edit) or len(edit) not in (1, 2) or not set(edit) <= set(partition.clusters):
        raise InputError(
            f"Cannot make the edit {quote(list(edit))}. Give one cluster to split or two to merge, out of "
            f"{', '.join(map(str, partition.clusters[:MAX_LISTED]))}."
        )
    move, labels = _merged(before, edit) if len(edit) == 2 else _split(before, edit[0], progress)
    partition = Partition(
        grouping=partition.grouping,
        count=max(partition.count, move.target + 1),
        labels=labels[before.dataset.features.sample],
        predictor=Edited.after(partition.predictor, move),
    )
    after = replace(before, partition=partition, labels=labels, edits=(*before.edits, edit))
    untouched = {cluster: name for cluster, name in before.names.items() if cluster not in edit}
    return replace(after, names=untouched | taught_names(after))


def can_split(segmentation: Segmentation, cluster: int) -> bool:
    """Whether the cluster has rows that differ, and enough of them for two of the minimum size."""
    minimum = segmentation.min_size
    is_too_small = minimum and minimum.weights[segmentation.labels == cluster].sum() < 2 * minimum.share * SLACK
    return _rows_differ(segmentation, cluster) and not is_too_small


def _rows_differ(segmentation: Segmentation, cluster: int) -> bool:
    return _differ(segmentation.points[segmentation.partition.labels == cluster], segmentation)


def _differ(points: np.ndarray, segmentation: Segmentation) -> bool:
    return len(points) > 1 and np.ptp(points, axis=0).max() > MIN_SPREAD * segmentation.points.std()


def _fitted_points(segmentation: Segmentation, cluster: int) -> np.ndarray:
    """The points of a cluster's sampled rows, repeated by any weights, unless that leaves nothing to split."""
    features = segmentation.dataset.features
    is_member = segmentation.partition.labels == cluster
    repeats = features.part(features.sample).repeats
    points = segmentation.points[repeats[is_member[repeats]]]
    return points if _differ(points, segmentation) else segmentation.points[is_member]


def _merged(segmentation: Segmentation, pair: Edit) -> tuple[Move, np.ndarray]:
    """The move that merges the pair, and every kept row's cluster after it."""
    labels = segmentation.labels
    smaller, larger = sorted(pair, key=lambda cluster: ((labels == cluster).sum(), -cluster))
    return Move(smaller, larger), np.where(labels == smaller, larger, labels)


def _split(segmentation: Segmentation, cluster: int, progress: Progress) -> tuple[Move, np.ndarray]:
    """The move that splits the cluster, and every kept row's cluster after it."""
    if not _rows_differ(segmentation, cluster):
        raise InputError(f"Cluster {cluster} cannot be split, since its rows do not differ. Choose another.")
    features = segmentation.dataset.features
    is_member = segmentation.partition.labels == cluster
    rows = features.sample[is_member]
    points = segmentation.points[is_member]
    staying, leaving = _halves(segmentation, _fitted_points(segmentation, cluster))
    move = Move(cluster, segmentation.partition.count, np.vstack([staying, leaving]), len(staying))

    unsampled = np.setdiff1d(np.flatnonzero(segmentation.labels == cluster), rows)
    if len(unsampled):
        rows = np.concatenate([rows, unsampled])
        points = np.vstack([points, segmentation.project(features.frame.iloc[unsampled], progress)])
    if minimum := segmentation.min_size:
        biases = filling_biases(-move.distances(points), minimum.weights[rows], minimum.share)
        if biases is None:
            raise InputError(
                f"Cluster {cluster} cannot be split into two of the minimum size, "
                f"{segmentation.pipeline.grouping.min_size}. Lower that size, or split another cluster."
            )
        move.bias = float(biases[1] - biases[0])
    labels = segmentation.labels.copy()
    labels[rows] = move.applied(labels[rows], points)
    return move, labels


def _halves(segmentation: Segmentation, points: np.ndarray) -> list[np.ndarray]:
    """The centres of a cluster's two parts, the larger first. They follow its tree if it has one, and else 2-means."""
    tree = hierarchy_of(segmentation.partition.predictor)
    if tree and (branches := tree.halves(points)):
        return branches
    halves = kmeans(points, 2, segmentation.pipeline.settings.random_state)
    larger_first = np.argsort(-np.bincount(halves.labels_, minlength=2), kind="stable")
    return [halves.cluster_centers_[[half]] for half in larger_first]
