"""Continuous columns to comparable scales, and to bins."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mai_core.base.records import ARRAY, NUMBER, Record

SKEWED = 1.0
CLIP = 4.0
HANDFUL = 8
FAR = 3  # times the span of the other values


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
    def fit(cls, values: np.ndarray, may_log: Sequence[bool] | None = None) -> "Symmetriser":
        columns = zip(values.T, may_log or [True] * values.shape[1], strict=True)
        fitted = np.array([_fit_column(column[~np.isnan(column)], allowed) for column, allowed in columns]).reshape(
            -1, 5
        )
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


def _fit_column(values: np.ndarray, may_log: bool) -> tuple[float, float, float, float, float]:
    if len(values) == 0 or not values.std() > 1e-12 * abs(values[0]):
        return 0, 0, 1, values[0] if len(values) else 0, 1
    skew = _skew(values)
    best = unlogged = (0.0, 0.0, 1.0, values.mean(), values.std())
    if abs(skew) <= SKEWED or not may_log:
        return unlogged
    side = float(np.sign(skew))
    edge = values.min() if side > 0 else values.max()
    # The mildest logarithm that makes the column roughly symmetric.
    for offset in values.std() * 10.0 ** np.arange(0.5, -3.1, -0.5):
        logged = side * np.log(side * (values - edge) + offset)
        if abs(_skew(logged)) < abs(skew) - 0.02:
            skew, best = _skew(logged), (side, edge, offset, logged.mean(), logged.std())
        if abs(skew) < SKEWED / 2:
            break
    return best if _is_tail(values, *best[:3]) else unlogged


def _is_tail(values: np.ndarray, side: float, edge: float, offset: float) -> bool:
    """A small, distant group also skews a column. A logarithm would squeeze it, and stretch the main group apart.

    So a few bell curves must fit the logarithms better than they fit the values.
    """
    if not side:
        return False
    points = np.quantile(values, (np.arange(200) + 0.5) / 200)
    from_edge = side * (points - edge) + offset
    return _fit_of_bells(np.log(from_edge)) - np.log(from_edge).mean() > _fit_of_bells(points)


def _fit_of_bells(points: np.ndarray) -> float:
    """The mean log-likelihood of four Gaussians of one width, up to a constant."""
    spread = points.std() or 1
    scores = (points - points.mean()) / spread
    squares = (scores - np.linspace(scores.min(), scores.max(), 9)[1::2, None]) ** 2
    shares, variance = np.full((4, 1), 1 / 4), 0.2
    for _ in range(20):
        densities = shares * np.exp(-squares / (2 * variance)) + 1e-300
        members = densities / densities.sum(axis=0)
        shares = members.mean(axis=1, keepdims=True)
        squares = (scores - (members @ scores)[:, None] / (len(scores) * shares)) ** 2
        variance = max((members * squares).sum() / len(scores), 0.01)
    densities = shares * np.exp(-squares / (2 * variance)) + 1e-300
    return float(np.log(densities.sum(axis=0)).mean() - np.log(spread * variance**0.5))


def usual_range(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's lowest and highest value, not counting a handful that lie far beyond all the others.

    Where there is no such handful, the range is open.

    >>> usual_range(np.append(np.arange(99.0), 5000)[:, None])
    (array([-inf]), array([98.]))
    """
    low, high = np.full((2, values.shape[1]), [[-np.inf], [np.inf]])
    for at, column in enumerate(values.T):
        ordered = np.sort(column[~np.isnan(column)])
        handful = min(max(HANDFUL, len(ordered) // 100), len(ordered) // 20)
        if not handful or not (span := ordered[-1 - handful] - ordered[handful]):
            continue
        usual = ordered[(ordered >= ordered[handful] - FAR * span) & (ordered <= ordered[-1 - handful] + FAR * span)]
        low[at] = usual[0] if usual[0] > ordered[0] else -np.inf
        high[at] = usual[-1] if usual[-1] < ordered[-1] else np.inf
    return low, high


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
