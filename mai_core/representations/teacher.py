"""What a few examples teach: which columns count, and each row's probability of being in each named group.

`entries` are z-scores and then one-hot categories, and `points` are the same rows in a label-free representation.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import euclidean_distances
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.class_weight import compute_sample_weight

from mai_core.base.records import ARRAY, Record
from mai_core.base.sampling import sample_rows
from mai_core.data.encoding.schema import Schema

ROWS = 2_000  # other rows that it learns from, and as many examples
SHRINKAGE = 4  # examples' worth of belief that a column varies as much within the groups as in the table
STEEPNESS = 2  # the power of a column's F ratio in its share
POINTS_WEIGHT = 0.85  # the spread of the points in the view, where the columns' is 1
PROBABILITIES_WEIGHT = 0.7  # of the groups' probabilities in the taught metric
NEIGHBOURS = 10
NEIGHBOURS_SAY = 0.6  # their share of a row's corrected vote
NEIGHBOUR_ROUNDS = 3
ROUNDS = 5  # of soft k-means; few, so that its centres stay near the examples
SHARPNESS = 4  # of its groups' edges, per mean squared distance to the nearest centre
MIN_SURENESS = 0.01  # so that a tied row still has some weight
# The automatic clusters stand if they misplace no more of the examples than this count and this share,
MAX_MISPLACED = 3
MAX_MISPLACED_SHARE = 0.3
LUCKY_HITS = 1  # and the columns, tried on examples that they did not learn from, place at most so many more
FOLDS = 10
STARTS = 10
FREEDOM = 300  # scikit-learn's C, for the model of the examples
SECOND_FREEDOM = 60  # and for the model of every row's guessed group


@dataclass
class Teacher:
    """A weighted view of the rows, and a logistic model of their groups in it."""

    centre: np.ndarray  # of the entries and points, side by side
    scales: np.ndarray
    slopes: np.ndarray  # group × the same
    offsets: np.ndarray
    shares: np.ndarray  # how much each continuous column counts, and then each categorical one

    def view(self, entries: np.ndarray, points: np.ndarray) -> np.ndarray:
        """Return the entries beside the points, centred and weighted."""
        return ((np.hstack([entries, points]) - self.centre) * self.scales).astype(np.float32)

    def probabilities(self, view: np.ndarray) -> np.ndarray:
        """Return each row's probability of each named group: row × group."""
        return softmax(view @ self.slopes.T + self.offsets, axis=1)

    def drawn_apart(self, view: np.ndarray) -> np.ndarray:
        """Return the taught metric, where rows are near if alike in the columns that count and in their group."""
        return np.hstack([view, PROBABILITIES_WEIGHT * self.probabilities(view)], dtype=np.float32)


TEACHER = Record("teacher", Teacher, dict.fromkeys(("centre", "scales", "slopes", "offsets", "shares"), ARRAY))


def rows_to_learn_from(rows: np.ndarray, example_rows: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the positions of the examples and then of others among `rows`, and those examples' groups."""
    few = np.union1d(sample_rows(len(groups), ROWS), np.unique(groups, return_index=True)[1])
    others = rows[sample_rows(len(rows), ROWS)]
    return np.append(example_rows[few], others[~np.isin(others, example_rows)]), groups[few]


def learn(schema: Schema, entries: np.ndarray, points: np.ndarray, groups: np.ndarray) -> Teacher:
    """Fit a teacher to rows of which the first are the examples, with these `groups`.

    Every row's group is guessed, and a logistic model of those guesses becomes the rule for any row.
    """
    # Weigh each column by how well it tells the examples' groups apart, and set the points beside the columns.
    columns = np.repeat(np.arange(len(schema.column_weights)), [1] * len(schema.continuous) + schema.sizes)
    spreads = np.bincount(columns, entries.var(axis=0)) + 1e-9
    shares = schema.column_weights * _f_ratios(entries[: len(groups)], groups, columns, spreads) ** STEEPNESS
    shares /= shares.sum() or 1
    of_points = np.full(points.shape[1], POINTS_WEIGHT / (points.var(axis=0).sum() ** 0.5 or 1))
    centre = np.append(entries.mean(axis=0), points.mean(axis=0))
    scales = np.append(np.sqrt(shares / spreads)[columns], of_points)
    teacher = Teacher(centre, scales, slopes=np.empty(0), offsets=np.empty(0), shares=shares)

    # Guess every row's group: by k-means if the examples agree with it, and else by a vote.
    view = teacher.view(entries, points)
    agreed = _automatic_groups(points, groups)
    misplaced = int((agreed[: len(groups)].argmax(axis=1) != groups).sum())
    is_close = misplaced <= min(MAX_MISPLACED, MAX_MISPLACED_SHARE * len(groups))
    if not is_close or _misplaced_by_columns(entries[: len(groups)], groups, columns, spreads) < misplaced - LUCKY_HITS:
        agreed = _voted_groups(view, points, groups)

    # The surer rows count for more.
    second, first = np.sort(agreed, axis=1)[:, -2:].T
    labels = np.append(groups, agreed[len(groups) :].argmax(axis=1))
    teacher.slopes, teacher.offsets = _logistic(view, labels, SECOND_FREEDOM, first - second + MIN_SURENESS)
    return teacher


def _automatic_groups(points: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Return k-means' clusters, each as the group that most of its examples have: row × group.

    They rest on every row, so a handful of examples that agree with them can only blur their borders.
    """
    k = groups.max() + 1
    n_clusters = min(k, len(np.unique(points, axis=0)))
    clusters = KMeans(n_clusters, n_init=STARTS, random_state=0).fit_predict(points)
    in_both = np.eye(k)[clusters[: len(groups)]].T @ np.eye(k)[groups]  # cluster × group
    _, group_of_cluster = linear_sum_assignment(in_both, maximize=True)
    return np.eye(k)[group_of_cluster[clusters]]


def _misplaced_by_columns(examples: np.ndarray, groups: np.ndarray, columns: np.ndarray, spreads: np.ndarray) -> int:
    """Count the examples that lie nearest to another group's mean, in the columns that the other examples stress."""
    folds = np.arange(len(groups)) % FOLDS
    placed = 0
    for fold in np.unique(folds):
        learned = folds != fold
        known, learned_groups = np.unique(groups[learned], return_inverse=True)
        if len(known) < 2:
            continue
        shares = _f_ratios(examples[learned], learned_groups, columns, spreads) ** STEEPNESS
        view = examples * np.sqrt(shares / spreads)[columns]
        means = [view[learned & (groups == group)].mean(axis=0) for group in known]
        nearest = euclidean_distances(view[~learned], means).argmin(axis=1)
        placed += int((known[nearest] == groups[~learned]).sum())
    return len(groups) - placed


def _voted_groups(view: np.ndarray, points: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Return the votes of a logistic model of the examples and of two clusterings seeded by them: row × group."""
    evenly = compute_sample_weight("balanced", groups)  # a wide lasso does not make its group likelier
    slopes, offsets = _logistic(view[: len(groups)], groups, FREEDOM, evenly)
    guessed = softmax(view @ slopes.T + offsets, axis=1)
    guessed += _nearest_groups(view, groups) + _nearest_groups(points, groups)
    guessed /= guessed.sum(axis=1, keepdims=True)
    guessed[: len(groups)] = np.eye(guessed.shape[1])[groups]

    # Neighbours correct the votes.
    nearest = NearestNeighbors(n_neighbors=min(NEIGHBOURS, len(view) // guessed.shape[1]), algorithm="brute")
    neighbours = nearest.fit(view).kneighbors(view, return_distance=False)
    agreed = guessed
    for _ in range(NEIGHBOUR_ROUNDS):
        agreed = (1 - NEIGHBOURS_SAY) * guessed + NEIGHBOURS_SAY * agreed[neighbours].mean(axis=1)
    return agreed


def _nearest_groups(points: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Return the vote of soft k-means from the examples: row × group.

    It counts only as far as the examples then stay in their own groups.
    """
    named = np.eye(groups.max() + 1)[groups]
    shares = np.zeros((len(points), named.shape[1]))
    for _ in range(ROUNDS):
        shares[: len(groups)] += named
        distances = euclidean_distances(points, shares.T @ points / shares.sum(axis=0)[:, None], squared=True)
        shares = softmax(-SHARPNESS * distances / (distances.min(axis=1).mean() + 1e-9), axis=1)

    # Cohen's kappa of the examples' groups, cubed, is the weight of this vote.
    at_home = np.mean(shares[: len(groups)].argmax(axis=1) == groups)
    by_chance = 1 / named.shape[1]
    return shares * max((at_home - by_chance) / (1 - by_chance), 0) ** 3


def _f_ratios(examples: np.ndarray, groups: np.ndarray, columns: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    """Return, for each column, the examples' variance between the groups over that within them."""
    sizes = np.bincount(groups)
    means = np.eye(len(sizes))[groups].T @ examples / sizes[:, None]
    between = np.bincount(columns, sizes @ (means - examples.mean(axis=0)) ** 2) / (len(sizes) - 1)
    within = np.bincount(columns, ((examples - means[groups]) ** 2).sum(axis=0))
    # The variance within is shrunk towards the whole table's, since the examples are few.
    return between * (len(groups) - len(sizes) + SHRINKAGE) / (within + SHRINKAGE * spreads)


def _logistic(
    view: np.ndarray, groups: np.ndarray, freedom: float, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Fit a logistic model, and return each group's slopes and offset."""
    model = LogisticRegression(C=freedom, max_iter=2_000).fit(view, groups, weights)
    if len(model.classes_) == 2:  # scikit-learn then gives only the second group's coefficients
        return np.vstack([0 * model.coef_, model.coef_]), np.append(0, model.intercept_)
    return model.coef_, model.intercept_
