"""Clusters that follow the user's examples. Named groups come first; any further clusters are discovered."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics.pairwise import euclidean_distances

from mai_core.base.linear import principal_axes
from mai_core.base.records import ARRAY, Fields
from mai_core.base.sampling import chunks
from mai_core.clustering.base import Predictor, by_nearness
from mai_core.clustering.kmeans import check_k
from mai_core.data.encoding.standard import STANDARDISER, Standardiser
from mai_core.data.examples import Lesson
from mai_core.data.features import Features
from mai_core.representations.embedding import DIMENSIONS, Embedding
from mai_core.representations.teacher import TEACHER, Teacher, learn, rows_to_learn_from

STARTS = 10


@dataclass(eq=False)
class TaughtGroups(Predictor):
    standardiser: Standardiser
    teacher: Teacher
    axes: np.ndarray  # that narrow the taught metric
    centres: np.ndarray  # of every cluster, in the teacher's view; none if all of them are named
    fingerprints: np.ndarray  # of the examples, so that a row just like one always takes its group
    groups: np.ndarray  # of each fingerprint

    saved_as: ClassVar[str] = "taught"
    saved_fields: ClassVar[Fields] = {
        "standardiser": STANDARDISER,
        "teacher": TEACHER,
        **dict.fromkeys(("axes", "centres", "fingerprints", "groups"), ARRAY),
    }

    @classmethod
    def fit(cls, features: Features, embedding: Embedding, lesson: Lesson, k: int, seed: int) -> Self:
        standardiser = Standardiser.fit(features, logarithms=True)
        rows, groups = rows_to_learn_from(len(features), lesson.rows, lesson.groups)
        entries = standardiser.entries(features.frame.iloc[rows])
        points = embedding.project(features.frame.iloc[rows])
        teacher = learn(standardiser.schema, entries, points, groups)
        view = teacher.view(entries, points)
        metric = teacher.drawn_apart(view)
        axes = principal_axes(metric - metric.mean(axis=0), DIMENSIONS)[0]
        centres = _discovered(view, groups, k, seed) if k > len(lesson.names) else view[:0]
        examples = _fingerprints(standardiser.entries(features.frame.iloc[lesson.rows]))
        known = pd.Series(lesson.groups).groupby(examples).agg(["min", "max"])
        known = known[known["min"] == known["max"]]  # equal rows that were given different groups settle nothing
        return cls(standardiser, teacher, axes, centres, known.index.to_numpy(), known["min"].to_numpy())

    @property
    def column_shares(self) -> pd.Series:
        """How much each column counts. One that encodes to several numbers has the sum of theirs."""
        schema = self.standardiser.schema
        shares = pd.Series(self.teacher.shares, schema.continuous + schema.categorical)
        return shares.groupby(level=0, sort=False).sum()

    def assign(self, frame: pd.DataFrame, points: np.ndarray) -> np.ndarray:
        return self.memberships(frame, points).argmax(axis=1)

    def memberships(self, frame: pd.DataFrame, points: np.ndarray) -> np.ndarray:
        parts = chunks(len(frame), len(self.teacher.centre))
        return np.vstack([self._memberships(frame.iloc[part], points[part]) for part in parts])

    def _memberships(self, frame: pd.DataFrame, points: np.ndarray) -> np.ndarray:
        entries = self.standardiser.entries(frame)
        view = self.teacher.view(entries, points)
        shares = self.teacher.chances(view)
        if len(self.centres):
            # The centres decide between a named cluster and a discovered one; the teacher, among the named.
            nearness = by_nearness(euclidean_distances(view, self.centres) ** 2)
            named, discovered = np.split(nearness, [shares.shape[1]], axis=1)
            shares = np.hstack([shares / shares.max(axis=1)[:, None] * named.max(axis=1)[:, None], discovered])
            shares /= shares.sum(axis=1, keepdims=True)
        example = pd.Index(self.fingerprints).get_indexer(_fingerprints(entries))
        shares[example >= 0] = np.eye(shares.shape[1])[self.groups[example[example >= 0]]]
        return shares

    def space(self, frame: pd.DataFrame, points: np.ndarray) -> np.ndarray:
        parts = chunks(len(frame), len(self.teacher.centre))
        views = (self.teacher.view(self.standardiser.entries(frame.iloc[part]), points[part]) for part in parts)
        return np.vstack([self.teacher.drawn_apart(view) @ self.axes for view in views])

    def map_space(self, frame: pd.DataFrame, loose_points: np.ndarray) -> np.ndarray:
        """Return the view in which the columns that the examples stress count most. It leaves out their groups."""
        axes = self.axes[: len(self.teacher.centre)]
        parts = chunks(len(frame), len(self.teacher.centre))
        entries = ((self.standardiser.entries(frame.iloc[part]), loose_points[part]) for part in parts)
        return np.vstack([self.teacher.view(*pair) @ axes for pair in entries])

    def with_only(self, clusters: np.ndarray) -> Self:
        """Return the rule with only these clusters, numbered in order. All the named ones must be among them."""
        return replace(self, centres=self.centres[clusters])


def _fingerprints(entries: np.ndarray) -> np.ndarray:
    """Equal for equal rows. Whole numbers, so that they are the same on every machine."""
    multipliers = np.random.RandomState(0).randint(1, 2**40, entries.shape[1], dtype=np.int64)
    return np.rint(1e4 * entries).astype(np.int64) @ multipliers


def _discovered(view: np.ndarray, groups: np.ndarray, k: int, seed: int) -> np.ndarray:
    """k-means from the examples' means and further rows. The start that keeps most examples at home wins."""
    check_k(k, view)
    rng = np.random.default_rng(seed)
    named = groups.max() + 1
    means = np.array([view[: len(groups)][groups == group].mean(axis=0) for group in range(named)])
    fitted = []
    for _ in range(STARTS):
        centres = means
        while len(centres) < k:
            far = euclidean_distances(view, centres, squared=True).min(axis=1).astype(float) + 1e-12
            centres = np.vstack([centres, view[rng.choice(len(view), p=far / far.sum())]])
        fitted.append(KMeans(k, init=centres, n_init=1).fit(view))
    best = min(fitted, key=lambda model: model.inertia_ * (1 + np.mean(model.labels_[: len(groups)] != groups)))
    by_size = named + np.argsort(-np.bincount(best.labels_, minlength=k)[named:], kind="stable")
    return best.cluster_centers_[[*range(named), *by_size]]
