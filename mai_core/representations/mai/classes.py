"""Latent class mixtures of both kinds of column, fitted to the cells that are there.

Within a class the columns are independent. A continuous column has the same variance in every class, so that a class
cannot shrink onto one repeated value.
"""

from dataclasses import dataclass

import numpy as np

from mai_core.base.linear import stacked_product
from mai_core.base.records import ARRAY, Record
from mai_core.data.schema import one_hot, within_columns

STARTS = 4
ROUNDS = 20
VARIANCE_FLOOR = 0.03


@dataclass
class Classes:
    """One mixture, or several along a leading axis."""

    shares: np.ndarray  # by class
    means: np.ndarray  # class × continuous column
    variances: np.ndarray  # 1 × continuous column
    chances: np.ndarray  # class × category

    def logits(self, cells: np.ndarray) -> np.ndarray:
        """Class × row, up to a term that is the same for every class."""
        slopes = self.means / self.variances
        weights = np.concatenate([slopes, -slopes * self.means / 2, np.log(self.chances)], axis=-1)
        return stacked_product(weights, cells.T) + np.log(self.shares)[..., None]

    def posteriors(self, cells: np.ndarray) -> np.ndarray:
        return softmax(self.logits(cells))

    def expected(self, cells: np.ndarray) -> np.ndarray:
        """For each row, the score to expect in each continuous column, and then the chance of each category."""
        return self.posteriors(cells).T @ np.hstack([self.means, self.chances])


CLASSES = Record("classes", Classes, {"shares": ARRAY, "means": ARRAY, "variances": ARRAY, "chances": ARRAY})


def softmax(logits: np.ndarray) -> np.ndarray:
    """Over the last axis but one."""
    shares = logits - logits.max(axis=-2, keepdims=True)
    np.exp(np.maximum(shares, -30, out=shares), out=shares)
    shares /= shares.sum(axis=-2, keepdims=True)
    return shares


def as_cells(scores: np.ndarray, codes: np.ndarray, sizes: list[int]) -> np.ndarray:
    """The scores with 0 for a gap, whether each is there, and the one-hot categories. A gap's code is −1."""
    return np.hstack([np.nan_to_num(scores), ~np.isnan(scores), one_hot(codes, sizes)], dtype=np.float32)


def spread_seeds(points: np.ndarray, size: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """Squared distances, start × seed × row, to rows drawn as k-means++ draws them, so that small groups get one."""
    norms = (points**2).sum(axis=1)
    distances, nearest = np.empty((count, size, len(points)), dtype=np.float32), np.ones((count, len(points)))
    for seed in range(size):
        # The best of a few draws: the one that leaves the least distance to cover.
        totals = np.cumsum(nearest + 1e-9, axis=1)
        drawn = (totals[:, None, :] < rng.random((count, 3, 1)) * totals[:, None, -1:]).sum(axis=2)
        tried = np.maximum(norms[drawn][..., None] + norms - 2 * stacked_product(points[drawn], points.T), 0)
        covered = np.minimum(tried, nearest[:, None, :]) if seed else tried
        best = np.arange(count), covered.sum(axis=2).argmin(axis=1) if seed else 0
        distances[:, seed], nearest = tried[best], covered[best]
    return distances


def fit_classes(cells: np.ndarray, sizes: list[int], size: int, rng: np.random.Generator) -> tuple[Classes, float]:
    """The best of a few starts, and its mean log-likelihood up to a constant."""
    width = (cells.shape[1] - sum(sizes)) // 2
    scores, there, marks = np.split(cells, [width, 2 * width], axis=1)
    seen, squares = there.sum(axis=0) + 1e-3, (scores**2).sum(axis=0)
    usual = (marks.sum(axis=0) + 0.5) / len(cells)
    posteriors = softmax(-4 * spread_seeds(np.hstack([scores * 0.7, marks]), size, STARTS, rng))
    for _ in range(ROUNDS if size > 1 else 1):
        sums, counts, tallies = np.split(stacked_product(posteriors, cells), [width, 2 * width], axis=2)
        means = sums / (counts + 0.1)
        variances = (squares - (means * sums).sum(axis=1, keepdims=True)) / seen + VARIANCE_FLOOR
        shares = (posteriors.sum(axis=2) + 0.1) / len(cells)
        classes = Classes(shares, means, variances, within_columns(tallies + usual, sizes))
        posteriors = softmax(logits := classes.logits(cells))
    common = (squares / variances + seen * np.log(variances)).sum(axis=(1, 2)) / (2 * len(cells))
    fits = (logits.max(axis=1) - np.log(posteriors.max(axis=1))).mean(axis=1) - common
    best = fits.argmax()
    return Classes(shares[best], means[best], variances[best], classes.chances[best]), float(fits[best])
