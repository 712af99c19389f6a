"""CSV, TSV and other delimited text, to a grid of cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

from mai_core.base.errors import InputError, quote
from mai_core.base.progress import Progress
from mai_core.reading import limits
from mai_core.reading.formats.text import Text
from mai_core.reading.grid import Grid, gather
from mai_core.reading.table import Dialect

# Rarer marks first: a semicolon on every line is a separator, while a comma may be a decimal mark.
SEPARATORS = ("\t", ";", "|", ",")
ONE_COLUMN = "\x1f"

csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE + 1))


def read_delimited(text: Text, asked: Dialect, progress: Progress) -> tuple[Grid, Dialect]:
    if asked.separator is not None and (len(asked.separator) != 1 or asked.separator in '"\r\n'):
        raise InputError(f"{quote(asked.separator)} cannot be a separator. Give one character, such as ; or ,")
    declared = re.match(r'"?sep=([^"\r\n])"?\s*[\r\n]', text.head, re.IGNORECASE)
    separator = asked.separator or (declared[1] if declared else _detect_separator(text.head))
    lines = text.lines(progress)
    if declared:
        lines = chain(["\n"], islice(lines, 1, None))
    grid = gather(_rows(lines, separator, _is_spaced(text.head, separator)))
    return grid, replace(asked, encoding=text.encoding, separator=separator)


def _detect_separator(head: str) -> str:
    lines = [line for line in re.split(r"\r\n|\r|\n", head) if line.strip() and not line.startswith("#")]
    lone_numbers = all(re.fullmatch(r"\s*-?[\d.]+(,\d+)?\s*", line) for line in lines[1:])
    if lines and lone_numbers and not set(lines[0]) & set(SEPARATORS):
        return ONE_COLUMN

    def regularity(separator: str) -> float:
        rows = list(islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), 200))
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths or widths.total() < len(rows) / 2:
            return 0
        return (widths.total() + max(widths.values())) / (2 * len(rows))

    best = max(SEPARATORS, key=regularity)
    if regularity(best) > 0:
        return best
    lines = [line.strip() for line in lines]
    has_numbers = all(re.search(r"(^| )-?[\d.]+( |$)", line) for line in lines[1:20])
    return " " if has_numbers and regularity(" ") > 0.95 else ONE_COLUMN


def _is_spaced(head: str, separator: str) -> bool:
    """Whether spaces after a separator belong to it, rather than to the next cell."""
    before_quotes = re.search(rf'(^|{re.escape(separator)}) +"', head, re.MULTILINE)
    return separator == " " or bool(before_quotes) or head.count(separator + " ") > head.count(separator) / 4


def _rows(lines: Iterable[str], separator: str, spaced: bool) -> Iterator[list[str]]:
    latest = ""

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
            yield next(csv.reader([latest.rstrip("\r\n")], delimiter=separator, skipinitialspace=spaced))
