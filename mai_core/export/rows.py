"""Write the original cells plus results, so that a spreadsheet opens them and runs nothing."""

import io
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from numbers import Integral
from typing import IO, Any

import numpy as np
import pandas as pd

from mai_core.base.errors import InputError, quote
from mai_core.base.progress import Progress, silent
from mai_core.base.sampling import chunks
from mai_core.reading.table import Table
from mai_core.reading.values.columns import LARGEST_EXACT, as_text
from mai_core.reading.values.missing import SPACE
from mai_core.reading.values.numbers import parse_number

SEPARATORS = {"csv": ",", "tsv": "\t"}
FORMATS = (*SEPARATORS, "xlsx", "parquet")
EXCEL_ROWS = 1_048_575  # below the header
EXCEL_CHARACTERS = 32_767  # in a cell
EXCEL_DIGITS = 15
ESCAPE_LENGTH = len("_xHHHH_")  # the most that `excel_text` makes of one character
ROWS_A_REPORT = 2_000  # between reports of progress
UNFIT_FOR_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
FORMULA_START = f"(?:[\t\r]|{SPACE}*[-=+@＝＋－＠])"
BARE_NUMBER = f"{SPACE}*[-+]?[0-9.,' ]*[0-9](?:[eE][-+]?[0-9]+)?{SPACE}*"


def with_results(cells: pd.DataFrame, results: Mapping[str, Any]) -> pd.DataFrame:
    """Add result columns; a column of the user's with the same name is kept as "name (original)"."""
    for name in results:
        free = name
        while free in cells.columns:
            free += " (original)"
        cells = cells.rename(columns={name: free})
    return cells.reset_index(drop=True).assign(**{name: pd.Series(values) for name, values in results.items()})


def write_rows(
    file: IO[bytes],
    form: str,
    table: Table,
    results: Mapping[str, Any],
    rows: np.ndarray | None = None,
    progress: Progress = silent,
) -> None:
    """Write the table's rows (all, or those in `rows`) with one result value for each row written."""
    cells = table.cells if rows is None else table.cells.iloc[rows]
    typed = table.frame if rows is None else table.frame.iloc[rows]
    if form in SEPARATORS:
        write_csv(file, with_results(cells, results), progress, SEPARATORS[form])
        return
    native = pd.DataFrame({name: _native(cells[name], typed[name], may_mix=form == "xlsx") for name in cells})
    if form == "parquet":
        with_results(native, results).to_parquet(file, index=False)
    else:
        _write_workbook(file, with_results(native, results), progress)


def native_cells(table: Table) -> pd.DataFrame:
    """The table's own cells, with columns of bare numbers or ISO dates as such, and the others as their text."""
    return pd.DataFrame({name: _native(table.cells[name], table.frame[name], may_mix=False) for name in table.cells})


def rows_as_bytes(
    form: str, table: Table, results: Mapping[str, Any], rows: np.ndarray | None, progress: Progress = silent
) -> bytes:
    """Return the file that `write_rows` writes."""
    buffer = io.BytesIO()
    write_rows(buffer, form, table, results, rows, progress)
    return buffer.getvalue()


def write_csv(file: IO[bytes], frame: pd.DataFrame, progress: Progress = silent, separator: str = ",") -> None:
    """Write the frame a chunk at a time, with any text that looks like a formula defused."""
    file.write(b"\xef\xbb\xbf")  # without this mark, Excel does not take the file for UTF-8
    header = _defused(pd.Series(frame.columns, dtype="str")).tolist()
    for part in chunks(max(len(frame), 1), 4 * frame.shape[1]):
        progress(part.start / max(len(frame), 1), "Writing the rows")
        block = pd.DataFrame({name: _defused(frame[name].iloc[part].reset_index(drop=True)) for name in frame})
        names = header if part.start == 0 else False
        file.write(block.to_csv(sep=separator, index=False, header=names, lineterminator="\r\n").encode())


def _defused(column: pd.Series) -> pd.Series:
    """Put an apostrophe before text that a spreadsheet would run. Negative numbers stay numbers."""
    if column.dtype.kind in "fiubMm":
        return column
    texts = as_text(column)
    risky = texts.str.match(FORMULA_START) & ~texts.str.fullmatch(BARE_NUMBER)
    if not risky.any():
        return texts
    amounts = [text for text in texts[risky].unique() if _is_amount(text)]
    return texts.mask(risky & ~texts.isin(amounts), "'" + texts)


def _is_amount(text: str) -> bool:
    return parse_number(text) is not None and not re.search(r"[^\W\d]", text)


def _native(cells: pd.Series, typed: pd.Series, may_mix: bool) -> pd.Series:
    """Give bare numbers and ISO dates their types, for a format that has types, and every other cell as its text.

    `may_mix` says whether one column may hold both, as in Excel.
    """
    if cells.dtype.kind in "fiubMm":
        if may_mix and cells.dtype.kind == "M":
            return cells.dt.tz_localize(None)  # Excel has no zones
        if may_mix and cells.dtype.kind == "f" and cells.dtype.itemsize == 4 and typed.dtype.kind == "f":
            return typed.fillna(cells.astype(float))  # the typed column has a float32's own digits
        return cells
    texts = as_text(cells).set_axis(cells.index)
    patterns = {"f": BARE_NUMBER, "M": r"\d{4}-\d\d-\d\d(?: \d\d:\d\d:\d\d)?"}
    if typed.dtype.kind not in patterns:
        return texts.mask(cells.isna())
    exact = (texts.str.fullmatch(patterns[typed.dtype.kind]) & typed.notna()) | (texts == "")
    if exact.all():
        whole = typed.dtype.kind == "f" and ((typed.dropna() % 1 == 0) & (typed.dropna().abs() < LARGEST_EXACT)).all()
        return typed.astype("Int64") if whole else typed
    if not may_mix:
        return texts
    mixed = typed.astype(object).where(exact, texts)
    is_percent = texts.str.fullmatch(f"{BARE_NUMBER}%") & typed.notna()
    if typed.dtype.kind == "f" and is_percent.any():
        mixed[is_percent] = np.array([_Percent(value) for value in typed[is_percent]], dtype=object)
    return mixed


@dataclass
class _Percent:
    """A cell such as 12%, which Excel holds as 0.12 under a format."""

    value: float


def _is_beyond_excel(value: Any) -> bool:
    """Tell whether Excel would change the value.

    Its numbers have 15 digits and no infinity, and its calendar is right only from March 1900.
    """
    if isinstance(value, datetime):
        return value < datetime(1900, 3, 1)
    if isinstance(value, Integral):
        return abs(int(value)) >= 10**EXCEL_DIGITS
    return value in (np.inf, -np.inf)


def excel_text(text: str) -> str:
    """Spell as _xHHHH_ the characters that XML cannot hold, and the underscore of text that looks like that."""
    return UNFIT_FOR_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def _check_fits_excel(frame: pd.DataFrame) -> None:
    if len(frame) > EXCEL_ROWS:
        raise InputError(
            f"Excel holds at most {EXCEL_ROWS:,} rows and this table has {len(frame):,}. Use CSV or Parquet."
        )
    for name in frame.select_dtypes(exclude=["number", "datetime", "bool", "timedelta"]):
        for row, value in enumerate(frame[name].tolist(), start=1):
            could_overflow = isinstance(value, str) and len(value) > EXCEL_CHARACTERS / ESCAPE_LENGTH
            if could_overflow and len(excel_text(value)) > EXCEL_CHARACTERS:
                raise InputError(
                    f"An Excel cell holds at most {EXCEL_CHARACTERS:,} characters, and row {row:,} of {quote(name)} "
                    "has more. Use CSV or Parquet."
                )


def _write_workbook(file: IO[bytes], frame: pd.DataFrame, progress: Progress) -> None:
    import openpyxl  # slow to import, and most runs write no workbook
    from openpyxl.cell import WriteOnlyCell

    _check_fits_excel(frame)
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("clusters")
    sheet.freeze_panes = "A2"

    def cell(value: Any) -> Any:
        if isinstance(value, _Percent):
            share = WriteOnlyCell(sheet, float(f"{value.value / 100:.15g}"))
            share.number_format = "0.00%" if value.value % 1 else "0%"
            return share
        if not isinstance(value, str):
            if pd.isna(value):
                return None
            if not _is_beyond_excel(value):
                return value
            value = str(value).removesuffix(" 00:00:00")
        text = WriteOnlyCell(sheet, excel_text(value))
        text.data_type = "s"  # openpyxl would make "=…" a formula
        return text if value else None

    sheet.append([cell(name) for name in frame.columns])
    for number, row in enumerate(frame.itertuples(index=False, name=None)):
        if number % ROWS_A_REPORT == 0:
            progress(number / len(frame), "Writing the workbook")
        sheet.append([cell(value) for value in row])
    book.save(file)
