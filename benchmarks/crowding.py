"""How long a penguins result takes while two other visitors keep the server busy, against an idle server.

It drives the dashboard's workspaces without browsers, which would take the same cores.
"""

import argparse
import statistics
import time
from collections.abc import Callable

import pandas as pd

from benchmarks import common
from benchmarks.planted import income_like
from benchmarks.speed import finish
from mai_core.pipeline.registry import vector_methods
from mai_core.workspace.scheduler import Scheduler
from mai_core.workspace.server.tab import Tab
from mai_core.workspace.server.visitor import Visitor
from mai_core.workspace.state.loading import Upload
from mai_core.workspace.workspace import Workspace

HEAD_START = 3  # seconds for which the others have been at work


def penguins_result(scheduler: Scheduler) -> tuple[float, float]:
    """Seconds from "Cluster it" to the map, and to the verdict."""
    began = time.perf_counter()
    ws = Tab(Visitor(scheduler)).open_sample("penguins")
    ws.training.start()
    assert ws.history.training
    finish(ws.history.training)
    analysis = ws.analysis()
    drawn = analysis.map("mai-f")
    finish(analysis.settled())
    finish(analysis.partition("mai-f"))
    finish(drawn)
    mapped = time.perf_counter() - began
    finish(analysis.profiles())
    finish(analysis.verdict())
    return mapped, time.perf_counter() - began


def sweeping(ws: Workspace) -> None:
    ws.training.start_sweep(3, "tau", "lam", 5)


def comparing(ws: Workspace) -> None:
    ws.set_grouping(k=4)
    ws.training.start()
    assert ws.history.training
    finish(ws.history.training)
    analysis = ws.analysis()
    analysis.segmentation()
    for method in vector_methods():
        analysis.map(method)
        analysis.standing(method)


def training_long(ws: Workspace) -> None:
    ws.decisions.set_settings(steps=100_000)
    ws.training.start()


def beside(scheduler: Scheduler, upload: Upload, work: Callable[[Workspace], None]) -> tuple[float, float]:
    tabs = [Tab(Visitor(scheduler)) for _ in range(2)]
    for tab in tabs:
        tab.open_upload(upload)
        assert tab.attempt
        finish(tab.attempt[1])
        tab.catch_up()
        assert tab.workspace
        work(tab.workspace)
    time.sleep(HEAD_START)
    seconds = penguins_result(scheduler)
    if not {tab.visitor.owner for tab in tabs} <= {job.owner for job in scheduler.unfinished()}:
        raise RuntimeError("Another visitor finished early, so the server was not busy throughout")
    for job in scheduler.unfinished():
        job.cancel()
    for job in scheduler.unfinished():
        job.wait(60)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    repeats = parser.parse_args().repeats
    scheduler, lines = Scheduler(), {}
    upload = Upload("large.csv", income_like(200_000).to_csv(index=False).encode())
    penguins_result(scheduler)  # imports are nobody's time
    for title, work in {"Sweeps": sweeping, "Compare": comparing, "100,000 steps": training_long}.items():
        pairs = [(penguins_result(scheduler), beside(scheduler, upload, work)) for _ in range(repeats)]
        ratios = [[busy[at] / idle[at] for idle, busy in pairs] for at in (0, 1)]
        lines[title] = [f"{statistics.median(each):.2f}× ({min(each):.2f} to {max(each):.2f})" for each in ratios]
    table = pd.DataFrame(lines, ["To the map", "To the verdict"]).T
    common.show("Penguins beside two visitors with 200,000 rows each ÷ alone (target: at most 3×)", table)


if __name__ == "__main__":
    main()
