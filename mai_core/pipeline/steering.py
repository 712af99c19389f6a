"""A segmentation after the user's examples, splits and merges."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from mai_core.base.errors import InputError, quote
from mai_core.base.progress import Progress, silent
from mai_core.clustering.base import Grouping, Partition
from mai_core.clustering.edited import Edited, Move
from mai_core.clustering.kmeans import kmeans
from mai_core.clustering.taught import TaughtGroups
from mai_core.data.dataset import Dataset
from mai_core.data.examples import Examples, Lesson
from mai_core.pipeline.segmentation import Edit, Segmentation

MOST_LISTED = 8


def lesson_for(dataset: Dataset, examples: Examples, k: int | None = None) -> Lesson:
    lesson = Lesson.of(examples, dataset.features.frame, dataset.kept)
    if k and k < len(lesson.names):
        raise InputError(
            f"The examples name {len(lesson.names)} groups, but k is {k}. Choose a k of at least {len(lesson.names)}."
        )
    return lesson


def taught(found: Segmentation, examples: Examples, progress: Progress = silent) -> Segmentation:
    """`found` is an automatic one. There is a cluster for each named group, and more if a larger k was asked for."""
    assert found.dataset
    features, embedding, lesson = found.dataset.features, found.embedding, lesson_for(found.dataset, examples)
    k = max(found.pipeline.used_grouping.k or 0, len(lesson.names))
    progress(0, "Learning from the examples")
    rule = TaughtGroups.fit(features, embedding, lesson, k, found.pipeline.settings.random_state)
    partition = Partition(Grouping(k=k), k, rule.assign(features.sampled, embedding.points), rule)
    labels = partition.of_every_row(features, embedding, progress)
    return replace(found, partition=partition, labels=labels, examples=examples, names=dict(enumerate(lesson.names)))


def taught_names(found: Segmentation) -> dict[int, str]:
    """Those of its clusters that the examples name."""
    assert found.dataset
    names = lesson_for(found.dataset, found.examples).names if found.is_taught else []
    return {cluster: name for cluster, name in enumerate(names) if cluster in found.partition.clusters}


def column_shares(found: Segmentation) -> pd.Series:
    """How much each column counts in a taught segmentation that has no edits."""
    assert isinstance(found.partition.rule, TaughtGroups)
    return found.partition.rule.column_shares


def edited(found: Segmentation, edit: Edit, progress: Progress = silent) -> Segmentation:
    """Only the rows of the clusters that `edit` names can change. The larger part keeps its number."""
    assert found.dataset
    partition, features, labels = found.partition, found.dataset.features, found.labels.copy()
    if len(set(edit)) != len(edit) or len(edit) not in (1, 2) or not set(edit) <= set(partition.clusters):
        raise InputError(
            f"Cannot make the edit {quote(list(edit))}. Give one cluster to split or two to merge, out of "
            f"{', '.join(map(str, partition.clusters[:MOST_LISTED]))}."
        )
    if len(edit) == 2:
        smaller, larger = sorted(edit, key=lambda cluster: ((labels == cluster).sum(), -cluster))
        move = Move(smaller, larger)
        labels[labels == smaller] = larger
    else:
        move = _split(found, edit[0])
        others = np.setdiff1d(np.flatnonzero(labels == move.source), features.sample)
        if len(others):
            labels[others] = move.applied(labels[others], found.project(features.frame.iloc[others], progress))
        labels[features.sample] = move.applied(partition.labels, found.points)
    rule = Edited.after(partition.rule, move)
    partition = Partition(partition.grouping, max(partition.count, move.target + 1), labels[features.sample], rule)
    names = {cluster: name for cluster, name in found.names.items() if cluster not in edit}
    found = replace(found, partition=partition, labels=labels, edits=(*found.edits, edit))
    return replace(found, names=names | taught_names(found))


def can_split(found: Segmentation, cluster: int) -> bool:
    members = found.points[found.partition.labels == cluster]
    return len(members) > 1 and np.ptp(members, axis=0).max() > 1e-3 * found.points.std()


def _split(found: Segmentation, cluster: int) -> Move:
    if not can_split(found, cluster):
        raise InputError(f"Cluster {cluster} cannot be split, since its rows do not differ. Choose another.")
    members = found.points[found.partition.labels == cluster]
    halves = kmeans(members, 2, found.pipeline.settings.random_state)
    larger_first = np.argsort(-np.bincount(halves.labels_, minlength=2), kind="stable")
    return Move(cluster, found.partition.count, halves.cluster_centers_[larger_first])


def steered(
    found: Segmentation, examples: Examples, edits: Iterable[Edit] = (), progress: Progress = silent
) -> Segmentation:
    found = taught(found, examples, progress) if examples else found
    for edit in edits:
        found = edited(found, edit, progress)
    return found
