"""How the costs of reading, rolling up, clustering and writing grow with a table, as ratios of CPU seconds."""

import argparse
import contextlib
import io
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.logs import Shop, planted_log
from benchmarks.planted import Design, designed, income_like, wide_table
from benchmarks.timing import Line, cpu_seconds, python, ratio, show_lines
from mai_core import cli, cluster, read_table
from mai_core.data.logs.guessing import guess_roll_up
from mai_core.data.logs.rolling import rolled_up
from mai_core.export.rows import write_rows
from mai_core.reading.source import read_source

ROWS = 20_000
DESCRIBED = 6
K = 4
OUTPUTS = {
    "--out": "rows.csv",
    "--report": "report.json",
    "--save": "project.mai",
    "--html": "report.html",
    "--profile": "profile.xlsx",
    "--sql": "query.sql",
}
LOG_LINES = 5_000_000
READ = """
import sys, time
from mai_core import InputError, read_table
began = time.process_time()
try:
    read_table(sys.argv[1])
except InputError:
    print("refused")
else:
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


def reading(folder: Path) -> list[Line]:
    book, small, large, line = (folder / name for name in ("book.xlsx", "small.csv", "large.csv", "line.csv"))
    frame = income_like(200_000).iloc[:, :9]
    with book.open("wb") as file:
        write_rows(file, "xlsx", read_table(frame.assign(share=frame["age"].astype(str) + "%")), {})
    income_like(100_000).to_csv(small, index=False)
    income_like(1_000_000).to_csv(large, index=False)
    line.write_bytes(b"12,ab," * 8_500_000)

    def seconds(script: str, path: Path) -> float:
        return float(python("-c", script, path).printed)

    one_line = python("-c", READ, line)
    return [
        ratio("A workbook of 200,000 × 10 ÷ openpyxl's walk over it", seconds(READ, book), seconds(WALK, book), ""),
        ratio("1,000,000 rows of CSV ÷ 100,000", seconds(READ, large), seconds(READ, small), ""),
        ("Peak memory for one line of 51 MB", one_line.printed.strip(), f"{one_line.gigabytes:.2f} GB", "refused"),
    ]


def rolling_up(folder: Path) -> list[Line]:
    path = folder / "log.csv"
    planted_log(Shop(customers=200_000, orders=8.5), 0)[0].iloc[:LOG_LINES].to_csv(path, index=False)
    began = time.process_time()
    log = read_source(path)
    to_read = time.process_time() - began
    to_roll_up = cpu_seconds(lambda: rolled_up(log, guess_roll_up(log, "customer_id")))
    return [ratio(f"Rolling up {LOG_LINES:,} lines ÷ reading them", to_roll_up, to_read, "")]


def columns(folder: Path) -> list[Line]:
    """Time the way from a CSV file to its clusters, verdict and report."""

    def seconds(rows: int, width: int) -> float:
        path = folder / "wide.csv"
        wide_table(rows, width, seed=1).to_csv(path, index=False)
        return cpu_seconds(lambda: cluster(path, label="label", device="cpu").to_html(folder / "report.html"))

    seconds(40, 4)  # so that imports are not timed
    return [ratio("600 × 180 ÷ 600 × 18", seconds(600, 180), seconds(600, 18), "≤ 3×")]


def _every_output(folder: Path, rows: int = ROWS, described: int = DESCRIBED, k: int = K) -> float:
    """Time one command that writes every output, for 24 clustered columns beside the described ones."""
    frame = designed(Design(K, rows, amounts=14, kinds=10, apart=4), 0)[0].frame.round(3)
    rng = np.random.default_rng(0)
    extras = {f"extra {at}": rng.integers(5 if at % 2 else 1_000, size=rows) for at in range(described)}
    frame.assign(**extras).to_csv(folder / "table.csv", index=False)
    files = [f"{flag}={folder / file}" for flag, file in OUTPUTS.items()]
    command = ["cluster", str(folder / "table.csv"), f"-k{k}", "--describe", ",".join(extras), "--confidence", *files]
    with contextlib.redirect_stdout(io.StringIO()):
        return cpu_seconds(partial(cli.main, command))


def outputs(folder: Path) -> list[Line]:
    _every_output(folder, rows=100)  # so that imports are not timed
    usual = _every_output(folder)
    return [
        ratio(f"Every output, with ten times the {what}", _every_output(folder, **larger), usual, "")
        for what, larger in (
            ("rows", {"rows": 10 * ROWS}),
            ("described columns", {"described": 10 * DESCRIBED}),
            ("clusters", {"k": 10 * K}),
        )
    ]


PARTS = {part.__name__: part for part in (reading, rolling_up, columns, outputs)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        show_lines([line for name in parser.parse_args().only for line in PARTS[name](Path(folder))], "cpu")


if __name__ == "__main__":
    main()
