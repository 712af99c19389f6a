"""DBSCAN and HDBSCAN on a bounded sample, each leaving representatives for assigning other rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.stats import entropy
from sklearn.cluster import DBSCAN, HDBSCAN
from sklearn.metrics import (
    pairwise_distances,
    pairwise_distances_argmin,
    pairwise_distances_argmin_min,
)
from sklearn.neighbors import NearestNeighbors

from mai_core.base.linear import explained_spread
from mai_core.base.records import ARRAY, WHOLE, Field, Fields, Maybe
from mai_core.base.sampling import sample_rows
from mai_core.clustering.base import NOISE, Clusterer, Grouping, Partition, by_nearness, filled_by_size
from mai_core.data.encoding.schema import one_hot
from mai_core.data.features import Features

ROWS = 4_000  # both algorithms hold all pairs of the rows that they fit
SCANNED_ROWS = 1_000  # on which each eps is tried
NEAREST_ANCHORS = 10
MAX_CORE_NEIGHBOURS = 10  # HDBSCAN's min_samples
MIN_DISTINCT_ROWS = 5  # in an HDBSCAN cluster or neighbourhood, however often a survey weight repeats them
USUAL_REACH = 0.9  # the quantile of a cluster's neighbour distances within which a new row joins it
# The search for DBSCAN's eps.
EPS_QUANTILES = np.linspace(0.3, 0.99, 12)  # of the core distances
EPS_MARGIN = 1.001  # so that rounding cannot put the last neighbour out of reach
ENTROPY_OFFSET = 0.5  # added to the clusters' entropy, which is 0 for one cluster
# The refits that tell how sure a row's HDBSCAN cluster is.
REFITS = 12
REFIT_ROWS = 600
REFIT_SHARE = 0.7
REFIT_WEIGHT = 3  # of their votes, where that of the distances is 1


def _core_distances(points: np.ndarray, count: int) -> np.ndarray:
    """Return the distance within which each point has `count` points, itself included."""
    return NearestNeighbors(n_neighbors=min(count, len(points))).fit(points).kneighbors(points)[0][:, -1]


def _min_reach(points: np.ndarray) -> float:
    """Return a distance that is negligible for these points, but more than 0."""
    return 1e-3 * float(points.std()) or 1e-9


def suggest_eps(points: np.ndarray, min_rows: int) -> float:
    """Return, of a dozen core distances, the one whose clusters explain the most spread for their number."""
    # A sample is sparser, so a dense region needs fewer of its rows.
    sample = points[sample_rows(len(points), SCANNED_ROWS)]
    neighbours = min(max(round(min_rows * len(sample) / len(points)), 2), len(sample))
    distances = pairwise_distances(sample)
    core_distances = np.partition(distances, neighbours - 1)[:, neighbours - 1]

    def merit(eps: float) -> float:
        labels = DBSCAN(eps, min_samples=neighbours, metric="precomputed").fit_predict(distances)
        return explained_spread(sample, labels) / (ENTROPY_OFFSET + entropy(np.bincount(labels + 1)))

    tried = np.maximum(EPS_MARGIN * np.quantile(core_distances, EPS_QUANTILES), _min_reach(points))
    return float(max(np.unique(tried), key=merit))


@dataclass(eq=False)
class DenseRegions(Clusterer):
    """A row takes the cluster of its nearest anchor, a fitted row, or is noise if that is out of reach."""

    anchors: np.ndarray
    clusters: np.ndarray
    reach: np.ndarray

    saved_fields: ClassVar[Fields] = {"anchors": ARRAY, "clusters": ARRAY, "reach": ARRAY}

    def assign(self, frame: pd.DataFrame, points: np.ndarray) -> np.ndarray:
        if not len(self.anchors):
            return np.full(len(points), NOISE)
        nearest, distances = pairwise_distances_argmin_min(points.astype(float), self.anchors.astype(float))
        return np.where(distances <= self.reach[nearest], self.clusters[nearest], NOISE)

    def memberships(self, frame: pd.DataFrame, points: np.ndarray) -> np.ndarray:
        """Return memberships by the mean distance to each cluster's nearest anchors, in units of its reach.

        Noise stands at a distance of 1, and gets the rest.
        """
        count = self.clusters.max(initial=NOISE) + 1
        distances = np.ones((len(points), count + 1))  # noise is last
        for cluster in range(count):
            own = self.clusters == cluster
            search = NearestNeighbors(n_neighbors=min(NEAREST_ANCHORS, own.sum())).fit(self.anchors[own])
            distances[:, cluster] = search.kneighbors(points)[0].mean(axis=1) / self.reach[own].max()
        return by_nearness(distances**2)[:, :count]

    @classmethod
    def note(cls, rows: int) -> str:
        if rows <= ROWS:
            return ""
        return f"Dense regions are found among {ROWS:,} rows; the others join the nearest one within reach."

    def partition(self, rows: Features, points: np.ndarray, grouping: Grouping) -> Partition:
        """Label the fitted rows by this predictor too, so that assigning them again changes nothing."""
        labels = self.assign(rows.frame, points)
        filled = filled_by_size(labels)  # equal anchors can be in several clusters, of which only one gets their rows
        numbers = np.full(self.clusters.max(initial=NOISE) + 2, NOISE)
        numbers[filled] = np.arange(len(filled))
        return Partition(grouping, len(filled), numbers[labels], replace(self, clusters=numbers[self.clusters]))


class Dbscan(DenseRegions):
    title = "DBSCAN"
    saved_as = "dbscan"
    options: ClassVar[dict[str, str]] = {"eps": "Neighbour distance, eps", "min_rows": "Rows for a dense region"}

    @classmethod
    def fit(cls, rows: Features, points: np.ndarray, grouping: Grouping, seed: int) -> Partition:
        fitted = points[sample_rows(len(points), ROWS)]
        min_rows = grouping.min_rows or max(len(fitted) // 25, 5)
        eps = grouping.eps or suggest_eps(fitted, min_rows)
        model = DBSCAN(eps, min_samples=min_rows, algorithm="brute").fit(fitted)
        cores = model.core_sample_indices_
        predictor = cls(fitted[cores], model.labels_[cores], np.full(len(cores), eps))
        return predictor.partition(rows, points, replace(grouping, eps=eps, min_rows=min_rows))


def usual_min_rows(rows: int) -> int:
    return max(rows // 30, MIN_DISTINCT_ROWS)


def _hdbscan(points: np.ndarray, min_rows: int, min_core: np.ndarray | None = None) -> np.ndarray:
    """Return the points' clusters. No point is taken to lie nearer to another than its `min_core` distance."""
    if len(points) <= min_rows:
        return np.full(len(points), NOISE)
    model = HDBSCAN(max(min_rows, 2), min_samples=min(min_rows, MAX_CORE_NEIGHBOURS), algorithm="brute", copy=True)
    if min_core is None:
        return model.fit_predict(points.astype(float))
    distances = np.maximum(pairwise_distances(points.astype(float)), np.maximum.outer(min_core, min_core))
    np.fill_diagonal(distances, 0)
    return model.set_params(metric="precomputed").fit_predict(distances)


@dataclass(eq=False)
class Hdbscan(DenseRegions):
    """Noise rows are anchors too: most of them lie within reach of some cluster's edge."""

    min_rows: int

    saved_fields: ClassVar[Fields] = {**DenseRegions.saved_fields, "min_rows": Field(Maybe(WHOLE), default=None)}
    title = "HDBSCAN"
    saved_as = "hdbscan"
    options: ClassVar[dict[str, str]] = {"min_rows": "Rows in the smallest cluster"}

    @classmethod
    def fit(cls, rows: Features, points: np.ndarray, grouping: Grouping, seed: int) -> Partition:
        sample = sample_rows(len(points), ROWS)
        fitted = points[sample]

        # The copies of a heavy row lie on one spot, so neighbourhoods and clusters must hold several such rows.
        originals = sample if rows.originals is None else rows.originals[sample]
        _, distinct, original_of, copies = np.unique(
            originals, return_index=True, return_inverse=True, return_counts=True
        )
        usual_copies = copies[original_of].mean()
        min_rows = grouping.min_rows or max(usual_min_rows(len(fitted)), round(MIN_DISTINCT_ROWS * usual_copies))
        min_core = None
        if usual_copies > 1:
            min_core = _core_distances(fitted[distinct], min(min_rows, MIN_DISTINCT_ROWS))[original_of]
        labels = _hdbscan(fitted, min_rows, min_core)

        # An anchor reaches as far as most core distances in its cluster. One that is noise, the last, has no reach.
        core_distances = _core_distances(fitted[distinct], min(min_rows, MAX_CORE_NEIGHBOURS))[original_of]
        usual = [np.quantile(core_distances[labels == cluster], USUAL_REACH) for cluster in range(labels.max() + 1)]
        reach = np.maximum(np.array([*usual, 0])[labels], _min_reach(fitted))
        predictor = cls(fitted, labels, reach, min_rows)
        return predictor.partition(rows, points, replace(grouping, min_rows=min_rows))

    def memberships(self, frame: pd.DataFrame, points: np.ndarray) -> np.ndarray:
        """Return memberships from refits and from distances.

        Whole clusters can merge or divide, which distances do not foretell, so refits have the most say.
        """
        if self.clusters.max(initial=NOISE) == NOISE:
            return np.empty((len(points), 0))
        votes = self._votes[pairwise_distances_argmin(points, self.anchors)]
        return (REFIT_WEIGHT * votes + super().memberships(frame, points)) / (REFIT_WEIGHT + 1)

    @cached_property
    def _votes(self) -> np.ndarray:
        """Anchor × cluster: the share of refits, on fewer rows and with other minimum sizes, that put it there."""
        rng = np.random.default_rng(0)
        rows = len(self.anchors)
        count = self.clusters.max() + 1
        own = one_hot(self.clusters[:, None], [count], float)  # noise has no indicator
        sample_size = min(round(REFIT_SHARE * rows), REFIT_ROWS)
        scaled_min_rows = self.min_rows * sample_size / rows
        votes = np.zeros((rows, count))
        for _ in range(REFITS):
            # Refit a subsample, with between half and twice the minimum size that suits it.
            sample = self.anchors[rng.permutation(rows)[:sample_size]]
            varied_min_rows = scaled_min_rows * 2 ** rng.uniform(-1, 1)
            sample_labels = _hdbscan(sample, max(round(varied_min_rows), 3))

            # Each anchor follows its nearest refitted row, and votes for the cluster that best matches that row's.
            labels = sample_labels[pairwise_distances_argmin(self.anchors, sample)]
            refitted = one_hot(labels[:, None], [labels.max() + 1], float)
            ours, theirs = linear_sum_assignment(own.T @ refitted, maximize=True)
            votes[:, ours] += refitted[:, theirs] / REFITS
        return votes
