"""Descent on the pairwise objective J = Σₖ (1/nₖ) Σ Dis(x, y), from counts alone."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mai_core.base.records import ARRAY, Record
from mai_core.clustering.category.measures import MEASURE, Measure
from mai_core.data.encoding.schema import starts

Learn = Callable[[np.ndarray, np.ndarray], Measure]  # from a tally's counts and members


@dataclass
class IndicatorRows:
    """Rows as sparse indicators, and as numbers whose squared differences add to Dis."""

    indicators: sparse.csr_array  # row × category
    numbers: np.ndarray  # row × continuous column
    unseen: np.ndarray  # row × categorical column: whether the fit never saw that cell's category

    @classmethod
    def of(cls, codes: np.ndarray, sizes: list[int], numbers: np.ndarray) -> "IndicatorRows":
        rows, columns = np.nonzero(codes >= 0)
        slots = (codes + starts(sizes))[rows, columns]
        indicators = sparse.csr_array((np.ones(len(rows)), (rows, slots)), shape=(len(codes), sum(sizes)))
        return cls(indicators, numbers.astype(float), codes < 0)


@dataclass
class Tally:
    """All that J needs to know of a partition."""

    members: np.ndarray  # by cluster
    counts: np.ndarray  # cluster × category
    means: np.ndarray  # cluster × continuous column
    measure: Measure

    @classmethod
    def of(cls, cells: IndicatorRows, labels: np.ndarray, k: int, learn: Learn) -> "Tally":
        belongs = np.eye(k)[labels]
        members = belongs.sum(axis=0)
        counts = (cells.indicators.T @ belongs).T
        return cls(members, counts, belongs.T @ cells.numbers / members[:, None], learn(counts, members))

    def objective(self, cells: IndicatorRows) -> float:
        """Return J."""
        of_categories = ((self.measure.summed_distances(self.counts) * self.counts).sum(axis=1) / self.members).sum()
        # Over a cluster's size, its pairs' squared differences sum to twice the squares about its mean.
        within_squares = (cells.numbers**2).sum() - self.members @ (self.means**2).sum(axis=1)
        return float(of_categories + 2 * within_squares)

    def costs(self, cells: IndicatorRows, labels: np.ndarray | None = None) -> np.ndarray:
        """Return the exact rise in J, with the weights frozen, if a row joined each cluster: row × cluster.

        For a row's own cluster in `labels`, it is the fall in J if the row left.
        """
        # Each cluster's term of J in the categories, and each row's dissimilarity to itself, which need not be 0.
        summed = self.measure.summed_distances(self.counts)
        terms = (summed * self.counts).sum(axis=1) / self.members
        to_itself = cells.indicators @ np.broadcast_to(self.measure.same, summed.shape).T

        # Each row's dissimilarity to a cluster's rows. A category that no cluster has seen is at the largest distance.
        to_means = (
            (cells.numbers**2).sum(axis=1)[:, None] - 2 * cells.numbers @ self.means.T + (self.means**2).sum(axis=1)
        )
        n_unseen = cells.unseen.sum(axis=1)[:, None]
        to_members = cells.indicators @ summed.T + self.members * (to_means + n_unseen)

        # A row that joins is paired with every member, in both orders, and with itself.
        change = 2 * to_members - terms
        costs = (change + to_itself) / (self.members + 1)

        # A row that leaves takes the same pairs away. The last row of a cluster stays.
        if labels is not None:
            own = (np.arange(len(labels)), labels)
            falls = (change[own] - to_itself[own]) / np.maximum(self.members[labels] - 1, 1)
            costs[own] = np.where(self.members[labels] == 1, -np.inf, falls)
        return costs


TALLY = Record("tally", Tally, {"members": ARRAY, "counts": ARRAY, "means": ARRAY, "measure": MEASURE})


@dataclass
class Descent:
    """Where one descent ended."""

    labels: np.ndarray
    history: list[float]  # J at the start, and after each round


def descend(cells: IndicatorRows, labels: np.ndarray, k: int, learn: Learn, rounds: int) -> Descent:
    """Lower J from these labels, until no move helps or the rounds are used up.

    Each round moves every row that gains at once. If together they raise J, it moves only the better half, and so on:
    a single move is exact, so J never rises.
    """
    tally = Tally.of(cells, labels, k, learn)
    history = [tally.objective(cells)]
    for _ in range(rounds):
        # The rows that would lower J by moving, the largest gain first.
        costs = tally.costs(cells, labels)
        wanted = costs.argmin(axis=1)
        movers = np.flatnonzero(wanted != labels)
        gains = costs[movers, labels[movers]] - costs[movers, wanted[movers]]
        movers = movers[np.argsort(-gains, kind="stable")]

        # Backtrack until J falls.
        while len(movers):
            moved = labels.copy()
            moved[movers] = wanted[movers]
            if np.bincount(moved, minlength=k).all():  # no cluster may be emptied
                trial = Tally.of(cells, moved, k, learn)
                if (objective := trial.objective(cells)) < history[-1]:
                    labels = moved
                    tally = trial
                    history.append(objective)
                    break
            movers = movers[: len(movers) // 2]
        if not len(movers):
            break
    return Descent(labels, history)
