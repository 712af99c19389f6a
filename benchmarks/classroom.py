"""Ten browser visitors share one server, round after round. Each must get its own result, and memory must level off."""

import argparse
import tempfile
import time
from pathlib import Path

import pandas as pd
import psutil

from benchmarks import common
from benchmarks.browser import choose, chromium, dashboard, press, upload
from mai_core.data.samples import load_sample

PATIENCE = 300_000  # ms
SETTLED_ROUND = 5  # the last round's memory is set against this one's


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=10)
    parser.add_argument("--rounds", type=int, default=8)
    options = parser.parse_args()
    cells, lines = load_sample("crx").table.cells, {}
    memory = []
    with (
        tempfile.TemporaryDirectory() as folder,
        dashboard(Path(folder) / "log") as (address, pid),
        chromium() as browser,
    ):
        pages = [
            browser.new_context(viewport={"width": 1280, "height": 600}).new_page() for _ in range(options.visitors)
        ]
        for number in range(options.rounds):
            began = time.perf_counter()
            # Each table has its own label column, whose name appears in the title of the finished map.
            marks = [f"visitor{visitor}round{number}" for visitor in range(len(pages))]
            for page, mark in zip(pages, marks, strict=True):
                page.set_default_timeout(PATIENCE)
                page.goto(address)
                upload(page, f"{mark}.csv", cells.rename(columns={"approved": mark}).to_csv(index=False).encode())
                page.get_by_role("heading", name=mark).wait_for()
                choose(page, f"Role of {mark}", "Label")
                page.get_by_text(f"scored against {mark}").wait_for()
            for page in pages:
                press(page, "Watch it train")
            for page, mark in zip(pages, marks, strict=True):
                page.get_by_text(f"The same map by {mark}").wait_for()
            own = sum(
                [mark for mark in marks if mark in page.content()] == [marks[at]] for at, page in enumerate(pages)
            )
            megabytes = psutil.Process(pid).memory_info().rss / 1e6
            memory.append(megabytes)
            print(f"Round {number + 1}: {megabytes:.0f} MB", flush=True)
            lines[f"round {number + 1}"] = (
                f"{own} of {len(pages)}",
                f"{time.perf_counter() - began:.0f} s",
                f"{megabytes:.0f} MB",
            )
    common.show("Upload, train and map", pd.DataFrame(lines, ["Saw only their own result", "Time", "Server memory"]).T)
    if options.rounds > SETTLED_ROUND:
        growth = memory[-1] / memory[SETTLED_ROUND - 1]
        print(f"\nMemory after round {options.rounds} ÷ after round {SETTLED_ROUND}: {growth:.2f}× (target ≤ 1.1×)")


if __name__ == "__main__":
    main()
