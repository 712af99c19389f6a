"""How well a few questions place new rows, and whether the tool says so truly: `python -m benchmarks.typing_tool`.

Each table is clustered on two thirds of its rows. The tool then places the other third from its questions alone, and
is right where it agrees with the full model, which sees every column.
"""

import warnings
from pathlib import Path

import pandas as pd

from benchmarks import common
from mai_core import cluster, read_table

K = 4
QUESTIONS = 8
BFI_ITEMS = [f"{trait}{item}" for trait in "ACENO" for item in range(1, 6)]  # without gender, education and age
BFI_TARGET = 0.72


def measure(path: str, seed: int) -> dict[str, float]:
    warnings.simplefilter("ignore")
    cells = read_table(f"{path}.csv").cells.sample(frac=1, random_state=seed)
    if Path(path).name == "bfi":
        cells = cells[BFI_ITEMS]
    seen, unseen = cells[: 2 * len(cells) // 3], cells[2 * len(cells) // 3 :]
    result = cluster(seen, K, seed=seed)
    tool = result.typing_tool(QUESTIONS)
    is_right = tool.assign(unseen[tool.columns])["cluster"] == result.assign(unseen)["cluster"]
    return {
        "questions": len(tool.columns),
        "Stated": tool.accuracy,
        "On new rows": float(is_right.mean()),
        "Guessing": tool.baseline,
    }


def figures(setup: common.Setup) -> str:
    """Return the block's Markdown."""
    tasks = [(path, seed) for path in setup.tables for seed in range(setup.seeds)]
    results = common.run_tasks("typing_tool", measure, tasks, setup.jobs)
    means = pd.DataFrame(results, [Path(path).name for path, _ in tasks]).groupby(level=0, sort=False).mean()
    means.insert(0, "Questions", means.pop("questions").round().astype(int))
    if "bfi" in means.index:
        print(f"bfi: {means.loc['bfi', 'On new rows']:.1%} of new rows, and the target is {BFI_TARGET:.0%}.")
    caption = (
        f"The share of rows that at most {QUESTIONS} questions give their segment, at k = {K}, as the mean of "
        f"{setup.seeds} seeds: as the tool states it, on new rows, and by always guessing the largest segment."
    )
    return common.markdown(caption, means, ".0%")


if __name__ == "__main__":
    common.run_alone(figures, __doc__, ["aca", "cmc", "vote"])
