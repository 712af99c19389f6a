"""Other tools' ways to cluster a mixed table, each given standardised columns with missing values filled in."""

import hashlib
import os
import warnings
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

import numpy as np

from benchmarks.common import RESULTS, load, protocol, truth
from mai_core import FAMD
from mai_core.data.dataset import Dataset
from mai_core.data.encoding.schema import Schema, one_hot
from mai_core.data.samples import manifest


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


LIBRARIES: dict[Callable[..., np.ndarray], str] = {k_prototypes: "kmodes", latent_class: "stepmix"}


def remembered(peer: Callable[..., np.ndarray], path: str, seed: int, starts: int) -> np.ndarray:
    """Return a slow library's clusters. They are kept until the table, its roles or the library's version changes."""
    table = Path(f"{path}.csv")
    entry = manifest(table.parent)[table.stem]
    roles = [entry.get(role) for role in ("label", "categorical", "continuous")]
    digest = hashlib.sha256(repr((roles, seed, starts)).encode() + table.read_bytes()).hexdigest()[:16]
    library = LIBRARIES[peer]
    kept = RESULTS / "peers" / f"{library}-{version(library)}-{table.stem}-{digest}.npy"
    if not kept.exists():
        kept.parent.mkdir(parents=True, exist_ok=True)
        unfinished = kept.with_suffix(f".{os.getpid()}.npy")  # so that no one reads half a file
        np.save(unfinished, peer(load(path), seed, starts))
        unfinished.replace(kept)
    return np.load(kept)
