"""How often a model alone places a row otherwise than its project: `python -m benchmarks.model_alone`.

Each sample is clustered on two thirds of its rows, and both then assign the other third.
"""

import tempfile
import time
import warnings
from pathlib import Path

import pandas as pd

from benchmarks import common
from mai_core import cluster, load, read_table

TABLES = ("aca", "cmc", "mpg", "hepatitis", "vote", "income")  # none was used to choose the network's settings
WAYS = {"MAI-F": {}, "MAI-F, Ward": {"algorithm": "ward"}, "Gower": {"method": "gower"}}
K = 4


def measure(table: str, keywords: dict[str, str], path: Path) -> dict[str, float]:
    frame = read_table(common.ROOT / "sample_data" / f"{table}.csv").frame.sample(frac=1, random_state=7)
    seen, unseen = frame[: 2 * len(frame) // 3], frame[2 * len(frame) // 3 :]
    result = cluster(seen, K, **keywords)
    assert result.verdict  # worked out first, so that only the saving is timed
    began = time.process_time()
    result.save(path, without_rows=True)
    seconds = time.process_time() - began
    model = load(path)
    return {
        "own rows": (model.assign(seen)["cluster"] != result.labels).mean(),
        "new rows": (model.assign(unseen)["cluster"] != result.assign(unseen)["cluster"]).mean(),
        "CPU seconds": seconds,
    }


def main() -> None:
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.mai"
        figures = {(way, table): measure(table, WAYS[way], path) for way in WAYS for table in TABLES}
    print(pd.DataFrame(figures).T.groupby(level=0, sort=False).agg(["mean", "max"]).round(3))


if __name__ == "__main__":
    main()
