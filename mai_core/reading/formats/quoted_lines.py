"""Rows that are wholly in quotation marks, as a spreadsheet saves a CSV file that it opened as one column."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence

from mai_core.base.errors import count
from mai_core.reading.values.numbers import parse_number

QUOTED_LINE = re.compile(r'"((?:[^"]|"")++)"([;,\t]*)[\r\n]*')  # the spreadsheet may pad it with its own separator
REGULAR_SHARE = 0.9  # of the lines must have the table's width once their marks are off
TITLE_LINES = 10  # may stand above the header


def _inside(line: str, separator: str) -> str | None:
    """Return what a line holds between its outer quotation marks; None if it is not one quoted cell."""
    match = QUOTED_LINE.fullmatch(line)
    return match[1].replace('""', '"') if match and separator not in match[2] else None


def _cells(line: str, separator: str) -> list[str]:
    """Split a line, without its outer quotation marks if it has them."""
    return next(csv.reader([_inside(line, separator) or line], delimiter=separator))


def separator_inside_quotes(lines: Sequence[str], separators: Iterable[str]) -> str | None:
    """Return the separator of the rows that these first lines hold in quotation marks.

    Return None if they hold none, as in one column of addresses, whose header is a single cell.
    """
    for separator in separators:
        quoted = [line for line in lines if _inside(line, separator)]
        if not quoted:
            continue
        widths = [len(_cells(line, separator)) for line in lines]
        width = max(set(widths), key=widths.count)
        if width == 1 or width not in widths[:TITLE_LINES]:
            continue
        top = widths.index(width)
        if widths.count(width) < REGULAR_SHARE * len(widths[top:]):
            continue
        rows = [line for line in quoted if len(_cells(line, separator)) == width]
        # Among plain rows, a quoted one is a title or a footnote, unless marks of its own made it need more.
        are_rows = len(rows) > len(lines) / 2 or (len(rows) > 1 and all('""' in line for line in rows))
        if are_rows and _has_header(lines, top, separator):
            return separator
    return None


def _has_header(lines: Sequence[str], top: int, separator: str) -> bool:
    """Say whether the line at `top` starts a table, and is not the first cell of a lone column."""
    if top == 0:
        return parse_number(_inside(lines[0], separator) or lines[0]) is None  # "1,5" is a number with a decimal comma
    # Under a title, which could be a lone column's name, words must stand over numbers.
    if top + 1 == len(lines) or any(map(parse_number, _cells(lines[top], separator))):
        return False
    return any(map(parse_number, _cells(lines[top + 1], separator)))


def unquoted(lines: Iterable[str], separator: str, notes: list[str]) -> Iterator[str]:
    """Yield the lines, without the marks around each that holds a row. Add a note once all have been yielded."""
    n_changed = 0
    for line in lines:
        inside = _inside(line, separator)
        if inside and separator in inside:
            n_changed += 1
            yield inside + "\n"
        else:
            yield line
    notes.append(f"Took off the quotation marks around {count(n_changed, 'whole line')}, to read the cells inside.")
