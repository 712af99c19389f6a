"""Other tools' ways to cluster a mixed table, each given standardised columns with missing values filled in."""

import warnings
from collections.abc import Callable

import numpy as np

from benchmarks.common import protocol, truth
from mai_core import FAMD
from mai_core.data.dataset import Dataset
from mai_core.data.encoding.schema import Schema, one_hot


def arrays(dataset: Dataset) -> tuple[np.ndarray, np.ndarray, list[int]]:
    features = dataset.features
    schema = Schema.fit(features.frame, features.categorical, features.continuous)
    rows = schema.encode(features.frame)
    values = schema.scaled(rows.values).astype(float)
    return (values - values.mean(axis=0)) / (values.std(axis=0) + 1e-12), rows.codes.astype(int), schema.sizes


def standardised(dataset: Dataset, seed: int, k: int | None = None) -> np.ndarray:
    scores, codes, sizes = arrays(dataset)
    return protocol(dataset, np.hstack([scores / 2**0.5, one_hot(codes, sizes)]), seed, k)


def famd(dataset: Dataset, seed: int) -> np.ndarray:
    features = dataset.features
    model = FAMD(features.categorical, features.continuous, truth(dataset)[1] - 1)
    return protocol(dataset, model.fit_transform(features.frame), seed)


def k_prototypes(dataset: Dataset, seed: int, starts: int = 3) -> np.ndarray:
    """With one kind of column, k-prototypes is k-means or k-modes."""
    from kmodes.kmodes import KModes
    from kmodes.kprototypes import KPrototypes

    scores, codes, _ = arrays(dataset)
    if not codes.shape[1]:
        return protocol(dataset, scores, seed)
    if not scores.shape[1]:
        return KModes(truth(dataset)[1], init="Huang", n_init=starts, random_state=seed).fit_predict(codes)
    model = KPrototypes(truth(dataset)[1], n_init=starts, random_state=seed)
    both = np.hstack([scores, codes])
    return model.fit_predict(both, categorical=list(range(scores.shape[1], both.shape[1])))


def latent_class(dataset: Dataset, seed: int, starts: int = 5, k: int | None = None) -> np.ndarray:
    from stepmix.stepmix import StepMix

    scores, codes, _ = arrays(dataset)
    parts = (("gaussian_diag", scores), ("multinoulli", codes))
    measurement = {model: {"model": model, "n_columns": part.shape[1]} for model, part in parts if part.shape[1]}
    both = np.hstack([scores, codes])
    with warnings.catch_warnings(action="ignore"):
        model = StepMix(
            k or truth(dataset)[1], measurement=measurement, n_init=starts, random_state=seed, progress_bar=0
        )
        return model.fit(both).predict(both)


PEERS: dict[str, Callable[[Dataset, int], np.ndarray]] = {
    "one-hot k-means": standardised,
    "FAMD": famd,
    "k-prototypes": k_prototypes,
    "latent class": latent_class,
}
