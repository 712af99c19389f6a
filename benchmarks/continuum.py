"""Can CH tell groups from a continuum? It sets MAI-F's CH against the null reference's, beside the verdict.

Each table has ten skewed amounts and three yes/no columns, which all follow one hidden trait.
"""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from benchmarks import common
from mai_core.evaluation.references import null_dataset
from mai_core.request.request import Request
from mai_core.result.arguments import Arguments
from mai_core.result.comparison.entrants import entrants
from mai_core.result.stages import Stages

ROWS, K = 800, 3
NOISE = 0.25  # of each amount's logarithm
TRAITS = {
    "no groups, bell-shaped": lambda rng: rng.normal(size=ROWS),
    "no groups, evenly spread": lambda rng: rng.uniform(-1.7, 1.7, size=ROWS),
    "three groups": lambda rng: rng.choice([-1.5, 0, 1.5], size=ROWS),
}


def table_of(trait: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    amounts = {f"amount {at}": np.exp(trait + NOISE * rng.normal(size=ROWS)) for at in range(10)}
    answers = {f"answer {at}": np.where(trait + rng.normal(size=ROWS) > 0, "yes", "no") for at in range(3)}
    return pd.DataFrame(amounts | answers)


def measure(trait: str, seed: int) -> dict[str, Any]:
    rng = np.random.default_rng(seed)
    arguments = Arguments(table_of(TRAITS[trait](rng), rng), K)
    stages = arguments.stages(arguments.read())
    reference = null_dataset(stages.dataset)
    of_reference = Stages(Request.about(reference, pipeline=stages.pipeline), reference)
    own, null = (entrants(each, ["mai-f"])[0].scores().get().ch for each in (stages, of_reference))
    return {"trait": trait.capitalize(), "ratio": float(own / null), "verdict": stages.verdict.get().word}


def figures(setup: common.Setup) -> str:
    results = pd.DataFrame(common.run_tasks("continuum", measure, product(TRAITS, range(setup.seeds)), setup.jobs))
    by_trait = results.groupby("trait", sort=False)
    table = pd.DataFrame(
        {
            "CH ÷ the null reference's": by_trait["ratio"].agg(lambda each: f"{each.min():.2f} to {each.max():.2f}"),
            "Verdicts": by_trait["verdict"].agg(", ".join),
        }
    )
    return common.markdown(f"{setup.seeds} tables for each trait, at k = {K}:", table)


if __name__ == "__main__":
    common.run_alone(figures, __doc__)
