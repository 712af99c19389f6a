"""A latent class model: within a class, each number is a Gaussian, each category a draw, and the columns independent.

Empty cells are left out of the likelihood. `cells` are always laid out as `Standardiser.moments` gives them.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from scipy.special import logsumexp, softmax

from mai_core.base.em import Schedule, run_em
from mai_core.base.linear import stacked_product
from mai_core.base.records import ARRAY, Field, Fields
from mai_core.base.seeding import spread_seeds
from mai_core.clustering.algorithms.kmeans import check_k
from mai_core.clustering.base import Clusterer, Grouping, Partition, filled_by_size, numbers_by_size
from mai_core.data.encoding.schema import within_columns
from mai_core.data.features import Features
from mai_core.data.standardiser import STANDARDISER, Standardiser

STARTS = 8
# The cells are float64, which allows a lower logit than usual.
SCHEDULE = Schedule(max_rounds=200, trial_rounds=25, settled=1e-5, lowest_logit=-50)
START_SHARPNESS = 2  # of the first posteriors, which stay soft so that rows can still change class
VARIANCE_FLOOR = 1e-5  # keeps the density of a class on one repeated value finite
SCALE_FLOOR = 0.1  # for ordered columns, where a class would otherwise shrink onto one answer
PRIOR_ROWS = 1e-3  # added to every count, so that an empty class or an unused category has no zero
CAUTIOUS_FLOOR = 0.25  # the least variance when saying how sure a row's class is
TEMPER = 2  # columns are never quite independent, so their evidence is counted twice over


@dataclass(eq=False)
class LatentClasses(Clusterer):
    """Puts each row in its likeliest class."""

    standardiser: Standardiser
    shares: np.ndarray  # by class; while fitting, these four have a leading axis of starts
    means: np.ndarray  # class × continuous column
    variances: np.ndarray  # class × continuous column
    probabilities: np.ndarray  # class × category

    title: ClassVar[str] = "Latent class"
    saved_as: ClassVar[str] = "latent class"
    saved_fields: ClassVar[Fields] = {
        "standardiser": STANDARDISER,
        **dict.fromkeys(("shares", "means", "variances"), ARRAY),
        "chances": Field(ARRAY, "probabilities"),
    }

    @classmethod
    def fit(cls, rows: Features, points: np.ndarray, grouping: Grouping, seed: int) -> Partition:
        assert grouping.k
        check_k(grouping.k, points)
        standardiser = Standardiser.fit(rows, logarithms=False)
        cells = standardiser.moments(rows.frame)
        posteriors = _first_posteriors(points, grouping.k, np.random.default_rng(seed))
        fit = run_em(cells, posteriors, partial(cls._estimated, standardiser, len(cells)), SCHEDULE)

        # Only the best start is left. Its classes are numbered by size, and one that is no row's likeliest is dropped.
        model = fit.model
        labels = fit.logits[0].argmax(axis=0)
        numbers = numbers_by_size(labels, grouping.k)
        kept = filled_by_size(labels)
        predictor = cls(
            standardiser,
            shares=model.shares[0, kept],
            means=model.means[0, kept],
            variances=model.variances[0, kept],
            probabilities=model.probabilities[0, kept],
        )
        return Partition(Grouping(k=grouping.k), len(kept), numbers[labels], predictor)

    @classmethod
    def _estimated(cls, standardiser: Standardiser, n_rows: int, totals: np.ndarray, members: np.ndarray) -> Self:
        """Make the likeliest model from each class's sums of the cells and its number of rows: the M step."""
        schema = standardiser.schema
        width = len(schema.continuous)
        counts, sums, squares, tallies = np.split(totals, [width, 2 * width, 3 * width], axis=-1)
        means = sums / (counts + PRIOR_ROWS)
        mean_squares = (squares + PRIOR_ROWS) / (counts + PRIOR_ROWS)
        floors = [SCALE_FLOOR if name in schema.scales else VARIANCE_FLOOR for name in schema.continuous]
        return cls(
            standardiser,
            shares=(members + PRIOR_ROWS) / n_rows,
            means=means,
            variances=np.maximum(mean_squares - means**2, floors),
            probabilities=within_columns(tallies + PRIOR_ROWS, schema.sizes),
        )

    def logits(self, cells: np.ndarray) -> np.ndarray:
        """Return the log of the joint density: class × row. A column's weight multiplies its term."""
        score_weights, category_weights = self.standardiser.weights
        # A Gaussian's log density is linear in whether the score is there, in the score, and in its square.
        of_presence = -(self.means**2 / self.variances + np.log(2 * np.pi * self.variances)) / 2
        of_scores = self.means / self.variances
        of_squares = -0.5 / self.variances
        of_numbers = [score_weights * term for term in (of_presence, of_scores, of_squares)]
        slopes = np.concatenate([*of_numbers, category_weights * np.log(self.probabilities)], axis=-1)  # class × entry
        return stacked_product(slopes, cells.T) + np.log(self.shares)[..., None]

    def assign(self, frame: pd.DataFrame, points: np.ndarray) -> np.ndarray:
        return self.logits(self.standardiser.moments(frame)).argmax(axis=0)

    def memberships(self, frame: pd.DataFrame, points: np.ndarray) -> np.ndarray:
        """Return each row's probability of each class: row × class.

        Narrow classes are widened first: one that rests on a single repeated value is less sure than it claims.
        """
        widened = replace(self, variances=np.maximum(self.variances, CAUTIOUS_FLOOR))
        return softmax(widened.logits(self.standardiser.moments(frame)) / TEMPER, axis=0).T

    def affinities(self, frame: pd.DataFrame, points: np.ndarray) -> np.ndarray:
        return self.logits(self.standardiser.moments(frame)).T

    def bic(self, frame: pd.DataFrame) -> float:
        """Return the Bayesian information criterion on these rows. Lower is better."""
        schema = self.standardiser.schema
        free_probabilities = sum(schema.sizes) - len(schema.sizes)  # each column's probabilities sum to 1
        parameters_a_class = 1 + 2 * len(schema.continuous) + free_probabilities
        n_parameters = len(self.shares) * parameters_a_class - 1  # and so do the shares
        likelihood = logsumexp(self.logits(self.standardiser.moments(frame)), axis=0).sum()
        return float(n_parameters * np.log(len(frame)) - 2 * likelihood)


def _first_posteriors(points: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    """Return posteriors to start from: start × class × row.

    Half the starts are around far-apart rows, which finds small groups; the others are random.
    """
    total_variance = points.var(axis=0).sum() or 1
    around_rows = -START_SHARPNESS * spread_seeds(points, k, STARTS // 2, rng) / total_variance
    at_random = START_SHARPNESS * rng.random(around_rows.shape)
    return softmax(np.concatenate([around_rows, at_random]), axis=1)
