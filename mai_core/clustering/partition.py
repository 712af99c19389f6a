"""Clusters fitted on a sample, with a rule that assigns any other row."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from sklearn.metrics import pairwise_distances_argmin_min

from mai_core.clustering import density
from mai_core.clustering.category_distance import CategoryDistanceClustering
from mai_core.clustering.kmeans import kmeans
from mai_core.embedding import Embedding
from mai_core.progress import Progress, silent
from mai_core.representations.base import vector_chunks
from mai_core.sampling import sample_rows
from mai_core.settings import Grouping

NOISE = -1


@dataclass(eq=False)
class Partition:
    """Clusters are numbered from 0, largest first."""

    grouping: Grouping  # with every automatic choice filled in
    count: int
    labels: np.ndarray  # of the rows fitted on
    anchors: np.ndarray  # k-means centres, or representative rows
    anchor_clusters: np.ndarray
    reach: np.ndarray  # past this distance from its nearest anchor, a row is noise
    clusterer: CategoryDistanceClustering | None = None

    def assign_points(self, points: np.ndarray) -> np.ndarray:
        if not len(self.anchors):
            return np.full(len(points), NOISE)
        nearest, distances = pairwise_distances_argmin_min(points.astype(float), self.anchors.astype(float))
        return np.where(distances <= self.reach[nearest], self.anchor_clusters[nearest], NOISE)

    def assign(self, embedding: Embedding, frame: pd.DataFrame, progress: Progress = silent) -> np.ndarray:
        if self.clusterer:
            return self.clusterer.predict(frame)
        labels = np.empty(len(frame), dtype=int)
        for part, vectors in vector_chunks(embedding.model, frame):
            progress(part.start / len(frame), "Assigning the rows")
            labels[part] = self.assign_points(embedding.narrow(vectors))
        return labels


def partition_points(points: np.ndarray, grouping: Grouping, seed: int, starts: int = 10) -> Partition:
    fitted, labels = np.empty(0, dtype=int), np.empty(0, dtype=int)
    if grouping.algorithm == "k-means":
        assert grouping.k is not None
        anchors = kmeans(points, grouping.k, seed, starts).cluster_centers_
        clusters, reach = np.arange(grouping.k), np.full(grouping.k, np.inf)
    else:
        fitted = sample_rows(len(points), density.ROWS)
        min_rows = grouping.min_rows or density.usual_min_rows(grouping.algorithm, len(fitted))
        grouping = replace(grouping, k=None, min_rows=min_rows)
        if grouping.algorithm == "dbscan":
            eps = grouping.eps or density.suggest_eps(points[fitted], min_rows)
            grouping = replace(grouping, eps=eps)
            labels, members, reach = density.dbscan(points[fitted], eps, min_rows)
        else:
            labels, members, reach = density.hdbscan(points[fitted], min_rows)
        anchors, clusters = points[fitted][members], labels[members]
    partition = Partition(grouping, len(set(clusters)), labels, anchors, clusters, reach)
    everyone = partition.assign_points(points)
    everyone[fitted] = labels
    sizes = np.bincount(everyone[everyone >= 0], minlength=partition.count)
    by_size = np.append(np.argsort(-sizes, kind="stable").argsort(), NOISE)
    return replace(partition, labels=by_size[everyone], anchor_clusters=by_size[clusters])


def partition_of(clusterer: CategoryDistanceClustering) -> Partition:
    k, nothing = clusterer.n_clusters, np.empty(0)
    return Partition(Grouping(k=k), k, clusterer.labels_, nothing, nothing, nothing, clusterer)
