"""Check the recommended k and the verdict on tables whose structure is known."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from benchmarks import common
from benchmarks.planted import as_dataset, one_blob, planted
from mai_core.evaluation.references import shuffled
from mai_core.pipeline.segmentation import segment
from mai_core.pipeline.settings import Settings
from mai_core.pipeline.steps import Pipeline

TABLES_FOR_EACH_K = 5
BLOBS = 12


def measure(kind: str, k: int, seed: int) -> dict[str, Any]:
    features = one_blob(seed) if kind == "one correlated blob" else planted(k, seed)[0]
    if kind == "shuffled copy":
        features = shuffled(features, np.random.default_rng(seed))
    found = segment(as_dataset(features), Pipeline(settings=Settings(device="cpu")))
    return {"kind": kind, "found": found.partition.count == k, "verdict": found.judge().word}


def main() -> None:
    options = common.parser(__doc__).parse_args()
    tasks = [*product(("planted", "shuffled copy"), range(2, 7), range(TABLES_FOR_EACH_K))]
    tasks += [("one correlated blob", 1, seed) for seed in range(BLOBS)]
    results = pd.DataFrame(common.run_tasks("verdicts", measure, tasks, options.jobs))
    table = pd.crosstab(results["kind"], results["verdict"]).reindex(columns=["clear", "weak", "none"], fill_value=0)
    table.insert(0, "tables", table.sum(axis=1))
    table["k found"] = [
        "–" if kind != "planted" else results["found"][results["kind"] == kind].sum() for kind in table.index
    ]
    common.show("Verdicts with the recommended k", table)


if __name__ == "__main__":
    main()
