"""CSV, TSV and other delimited text, to a grid of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from mai_core.base.errors import InputError, quote
from mai_core.base.progress import Progress
from mai_core.reading.encodings import check_encoding, detect_encoding
from mai_core.reading.grid import Grid, gather
from mai_core.reading.table import Dialect

# Rarer marks first: a semicolon on every line is a separator, while a comma may be a decimal mark.
SEPARATORS = ("\t", ";", "|", ",")
ONE_COLUMN = "\x1f"
SNIFFED_CHARACTERS = 300_000

csv.field_size_limit(max(csv.field_size_limit(), 2**22))


def read_delimited(data: bytes, asked: Dialect, notes: list[str], progress: Progress) -> tuple[Grid, Dialect]:
    if asked.encoding:
        check_encoding(data, asked.encoding)
    if asked.separator is not None and (len(asked.separator) != 1 or asked.separator in '"\r\n'):
        raise InputError(f"{quote(asked.separator)} cannot be a separator. Give one character, such as ; or ,")
    encoding = asked.encoding or detect_encoding(data, notes)
    buffer = io.BytesIO(data)
    stream = io.TextIOWrapper(buffer, encoding=encoding, newline="")
    head = stream.read(SNIFFED_CHARACTERS).lstrip("\ufeff")
    _refuse_non_table(head)
    stream.seek(0)
    declared = re.match(r'"?sep=([^"\r\n])"?\s*[\r\n]', head, re.IGNORECASE)
    separator = asked.separator or (declared[1] if declared else _detect_separator(head))

    def lines() -> Iterator[str]:
        for number, line in enumerate(stream):
            if number % 20_000 == 0:
                progress(buffer.tell() / len(data), "Reading the file")
            if number == 0:
                line = "\n" if declared else line.lstrip("\ufeff")
            yield line.replace("\x00", "").rstrip("\x1a")

    grid = gather(_rows(lines(), separator, _is_spaced(head, separator)))
    return grid, replace(asked, encoding=encoding, separator=separator)


def _refuse_non_table(head: str) -> None:
    if len(re.findall(r"[\x00-\x08\x0e-\x19]", head)) > 1 + len(head) / 100:
        raise InputError("The file is damaged, or is not text, .xlsx or Parquet. Save the table as one of those.")
    if re.match(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:|\s*<(\?xml|!doctype|html|table)', head, re.IGNORECASE):
        raise InputError("The file is JSON, XML or HTML, not a table. Save it as CSV, .xlsx or Parquet.")


def _detect_separator(head: str) -> str:
    lines = [line for line in re.split(r"\r\n|\r|\n", head) if line.strip() and not line.startswith("#")]
    if len(head) >= SNIFFED_CHARACTERS - 1 and len(lines) > 1:
        lines.pop()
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
