"""Measure the published figures, and write each benchmark's into the block of its name."""

import argparse
import importlib
import time
import traceback
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

from benchmarks import blocks, common
from benchmarks.common import CATEGORICAL, FURTHER, HELD_BACK, PAPER, SURVEYS, TEXT, TUNING
from mai_core.data.samples import SAMPLE_FOLDER


@dataclass(frozen=True)
class Published:
    """The settings with which a benchmark's figures are published."""

    sets: tuple[str, ...] = ()
    seeds: int = 3


# By module. Each has a function `figures`, which takes a `Setup` and returns Markdown.
BENCHMARKS = {
    "quality": Published((HELD_BACK, FURTHER, PAPER, TUNING), seeds=6),
    "centres": Published((HELD_BACK, PAPER), seeds=1),
    "ablation": Published((FURTHER,), seeds=2),
    "paper": Published((PAPER,)),
    "verdicts": Published(),
    "continuum": Published(),
    "awkward_tables": Published(),
    "awkward_columns": Published(),
    "text": Published((TEXT,)),
    "logs": Published(),
    "teaching": Published((HELD_BACK, FURTHER, PAPER), seeds=2),
    "typing_tool": Published((SURVEYS,)),
    "categories": Published((CATEGORICAL,), seeds=6),
    "maps": Published(seeds=1),
    # These three are timed, and need an idle machine.
    "waiting": Published(),
    "features": Published(),
    "large": Published(),
    "headline": Published(),  # last, since it quotes the others' blocks
}


def _figures(name: str, setup: common.Setup) -> str:
    return importlib.import_module(f"benchmarks.{name}").figures(setup)


def measured(name: str, setup: common.Setup) -> str:
    """Run a benchmark in a process of its own, so that its memory and its limits on threads do not reach the next."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_figures, name, setup).result()


def sets_in(folder: Path | None) -> dict[str, list[str]]:
    """Return the tables of each set that is at hand."""
    sets = {PAPER: common.tables_in(SAMPLE_FOLDER, common.PAPER_7)}
    for title, subfolder in common.SUBFOLDERS.items():
        if folder and (tables := common.tables_in(folder / subfolder)):
            sets[title] = tables
    return sets


def publish(name: str, sets: dict[str, list[str]], documents: Sequence[Path]) -> str:
    """Rewrite one block, and say how that went. A block stays as it is unless its benchmark finishes."""
    published = BENCHMARKS[name]
    if lacking := [f"{common.SUBFOLDERS[title]}/" for title in published.sets if title not in sets]:
        return f"skipped, since --sets has no {', '.join(lacking)}"
    began = time.perf_counter()
    try:
        blocks.read(name, documents)  # so that a missing block is found before the long wait
        text = measured(name, common.Setup({title: sets[title] for title in published.sets}, published.seeds))
        print(f"\n{text}", flush=True)
        blocks.write(name, text, documents)
    except Exception as error:  # the other benchmarks are still worth having
        traceback.print_exc()
        return f"failed: {error!r}"
    return f"written, in {time.perf_counter() - began:.0f} s"


def main(arguments: Sequence[str] | None = None, documents: Sequence[Path] = blocks.DOCUMENTS) -> int:
    """Return the exit status: 1 unless every block that was asked for has been written."""
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"only these, of: {', '.join(BENCHMARKS)}")
    subfolders = ", ".join(common.SUBFOLDERS.values())
    parser.add_argument("--sets", type=Path, metavar="FOLDER", help=f"a folder with the subfolders {subfolders}")
    options = parser.parse_args(arguments)
    if unknown := [name for name in options.names if name not in BENCHMARKS]:
        parser.error(f"no figures are published for {', '.join(unknown)}. Choose from {', '.join(BENCHMARKS)}.")

    sets = sets_in(options.sets)
    asked = {*(options.names or BENCHMARKS), "headline"}  # it must never disagree with what it quotes
    outcomes = {}
    for name in filter(asked.__contains__, BENCHMARKS):
        print(f"\n## {name}", flush=True)
        outcomes[name] = publish(name, sets, documents)
    print("\n" + "\n".join(f"{name}: {outcome}" for name, outcome in outcomes.items()))
    return 0 if all(outcome.startswith("written") for outcome in outcomes.values()) else 1
