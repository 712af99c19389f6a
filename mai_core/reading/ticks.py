"""Tick-all questions: a column for each box, or all the ticked options joined in one cell."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from mai_core.reading.gaps import is_gap_among_numbers, spelling_key, tidy

JOINERS = (";", "|", ",")
MOST_OPTIONS = 30
MOST_COMBINATIONS = 20_000
MARKS = {"x", "yes", "y", "1", "true", "checked", "selected", "✓", "✔"}
NOT_TICKED = {"no", "n", "0", "false", "unchecked", "not selected"}


def yes_or_no(ticked: np.ndarray) -> pd.Series:
    return pd.Series(pd.Categorical.from_codes(ticked.astype(np.int8), pd.Index(["no", "yes"], dtype="str")))


def tick_columns(only_values: dict[str, str | None]) -> list[str]:
    """`only_values` has, for each column in order, the one value that it holds beside its blanks, or None.

    That value must repeat the column's name, or be a mark beside another such column, or be one of a run of three.
    """
    names, found = list(only_values), []
    is_single = [False, False, *(value is not None for value in only_values.values()), False, False]
    for at, name in enumerate(names):
        if (value := only_values[name]) is None:
            continue
        around, word = is_single[at : at + 5], spelling_key(value)
        in_name = len(word) > 1 and re.search(rf"(^|\W|_){re.escape(word)}(\W|$)", spelling_key(name))
        in_a_run = any(all(around[start : start + 3]) for start in range(3))
        if in_name or in_a_run or (word in MARKS and (around[1] or around[3])):
            found.append(name)
    return found


def ticked(texts: pd.Series) -> np.ndarray:
    codes, distinct = pd.factorize(texts)
    return np.array([not is_gap_among_numbers(text) and spelling_key(text) not in NOT_TICKED for text in distinct])[
        codes
    ]


def _parts(text: str, joiner: str) -> list[str]:
    """A joiner inside brackets belongs to its option."""
    return [tidy(part) for part in re.split(rf"{re.escape(joiner)}(?![^(]*\))", text) if part.strip()]


def joined_options(distinct: Sequence[str]) -> tuple[str, list[str]] | None:
    """The joiner and the options, if these cells are lists. Unlike the parts of "Leeds, UK", options change places."""
    if not 4 <= len(distinct) <= MOST_COMBINATIONS:
        return None
    for joiner in JOINERS:
        if sum(joiner in text for text in distinct[:200]) < 2:
            continue
        lists = []
        options: dict[str, str] = {}
        for text in distinct:
            if not is_gap_among_numbers(text) and (parts := _parts(text, joiner)):
                lists.append([spelling_key(part) for part in parts])
                options |= {spelling_key(part): part for part in parts}
            if len(options) > 10 * MOST_OPTIONS:
                break
        # Write-in answers occur once, and get no column.
        uses = pd.Series([part for parts in lists for part in set(parts)], dtype=object).value_counts()
        common = list(uses.index[uses > 1])
        movers = {parts[0] for parts in lists} & {part for parts in lists for part in parts[1:]}
        if len(common) > MOST_OPTIONS or len(movers) < 2 or uses[common].sum() < 0.8 * uses.sum():
            continue
        if joiner != "," or not _could_be_decimals(lists):
            return joiner, [options[key] for key in sorted(common, key=lambda key: (len(key) * key.isdecimal(), key))]
    return None


def _could_be_decimals(lists: list[list[str]]) -> bool:
    """Codes are listed in rising order, which the digits of 4,3 and 2,0 are not."""
    if not all(re.fullmatch(r"\W*\d+\W*\w{0,3}\W*", part) for parts in lists for part in parts):
        return False
    if not all(re.fullmatch("[1-9][0-9]?", part) for parts in lists for part in parts):
        return True
    is_rising = all(int(first) < int(second) for parts in lists for first, second in pairwise(parts))
    return max(map(len, lists)) < 3 and not is_rising


def has_option(texts: pd.Series, joiner: str, options: Sequence[str]) -> list[np.ndarray]:
    """For each option, which rows ticked it."""
    codes, distinct = pd.factorize(texts)
    lists = [{spelling_key(part) for part in _parts(text, joiner)} for text in distinct]
    return [np.array([spelling_key(option) in parts for parts in lists])[codes] for option in options]
