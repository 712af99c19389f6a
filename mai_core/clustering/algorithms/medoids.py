"""k-medoids on Gower's distance, by PAM (Kaufman and Rousseeuw, 1990): each cluster is stood for by one of its rows."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import pandas as pd

from mai_core.base.errors import TooUniformError
from mai_core.base.records import ARRAY, Fields
from mai_core.base.sampling import sample_rows
from mai_core.clustering.algorithms.gower import GOWER, Gower
from mai_core.clustering.base import Clusterer, Grouping, Partition, by_nearness, numbers_by_size
from mai_core.data.features import Features

ROWS = 2_000  # among which the medoids are sought; PAM holds all their pairs
DECIMALS = 9  # of a distance, so that a tie falls the same way whatever other rows are in the batch
MIN_GAIN = 1e-6  # in the sum of distances; a smaller one is rounding error
SWAPS_A_MEDOID = 20  # far more than PAM needs


def pam(distances: np.ndarray, k: int) -> np.ndarray:
    """Return the positions of k medoids: chosen greedily, and then swapped with other rows while that helps.

    >>> line = np.array([0, 1, 2, 10, 11, 12])
    >>> sorted(pam(np.abs(line[:, None] - line), 2).tolist())
    [1, 4]
    """
    distances = distances.astype(np.float32)
    medoids = _first_medoids(distances, k)
    for _ in range(SWAPS_A_MEDOID * k if k > 1 else 0):
        place, row = _best_swap(distances, medoids)
        swapped = medoids.copy()
        swapped[place] = row
        if _cost(distances, swapped) > _cost(distances, medoids) - MIN_GAIN:
            break
        medoids = swapped
    return medoids


def _cost(distances: np.ndarray, medoids: np.ndarray) -> float:
    return distances[medoids].min(axis=0).sum(dtype=float)


def _first_medoids(distances: np.ndarray, k: int) -> np.ndarray:
    """Add medoids one at a time, each the row that lowers the sum of distances most. It stops if none does."""
    medoids = [int(distances.sum(axis=1).argmin())]
    while len(medoids) < k:
        nearest = distances[medoids].min(axis=0)
        gains = np.maximum(nearest - distances, 0).sum(axis=1)
        if gains.max() < MIN_GAIN:
            break
        medoids.append(int(gains.argmax()))
    return np.array(medoids)


def _best_swap(distances: np.ndarray, medoids: np.ndarray) -> tuple[int, int]:
    """Return the medoid to give up and the row to take, from one pass over the pairs (Schubert and Rousseeuw, 2019)."""
    if len(medoids) == 1:
        return 0, medoids[0]
    to_medoids = distances[medoids]
    nearest, second = np.sort(to_medoids, axis=0)[:2]
    is_served_by = to_medoids.argmin(axis=0)[:, None] == np.arange(len(medoids))  # row × medoid
    # Candidate × row: a row's distance once the candidate is added, if its own medoid stays, and if that goes.
    if_it_stays = np.minimum(distances, nearest)
    if_it_goes = np.minimum(distances, second)
    if_it_goes -= if_it_stays
    costs = if_it_stays.sum(axis=1)[:, None] + if_it_goes @ is_served_by.astype(np.float32)
    row, place = np.unravel_index(costs.argmin(), costs.shape)
    return int(place), int(row)


@dataclass(eq=False)
class Medoids(Clusterer):
    """Puts each row in the cluster of its nearest medoid. It works on the rows themselves, and ignores their points."""

    gower: Gower
    cells: np.ndarray  # of each medoid
    clusters: np.ndarray  # of each medoid
    rows: np.ndarray  # the medoids' positions among the fitted rows; none in a model alone

    title: ClassVar[str] = "k-medoids"
    saved_as: ClassVar[str] = "k-medoids"
    saved_fields: ClassVar[Fields] = {"gower": GOWER, "cells": ARRAY, "clusters": ARRAY, "rows": ARRAY}

    @classmethod
    def fit(cls, rows: Features, points: np.ndarray, grouping: Grouping, seed: int) -> Partition:
        assert grouping.k
        gower = Gower.fit(rows)
        searched = sample_rows(len(rows), ROWS)
        cells = gower.cells(rows.frame.iloc[searched])
        gower = gower.counting_missing(cells)
        medoids = searched[pam(gower.distances(cells, cells), grouping.k)]

        gower = gower.knowing(rows.frame.iloc[medoids])
        positions = medoids if rows.originals is None else rows.originals[medoids]
        predictor = cls(gower, gower.cells(rows.frame.iloc[medoids]), np.arange(len(medoids)), positions)
        labels = predictor.assign(rows.frame, points)
        if (made := len(np.unique(labels))) < grouping.k:
            raise TooUniformError(
                f"Gower's distance tells too few of the rows apart for {grouping.k} clusters. Choose a k of at most "
                f"{made}."
            )
        numbers = numbers_by_size(labels, grouping.k)
        return Partition(grouping, grouping.k, numbers[labels], replace(predictor, clusters=numbers[:-1]))

    @classmethod
    def note(cls, rows: int) -> str:
        return f"The medoids are chosen among {ROWS:,} rows; every row joins its nearest." if rows > ROWS else ""

    @property
    def central_rows(self) -> np.ndarray:
        return self.rows[np.argsort(self.clusters)] if len(self.rows) else self.rows

    def _distances(self, frame: pd.DataFrame) -> np.ndarray:
        return self.gower.distances(self.gower.cells(frame), self.cells).round(DECIMALS)

    def assign(self, frame: pd.DataFrame, points: np.ndarray) -> np.ndarray:
        return self.clusters[self._distances(frame).argmin(axis=1)]

    def affinities(self, frame: pd.DataFrame, points: np.ndarray) -> np.ndarray:
        return -self._distances(frame)[:, np.argsort(self.clusters)]

    def memberships(self, frame: pd.DataFrame, points: np.ndarray) -> np.ndarray:
        return by_nearness(self.affinities(frame, points) ** 2)
