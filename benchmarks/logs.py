"""Logs: whether the default roll-up finds planted kinds of customer, and invents none."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from benchmarks import common
from mai_core import cluster
from mai_core.evaluation.scores import ari

DAYS = 364
FIRST_DAY = pd.Timestamp("2024-01-01")  # a Monday
FIRST_SEED = 500


@dataclass(frozen=True)
class Shop:
    """A planted log. Its groups differ in what and when they buy. Spend varies widely, and alike in all of them."""

    groups: int = 4
    customers: int = 600
    categories: int = 8
    liking: float = 0.5  # the share of a group's lines that go to its own categories, beyond chance
    habits: tuple[str, ...] = ("weekend", "hour")  # in which the groups' times differ; "season" is the third
    orders: float = 10  # a customer, on average
    lines: float = 3  # an order


TUNING = {
    "Four groups": Shop(),
    "Three groups, by season": Shop(3, categories=6, liking=0.6, habits=("season",)),
    "Five groups, few orders": Shop(5, categories=10, liking=0.7, orders=6),
    "Weak likings": Shop(3, categories=5, liking=0.35, habits=("weekend", "hour", "season"), orders=14),
    "Only what they buy": Shop(4, liking=0.6, habits=()),
    "Only the hour": Shop(3, liking=0, habits=("hour",), orders=15),
    "Mostly the season": Shop(3, liking=0.15, habits=("season",)),
}
# These only confirm a finished change.
CONFIRMING = {
    "Two groups, one line an order": Shop(2, 400, 4, 0.6, ("hour",), orders=15, lines=1),
    "Six groups": Shop(6, 1_200, 12, 0.6, ("weekend", "season"), orders=12),
    "Twenty categories": Shop(4, 800, 20, 0.6, ("weekend",), lines=4),
}
NO_GROUPS = {
    "Many orders": Shop(1, liking=0, habits=(), orders=15),
    "Few orders": Shop(1, categories=4, liking=0, habits=(), orders=2, lines=1.5),
}
NO_GROUPS_CONFIRMING = {
    "A small shop": Shop(1, 150, 5, 0, (), orders=5, lines=2),
    "Mostly one order": Shop(1, 1_000, 3, 0, (), orders=1.4, lines=4),
    "One line an order": Shop(1, 800, 12, 0, (), orders=8, lines=1),
}
SHOPS = NO_GROUPS_CONFIRMING | TUNING | CONFIRMING | NO_GROUPS


def planted_log(shop: Shop, seed: int) -> tuple[pd.DataFrame, pd.Series]:
    """Return the log, and each customer's group by ID."""
    rng = np.random.default_rng(seed)
    groups = rng.integers(shop.groups, size=shop.customers)
    orders = 1 + rng.poisson((shop.orders - 1) * rng.gamma(4, 1 / 4, shop.customers))
    buyer = np.repeat(np.arange(shop.customers), orders)
    moments = _moments(shop, groups[buyer], rng)

    order = np.repeat(np.arange(len(buyer)), 1 + rng.poisson(shop.lines - 1, len(buyer)))
    customer = buyer[order]
    liked = groups[customer] + shop.groups * rng.integers(max(shop.categories // shop.groups, 1), size=len(order))
    category = np.where(rng.random(len(order)) < shop.liking, liked, rng.integers(shop.categories, size=len(order)))
    wealth = rng.lognormal(0, 0.6, shop.customers)
    ids = np.array([f"{number:06}" for number in range(shop.customers)], dtype=object)
    log = pd.DataFrame(
        {
            "order_id": order + 100_000,
            "customer_id": ids[customer],
            "date": moments[order],
            "category": np.array([f"aisle {number}" for number in range(shop.categories)], dtype=object)[category],
            "quantity": (1 + rng.poisson(1.5, len(order))) * np.where(rng.random(len(order)) < 0.02, -1, 1),
            "price": (wealth[customer] * rng.lognormal(2, 0.5, len(order))).round(2),
        }
    )
    return log.sort_values("date", kind="stable"), pd.Series(groups, ids)


def _moments(shop: Shop, groups: np.ndarray, rng: np.random.Generator) -> pd.DatetimeIndex:
    """Return the time of each order, given its buyer's group."""
    n = len(groups)
    weekend_chance = np.where(groups % 2, 0.7, 0.1) if "weekend" in shop.habits else 2 / 7
    weekday = np.where(rng.random(n) < weekend_chance, rng.integers(5, 7, n), rng.integers(5, size=n))
    hour = rng.normal(np.array([10, 15, 19])[groups % 3], 2) if "hour" in shop.habits else rng.uniform(8, 22, n)
    start, end = np.array([(0, 1), (0, 0.5), (0.6, 1)])[groups % 3].T if "season" in shop.habits else (0, 1)
    week = np.floor(rng.uniform(start, end, n) * DAYS / 7)
    minutes = np.rint(((7 * week + weekday) * 24 + np.clip(hour, 0, 23.9)) * 60)
    return FIRST_DAY + pd.to_timedelta(minutes, unit="min")


def found(name: str, seed: int) -> dict[str, float]:
    """Cluster a planted log as a user would, giving only the ID and k. Bands of spend are the baseline."""
    shop = SHOPS[name]
    log, groups = planted_log(shop, seed)
    rows = cluster(log, shop.groups, per="customer_id").rows()
    truth = groups[rows["customer_id"]].to_numpy()
    bands = pd.qcut(rows["total amount"], shop.groups, labels=False)
    return {"MAI": ari(truth, rows["cluster"].to_numpy()), "Bands of spend": ari(truth, bands.to_numpy())}


def verdict(name: str, seed: int) -> dict[str, str]:
    result = cluster(planted_log(SHOPS[name], seed)[0], per="customer_id")
    assert result.verdict
    return {"verdict": result.verdict.word}


def figures(setup: common.Setup) -> str:
    seeds = range(FIRST_SEED, FIRST_SEED + setup.seeds)
    lines = {}
    for title, shops in (("held-back designs", CONFIRMING), ("other designs", TUNING)):
        scores = pd.DataFrame(common.run_tasks("logs", found, product(shops, seeds), setup.jobs))
        lines[f"{len(shops)} {title}"] = {**scores.mean(), "MAI's worst log": scores["MAI"].min()}
    print("Target: an ARI of at least 0.85.")

    def verdicts(shops: dict[str, Shop], seeds: range) -> list[str]:
        return [
            each["verdict"] for each in common.run_tasks("logs-verdict", verdict, product(shops, seeds), setup.jobs)
        ]

    without = verdicts(NO_GROUPS | NO_GROUPS_CONFIRMING, seeds)
    with_groups = verdicts(TUNING | CONFIRMING, seeds[:1])
    return (
        f"{common.markdown(f'Mean ARI over {setup.seeds} logs a design:', pd.DataFrame(lines).T, 'z.2f')}\n\n"
        f"Of {len(without)} logs with no groups, {without.count('none')} get the verdict *none*. "
        f"Of {len(with_groups)} with groups, {with_groups.count('clear')} get *clear*."
    )


if __name__ == "__main__":
    common.run_alone(figures, __doc__)
