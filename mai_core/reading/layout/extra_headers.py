"""Headers of several rows, as Qualtrics, SurveyMonkey, Orange, pandas and merged spreadsheet cells give."""

import re
from dataclasses import dataclass, field
from functools import reduce
from itertools import takewhile

from mai_core.reading.values.numbers import parse_number

ORANGE_TYPES = re.compile(r"continuous|discrete|string|text|time|basket|[cdst]", re.IGNORECASE)
ORANGE_FLAGS = re.compile(r"((class|meta|ignore|weight|[cmiw]|\S+=\S*)\s*)*", re.IGNORECASE)
NO_OPTION = ("response", "open-ended response")  # what SurveyMonkey puts under a question that has one column
IMPORT_ID = ('{"ImportId"', "{'ImportId'")  # how the cells of Qualtrics' last header row start
SIGNATURE_ROWS = 10  # a program's own marks are sought this far down
MAX_LEVELS = 4  # of names above a column


@dataclass(frozen=True)
class Start:
    """Where a table starts: its header, if it has one, and its first row of data."""

    header: int | None  # positions among the rows given
    data: int
    names: list[str] = field(default_factory=list)  # if they are not simply the header row's cells
    descriptions: list[str] = field(default_factory=list)


def signed_header(rows: list[list[str]]) -> Start | None:
    """Return the table's start, if the program that wrote its header made that unmistakable."""
    for at, row in enumerate(rows[1:SIGNATURE_ROWS], start=1):
        # Qualtrics writes names, then questions, then import IDs.
        filled = [cell for cell in row if cell]
        if sum(cell.startswith(IMPORT_ID) for cell in row) > len(filled) / 2:
            return Start(at - 2, at + 1, descriptions=rows[at - 1]) if at > 1 else Start(0, 2)
        # SurveyMonkey writes questions, then options.
        places = [place for place, cell in enumerate(row) if cell.lower() in NO_OPTION]
        if _are_subheadings(rows, at, places):
            return Start(at - 1, at + 1, two_level_names(rows[at - 1], row))
    # Orange writes names, then types, then perhaps flags.
    if len(rows) > 3 and _are_orange_types(rows):
        has_flags = all(map(ORANGE_FLAGS.fullmatch, rows[2]))
        return Start(0, 3 if has_flags else 2)
    return _pandas_header(rows)


def _pandas_header(rows: list[list[str]]) -> Start | None:
    """Return the start of a table that pandas wrote with a row for each level of names, and one for the index's."""
    top = next((at for at, row in enumerate(rows[:SIGNATURE_ROWS]) if any(row[1:])), 0)  # under any titles
    for at in range(top + 2, min(top + MAX_LEVELS + 1, len(rows) - 1)):
        index_names = list(takewhile(bool, rows[at]))
        width = len(index_names)
        if not 0 < width < len(rows[at]) or any(rows[at][width:]) or any(map(parse_number, index_names)):
            continue
        names = reduce(two_level_names, [row[width:] for row in rows[top:at]])
        name_each_column = all(names) and len(set(names)) == len(names)
        if name_each_column and _are_levels(rows[top:at], width, rows[at:]):
            return Start(top, at + 1, index_names + names)
    return None


def _are_levels(levels: list[list[str]], index_width: int, below: list[list[str]]) -> bool:
    """Say whether rows are levels of names, and not a header with its first rows of data.

    `below` starts with the row that would name the index.
    """
    if any(row[0] == below[0][0] for row in below[1:]):
        return False
    corner = [cell for row in levels for cell in row[:index_width]]
    if not any(corner):
        return True
    # The corner holds the names of the levels themselves, one to a row.
    headings = levels[0][index_width:]
    spans_columns = bool(headings[0]) and (len(set(headings)) < len(headings) or "" in headings)
    if not spans_columns or any(sum(map(bool, row[:index_width])) > 1 for row in levels):
        return False
    lowest = levels[-1][index_width:]
    if any(map(parse_number, lowest)):
        repeats_under_headings = 1 < len(set(lowest)) <= len(lowest) / 2
        return repeats_under_headings or (not any(levels[0][:index_width]) and all(headings))
    return not any(cell and cell == name for row in below for cell, name in zip(row[index_width:], lowest, strict=True))


def _are_subheadings(rows: list[list[str]], at: int, places: list[int]) -> bool:
    """Say whether those cells of row `at` are subheadings, and neither a column's own name nor an answer."""
    if not places or not all(rows[at - 1][place] for place in places):
        return False
    if all(rows[at]) and len(places) == 1:  # one "Response" in a full row may be a column's name
        return False
    recurs_below = any(row[place] == rows[at][place] for row in rows[at + 1 :] for place in places)
    return not recurs_below


def _are_orange_types(rows: list[list[str]]) -> bool:
    """Say whether the second row holds Orange's types: a word or its initial, or a discrete column's values."""
    is_type = [bool(ORANGE_TYPES.fullmatch(cell)) for cell in rows[1]]
    if not any(is_type) or not all(known or " " in cell for known, cell in zip(is_type, rows[1], strict=True)):
        return False
    recurs_below = any(row[at] == rows[1][at] for row in rows[3:] for at in range(len(row)) if is_type[at])
    return not recurs_below


def two_level_names(upper: list[str], lower: list[str]) -> list[str]:
    """Join two header rows into names. A heading stands over its own column and the unheaded ones after it.

    >>> two_level_names(["ID", "Plan", "Visits", ""], ["ID", "Response", "Shop", "Web"])
    ['ID', 'Plan', 'Visits: Shop', 'Visits: Web']
    """
    names = []
    heading = ""
    for above, below in zip(upper, lower, strict=True):
        heading = above or heading
        own = "" if below == above or below.lower() in NO_OPTION else below
        if heading and own:
            names.append(f"{heading}: {own}")
        else:
            names.append(own or above)
    return names


def needs_both(upper: list[str], lower: list[str]) -> bool:
    """Say whether a heading spans columns, and the row under it cannot name them alone."""
    pairs = list(zip(upper, lower, strict=True))
    headings = [cell for cell in upper if cell]
    first_heading = next((at for at, cell in enumerate(upper) if cell), len(upper))
    # A merged heading is either followed by blanks or repeated.
    spans_blanks = any(below and not above for above, below in pairs[first_heading:])
    spans_columns = spans_blanks or len(set(headings)) < len(headings)

    names = [cell for cell in lower if cell]
    repeats_names = len(set(names)) < len(names)
    lacks_names = any(above and below in ("", above) for above, below in pairs)

    is_title = len(headings) <= 1 and first_heading == 0
    return spans_columns and (repeats_names or lacks_names) and not is_title
