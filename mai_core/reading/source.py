"""From a file, bytes or a DataFrame to a typed table: the one way in."""

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import IO, TypeAlias

import pandas as pd

from mai_core.base.errors import InputError, count, quote
from mai_core.base.progress import Progress, part, silent
from mai_core.reading import limits
from mai_core.reading.columns import TextColumn, already_typed, as_text
from mai_core.reading.delimited import read_delimited
from mai_core.reading.frames import as_pandas
from mai_core.reading.gaps import spelling_key, tidy
from mai_core.reading.header import unique_names
from mai_core.reading.layout import NO_ROWS, cut_table
from mai_core.reading.parquet import read_parquet
from mai_core.reading.table import ColumnFormat, Dialect, Table
from mai_core.reading.workbook import read_workbook

Source: TypeAlias = str | os.PathLike[str] | bytes | IO[bytes] | IO[str] | pd.DataFrame

OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old .xls workbook, or one with a password",
    b"%PDF": "a PDF",
    b"\x1f\x8b": "a gzip archive",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
}


def read_table(
    source: Source,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    header_row: int | None = None,
    decimal: str | None = None,
    day_first: bool | None = None,
    keep_totals: bool = False,
) -> Table:
    """Read delimited text, an .xlsx workbook, Parquet or a pandas or polars DataFrame, judging by content.

    Each keyword overrides what would be detected; `header_row` counts from 1, and 0 means no header.
    The result has `.frame`, the typed columns, and `.notes`, a sentence for each repair or doubt.

    >>> table = read_table(b"price;city\\n1.234,50;Leeds\\n7,25;LEEDS\\n8;Leeds\\n")
    >>> table.frame["price"].tolist(), table.frame["city"].nunique()
    ([1234.5, 7.25, 8.0], 1)
    """
    return read_source(source, Dialect(sheet, encoding, separator, header_row, decimal, day_first, keep_totals))


def read_source(
    source: Source,
    asked: Dialect = Dialect(),
    like: Mapping[str, ColumnFormat] | None = None,
    progress: Progress = silent,
) -> Table:
    """`like` holds an earlier table's formats, for reading new rows the same way."""
    if asked.decimal not in (None, ".", ","):
        raise InputError(f"{quote(asked.decimal)} cannot be a decimal mark. Use a point or a comma.")
    like = like or {}
    notes: list[str] = []
    sheets: list[str] = []
    frame = as_pandas(source)
    data = _bytes_of(source) if frame is None else frame
    if isinstance(data, pd.DataFrame):
        cells, dialect = _named(data, notes), asked
    elif data.startswith(b"PAR1") and b"\x00" in data[:4096]:
        cells, dialect = _named(read_parquet(data), notes), asked
    else:
        if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            grid, dialect, sheets = read_workbook(data, asked, notes, part(progress, 0, 0.7))
        else:
            grid, dialect = read_delimited(data, asked, notes, part(progress, 0, 0.7))
        progress(0.7, "Finding the table")
        cells, dialect = cut_table(grid, dialect, notes, like)
    if cells.empty:
        raise InputError(NO_ROWS)
    limits.check_shape(*cells.shape)
    table = _typed(cells, dialect, like, notes, part(progress, 0.8, 1))
    return replace(table, overrides=asked, sheets=sheets)


def _bytes_of(source: Source) -> bytes:
    if isinstance(source, str | os.PathLike):
        try:
            limits.check_bytes(Path(source).stat().st_size)
            with Path(source).open("rb") as file:
                return _bytes_of(file)
        except OSError as error:
            raise InputError(f"Cannot open {quote(source, 200)}: {error.strerror}. Check the path.") from None
    if not isinstance(source, bytes) and not hasattr(source, "read"):
        raise InputError(f"Cannot read a table from a {type(source).__name__}. Pass a path, bytes or a DataFrame.")
    content = source if isinstance(source, bytes) else source.read(limits.MAX_BYTES + 2**20)
    data = content.encode() if isinstance(content, str) else content
    limits.check_bytes(len(data))
    for signature, what in OTHER_FORMATS.items():
        if data.startswith(signature):
            raise InputError(f"The file is {what}. Save the table as CSV, Parquet or a plain .xlsx workbook.")
    return data


def _named(frame: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    limits.check_shape(*frame.shape)
    names = unique_names([tidy(str(name)) for name in frame.columns], notes)
    return frame.set_axis(names, axis=1).reset_index(drop=True)


def _typed(
    cells: pd.DataFrame, dialect: Dialect, like: Mapping[str, ColumnFormat], notes: list[str], progress: Progress
) -> Table:
    earlier = {spelling_key(name): known for name, known in like.items()}
    done: dict[str, tuple[pd.Series, ColumnFormat]] = {}
    texts: dict[str, TextColumn] = {}
    for position, name in enumerate(cells):
        progress(position / cells.shape[1], "Reading the columns")
        if typed := already_typed(cells[name]):
            done[name] = typed
            if lost := int(typed[0].isna().sum() - cells[name].isna().sum()):
                notes.append(f"{quote(name)}: {count(lost, 'infinite value')} became gaps.")
        else:
            known = like.get(name) or earlier.get(spelling_key(name))
            if known is None and isinstance(cells[name].dtype, pd.CategoricalDtype):
                known = ColumnFormat("text", na_is_answer=True, dash_is_answer=True)
            texts[name] = TextColumn(name, as_text(cells[name]), known)
    # A column such as 1,234 cannot tell its own decimal mark, but its neighbours may.
    marks = Counter(mark for column in texts.values() if (mark := column.evident_decimal))
    usual = marks.most_common(1)[0][0] if marks else None
    if dialect.sheet and usual is None:
        usual = "."  # as workbook.py writes number cells
    for name, column in texts.items():
        done[name] = column.typed(dialect, usual, notes)
    frame = pd.DataFrame({name: done[name][0] for name in cells})
    formats = {name: done[name][1] for name in cells}
    return Table(frame, cells, formats, notes, replace(dialect, decimal=dialect.decimal or usual))
