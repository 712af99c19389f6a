"""The time and peak memory of the whole answer of `mai cluster` on long and wide tables, free text and a log."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import common
from benchmarks.logs import Shop, planted_log
from benchmarks.planted import income_like, wide_table
from benchmarks.text import invented_texts
from benchmarks.timing import Finished, Line, mai, ratio, show_lines
from mai_core.reading.limits import MAX_COLUMNS

ROWS = 1_000_000
WIDE_ROWS = 500
WORDS = 29  # about 200 characters
CUSTOMERS = 40_000  # who buy on a little over a million lines
TENTH, MILLION = f"{ROWS // 10:,} rows", f"{ROWS:,} rows"
WITH_TEXT = f"{TENTH}, with a text of 200 characters"
WITH_MAP = f"{MILLION}, with the map of every row"


def _answers(frame: pd.DataFrame, flags: dict[str, str]) -> dict[str, Finished]:
    """Write the table to a CSV file, and cluster it once with each set of flags."""
    with tempfile.TemporaryDirectory() as folder:
        table, rows = Path(folder, "table.csv"), Path(folder, "rows.csv")
        frame.to_csv(table, index=False)
        return {title: mai("cluster", table, "--out", rows, *each.split()) for title, each in flags.items()}


def _with_text(frame: pd.DataFrame) -> pd.DataFrame:
    topics = pd.factorize(frame["income"])[0]
    return frame.assign(remark=invented_texts(np.random.default_rng(0), topics, 0.2, WORDS))


def _against_targets(costs: dict[str, Finished]) -> list[Line]:
    seconds = {title: cost.seconds for title, cost in costs.items()}
    return [
        ratio("Ten times the rows", seconds[MILLION], seconds[TENTH], "≤ 10×"),
        ratio("With a text ÷ without", seconds[WITH_TEXT], seconds[TENTH], "≤ 2×"),
        ratio("With the map ÷ without", seconds[WITH_MAP], seconds[MILLION], "≤ 2×"),
        ("The highest peak of memory", "", f"{max(cost.gigabytes for cost in costs.values()):.2f} GB", "≤ 2 GB"),
    ]


def figures(setup: common.Setup) -> str:
    label = "--label income"
    log = planted_log(Shop(customers=CUSTOMERS), 0)[0].iloc[:ROWS]
    wide = wide_table(WIDE_ROWS, MAX_COLUMNS - 1, seed=1)  # the label is one more
    costs = {
        **_answers(income_like(ROWS // 10), {TENTH: label}),
        **_answers(_with_text(income_like(ROWS // 10)), {WITH_TEXT: f"{label} --text remark"}),
        **_answers(income_like(ROWS), {MILLION: label, WITH_MAP: f"{label} --map"}),
        **_answers(log, {f"A log of {len(log):,} lines": "--per customer_id"}),
        **_answers(wide, {f"{WIDE_ROWS} rows of {MAX_COLUMNS:,} columns": "--label label"}),
    }
    show_lines(_against_targets(costs), "auto")
    lines = {title: (f"{cost.seconds:.0f} s", f"{cost.gigabytes:.2f} GB") for title, cost in costs.items()}
    return common.markdown(f"One run each, on {common.CORES} cores:", pd.DataFrame(lines, ["Time", "Peak memory"]).T)


if __name__ == "__main__":
    common.run_alone(figures, __doc__)
