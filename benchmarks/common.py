"""What the benchmarks share: their options, resumable results and Markdown tables."""

import argparse
import hashlib
import json
import multiprocessing
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from mai_core.clustering.algorithms.kmeans import kmeans
from mai_core.clustering.base import Grouping
from mai_core.data.dataset import Dataset
from mai_core.data.samples import SAMPLE_FOLDER, load_sample, manifest
from mai_core.evaluation.scores import agreement, ami
from mai_core.pipeline.pipeline import Pipeline
from mai_core.pipeline.settings import Settings
from mai_core.result.stages import segment

ROOT = Path(__file__).resolve().parent.parent
PAPER_7 = ["echo", "hepatitis", "heart", "aca", "crx", "cmc", "income"]
# The sets of tables, by title. But for the paper's, each is a subfolder of `--sets`.
HELD_BACK, FURTHER, PAPER, TUNING = "Held-back 28", "Further 26", "Paper 7", "Tuning 18"
CATEGORICAL, TEXT, SURVEYS = "Categorical", "Text", "Surveys"
SUBFOLDERS = {
    HELD_BACK: "held-back",
    FURTHER: "further",
    TUNING: "tuning",
    CATEGORICAL: "categorical",
    TEXT: "text",
    SURVEYS: "surveys",
}
RESULTS = ROOT / "benchmarks" / "results"
CORES = os.cpu_count() or 1
Task = tuple[Any, ...]


@dataclass(frozen=True)
class Setup:
    """What a benchmark is run on. A table is named by the path of its CSV file, without the suffix."""

    sets: dict[str, list[str]]  # tables, by the title of their set
    seeds: int = 3
    jobs: int = CORES

    @property
    def tables(self) -> list[str]:
        return [path for paths in self.sets.values() for path in paths]


def parser(description: str | None, tables: list[str] | None = None) -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=description)
    options.add_argument("--jobs", type=int, default=CORES, help="processes, each with one thread")
    options.add_argument("--seeds", type=int, default=3)
    if tables:
        options.add_argument("--data", type=Path, help="a folder of CSV files with a manifest.json, like sample_data")
        options.add_argument("--tables", nargs="+", help="only these")
        options.set_defaults(usual_tables=tables)
    return options


def tables_in(folder: Path, names: list[str] | None = None) -> list[str]:
    """Return the named tables of a folder. By default they are those with a label, or all if it has no manifest."""
    if not names and (folder / "manifest.json").exists():
        names = sorted(name for name, entry in manifest(folder).items() if "label" in entry)
    return [str(folder.resolve() / name) for name in names or sorted(path.stem for path in folder.glob("*.csv"))]


def table_paths(options: argparse.Namespace) -> list[str]:
    if options.data:
        return tables_in(options.data, options.tables)
    return tables_in(SAMPLE_FOLDER, options.tables or options.usual_tables)


def run_alone(figures: Callable[[Setup], str], description: str | None, tables: list[str] | None = None) -> None:
    """Print a benchmark's figures for the command line's options. `tables` are the samples that it takes by default."""
    options = parser(description, tables).parse_args()
    sets = {options.data.name if options.data else "Samples": table_paths(options)} if tables else {}
    print("\n" + figures(Setup(sets, options.seeds, options.jobs)))


@lru_cache(maxsize=2)
def load(path: str) -> Dataset:
    return load_sample(Path(path).name, Path(path).parent)


def truth(dataset: Dataset) -> tuple[np.ndarray, int]:
    """Each row's class, and the k of the protocol: the number of classes."""
    assert dataset.classes
    return dataset.classes[0], len(dataset.classes[1])


def protocol(dataset: Dataset, vectors: np.ndarray, seed: int, k: int | None = None) -> np.ndarray:
    """k-means on the whole vectors of all rows, best of 10 starts."""
    return kmeans(vectors, k or truth(dataset)[1], seed).labels_


def product_path(dataset: Dataset, seed: int, k: int | None = None, **settings: Any) -> np.ndarray:
    """The clusters that a user gets from MAI-F, by default at the protocol's k."""
    pipeline = Pipeline(
        "mai-f", Settings(device="cpu", random_state=seed, **settings), Grouping(k=k or truth(dataset)[1])
    )
    return segment(dataset, pipeline).labels


def over_seeds(dataset: Dataset, cluster: Callable[[int], np.ndarray], seeds: int) -> dict[str, float]:
    """Mean AMI, and mean ARI between every two seeds' clusters."""
    found = [cluster(seed) for seed in range(seeds)]
    pairs = [agreement(one, other) for at, one in enumerate(found) for other in found[:at]]
    scores = [ami(truth(dataset)[0], labels) for labels in found]
    return {"ami": float(np.mean(scores)), "seed_ari": float(np.mean(pairs)) if pairs else np.nan}


def _code_digest() -> str:
    sources = sorted([*(ROOT / "mai_core").rglob("*.py"), *(ROOT / "benchmarks").glob("*.py")])
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:8]


def _keyed(measure: Callable[..., dict[str, Any]], task: Task) -> dict[str, Any]:
    return {"task": task, "result": measure(*task)}


def run_tasks(
    name: str, measure: Callable[..., dict[str, Any]], tasks: Iterable[Task], jobs: int
) -> list[dict[str, Any]]:
    """`measure(*task)` for each task. Results are logged as they come, so a rerun of the same code resumes."""
    tasks, log = list(tasks), RESULTS / f"{name}-{_code_digest()}.jsonl"
    log.parent.mkdir(exist_ok=True)
    log.touch()
    lines = (json.loads(line) for line in log.read_text().splitlines() if line.endswith("}}"))
    done = {tuple(line["task"]): line["result"] for line in lines}
    wanted = [task for task in tasks if task not in done]
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with multiprocessing.get_context("spawn").Pool(jobs) as pool, log.open("a") as file:
        for line in tqdm(pool.imap_unordered(partial(_keyed, measure), wanted), total=len(wanted), disable=None):
            done[line["task"]] = line["result"]
            print("\n" + json.dumps(line), end="", file=file, flush=True)
        pool.close()
        pool.join()  # so that the workers clean up before they are ended
    return [done[task] for task in tasks]


def grid(results: list[dict[str, Any]], figure: str, paths: list[str], columns: Iterable[str]) -> pd.DataFrame:
    """One figure of results that were made for each table and then each column."""
    values = np.array([result[figure] for result in results], dtype=float).reshape(len(paths), -1)
    return pd.DataFrame(values, [Path(path).name for path in paths], list(columns))


def markdown(caption: str, table: pd.DataFrame, layout: str = ".3f") -> str:
    def cell(value: Any) -> str:
        return str(value) if not isinstance(value, float) else "–" if np.isnan(value) else format(value, layout)

    rows = [["", *map(str, table.columns)], ["---"] * (table.shape[1] + 1)]
    rows += [[str(name), *map(cell, row)] for name, *row in table.itertuples()]
    return f"{caption}\n\n" + "\n".join(f"| {' | '.join(row)} |" for row in rows)


def show(caption: str, table: pd.DataFrame, layout: str = ".3f") -> None:
    print("\n" + markdown(caption, table, layout), flush=True)
