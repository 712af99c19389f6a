"""Whether confidence foretells which rows stay, and how often the default tree gives a row its cluster."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import roc_auc_score

from benchmarks import common
from benchmarks.planted import Design, as_dataset, designed
from mai_core.clustering.base import Grouping
from mai_core.data.dataset import Dataset
from mai_core.explain.rules.tree import default_tree, grow_trees
from mai_core.pipeline.confidence import confidence_columns
from mai_core.pipeline.pipeline import Pipeline
from mai_core.result.stages import segment

FIRST_SEED = 100
JITTER = 0.5  # of the column's standard deviation
MIN_MOVED = 5
CLUSTERERS = {
    "k-means": Pipeline(),
    "Ward": Pipeline(grouping=Grouping("ward")),
    "DBSCAN": Pipeline(grouping=Grouping("dbscan")),
    "HDBSCAN": Pipeline(grouping=Grouping("hdbscan")),
    "Category distance": Pipeline("category-distance"),
    "Latent class": Pipeline("latent-class"),
    "k-prototypes": Pipeline("k-prototypes"),
    "Gower": Pipeline("gower"),
}
OVERLAPPING = [Design(k, 1_500, amounts, kinds, apart=2.5) for k in (3, 5) for amounts, kinds in ((3, 2), (6, 4))]


def stayed(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Whether each row kept its cluster, once the clusters are paired as well as they can be."""
    table = pd.crosstab(before, after)
    down, across = linear_sum_assignment(table, maximize=True)
    return pd.Series(before).map(dict(zip(table.index[down], table.columns[across], strict=True))).to_numpy() == after


def foretelling(dataset: Dataset, pipeline: Pipeline, rng: np.random.Generator) -> float:
    """The AUC; NaN if too few rows moved to tell."""
    found, frame = segment(dataset, pipeline), dataset.source.frame
    name = rng.choice(dataset.features.continuous)
    jittered = frame.assign(**{name: frame[name] + JITTER * frame[name].std() * rng.normal(size=len(frame))})
    again = segment(replace(dataset, source=replace(dataset.source, frame=jittered)), pipeline)
    stays = stayed(found.labels, again.labels)
    confidence = confidence_columns(found, dataset.features.frame, found.labels)["confidence"]
    return float(roc_auc_score(stays, confidence)) if min(stays.sum(), (~stays).sum()) >= MIN_MOVED else np.nan


def confidence(table: str | int, clusterer: str, seed: int) -> dict[str, float]:
    """`table` is a path, or the number of a planted design."""
    if isinstance(table, str):
        dataset, k = common.load(table), common.truth(common.load(table))[1]
    else:
        dataset, k = as_dataset(designed(OVERLAPPING[table], seed)[0]), OVERLAPPING[table].k
    return {"auc": foretelling(dataset, CLUSTERERS[clusterer].with_k(k).with_seed(seed), np.random.default_rng(seed))}


def tree(design: int, seed: int) -> dict[str, float]:
    dataset = as_dataset(designed(OVERLAPPING[design], seed)[0])
    found = segment(dataset, Pipeline().with_k(OVERLAPPING[design].k).with_seed(seed))
    grown = default_tree(grow_trees(found))
    on_all = float(np.mean(grown.root.predict(np.arange(len(dataset))) == found.labels))
    return {"Held-out rows": grown.agreement, "All rows": on_all, "Rules": len(list(grown.root.paths()))}


def main() -> None:
    options = common.parser(__doc__, ["penguins", "echo", "hepatitis", "heart", "aca", "crx", "cmc"]).parse_args()
    seeds, designs = range(FIRST_SEED, FIRST_SEED + options.seeds), range(len(OVERLAPPING))
    means = {}
    for kind, tables in (("Planted", designs), ("Real", common.table_paths(options))):
        tasks = list(product(tables, CLUSTERERS, seeds))
        scores = pd.DataFrame(common.run_tasks("confidence", confidence, tasks, options.jobs))["auc"].astype(float)
        means[kind] = scores.groupby([task[1] for task in tasks], sort=False).mean()
    common.show("Mean AUC of confidence for staying", pd.DataFrame(means).T, ".2f")
    trees = pd.DataFrame(common.run_tasks("tree", tree, product(designs, seeds), options.jobs))
    common.show("The default tree on planted, overlapping groups", trees.agg(["mean", "min", "max"]), ".2f")


if __name__ == "__main__":
    main()
