"""Invented tables with real columns' awkward shapes: one population with no groups, or its counterpart with groups.

There are two families, which share no recipe for the population or for any shape. The verdict's margins were not set on
the second.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import stats
from scipy.spatial.distance import pdist

from mai_core.data.samples import load_sample

Shape = Callable[[np.ndarray, np.random.Generator], np.ndarray]  # from standard scores to a column's cells
KINDS = ("skewed", "zero-heavy", "capped", "rated", "mixed", "dummies", "repeats")
FAMILIES = ("tuning", "confirming")
NULL_SOURCES = {
    "tuning": ("penguins", "crx", "heart", "mpg", "income"),
    "confirming": ("aca", "cmc", "echo", "hepatitis", "vote"),
}
LETTERS = np.array(list("abcdefgh"))
MAX_NULL_ROWS = 1_000


def _cut(scores: np.ndarray, levels: int, rng: np.random.Generator) -> np.ndarray:
    return np.digitize(scores, stats.norm.ppf(np.cumsum(rng.dirichlet(np.full(levels, 5)))[:-1]))


def _chosen(scores: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A category by a multinomial logit, so that no cut in the numbers gives it."""
    slopes = rng.normal(0, 1.5, rng.integers(3, 6))
    return LETTERS[(scores[:, None] * slopes + rng.gumbel(size=(len(scores), len(slopes)))).argmax(axis=1)]


SHAPES: dict[str, dict[str, Shape]] = {
    "tuning": {
        "skewed": lambda z, rng: np.exp(rng.uniform(0.5, 1.5) * z + 3).round(2),
        "zero-heavy": lambda z, rng: np.rint(20 * np.maximum(z - rng.uniform(-0.6, 0.6), 0) ** 1.5),
        "capped": lambda z, rng: np.clip(70 + 20 * z, rng.choice([0, 50]), rng.uniform(78, 95)).round(1),
        "rated": lambda z, rng: _cut(z, 5, rng) + 1,
        "category": lambda z, rng: LETTERS[_cut(z, int(rng.integers(2, 6)), rng)],
    },
    "confirming": {
        "skewed": lambda z, rng: stats.gamma.ppf(stats.norm.cdf(z), rng.uniform(0.4, 2)).round(4),
        "zero-heavy": lambda z, rng: stats.nbinom.ppf(stats.norm.cdf(z), rng.uniform(0.3, 0.8), 0.04),
        "capped": lambda z, rng: np.minimum(stats.weibull_min.ppf(stats.norm.cdf(z), 2) * 30, 40).round(1),
        "rated": lambda z, rng: np.clip(np.rint(rng.uniform(3.5, 5.5) + 1.6 * z), 1, 7),
        "category": _chosen,
    },
}


def _correlation(family: str, width: int, rng: np.random.Generator) -> np.ndarray:
    """Of one to three factors; or else of a chain, in which each column goes with its neighbours."""
    if family == "tuning":
        loadings = rng.normal(size=(width, rng.integers(1, 4)))
        loadings *= rng.uniform(0.4, 0.9, (width, 1)) / np.linalg.norm(loadings, axis=1, keepdims=True)
        return loadings @ loadings.T + np.diag(1 - (loadings**2).sum(axis=1))
    return rng.uniform(0.3, 0.85) ** np.abs(np.subtract.outer(np.arange(width), np.arange(width)))


def shaped_table(family: str, kind: str, seed: int, k: int = 1) -> pd.DataFrame:
    """A table of that kind. With `k` groups, the closest two are 5 to 7 deviations apart before the shapes apply."""
    rng = np.random.default_rng([FAMILIES.index(family), KINDS.index(kind), seed])
    rows = int(rng.integers(300, 800))
    width = int(rng.integers(6, 13))
    distinct = rows // 4 if kind == "repeats" else rows
    scores = rng.multivariate_normal(np.zeros(width), _correlation(family, width, rng), distinct)
    if k > 1:
        centres = rng.normal(size=(k, width))
        scores += (centres * rng.uniform(5, 7) / pdist(centres).min())[rng.integers(k, size=distinct)]
        scores = stats.zscore(scores)

    shapes = SHAPES[family]
    names = [kind] * width if kind in shapes else np.resize(["category", "skewed", *shapes], width)
    table = pd.DataFrame({f"{name} {at}": shapes[name](scores[:, at], rng) for at, name in enumerate(names)})
    if kind == "dummies":
        return pd.get_dummies(table, drop_first=bool(seed % 2), dtype=int)
    if kind == "repeats":
        return table.sample(rows, replace=True, random_state=seed)
    return table


def null_of(table: pd.DataFrame, seed: int) -> pd.DataFrame:
    """One Gaussian with the table's rank correlations, given its columns' own cells by rank."""
    rng = np.random.default_rng(seed)
    table = table.dropna().sample(frac=1, random_state=seed).head(MAX_NULL_ROWS)
    table = table.loc[:, table.nunique() > 1]
    codes = np.column_stack([pd.factorize(table[name], sort=True)[0] for name in table])
    scores = stats.norm.ppf(stats.rankdata(codes, axis=0) / (len(table) + 1))
    drawn = rng.multivariate_normal(np.zeros(table.shape[1]), np.corrcoef(scores.T), len(table))
    ranks = drawn.argsort(axis=0).argsort(axis=0)
    return pd.DataFrame({name: table[name].sort_values().array[ranks[:, at]] for at, name in enumerate(table)})


def null_of_sample(family: str, seed: int) -> pd.DataFrame:
    names = NULL_SOURCES[family]
    return null_of(load_sample(names[seed % len(names)]).features.frame, seed)
