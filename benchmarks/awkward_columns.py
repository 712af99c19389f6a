"""Cycles, categories expanded to 0/1 columns, and skip logic: ARI against k-means on simply prepared columns."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from benchmarks import common
from mai_core import cluster
from mai_core.clustering.algorithms.kmeans import kmeans
from mai_core.data.automatic.choices import ALL_ON
from mai_core.evaluation.scores import agreement

ROWS = 400
FIRST_SEED = 2_000
OWN_LEVEL = 0.8  # the chance that a telling category takes its group's own level


@dataclass
class Planted:
    frame: pd.DataFrame
    groups: np.ndarray
    periods: dict[str, float] = field(default_factory=dict)


def amount(rng: np.random.Generator, groups: np.ndarray, apart: float) -> np.ndarray:
    """Draw a number whose groups' means are `apart` standard deviations from their neighbours'."""
    means = apart * rng.permutation(groups.max() + 1)
    return (50 + 10 * rng.normal(means[groups])).round(1)


def category(rng: np.random.Generator, groups: np.ndarray, levels: int, own: float = 0) -> np.ndarray:
    """Draw a category that takes its group's level with the chance `own`, and otherwise any."""
    codes = np.where(rng.random(len(groups)) < own, groups % levels, rng.integers(levels, size=len(groups)))
    return np.array(list("abcdefghijkl"), dtype=object)[codes]


def around(rng: np.random.Generator, centres: np.ndarray, spread: float, period: float) -> np.ndarray:
    return rng.normal(centres, spread) % period


def shifts(rng: np.random.Generator) -> Planted:
    """Four shifts, of which one starts around midnight."""
    groups = rng.integers(4, size=ROWS)
    columns = {
        "starts": around(rng, 6 * groups, 1.1, 24).round(2),
        "ends": around(rng, 6 * groups + 7, 1.4, 24).round(2),
        "pay": amount(rng, groups, 0),
        "site": category(rng, groups, 3),
    }
    return Planted(pd.DataFrame(columns), groups, {"starts": 24, "ends": 24})


def seasons(rng: np.random.Generator) -> Planted:
    """Three seasons of travel, of which one spans the new year."""
    groups = rng.integers(3, size=ROWS)
    columns = {
        "month": np.floor(around(rng, 4 * groups, 0.8, 12)) + 1,
        "nights": amount(rng, groups, 1),
        "purpose": category(rng, groups, 3, 0.4),
    }
    return Planted(pd.DataFrame(columns), groups, {"month": 12})


def winds(rng: np.random.Generator) -> Planted:
    """A northerly and a southerly wind, which a plain number gives the same mean."""
    groups = rng.integers(2, size=ROWS)
    columns = {
        "bearing": around(rng, 180 * groups, 28, 360).round(),
        "speed": amount(rng, groups, 1),
        "pressure": amount(rng, groups, 0),
        "station": category(rng, groups, 4),
    }
    return Planted(pd.DataFrame(columns), groups, {"bearing": 360})


def idle_hours(rng: np.random.Generator) -> Planted:
    """The hour says nothing, and must not take the groups over."""
    groups = rng.integers(3, size=ROWS)
    columns = {f"x{at}": amount(rng, groups, 2.5) for at in range(3)}
    return Planted(pd.DataFrame(columns | {"hour": rng.integers(24, size=ROWS)}), groups, {"hour": 24})


def expanded(rng: np.random.Generator, k: int, telling: int, idle: int, **dummies: Any) -> Planted:
    """Two telling numbers, and categories of which some tell the groups and others do not."""
    groups = rng.integers(k, size=ROWS)
    columns = {f"x{at}": amount(rng, groups, 2.5) for at in range(2)}
    columns |= {f"told{at}": category(rng, groups, k, OWN_LEVEL) for at in range(telling)}
    columns |= {f"idle{at}": category(rng, groups, 3 + 2 * at) for at in range(idle)}
    return Planted(pd.get_dummies(pd.DataFrame(columns), **dummies), groups)


def branches(rng: np.random.Generator) -> Planted:
    """Each of four groups has its own follow-ups, and a twentieth of all answers is missing by chance."""
    groups = rng.integers(4, size=ROWS)
    frame = pd.DataFrame({"travels by": category(rng, groups, 4, 1), "age": amount(rng, groups, 0)})
    frame["town"] = category(rng, groups, 3)
    for branch in range(4):
        is_asked = (groups == branch) & (rng.random((2, ROWS)) > 0.05)
        frame[f"cost {branch}"] = pd.Series(amount(rng, groups, 0)).where(is_asked[0])
        frame[f"reason {branch}"] = pd.Series(category(rng, groups, 3)).where(is_asked[1])
    return Planted(frame, groups)


def nested(rng: np.random.Generator) -> Planted:
    """People with no pet, with a dog and with a cat. Only those with a pet are asked which."""
    groups = rng.integers(3, size=ROWS)
    frame = pd.DataFrame({"has pet": np.where(groups > 0, "yes", "no"), "income": amount(rng, groups, 0.5)})
    frame["pet"] = np.array([None, "dog", "cat"])[groups]
    frame["vet visits"] = pd.Series(rng.integers(1, 6, ROWS)).where(groups > 0)
    frame["walks"] = pd.Series(amount(rng, groups, 0)).where(groups == 1)
    frame["lead"] = pd.Series(category(rng, groups, 2)).where(groups == 1)
    frame["goes out"] = pd.Series(category(rng, groups, 2)).where(groups == 2)
    return Planted(frame, groups)


def side_branch(rng: np.random.Generator) -> Planted:
    """The skip logic has nothing to do with the groups, and must not take them over."""
    groups = rng.integers(3, size=ROWS)
    frame = pd.DataFrame({f"x{at}": amount(rng, groups, 2.5) for at in range(3)})
    frame["told"] = category(rng, groups, 3, OWN_LEVEL)
    frame["has car"] = rng.choice(["yes", "no"], ROWS)
    frame["mileage"] = pd.Series(amount(rng, groups, 0)).where(frame["has car"] == "yes")
    for name in ("fuel", "insurer"):
        frame[name] = pd.Series(category(rng, groups, 3)).where(frame["has car"] == "yes")
    return Planted(frame, groups)


DESIGNS: dict[str, Callable[[np.random.Generator], Planted]] = {
    "Cyclic: shifts": shifts,
    "Cyclic: seasons": seasons,
    "Cyclic: winds": winds,
    "Cyclic: an idle hour": idle_hours,
    "0/1: every level": lambda rng: expanded(rng, k=3, telling=1, idle=3, dtype=int),
    "0/1: one level dropped": lambda rng: expanded(rng, k=4, telling=2, idle=2, drop_first=True),
    "0/1: idle categories": lambda rng: expanded(rng, k=2, telling=0, idle=4, prefix_sep="."),
    "Skip logic: branches": branches,
    "Skip logic: nested": nested,
    "Skip logic: a side branch": side_branch,
}


def simply_prepared(planted: Planted) -> np.ndarray:
    """z-scores with a blank at the mean, 0/1 columns with one for a blank, and a cycle as its sine and cosine."""
    parts = []
    for name, cells in planted.frame.items():
        if name in planted.periods:
            angles = 2 * np.pi * cells.to_numpy(float) / planted.periods[name]
            parts += [2**0.5 * np.cos(angles), 2**0.5 * np.sin(angles)]  # as wide as z-scores, on an even circle
        elif cells.dtype.kind not in "fiub":
            parts.append(pd.get_dummies(cells, dummy_na=True).to_numpy(float))
        elif cells.nunique() == 2:
            parts.append(cells.to_numpy(float))
        else:
            parts.append(((cells - cells.mean()) / cells.std()).fillna(0).to_numpy())
    return np.column_stack(parts)


def scores(design: str, seed: int) -> dict[str, float]:
    planted = DESIGNS[design](np.random.default_rng(FIRST_SEED + seed))
    k = int(planted.groups.max()) + 1

    def ari(**choices: Any) -> float:
        with warnings.catch_warnings(action="ignore"):
            return agreement(planted.groups, cluster(planted.frame, k, seed=seed, device="cpu", **choices).labels)

    return {
        "MAI": ari(cyclic=planted.periods),
        "Simple method": agreement(planted.groups, kmeans(simply_prepared(planted), k, seed).labels_),
        "MAI on the columns as they stand": ari(turn_off=ALL_ON),
    }


def figures(setup: common.Setup) -> str:
    tasks = list(product(DESIGNS, range(setup.seeds)))
    results = pd.DataFrame(common.run_tasks("awkward-columns", scores, tasks, setup.jobs), [task[0] for task in tasks])
    common.show("By design", results.groupby(level=0, sort=False).mean(), "z.2f")
    by_kind = results.groupby(lambda design: design.partition(":")[0], sort=False).mean()
    return common.markdown(f"Mean ARI over {setup.seeds} tables a design:", by_kind, "z.2f")


if __name__ == "__main__":
    common.run_alone(figures, __doc__)
