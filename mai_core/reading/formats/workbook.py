"""One sheet of an .xlsx, .xls or .ods workbook, to a grid of cells."""

import datetime as dt
import io
import zipfile
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, to_excel
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from mai_core.base.errors import InputError, count, quote, quote_some
from mai_core.base.progress import Progress
from mai_core.reading import limits
from mai_core.reading.formats.xlsx_formats import PERCENT, TIME, SheetXml
from mai_core.reading.grid import HEAD_ROWS, Grid
from mai_core.reading.table import Dialect
from mai_core.reading.values.times.durations import duration_text

SAMPLE_ROWS = 200  # for judging how full a sheet is
HIDDEN_WEIGHT = 1e-6  # a hidden sheet is chosen only if the visible ones are empty
YEARS_OF_HOURS = 4  # a time that lies further from a calendar's start is a true date, shown without its day


def read_workbook(
    data: bytes, archive: zipfile.ZipFile | None, asked: Dialect, notes: list[str], progress: Progress
) -> tuple[Grid, Dialect, list[str]]:
    """Return one sheet's cells, the dialect with that sheet filled in, and the names of all the sheets."""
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
        if xml:
            percents = _apply_formats(values, xml, notes)
        else:
            percents = np.zeros(values.shape, dtype=bool)
            _restore_hours_among_times(values)
    except (InputError, KeyboardInterrupt, MemoryError):
        raise
    except BaseException as error:  # calamine has many errors for a damaged file, and a Rust panic is no Exception
        raise InputError(
            "The file is a damaged workbook, one with a password, or not a table. Save it again as .xlsx or CSV."
        ) from error
    return _grid(values, percents, progress), replace(asked, sheet=name), list(book.visible)


class _Book:
    """An open workbook. `visible` says of each worksheet whether it is shown."""

    def __init__(self, data: bytes, archive: zipfile.ZipFile | None) -> None:
        self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        is_xlsx = archive and any(name.endswith("workbook.xml.rels") for name in archive.namelist())
        self._archive = archive if is_xlsx else None
        # The sheet opened last is kept, since choosing a sheet and reading it both open it.
        self._open_name: str | None = None
        self._open_sheet: Any = None
        self._open_xml: SheetXml | None = None
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.visible = {sheet.name: sheet.visible == SheetVisibleEnum.Visible for sheet in sheets}

    def sheet(self, name: str) -> tuple[Any, SheetXml | None]:
        """Return calamine's sheet and, for an .xlsx, its XML."""
        if name != self._open_name:
            xml = SheetXml(self._archive, name) if self._archive else None
            if xml:
                xml.check_size()
            self._open_sheet = self._book.get_sheet_by_name(name)
            self._open_xml = xml
            self._open_name = name
        return self._open_sheet, self._open_xml

    def choose_sheet(self, asked: str | None, notes: list[str]) -> str:
        """Return the sheet asked for, or else the first that is at least half as full as the fullest."""
        if asked is not None:
            if asked not in self.visible:
                raise InputError(f"There is no sheet {quote(asked)}. Choose one of {quote_some(self.visible, 10)}.")
            return asked
        if len(self.visible) == 1:
            return next(iter(self.visible))
        filled = {}
        for name, is_shown in self.visible.items():
            weight = 1 if is_shown else HIDDEN_WEIGHT
            filled[name] = weight * self._filled_cells(name)
        name = next(name for name, cells in filled.items() if cells >= max(filled.values()) / 2)
        others = quote_some(other for other in self.visible if other != name)
        notes.append(f"Read the sheet {quote(name)}, the first with a full table. The workbook also has {others}.")
        return name

    def _filled_cells(self, name: str) -> int:
        """Count the filled cells in a sheet's first rows."""
        sheet, _ = self.sheet(name)
        return sum(cell != "" for row in sheet.to_python(nrows=SAMPLE_ROWS) for cell in row)


def _apply_formats(values: np.ndarray, xml: SheetXml, notes: list[str]) -> np.ndarray:
    """Pad codes with zeros and restore long times in place, and return which cells are percentages."""
    if unsaved := xml.unsaved_formulas():
        notes.append(
            f"{count(unsaved, 'formula')} had no saved value and became missing values. Open the workbook in a "
            "spreadsheet and save it, so that they are worked out."
        )
    percents = np.zeros(values.shape, dtype=bool)
    for row, column, style in xml.special_cells():
        value: Any = values[row, column] if row < len(values) and column < values.shape[1] else ""
        if style == TIME and isinstance(value, dt.date):
            values[row, column] = _as_hours(value)
        if style == TIME or type(value) not in (int, float):
            continue
        if style == PERCENT:
            percents[row, column] = True
        elif value % 1 == 0 and len(digits := str(int(value))) < style:
            values[row, column] = digits.zfill(style)
    return percents


def _restore_hours_among_times(values: np.ndarray) -> None:
    """Restore long times in place where formats are not known, in each column that has shorter ones too."""
    for column in values.T:
        if dt.time in set(map(type, column)):
            column[:] = [_as_hours(value) if isinstance(value, dt.date) else value for value in column]


def _as_hours(moment: dt.date) -> dt.date | dt.timedelta:
    """Return a time of 24 hours or more, which calamine gives as a date just after its calendar starts."""
    if moment.year >= MAC_EPOCH.year + YEARS_OF_HOURS:
        return moment
    epoch = MAC_EPOCH if moment.year >= MAC_EPOCH.year else WINDOWS_EPOCH
    return dt.timedelta(days=to_excel(moment, epoch))


def _grid(values: np.ndarray, percents: np.ndarray, progress: Progress) -> Grid:
    """Write the values as text, and mark those that were numbers."""
    cells = {}
    is_number = {}
    for at, column in enumerate(values.T):
        progress(at / values.shape[1], "Reading the workbook")
        is_number[at] = np.array([type(value) in (int, float) for value in column])
        texts = np.array([value if type(value) is str else _text(value) for value in column], dtype=object)
        texts[percents[:, at]] = [f"{value * 100:.15g}%" for value in column[percents[:, at]]]
        cells[at] = pd.array(texts, dtype="str")
    rows = pd.RangeIndex(1, len(values) + 1)
    lengths = np.full(len(values), values.shape[1])
    return Grid(pd.DataFrame(cells, rows), lengths, pd.DataFrame(is_number, rows))


def _text(value: Any) -> str:
    """Write one cell's value so that the column readers get it back."""
    if type(value) is float:
        return str(int(value)) if value.is_integer() and abs(value) < 1e21 else repr(value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, dt.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, dt.timedelta):
        return duration_text(value.total_seconds())
    return str(value)
