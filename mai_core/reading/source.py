"""From a file, bytes or a DataFrame to a typed table: the one way in."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import IO, TypeAlias

import pandas as pd

from mai_core.base.errors import InputError, quote
from mai_core.base.progress import Progress, part, silent
from mai_core.reading import limits
from mai_core.reading.formats.archive import gunzip, is_workbook, open_zip, unzip
from mai_core.reading.formats.arff import is_arff, read_arff
from mai_core.reading.formats.delimited import read_delimited
from mai_core.reading.formats.parquet import read_parquet
from mai_core.reading.formats.statistics import read_statistics, statistics_reader
from mai_core.reading.formats.text import Text
from mai_core.reading.frames import as_pandas
from mai_core.reading.gaps import tidy
from mai_core.reading.header import unique_names
from mai_core.reading.layout import NO_ROWS, cut_table
from mai_core.reading.notes import Notes
from mai_core.reading.table import ColumnFormat, Dialect, Table
from mai_core.reading.typed_table import Cells, Typing

Source: TypeAlias = str | os.PathLike[str] | bytes | IO[bytes] | IO[str] | pd.DataFrame

ZIP = (b"PK\x03\x04", b"PK\x05\x06")
OLD_EXCEL = b"\xd0\xcf\x11\xe0"
NOT_TABLES = {b"%PDF": "a PDF", b"\x89PNG": "a picture", b"\xff\xd8\xff": "a picture", b"GIF8": "a picture"}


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
    """Read a table's file, judging its format by content, or take a pandas or polars DataFrame.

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
    reshape: bool = True,
) -> Table:
    """`like` holds an earlier table's formats, for reading new rows the same way. See `Typing` for `reshape`."""
    if asked.decimal not in (None, ".", ","):
        raise InputError(f"{quote(asked.decimal)} cannot be a decimal mark. Use a point or a comma.")
    like, notes = like or {}, Notes()
    if (frame := as_pandas(source)) is not None:
        cells = Cells(_named(frame, notes), asked)
    else:
        names = {known.source or name for name, known in like.items()}
        cells = _cells_of(_bytes_of(source), asked, names, notes, part(progress, 0, 0.8))
    if cells.frame.empty:
        raise InputError(NO_ROWS)
    limits.check_shape(*cells.frame.shape)
    table = Typing(cells, like, notes, reshape).table(part(progress, 0.8, 1))
    return replace(table, overrides=asked, sheets=cells.sheets)


def _unpacked(data: bytes, notes: Notes) -> tuple[bytes, bytes | None]:
    if data.startswith(b"\x1f\x8b"):
        return gunzip(data), None
    if data.startswith(ZIP) and not is_workbook(archive := open_zip(data)):
        return unzip(archive, notes)
    return data, None


def _cells_of(data: bytes, asked: Dialect, known_names: set[str], notes: Notes, progress: Progress) -> Cells:
    data, catalog = _unpacked(data, notes)
    for signature, what in NOT_TABLES.items():
        if data.startswith(signature):
            raise InputError(f"The file is {what}, not a table. Save the table as CSV, .xlsx or Parquet.")
    if data.startswith(b"PAR1") and b"\x00" in data[:4096]:
        return Cells(_named(read_parquet(data), notes), asked)
    if reader := statistics_reader(data):
        frame, declared = read_statistics(reader, data, catalog, asked.encoding)
        return Cells(_named(frame, notes), asked, declared=declared)
    if data.startswith((*ZIP, OLD_EXCEL)):
        from mai_core.reading.formats.workbook import read_workbook  # openpyxl is slow to import

        archive = open_zip(data) if data.startswith(ZIP) else None
        grid, dialect, sheets = read_workbook(data, archive, asked, notes, progress)
        return replace(cut_table(grid, dialect, notes, known_names), sheets=sheets)
    text = Text(data, asked.encoding, notes)
    if is_arff(text):
        return Cells(_named(read_arff(text, progress), notes), replace(asked, encoding=text.encoding))
    return cut_table(*read_delimited(text, asked, progress), notes, known_names)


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
    return data


def _named(frame: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    limits.check_shape(*frame.shape)
    names = unique_names([tidy(str(name)) for name in frame.columns], notes)
    return frame.set_axis(names, axis=1).reset_index(drop=True)
