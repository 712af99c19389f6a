"""Another predictor's clusters, after the user's splits and merges."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.metrics import pairwise_distances_argmin_min

from mai_core.clustering.base import LearnedCategories, Predictor, Wrapping, by_nearness


@dataclass(eq=False)
class Move:
    """Rows go from one cluster to another: all in a merge, and in a split those nearer the centres that leave."""

    source: int
    target: int
    centres: np.ndarray | None = None
    staying: int = 1  # how many of the centres, from the first, stand for the part that stays
    bias: float = 0.0  # the bias: a distance by which the border favours the part that leaves, for a minimum size

    def distances(self, space: np.ndarray) -> np.ndarray:
        """Return each row's distance to the nearest centre that stays, and to the nearest that leaves."""
        assert self.centres is not None
        sides = np.split(self.centres.astype(float), [self.staying])
        return np.column_stack([pairwise_distances_argmin_min(space.astype(float), side)[1] for side in sides])

    def share_moving(self, space: np.ndarray) -> np.ndarray:
        if self.centres is None:
            return np.ones(len(space))
        handicaps = np.maximum([self.bias, -self.bias], 0)
        return by_nearness((self.distances(space) + handicaps) ** 2)[:, 1]

    def applied(self, labels: np.ndarray, space: np.ndarray) -> np.ndarray:
        return np.where((labels == self.source) & (self.share_moving(space) > 0.5), self.target, labels)


@dataclass(eq=False)
class Edited(Wrapping):
    moves: list[Move]

    @classmethod
    def after(cls, predictor: Predictor, move: Move) -> "Edited":
        return (
            cls(predictor.base, [*predictor.moves, move]) if isinstance(predictor, Edited) else cls(predictor, [move])
        )

    @property
    def retired(self) -> set[int]:
        return {move.source for move in self.moves if move.centres is None}

    def assign(self, frame: pd.DataFrame, points: np.ndarray) -> np.ndarray:
        labels = self.base.assign(frame, points)
        space = self.space(frame, points)
        for move in self.moves:
            labels = move.applied(labels, space)
        return labels

    def memberships(self, frame: pd.DataFrame, points: np.ndarray) -> np.ndarray:
        shares = self.base.memberships(frame, points)
        space = self.space(frame, points)
        width = 1 + max(max(move.source, move.target) for move in self.moves)
        shares = np.pad(shares, [(0, 0), (0, max(width - shares.shape[1], 0))])
        for move in self.moves:
            moving = shares[:, move.source] * move.share_moving(space)
            shares[:, move.source] -= moving
            shares[:, move.target] += moving
        return shares

    def learned_categories(self) -> LearnedCategories | None:
        """Those of the clusters before the edits, which learn nothing anew."""
        return self.base.learned_categories()
