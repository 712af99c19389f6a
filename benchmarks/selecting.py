"""How long a selection on the map takes to come back, in headless Chromium.

    python -m benchmarks.selecting [--rows 32561 1000000] [--alone]

The clock runs from the release of the lasso until the map has painted the marks and the page shows the new count.
The page is Clusters, on a table like Income, once every row has its place. With --alone it has only the map.
"""

import argparse
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from playwright.sync_api import Page

from benchmarks.browser import ROOT, chromium, cluster_as_it_is, dashboard
from benchmarks.planted import income_like

TARGETS = {32_561: 1.0, 1_000_000: 3.0}  # seconds, by rows
REPEATS = 5
PATIENCE = 600_000  # milliseconds
STRIPS = [(0.02, 0.5), (0.5, 0.98)]
WATCH_SELECTION = r"""({ plot }) => {
    const count = () => document.body.textContent.match(/[\d,]+ (rows? )?selected/)?.[0];
    const [marksBefore, countBefore] = [plot.panel.arrays.marked, count()];
    window.isBack = () => plot.panel.arrays.marked !== marksBefore && !plot.isStale && count() !== countBefore;
}"""


@contextmanager
def map_server(log: Path) -> Iterator[str]:
    """Serve `map_app.py` on a free loopback port with the dashboard's settings, and yield its address."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "streamlit", "run", "benchmarks/map_app.py", f"--server.port={port}"]
    environment = os.environ | {"PYTHONPATH": str(ROOT), "STREAMLIT_SERVER_HEADLESS": "true"}
    with (
        log.open("a") as output,
        subprocess.Popen(command, cwd=ROOT, env=environment, stdout=output, stderr=output) as server,
    ):
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


@contextmanager
def clusters_page(page: Page, rows: int, folder: Path) -> Iterator[None]:
    path = folder / "table.parquet"
    income_like(rows).drop(columns="income").to_parquet(path)
    with dashboard(folder / "log") as (address, _):
        page.goto(address)
        page.locator("input[type=file]").set_input_files(path)
        cluster_as_it_is(page)
        yield


@contextmanager
def map_alone(page: Page, rows: int, folder: Path) -> Iterator[None]:
    with map_server(folder / "log") as address:
        page.goto(f"{address}/?rows={rows}")
        yield


def timed_lasso(page: Page, left: float, right: float) -> float:
    """Lasso an upright strip of the map, between shares of its width, and return the seconds until it is back."""
    area = page.locator('.map .plot[data-state="still"]').first
    area.scroll_into_view_if_needed()
    bounds = area.bounding_box()
    assert bounds
    area.evaluate(WATCH_SELECTION)
    for number, (across, down) in enumerate([(left, 0.95), (right, 0.95), (right, 0.02), (left, 0.02)]):
        page.mouse.move(bounds["x"] + across * bounds["width"], bounds["y"] + down * bounds["height"], steps=10)
        if not number:
            page.mouse.down()
    start = time.perf_counter()
    page.mouse.up()
    page.wait_for_function("() => isBack()")
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=list(TARGETS), choices=list(TARGETS))
    parser.add_argument("--alone", action="store_true", help="time the map on a page that has nothing else")
    options = parser.parse_args()
    for rows in options.rows:
        with tempfile.TemporaryDirectory() as folder, chromium() as browser:
            page = browser.new_page(viewport={"width": 1280, "height": 800})
            page.set_default_timeout(PATIENCE)
            with (map_alone if options.alone else clusters_page)(page, rows, Path(folder)):
                page.get_by_role("img", name=f"Map: {rows:,} rows").wait_for()
                seconds = [timed_lasso(page, *STRIPS[turn % 2]) for turn in range(REPEATS)]
        each = ", ".join(f"{taken:.2f}" for taken in seconds)
        print(f"{rows:,} rows: median {median(seconds):.2f} s ({each}); target {TARGETS[rows]} s")


if __name__ == "__main__":
    main()
