"""A linear score for each cluster, for clusters that too many columns shape for a tree to follow.

The scores are those of a multinomial logistic regression, and a row goes to the cluster with the highest.
"""

from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression

from mai_core.base.progress import Progress, silent
from mai_core.explain.kinds.base import Column
from mai_core.explain.rules.score_terms import Term, terms_of
from mai_core.explain.rules.tree import FOLDS, TrainingRows, Tree, default_tree, missed_words
from mai_core.explain.wording import percent
from mai_core.pipeline.segmentation import Segmentation

MAX_TERMS = 300  # SQLite adds up fewer than a thousand
MAX_ITERATIONS = 2_000
INVERSE_PENALTY = 5  # scikit-learn's C
MIN_AGREEMENT = 0.9  # of a query with the clusters, on held-out rows, unless the user accepts less
DIGITS = 4  # of a weight


@dataclass(eq=False)
class Scores:
    """Each cluster's score is its base plus its weighted terms."""

    terms: list[Term]
    clusters: list[int]
    weights: np.ndarray  # cluster × term
    bases: np.ndarray
    missed: list[int]  # the clusters of at least five rows that no sampled row is given
    agreement: float = np.nan  # with the clusters, on held-out rows

    @property
    def columns(self) -> list[Column]:
        return list(dict.fromkeys(term.column for term in self.terms))

    @property
    def words(self) -> str:
        return (
            f"Each cluster has a score from {len(self.columns)} of the columns. The highest gives "
            f"{percent(self.agreement)} of held-out rows their cluster.{missed_words(self.missed)}"
        )

    def predict(self, rows: np.ndarray) -> np.ndarray:
        """Return the cluster with each row's highest score."""
        return np.take(self.clusters, (_values(self.terms, rows) @ self.weights.T + self.bases).argmax(axis=1))


def rules_for_query(segmentation: Segmentation, trees: dict[int, Tree], progress: Progress = silent) -> Tree | Scores:
    """Return the suggested tree if it agrees enough, or else whichever of the trees and the scores agrees most."""
    suggested = default_tree(trees)
    if suggested.agreement >= MIN_AGREEMENT:
        return suggested
    candidates: list[Tree | Scores] = [suggested, *trees.values()]
    if scores := fit_scores(segmentation, progress):
        candidates.append(scores)
    return max(candidates, key=lambda rules: rules.agreement)


def fit_scores(segmentation: Segmentation, progress: Progress = silent) -> Scores | None:
    """Fit scores to the sampled rows, and cross-validate their agreement. Return None if there is nothing to score."""
    training = TrainingRows.of(segmentation)
    labels = training.labels
    hits = 0
    for fold, (rows, held_out) in enumerate(training.folds()):
        progress(fold / (FOLDS + 1), "Fitting scores for the query")
        if scores := _fit(training, rows):
            hits += int(np.count_nonzero(scores.predict(held_out) == labels[held_out]))
    if scores := _fit(training, training.usable):
        scores.agreement = hits / len(labels)
        scores.missed = training.missed_by(set(scores.predict(training.usable).tolist()))
    return scores


def _fit(training: TrainingRows, rows: np.ndarray) -> Scores | None:
    """Choose the terms and their weights from `rows` alone, and round the weights as the query writes them."""
    clusters, targets = np.unique(training.labels[rows], return_inverse=True)
    if len(clusters) < 2:
        return None
    terms = [term for column in training.columns for term in terms_of(training, column, rows)]
    if not terms:
        return None
    # Of too many terms, keep those with the largest correlation ratio.
    if len(terms) > MAX_TERMS:
        is_member = np.eye(len(clusters))[targets]
        told = np.array([_explained_share(term.values(rows), is_member) for term in terms])
        terms = [terms[at] for at in np.sort(np.argsort(-told, kind="stable")[:MAX_TERMS])]

    values = _values(terms, rows)
    means = values.mean(axis=0)
    # A yes counts as two standard deviations do, so that a rare level is not blown up (Gelman, 2008).
    is_binary = np.isin(values, (0, 1)).all(axis=0)
    scales = np.where(is_binary, 1, 2 * values.std(axis=0))
    model = LogisticRegression(C=INVERSE_PENALTY, max_iter=MAX_ITERATIONS).fit((values - means) / scales, targets)
    weights, bases = model.coef_, model.intercept_
    if len(clusters) == 2:  # the one score is the second cluster's lead over the first
        weights, bases = np.vstack([np.zeros_like(weights), weights]), np.append(0, bases)

    # Undo the standardising, so that the weights apply to the terms as they are.
    weights = _rounded(weights / scales)
    bases = (bases - weights @ means).round(DIGITS)
    return Scores(terms, clusters.tolist(), weights, bases, missed=[])


def _values(terms: list[Term], rows: np.ndarray) -> np.ndarray:
    return np.column_stack([term.values(rows) for term in terms])


def _explained_share(values: np.ndarray, is_member: np.ndarray) -> float:
    """Return the share of the values' variance that lies between the clusters."""
    offsets = values - values.mean()
    return float(((offsets @ is_member) ** 2 / is_member.sum(axis=0)).sum() / (offsets @ offsets))


def _rounded(weights: np.ndarray) -> np.ndarray:
    return np.array([[float(f"{weight:.{DIGITS}g}") for weight in own] for own in weights])
