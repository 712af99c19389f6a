"""The reference for a rolled-up table: the same log, with its orders shuffled between the IDs.

A roll-up makes related columns out of any log, since more orders mean more rows, a higher total and an earlier first
day. Shuffling the columns breaks those links, and so makes every log look as if it had groups.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import fdtrc, ndtr
from scipy.stats import gaussian_kde

from mai_core.data.dataset import Dataset
from mai_core.data.features import Features
from mai_core.data.logs.rolling import with_codes_as_written
from mai_core.data.logs.steps import Derived, Prepared, Rolling
from mai_core.data.logs.summaries import SIZE, SUMMARIES, VOLUME
from mai_core.data.logs.transactions import Transactions
from mai_core.data.logs.weighting import family_of, occasions

BEYOND_CHANCE = 3  # standard errors
MAX_VALLEY = 0.7  # of the lower of two peaks
MIN_GROUP = 0.05  # of the IDs, on each side of a valley


class _Lines(Transactions):
    """Some of a log's lines under new owners. Each of the amount's columns may be multiplied by a factor a line."""

    def __init__(
        self, lines: Transactions, kept: np.ndarray, owners: np.ndarray, factors: dict[str, np.ndarray]
    ) -> None:
        self.log = lines.log
        self.asked = lines.asked
        self.period = lines.period
        self.positions = lines.positions[kept]
        self.owners, owner_codes = pd.factorize(owners, sort=True)
        self.ids = lines.ids[owner_codes]
        self._factors = factors
        if self.asked.when:
            self.moments = lines.moments.iloc[kept].reset_index(drop=True)
        if self.asked.amount:
            self.amounts = lines.amounts[kept] * np.prod(list(factors.values()), axis=0)
        if self.asked.visit:
            self.orders = lines.orders[kept]

    def column(self, name: str) -> pd.Series:
        column = super().column(name)
        return column * self._factors[name] if name in self._factors else column


@dataclass(eq=False)
class ShuffledLog:
    """Rolls up logs in which each ID keeps its number of orders, and has no habits or tastes of its own."""

    table: Prepared
    rolling: Rolling
    ids: np.ndarray  # of the rows in question

    @classmethod
    def of(cls, dataset: Dataset) -> Self | None:
        """Return the reference for the dataset's judged rows, or None if it is not a rolled-up log."""
        table = dataset.source
        if not isinstance(table, Prepared) or not (rolling := table.steps.rolling):
            return None
        ids = table.cells[rolling.asked.per].iloc[dataset.sampled_rows[dataset.features.judged]]
        return cls(table, rolling, ids.to_numpy())

    def part(self, rows: np.ndarray) -> "ShuffledLog":
        return ShuffledLog(self.table, self.rolling, self.ids[rows])

    @cached_property
    def _lines(self) -> _Lines:
        """The lines of these IDs alone, which in a large log are few."""
        asked = self.rolling.asked
        lines = Transactions(with_codes_as_written(self.table.file, asked), asked)
        kept = np.flatnonzero(pd.Index(lines.ids).isin(self.ids)[lines.owners])
        return _Lines(lines, kept, lines.owners[kept], {})

    def rolled_into(self, shuffled: Features, rng: np.random.Generator) -> Features:
        """Return a table of shuffled columns, with those that sum lines up taken from a shuffled log instead."""
        lines = self._shuffled_lines(rng)
        rows = pd.Index(lines.ids).get_indexer(self.ids)
        frame = shuffled.frame.copy()
        for derived in self._summed_up(frame):
            frame[derived.name] = np.append(SUMMARIES[derived.summary].work(lines, derived), np.nan)[rows]
        return shuffled.like(frame)

    def keeps_groups(self, rng: np.random.Generator) -> bool:
        """Tell whether IDs fall into groups by how often they come or how much they pay, which a shuffle leaves."""
        lines = self._lines
        counts = [lines.counts, lines.distinct(occasions(lines))]
        spread_out = [own + rng.uniform(-0.5, 0.5, len(own)) for own in counts]  # else each whole number is a peak
        levels = [_levels(lines, lines.amounts)] if lines.asked.amount else []
        return any(_has_two_peaks(np.log(values)) for values in [*spread_out, *levels])

    def has_habits(self, real: Features, references: list[Features]) -> bool:
        """Tell whether the IDs differ more than those of shuffled logs do, in when they come or in what they choose."""
        if _differ_in_order_size(self._lines):
            return True
        families = defaultdict(list)
        for derived in self._summed_up(real.frame):
            if (family := family_of(derived, self.rolling))[0] not in (VOLUME, SIZE):
                families[family].append(derived.name)
        for names in families.values():
            scale = real.frame[names].std().replace(0, 1)
            own, *by_chance = (
                (((table.frame[names] - table.frame[names].mean()) / scale) ** 2).sum(axis=1).to_numpy()
                for table in [real, *references]
            )
            excess = own - np.mean(by_chance, axis=0)  # each ID's squared distance from the mean, beyond chance
            if excess.mean() > BEYOND_CHANCE * excess.std() / len(excess) ** 0.5:
                return True
        return False

    def _summed_up(self, frame: pd.DataFrame) -> list[Derived]:
        """Return the frame's columns that are numbers worked out from several lines."""
        return [
            derived
            for derived in self.rolling.columns
            if derived.name in frame
            and frame[derived.name].dtype.kind == "f"
            and not SUMMARIES[derived.summary].picks_line
        ]

    def _shuffled_lines(self, rng: np.random.Generator) -> _Lines:
        lines = self._lines
        orders, buyers = _orders_and_buyers(lines)
        owners = rng.permutation(buyers)[orders]

        # That some pay more than others makes no groups. So each ID takes over the level of another, drawn at random.
        lenders = rng.permutation(len(lines.ids))
        factors = {}
        for name in lines.asked.amount:
            levels = _levels(lines, lines.column(name).to_numpy())
            factors[name] = levels[lenders[owners]] / levels[lines.owners]
        return _Lines(lines, np.arange(len(lines)), owners, factors)


def _orders_and_buyers(lines: Transactions) -> tuple[np.ndarray, np.ndarray]:
    """Return each line's order, and each order's owner."""
    orders = occasions(lines)
    buyers = np.empty(orders.max() + 1, dtype=int)
    buyers[orders] = lines.owners
    return orders, buyers


def _differ_in_order_size(lines: Transactions) -> bool:
    """Tell whether some owners' orders have more lines than others', by an analysis of variance."""
    orders, buyers = _orders_and_buyers(lines)
    sizes = pd.Series(np.log(np.bincount(orders)))
    means = sizes.groupby(buyers).transform("mean")
    between, within = ((means - sizes.mean()) ** 2).sum(), ((sizes - means) ** 2).sum()
    if np.isclose(within, 0):  # as where nobody ordered twice
        return False
    between_df, within_df = len(lines.ids) - 1, len(sizes) - len(lines.ids)
    return bool(fdtrc(between_df, within_df, (between / between_df) / (within / within_df)) < ndtr(-BEYOND_CHANCE))


def _levels(lines: Transactions, values: np.ndarray) -> np.ndarray:
    """Return the mean size of each owner's values. One who has none gets the usual size."""
    levels = pd.Series(values).abs().groupby(lines.owners).mean()
    levels = levels.where(levels > 0)
    return levels.fillna(levels.median()).fillna(1).to_numpy()


def _has_two_peaks(values: np.ndarray) -> bool:
    if np.isclose(values.min(), values.max()):
        return False
    density = gaussian_kde(values)(np.linspace(values.min(), values.max(), 200))
    lower_peak = np.minimum(np.maximum.accumulate(density), np.maximum.accumulate(density[::-1])[::-1])
    share_below = density.cumsum() / density.sum()
    is_inside = np.minimum(share_below, 1 - share_below) >= MIN_GROUP
    return bool((density < MAX_VALLEY * lower_peak)[is_inside].any())
