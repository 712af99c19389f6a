"""Time the whole answer of `mai cluster` beside a plain k-means script, as whole processes that run in turns."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import common
from benchmarks.timing import mai, python
from mai_core.data.samples import SAMPLE_FOLDER, manifest

TABLES = {"penguins": "≤ 2×", "income": "≤ 0.8×"}  # with the target for the ratio
TURNS = 5


def whole_answer(sample: str, *flags: str, **variables: str) -> float:
    """Return the seconds to a sample's clusters at the advised k, with their names, profiles and verdict."""
    with tempfile.TemporaryDirectory() as folder:
        table = (SAMPLE_FOLDER / f"{sample}.csv", "--label", manifest()[sample]["label"])
        outputs = ("--report", Path(folder, "report.json"), "--out", Path(folder, "rows.csv"))
        return mai("cluster", *table, *outputs, *flags, **variables).seconds


def plain_script(sample: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        table = (SAMPLE_FOLDER / f"{sample}.csv", manifest()[sample]["label"])
        return python("benchmarks/plain_script.py", *table, Path(folder, "rows.csv")).seconds


def figures(setup: common.Setup) -> str:
    whole_answer("penguins")  # Python compiles a module on its first use
    lines = {}
    for sample, target in TABLES.items():
        pairs = np.array([(whole_answer(sample), plain_script(sample)) for _ in range(TURNS)])
        ours, plain = np.median(pairs, axis=0)
        ratios = pairs[:, 0] / pairs[:, 1]
        lines[sample] = {
            "Rows": f"{len(pd.read_csv(SAMPLE_FOLDER / f'{sample}.csv')):,}",
            "`mai cluster`": f"{ours:.1f} s",
            "Plain script": f"{plain:.1f} s",
            "Ratio": f"{np.median(ratios):.2f} ({ratios.min():.2f} to {ratios.max():.2f})",
        }
        print(f"Target for {sample}: {target}")
    caption = f"Medians of {TURNS} turns on {common.CORES} cores, with the range of the ratio:"
    return common.markdown(caption, pd.DataFrame(lines).T)


if __name__ == "__main__":
    common.run_alone(figures, __doc__)
