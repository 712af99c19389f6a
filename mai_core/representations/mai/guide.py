"""The default recipe's third teacher: a fixed, label-free space whose distances anchor the triplet orders."""

import numpy as np

from mai_core.data.schema import Rows, Schema, one_hot
from mai_core.representations.mai import mixtures, weights

MOST_MIXTURE_SHARE = 0.8
HALFWAY_EVIDENCE = 0.5


def mixture_share(scores: np.ndarray) -> float:
    if scores.shape[1] < 2:
        return 0
    evidence = mixtures.evidence(scores)
    return MOST_MIXTURE_SHARE * evidence**2 / (evidence**2 + HALFWAY_EVIDENCE**2)


def guide_vectors(schema: Schema, rows: Rows, scores: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Weighted columns beside mixture posteriors, scaled so that the mean squared distance is 1."""
    per_column = weights.column_weights(schema, rows)
    per_entry = np.repeat(per_column, [1] * scores.shape[1] + schema.sizes).astype(np.float32)
    weighted = np.hstack([scores, one_hot(rows.codes, schema.sizes)]) * np.sqrt(per_entry)
    share = mixture_share(scores)
    if share < 0.01:
        return _with_variance(weighted, 0.5)
    posteriors = mixtures.memberships(scores, rng)
    return np.hstack([_with_variance(weighted, (1 - share) / 2), _with_variance(posteriors, share / 2)])


def _with_variance(vectors: np.ndarray, variance: float) -> np.ndarray:
    vectors -= vectors.mean(axis=0)
    vectors *= (variance / (float(vectors.var(axis=0).sum()) + 1e-12)) ** 0.5
    return vectors
