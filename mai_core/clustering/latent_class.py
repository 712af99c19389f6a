"""A latent class model: within a class, each number is a Gaussian, each category a draw, and the columns independent.

Empty cells are left out of the likelihood. All starts run as one batch.
"""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from scipy.special import logsumexp, softmax

from mai_core.base.linear import stacked_product
from mai_core.base.records import ARRAY, Fields
from mai_core.clustering.base import Clusterer, Grouping, Partition, numbers_by_size
from mai_core.clustering.kmeans import check_k
from mai_core.data.dataset import Features
from mai_core.data.schema import within_columns
from mai_core.data.standard import STANDARDISER, Standardiser
from mai_core.representations.mai.classes import spread_seeds

STARTS = 8
TRIAL_ROUNDS = 25  # after these, only the best start goes on
MOST_ROUNDS = 200
SETTLED = 1e-5  # nats a row
VARIANCE_FLOOR = 1e-5
SCALE_FLOOR = 0.1  # for ordered columns, where a class would otherwise shrink onto one answer
PRIOR_ROWS = 1e-3
CAUTIOUS_FLOOR = 0.25
TEMPER = 2  # columns are never quite independent, so their evidence is counted twice over


@dataclass(eq=False)
class LatentClasses(Clusterer):
    standardiser: Standardiser
    shares: np.ndarray  # by class; while fitting, these four have a leading axis of starts
    means: np.ndarray  # class × continuous column
    variances: np.ndarray
    chances: np.ndarray  # class × category

    title: ClassVar[str] = "Latent class"
    saved_as: ClassVar[str] = "latent class"
    saved_fields: ClassVar[Fields] = {
        "standardiser": STANDARDISER,
        **dict.fromkeys(("shares", "means", "variances", "chances"), ARRAY),
    }

    @classmethod
    def fit(cls, rows: Features, points: np.ndarray, grouping: Grouping, seed: int) -> Partition:
        assert grouping.k
        check_k(grouping.k, points)
        standardiser = Standardiser.fit(rows, logarithms=False)
        cells = standardiser.moments(rows.frame)
        posteriors = _first_posteriors(points, grouping.k, np.random.default_rng(seed))
        best_fit = -np.inf
        for done in range(1, MOST_ROUNDS + 1):
            model = cls._estimated(standardiser, cells, posteriors)
            logits = model.logits(cells)
            posteriors = np.exp(np.maximum(logits - logits.max(axis=1, keepdims=True), -50))
            totals = posteriors.sum(axis=1, keepdims=True)
            posteriors /= totals
            fits = (logits.max(axis=1) + np.log(totals[:, 0])).mean(axis=1)
            if done == TRIAL_ROUNDS:
                posteriors = posteriors[[fits.argmax()]]
            elif done > TRIAL_ROUNDS and fits[0] - best_fit < SETTLED:
                break
            best_fit = fits.max()
        labels = logits[0].argmax(axis=0)
        numbers = numbers_by_size(labels, grouping.k)
        kept = np.argsort(numbers[:-1])[: len(np.unique(labels))]  # a class that is no row's likeliest is dropped
        parts = (part[0, kept] for part in (model.shares, model.means, model.variances, model.chances))
        return Partition(Grouping(k=grouping.k), len(kept), numbers[labels], cls(standardiser, *parts))

    @classmethod
    def _estimated(cls, standardiser: Standardiser, cells: np.ndarray, posteriors: np.ndarray) -> Self:
        schema, width = standardiser.schema, len(standardiser.schema.continuous)
        floors = [SCALE_FLOOR if name in schema.scales else VARIANCE_FLOOR for name in schema.continuous]
        counts, sums, squares, tallies = np.split(
            stacked_product(posteriors, cells), [width, 2 * width, 3 * width], axis=-1
        )
        means = sums / (counts + PRIOR_ROWS)
        variances = np.maximum((squares + PRIOR_ROWS) / (counts + PRIOR_ROWS) - means**2, floors)
        chances = within_columns(tallies + PRIOR_ROWS, schema.sizes)
        return cls(standardiser, (posteriors.sum(axis=-1) + PRIOR_ROWS) / len(cells), means, variances, chances)

    def logits(self, cells: np.ndarray) -> np.ndarray:
        """Class × row: the log of the joint density. A column's weight multiplies its term."""
        of_scores, of_categories = self.standardiser.weights
        constant = -(self.means**2 / self.variances + np.log(2 * np.pi * self.variances)) / 2
        terms = [of_scores * term for term in (constant, self.means / self.variances, -0.5 / self.variances)]
        slopes = np.concatenate([*terms, of_categories * np.log(self.chances)], axis=-1)
        return stacked_product(slopes, cells.T) + np.log(self.shares)[..., None]

    def assign(self, frame: pd.DataFrame, points: np.ndarray) -> np.ndarray:
        return self.logits(self.standardiser.moments(frame)).argmax(axis=0)

    def memberships(self, frame: pd.DataFrame, points: np.ndarray) -> np.ndarray:
        """Narrow classes are widened first: one that rests on a single repeated value is less sure than it claims."""
        widened = replace(self, variances=np.maximum(self.variances, CAUTIOUS_FLOOR))
        return softmax(widened.logits(self.standardiser.moments(frame)) / TEMPER, axis=0).T

    def bic(self, frame: pd.DataFrame) -> float:
        schema = self.standardiser.schema
        a_class = 1 + 2 * len(schema.continuous) + sum(schema.sizes) - len(schema.sizes)
        likelihood = logsumexp(self.logits(self.standardiser.moments(frame)), axis=0).sum()
        return float((len(self.shares) * a_class - 1) * np.log(len(frame)) - 2 * likelihood)

    def without_rows(self) -> Self:
        return replace(self, standardiser=self.standardiser.without_pooled())


def _first_posteriors(points: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    """Half the starts are around far-apart rows, which finds small groups; the others are random."""
    around_rows = -2 * spread_seeds(points, k, STARTS // 2, rng) / (points.var(axis=0).sum() or 1)
    return softmax(np.concatenate([around_rows, 2 * rng.random(around_rows.shape)]), axis=1)
