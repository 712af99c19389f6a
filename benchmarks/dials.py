"""Whether τ and λ steer, on tables whose categories hold one grouping and whose numbers hold another."""

from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from benchmarks import common
from benchmarks.planted import as_dataset, two_groupings
from mai_core.evaluation.scores import ami
from mai_core.explain.balance import Balance
from mai_core.pipeline.settings import Settings

DIALS = [("lam", value) for value in (0.0, 0.1, 0.2, 0.3, 0.5, 0.8)] + [
    ("tau", value) for value in (0.1, 0.2, 0.3, 3.0)
]
FIRST_SEED = 100


def measure(name: str, value: Any, seed: int) -> dict[str, float]:
    features, first, second = two_groupings(seed)
    labels = common.product_path(as_dataset(features), seed, 3, **{name: value})
    return {
        "Categories count": Balance(features).of_categories(replace(Settings(), **{name: value})),
        "AMI with their grouping": ami(first, labels),
        "AMI with the numbers'": ami(second, labels),
    }


def main() -> None:
    options = common.parser(__doc__).parse_args()
    tasks = [(*dial, seed) for dial, seed in product(DIALS, range(FIRST_SEED, FIRST_SEED + options.seeds))]
    results = pd.DataFrame(common.run_tasks("dials", measure, tasks, options.jobs))
    titles = np.array([f"{'λ' if name == 'lam' else 'τ'} = {value:g}" for name, value, _ in tasks])
    common.show(f"Means over {options.seeds} tables, k = 3", results.groupby(titles, sort=False).mean(), "z.2f")


if __name__ == "__main__":
    main()
