"""How well Compare's label-free ranking tracks AMI, against ranking by silhouette or CH."""

from itertools import product

import numpy as np
import pandas as pd
from sklearn.metrics import calinski_harabasz_score, silhouette_score

from benchmarks import common
from mai_core.clustering.base import Grouping
from mai_core.evaluation.scores import ami
from mai_core.pipeline.registry import METHODS
from mai_core.pipeline.segmentation import segment
from mai_core.pipeline.settings import Settings
from mai_core.pipeline.steps import Pipeline
from mai_core.pipeline.verdict import standing


def measure(path: str, method: str) -> dict[str, float]:
    dataset = common.load(path)
    features, (classes, k) = dataset.features, common.truth(dataset)
    pipeline = Pipeline(method, Settings(device="cpu"), Grouping(k=k))
    segmentation = segment(dataset, pipeline)
    embedding, labels = segmentation.embedding, segmentation.partition.labels
    found, mapped = standing(pipeline, features, labels), features.mapped
    return {
        "ami": ami(classes[features.sample], labels),
        "merit": found.merit,
        "stability": found.stability,
        "gain": found.gain,
        "silhouette": float(silhouette_score(embedding.points[mapped], labels[mapped])),
        "CH": float(calinski_harabasz_score(embedding.points, labels)),
    }


def main() -> None:
    options = common.parser(__doc__, common.PAPER_7).parse_args()
    paths = common.table_paths(options)
    results = common.run_tasks("ranking", measure, product(paths, METHODS), options.jobs)
    scores = common.grid(results, "ami", paths, METHODS)
    lines = {}
    for name in ("merit", "stability", "gain", "silhouette", "CH"):
        figures = common.grid(results, name, paths, METHODS)
        is_top = figures.eq(figures.max(axis=1), axis=0)
        lines[name] = (
            figures.rank(axis=1).corrwith(scores.rank(axis=1), axis=1).mean(),
            scores[is_top].mean(axis=1).mean(),
        )
    lines |= {"a random method": (np.nan, scores.mean(axis=1).mean()), "always MAI-F": (np.nan, scores["mai-f"].mean())}
    lines["the best, in hindsight"] = np.nan, scores.max(axis=1).mean()
    common.show(
        f"Ranking the methods on {len(paths)} tables",
        pd.DataFrame(lines, ["Spearman with AMI", "AMI of its first choice"]).T,
    )


if __name__ == "__main__":
    main()
