"""Check the verdict and the advised k on tables that are known to have groups, or to have none."""

from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from benchmarks import common, shapes
from benchmarks.planted import Design, as_dataset, designed, one_gaussian, planted
from mai_core.data.choices import Choices, chosen_dataset
from mai_core.evaluation.references import shuffled
from mai_core.pipeline.pipeline import Pipeline
from mai_core.pipeline.settings import Settings
from mai_core.reading.source import read_table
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
NULLS = "null references of the samples"
NULL_TABLES = 10
SHAPES_WITHOUT_GROUPS = 8  # tables of each kind
FAMILY = "confirming"  # of shapes; the verdict's margins were set on the other


def measure(kind: str, shuffle: bool, number: int) -> dict[str, Any]:
    seed, k = FIRST_SEED + number, 2 + number % (5 if kind == "planted" else 3)
    if kind == GAUSSIAN:
        features = one_gaussian(seed)
    else:
        features = planted(k, seed)[0] if kind == "planted" else designed(replace(DESIGNS[kind], k=k), seed)[0]
    if shuffle:
        features = shuffled(features, np.random.default_rng(seed))
    found = segment(as_dataset(features), Pipeline(settings=Settings(device="cpu")))
    title = "No groups: shuffled copies" if shuffle else f"{'No groups' if kind == GAUSSIAN else 'Groups'}: {kind}"
    return {"kind": title, "found": found.partition.count == k, "verdict": found.judge().word}


def on_a_shape(kind: str, has_groups: bool, seed: int) -> dict[str, Any]:
    k = 2 + seed % 3 if has_groups else 1
    table = shapes.null_of_sample(FAMILY, seed) if kind == NULLS else shapes.shaped_table(FAMILY, kind, seed, k)
    found = segment(chosen_dataset(kind, read_table(table), Choices()), Pipeline(settings=Settings(device="cpu")))
    title = f"{'Groups' if has_groups else 'No groups'}: {NULLS if kind == NULLS else 'awkward shapes'}"
    return {"kind": title, "found": found.partition.count == k, "verdict": found.judge().word}


def figures(setup: common.Setup) -> str:
    shaped = [
        *product(shapes.KINDS, [False], range(SHAPES_WITHOUT_GROUPS)),
        *product([NULLS], [False], range(NULL_TABLES)),
        *product(shapes.KINDS, [True], range(TABLES_OF_A_KIND)),
    ]
    plain = [
        *product(KINDS, [False], range(TABLES_OF_A_KIND)),
        *product(KINDS, [True], range(TABLES_OF_A_KIND // 2)),
        *product([GAUSSIAN], [False], range(2 * TABLES_OF_A_KIND)),
    ]
    results = pd.DataFrame(
        common.run_tasks("shapes", on_a_shape, shaped, setup.jobs)
        + common.run_tasks("verdicts", measure, plain, setup.jobs)
    )
    table = pd.crosstab(results["kind"], results["verdict"]).reindex(columns=["clear", "weak", "none"], fill_value=0)
    table.insert(0, "Tables", table.sum(axis=1))
    found = results.groupby("kind")["found"].sum()
    table["True k advised"] = [found[kind] if kind.startswith("Groups") else "–" for kind in table.index]
    print("Targets: clear on at most 5% of the tables with no groups, and on at least 90% of the shapes with groups.")
    return common.markdown("Tables by verdict, at the advised k:", table)


if __name__ == "__main__":
    common.run_alone(figures, __doc__)
