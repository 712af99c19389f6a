import math
from collections.abc import Mapping
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import ClusterMixin

from mai_core.base.checks import check_choice, check_number, check_whole, make_generator
from mai_core.base.records import NUMBER, TEXT, WHOLE, Field, Fields, Keyed, Many, Maybe
from mai_core.base.sampling import chunks
from mai_core.clustering.base import numbers_by_size
from mai_core.clustering.category.descent import TALLY, Cells, Learn, Run, descend
from mai_core.clustering.category.measures import FIXED, LEARNED, FixedMeasure, WeightedMeasure
from mai_core.clustering.kmeans import check_k, kmeans
from mai_core.data.estimator import Names, TableEstimator, encode_rows
from mai_core.data.roles import find_column
from mai_core.data.scaling import SYMMETRISER, Symmetriser
from mai_core.data.schema import Rows, one_hot, starts

VOTING_SHARE = 0.85  # with only the better half, a narrow optimum that a few restarts find wins or loses by luck
VOTING_GAIN = 0.8  # of the best restart's fall in J; without it, a poor but common optimum can win the vote
NUMERIC_WEIGHT = 0.25  # two random rows then differ by 0.5 in a column, as in an even two-way category


class CategoryDistanceClustering(ClusterMixin, TableEstimator):
    """Clustering without centres that learns distances between categories (after Chen and Yin, 2018).

    `measure` is "per-cluster" or "per-column" for learned weights, or one of the fixed measures "overlap",
    "occurrence-frequency" and "lin". `column_weights` says how much a column counts. Continuous columns add their
    squared standardised differences. Of the `n_init` restarts, `combine="lowest"` keeps the one with the
    lowest objective; "consensus" descends once more from the partition on which those close to it agree.
    After `fit`, see `labels_`, `objective_history_`, `weights_` and `distance_matrix`.
    """

    _saved_as = "category model"
    _saved_fields: ClassVar[Fields] = {
        "n_clusters": WHOLE,
        "random_state": WHOLE,
        "measure": TEXT,
        "beta": NUMBER,
        "n_init": WHOLE,
        "combine": TEXT,
        "max_iter": WHOLE,
        "column_weights": Maybe(Keyed(NUMBER)),
        "symmetriser": Field(SYMMETRISER, "symmetriser_"),
        "numeric_weight": Field(NUMBER, "numeric_weight_"),
        "tally": Field(TALLY, "tally_"),
        "objective_history": Field(Many(NUMBER), "objective_history_"),
    }

    def __init__(
        self,
        n_clusters: int = 2,
        categorical: Names = None,
        continuous: Names = None,
        random_state: int | None = 0,
        measure: str = "per-column",
        beta: float = 1.5,
        n_init: int = 20,
        combine: str = "consensus",
        max_iter: int = 100,
        column_weights: Mapping[str, float] | None = None,
    ) -> None:
        super().__init__(categorical, continuous)
        self.column_weights = column_weights
        self.n_clusters = n_clusters
        self.random_state = random_state
        self.measure = measure
        self.beta = beta
        self.n_init = n_init
        self.combine = combine
        self.max_iter = max_iter

    def fit(self, X: Any, y: Any = None) -> Self:
        """Clusters are numbered from the largest. `y` is never used."""
        for name in ("n_clusters", "n_init", "max_iter"):
            check_whole(name, getattr(self, name))
        check_choice("measure", self.measure, [*LEARNED, *FIXED])
        check_choice("combine", self.combine, ("consensus", "lowest"))
        check_number("beta", self.beta, 1.01)
        frame = self._fit_schema(X, gap_is_level=True)
        rows = self.schema_.encode(frame)
        self.symmetriser_, self.numeric_weight_ = Symmetriser.fit(rows.values, self.schema_.may_log), NUMERIC_WEIGHT
        cells = self._cells(rows)
        learn = self._learner(cells)
        check_k(self.n_clusters, np.hstack([rows.codes, cells.numbers]))
        labels, _, self.objective_history_ = self._restart(cells, learn)
        self.n_iter_ = len(self.objective_history_)
        by_size = numbers_by_size(labels, self.n_clusters)
        self.labels_, self.tally_, _ = descend(cells, by_size[labels], self.n_clusters, learn, 0)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The cluster where each row would raise the objective least, with counts and weights frozen.

        A borderline training row can get another cluster than in `labels_`, because it is counted already.
        """
        return joining_costs(self, X).argmin(axis=1)

    @property
    def weights_(self) -> dict[str, pd.DataFrame]:
        """For each categorical column, the learned weight of each category (across) in each cluster (down)."""
        measure = self.tally_.measure
        if not isinstance(measure, WeightedMeasure):
            return {}
        blocks = np.split(measure.weights, starts(measure.sizes)[1:], axis=1)
        columns = self.schema_.categories
        return {
            column.name: pd.DataFrame(block, columns=column.levels)
            for column, block in zip(columns, blocks, strict=False)
        }

    def distance_matrix(self, column: str, cluster: int = 0) -> pd.DataFrame:
        """ψ between the categories of a column. Only the "per-cluster" measure differs between clusters."""
        check_whole("cluster", cluster, 0, self.n_clusters - 1)
        position = self.schema_.categorical.index(find_column(column, self.schema_.categorical))
        levels = self.schema_.categories[position].levels
        squared = self.tally_.measure.matrix(position, cluster)
        return pd.DataFrame(np.sqrt(np.maximum(squared, 0)), index=levels, columns=levels)

    @property
    def _sizes(self) -> list[int]:
        return self.schema_.sizes or [1]  # one constant category stands in when there is none

    def _cells(self, rows: Rows) -> Cells:
        codes = rows.codes if self.schema_.sizes else np.zeros((len(rows), 1), dtype=int)
        return Cells.of(
            codes,
            self._sizes,
            self.symmetriser_(rows.values)
            * self.numeric_weight_**0.5
            * self.schema_.entry_scales[: rows.values.shape[1]],
        )

    def _learner(self, cells: Cells) -> Learn:
        weights = self.schema_.column_weights[len(self.schema_.continuous) :] if self.schema_.sizes else np.ones(1)
        if self.measure in LEARNED:
            learn, scales = (
                partial(LEARNED[self.measure], sizes=self._sizes, beta=self.beta),
                np.repeat(weights, self._sizes),
            )
            return lambda counts, members: learn(counts, members).scaled(scales)
        shares = np.split(cells.marks.mean(axis=0), starts(self._sizes)[1:])
        fixed = FixedMeasure([weight * FIXED[self.measure](part) for weight, part in zip(weights, shares, strict=True)])
        return lambda counts, members: fixed

    def _restart(self, cells: Cells, learn: Learn) -> Run:
        k, rng = self.n_clusters, make_generator(self.random_state)
        rows = len(cells.numbers)
        runs = [descend(cells, rng.permutation(rows) % k, k, learn, self.max_iter) for _ in range(self.n_init)]
        runs = _close_to_the_best(runs)
        if self.combine == "lowest" or len(runs) == 1:
            return runs[0]
        votes = one_hot(np.column_stack([run[0] for run in runs]), [k] * len(runs))
        agreed = kmeans(votes, k, int(rng.integers(2**31)), starts=5).labels_
        return descend(cells, agreed, k, learn, self.max_iter)


def _close_to_the_best(runs: list[Run]) -> list[Run]:
    """The best first."""
    runs = sorted(runs, key=lambda run: run[2][-1])[: math.ceil(VOTING_SHARE * len(runs))]
    start = np.median([history[0] for _, _, history in runs])
    gains = [start - history[-1] for _, _, history in runs]
    return [run for run, gain in zip(runs, gains, strict=True) if gain >= VOTING_GAIN * gains[0]]


def joining_costs(model: CategoryDistanceClustering, X: Any) -> np.ndarray:
    """Row × cluster."""
    rows = encode_rows(model, X)
    costs = np.empty((len(rows), model.n_clusters))
    for part in chunks(len(rows), 8 * (rows.codes.shape[1] + rows.values.shape[1] + model.n_clusters)):
        costs[part] = model.tally_.costs(model._cells(rows[part]))  # noqa: SLF001
    return costs
