"""The default recipe's third teacher: a fixed, label-free space whose distances anchor the triplet orders."""

from dataclasses import dataclass

import numpy as np

from mai_core.base.linear import principal_axes
from mai_core.base.memo import Memo
from mai_core.base.sampling import sample_rows
from mai_core.data.schema import Rows, Schema, one_hot
from mai_core.representations.mai import mixtures, weights
from mai_core.representations.mai.filling import Filler
from mai_core.representations.mai.plain_groups import plain_group_weights, plainness, residuals_of

MOST_MIXTURE_SHARE = 0.8
HALFWAY_EVIDENCE = 0.5
MOST_PLAIN_SHARE = 0.9
TIGHTENING = 0.4
MIXTURE_AXES = 48
NEUTRAL_LAMBDA = 0.1
LEAST_LAMBDA = 0.02  # added to λ, so that at 0 the numbers still break ties


@dataclass
class Shares:
    """How the guide's variance is divided. The first three sum to 1."""

    numbers: np.ndarray  # by continuous column
    categories: np.ndarray  # by category
    mixtures: float  # of the continuous columns, so they count as numbers
    plain: float  # how far the table is taken for a few plain groups

    def steered(self, lam: float, open_gates: np.ndarray) -> "Shares":
        """λ and each category's share of open gates move weight from the categories to the numbers."""
        of_numbers = self.numbers.sum() + self.mixtures
        if not of_numbers > 0:
            return self
        categories = self.categories * open_gates * _odds(lam) / _odds(NEUTRAL_LAMBDA)
        total = of_numbers + categories.sum()
        return Shares(self.numbers / total, categories / total, float(self.mixtures / total), self.plain)


def _odds(lam: float) -> float:
    return (1 - lam) / (lam + LEAST_LAMBDA)


def mixture_share(scores: np.ndarray) -> float:
    if scores.shape[1] < 2:
        return 0
    evidence = mixtures.evidence(scores)
    return MOST_MIXTURE_SHARE * evidence**2 / (evidence**2 + HALFWAY_EVIDENCE**2)


def entries_of(schema: Schema, rows: Rows, filler: Filler) -> np.ndarray:
    return np.hstack([filler.symmetriser(rows.values), one_hot(rows.codes, schema.sizes)])


def guide_shares(schema: Schema, rows: Rows, filler: Filler) -> Shares:
    """What the table itself suggests, before τ and λ. `rows` are filled."""
    entries, width = entries_of(schema, rows, filler), len(schema.continuous)
    variances, repeats = entries.var(axis=0), [1] * width + schema.sizes

    def as_shares(per_column: np.ndarray) -> np.ndarray:
        weighted = np.repeat(per_column, repeats) * variances
        return weighted / (weighted.sum() + 1e-30)

    of_mixtures = mixture_share(entries[:, : len(schema.amounts)])  # on scales, they would find who favours the ends
    shares = as_shares(weights.column_weights(schema, rows))
    few, best = sample_rows(len(rows), mixtures.ROWS), filler.mixtures[0]
    # Where the mixtures have evidence, they already find such groups.
    room = max(1 - 2 * of_mixtures / MOST_MIXTURE_SHARE, 0)
    posteriors = best.posteriors(filler.cells(rows[few], schema.sizes)).T
    if plain := MOST_PLAIN_SHARE * room * plainness(entries[few], posteriors, repeats, width):
        shares = (1 - plain) * shares + plain * as_shares(plain_group_weights(entries[few], posteriors, repeats, width))
    if schema.weights:
        asked, columns = schema.column_weights, np.repeat(np.arange(len(repeats)), repeats)
        own = np.bincount(columns, shares)
        shares = shares * (weights.overruled(own, asked) / (own + 1e-30))[columns]
        # Mixtures and classes treat their columns alike, so they count only as far as the user does too.
        of_mixtures *= float(asked[: len(schema.amounts)].min(initial=asked.max()) / asked.max())
        plain *= float(asked.min() / asked.max())
    of_mixtures *= of_mixtures >= 0.01
    return Shares(shares[:width] * (1 - of_mixtures), shares[width:] * (1 - of_mixtures), of_mixtures, plain)


def guide_vectors(schema: Schema, rows: Rows, filler: Filler, shares: Shares, seed: int, memo: Memo) -> np.ndarray:
    """Weighted columns beside mixture posteriors, scaled so that the mean squared distance is 1."""
    entries = entries_of(schema, rows, filler)
    if shares.plain:  # or the spread inside one large group could outweigh the gap between two small ones
        posteriors = filler.mixtures[0].posteriors(filler.cells(rows, schema.sizes)).T
        entries -= TIGHTENING * shares.plain * residuals_of(entries, posteriors)
    scales = np.concatenate([shares.numbers, shares.categories]) / (2 * entries.var(axis=0) + 1e-12)
    parts = [(entries - entries.mean(axis=0)) * np.sqrt(scales, dtype=np.float32)]
    if shares.mixtures:
        posteriors = memo.get(("mixtures", seed), lambda: _mixture_posteriors(entries[:, : len(schema.amounts)], seed))
        parts.append(posteriors * (shares.mixtures / (2 * float(posteriors.var(axis=0).sum()) + 1e-12)) ** 0.5)
    return np.hstack(parts)


def _mixture_posteriors(scores: np.ndarray, seed: int) -> np.ndarray:
    posteriors = mixtures.memberships(scores, np.random.default_rng(seed))
    posteriors -= posteriors.mean(axis=0)
    # Most of the mixtures repeat one another, and every step pays for the guide's width.
    return posteriors @ principal_axes(posteriors[sample_rows(len(posteriors), 500)], MIXTURE_AXES)[0]
