"""Invented tables whose true structure is known."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist

from mai_core.data.dataset import Dataset, Features
from mai_core.data.specs import specs_for
from mai_core.reading.source import read_table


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


def one_blob(seed: int) -> Features:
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
