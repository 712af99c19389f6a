"""Category distance: learned against fixed measures, and against k-modes and one-hot k-means."""

from functools import partial
from itertools import product
from typing import Any

import numpy as np

from benchmarks import common, peers
from mai_core import CategoryDistanceClustering
from mai_core.data.dataset import Dataset

K_MODES = "k-modes, 5 starts"
K_MODES_SEEDS = 3  # at most, since it is slow


def category_distance(dataset: Dataset, seed: int, **arguments: Any) -> np.ndarray:
    features, k = dataset.features, common.truth(dataset)[1]
    model = CategoryDistanceClustering(k, features.categorical, features.continuous, seed, **arguments)
    return model.fit_predict(features.frame)


METHODS: dict[str, Any] = {
    "`per-column` (default)": category_distance,
    "`per-cluster`, β = 2": partial(category_distance, measure="per-cluster", beta=2),
    **{f"`{name}`": partial(category_distance, measure=name) for name in ("lin", "overlap", "occurrence-frequency")},
    "one-hot k-means": peers.standardised,
}


def measure(path: str, method: str, seeds: int) -> dict[str, float]:
    dataset = common.load(path)
    if method == K_MODES:
        k_modes = partial(peers.remembered, peers.k_prototypes, path, starts=5)
        return common.over_seeds(dataset, k_modes, min(seeds, K_MODES_SEEDS))
    return common.over_seeds(dataset, partial(METHODS[method], dataset), seeds)


def figures(setup: common.Setup) -> str:
    methods = [*METHODS, K_MODES]
    results = common.run_tasks("categories", measure, product(setup.tables, methods, [setup.seeds]), setup.jobs)
    table = common.grid(results, "ami", setup.tables, methods)
    table.loc["**mean**"] = table.mean()
    caption = f"Mean AMI over {setup.seeds} seeds (k-modes {min(setup.seeds, K_MODES_SEEDS)}):"
    return common.markdown(caption, table.T, "z.3f")


if __name__ == "__main__":
    common.run_alone(figures, __doc__, ["promoters", "splice", "vote"])
