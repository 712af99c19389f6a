"""One sheet of an Excel .xlsx workbook, to a grid of cells."""

import datetime as dt
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import openpyxl

from mai_core.base.errors import InputError, quote, quote_some
from mai_core.base.progress import Progress
from mai_core.reading import limits
from mai_core.reading.grid import Grid, gather
from mai_core.reading.table import Dialect

# openpyxl warns about styles and extensions that it skips; they never touch cell values.
warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")


def read_workbook(data: bytes, asked: Dialect, notes: list[str], progress: Progress) -> tuple[Grid, Dialect, list[str]]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            limits.check_unpacked(sum(entry.file_size for entry in archive.infolist()))
            if not any(re.fullmatch(r"xl/workbook\d*\.xml", name) for name in archive.namelist()):
                raise InputError(
                    "The file is a zip archive but not an .xlsx workbook. Unpack it, or save the table as .xlsx or CSV."
                )
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        sheets = {sheet.title: sheet for sheet in book.worksheets}
        claimed_rows = {name: sheet.max_row or 1 for name, sheet in sheets.items()}
        for sheet in sheets.values():
            sheet.reset_dimensions()  # many programs record a wrong size
        name = _choose_sheet(sheets, asked.sheet, notes)
        grid = gather(_rows(sheets[name], claimed_rows[name], progress))
    except InputError:
        raise
    except Exception as error:  # zip, XML and openpyxl each have their own errors for a damaged file
        raise InputError("The workbook is damaged. Open it in a spreadsheet and save it again.") from error
    return grid, replace(asked, sheet=name), list(sheets)


def _choose_sheet(sheets: dict[str, Any], asked: str | None, notes: list[str]) -> str:
    if asked is not None:
        if asked not in sheets:
            raise InputError(f"There is no sheet {quote(asked)}. Choose one of {quote_some(sheets, 10)}.")
        return asked
    if len(sheets) == 1:
        return next(iter(sheets))
    filled = {
        name: sum(cell is not None for row in islice(sheet.values, 200) for cell in row)
        * (1 if sheet.sheet_state == "visible" else 1e-6)
        for name, sheet in sheets.items()
    }
    name = next(name for name, cells in filled.items() if cells >= max(filled.values()) / 2)
    others = quote_some(other for other in sheets if other != name)
    notes.append(f"Read the sheet {quote(name)}, the first with a full table. The workbook also has {others}.")
    return name


def _rows(sheet: Any, claimed_rows: int, progress: Progress) -> Iterator[list[str]]:
    for number, row in enumerate(sheet.iter_rows()):
        if number % 2_000 == 0:
            progress(min(number / claimed_rows, 1), "Reading the workbook")
        cells = [_text(cell) for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        yield cells


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, dt.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, int | float):
        shown_as = cell.number_format or ""
        if shown_as.endswith("%"):
            return f"{value * 100:.15g}%"
        if value == int(value) and abs(value) < 1e15:
            return str(int(value)).zfill(len(shown_as) if re.fullmatch("0+", shown_as) else 0)
    return str(value)
