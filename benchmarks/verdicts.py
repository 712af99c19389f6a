"""Check the recommended k and the verdict on tables whose structure is known."""

from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from benchmarks import common
from benchmarks.planted import Design, as_dataset, designed, one_gaussian, planted
from mai_core.evaluation.references import shuffled
from mai_core.pipeline.pipeline import Pipeline
from mai_core.pipeline.settings import Settings
from mai_core.result.stages import segment

TABLES_OF_A_KIND = 6
FIRST_SEED = 2_000
DESIGNS = {
    "unequal sizes": Design(unequal=True),
    "skewed columns": Design(amounts=4, skewed=True),
    "zero-heavy counts": Design(amounts=8, kinds=0, zero_heavy=True),
    "groups in two columns of eight": Design(amounts=2, kinds=0, noise=3),
}
KINDS = ["planted", *DESIGNS]
GAUSSIAN = "one correlated Gaussian"


def measure(kind: str, shuffle: bool, number: int) -> dict[str, Any]:
    seed, k = FIRST_SEED + number, 2 + number % (5 if kind == "planted" else 3)
    if kind == GAUSSIAN:
        features = one_gaussian(seed)
    else:
        features = planted(k, seed)[0] if kind == "planted" else designed(replace(DESIGNS[kind], k=k), seed)[0]
    if shuffle:
        features = shuffled(features, np.random.default_rng(seed))
    found = segment(as_dataset(features), Pipeline(settings=Settings(device="cpu")))
    title = "shuffled copies" if shuffle else kind
    return {"kind": title, "found": found.partition.count == k, "verdict": found.judge().word}


def main() -> None:
    options = common.parser(__doc__).parse_args()
    tasks = [*product(KINDS, [False], range(TABLES_OF_A_KIND)), *product(KINDS, [True], range(TABLES_OF_A_KIND // 2))]
    tasks += product([GAUSSIAN], [False], range(2 * TABLES_OF_A_KIND))
    results = pd.DataFrame(common.run_tasks("verdicts", measure, tasks, options.jobs))
    table = pd.crosstab(results["kind"], results["verdict"]).reindex(columns=["clear", "weak", "none"], fill_value=0)
    table.insert(0, "tables", table.sum(axis=1))
    found = results.groupby("kind")["found"].sum()
    table["k found"] = [found[kind] if kind in KINDS else "–" for kind in table.index]
    common.show("Verdicts with the recommended k", table)


if __name__ == "__main__":
    main()
