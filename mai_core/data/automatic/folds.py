"""Categories that a file has expanded to a 0/1 column each, found and folded into the one column that they are.

No row has two of them on. That alone is also true of rare flags and of some pairs of items in a basket, so the names,
the columns' places or a level in every row must agree.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import groupby
from os.path import commonprefix

import numpy as np
import pandas as pd

from mai_core.base.errors import count, quote, quote_some
from mai_core.base.records import TEXT, Keyed, Record
from mai_core.base.sampling import sample_rows
from mai_core.data.automatic.switches import expected_overlap, off_and_on, states
from mai_core.reading.values.missing import spelling_key

NO_LEVEL = "(none of them)"  # of a row that has the dropped level
SEVERAL = "(several)"  # only new rows can have it, and they are flagged
ROWS = 10_000  # on which groups are sought
SEPARATORS = "_.:=-/[ "
# Rows that unrelated columns would have on together. With fewer, having none together could be chance.
MIN_EXPECTED = 5
MIN_EXPECTED_UNNAMED = 10
MIN_EXPECTED_COMPLETE = 2
MIN_UNNAMED = 3  # columns with no stem and no level in every row; two flags may simply exclude each other
SHORTEST_STEM = 3  # characters, where no separator ends it
FLAG_STEMS = {"is", "has", "had", "was", "can", "flag", "any", "uses", "owns"}  # they name no category
MAX_NOTED = 6


@dataclass(frozen=True)
class Fold:
    """One categorical column, and the level for which each of its 0/1 columns stands."""

    name: str
    levels: dict[str, str]

    def cells(self, frame: pd.DataFrame) -> pd.Series:
        """Return each row's level. It is missing where no column is on and one of them is missing."""
        several = len(self.levels) + 1
        codes = np.full(len(frame), -1)
        is_all_off = np.ones(len(frame), dtype=bool)
        for at, column in enumerate(self.levels):
            is_off, is_on = states(frame[column])
            codes[is_on] = np.where(codes[is_on] < 0, at, several)
            is_all_off &= is_off
        codes[is_all_off] = len(self.levels)
        folded = pd.Categorical.from_codes(codes, [*self.levels.values(), NO_LEVEL, SEVERAL])
        return pd.Series(folded, frame.index, name=self.name)


FOLD = Record("fold", Fold, {"name": TEXT, "levels": Keyed(TEXT)})


def find_folds(frame: pd.DataFrame, candidates: Collection[str]) -> tuple[Fold, ...]:
    """Find the groups among the `candidates`. `frame` has all the table's columns, in the file's order."""
    names = [name for name in frame if name in candidates and off_and_on(frame[name])]
    if len(names) < 2:
        return ()
    switches = _Switches(frame[names].iloc[sample_rows(len(frame), ROWS)])
    groups = list(switches.by_stem())
    left = set(names).difference(*groups)
    for is_left, block in groupby(frame, key=left.__contains__):
        if is_left:
            groups += switches.by_place(list(block))

    taken = set(map(spelling_key, frame))
    folds = []
    for group in sorted(groups, key=lambda group: names.index(group[0])):
        folds.append(_named(group, taken))
        taken.add(spelling_key(folds[-1].name))
    return tuple(folds)


def folds_note(folds: tuple[Fold, ...]) -> str:
    listed = [f"{quote(fold.name)} from {quote_some(fold.levels, 3)}" for fold in folds[:MAX_NOTED]]
    if len(folds) > MAX_NOTED:
        listed.append(f"and {count(len(folds) - MAX_NOTED, 'other')}")
    return f"0/1 columns that spell out one category are clustered and described as one column: {'; '.join(listed)}."


class _Switches:
    """The sampled rows of a table's 0/1 columns."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self._rows = len(frame)
        self._on = {name: states(frame[name])[1] for name in frame}
        self._is_missing = {name: frame[name].isna().to_numpy() for name in frame}

    def _on_a_row(self, group: list[str]) -> np.ndarray:
        return np.sum([self._on[name] for name in group], axis=0)

    def _is_complete(self, group: list[str]) -> bool:
        """Tell whether every row that has no missing value in them has one of the columns on."""
        has_missing = np.any([self._is_missing[name] for name in group], axis=0)
        is_beyond_chance = self._expected(group) >= MIN_EXPECTED_COMPLETE and not has_missing.all()
        return is_beyond_chance and bool((self._on_a_row(group)[~has_missing] == 1).all())

    def _expected(self, group: list[str]) -> float:
        return expected_overlap(np.array([self._on[name].mean() for name in group]), self._rows)

    def by_stem(self) -> Iterator[list[str]]:
        """Yield the groups that are all the columns whose names start alike, up to a separator."""
        families = defaultdict(list)
        for name in self._on:
            for separator in re.finditer(f"[{re.escape(SEPARATORS)}]", name):
                families[name[: separator.end()]].append(name)
        grouped: set[str] = set()
        for stem in sorted(families, key=len):
            family = families[stem]
            if len(family) < 2 or family[0] in grouped or self._on_a_row(family).max() > 1:
                continue
            is_category = spelling_key(stem.strip(SEPARATORS)) not in FLAG_STEMS
            if self._is_complete(family) or (is_category and self._expected(family) >= MIN_EXPECTED):
                grouped.update(family)
                yield family

    def by_place(self, block: list[str]) -> list[list[str]]:
        """Return the groups among neighbouring columns whose names have no stem.

        Those with a dropped level count only if the whole block falls into groups, which a basket's items do not.
        """
        complete = []
        start = 0
        while start < len(block):
            run = self._exclusive_run(block, start)
            is_complete = self._is_complete(run)
            if is_complete:
                complete.append(run)
            start += len(run) if is_complete else 1

        runs = []
        start = 0
        while start < len(block):
            runs.append(self._exclusive_run(block, start))
            start += len(runs[-1])
        longer = [run for run in runs if len(run) > 1]  # a category of two levels is left with one column
        falls_into_groups = 2 * len(longer) >= len(runs) and all(map(self._is_plausible, longer))
        return longer if falls_into_groups else complete

    def _exclusive_run(self, block: list[str], start: int) -> list[str]:
        """Return the longest run of columns from `start` of which no row has two on."""
        is_taken = self._on[block[start]]
        end = start + 1
        while end < len(block) and not (is_taken & self._on[block[end]]).any():
            is_taken = is_taken | self._on[block[end]]
            end += 1
        return block[start:end]

    def _is_plausible(self, run: list[str]) -> bool:
        if self._is_complete(run):
            return True
        stem = _stem(run)
        # Other columns with the same stem, as in item_1 to item_60, show that these are no category by themselves.
        is_part_of_more = bool(stem) and any(name.startswith(stem) for name in self._on if name not in run)
        is_named = bool(stem) or len(run) >= MIN_UNNAMED
        return is_named and not is_part_of_more and self._expected(run) >= MIN_EXPECTED_UNNAMED


def _stem(group: list[str]) -> str:
    """Return the start that the names share, up to its last separator if it has one, or nothing.

    >>> _stem(["pay_type_card", "pay_type_cash"]), _stem(["regionNorth", "regionSouth"]), _stem(["is_old", "is_new"])
    ('pay_type_', 'region', '')
    """
    shared = commonprefix(group)  # noqa: RUF071
    stem = shared[: max(map(shared.rfind, SEPARATORS)) + 1]
    if not stem and len(shared.rstrip("0123456789")) >= SHORTEST_STEM:
        stem = shared.rstrip("0123456789")
    return "" if spelling_key(stem.strip(SEPARATORS)) in FLAG_STEMS else stem


def _named(group: list[str], taken: set[str]) -> Fold:
    """Name a group by its stem, and its levels by the rest of their columns' names."""
    stem = _stem(group)
    name = stem.strip(SEPARATORS) or f"{group[0]} to {group[-1]}"
    while spelling_key(name) in taken:
        name += " (folded)"
    levels = [column.removeprefix(stem).strip() for column in group]
    if len(set(map(spelling_key, levels)) - {"", NO_LEVEL, SEVERAL}) < len(group):
        levels = [f"{column} ({at})" for at, column in enumerate(group, start=1)]
    return Fold(name, dict(zip(group, levels, strict=True)))
