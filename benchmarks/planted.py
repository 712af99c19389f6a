"""Invented tables whose true structure is known."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist

from mai_core.data.columns.specs import specs_for
from mai_core.data.dataset import Dataset
from mai_core.data.features import Features
from mai_core.data.samples import load_sample
from mai_core.reading.source import read_table

WIDE_GROUPS = 4
LEVELS = np.array(list("abcde"))
CATEGORY_EVERY = 4  # columns
OWN_LEVEL = 0.5  # how often a telling category takes its group's level, and not one at random


def _features(columns: dict[str, np.ndarray]) -> Features:
    categorical = [name for name in columns if name.startswith("kind")]
    frame = pd.DataFrame(columns).astype(dict.fromkeys(categorical, "category"))
    return Features(frame, categorical, [name for name in columns if name not in categorical])


def as_dataset(features: Features) -> Dataset:
    roles = {name: "categorical" if name in features.categorical else "continuous" for name in features.frame}
    return Dataset("planted", read_table(features.frame), specs_for(roles))


def planted(k: int, seed: int) -> tuple[Features, np.ndarray]:
    """k unequal groups, the closest two 3.5 to 6 standard deviations apart, among columns of pure noise."""
    rng = np.random.default_rng([k, seed])
    rows = int(rng.integers(400, 1500))
    groups = rng.choice(k, rows, p=rng.dirichlet(np.full(k, 12)))
    centres = rng.normal(size=(k, rng.integers(3, 7)))
    centres *= rng.uniform(3.5, 6) / pdist(centres).min()
    values = centres[groups] + rng.normal(size=(rows, centres.shape[1]))
    columns = {f"amount {at}": column * 10.0 ** rng.integers(3) for at, column in enumerate(values.T)}
    for at in range(rng.integers(2, 5)):
        levels = int(rng.integers(2, k + 3))
        usual = rng.permutation(max(levels, k))[:k] % levels
        keeps = rng.random(rows) < rng.uniform(0.6, 0.9)
        columns[f"kind {at}"] = np.where(keeps, usual[groups], rng.integers(levels, size=rows))
    for at in range(rng.integers(0, 4)):
        columns[f"noise {at}"] = rng.lognormal(size=rows) if at % 2 else rng.normal(size=rows)
    for at in range(rng.integers(0, 3)):
        columns[f"kind of noise {at}"] = rng.integers(rng.integers(2, 6), size=rows)
    return _features(columns), groups


@dataclass(frozen=True)
class Design:
    """A table of groups that a plain method should find. `apart` is between the closest two, in deviations."""

    k: int = 3
    rows: int = 600
    amounts: int = 3
    kinds: int = 2
    apart: float = 6.0
    unequal: bool = False  # one group holds most rows
    skewed: bool = False
    zero_heavy: bool = False
    correlated: bool = False
    noise: int = 0  # columns of each kind
    missing: float = 0.0


def designed(design: Design, seed: int) -> tuple[Features, np.ndarray]:
    rng, k, rows = np.random.default_rng([seed, design.k, design.amounts, design.kinds]), design.k, design.rows
    shares = np.append(12.0 * (k - 1), np.linspace(1.5, 0.7, k - 1)) if design.unequal else np.ones(k)
    groups = rng.choice(k, rows, p=shares / shares.sum())
    columns: dict[str, np.ndarray] = {}
    if design.zero_heavy:
        for at in range(design.amounts):
            buys = rng.random(rows) < np.where(groups == at % k, 0.85, 0.04)
            columns[f"amount {at}"] = buys * np.ceil(rng.lognormal(2.2, 0.8, rows))
    elif design.amounts:
        centres = max((rng.normal(size=(k, design.amounts)) for _ in range(5)), key=lambda c: pdist(c).min() / c.std())
        spread = rng.normal(size=(rows, design.amounts))
        if design.correlated:
            spread = 0.8 * spread + 0.6 * rng.normal(size=(rows, 1))
        for at, column in enumerate((centres[groups] * design.apart / pdist(centres).min() + spread).T):
            columns[f"amount {at}"] = np.exp(0.6 * column / column.std()) if design.skewed else column
    for at in range(design.kinds):
        levels = int(rng.integers(2, k + 2))
        usual = rng.permutation(max(levels, k))[:k] % levels
        columns[f"kind {at}"] = np.where(rng.random(rows) < 0.8, usual[groups], rng.integers(levels, size=rows))
    for at in range(design.noise):
        columns[f"noise {at}"] = rng.normal(size=rows)
        columns[f"kind of noise {at}"] = rng.integers(rng.integers(2, 5), size=rows)
    features = _features(columns)
    return with_missing(features, rng.random(features.frame.shape) < design.missing), groups


def with_missing(features: Features, empty: np.ndarray) -> Features:
    return features.like(features.frame.mask(empty))


def easy_grid() -> list[Design]:
    shapes = [(2, 1), (3, 2), (2, 4), (4, 0), (6, 4), (0, 12), (15, 10)]
    twists: list[dict[str, Any]] = [
        *({}, {"missing": 0.15}, {"unequal": True}, {"skewed": True}),
        *({"correlated": True}, {"noise": 3}, {"unequal": True, "noise": 1, "missing": 0.05}),
    ]
    return [
        Design(k, amounts=amounts, kinds=kinds, **twist)
        for k in (2, 3, 5)
        for amounts, kinds in shapes
        for twist in twists
    ]


def two_groupings(seed: int, kinds: int = 5, amounts: int = 3) -> tuple[Features, np.ndarray, np.ndarray]:
    """The categorical columns hold one grouping of the rows, and the continuous ones another."""
    rng = np.random.default_rng(seed)
    first, second = rng.integers(3, size=(2, 900))
    columns = {}
    for at in range(kinds):
        columns[f"kind {at}"] = np.where(rng.random(900) < 0.85, first, rng.integers(3, size=900))
    for at in range(amounts):
        columns[f"amount {at}"] = 2.5 * rng.permutation(3)[second] + rng.normal(size=900)
    return _features(columns), first, second


def one_gaussian(seed: int) -> Features:
    """One correlated Gaussian. Some columns are skewed, some cut into categories; some categories are noise."""
    rng = np.random.default_rng(seed)
    rows, width = int(rng.integers(400, 1500)), int(rng.integers(4, 10))
    correlation = rng.uniform(0.5, 0.9)
    values = correlation**0.5 * rng.normal(size=(rows, 1)) + (1 - correlation) ** 0.5 * rng.normal(size=(rows, width))
    columns = {}
    for at, column in enumerate(values.T):
        if at % 3 == 2 and seed % 2:
            columns[f"kind {at}"] = np.digitize(column, np.sort(rng.normal(0, 0.7, rng.integers(1, 4))))
        else:
            columns[f"amount {at}"] = np.exp(column) if at == 0 and seed % 3 == 0 else column
    for at in range(seed % 3):
        columns[f"kind of noise {at}"] = rng.integers(3, size=rows)
    return _features(columns)


def attitudes(seed: int, people: int = 900) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """18 six-point items, each person's attitude out of three, and whether they favour the ends of the scale."""
    rng = np.random.default_rng(seed)
    attitude, favours_ends = rng.integers(3, size=people), rng.random(people) < 0.5
    opinions = rng.normal(0, 0.56, (3, 18))[attitude] + rng.normal(size=(people, 18))
    spoken = opinions * np.where(favours_ends, 2.5, 0.8)[:, None]
    answers = np.digitize(spoken, [-1.5, -0.75, 0, 0.75, 1.5]) + 1
    return pd.DataFrame(answers, columns=[f"item {number}" for number in range(1, 19)]), attitude, favours_ends


def wide_table(rows: int, columns: int, seed: int, telling: float = 0.3) -> pd.DataFrame:
    """Return a table in which every fourth column is a category and the rest are numbers, and then a `label`.

    The first columns, a share `telling` of all, show the label's four groups. The others are noise.
    """
    rng = np.random.default_rng(seed)
    groups = rng.integers(WIDE_GROUPS, size=rows)
    table = {}
    for at in range(columns):
        is_telling = at < telling * columns
        if (at + 1) % CATEGORY_EVERY:
            means = is_telling * rng.normal(size=WIDE_GROUPS)
            table[f"number_{at}"] = (means[groups] + rng.normal(size=rows)).round(3)
        else:
            is_own = rng.random(rows) < is_telling * OWN_LEVEL
            table[f"category_{at}"] = np.where(is_own, rng.permutation(LEVELS)[groups], rng.choice(LEVELS, rows))
    return pd.DataFrame(table | {"label": LEVELS[groups]})


def income_like(rows: int) -> pd.DataFrame:
    """Income's rows, resampled, with the numbers jittered so that they are not mere duplicates."""
    frame, rng = load_sample("income").table.frame, np.random.default_rng(0)
    frame = frame.sample(rows, replace=True, random_state=0).reset_index(drop=True)
    frame["fnlwgt"] *= rng.uniform(0.9, 1.1, rows)
    frame["age"] += rng.integers(-1, 2, rows)
    return frame.astype(dict.fromkeys(frame.select_dtypes(float), int))
