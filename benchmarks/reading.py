"""What reading costs: a large workbook against openpyxl, ten times the rows, and a file that is one long line."""

import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil

from benchmarks import common
from benchmarks.speed import income_like
from mai_core import read_table
from mai_core.export.rows import write_rows

READ = """
import sys, time
from mai_core import InputError, read_table
began = time.process_time()
try:
    read_table(sys.argv[1])
except InputError:
    print("refused", end=" ")
print(time.process_time() - began)
"""
# The least that a reader on openpyxl must do to learn each cell's value and number format.
WALK = """
import sys, time, openpyxl
began = time.process_time()
for row in openpyxl.load_workbook(sys.argv[1], read_only=True, data_only=True).active.iter_rows():
    [(cell.value, cell.number_format) for cell in row]
print(time.process_time() - began)
"""


def cost(script: str, path: Path, refused: bool = False) -> tuple[float, float]:
    """CPU seconds and peak megabytes, in a process of its own."""
    with tempfile.TemporaryFile("w+") as output:
        process, peak = psutil.Popen([sys.executable, "-c", script, path], cwd=common.ROOT, stdout=output), 0
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
        output.seek(0)
        *words, seconds = output.read().split()
    if bool(words) != refused:
        raise RuntimeError(f"{path.name} was {'not ' * refused}refused")
    return float(seconds), peak / 1e6


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        book, small, large, line = (Path(name) / file for file in ("book.xlsx", "small.csv", "large.csv", "line.csv"))
        frame = income_like(200_000).iloc[:, :9]
        with book.open("wb") as file:
            write_rows(file, "xlsx", read_table(frame.assign(share=frame["age"].astype(str) + "%")), {})
        income_like(100_000).to_csv(small, index=False)
        income_like(1_000_000).to_csv(large, index=False)
        line.write_bytes(b"12,ab," * 8_500_000)
        costs = {
            "200,000 × 10 workbook, one column in percent": cost(READ, book),
            "openpyxl's walk over its cells": cost(WALK, book),
            "100,000 rows of CSV": cost(READ, small),
            "1,000,000 rows of CSV": cost(READ, large),
            "One line of 51 MB, refused": cost(READ, line, refused=True),
        }
    table = pd.DataFrame(costs, ["CPU seconds", "Peak MB"]).T
    common.show("Reading", table, ".1f")
    seconds = table["CPU seconds"].tolist()
    print(f"\nopenpyxl ÷ ours: {seconds[1] / seconds[0]:.1f}×. Ten times the rows: {seconds[3] / seconds[2]:.1f}×.")


if __name__ == "__main__":
    main()
