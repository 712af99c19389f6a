"""Rebuild the paper's Tables 2, 3 and 4 and its Figure 3, beside the published figures."""

from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import gmean

from benchmarks import common, published
from mai_core import MAI
from mai_core.clustering.algorithms.kmeans import kmeans
from mai_core.clustering.base import Grouping
from mai_core.data.dataset import Dataset
from mai_core.evaluation.scores import ami, calinski_harabasz
from mai_core.figures.training import curves
from mai_core.pipeline.pipeline import Pipeline
from mai_core.pipeline.registry import METHODS
from mai_core.pipeline.settings import Settings
from mai_core.representations.base import Representation, vector_chunks
from mai_core.representations.embedding import Embedding
from mai_core.representations.mai.estimator import with_output
from mai_core.representations.mai.recipes import RECIPES

STARTS = 20
CONVERGENCE_TABLES = ("crx", "aca")
BASELINES = ("plain", "coupled", "coupledmc", "autoencoder")
FITS = [*product(["mai-f"], RECIPES), *product(BASELINES, ["default"])]
CH_RATIO = "÷ plain"
TARGETS = """Targets: the autoencoder's and CoupledMC's mean AMI at most 0.02 under the published one.
Their CH ÷ plain encoding's: at least 1.3 for the autoencoder, and 0.25 to 1.3 for CoupledMC."""


def _scores(dataset: Dataset, model: Representation, seed: int) -> dict[str, Any]:
    features, (classes, k) = dataset.features, common.truth(dataset)
    embedding = Embedding.of(model, features)
    points = embedding.project(features.frame)
    dense = Pipeline(grouping=Grouping("dbscan")).fit_points(features, points)
    starts = range(seed * STARTS, (seed + 1) * STARTS)
    return {
        "kmeans": [ami(classes, kmeans(points, k, start, starts=1).labels_) for start in starts],
        "dbscan": ami(classes, dense.labels),
        "found": dense.count,
        "ch": calinski_harabasz(vector_chunks(model, features.frame), classes),
    }


def measure(path: str, method: str, recipe: str, seed: int) -> dict[str, Any]:
    table = Path(path).name
    dataset = common.load(path)
    frame = dataset.features.frame
    model = METHODS[method].build(dataset.features, Settings(recipe=recipe, device="cpu", random_state=seed))
    rows, curve = [], []

    def record(model: MAI, check: Any) -> None:
        curve.append(
            (check.step, ami(common.truth(dataset)[0], common.protocol(dataset, model.transform(frame), seed)))
        )

    if isinstance(model, MAI):
        model.fit(frame, callback=record if table in CONVERGENCE_TABLES else None)
        rows.append({"method": "mai-d"} | _scores(dataset, with_output(model, "metric"), seed))
    else:
        model.fit(frame)
    rows.append({"method": method} | _scores(dataset, model, seed))
    return {"rows": [row | {"table": table, "recipe": recipe} for row in rows], "curve": curve}


def _compared(results: pd.DataFrame, figure: str, paper: pd.DataFrame, methods: list[str]) -> pd.DataFrame:
    """Return our figures for each method, with the published ones on the line above."""
    paper = paper.loc[results["table"].unique()]
    layout, last = (".1f", CH_RATIO) if figure == "ch" else (".3f", "mean")

    def cells(values: pd.Series, plain: pd.Series) -> pd.Series:
        overall = f"{gmean(values / plain):.2f}" if figure == "ch" else f"{values.mean():z.3f}"
        return pd.concat([values.map(f"{{:z{layout}}}".format), pd.Series({last: overall})])

    def by_table(rows: pd.DataFrame, name: str) -> Any:
        return rows.explode(name).astype({name: float}).groupby("table", sort=False)[name]

    our_plain = by_table(results[results["method"] == "plain"], figure).mean()
    lines = {}
    for method in methods:
        title = METHODS[method].title
        lines[f"*{title}, published*"] = "*" + cells(paper[method], paper["plain"]) + "*"
        for recipe, rows in results[results["method"] == method].groupby("recipe", sort=False):
            line = cells(by_table(rows, figure).mean(), our_plain)
            if figure == "kmeans":
                line[paper.index] += by_table(rows, figure).std().map("±{:.2f}".format)
            elif figure == "dbscan":
                line[paper.index] += by_table(rows, "found").median().map(" ({:.0f})".format)
            lines[f"{title}, `{recipe}`" if METHODS[method].is_mai else title] = line
    return pd.DataFrame(lines).T


def _convergence(curves_by_name: dict[str, list[Any]]) -> pd.DataFrame:
    """Draw the mean curves into a file, and return their values at a few shares of the training."""
    means = {name: np.mean(runs, axis=0) for name, runs in curves_by_name.items()}
    figure = curves(
        {name: tuple(curve.T) for name, curve in means.items()}, "AMI during training", RECIPES["paper"].steps
    )
    figure.update_layout(height=520).write_html(common.RESULTS / "figure-3.html")
    shares = (0, 0.1, 0.25, 0.5, 1)
    lines = {name: np.interp(np.multiply(shares, curve[-1, 0]), *curve.T) for name, curve in means.items()}
    return pd.DataFrame(lines, [f"{share:.0%}" for share in shares]).T


def figures(setup: common.Setup) -> str:
    paths = [path for path in setup.tables if Path(path).name in published.TABLES]
    tasks = [(path, *fit, seed) for path, fit, seed in product(paths, FITS, range(setup.seeds))]
    results = common.run_tasks("paper", measure, tasks, setup.jobs)
    rows = pd.DataFrame([row for result in results for row in result["rows"]])
    curves_by_name: dict[str, list[Any]] = {}
    for (path, _, recipe, _), result in zip(tasks, results, strict=True):
        if result["curve"]:
            curves_by_name.setdefault(f"{Path(path).name}, `{recipe}`", []).append(result["curve"])

    tables = {
        f"**Table 2.** k-means AMI ± sd, over {STARTS} single starts for each of {setup.seeds} seeds:": _compared(
            rows, "kmeans", published.KMEANS_AMI, ["mai-f", "mai-d", *BASELINES]
        ),
        "**Table 3.** DBSCAN's AMI, with the number of clusters found:": _compared(
            rows, "dbscan", published.DBSCAN_AMI, ["mai-f", "plain"]
        ),
        "**Table 4.** CH on the true classes. The last column is a geometric mean.": _compared(
            rows, "ch", published.CH, ["mai-f", *BASELINES]
        ),
    }
    if curves_by_name:
        tables["**Figure 3.** AMI by the share of training done:"] = _convergence(curves_by_name)
    print(TARGETS)
    return "\n\n".join(common.markdown(caption, table) for caption, table in tables.items())


if __name__ == "__main__":
    common.run_alone(figures, __doc__, common.PAPER_7)
