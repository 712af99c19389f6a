"""Our Gower distance and k-medoids against the `gower` and `kmedoids` packages, in distances and in AMI."""

from pathlib import Path

import gower
import kmedoids
import numpy as np
import pandas as pd

from benchmarks import common
from mai_core.base.sampling import sample_rows
from mai_core.clustering.algorithms.gower import Gower
from mai_core.clustering.base import Grouping
from mai_core.data.features import Features
from mai_core.evaluation.scores import ami
from mai_core.pipeline.pipeline import Pipeline
from mai_core.result.stages import segment

MAX_ROWS = 10_000  # of which the libraries hold all pairs
COMPARED_ROWS = 500


def their_distances(features: Features) -> np.ndarray:
    """The package takes no missing values and no orders. It gets medians or modes, and ranks for an ordered column."""
    columns = {}
    for name, cells in features.frame.items():
        if order := features.preparation.orders.get(name):
            cells = pd.Series(pd.Index(order).get_indexer(cells.astype(str))).replace(-1, np.nan).rank()
        elif name in features.categorical:
            columns[name] = cells.astype(object).fillna(cells.mode()[0]).astype(str).to_numpy(object)
            continue
        # From 0, since the package divides by the highest value before it takes the range.
        columns[name] = (cells.fillna(cells.median()) - cells.min()).to_numpy(float)
    is_category = np.array([cells.dtype == object for cells in columns.values()])
    weights = np.array([features.preparation.weights.get(name, 1.0) for name in columns])
    return gower.gower_matrix(pd.DataFrame(columns).to_numpy(object), cat_features=is_category, weight=weights)


def measure(path: str) -> dict[str, float]:
    dataset = common.load(path)
    truth, k = common.truth(dataset)
    features = dataset.features
    ours = segment(dataset, Pipeline("gower", grouping=Grouping(k=k))).labels
    rows = sample_rows(len(features), MAX_ROWS)
    theirs = kmedoids.pam(their_distances(features.part(rows)), k).labels.astype(int)

    complete = np.flatnonzero(features.frame.notna().all(axis=1))[:COMPARED_ROWS]
    difference = np.nan
    if len(complete) > 1:
        few = features.part(complete)
        distance = Gower.fit(few)
        cells = distance.cells(few.frame)
        difference = float(np.abs(distance.distances(cells, cells) - their_distances(few)).max())
    return {
        "Our AMI": ami(truth[rows], ours[rows]),
        "The libraries' AMI": ami(truth[rows], theirs),
        "Largest difference in a distance": difference,
    }


def main() -> None:
    options = common.parser(__doc__, common.PAPER_7).parse_args()
    paths = common.table_paths(options)
    results = common.run_tasks("gower", measure, [(path,) for path in paths], options.jobs)
    table = pd.DataFrame(results, [Path(path).name for path in paths])
    table.loc["mean"] = table.mean()
    common.show("Gower's distance with PAM", table, "z.4f")


if __name__ == "__main__":
    main()
