"""Time what users wait for, as whole processes and in the browser, beside a plain script and an earlier commit."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from playwright.sync_api import Page, expect

from benchmarks.browser import ROOT, chromium, dashboard, go_to, press
from benchmarks.timing import Line, in_turns, seconds, show_lines

SAMPLES = ROOT / "sample_data"
PATIENCE = 600_000  # milliseconds
# Where the first points of the Train page's map are.
MAP = "String(document.querySelector('.st-key-train-map .js-plotly-plot')?._fullData?.[0]?.x?.slice(0, 3))"


def _process(arguments: list[object], code: Path = ROOT, **variables: str) -> float:
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")} | variables
    command = [sys.executable, *map(str, arguments)]
    return seconds(lambda: subprocess.run(command, cwd=code, env=environment, check=True, stdout=subprocess.DEVNULL))


def _cluster(table: str, label: str, folder: Path, device: str) -> list[object]:
    outputs = ["--report", folder / "r.json", "--out", folder / "o.csv"]
    return ["-m", "mai_core", "cluster", SAMPLES / table, "--label", label, "--device", device, *outputs]


@contextmanager
def _busy_cores() -> Iterator[None]:
    with ExitStack() as stack:
        for _ in range(os.cpu_count() or 2):
            spinner = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            stack.callback(spinner.kill)
        yield


def commands(folder: Path, earlier: Path, device: str, turns: int) -> list[Line]:
    income = partial(_process, _cluster("income.csv", "income", folder, device))
    penguins = partial(_process, _cluster("penguins.csv", "species", folder, device))
    script = partial(_process, ["benchmarks/plain_script.py", SAMPLES / "income.csv", "income", folder / "o.csv"])
    for warm_up in (penguins, partial(penguins, earlier)):  # Python compiles a module on its first use
        warm_up()
    lines = [
        in_turns("`mai cluster` on Income ÷ the plain script", income, script, turns, "≤ 1.5×"),
        in_turns("`mai cluster` on penguins ÷ earlier", penguins, partial(penguins, earlier), turns, "≤ 0.5×"),
    ]
    with _busy_cores():
        one_thread = partial(penguins, OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
        return [*lines, in_turns("The same on busy cores ÷ with one thread", penguins, one_thread, turns, "≤ 1.3×")]


def _new_map(page: Page, action: Callable[[], object]) -> float:
    old, began = page.evaluate(MAP), time.perf_counter()
    action()
    page.wait_for_function(f"old => ![old, 'undefined'].includes({MAP})", arg=old, polling=50)
    return time.perf_counter() - began


def _moved_dial(page: Page, must_press_train: bool) -> float:
    def move() -> None:
        page.get_by_role("slider").nth(1).press("ArrowRight")
        if must_press_train:
            press(page, "Train")

    page.wait_for_timeout(3_000)  # a look at the last map
    return _new_map(page, move)


def _sweep(open_penguins: Callable[[], Page]) -> float:
    """As a new visitor, for whom no fit is cached."""
    page = open_penguins()
    go_to(page, "Tune")
    start = page.get_by_role("button", name="Start the sweep")
    expect(start).to_be_enabled(timeout=PATIENCE)
    page.wait_for_timeout(3_000)
    began = time.perf_counter()
    start.click()
    for state in ("visible", "hidden"):
        page.get_by_text(" of 60 models.").first.wait_for(state=state)
    took = time.perf_counter() - began
    page.context.close()
    return took


def pages(folder: Path, earlier: Path, device: str, turns: int) -> list[Line]:
    with (
        chromium() as browser,
        dashboard(folder / "now.log") as (now, _),
        dashboard(folder / "earlier.log", code=earlier) as (before, _),
    ):

        def open_penguins(address: str) -> Page:
            page = browser.new_context(viewport={"width": 1280, "height": 1100}).new_page()
            page.set_default_timeout(PATIENCE)
            page.goto(f"{address}/train")
            _new_map(page, partial(press, page, "Try the penguins sample"))
            return page

        moves = [partial(_moved_dial, open_penguins(address), address == before) for address in (now, before)]
        dial = in_turns("A moved dial to the new map ÷ earlier", moves[0], moves[1], 2 * turns, "≤ 0.5×")
        sweeps = [partial(_sweep, partial(open_penguins, address)) for address in (now, before)]
        return [dial, in_turns("Tune's default sweep ÷ earlier", sweeps[0], sweeps[1], turns // 2 + 1, "≤ 0.33×")]


PARTS = {part.__name__: part for part in (commands, pages)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--earlier", default="9b93c12", help="the commit to compare with")
    parser.add_argument("--device", default="auto", help="for the commands; the pages choose their own")
    parser.add_argument("--turns", type=int, default=5)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        earlier = Path(name) / "earlier"
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, earlier], check=True)
        subprocess.run(["git", "checkout", "--quiet", options.earlier], cwd=earlier, check=True)
        for part in options.only:
            show_lines(PARTS[part](Path(name), earlier, options.device, options.turns), options.device)


if __name__ == "__main__":
    main()
