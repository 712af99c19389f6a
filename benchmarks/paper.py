"""Rebuild the paper's Tables 2, 3 and 4 and its Figure 3, beside the published figures."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from benchmarks import common, published
from mai_core import MAI
from mai_core.clustering.algorithms.kmeans import kmeans
from mai_core.clustering.base import Grouping
from mai_core.data.dataset import Dataset
from mai_core.data.samples import SAMPLE_FOLDER
from mai_core.evaluation.scores import ami, calinski_harabasz
from mai_core.figures.training import curves
from mai_core.pipeline.pipeline import Pipeline
from mai_core.pipeline.registry import METHODS, vector_methods
from mai_core.pipeline.settings import Settings
from mai_core.representations.base import Representation, vector_chunks
from mai_core.representations.embedding import Embedding
from mai_core.representations.mai.estimator import with_output
from mai_core.representations.mai.recipes import RECIPES

STARTS = 20
CONVERGENCE_TABLES = ("crx", "aca")
FITS = [(method, "default") for method in vector_methods() if not METHODS[method].is_mai] + [
    ("mai-f", recipe) for recipe in RECIPES
]


def _figures(dataset: Dataset, model: Representation) -> dict[str, Any]:
    features, (classes, k) = dataset.features, common.truth(dataset)
    embedding = Embedding.of(model, features)
    points = embedding.project(features.frame)
    dense = Pipeline(grouping=Grouping("dbscan")).fit_points(features, points)
    return {
        "kmeans": [ami(classes, kmeans(points, k, start, starts=1).labels_) for start in range(STARTS)],
        "dbscan": ami(classes, dense.labels),
        "found": dense.count,
        "ch": calinski_harabasz(vector_chunks(model, features.frame), classes),
    }


def measure(table: str, method: str, recipe: str, seed: int) -> dict[str, Any]:
    dataset = common.load(str(SAMPLE_FOLDER / table))
    frame = dataset.features.frame
    model = METHODS[method].build(dataset.features, Settings(recipe=recipe, device="cpu", random_state=seed))
    rows, curve = [], []

    def record(model: MAI, check: Any) -> None:
        curve.append(
            (check.step, ami(common.truth(dataset)[0], common.protocol(dataset, model.transform(frame), seed)))
        )

    if isinstance(model, MAI):
        model.fit(frame, callback=record if table in CONVERGENCE_TABLES else None)
        rows.append({"method": "mai-d"} | _figures(dataset, with_output(model, "metric")))
    else:
        model.fit(frame)
    rows.append({"method": method} | _figures(dataset, model))
    return {"rows": [row | {"table": table, "recipe": recipe} for row in rows], "curve": curve}


def _compared(results: pd.DataFrame, figure: str, paper: pd.DataFrame, layout: str) -> pd.DataFrame:
    """Our figures for each method, with the published ones on the line above."""
    lines = {}
    for method in vector_methods():
        title = METHODS[method].title
        if method in paper:
            figures = [*paper[method], paper[method][common.PAPER_7].mean()]
            lines[f"*{title}, published*"] = [f"*{value:{layout}}*" for value in figures]
        for recipe, rows in results[results["method"] == method].groupby("recipe", sort=False):
            cells, means = [], {}
            for table in published.TABLES:
                values = np.hstack(rows.loc[rows["table"] == table, figure].tolist())
                found = rows.loc[rows["table"] == table, "found"].median()
                extra = {"kmeans": f" ±{values.std():.2f}", "dbscan": f" ({found:.0f})", "ch": ""}[figure]
                means[table] = values.mean()
                cells.append(f"{means[table]:{layout}}{extra}")
            name = f"{title}, `{recipe}`" if METHODS[method].is_mai else title
            lines[name] = [*cells, format(np.mean([means[table] for table in common.PAPER_7]), layout)]
    table = pd.DataFrame(lines, [*published.TABLES, "mean without mpg"]).T
    return table.iloc[:, :-1] if figure == "ch" else table


def _convergence(curves_by_name: dict[str, list[Any]]) -> None:
    means = {name: np.mean(runs, axis=0) for name, runs in curves_by_name.items()}
    shares = (0, 0.1, 0.25, 0.5, 1)
    lines = {name: np.interp(np.multiply(shares, curve[-1, 0]), *curve.T) for name, curve in means.items()}
    common.show(
        "Figure 3: AMI by the share of training done", pd.DataFrame(lines, [f"{share:.0%}" for share in shares]).T
    )
    figure = curves(
        {name: tuple(curve.T) for name, curve in means.items()}, "AMI during training", RECIPES["paper"].steps
    )
    figure.update_layout(height=520).write_html(common.ROOT / "benchmarks" / "results" / "figure-3.html")
    print("\nThe curves are in benchmarks/results/figure-3.html.")


def main() -> None:
    options = common.parser(__doc__).parse_args()
    tasks = [(table, *fit, seed) for table, fit, seed in product(published.TABLES, FITS, range(options.seeds))]
    results = common.run_tasks("paper", measure, tasks, options.jobs)
    rows = pd.DataFrame([row for result in results for row in result["rows"]])
    common.show(
        f"Table 2: k-means AMI ± sd over {STARTS} single starts a seed",
        _compared(rows, "kmeans", published.KMEANS_AMI, ".3f"),
    )
    common.show("Table 3: DBSCAN AMI (clusters found)", _compared(rows, "dbscan", published.DBSCAN_AMI, ".3f"))
    common.show("Table 4: CH on the true classes", _compared(rows, "ch", published.CH, ".2f"))
    by_name: dict[str, list[Any]] = {}
    for (table, _, recipe, _), result in zip(tasks, results, strict=True):
        if result["curve"]:
            by_name.setdefault(f"{table}, {recipe}", []).append(result["curve"])
    _convergence(by_name)


if __name__ == "__main__":
    main()
