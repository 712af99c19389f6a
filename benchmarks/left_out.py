"""A test that needs no label: how much do clusters tell about columns that they were made without?"""

from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import entropy
from sklearn.metrics import mutual_info_score

from benchmarks import common, peers
from mai_core.clustering.base import Grouping
from mai_core.data.automatic.choices import RARE_VALUES
from mai_core.data.dataset import Dataset
from mai_core.data.levels import to_levels
from mai_core.data.numbers import to_numbers
from mai_core.evaluation.scores import ami
from mai_core.pipeline.pipeline import Pipeline
from mai_core.pipeline.settings import Settings
from mai_core.result.stages import segment

K = 5
FOLDS = 4  # each leaves out a quarter of the columns
MAX_ROWS = 1_500
QUARTILES = (0.25, 0.5, 0.75)
METHODS = ("mai-f", "latent-class", "k-prototypes", "famd", "plain", "stepmix")


def folds(dataset: Dataset, seed: int) -> list[tuple[Dataset, list[np.ndarray]]]:
    """Return the table without each quarter of its columns, and those columns as codes."""
    rows = np.sort(np.random.default_rng(seed).permutation(len(dataset.table.frame))[:MAX_ROWS])
    # Nothing is folded, so that the columns that are left out are the file's own.
    dataset = replace(
        dataset, source=replace(dataset.table, frame=dataset.table.frame.iloc[rows]), automatic=(RARE_VALUES,)
    )
    features = dataset.features
    names = np.random.default_rng(seed).permutation(features.frame.columns.to_numpy())
    parts = []
    for fold in range(min(FOLDS, len(names))):
        left_out = names[fold::FOLDS]
        ignored = {name: replace(dataset.specs[name], role="ignore") for name in left_out}
        codes = [_codes(features.frame[name], name in features.continuous) for name in left_out]
        parts.append((replace(dataset, specs=dataset.specs | ignored), codes))
    return parts


def _codes(column: pd.Series, is_continuous: bool) -> np.ndarray:
    """Return a category's levels or a number's quartiles, with −1 for a missing value."""
    if not is_continuous:
        return to_levels(column)[0]
    values = to_numbers(column)
    return np.where(np.isnan(values), -1, np.searchsorted(np.nanquantile(values, QUARTILES), values))


def leaning(dataset: Dataset, labels: np.ndarray) -> float:
    """Return the greatest share of the clusters' entropy that one categorical column explains."""
    features = dataset.features
    informations = [mutual_info_score(to_levels(features.frame[name])[0], labels) for name in features.categorical]
    return max(informations, default=np.nan) / (entropy(np.bincount(labels)) or np.nan)


def _clusters(dataset: Dataset, method: str, seed: int) -> np.ndarray:
    if method == "stepmix":
        return peers.latent_class(dataset, seed, k=K)
    return segment(dataset, Pipeline(method, Settings(device="cpu", random_state=seed), Grouping(k=K))).labels


def measure(path: str, method: str, seed: int) -> dict[str, Any]:
    scores = []
    leanings = []
    for dataset, left_out in folds(common.load(path), seed):
        labels = _clusters(dataset, method, seed)
        scores += [ami(codes, labels) for codes in left_out]
        leanings.append(leaning(dataset, labels))
    return {"ami": pd.Series(scores).mean(), "leaning": pd.Series(leanings).mean()}


def main() -> None:
    parser = common.parser(__doc__, common.PAPER_7)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.set_defaults(seeds=1)
    options = parser.parse_args()
    paths = common.table_paths(options)
    tasks = list(product(paths, options.methods, range(options.seeds)))
    results = pd.DataFrame(common.run_tasks("left-out", measure, tasks, options.jobs))
    means = results.groupby(np.array([method for _, method, _ in tasks]), sort=False).mean()
    means.columns = pd.Index(["AMI with the columns left out", "Share of the clusters that one category explains"])
    common.show(f"Means over {len(paths)} tables", means)


if __name__ == "__main__":
    main()
