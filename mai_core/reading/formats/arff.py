"""Weka's ARFF. scipy's reader is no help: it refuses string columns, sparse rows and letters beyond ASCII."""

import re
from collections.abc import Iterator

import pandas as pd

from mai_core.base.errors import InputError
from mai_core.base.progress import Progress
from mai_core.reading.formats.text import TextFile
from mai_core.reading.grid import gather

QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
VALUE = re.compile(rf"(?:{QUOTED}|[^,\t'\"])+")
ATTRIBUTE = re.compile(rf"@attribute\s+({QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
ROW_WEIGHT = re.compile(r",\s*\{[\d.]+\}$")


def is_arff(text: TextFile) -> bool:
    """Say whether the first line that is no comment declares a relation."""
    first = next((line for line in text.head.splitlines() if line.strip() and not line.lstrip().startswith("%")), "")
    return first.lstrip().lower().startswith("@relation")


def read_arff(text: TextFile, progress: Progress) -> pd.DataFrame:
    """Return the data, with each column typed as its attribute declares."""
    lines = (line.strip() for line in text.lines(progress))
    attributes = []
    for line in lines:
        if line.lower().startswith("@data"):
            break
        if match := ATTRIBUTE.match(line):
            attributes.append((_unquoted(match[1]), match[2]))
    # A sparse row leaves out zeros, and a nominal column's zero is its first value.
    zeros = [_values(kind.strip("{} "))[0] if kind.startswith("{") else "0" for _, kind in attributes]
    cells = gather(_rows(lines, zeros)).cells
    if not len(cells):
        return pd.DataFrame()
    columns = [_typed(cells[at], kind) for at, (_, kind) in enumerate(attributes)]
    return pd.concat(columns, axis=1, keys=[name for name, _ in attributes])


def _unquoted(value: str) -> str:
    """Return a value without its quotation marks and escapes."""
    value = value.strip()
    return re.sub(r"\\(.)", r"\1", value[1:-1]) if re.fullmatch(QUOTED, value) else value


def _values(line: str) -> list[str]:
    """Split a line at the commas and tabs outside quotation marks."""
    return [_unquoted(value) for value in VALUE.findall(line) if value.strip()] or [""]


def _rows(lines: Iterator[str], zeros: list[str]) -> Iterator[list[str]]:
    """Yield the cells of each data line, refusing one that does not fit the attributes."""
    data_lines = (line for line in lines if line and not line.startswith("%"))
    for number, line in enumerate(data_lines, start=1):
        try:
            row = _sparse_row(line, zeros) if line.startswith("{") else _values(ROW_WEIGHT.sub("", line))
        except (ValueError, IndexError):
            row = []
        if len(row) != len(zeros):
            raise InputError(f"Data row {number:,} of the ARFF file does not fit its {len(zeros)} attributes. Mend it.")
        yield row


def _sparse_row(line: str, zeros: list[str]) -> list[str]:
    """Expand a line such as {1 x, 3 y}, which lists only the cells that are not zero."""
    row = list(zeros)
    for entry in filter(str.strip, VALUE.findall(line[1 : line.index("}")])):
        at, value = entry.split(maxsplit=1)
        row[int(at)] = _unquoted(value)
    return row


def _typed(cells: pd.Series, kind: str) -> pd.Series:
    """Give a column its declared type. A numeric one with words in it stays text, to be repaired with a note."""
    cells = cells.mask(cells == "?")
    if kind.lower().startswith(("numeric", "real", "integer")):
        numbers = pd.to_numeric(cells, errors="coerce")
        return numbers if numbers.count() == cells.count() else cells
    return cells.astype("category") if kind.startswith("{") else cells
