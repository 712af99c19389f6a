"""How often a query gives a row its cluster: as it states, and when SQLite runs it on rows that were kept back."""

import sqlite3
import warnings
from contextlib import closing
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

import mai_core
from benchmarks import common
from mai_core.data.samples import SAMPLE_FOLDER, manifest
from mai_core.explain.rules.scores import MIN_AGREEMENT, Scores
from mai_core.explain.rules.tree import default_tree

KS = (3, 6)
KEPT_BACK = 0.2
MIN_ROWS = 200


def agreement(path: str, label: str, k: int, seed: int) -> dict[str, float]:
    cells = pd.read_csv(path, dtype=str, keep_default_na=False, sep=None, engine="python")
    is_new = np.random.default_rng(seed).random(len(cells)) < KEPT_BACK
    old, new = (cells[rows].to_csv(index=False).encode() for rows in (~is_new, is_new))
    with warnings.catch_warnings(action="ignore"):
        result = mai_core.cluster(old, k, ignore=[label] if label else [], random_state=seed)
        clusters = result.assign(new)["cluster"].to_numpy()
    with closing(sqlite3.connect(":memory:")) as database:
        cells[is_new].to_sql("t", database, index=False)
        by_query = pd.read_sql(result.to_sql("t", min_agreement=0), database).iloc[:, -1].to_numpy()
    answer = result._stages  # noqa: SLF001
    rules = answer.query_rules.get()
    return {
        "Suggested tree": default_tree(answer.trees.get()).agreement,
        "Stated": rules.agreement,
        "New rows": float(np.mean(by_query == clusters)),
        "By scores": float(isinstance(rules, Scores)),
        "Refused": float(rules.agreement < MIN_AGREEMENT),
    }


def main() -> None:
    options = common.parser(__doc__, ["penguins", "heart", "aca", "crx", "cmc", "income"]).parse_args()
    folder = options.data or SAMPLE_FOLDER
    entries = manifest(folder) if (folder / "manifest.json").exists() else {}
    names = options.tables or (
        sorted(path.stem for path in folder.glob("*.csv")) if options.data else options.usual_tables
    )
    paths = [path for name in names if len((path := folder / f"{name}.csv").read_bytes().splitlines()) > MIN_ROWS]
    tasks = [
        (str(path), entries.get(path.stem, {}).get("label", ""), k, seed)
        for path, k, seed in product(paths, KS, range(options.seeds))
    ]
    results = pd.DataFrame(common.run_tasks("sql", agreement, tasks, options.jobs))
    by_table = results.groupby([f"{Path(path).stem}, k = {k}" for path, _, k, _ in tasks], sort=False).mean()
    by_table.loc["Mean"] = results.mean()
    by_table.loc["Mean of those not refused"] = results[results["Refused"] == 0].mean()
    common.show("Agreement of the query with the model", by_table)


if __name__ == "__main__":
    main()
