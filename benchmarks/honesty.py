"""How often the verdict says clear of tables that have no groups, and of their counterparts that do."""

from itertools import product
from typing import Any

import pandas as pd

from benchmarks import common, shapes
from mai_core.data.choices import Choices, chosen_dataset
from mai_core.pipeline.pipeline import Pipeline
from mai_core.pipeline.settings import Settings
from mai_core.reading.source import read_table
from mai_core.result.stages import segment

NULLS = "null references of the samples"
TABLES_OF_A_KIND = 8
PLANTED_OF_A_KIND = 6
NULL_TABLES = 10


def measure(family: str, kind: str, has_groups: bool, seed: int) -> dict[str, Any]:
    k = 2 + seed % 3 if has_groups else 1
    table = shapes.null_of_sample(family, seed) if kind == NULLS else shapes.shaped_table(family, kind, seed, k)
    dataset = chosen_dataset(kind, read_table(table), Choices())
    verdict = segment(dataset, Pipeline(settings=Settings(device="cpu"))).judge()
    return {"kind": kind, "has_groups": has_groups, "verdict": verdict.word, "evidence": verdict.evidence}


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--family", choices=shapes.FAMILIES, default="confirming")
    options = parser.parse_args()
    family = [options.family]
    tasks = [
        *product(family, shapes.KINDS, [False], range(TABLES_OF_A_KIND)),
        *product(family, [NULLS], [False], range(NULL_TABLES)),
        *product(family, shapes.KINDS, [True], range(PLANTED_OF_A_KIND)),
    ]
    results = pd.DataFrame(common.run_tasks("honesty", measure, tasks, options.jobs))
    for has_groups, tables in results.groupby("has_groups"):
        counts = pd.crosstab(tables["kind"], tables["verdict"]).reindex(columns=["clear", "weak", "none"], fill_value=0)
        counts.loc["**all**"] = counts.sum()
        common.show("With groups (target: 90% clear)" if has_groups else "With none (target: 5% clear)", counts)


if __name__ == "__main__":
    main()
