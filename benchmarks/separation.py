"""The default's CH on the true classes, DBSCAN at its suggested eps, and what the advised k costs."""

from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import common, published
from mai_core.clustering.base import Grouping
from mai_core.evaluation.scores import agreement, ami, calinski_harabasz
from mai_core.pipeline.pipeline import Pipeline
from mai_core.representations.base import vector_chunks
from mai_core.request.request import Request
from mai_core.result.stages import Stages


def measure(path: str, seeds: int) -> dict[str, float]:
    dataset = common.load(path)
    (classes, k), lines, at_true_k = common.truth(dataset), [], []
    for seed in range(seeds):
        pipeline = Pipeline().with_seed(seed)
        stages = Stages(Request.about(dataset, pipeline=pipeline), dataset)
        advised = stages.assigned.get()
        at_true_k.append(stages.asking(Request.about(dataset, pipeline=pipeline.with_k(k))).assigned.get().labels)
        dense = stages.asking(
            Request.about(dataset, pipeline=replace(pipeline, grouping=Grouping("dbscan")))
        ).assigned.get()
        lines.append(
            {
                "AMI at the true k": ami(classes, at_true_k[-1]),
                "AMI at the advised k": ami(classes, advised.labels),
                "Advice is 2": advised.partition.count == 2,
                "DBSCAN's AMI": ami(classes, dense.labels),
                "CH": calinski_harabasz(vector_chunks(advised.embedding.model, dataset.features.frame), classes),
            }
        )
    pairs = [agreement(one, other) for at, one in enumerate(at_true_k) for other in at_true_k[:at]]
    return pd.DataFrame(lines).mean().to_dict() | {"ARI between seeds": float(np.mean(pairs)) if pairs else np.nan}


def main() -> None:
    options = common.parser(__doc__, common.PAPER_7).parse_args()
    paths = common.table_paths(options)
    results = common.run_tasks("separation", measure, product(paths, [options.seeds]), options.jobs)
    table = pd.DataFrame(results, [Path(path).name for path in paths])
    ratios = (table["CH"] / published.CH["mai-f"]).dropna()
    table.loc["**mean**"] = means = table.mean()
    common.show(f"Means of {options.seeds} seeds", table)
    print(f"\nAMI at the advised k ÷ at the true k: {means['AMI at the advised k'] / means['AMI at the true k']:.3f}")
    if len(ratios):
        print(
            f"CH ÷ the published MAI-F's, geometric mean of {len(ratios)} tables: {np.exp(np.log(ratios).mean()):.2f}"
        )


if __name__ == "__main__":
    main()
