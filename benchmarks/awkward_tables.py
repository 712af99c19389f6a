"""MAI against a simple method on four kinds of table: baskets, many values, random columns and rating scales.

Each kind has designs that the default recipe was tuned with, and others that were only used to confirm it.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize

from benchmarks import common
from benchmarks.planted import attitudes
from mai_core import find_clusters
from mai_core.evaluation.scores import ari

FIRST_SEED = 600  # the recipe was tuned with lower ones
Planted = tuple[pd.DataFrame, np.ndarray]  # a table, and each row's group


def baskets(seed: int, k: int, rows: int, items: int, usual_size: float, loyalty: float, amounts: int = 0) -> Planted:
    """Shoppers who take `loyalty` of their items from their group's shelf. Baskets differ tenfold in size."""
    rng = np.random.default_rng(seed)
    groups = rng.integers(k, size=rows)
    popularity = rng.lognormal(0, 0.6, items)
    own = np.equal.outer(np.arange(k), rng.permutation(items) % k) * popularity
    tastes = loyalty * own / own.sum(axis=1, keepdims=True) + (1 - loyalty) * popularity / popularity.sum()
    sizes = 2 + rng.lognormal(np.log(usual_size), 0.7, rows).astype(int)
    bought = rng.multinomial(sizes, tastes[groups]) > 0
    frame = pd.DataFrame(bought.astype(int)).add_prefix("item ")
    return frame.assign(**{f"amount {at}": rng.normal(size=rows) for at in range(amounts)}), groups


def many_values(seed: int, k: int, rows: int, columns: int, levels: int, amounts: int, skew: float) -> Planted:
    """Categories whose every value belongs to one group, nine times in ten, beside amounts that tell little."""
    rng = np.random.default_rng(seed)
    groups = rng.integers(k, size=rows)
    cells = {}
    for at in range(columns):
        own = np.equal.outer(np.arange(k), rng.permutation(levels) % k) * rng.lognormal(0, skew, levels)
        chances = 0.9 * own / own.sum(axis=1, keepdims=True) + 0.1 / levels
        cells[f"kind {at}"] = [f"value {code}" for code in rng.multinomial(1, chances[groups]).argmax(axis=1)]
    for at in range(amounts):
        cells[f"amount {at}"] = list(0.8 * rng.permutation(k)[groups] + rng.normal(size=rows))
    return pd.DataFrame(cells), groups


def among_random(seed: int, k: int, rows: int, telling: int, amounts: int, kinds: int, apart: float) -> Planted:
    """A few amounts that tell the groups apart, among random amounts and random categories."""
    rng = np.random.default_rng(seed)
    groups = rng.integers(k, size=rows)
    cells = {}
    for at in range(telling):
        cells[f"telling {at}"] = apart * (groups == at % k) + rng.normal(size=rows)
    for at in range(amounts):
        cells[f"amount {at}"] = rng.normal(size=rows)
    for at in range(kinds):
        cells[f"kind {at}"] = rng.choice(list("abcde")[: rng.integers(2, 6)], rows)
    return pd.DataFrame(cells), groups


def distant_group(seed: int) -> Planted:
    """One to three large groups, and a last one of 1 to 2% that lies 10 deviations out, beside a noise category."""
    rng = np.random.default_rng(seed)
    rows, k, far = (int(rng.integers(*bounds)) for bounds in ((600, 1_500), (1, 4), (1, 4)))
    groups = np.where(np.arange(rows) < rows * rng.uniform(0.01, 0.02), k, rng.integers(k, size=rows))
    large = 4 * np.repeat(np.eye(k + 1)[groups, 1:k], 2, axis=1)
    distant = np.outer(groups == k, rng.choice([-10, 10], far) / far**0.5)
    centres = np.hstack([large, distant, np.zeros((rows, 2))])
    frame = pd.DataFrame(centres + rng.normal(size=centres.shape)).add_prefix("amount ")
    return frame.assign(noise=rng.choice(list("abcd")[: rng.integers(2, 5)], rows)), groups


def six_point_ratings(seed: int) -> Planted:
    answers, attitude, _ = attitudes(seed)
    return answers, attitude


def ratings(seed: int, k: int, rows: int, items: int, points: int) -> Planted:
    """Answers on one scale, where half the people favour its ends."""
    rng = np.random.default_rng(seed)
    groups = rng.integers(k, size=rows)
    opinions = rng.normal(0, 0.7, (k, items))[groups] + rng.normal(size=(rows, items))
    boldness = rng.choice([0.7, 2.2], rows)
    answers = 1 + np.digitize(opinions * boldness[:, None], np.linspace(-1.5, 1.5, points - 1))
    return pd.DataFrame(answers).add_prefix("item "), groups


def _scores_and_marks(frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    numbers = frame.select_dtypes("number").to_numpy(float)
    words = frame.select_dtypes(exclude="number")
    marks = pd.get_dummies(words).to_numpy(float) if words.shape[1] else numbers[:, :0]
    return (numbers - numbers.mean(axis=0)) / numbers.std(axis=0), marks


def unit_rows(frame: pd.DataFrame, k: int) -> np.ndarray:
    return normalize(frame.filter(like="item"))


def famd_components(frame: pd.DataFrame, k: int) -> np.ndarray:
    scores, marks = _scores_and_marks(frame)
    return PCA(k - 1, random_state=0).fit_transform(np.hstack([scores, marks / marks.mean(axis=0) ** 0.5]))


def scores_and_marks(frame: pd.DataFrame, k: int) -> np.ndarray:
    return np.hstack(_scores_and_marks(frame))


def ranks(frame: pd.DataFrame, k: int) -> np.ndarray:
    return frame.rank().to_numpy()


@dataclass(frozen=True)
class Kind:
    simple: Callable[[pd.DataFrame, int], np.ndarray]  # the vectors that the simple method gives to k-means
    tuning: list[Callable[[int], Planted]]
    confirming: list[Callable[[int], Planted]]


KINDS = {
    "Baskets": Kind(
        unit_rows,
        tuning=[
            partial(baskets, k=3, rows=300, items=90, usual_size=7, loyalty=0.7),
            partial(baskets, k=4, rows=1_000, items=160, usual_size=5, loyalty=0.75),
            partial(baskets, k=5, rows=1_500, items=250, usual_size=9, loyalty=0.6),
        ],
        confirming=[
            partial(baskets, k=2, rows=500, items=40, usual_size=4, loyalty=0.7),
            partial(baskets, k=6, rows=2_000, items=180, usual_size=8, loyalty=0.7),
            partial(baskets, k=3, rows=600, items=70, usual_size=6, loyalty=0.7, amounts=2),
        ],
    ),
    "Many values": Kind(
        famd_components,
        tuning=[
            partial(many_values, k=3, rows=900, columns=2, levels=120, amounts=2, skew=0.3),
            partial(many_values, k=3, rows=1_500, columns=3, levels=90, amounts=1, skew=0.8),
        ],
        confirming=[
            partial(many_values, k=4, rows=3_000, columns=3, levels=150, amounts=3, skew=0.5),
            partial(many_values, k=2, rows=1_200, columns=4, levels=100, amounts=0, skew=1.0),
        ],
    ),
    "Among random columns": Kind(
        scores_and_marks,
        tuning=[
            partial(among_random, k=3, rows=240, telling=4, amounts=10, kinds=40, apart=4),
            partial(among_random, k=3, rows=600, telling=5, amounts=25, kinds=25, apart=3.5),
        ],
        confirming=[
            partial(among_random, k=4, rows=400, telling=6, amounts=5, kinds=45, apart=4.5),
            partial(among_random, k=2, rows=200, telling=3, amounts=40, kinds=10, apart=3),
        ],
    ),
    "Ratings": Kind(
        ranks,
        tuning=[six_point_ratings],
        confirming=[
            partial(ratings, k=4, rows=700, items=24, points=5),
            partial(ratings, k=2, rows=400, items=10, points=7),
        ],
    ),
}


def measure(kind: str, family: str, design: int, seed: int) -> dict[str, float]:
    frame, groups = getattr(KINDS[kind], family)[design](seed)
    k = int(groups.max() + 1)
    simple = KMeans(k, n_init=10, random_state=seed).fit_predict(KINDS[kind].simple(frame, k))
    with warnings.catch_warnings(action="ignore"):  # the notes on pooled values
        ours = find_clusters(frame, k, random_state=seed)
    return {"MAI": ari(groups, ours), "Simple method": ari(groups, simple)}


def figures(setup: common.Setup) -> str:
    seeds = range(FIRST_SEED, FIRST_SEED + setup.seeds)
    tasks = [
        (kind, family, design, seed)
        for kind, family in product(KINDS, ("tuning", "confirming"))
        for design, seed in product(range(len(getattr(KINDS[kind], family))), seeds)
    ]
    scores = pd.DataFrame(common.run_tasks("awkward-tables", measure, tasks, setup.jobs))

    def means(titles: list[str]) -> pd.DataFrame:
        table = scores.groupby(np.array(titles), sort=False).mean()
        table["MAI's worst difference"] = (scores["MAI"] - scores["Simple method"]).groupby(np.array(titles)).min()
        return table

    common.show("By family of designs", means([f"{kind}, {family}" for kind, family, *_ in tasks]), "z.2f")
    return common.markdown(f"Mean ARI over {setup.seeds} tables a design:", means([task[0] for task in tasks]), "z.2f")


if __name__ == "__main__":
    common.run_alone(figures, __doc__)
