"""Score the default MAI and its peers on a folder of labelled tables (by default, the paper's seven)."""

from functools import partial
from itertools import product
from typing import Any

from benchmarks import common
from benchmarks.peers import PEERS

METHODS: dict[str, Any] = {"MAI-F": common.product_path} | PEERS


def measure(path: str, method: str, seeds: int) -> dict[str, float]:
    dataset = common.load(path)
    # k-prototypes is slow, and its own starts are mostly deterministic, so it gets one seed.
    return common.over_seeds(dataset, partial(METHODS[method], dataset), 1 if method == "k-prototypes" else seeds)


def main() -> None:
    parser = common.parser(__doc__, common.PAPER_7)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    options = parser.parse_args()
    paths, methods = common.table_paths(options), ["MAI-F", *options.peers]
    results = common.run_tasks("quality", measure, product(paths, methods, [options.seeds]), options.jobs)
    table = common.grid(results, "ami", paths, methods)
    table["MAI-F's ARI between seeds"] = common.grid(results, "seed_ari", paths, methods)["MAI-F"]
    table.loc["**mean**"] = table.mean()
    common.show(f"AMI, mean of {options.seeds} seeds", table)


if __name__ == "__main__":
    main()
