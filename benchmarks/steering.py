"""Whether τ, λ and column weights steer, and whether ordered scales find attitudes and not answering styles."""

from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans

from benchmarks import common
from benchmarks.planted import as_dataset, attitudes, two_groupings
from mai_core import find_clusters
from mai_core.evaluation.scores import ami
from mai_core.explain.balance import Balance
from mai_core.pipeline.settings import Settings

FIRST_SEED = 100
DIALS = [*product(["lam"], (0.0, 0.1, 0.2, 0.3, 0.5, 0.8)), *product(["tau"], (0.1, 0.2, 0.3, 3.0))]


def dial(name: str, value: Any, seed: int) -> dict[str, float]:
    features, first, second = two_groupings(seed)
    labels = common.product_path(as_dataset(features), seed, 3, **{name: value})
    return {
        "Categories count": Balance(features).of_categories(replace(Settings(), **{name: value})),
        "AMI with their grouping": ami(first, labels),
        "AMI with the numbers'": ami(second, labels),
    }


def scales(seed: int) -> dict[str, float]:
    answers, attitude, style = attitudes(seed)
    items = list(answers)
    found = {
        "Default": find_clusters(answers, 3, random_state=seed),
        "Centred": find_clusters(answers, 3, centre=items, random_state=seed),
        "As categories": find_clusters(answers, 3, categorical=items, random_state=seed),
        "k-means on ranks": KMeans(3, n_init=10, random_state=seed).fit_predict(answers.rank()),
    }
    return {name: ami(attitude, labels) for name, labels in found.items()} | {
        "Default, with the style": ami(style, found["Default"])
    }


def weights(method: str, seed: int) -> dict[str, float]:
    features, of_seven, of_three = two_groupings(seed, kinds=7, amounts=3)
    seven, three = features.categorical, features.continuous

    def found(for_seven: float, for_three: float) -> np.ndarray:
        given = dict.fromkeys(seven, for_seven) | dict.fromkeys(three, for_three)
        return find_clusters(features.frame, 3, method=method, column_weights=given, random_state=seed)

    return {
        "The 3 columns' grouping, unweighted": ami(of_three, found(1, 1)),
        "The 3 columns', weights 0.2 and 5": ami(of_three, found(0.2, 5)),
        "The 7 columns', weights 5 and 0.2": ami(of_seven, found(5, 0.2)),
    }


def main() -> None:
    options = common.parser(__doc__).parse_args()
    seeds = range(FIRST_SEED, FIRST_SEED + options.seeds)
    turned = [(*setting, seed) for setting, seed in product(DIALS, seeds)]
    results = pd.DataFrame(common.run_tasks("dials", dial, turned, options.jobs))
    titles = np.array([f"{'λ' if name == 'lam' else 'τ'} = {value:g}" for name, value, _ in turned])
    common.show(f"Means over {options.seeds} tables, k = 3", results.groupby(titles, sort=False).mean(), "z.2f")
    results = pd.DataFrame(common.run_tasks("scales", scales, [(seed,) for seed in seeds], options.jobs))
    common.show(f"AMI with the attitudes, over {options.seeds} surveys", results.agg(["mean", "min"]).T, "z.2f")
    tasks = [(method, seed) for method in ("mai-f", "plain", "category-distance") for seed in seeds]
    results = pd.DataFrame(common.run_tasks("weights", weights, tasks, options.jobs))
    common.show(f"AMI over {options.seeds} tables", results.groupby([task[0] for task in tasks]).mean(), "z.2f")


if __name__ == "__main__":
    main()
