"""One sheet of an .xlsx, .xls or .ods workbook, to a grid of cells."""

import datetime as dt
import io
import zipfile
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from mai_core.base.errors import InputError, count, quote, quote_some
from mai_core.base.progress import Progress
from mai_core.reading import limits
from mai_core.reading.durations import duration_text
from mai_core.reading.formats.xlsx_formats import PERCENT, SheetXml
from mai_core.reading.grid import HEAD_ROWS, Grid
from mai_core.reading.table import Dialect


def read_workbook(
    data: bytes, archive: zipfile.ZipFile | None, asked: Dialect, notes: list[str], progress: Progress
) -> tuple[Grid, Dialect, list[str]]:
    progress(0, "Reading the workbook")
    try:
        book = _Book(data, archive)
        name = book.choose_sheet(asked.sheet, notes)
        sheet, xml = book.sheet(name)
        limits.check_shape(sheet.total_height, sheet.width, spare_rows=HEAD_ROWS)
        values = np.array(sheet.to_python(skip_empty_area=False) or [[""]], dtype=object)
        for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
            if top < len(values) and left < values.shape[1]:
                values[top : bottom + 1, left] = values[top, left]  # only down: across, it is a title or a heading
        percents = _apply_formats(values, xml, notes) if xml else np.zeros(values.shape, dtype=bool)
    except (InputError, KeyboardInterrupt, MemoryError):
        raise
    except BaseException as error:  # calamine has many errors for a damaged file, and a Rust panic is no Exception
        raise InputError(
            "The file is a damaged workbook, one with a password, or not a table. Save it again as .xlsx or CSV."
        ) from error
    return _grid(values, percents, progress), replace(asked, sheet=name), list(book.visible)


class _Book:
    def __init__(self, data: bytes, archive: zipfile.ZipFile | None) -> None:
        self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        is_xlsx = archive and any(name.endswith("workbook.xml.rels") for name in archive.namelist())
        self._archive = archive if is_xlsx else None
        self._latest: tuple[str, tuple[Any, SheetXml | None]] | None = None
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.visible = {sheet.name: sheet.visible == SheetVisibleEnum.Visible for sheet in sheets}

    def sheet(self, name: str) -> tuple[Any, SheetXml | None]:
        if self._latest is None or self._latest[0] != name:
            xml = SheetXml(self._archive, name) if self._archive else None
            if xml:
                xml.check_size()
            self._latest = name, (self._book.get_sheet_by_name(name), xml)
        return self._latest[1]

    def choose_sheet(self, asked: str | None, notes: list[str]) -> str:
        if asked is not None:
            if asked not in self.visible:
                raise InputError(f"There is no sheet {quote(asked)}. Choose one of {quote_some(self.visible, 10)}.")
            return asked
        if len(self.visible) == 1:
            return next(iter(self.visible))
        filled = {name: self._filled_cells(name) * (1 if shown else 1e-6) for name, shown in self.visible.items()}
        name = next(name for name, cells in filled.items() if cells >= max(filled.values()) / 2)
        others = quote_some(other for other in self.visible if other != name)
        notes.append(f"Read the sheet {quote(name)}, the first with a full table. The workbook also has {others}.")
        return name

    def _filled_cells(self, name: str) -> int:
        return sum(cell != "" for row in self.sheet(name)[0].to_python(nrows=200) for cell in row)


def _apply_formats(values: np.ndarray, xml: SheetXml, notes: list[str]) -> np.ndarray:
    """Pads codes in place, and says which cells are percentages."""
    if unsaved := xml.unsaved_formulas():
        notes.append(
            f"{count(unsaved, 'formula')} had no saved value and became gaps. Open the workbook in a spreadsheet and "
            "save it, so that they are worked out."
        )
    percents = np.zeros(values.shape, dtype=bool)
    for row, column, style in xml.special_cells():
        value: Any = values[row, column] if row < len(values) and column < values.shape[1] else ""
        if type(value) in (int, float) and style == PERCENT:
            percents[row, column] = True
        elif type(value) in (int, float) and value % 1 == 0 and len(digits := str(int(value))) < style:
            values[row, column] = digits.zfill(style)
    return percents


def _grid(values: np.ndarray, percents: np.ndarray, progress: Progress) -> Grid:
    cells, typed = {}, {}
    for at, column in enumerate(values.T):
        progress(at / values.shape[1], "Reading the workbook")
        typed[at] = np.array([type(value) in (int, float) for value in column])
        texts = np.array([value if type(value) is str else _text(value) for value in column], dtype=object)
        texts[percents[:, at]] = [f"{value * 100:.15g}%" for value in column[percents[:, at]]]
        cells[at] = pd.array(texts, dtype="str")
    rows = pd.RangeIndex(1, len(values) + 1)
    return Grid(pd.DataFrame(cells, rows), np.full(len(values), values.shape[1]), pd.DataFrame(typed, rows))


def _text(value: Any) -> str:
    if type(value) is float:
        return str(int(value)) if value.is_integer() and abs(value) < 1e21 else repr(value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, dt.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return duration_text(value.total_seconds()) if isinstance(value, dt.timedelta) else str(value)
