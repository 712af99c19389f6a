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
from mai_core.clustering.algorithms.kmeans import check_k
from mai_core.clustering.base import Predictor, by_nearness
from mai_core.data.examples import Lesson
from mai_core.data.features import Features
from mai_core.data.standardiser import STANDARDISER, Standardiser
from mai_core.representations.embedding import DIMENSIONS, Embedding
from mai_core.representations.teacher import TEACHER, Teacher, learn, rows_to_learn_from

STARTS = 10
FINGERPRINT_SCALE = 1e4  # entries count to four decimals


@dataclass(eq=False)
class TaughtGroups(Predictor):
    """Puts each row in its likeliest named group, unless the centre of a discovered cluster is nearer."""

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
        # Learn the named groups, from the examples and a sample of the other rows.
        standardiser = Standardiser.fit(features.repeated, logarithms=True)
        rows, groups = rows_to_learn_from(features.repeats, lesson.rows, lesson.groups)
        entries = standardiser.entries(features.frame.iloc[rows])
        points = embedding.project(features.frame.iloc[rows])
        teacher = learn(standardiser.schema, entries, points, groups)

        # Find the principal axes of the taught metric, and the centres of any further clusters.
        view = teacher.view(entries, points)
        metric = teacher.drawn_apart(view)
        axes = principal_axes(metric - metric.mean(axis=0), DIMENSIONS)[0]
        centres = _discovered(view, groups, k, seed) if k > len(lesson.names) else view[:0]

        # Remember the examples. Equal rows that were given different groups settle nothing.
        examples = _fingerprints(standardiser.entries(features.frame.iloc[lesson.rows]))
        by_fingerprint = pd.Series(lesson.groups).groupby(examples)
        undisputed = by_fingerprint.first()[by_fingerprint.nunique() == 1]
        return cls(standardiser, teacher, axes, centres, undisputed.index.to_numpy(), undisputed.to_numpy())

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
        shares = self.teacher.probabilities(view)
        if len(self.centres):
            # The centres decide between a named cluster and a discovered one; the teacher, among the named.
            nearness = by_nearness(euclidean_distances(view, self.centres) ** 2)
            named, discovered = np.split(nearness, [shares.shape[1]], axis=1)
            against_likeliest = shares / shares.max(axis=1)[:, None]
            shares = np.hstack([against_likeliest * named.max(axis=1)[:, None], discovered])
            shares /= shares.sum(axis=1, keepdims=True)

        # A row that equals an example belongs wholly to that example's group.
        example = pd.Index(self.fingerprints).get_indexer(_fingerprints(entries))
        is_example = example >= 0
        shares[is_example] = np.eye(shares.shape[1])[self.groups[example[is_example]]]
        return shares

    def space(self, frame: pd.DataFrame, points: np.ndarray) -> np.ndarray:
        parts = chunks(len(frame), len(self.teacher.centre))
        views = (self.teacher.view(self.standardiser.entries(frame.iloc[part]), points[part]) for part in parts)
        return np.vstack([self.teacher.drawn_apart(view) @ self.axes for view in views])

    def map_space(self, frame: pd.DataFrame, unshrunk_points: np.ndarray) -> np.ndarray:
        """Return the view in which the columns that the examples stress count most. It leaves out their groups."""
        axes = self.axes[: len(self.teacher.centre)]
        parts = chunks(len(frame), len(self.teacher.centre))
        entries = ((self.standardiser.entries(frame.iloc[part]), unshrunk_points[part]) for part in parts)
        return np.vstack([self.teacher.view(*pair) @ axes for pair in entries])

    def with_only(self, clusters: np.ndarray) -> Self:
        """Return the predictor with only these clusters, numbered in order. All the named ones must be among them."""
        return replace(self, centres=self.centres[clusters])


def _fingerprints(entries: np.ndarray) -> np.ndarray:
    """Return a hash of each row. It is worked out in whole numbers, so it is the same on every machine."""
    multipliers = np.random.RandomState(0).randint(1, 2**40, entries.shape[1], dtype=np.int64)
    return np.rint(FINGERPRINT_SCALE * entries).astype(np.int64) @ multipliers


def _discovered(view: np.ndarray, groups: np.ndarray, k: int, seed: int) -> np.ndarray:
    """Return k centres by seeded k-means: the named groups' first, and then the others by size.

    The first rows of `view` are the examples, with these `groups`.
    """
    check_k(k, view)
    rng = np.random.default_rng(seed)
    n_examples = len(groups)
    n_named = groups.max() + 1
    means = np.array([view[:n_examples][groups == group].mean(axis=0) for group in range(n_named)])
    fits = [KMeans(k, init=_with_further_seeds(means, view, k, rng), n_init=1).fit(view) for _ in range(STARTS)]

    def cost(fit: KMeans) -> float:
        """Return the inertia, raised by the share of the examples that left their groups."""
        return fit.inertia_ * (1 + np.mean(fit.labels_[:n_examples] != groups))

    best = min(fits, key=cost)
    sizes = np.bincount(best.labels_, minlength=k)
    discovered = n_named + np.argsort(-sizes[n_named:], kind="stable")
    return best.cluster_centers_[[*range(n_named), *discovered]]


def _with_further_seeds(seeds: np.ndarray, view: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    """Add rows until there are k seeds, as k-means++ does: in proportion to the squared distance from the nearest."""
    while len(seeds) < k:
        weights = euclidean_distances(view, seeds, squared=True).min(axis=1).astype(float) + 1e-12
        seeds = np.vstack([seeds, view[rng.choice(len(view), p=weights / weights.sum())]])
    return seeds
