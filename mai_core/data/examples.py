"""Rows that the user has put into named groups."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mai_core.base.errors import InputError, count, quote, quote_some
from mai_core.base.records import TEXT, WHOLE, Record
from mai_core.data.levels import to_levels

MAX_GROUPS = 50


class Example(NamedTuple):
    """One row, and the group that the user put it in."""

    row: int  # its position in the whole table
    group: str


Examples = tuple[Example, ...]
EXAMPLE = Record("example", Example, {"row": WHOLE, "group": TEXT})


def examples_from(cells: Iterable[Any], rows: int) -> Examples:
    """Make examples from one entry a row: a group's name, or nothing.

    >>> examples_from(["a", None, "", "b"], 4)
    (Example(row=0, group='a'), Example(row=3, group='b'))
    """
    column = cells if isinstance(cells, pd.Series) else pd.Series(list(cells), dtype=object)
    if len(column) != rows:
        raise InputError(
            f"The examples have {len(column):,} entries for {count(rows, 'row')}. Give one for each row: a group's "
            "name, or None."
        )
    codes, levels = to_levels(column)
    return tuple(Example(row, levels[codes[row]]) for row in np.flatnonzero(codes >= 0).tolist())


WITH_THOUSANDS = re.compile(r"(?<![0-9])(?<![0-9],)[1-9][0-9]{0,2}(?:,[0-9]{3}){1,2}(?!,?[0-9])")
NAMED_ROW = re.compile(rf"\brows?\s*({WITH_THOUSANDS.pattern}|[0-9]+)", re.IGNORECASE)  # as the pages write one


def parse_rows(text: str, rows: int) -> list[int]:
    """Turn row numbers, as people type them, into positions from 0.

    >>> parse_rows("3, 7-9", 10)
    [2, 6, 7, 8]
    >>> parse_rows("Row 1,234, row 5", 2000)
    [1233, 4]
    """
    text = NAMED_ROW.sub(lambda named: named[1].replace(",", ""), text)
    for doubtful in WITH_THOUSANDS.findall(text):
        if int(joined := doubtful.replace(",", "")) <= rows:
            apart = doubtful.replace(",", ", ")
            raise InputError(f"{quote(doubtful)} could be one row or several. Write {joined}, or else {apart}.")
    text = re.sub(r"\s*[-–]\s*", "-", text)  # so that splitting at spaces leaves "7 – 9" whole
    positions: list[int] = []
    for part in filter(None, re.split(r"[\s,;]+", text)):
        match = re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", part)
        numbers = range(int(match[1]), int(match[2] or match[1]) + 1) if match else None
        if not numbers or numbers[0] < 1 or numbers[-1] > rows:
            raise InputError(f"{quote(part)} is not a row from 1 to {rows:,}. List rows as in 3, 17, 40-45.")
        positions += range(numbers[0] - 1, numbers[-1])
    return positions


@dataclass(eq=False)
class Lesson:
    """Examples that can be learned from. Groups are numbered in the order in which they were first named."""

    rows: np.ndarray  # positions among the rows that take part
    groups: np.ndarray
    names: list[str]
    notes: list[str]

    @classmethod
    def of(cls, examples: Examples, frame: pd.DataFrame, kept: np.ndarray) -> "Lesson":
        """Make a lesson of the examples that take part, refusing those that could teach nothing.

        `frame` has the used columns of the rows that take part, and `kept` says where those stand in the table.
        """
        places = pd.Index(kept).get_indexer([example.row for example in examples])
        takes_part = places >= 0
        rows = places[takes_part]
        group_names = np.array([example.group for example in examples], dtype=object)
        groups, distinct = pd.factorize(group_names[takes_part])
        names = list(distinct)
        _check_groups(names)
        notes = []
        if left_out := int((~takes_part).sum()):
            notes.append(f"The filter leaves out {count(left_out, 'example')}.")

        # Duplicates are the same in every used column, so no predictor can put them in different groups.
        row_hashes = pd.util.hash_pandas_object(frame.iloc[rows], index=False).to_numpy()
        duplicates = pd.Series(groups).groupby(row_hashes)
        disputed = np.flatnonzero(duplicates.transform("nunique") > 1)
        if len(disputed):
            duplicate_set = duplicates.ngroup().to_numpy()
            first = disputed[0]
            second = next(
                at for at in disputed if duplicate_set[at] == duplicate_set[first] and groups[at] != groups[first]
            )
            clash = (
                f"The examples contradict each other: rows {kept[rows[first]] + 1:,} and {kept[rows[second]] + 1:,} "
                f"are the same in every used column, but one is in {quote(names[groups[first]])} and the other in "
                f"{quote(names[groups[second]])}. Remove one, or use a column that tells them apart."
            )
            if len(disputed) == len(rows):
                raise InputError(clash)
            notes.append(clash)
        return cls(rows, groups, names, notes)


def _check_groups(names: list[str]) -> None:
    """Refuse fewer than two groups, or too many."""
    if not names:
        raise InputError("No row is given as an example. Name the group of a few rows, for two groups or more.")
    if len(names) == 1:
        raise InputError(
            f"All the examples are in one group, {quote(names[0])}, so there is nothing to tell it from. "
            "Add examples of a second group."
        )
    if len(names) > MAX_GROUPS:
        raise InputError(
            f"The examples name {len(names):,} groups ({quote_some(names, 3)}); the limit is {MAX_GROUPS}. "
            "Give several rows the same name, and leave the others blank."
        )
