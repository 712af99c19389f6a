"""Our latent class and k-prototypes against `stepmix` and `kmodes`, in AMI and in time. Each pair runs in turns."""

import time
from collections.abc import Callable
from itertools import product

import numpy as np
import pandas as pd

from benchmarks import common, peers
from mai_core.clustering.base import Grouping
from mai_core.data.dataset import Dataset
from mai_core.evaluation.scores import ami
from mai_core.pipeline.pipeline import Pipeline
from mai_core.result.stages import segment

LIBRARIES: dict[str, Callable[[Dataset, int], np.ndarray]] = {
    "latent-class": peers.latent_class,
    "k-prototypes": peers.k_prototypes,
}


def measure(path: str, method: str, seed: int) -> dict[str, float]:
    dataset = common.load(path)
    truth, k = common.truth(dataset)

    def ours(dataset: Dataset, seed: int) -> np.ndarray:
        return segment(dataset, Pipeline(method, grouping=Grouping(k=k)).with_seed(seed)).labels

    figures = {}
    for whose, cluster in (("Our", ours), ("The library's", LIBRARIES[method])):
        began = time.process_time()
        labels = cluster(dataset, seed)
        figures[f"{whose} seconds"] = time.process_time() - began
        figures[f"{whose} AMI"] = ami(truth, labels)
    return figures | {"Time ratio": figures["Our seconds"] / figures["The library's seconds"]}


def main() -> None:
    options = common.parser(__doc__, common.PAPER_7).parse_args()
    tasks = list(product(common.table_paths(options), LIBRARIES, range(options.seeds)))
    by_method = pd.DataFrame(common.run_tasks("rivals", measure, tasks, options.jobs)).groupby([t[1] for t in tasks])
    table = by_method.mean().drop(columns="Time ratio").join(by_method["Time ratio"].agg(["median", "max"]))
    common.show(f"Means over {options.seeds} seeds; the last two columns are our time ÷ the library's", table)


if __name__ == "__main__":
    main()
