"""Continuous columns to comparable scales, and to bins."""

from dataclasses import dataclass

import numpy as np

from mai_core.base.records import ARRAY, NUMBER, Record

SKEWED = 1.0
CLIP = 4.0


@dataclass
class Symmetriser:
    """z-scores, after a logarithm for skewed columns so that a long tail cannot flatten the rest."""

    side: np.ndarray  # +1 for a right tail, −1 for a left tail, 0 for no logarithm
    edge: np.ndarray
    offset: np.ndarray
    mean: np.ndarray
    spread: np.ndarray
    clip: float  # the largest score

    @classmethod
    def fit(cls, values: np.ndarray) -> "Symmetriser":
        fitted = np.array([_fit_column(column[~np.isnan(column)]) for column in values.T]).reshape(-1, 5)
        side, edge, offset, mean, spread = fitted.T.copy()
        return cls(side, edge, offset, mean, spread, CLIP)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        logged = self.side * np.log(np.maximum(self.side * (values - self.edge), 0) + self.offset)
        scores = (np.where(self.side == 0, values, logged) - self.mean) / self.spread
        return np.clip(np.nan_to_num(scores), -self.clip, self.clip).astype(np.float32)

    def invert(self, scores: np.ndarray) -> np.ndarray:
        values = scores * self.spread + self.mean
        return np.where(self.side == 0, values, self.edge + self.side * (np.exp(self.side * values) - self.offset))


SYMMETRISER = Record(
    "symmetriser",
    Symmetriser,
    {"side": ARRAY, "edge": ARRAY, "offset": ARRAY, "mean": ARRAY, "spread": ARRAY, "clip": NUMBER},
)


def _skew(values: np.ndarray) -> float:
    scores = (values - values.mean()) / values.std()
    return float((scores * scores * scores).mean())


def _fit_column(values: np.ndarray) -> tuple[float, float, float, float, float]:
    if len(values) == 0 or not values.std() > 1e-12 * abs(values[0]):
        return 0, 0, 1, values[0] if len(values) else 0, 1
    skew = _skew(values)
    best = (0.0, 0.0, 1.0, values.mean(), values.std())
    if abs(skew) <= SKEWED:
        return best
    side = float(np.sign(skew))
    edge = values.min() if side > 0 else values.max()
    # The mildest logarithm that makes the column roughly symmetric.
    for offset in values.std() * 10.0 ** np.arange(0.5, -3.1, -0.5):
        logged = side * np.log(side * (values - edge) + offset)
        if abs(_skew(logged)) < abs(skew) - 0.02:
            skew, best = _skew(logged), (side, edge, offset, logged.mean(), logged.std())
        if abs(skew) < SKEWED / 2:
            break
    return best


def quantile_edges(values: np.ndarray, bins: int) -> list[np.ndarray]:
    """For each gap-free column, the cuts between bins of about equal counts; ties give fewer bins."""
    edges = [np.unique(np.quantile(column, np.arange(1, bins) / bins)) for column in values.T]
    return [_inner(cuts, column) for cuts, column in zip(edges, values.T, strict=True)]


def _inner(cuts: np.ndarray, column: np.ndarray) -> np.ndarray:
    below_top = column[column < column.max()]
    return np.unique(np.minimum(cuts, below_top.max())) if len(below_top) else cuts[:0]


def to_bins(values: np.ndarray, edges: list[np.ndarray]) -> tuple[np.ndarray, list[int]]:
    """Bin codes, and the number of bins in each column."""
    codes = np.empty((len(values), len(edges)), dtype=np.int16)
    for position, cuts in enumerate(edges):
        codes[:, position] = np.searchsorted(cuts, values[:, position])
    return codes, [len(cuts) + 1 for cuts in edges]
