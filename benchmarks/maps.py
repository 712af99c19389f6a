"""How true the maps are at each scale, and how the map of every row compares with openTSNE's default."""

import time
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from openTSNE import TSNE
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr
from sklearn.metrics import silhouette_score

from benchmarks import common, planted
from benchmarks.timing import cpu_seconds
from mai_core.clustering.base import Grouping
from mai_core.data.dataset import Dataset
from mai_core.data.features import Features
from mai_core.data.samples import load_sample
from mai_core.maps.every_row import DistinctRows
from mai_core.maps.tsne import SCALES, make_map, neighbours_kept
from mai_core.pipeline.pipeline import Pipeline
from mai_core.pipeline.segmentation import Segmentation
from mai_core.pipeline.settings import Settings
from mai_core.request.request import Request
from mai_core.result.stages import Stages, segment

SAMPLES = ("penguins", "echo", "hepatitis", "heart", "mpg", "aca", "crx", "cmc", "vote", "promoters")
PLANTED_KS = (2, 3, 4, 5)
GAUSSIANS = {"3 columns": (3, 0.0), "4 columns": (4, 0.0), "6 columns": (6, 0.0), "6 correlated columns": (6, 0.6)}
GAUSSIAN_ROWS = 500
CHECKED_ROWS = 5_000  # whose neighbours are looked for among all the rows
FIRST_SEED = 400  # the maps' constants were set with lower ones


def _fitted(dataset: Dataset, k: int, seed: int) -> Segmentation:
    return segment(dataset, Pipeline("mai-f", Settings(device="cpu", random_state=seed), Grouping(k=k)))


def _positions(fitted: Segmentation) -> dict[str, np.ndarray]:
    """The rows' positions on each kind of map."""
    points = fitted.map_points()
    return {scale.title: make_map(points, scale=name).positions for name, scale in SCALES.items()}


def silhouettes(table: str | int, seed: int) -> dict[str, Any]:
    """Of the found clusters, on penguins or on a planted table with that many groups."""
    if isinstance(table, str):
        fitted = _fitted(load_sample(table), 3, seed)
    else:
        fitted = _fitted(planted.as_dataset(planted.planted(table, seed)[0]), table, seed)
    labels = fitted.labels  # every row of these tables is mapped
    return {title: float(silhouette_score(positions, labels)) for title, positions in _positions(fitted).items()}


def gaussian_neighbours(design: str, seed: int) -> dict[str, Any]:
    """The share of each row's ten nearest neighbours in the table itself that stay so on the map."""
    width, correlation = GAUSSIANS[design]
    covariance = np.full((width, width), correlation) + (1 - correlation) * np.eye(width)
    values = np.random.default_rng(seed).multivariate_normal(np.zeros(width), covariance, GAUSSIAN_ROWS)
    frame = pd.DataFrame(values).add_prefix("amount ")
    fitted = _fitted(planted.as_dataset(Features(frame, [], list(frame))), 2, seed)
    return {title: neighbours_kept(values, positions) for title, positions in _positions(fitted).items()}


def order_of_distances(table: str, seed: int) -> dict[str, Any]:
    """Spearman's correlation of all distances on the map with those between the vectors before the centres."""
    fitted = _fitted(load_sample(table), 2, seed)
    true = pdist(fitted.map_points())
    return {title: float(spearmanr(true, pdist(drawn)).statistic) for title, drawn in _positions(fitted).items()}


def income_stages() -> Stages:
    """Income's stages, with nothing worked out but its embedding."""
    dataset = load_sample("income")
    pipeline = Pipeline("mai-f", Settings(device="cpu", random_state=FIRST_SEED), Grouping(k=4))
    stages = Stages(Request.about(dataset, pipeline=pipeline), dataset)
    stages.embedding.get()
    return stages


def every_row(by_ours: bool) -> dict[str, float]:
    """Map all of Income by our three stages or by openTSNE's default, and return the cost and the neighbours kept."""
    stages = income_stages()
    rows = DistinctRows.of(stages.dataset.features.frame, stages.embedding.get().unshrunk_points)
    if by_ours:
        seconds = cpu_seconds(stages.refined_map.get)
        positions = stages.refined_map.get().positions[np.unique(rows.of_row, return_index=True)[1]]
    else:
        began = time.process_time()
        positions = np.array(TSNE(random_state=0).fit(rows.points))
        seconds = time.process_time() - began
    return {"kept": neighbours_kept(rows.points, positions, CHECKED_ROWS), "seconds": seconds}


# Each with its tables, and the target for the usual map.
MEASURES: dict[str, tuple[Any, list[Any], float]] = {
    "The clusters' silhouette on the map": (silhouettes, ["penguins", *PLANTED_KS], 0.70),
    "Neighbours kept, in single Gaussians": (gaussian_neighbours, list(GAUSSIANS), 0.45),
    "The order of distances kept, on the samples": (order_of_distances, list(SAMPLES), 0.82),
}


def figures(setup: common.Setup) -> str:
    seeds = range(FIRST_SEED, FIRST_SEED + setup.seeds)
    lines = {}
    for title, (measure, tables, target) in MEASURES.items():
        results = pd.DataFrame(common.run_tasks(measure.__name__, measure, product(tables, seeds), setup.jobs))
        lines[f"{title} ({len(tables)} tables)"] = results.mean()
        print(f"{title}: the target at both scales is {target:.2f}.")
    ours, theirs = common.run_tasks("every-row", every_row, [(True,), (False,)], setup.jobs)
    print("Targets for every row: at least 45% of neighbours, in at most a fifth of openTSNE's time.")
    return (
        f"{common.markdown('Means for each scale of map:', pd.DataFrame(lines).T, '.2f')}\n\n"
        f"The map of all Income's rows keeps {ours['kept']:.0%} of their ten nearest neighbours, and takes "
        f"{ours['seconds']:.0f} CPU seconds. openTSNE's default keeps {theirs['kept']:.0%}, and takes "
        f"{theirs['seconds']:.0f}."
    )


if __name__ == "__main__":
    common.run_alone(figures, __doc__)
