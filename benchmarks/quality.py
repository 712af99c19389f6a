"""Score the default MAI and its peers against the known classes of labelled tables."""

from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from benchmarks import common, peers
from mai_core.pipeline.pipeline import Pipeline
from mai_core.pipeline.settings import Settings
from mai_core.result.stages import segment

PEERS = ["one-hot k-means", "FAMD", "k-prototypes", "latent class"]
ADVISED = "MAI at the advised k"
METHODS = ["MAI", *PEERS, ADVISED]
MAX_SEEDS = {"k-prototypes": 1, "latent class": 3, ADVISED: 1}  # these are slow
TIE = 0.005  # of AMI


def clusters(path: str, method: str, seed: int) -> np.ndarray:
    if method == "k-prototypes":
        return peers.remembered(peers.k_prototypes, path, seed, starts=3)
    if method == "latent class":
        return peers.remembered(peers.latent_class, path, seed, starts=5)
    if method == ADVISED:
        return segment(common.load(path), Pipeline(settings=Settings(device="cpu", random_state=seed))).labels
    at_true_k: dict[str, Any] = {"MAI": common.product_path, "one-hot k-means": peers.standardised, "FAMD": peers.famd}
    return at_true_k[method](common.load(path), seed)


def measure(path: str, method: str, seeds: int) -> dict[str, float]:
    seeds = min(seeds, MAX_SEEDS.get(method, seeds))
    return common.over_seeds(common.load(path), partial(clusters, path, method), seeds)


def against_best_peer(scores: pd.DataFrame) -> dict[str, Any]:
    """Compare MAI, table by table, with the peer that has the best mean. `scores` has a column for each method."""
    peer = scores[PEERS].mean().idxmax()
    lead = scores["MAI"] - scores[peer]
    return {
        "Best peer": peer,
        "Difference": f"{lead.mean():+z.3f}",
        "Standard error": lead.sem(),
        "Wins": int((lead > TIE).sum()),
        "Losses": int((lead < -TIE).sum()),
        "Best table": f"{lead.idxmax()} {lead.max():+z.2f}",
        "Worst table": f"{lead.idxmin()} {lead.min():+z.2f}",
        "Losses to any peer": int((scores[PEERS].max(axis=1) - scores["MAI"] > TIE).sum()),
    }


def summary(scores_by_set: dict[str, pd.DataFrame], seeds: int) -> str:
    means = pd.DataFrame({title: scores.mean() for title, scores in scores_by_set.items()}).T
    against = pd.DataFrame({title: against_best_peer(scores) for title, scores in scores_by_set.items()}).T
    fewer = ", ".join(f"{method} {most}" for method, most in MAX_SEEDS.items() if most < seeds)
    return "\n\n".join(
        [
            common.markdown(f"Mean AMI over {seeds} seeds{f' ({fewer})' if fewer else ''}:", means),
            common.markdown(f"MAI against the peer with the best mean. A difference within {TIE} is a tie.", against),
        ]
    )


def figures(setup: common.Setup) -> str:
    scores_by_set = {}
    for title, paths in setup.sets.items():
        results = common.run_tasks("quality", measure, product(paths, METHODS, [setup.seeds]), setup.jobs)
        scores = common.grid(results, "ami", paths, METHODS)
        scores["MAI's ARI between seeds"] = common.grid(results, "seed_ari", paths, METHODS)["MAI"]
        common.show(f"{title}: AMI", scores)
        scores_by_set[title] = scores
    return summary(scores_by_set, setup.seeds)


if __name__ == "__main__":
    common.run_alone(figures, __doc__, common.PAPER_7)
