"""CSV, TSV and other delimited text, to a grid of cells."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

from mai_core.base.errors import InputError, quote
from mai_core.base.progress import Progress
from mai_core.reading import limits
from mai_core.reading.formats.quoted_lines import separator_inside_quotes, unquoted
from mai_core.reading.formats.text import TextFile
from mai_core.reading.grid import HEAD_ROWS, Grid, gather
from mai_core.reading.table import Dialect

# Rarer marks first: a semicolon on every line is a separator, while a comma may be a decimal mark.
SEPARATORS = ("\t", ";", "|", ",")
ONE_COLUMN = "\x1f"  # a separator that no ordinary text holds, so lines stay whole
SAMPLE_ROWS = 200  # for judging a separator
SPACE_SAMPLE_LINES = 20  # a space is a separator only if these hold numbers,
SPACE_REGULARITY = 0.95  # and the rows are nearly all of one width, since prose has spaces too

csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE + 1))


def read_delimited(text: TextFile, asked: Dialect, notes: list[str], progress: Progress) -> tuple[Grid, Dialect]:
    """Return the cells, and the dialect with its encoding and separator filled in."""
    separator, lines = _separator_and_lines(text, asked, text.lines(progress), notes)
    grid = gather(_rows(lines, separator, _is_spaced(text.head, separator)))
    return grid, replace(asked, encoding=text.encoding, separator=separator)


def read_ends(text: TextFile, asked: Dialect) -> tuple[Grid, Dialect, int]:
    """Return the first and last rows as `read_delimited` would, and the number of filled rows between them.

    It keeps no other row, so it is many times quicker. It stops counting once the limit is plainly passed.
    """
    separator, lines = _separator_and_lines(text, asked, text.unchecked_lines(), [])
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=_is_spaced(text.head, separator))
    first = list(islice(rows, HEAD_ROWS))
    filled = islice(filter(any, rows), limits.MAX_ROWS + HEAD_ROWS)
    last = deque(enumerate(filled), maxlen=HEAD_ROWS)
    n_between = last[0][0] if last else 0
    grid = gather([*first, *(row for _, row in last)])
    return grid, replace(asked, encoding=text.encoding, separator=separator), n_between


def _separator_and_lines(
    text: TextFile, asked: Dialect, lines: Iterator[str], notes: list[str]
) -> tuple[str, Iterator[str]]:
    """Return the separator, and the lines, without one that only declares it or marks that quote a whole row."""
    if asked.separator is not None and (len(asked.separator) != 1 or asked.separator in '"\r\n'):
        raise InputError(f"{quote(asked.separator)} cannot be a separator. Give one character, such as ; or ,")
    # Excel lets a first line such as sep=; name the separator.
    declared = re.match(r'"?sep=([^"\r\n])"?\s*[\r\n]', text.head, re.IGNORECASE)
    named = asked.separator or (declared[1] if declared else None)
    if declared:
        lines = chain(["\n"], islice(lines, 1, None))  # blanked and not dropped, so that rows keep their numbers
    head = text.head[declared.end() :] if declared else text.head
    first_lines = [line for line in re.split(r"\r\n|\r|\n", head) if line.strip() and not line.startswith("#")]
    if separator := separator_inside_quotes(first_lines[:SAMPLE_ROWS], [named] if named else SEPARATORS):
        return separator, unquoted(lines, separator, notes)
    return named or _detect_separator(first_lines), lines


def _detect_separator(lines: list[str]) -> str:
    """Return the separator that splits the first lines most evenly, or `ONE_COLUMN`."""
    # A single column of numbers such as 1,5 must not be split at its decimal commas.
    lone_numbers = all(re.fullmatch(r"\s*-?[\d.]+(,\d+)?\s*", line) for line in lines[1:])
    if lines and lone_numbers and not set(lines[0]) & set(SEPARATORS):
        return ONE_COLUMN

    def regularity(separator: str) -> float:
        """Average the share of rows that it splits and the share that have the commonest width."""
        rows = list(islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), SAMPLE_ROWS))
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths or widths.total() < len(rows) / 2:
            return 0
        return (widths.total() + max(widths.values())) / (2 * len(rows))

    best = max(SEPARATORS, key=regularity)
    if regularity(best) > 0:
        return best
    lines = [line.strip() for line in lines]
    has_numbers = all(re.search(r"(^| )-?[\d.]+( |$)", line) for line in lines[1:SPACE_SAMPLE_LINES])
    return " " if has_numbers and regularity(" ") > SPACE_REGULARITY else ONE_COLUMN


def _is_spaced(head: str, separator: str) -> bool:
    """Say whether spaces after a separator belong to it, rather than to the next cell."""
    before_quotes = re.search(rf'(^|{re.escape(separator)}) +"', head, re.MULTILINE)
    return separator == " " or bool(before_quotes) or head.count(separator + " ") > head.count(separator) / 4


def _rows(lines: Iterable[str], separator: str, spaced: bool) -> Iterator[list[str]]:
    """Yield each row's cells, refusing a quotation mark that is never closed."""
    latest = ""  # the line that the reader took last, kept for a second try

    def remembered() -> Iterator[str]:
        nonlocal latest
        for line in lines:
            latest = line.strip(" \r\n") + "\n" if separator == " " else line
            yield latest

    # Strict, because a lenient reader lets one unclosed quote swallow the rows after it.
    reader = csv.reader(remembered(), delimiter=separator, skipinitialspace=spaced, strict=True)
    while True:
        start = reader.line_num + 1
        try:
            yield next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if reader.line_num > start or "expected after" not in str(error):
                raise InputError(
                    f"Line {start:,} opens a quotation mark that is never properly closed. "
                    "Close it or remove it, then load the file again."
                ) from None
            # Text after a closing quote, within one line, can swallow nothing: read that line leniently.
            yield next(csv.reader([latest.rstrip("\r\n")], delimiter=separator, skipinitialspace=spaced))
