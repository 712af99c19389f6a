"""Category distance: learned against fixed measures, and against k-modes and one-hot k-means."""

from functools import partial
from itertools import product
from typing import Any

import numpy as np

from benchmarks import common, peers
from mai_core import CategoryDistanceClustering
from mai_core.data.dataset import Dataset
from mai_core.data.encoding.scaling import quantile_edges, to_bins


def category_distance(dataset: Dataset, seed: int, binned: bool = False, **arguments: Any) -> np.ndarray:
    features = dataset.features
    frame, categorical, continuous = features.frame, features.categorical, features.continuous
    if binned:
        scores = peers.arrays(dataset)[0]
        frame = frame.assign(**dict(zip(continuous, to_bins(scores, quantile_edges(scores, 4))[0].T, strict=True)))
        categorical, continuous = categorical + continuous, []
    return CategoryDistanceClustering(common.truth(dataset)[1], categorical, continuous, seed, **arguments).fit_predict(
        frame
    )


METHODS: dict[str, Any] = {
    "per-column, β = 1.5 (default)": category_distance,
    "the same, lowest restart": partial(category_distance, combine="lowest"),
    "per-column, β = 8": partial(category_distance, beta=8),
    "per-cluster, β = 2": partial(category_distance, measure="per-cluster", beta=2),
    "per-cluster, β = 8": partial(category_distance, measure="per-cluster", beta=8),
    **{measure: partial(category_distance, measure=measure) for measure in ("overlap", "occurrence-frequency", "lin")},
    "one-hot k-means": peers.standardised,
    "k-modes, 5 starts": partial(peers.k_prototypes, starts=5),
}
MIXED: dict[str, Any] = {
    "numeric term (default)": category_distance,
    "quartile bins": partial(category_distance, binned=True),
}


def measure(path: str, method: str, seeds: int) -> dict[str, float]:
    dataset = common.load(path)
    return common.over_seeds(dataset, partial((METHODS | MIXED)[method], dataset), seeds)


def main() -> None:
    parser = common.parser(__doc__, ["promoters", "splice", "vote"])
    parser.add_argument("--mixed", action="store_true", help="compare the two ways to use continuous columns instead")
    options = parser.parse_args()
    paths, methods = common.table_paths(options), MIXED if options.mixed else METHODS
    results = common.run_tasks("categories", measure, product(paths, methods, [options.seeds]), options.jobs)
    table = common.grid(results, "ami", paths, methods)
    table.loc["**mean**"] = table.mean()
    common.show(f"AMI, mean of {options.seeds} seeds", table.T)


if __name__ == "__main__":
    main()
