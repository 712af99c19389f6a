"""Tick-all questions: a column for each box, or all the ticked options joined in one cell."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from mai_core.reading.values.list_cells import list_items
from mai_core.reading.values.missing import is_missing_among_numbers, spelling_key, tidy

JOINERS = (";", "|", ",")
LIST = "[]"  # in place of a joiner, where each cell is a list such as ['a', 'b']
MAX_OPTIONS = 30
MAX_COMBINATIONS = 20_000
MIN_COMBINATIONS = 4  # fewer cannot show that options change places
MAX_PARTS = 10 * MAX_OPTIONS  # with write-in answers; past this, the rest of the column is not split
SAMPLE_CELLS = 200  # searched for a joiner before any cell is split
COMMON_SHARE = 0.8  # of all the parts must be options that recur
RUN = 3  # this many columns of one value each, side by side, are tick boxes whatever they hold
MARKS = {"x", "yes", "y", "1", "true", "checked", "selected", "✓", "✔"}
NOT_TICKED = {"no", "n", "0", "false", "unchecked", "not selected"}


def yes_or_no(ticked: np.ndarray) -> pd.Series:
    """Return booleans as the categories "no" and "yes"."""
    return pd.Series(pd.Categorical.from_codes(ticked.astype(np.int8), pd.Index(["no", "yes"], dtype="str")))


def tick_columns(only_values: dict[str, str | None]) -> list[str]:
    """Return the names of the columns that are tick boxes.

    `only_values` has, for each column in order, the one value that it holds beside its blanks, or None.
    That value must repeat the column's name, or be a mark beside another such column, or be one of a run of three.
    """
    reach = RUN - 1
    padding = [False] * reach  # so that the first and last columns have neighbours too
    is_single = [*padding, *(value is not None for value in only_values.values()), *padding]
    boxes = []
    for at, (name, value) in enumerate(only_values.items()):
        if value is None:
            continue
        word = spelling_key(value)
        around = is_single[at : at + 2 * reach + 1]  # with this column in the middle
        in_name = len(word) > 1 and re.search(rf"(^|\W|_){re.escape(word)}(\W|$)", spelling_key(name))
        in_a_run = any(all(around[start : start + RUN]) for start in range(RUN))
        has_neighbour = around[reach - 1] or around[reach + 1]
        if in_name or in_a_run or (word in MARKS and has_neighbour):
            boxes.append(name)
    return boxes


def ticked(texts: pd.Series) -> np.ndarray:
    """Mark the rows of a known tick box that hold anything but a missing value or a word for no."""
    codes, distinct = pd.factorize(texts)
    is_ticked = [not is_missing_among_numbers(text) and spelling_key(text) not in NOT_TICKED for text in distinct]
    return np.array(is_ticked)[codes]


def _parts(text: str, joiner: str) -> list[str]:
    """Split a cell into its options. A joiner inside brackets belongs to its option."""
    if joiner == LIST and (items := list_items(text)) is not None:
        return items
    joiners = "".join(JOINERS) if joiner == LIST else joiner  # new rows may have joined their lists
    return [tidy(part) for part in re.split(rf"[{re.escape(joiners)}](?![^(]*\))", text) if part.strip()]


def are_lists(distinct: Sequence[str]) -> bool:
    """Say whether all the filled cells of a sample are lists."""
    filled = [text for text in distinct[:SAMPLE_CELLS] if not is_missing_among_numbers(text)]
    return bool(filled) and all(list_items(text) is not None for text in filled)


def listed_options(counts: pd.Series) -> tuple[str, list[str]] | None:
    """Return `LIST` and the options, if lists hold answers. `counts` says how often each distinct list occurs."""
    uses: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    lengths = set()
    for text, times in counts.iloc[:MAX_COMBINATIONS].items():
        items = list_items(str(text)) or []
        by_key = {spelling_key(item): item for item in items}
        if len(by_key) < len(items) and all(map(_is_whole_number, items)):
            return None  # a series of measurements
        uses.update(dict.fromkeys(by_key, times))
        spellings = by_key | spellings if len(spellings) < MAX_PARTS else spellings
        lengths |= {len(items)} - {0}
    common = [key for key in spellings if uses[key] > 1]
    are_vectors = len(lengths) == 1 and all(map(_is_whole_number, uses))  # or intervals
    if max(lengths, default=0) < 2 or are_vectors or sum(uses[key] for key in common) < COMMON_SHARE * uses.total():
        return None
    return LIST, [spellings[key] for key in sorted(common, key=_option_order)]


def _is_whole_number(text: str) -> bool:
    """Say whether an item is a whole number."""
    return text.removeprefix("-").isdecimal()


def joined_options(distinct: Sequence[str]) -> tuple[str, list[str]] | None:
    """Return the joiner and the options, if these cells are joined answers.

    There are more than `MAX_OPTIONS` only if no joiner gives fewer.
    """
    if not MIN_COMBINATIONS <= len(distinct) <= MAX_COMBINATIONS:
        return None
    too_many = None
    for joiner in JOINERS:
        if sum(joiner in text for text in distinct[:SAMPLE_CELLS]) < 2:
            continue
        lists, spellings = _split_cells(distinct, joiner)
        # Write-in answers occur once, and get no column.
        uses = pd.Series([part for parts in lists for part in set(parts)], dtype=object).value_counts()
        common = list(uses.index[uses > 1])
        # Unlike the parts of "Leeds, UK", options change places.
        movers = {parts[0] for parts in lists} & {part for parts in lists for part in parts[1:]}
        if len(movers) < 2 or uses[common].sum() < COMMON_SHARE * uses.sum():
            continue
        if joiner == "," and _could_be_decimals(lists):
            continue
        joined = joiner, [spellings[key] for key in sorted(common, key=_option_order)]
        if len(common) <= MAX_OPTIONS:
            return joined
        too_many = too_many or joined
    return too_many


def _split_cells(distinct: Sequence[str], joiner: str) -> tuple[list[list[str]], dict[str, str]]:
    """Return each cell's parts as spelling keys, and a spelling for each key."""
    lists = []
    spellings: dict[str, str] = {}
    for text in distinct:
        if not is_missing_among_numbers(text) and (parts := _parts(text, joiner)):
            lists.append([spelling_key(part) for part in parts])
            spellings |= {spelling_key(part): part for part in parts}
        if len(spellings) > MAX_PARTS:
            break
    return lists, spellings


def _option_order(key: str) -> tuple[int, str]:
    """Sort words alphabetically, and codes after them with 2 before 10."""
    digits = len(key) if key.isdecimal() else 0
    return digits, key


def _could_be_decimals(lists: list[list[str]]) -> bool:
    """Say whether the commas may be decimal marks. Codes are listed in rising order, unlike 4,3 and 2,0."""
    if not all(re.fullmatch(r"\W*\d+\W*\w{0,3}\W*", part) for parts in lists for part in parts):
        return False
    if not all(re.fullmatch("[1-9][0-9]?", part) for parts in lists for part in parts):
        return True
    is_rising = all(int(first) < int(second) for parts in lists for first, second in pairwise(parts))
    return max(map(len, lists)) < 3 and not is_rising


def has_option(texts: pd.Series, joiner: str, options: Sequence[str]) -> list[np.ndarray]:
    """Return, for each option, which rows ticked it."""
    codes, distinct = pd.factorize(texts)
    # New rows may hold as lists what the earlier table had joined.
    lists = [set(map(spelling_key, [*_parts(text, joiner), *(list_items(text) or [])])) for text in distinct]
    return [np.array([spelling_key(option) in parts for parts in lists])[codes] for option in options]
