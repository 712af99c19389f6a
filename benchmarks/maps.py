"""How true the maps are, beside plain t-SNE of the vectors after the centres."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr
from sklearn.metrics import silhouette_score

from benchmarks import common, planted
from benchmarks.timing import in_turns, seconds, show_lines
from mai_core.clustering.base import Grouping
from mai_core.data.dataset import Dataset
from mai_core.data.features import Features
from mai_core.data.samples import load_sample
from mai_core.maps.tsne import SCALES, make_map, neighbours_kept
from mai_core.pipeline.pipeline import Pipeline
from mai_core.pipeline.segmentation import Segmentation
from mai_core.pipeline.settings import Settings
from mai_core.result.stages import segment

SAMPLES = ("penguins", "echo", "hepatitis", "heart", "mpg", "aca", "crx", "cmc", "vote", "promoters")
PLANTED_KS = (2, 3, 4, 5)
GAUSSIANS = {"3 columns": (3, 0.0), "4 columns": (4, 0.0), "6 columns": (6, 0.0), "6 correlated columns": (6, 0.6)}
GAUSSIAN_ROWS = 500
BASELINE = "Local, after the centres"
FIRST_SEED = 400  # the maps' constants were set with lower ones


def _fitted(dataset: Dataset, k: int, seed: int) -> Segmentation:
    return segment(dataset, Pipeline("mai-f", Settings(device="cpu", random_state=seed), Grouping(k=k)))


def _pulled_points(fitted: Segmentation) -> np.ndarray:
    assert fitted.dataset
    return fitted.points[fitted.dataset.features.mapped]


def _positions(fitted: Segmentation) -> dict[str, np.ndarray]:
    """The rows' positions on each kind of map."""
    points = fitted.map_points()
    at_scales = {scale.title: make_map(points, scale=name).positions for name, scale in SCALES.items()}
    return {BASELINE: make_map(_pulled_points(fitted), scale="local").positions} | at_scales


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


def main() -> None:
    parser = common.parser(__doc__)
    parser.set_defaults(seeds=1)
    options = parser.parse_args()
    seeds = range(FIRST_SEED, FIRST_SEED + options.seeds)
    measures: list[tuple[str, Any, list[Any]]] = [
        ("The clusters' silhouette on the map (target: 0.70)", silhouettes, ["penguins", *PLANTED_KS]),
        ("One Gaussian: the table's neighbours kept (target: 0.45)", gaussian_neighbours, list(GAUSSIANS)),
        ("The order of distances kept (target: 0.82)", order_of_distances, list(SAMPLES)),
    ]
    for title, measure, tables in measures:
        tasks = [(table, seed) for table in tables for seed in seeds]
        results = common.run_tasks(measure.__name__, measure, tasks, options.jobs)
        figures = pd.DataFrame(results, [table for table, _ in tasks]).groupby(level=0, sort=False).mean()
        figures.loc["**mean**"] = figures.mean()
        common.show(title, figures, ".2f")

    lines = []
    for name in ("penguins", "income"):
        points = _fitted(load_sample(name), 3, FIRST_SEED).map_points()
        usual = partial(seconds, partial(make_map, points))
        local = partial(seconds, partial(make_map, points, scale="local"))
        lines.append(in_turns(f"{name}: a map at both scales ÷ a local one", usual, local, 3, ""))
    show_lines(lines, "cpu")


if __name__ == "__main__":
    main()
