"""Tables that must not be lost: a grid of plain groups against k-means on z-scores, and incomplete tables."""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import common, peers
from benchmarks.planted import Design, as_dataset, designed, easy_grid, with_missing
from mai_core.data.samples import manifest
from mai_core.evaluation.scores import agreement, ami
from mai_core.pipeline.pipeline import Pipeline
from mai_core.result.stages import segment

FIRST_SEED = 1_000
MISSING = ["none missing", "30% of cells", "half the columns in 40% of rows"]
INCOMPLETE = [Design(k, 900, amounts=6, kinds=4, apart=5) for k in (2, 3, 4, 5)]


def on_the_grid(at: int) -> dict[str, float]:
    features, groups = designed(design := easy_grid()[at], FIRST_SEED + at)
    dataset = as_dataset(features)
    plain = ami(groups, peers.standardised(dataset, 0, design.k))
    return {"k-means": plain, "MAI": ami(groups, common.product_path(dataset, 0, design.k)) if plain > 0.9 else np.nan}


def with_holes(missing: str, at: int, seed: int) -> dict[str, float]:
    (features, groups), rng = designed(INCOMPLETE[at], FIRST_SEED + seed), np.random.default_rng(seed)
    rows, columns = features.frame.shape
    if missing == MISSING[1]:
        features = with_missing(features, rng.random((rows, columns)) < 0.3)
    if missing == MISSING[2]:
        features = with_missing(features, np.outer(rng.random(rows) < 0.4, np.arange(columns) % 2 == 0))
    dataset, k = as_dataset(features), INCOMPLETE[at].k
    return {
        "MAI": ami(groups, common.product_path(dataset, seed, k)),
        "k-means, filled with the mean": ami(groups, peers.standardised(dataset, seed, k)),
    }


def from_a_folder(path: str, seed: int) -> dict[str, float]:
    dataset = common.load(path)
    classes, advised = common.truth(dataset)[0], segment(dataset, Pipeline().with_seed(seed))
    return {
        "ARI at the true k": agreement(classes, common.product_path(dataset, seed)),
        "ARI at the advised k": agreement(classes, advised.labels),
    }


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--data", type=Path, help="also score this folder of easy tables")
    options = parser.parse_args()
    seeds = range(options.seeds)
    if options.data:
        named = list(product([str(options.data.resolve() / name) for name in manifest(options.data)], seeds))
        found = pd.DataFrame(common.run_tasks("easy-folder", from_a_folder, named, options.jobs))
        common.show("Easy tables", found.groupby(np.array([Path(path).name for path, _ in named])).mean(), ".2f")

    tasks = list(product(MISSING, range(len(INCOMPLETE)), seeds))
    found = pd.DataFrame(common.run_tasks("missing", with_holes, tasks, options.jobs))
    common.show(
        "Mean AMI with missing values", found.groupby(np.array([task[0] for task in tasks]), sort=False).mean(), ".2f"
    )

    designs = easy_grid()
    found = pd.DataFrame(
        common.run_tasks("grid", on_the_grid, product(range(len(designs))), options.jobs), designs
    ).dropna()
    lost = found[found["MAI"] < found["k-means"] - 0.05]
    print(
        f"\nk-means scores over 0.9 on {len(found)} of {len(designs)} tables. Mean AMI there: {found.mean().to_dict()}"
    )
    common.show(f"MAI is more than 0.05 behind on {len(lost)}", lost)


if __name__ == "__main__":
    main()
