"""How often drift is reported of batches like the original rows, and of batches that have changed."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from benchmarks import common
from mai_core.evaluation.drift import cluster_sizes
from mai_core.pipeline.segmentation import Segmentation
from mai_core.result.arguments import Arguments

Columns = dict[str, np.ndarray]

BATCH_ROWS = (20, 50, 200, 1_000)
ORIGINAL_ROWS = (200, 2_000)
LIKE_BATCHES = 20  # of each size, for each original table
CHANGED_BATCHES = 1
FIRST_SEED = 1_000  # the tests use lower ones
UNCHANGED = "none"
CHANGES = (
    "a number rises by half a deviation",
    "a described number rises by a deviation",
    "a category goes from 20% to 40%",
    "a new category takes 10%",
    "a group goes from 30% to 50%",
)
DESCRIBED = ("age", "income", "town")


def _long_tail(generator: np.random.Generator, rows: int, levels: int, steepness: float) -> np.ndarray:
    """Draw categories whose shares fall with their rank."""
    shares = np.arange(1.0, levels + 1) ** -steepness
    return generator.choice([f"kind {level}" for level in range(levels)], rows, p=shares / shares.sum())


def _bell_curves(generator: np.random.Generator, group: np.ndarray) -> Columns:
    return {f"measure {at}": generator.normal(group * at / 2) for at in range(3)}


def _skewed_and_incomplete(generator: np.random.Generator, group: np.ndarray) -> Columns:
    rows = len(group)
    return {
        "spend": np.where(generator.random(rows) < 0.05, np.nan, generator.lognormal(group, 1.2)),
        "claims": (generator.random(rows) < 0.15) * generator.exponential(500, rows),
        "income": generator.pareto(1.5, rows),
    }


def _rare_levels(generator: np.random.Generator, group: np.ndarray) -> Columns:
    rows = len(group)
    return {
        "job": _long_tail(generator, rows, levels=40, steepness=1.2),
        "product": _long_tail(generator, rows, levels=120, steepness=0.5),
        "town": _long_tail(generator, rows, levels=60, steepness=0.8),
    }


def _weighted_ratings(generator: np.random.Generator, group: np.ndarray) -> Columns:
    ratings = {f"rating {at}": 1.0 + generator.binomial(4, 0.3 + 0.1 * at + 0.2 * group) for at in range(3)}
    return ratings | {"weight": generator.lognormal(group, 0.8)}


KINDS: dict[str, Callable[[np.random.Generator, np.ndarray], Columns]] = {
    "bell curves": _bell_curves,
    "skew and missing values": _skewed_and_incomplete,
    "rare levels": _rare_levels,
    "weighted ratings": _weighted_ratings,
}


def draw(kind: str, rows: int, generator: np.random.Generator, change: str = UNCHANGED) -> pd.DataFrame:
    """Draw rows from two groups, with the columns that every kind has and then the kind's own."""
    number, described, category, new_category, mix = (change == each for each in CHANGES)
    group = generator.random(rows) < (0.5 if mix else 0.3)
    plan = generator.choice(["basic", "plus", "family"], rows, p=[0.4, 0.3, 0.3] if category else [0.2, 0.4, 0.4])
    if new_category:
        plan = np.where(generator.random(rows) < 0.1, "student", plan)
    columns = {
        "usage": generator.normal(4 * group),
        "score": generator.normal(0.5 if number else 0, 1, rows),
        "age": generator.normal(55 if described else 45, 10, rows),
        "plan": plan,
    }
    return pd.DataFrame(columns | KINDS[kind](generator, group))


def fitted(table: pd.DataFrame) -> Segmentation:
    """Cluster a drawn table cheaply, and return the model alone."""
    described = [name for name in DESCRIBED if name in table]
    weight = "weight" if "weight" in table else None
    clustered = table.drop(columns=[*described, "weight"], errors="ignore")
    arguments = Arguments(
        table,
        3,
        method="plain",
        continuous=list(clustered.select_dtypes("number")),
        categorical=list(clustered.select_dtypes(exclude="number")),
        describe=described,
        row_weight=weight,
    )
    return arguments.stages(arguments.read()).clusters


def alarms(model: Segmentation, rows: pd.DataFrame, batch_rows: int) -> Iterator[bool]:
    """Cut the rows into batches, and tell of each whether it is said to have drifted."""
    assert model.baseline
    rows = rows.astype(dict.fromkeys(rows.select_dtypes(exclude="number"), "category"))  # as a file is read
    labels = model.assign(rows)
    for start in range(0, len(rows), batch_rows):
        batch = slice(start, start + batch_rows)
        sizes = cluster_sizes(labels[batch], model.partition.count)
        yield bool(model.baseline.drift(model.embedding.model.schema_, rows.iloc[batch], sizes))


def measure(kind: str, original_rows: int, seed: int) -> dict[str, Any]:
    generator = np.random.default_rng([seed, original_rows, list(KINDS).index(kind)])
    model = fitted(draw(kind, original_rows, generator))
    lines = []
    for change, batch_rows in product((UNCHANGED, *CHANGES), BATCH_ROWS):
        batches = LIKE_BATCHES if change == UNCHANGED else CHANGED_BATCHES
        rows = draw(kind, batches * batch_rows, generator, change)
        for alarm in alarms(model, rows, batch_rows):
            lines.append({"change": change, "batch rows": batch_rows, "alarm": alarm})
    return {"kind": kind, "original rows": original_rows, "lines": lines}


def _percent_alarmed(batches: pd.DataFrame, by: str) -> pd.DataFrame:
    return 100 * batches.pivot_table("alarm", by, "batch rows", margins=True, margins_name="all")


def main() -> None:
    parser = common.parser(__doc__)
    parser.set_defaults(seeds=4)
    options = parser.parse_args()
    tasks = product(KINDS, ORIGINAL_ROWS, range(FIRST_SEED, FIRST_SEED + options.seeds))
    results = common.run_tasks("drift", measure, tasks, options.jobs)
    batches = pd.json_normalize(results, "lines", ["kind", "original rows"]).astype({"alarm": float})
    like = batches[batches["change"] == UNCHANGED]
    for by in ("kind", "original rows"):
        title = f"False alarms in {len(like):,} like batches, % (target: at most 1)"
        common.show(title, _percent_alarmed(like, by), ".2f")
    common.show("Changed batches found, %", _percent_alarmed(batches.drop(like.index), "change"), ".0f")


if __name__ == "__main__":
    main()
