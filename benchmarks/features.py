"""Time every feature through Python, the command line and the page, on a small, a long and a wide table.

A command is a whole process, from start-up to its file. In Python and on the page, a feature's time is the further
wait for it, once those on its left are done. Each is timed once, so read the table for gaps and not for tenths.
"""

import argparse
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pandas as pd
from playwright.sync_api import Browser, Page

import mai_core
from benchmarks import common
from benchmarks.browser import ROOT, chromium, cluster_as_it_is, dashboard, downloaded, go_to, press, upload
from benchmarks.planted import Design, designed
from benchmarks.timing import mai, seconds
from mai_core.pipeline.registry import PAPER_METHODS
from mai_core.pipeline.verdict import HEADLINES
from mai_core.result.public import Result

SEED = 3_700  # which no tuning has used
TABLES = {
    "small": Design(k=3, rows=300, amounts=4, kinds=2, noise=1, missing=0.02),
    "long": Design(k=5, rows=20_000, amounts=5, kinds=3, noise=1, missing=0.02),
    "wide": Design(k=4, rows=500, amounts=70, kinds=20, noise=5, missing=0.02),
}
# Compare is last, and has one seed, since its page shows that one and goes on with the others in the background.
FEATURES = [
    "cluster",
    "verdict",
    "map of every row",
    "report",
    "workbook",
    "SQL",
    "typing tool",
    "save and load",
    "assign",
    "compare",
]
QUESTIONS = 4
PATIENCE = 180_000  # milliseconds
Steps = dict[str, Callable[[], object]]  # by feature


def write_table(design: Design, path: Path) -> Path:
    """Write a planted table as a CSV file, with its categories as words."""
    frame = designed(design, SEED)[0].frame
    categories = {name: frame[name].map("level {}".format, na_action="ignore") for name in frame if "kind" in name}
    frame.assign(**categories).round(3).to_csv(path, index=False)
    return path


@contextmanager
def in_python(table: Path) -> Iterator[Steps]:
    folder = table.parent
    results: list[Result] = []

    def save_and_load() -> None:
        results[0].save(folder / "python.mai")
        mai_core.load(folder / "python.mai")

    yield {
        "cluster": lambda: results.append(mai_core.cluster(table)),
        "verdict": lambda: results[0].verdict,
        "map of every row": lambda: results[0].map(),
        "report": lambda: results[0].to_html(folder / "python.html"),
        "workbook": lambda: results[0].to_excel(folder / "python.xlsx"),
        "SQL": lambda: results[0].to_sql("rows", min_agreement=0),
        "typing tool": lambda: results[0].typing_tool(QUESTIONS).to_excel(folder / "python-tool.xlsx"),
        "save and load": save_and_load,
        "assign": lambda: results[0].assign(table),
        "compare": lambda: mai_core.compare(table, seeds=1).scores(),
    }


@contextmanager
def on_the_command_line(table: Path) -> Iterator[Steps]:
    """No command only loads a project, so loading is timed as a part of assigning."""
    folder = table.parent
    project = folder / "command.mai"
    rows = ("--out", folder / "command.csv")
    judged = partial(mai, "cluster", table)
    unjudged = partial(judged, "--no-verdict")
    yield {
        "cluster": partial(unjudged, *rows),
        "verdict": partial(judged, *rows),
        "map of every row": partial(unjudged, "--map", *rows),
        "report": partial(judged, "--html", folder / "command.html"),
        "workbook": partial(judged, "--profile", folder / "command.xlsx"),
        "SQL": partial(unjudged, "--sql", folder / "command.sql", "--sql-min-agreement", 0),
        "typing tool": partial(unjudged, "--typing-tool", folder / "command-tool.xlsx", "--questions", QUESTIONS),
        "save and load": partial(unjudged, "--save", project),
        "assign": partial(mai, "assign", project, table, *rows),
        "compare": partial(mai, "compare", table, "--seeds", 1),
    }


class Visit:
    """One visitor's way through the pages. Each method returns once its result is on show, or downloaded."""

    def __init__(self, browser: Browser, address: str, table: Path) -> None:
        self.table = table
        self.rows = len(pd.read_csv(table))
        self.page = self._new_visitor(browser, address)
        self.colleague = self._new_visitor(browser, address)

    @staticmethod
    def _new_visitor(browser: Browser, address: str) -> Page:
        page = browser.new_context(viewport={"width": 1280, "height": 800}).new_page()
        page.set_default_timeout(PATIENCE)
        page.goto(address)
        page.get_by_text("Or start with a sample").wait_for()
        return page

    def cluster(self) -> None:
        upload(self.page, self.table.name, self.table.read_bytes())
        cluster_as_it_is(self.page)
        self.page.get_by_role("textbox", name="Name of cluster 0").wait_for()

    def verdict(self) -> None:
        self.page.locator(".st-key-verdict").get_by_text(re.compile("|".join(HEADLINES.values()))).wait_for()

    def map(self) -> None:
        area = self.page.locator(".st-key-clusters-map .plot:visible").first
        while area.evaluate("area => area.plot?.look?.frame?.placed") != self.rows:
            self.page.wait_for_timeout(50)

    def _hand_over(self, section: str) -> None:
        if not self.page.get_by_role("heading", name="Hand over", exact=True).count():
            go_to(self.page, "Hand over")
        choice = self.page.get_by_role("radio", name=section, exact=True)
        if not choice.is_checked():
            choice.click()

    def file(self, button: str) -> bytes:
        self._hand_over("Files")
        return downloaded(self.page, button)

    def sql(self) -> None:
        self._hand_over("Rules and SQL")
        self.page.get_by_text("The query.", exact=True).wait_for()

    def typing_tool(self) -> None:
        self._hand_over("Typing tool")
        downloaded(self.page, "Scoring workbook")

    def save_and_load(self) -> None:
        upload(self.colleague, "project.mai", self.file("Project"))
        press(self.colleague, "See the clusters")
        self.colleague.get_by_role("textbox", name="Name of cluster 0").wait_for()

    def assign(self) -> None:
        self._hand_over("New rows")
        self.page.get_by_text("Upload more rows").wait_for()
        upload(self.page, "more.csv", self.table.read_bytes())
        downloaded(self.page, "New rows as CSV")

    def compare(self) -> None:
        go_to(self.page, "Compare")
        self.page.locator(".map").get_by_text(re.compile("^CH ")).nth(len(PAPER_METHODS) - 1).wait_for()


@contextmanager
def on_the_page(table: Path) -> Iterator[Steps]:
    """Each table has a server of its own, whose background work cannot slow the next."""
    with chromium() as browser, dashboard(table.parent / "log") as (address, _):
        visit = Visit(browser, address, table)
        yield {
            "cluster": visit.cluster,
            "verdict": visit.verdict,
            "map of every row": visit.map,
            "report": partial(visit.file, "Report"),
            "workbook": partial(visit.file, "Workbook"),
            "SQL": visit.sql,
            "typing tool": visit.typing_tool,
            "save and load": visit.save_and_load,
            "assign": visit.assign,
            "compare": visit.compare,
        }


WAYS = {"python": in_python, "command": on_the_command_line, "page": on_the_page}


def _with_those_needed(features: list[str]) -> list[str]:
    """Return the features in their usual order, with any that must come before them."""
    needed = {"cluster", *features, *(["save and load"] if "assign" in features else [])}
    return [feature for feature in FEATURES if feature in needed]


def timed(tables: list[str], ways: list[str], features: list[str]) -> str:
    mai_core.cluster(ROOT / "sample_data" / "penguins.csv", 2, label="species")  # so that imports are not timed
    lines = {}
    for name in tables:
        with tempfile.TemporaryDirectory() as folder:
            table = write_table(TABLES[name], Path(folder) / f"{name}.csv")
            rows, columns = pd.read_csv(table).shape
            for way in ways:
                line = f"{rows:,} × {columns}: {way}"
                print(f"Timing {line}", file=sys.stderr)
                with WAYS[way](table) as steps:
                    lines[line] = {feature: seconds(steps[feature]) for feature in features}
    return common.markdown(f"Seconds on {common.CORES} cores, by rows × columns:", pd.DataFrame(lines).T, ".1f")


def figures(setup: common.Setup) -> str:
    return timed(list(TABLES), list(WAYS), FEATURES)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=list(WAYS))
    parser.add_argument("--features", nargs="+", choices=FEATURES, default=FEATURES, help="and those that they need")
    options = parser.parse_args()
    print(timed(options.tables, options.ways, _with_those_needed(options.features)))


if __name__ == "__main__":
    main()
