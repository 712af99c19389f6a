"""The public estimator for category distance: its arguments, its restarts and what it learned."""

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
from mai_core.clustering.algorithms.kmeans import check_k, kmeans
from mai_core.clustering.base import numbers_by_size
from mai_core.clustering.category.descent import TALLY, Descent, IndicatorRows, Learn, Tally, descend
from mai_core.clustering.category.measures import FIXED, LEARNED, FixedMeasure, WeightedMeasure
from mai_core.data.columns.roles import find_column
from mai_core.data.encoding.scaling import SYMMETRISER, Symmetriser
from mai_core.data.encoding.schema import Rows, one_hot, starts
from mai_core.data.estimator import Names, TableEstimator, encode_rows

VOTING_SHARE = 0.85  # with only the better half, a narrow optimum that a few restarts find wins or loses by luck
VOTING_GAIN = 0.8  # of the best restart's fall in J; without it, a poor but common optimum can win the vote
VOTE_STARTS = 5  # of the k-means that finds where the restarts agree
NUMERIC_WEIGHT = 0.25  # two random rows then differ by 0.5 in a column, as in an even two-way category


class CategoryDistanceClustering(ClusterMixin, TableEstimator):
    """Cluster rows without centres, while learning the distances between categories (after Chen and Yin, 2018).

    It lowers the objective J: each cluster's summed pairwise dissimilarity over its size. Continuous columns add
    their squared standardised differences, and a missing value in a categorical column is a category of its own.

    Parameters
    ----------
    n_clusters : int, default=2
        The number of clusters.
    categorical : list of str, default=None
        The columns to treat as categories. If None, they are guessed.
    continuous : list of str, default=None
        The columns to treat as numbers. If None, they are guessed. When both lists are given, other columns are left
        out.
    random_state : int or None, default=0
        The seed of the restarts. None gives another result each time.
    measure : {"per-column", "per-cluster", "overlap", "occurrence-frequency", "lin"}, default="per-column"
        The distance between categories. "per-column" learns weights that all clusters share, and "per-cluster"
        learns them for each cluster. The other three are fixed.
    beta : float, default=1.5
        How evenly a learned measure spreads its weights; at least 1.01. Near 1, one category of a column takes
        nearly all the weight.
    n_init : int, default=20
        The number of restarts from random partitions.
    combine : {"consensus", "lowest"}, default="consensus"
        "lowest" keeps the restart with the lowest J. "consensus" descends once more, from the partition on which
        the restarts close to that one agree.
    max_iter : int, default=100
        The most rounds of moving rows in one descent.
    column_weights : dict of str to float, default=None
        How much each named column counts. The others count 1, and 0 leaves a column out.

    Attributes
    ----------
    labels_ : ndarray of shape (n_rows,)
        Each row's cluster, numbered from 0, largest first.
    weights_ : dict of str to DataFrame
        For each categorical column, the learned weights: cluster × category. Empty under a fixed measure.
    objective_history_ : list of float
        J at the start of the descent that was kept, and after each of its rounds. It never rises.
    n_iter_ : int
        The length of that history.
    n_features_in_ : int
        The number of columns passed to `fit`, used or not.
    feature_names_in_ : ndarray of str
        Their names, if all of them were text.

    Examples
    --------
    >>> import pandas as pd
    >>> from mai_core import CategoryDistanceClustering
    >>> table = pd.DataFrame({"age": [21, 25, 23, 61, 66, 64], "plan": ["basic"] * 3 + ["family"] * 3})
    >>> model = CategoryDistanceClustering(2, ["plan"], ["age"]).fit(table[1:])
    >>> model.labels_.tolist()
    [1, 1, 0, 0, 0]
    >>> model.predict(table[:1]).tolist()
    [1]
    >>> model.distance_matrix("plan").shape
    (2, 2)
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
        """Cluster a table, and learn the distances between its categories.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_rows, n_columns)
            The table, with at least two rows. Cells may be empty.
        y : ignored
            Never used; it is there for scikit-learn's pipelines.

        Returns
        -------
        self
            The fitted estimator.
        """
        for name in ("n_clusters", "n_init", "max_iter"):
            check_whole(name, getattr(self, name))
        check_choice("measure", self.measure, [*LEARNED, *FIXED])
        check_choice("combine", self.combine, ("consensus", "lowest"))
        check_number("beta", self.beta, 1.01)
        frame = self._fit_schema(X, missing_is_level=True)
        rows = self.schema_.encode(frame)
        self.symmetriser_ = Symmetriser.fit(rows.values, self.schema_.may_log)
        self.numeric_weight_ = NUMERIC_WEIGHT
        cells = self._cells(rows)
        learn = self._learner(cells)
        check_k(self.n_clusters, np.hstack([rows.codes, cells.numbers]))
        best = self._best_descent(cells, learn)
        self.objective_history_ = best.history
        self.n_iter_ = len(best.history)
        self.labels_ = numbers_by_size(best.labels, self.n_clusters)[best.labels]
        self.tally_ = Tally.of(cells, self.labels_, self.n_clusters, learn)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Return the cluster where each row would raise the objective least, with counts and weights frozen.

        A borderline training row can get another cluster than in `labels_`, because it is counted already.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_rows, n_columns)
            Any rows. A DataFrame's columns are matched by name, and an array's by position.

        Returns
        -------
        ndarray of shape (n_rows,)
            The clusters, numbered as in `labels_`.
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
        """Return the distance ψ between every two categories of a column.

        Parameters
        ----------
        column : str
            The name of a categorical column.
        cluster : int, default=0
            The cluster whose distances are wanted. Only the "per-cluster" measure differs between clusters.

        Returns
        -------
        DataFrame
            Category × category. Under a learned measure, a category's distance to itself need not be 0.
        """
        check_whole("cluster", cluster, 0, self.n_clusters - 1)
        position = self.schema_.categorical.index(find_column(column, self.schema_.categorical))
        levels = self.schema_.categories[position].levels
        squared = self.tally_.measure.matrix(position, cluster)
        return pd.DataFrame(np.sqrt(np.maximum(squared, 0)), index=levels, columns=levels)

    @property
    def _sizes(self) -> list[int]:
        return self.schema_.sizes or [1]  # one constant category stands in when there is none

    def _cells(self, rows: Rows) -> IndicatorRows:
        codes = rows.codes if self.schema_.sizes else np.zeros((len(rows), 1), dtype=int)
        scales = self.schema_.entry_scales[: rows.values.shape[1]]
        numbers = self.symmetriser_(rows.values) * self.numeric_weight_**0.5 * scales
        return IndicatorRows.of(codes, self._sizes, numbers)

    def _learner(self, cells: IndicatorRows) -> Learn:
        """Return what gives the measure for a partition's counts, under the columns' weights."""
        weights = self.schema_.column_weights[len(self.schema_.continuous) :] if self.schema_.sizes else np.ones(1)
        if self.measure in LEARNED:
            learn = partial(LEARNED[self.measure], sizes=self._sizes, beta=self.beta)
            scales = np.repeat(weights, self._sizes)
            return lambda counts, members: learn(counts, members).scaled(scales)
        shares = np.split(cells.indicators.mean(axis=0), starts(self._sizes)[1:])
        fixed = FixedMeasure([weight * FIXED[self.measure](part) for weight, part in zip(weights, shares, strict=True)])
        return lambda counts, members: fixed

    def _best_descent(self, cells: IndicatorRows, learn: Learn) -> Descent:
        """Descend from `n_init` random partitions, and return the one descent that `combine` asks for."""
        k = self.n_clusters
        rng = make_generator(self.random_state)
        n_rows = len(cells.numbers)
        restarts = [descend(cells, rng.permutation(n_rows) % k, k, learn, self.max_iter) for _ in range(self.n_init)]
        voters = _close_to_the_best(restarts)
        if self.combine == "lowest" or len(voters) == 1:
            return voters[0]
        votes = one_hot(np.column_stack([voter.labels for voter in voters]), [k] * len(voters))
        agreed = kmeans(votes, k, int(rng.integers(2**31)), starts=VOTE_STARTS).labels_
        return descend(cells, agreed, k, learn, self.max_iter)


def _close_to_the_best(descents: list[Descent]) -> list[Descent]:
    """Return the descents that are good enough to vote, the best first."""
    ranked = sorted(descents, key=lambda descent: descent.history[-1])
    better = ranked[: math.ceil(VOTING_SHARE * len(ranked))]
    usual_start = np.median([descent.history[0] for descent in better])
    gains = [usual_start - descent.history[-1] for descent in better]
    return [descent for descent, gain in zip(better, gains, strict=True) if gain >= VOTING_GAIN * gains[0]]


def joining_costs(model: CategoryDistanceClustering, X: Any) -> np.ndarray:
    """Return how much each row would raise the objective in each cluster: row × cluster."""
    rows = encode_rows(model, X)
    costs = np.empty((len(rows), model.n_clusters))
    for part in chunks(len(rows), 8 * (rows.codes.shape[1] + rows.values.shape[1] + model.n_clusters)):
        costs[part] = model.tally_.costs(model._cells(rows[part]))  # noqa: SLF001
    return costs
