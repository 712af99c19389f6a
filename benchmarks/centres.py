"""How much of CH is the centres', and whether CH across spaces can pick a method without the label."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import gmean, spearmanr

from benchmarks import common
from mai_core.clustering.base import Grouping
from mai_core.evaluation.like_for_like import ch_both_ways
from mai_core.evaluation.scores import ami, calinski_harabasz
from mai_core.pipeline.pipeline import Pipeline
from mai_core.pipeline.registry import METHODS, vector_methods
from mai_core.pipeline.settings import Settings

NEAR_THE_BEST = 0.005  # of AMI; methods this close share the first place


def measure(path: str, seed: int) -> dict[str, Any]:
    """By method: CH on the true classes, and its clusters' AMI and their CH in every method's space."""
    dataset = common.load(path)
    features = dataset.features
    assert dataset.truth is not None
    settings = Settings(device="cpu", random_state=seed)
    figures: dict[str, Any] = {}
    spaces = {}
    partitions = {}
    for method in vector_methods():
        pipeline = Pipeline(method, settings, Grouping(k=common.truth(dataset)[1]))
        embedding = pipeline.embed(features)
        labels = pipeline.partition(features, embedding).labels
        figures[method] = ch_both_ways(embedding.model, features.sampled, dataset.truth)._asdict()
        figures[method]["ami"] = ami(dataset.truth, labels)
        spaces[method] = embedding.unshrunk_points(features.checked.frame)
        partitions[method] = labels[features.mapped]
    for method, labels in partitions.items():
        by_space = {space: calinski_harabasz([(slice(None), points)], labels) for space, points in spaces.items()}
        figures[method]["across"] = float(gmean(list(by_space.values()), nan_policy="omit"))
        figures[method]["own"] = by_space[method]
    return figures


def _picks(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """For each way to pick a method: how often it is the one nearest to the label, and the picks' mean AMI."""
    lines: dict[str, list[tuple[float, float, float]]] = {}
    for table in tables:
        amis = table["ami"]
        is_best = amis >= amis.max() - NEAR_THE_BEST
        lines.setdefault("At random", []).append((is_best.mean(), amis.mean(), 0))
        for title, score in (("CH in its own space", "own"), ("CH in every space", "across")):
            pick = table[score].idxmax()
            lines.setdefault(title, []).append((is_best[pick], amis[pick], spearmanr(table[score], amis).statistic))
        lines.setdefault("Always MAI-F", []).append((is_best["mai-f"], amis["mai-f"], np.nan))
    columns = ["Share of picks that are best", "Mean AMI of the pick", "Rank correlation with AMI"]
    return pd.DataFrame({title: pd.DataFrame(line, columns=columns).mean() for title, line in lines.items()}).T


def figures(setup: common.Setup) -> str:
    columns: dict[str, pd.Series] = {}
    every_table = []
    for title, paths in setup.sets.items():
        results = common.run_tasks("centres", measure, product(paths, range(setup.seeds)), setup.jobs)
        tables = [pd.DataFrame(result).T for result in results]
        every_table += tables
        ratios = pd.concat([table[["before", "after"]] / table.loc["plain", "before"] for table in tables])
        means = ratios.groupby(level=0, sort=False).agg(gmean).rename(index=lambda name: METHODS[name].title)
        columns |= {f"{title}, no centres": means["before"], f"{title}, with centres": means["after"]}
    ch = "CH on the true classes ÷ plain encoding's with no centres, as geometric means:"
    picks = f"Picking one of {len(vector_methods())} methods without the label, on {len(setup.tables)} tables:"
    return "\n\n".join(
        [common.markdown(ch, pd.DataFrame(columns), ".2f"), common.markdown(picks, _picks(every_table), "z.2f")]
    )


if __name__ == "__main__":
    common.run_alone(figures, __doc__, common.PAPER_7)
