"""What a clustering says about the table's own columns, in nats a row.

These figures never look at a representation, so one that merely draws tight clumps gains nothing.
"""

import numpy as np
from scipy.special import xlogy
from sklearn.tree import DecisionTreeClassifier

from mai_core.base.linear import principal_axes
from mai_core.data.dataset import Features
from mai_core.data.scaling import Symmetriser, quantile_edges, to_bins, usual_range
from mai_core.evaluation.scores import agreement

VARIANCE_FLOOR = 0.02
MOST_DIMENSIONS = 20
ONE_COLUMN_AGREEMENT = 0.9


def entropy(counts: np.ndarray) -> float:
    shares = counts / counts.sum()
    return float(-xlogy(shares, shares).sum())


class TableInformation:
    """Over the sampled rows of `features`. Noise counts as one more cluster."""

    def __init__(self, features: Features) -> None:
        schema = features.schema
        rows = schema.encode(features.sampled)
        self.names = schema.continuous + schema.categorical
        values = np.clip(rows.values, *usual_range(rows.values))
        self.scores = Symmetriser.fit(values)(values)
        bins, _ = to_bins(self.scores, quantile_edges(self.scores, int(np.clip(len(rows) ** 0.5 / 2, 3, 12))))
        self.codes = np.hstack([bins, rows.codes]).astype(int)

    def by_column(self, labels: np.ndarray) -> np.ndarray:
        """The mutual information of the clusters with each column, less what chance alone gives."""
        labels = np.unique(labels, return_inverse=True)[1]
        own, k = entropy(np.bincount(labels)), labels.max() + 1
        found = []
        for codes in self.codes.T:
            counts = np.bincount(codes)
            chance = (k - 1) * (np.count_nonzero(counts) - 1) / (2 * len(codes))
            found.append(own + entropy(counts) - entropy(np.bincount(codes * k + labels)) - chance)
        return np.array(found)

    def leading_columns(self, labels: np.ndarray) -> list[str]:
        """The one to three columns that tell the most about the clusters."""
        told = self.by_column(labels)
        return [
            self.names[at] for at in np.argsort(-told, kind="stable")[:3] if told[at] >= min(told.max(), told.max() / 2)
        ]

    def shared(self, labels: np.ndarray) -> float:
        """What the clusters tell about all the columns, less the cost of naming the cluster.

        With independent columns it cannot be above zero, except by chance.
        """
        return float(self.by_column(labels).sum()) - entropy(np.bincount(labels + 1))

    def separation(self, labels: np.ndarray) -> float:
        """The same, but with the continuous columns taken jointly, as in `continuous_separation`."""
        return self.continuous_separation(labels) + float(self.by_column(labels)[self.scores.shape[1] :].sum())

    def continuous_separation(self, labels: np.ndarray) -> float:
        """The gain of one Gaussian a cluster over one for all. Slices of a blob score below zero."""
        members = np.bincount(labels + 1)
        gain = -entropy(members)
        if not self.scores.shape[1]:
            return gain
        points = self.scores - self.scores.mean(axis=0)
        points = (points @ principal_axes(points, MOST_DIMENSIONS)[0]).astype(float)
        sums = np.eye(len(members))[labels + 1].T @ points
        total = points.T @ points / len(points) + VARIANCE_FLOOR * np.eye(points.shape[1])
        within = total - sums.T @ (sums / np.maximum(members, 1)[:, None]) / len(points)
        chance = (np.count_nonzero(members) - 1) * points.shape[1] / (2 * len(points))
        return gain + float(np.linalg.slogdet(total)[1] - np.linalg.slogdet(within)[1]) / 2 - chance

    def only_column(self, labels: np.ndarray) -> str | None:
        """The column that gives these clusters by itself, if just one does."""
        found = len(np.unique(labels))
        if found < 2:
            return None
        enough = []
        for column in np.argsort(-self.by_column(labels))[:3]:
            continuous = column < self.scores.shape[1]
            values = (self.scores if continuous else self.codes)[:, [column]]
            tree = DecisionTreeClassifier(max_leaf_nodes=found if continuous else None, random_state=0)
            if agreement(labels, tree.fit(values, labels).predict(values)) >= ONE_COLUMN_AGREEMENT:
                enough.append(self.names[column])
        return enough[0] if len(enough) == 1 else None
