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
class MarkedRows:
    """Rows as sparse one-hot marks, and as numbers whose squared differences add to Dis."""

    marks: sparse.csr_array  # row × category
    numbers: np.ndarray  # row × continuous column
    unseen: np.ndarray  # row × categorical column: whether the fit never saw that cell's category

    @classmethod
    def of(cls, codes: np.ndarray, sizes: list[int], numbers: np.ndarray) -> "MarkedRows":
        rows, columns = np.nonzero(codes >= 0)
        slots = (codes + starts(sizes))[rows, columns]
        marks = sparse.csr_array((np.ones(len(rows)), (rows, slots)), shape=(len(codes), sum(sizes)))
        return cls(marks, numbers.astype(float), codes < 0)


@dataclass
class Tally:
    """All that J needs to know of a partition."""

    members: np.ndarray  # by cluster
    counts: np.ndarray  # cluster × category
    means: np.ndarray  # cluster × continuous column
    measure: Measure

    @classmethod
    def of(cls, cells: MarkedRows, labels: np.ndarray, k: int, learn: Learn) -> "Tally":
        belongs = np.eye(k)[labels]
        members = belongs.sum(axis=0)
        counts = (cells.marks.T @ belongs).T
        return cls(members, counts, belongs.T @ cells.numbers / members[:, None], learn(counts, members))

    def objective(self, cells: MarkedRows) -> float:
        categories = ((self.measure.pull(self.counts) * self.counts).sum(axis=1) / self.members).sum()
        return float(categories + 2 * ((cells.numbers**2).sum() - self.members @ (self.means**2).sum(axis=1)))

    def costs(self, cells: MarkedRows, labels: np.ndarray | None = None) -> np.ndarray:
        """Return the exact rise in J, with the weights frozen, if a row joined each cluster: row × cluster.

        For a row's own cluster in `labels`, it is the fall in J if the row left.
        """
        pull = self.measure.pull(self.counts)
        mean_pair = (pull * self.counts).sum(axis=1) / self.members
        same = cells.marks @ np.broadcast_to(self.measure.same, pull.shape).T
        offsets = (
            (cells.numbers**2).sum(axis=1)[:, None] - 2 * cells.numbers @ self.means.T + (self.means**2).sum(axis=1)
        )
        # A category that no cluster has seen is at the largest distance from every row.
        linear = 2 * (cells.marks @ pull.T + self.members * (offsets + cells.unseen.sum(axis=1)[:, None])) - mean_pair
        costs = (linear + same) / (self.members + 1)
        if labels is not None:
            own = (np.arange(len(labels)), labels)
            alone = self.members[labels] == 1
            costs[own] = np.where(alone, -np.inf, (linear[own] - same[own]) / np.maximum(self.members[labels] - 1, 1))
        return costs


TALLY = Record("tally", Tally, {"members": ARRAY, "counts": ARRAY, "means": ARRAY, "measure": MEASURE})


@dataclass
class Descent:
    """Where one descent ended."""

    labels: np.ndarray
    history: list[float]  # J at the start, and after each round


def descend(cells: MarkedRows, labels: np.ndarray, k: int, learn: Learn, rounds: int) -> Descent:
    """Lower J from these labels, until no move helps or the rounds are used up.

    Each round moves every row that gains at once. If together they raise J, it moves only the better half, and so on:
    a single move is exact, so J never rises.
    """
    tally = Tally.of(cells, labels, k, learn)
    history = [tally.objective(cells)]
    for _ in range(rounds):
        costs = tally.costs(cells, labels)
        wanted = costs.argmin(axis=1)
        movers = np.flatnonzero(wanted != labels)
        gains = costs[movers, labels[movers]] - costs[movers, wanted[movers]]
        movers = movers[np.argsort(-gains, kind="stable")]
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
