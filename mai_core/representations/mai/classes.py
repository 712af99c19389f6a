"""Latent class mixtures of both kinds of column, fitted to the cells that are there.

Within a class the columns are independent. A continuous column has the same variance in every class, so that a class
cannot shrink onto one repeated value. `cells` are always laid out as `as_cells` gives them.
"""

from dataclasses import dataclass

import numpy as np

from mai_core.base.em import Schedule, run_em, softmax
from mai_core.base.linear import stacked_product
from mai_core.base.records import ARRAY, Field, Record
from mai_core.base.seeding import spread_seeds
from mai_core.data.encoding.schema import one_hot, within_columns

STARTS = 4
ROUNDS = 20
VARIANCE_FLOOR = 0.03  # added to each variance, so that no column decides the classes alone
SEED_SCORE_SCALE = 0.7  # about √½: two random rows then differ in a number as much as in an even two-way category
SEED_SHARPNESS = 4  # of the first posteriors, which are then close to "the nearest seed"
PRIOR_ROWS = 0.1  # added to each class, so that an empty one still has a share and means
PRIOR_COUNT = 0.5  # added to each category's count, so that none is impossible
MIN_PRESENT = 1e-3  # so that a column of missing values alone divides by no zero


@dataclass
class Classes:
    """One mixture, or several along a leading axis of starts."""

    shares: np.ndarray  # by class
    means: np.ndarray  # class × continuous column
    variances: np.ndarray  # 1 × continuous column
    probabilities: np.ndarray  # class × category

    def logits(self, cells: np.ndarray) -> np.ndarray:
        """Return the log joint density, class × row, up to a term that is the same for every class."""
        # −(x − μ)²/2σ² is xμ/σ² − μ²/2σ² and a term without μ, so it is linear in the score and in its presence.
        of_scores = self.means / self.variances
        of_presence = -of_scores * self.means / 2
        slopes = np.concatenate([of_scores, of_presence, np.log(self.probabilities)], axis=-1)  # class × entry
        return stacked_product(slopes, cells.T) + np.log(self.shares)[..., None]

    def posteriors(self, cells: np.ndarray) -> np.ndarray:
        """Return each row's probability of each class: class × row."""
        return softmax(self.logits(cells))

    def expected(self, cells: np.ndarray) -> np.ndarray:
        """Return, for each row, the expected score in each continuous column, and then each category's probability."""
        return self.posteriors(cells).T @ np.hstack([self.means, self.probabilities])

    def of_start(self, start: int) -> "Classes":
        """Return one mixture out of several."""
        return Classes(self.shares[start], self.means[start], self.variances[start], self.probabilities[start])


CLASSES = Record(
    "classes", Classes, {"shares": ARRAY, "means": ARRAY, "variances": ARRAY, "chances": Field(ARRAY, "probabilities")}
)


def as_cells(scores: np.ndarray, codes: np.ndarray, sizes: list[int]) -> np.ndarray:
    """Lay rows out in three blocks: the scores with 0 where missing, whether each is there, and the indicators.

    A missing value is NaN in `scores` and −1 in `codes`.
    """
    return np.hstack([np.nan_to_num(scores), ~np.isnan(scores), one_hot(codes, sizes)], dtype=np.float32)


def fit_classes(cells: np.ndarray, sizes: list[int], n_classes: int, rng: np.random.Generator) -> tuple[Classes, float]:
    """Fit a mixture from a few starts, and return the best with its mean log-likelihood up to a constant.

    `sizes` has the number of categories in each categorical column.
    """
    n_rows = len(cells)
    n_continuous = (cells.shape[1] - sum(sizes)) // 2
    block_ends = [n_continuous, 2 * n_continuous]
    scores, is_present, indicators = np.split(cells, block_ends, axis=1)
    n_present = is_present.sum(axis=0) + MIN_PRESENT  # by continuous column
    squares = (scores**2).sum(axis=0)  # by continuous column
    usual_row = (indicators.sum(axis=0) + PRIOR_COUNT) / n_rows  # by category; each class counts one such row

    def estimate(totals: np.ndarray, members: np.ndarray) -> Classes:
        sums, counts, tallies = np.split(totals, block_ends, axis=2)
        means = sums / (counts + PRIOR_ROWS)
        between_classes = (means * sums).sum(axis=1, keepdims=True)
        return Classes(
            shares=(members + PRIOR_ROWS) / n_rows,
            means=means,
            variances=(squares - between_classes) / n_present + VARIANCE_FLOOR,
            probabilities=within_columns(tallies + usual_row, sizes),
        )

    to_seeds = spread_seeds(np.hstack([scores * SEED_SCORE_SCALE, indicators]), n_classes, STARTS, rng)
    rounds = ROUNDS if n_classes > 1 else 1  # one class has nothing to settle
    fit = run_em(cells, softmax(-SEED_SHARPNESS * to_seeds), estimate, Schedule(rounds))

    # A row's density is that of any class and the row together, over that class's posterior.
    log_densities = fit.logits.max(axis=1) - np.log(fit.posteriors.max(axis=1))  # start × row
    # The term that `logits` leaves out is the same for every class, but not for every start.
    variances = fit.model.variances
    left_out = (squares / variances + n_present * np.log(variances)).sum(axis=(1, 2)) / (2 * n_rows)
    likelihoods = log_densities.mean(axis=1) - left_out
    best = int(likelihoods.argmax())
    return fit.model.of_start(best), float(likelihoods[best])
