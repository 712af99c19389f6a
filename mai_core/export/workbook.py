"""The segments, their profile, the rules and the method, as a formatted workbook."""

import io
import textwrap
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from openpyxl import Workbook
from openpyxl.cell import Cell
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from mai_core.data.schema import to_dates
from mai_core.explain.columns import Amounts
from mai_core.explain.profile_table import LEGEND, Line, profile_table
from mai_core.explain.profiles import Profiles
from mai_core.explain.tree import Tree
from mai_core.explain.wording import is_sign
from mai_core.export import wording
from mai_core.export.rows import excel_text
from mai_core.export.sql import expected_cleaning
from mai_core.figures.style import colour, shade
from mai_core.pipeline.names import cluster_name, cluster_title
from mai_core.pipeline.segmentation import Segmentation

BOLD, QUIET = Font("Calibri", 11, bold=True), Font("Calibri", 11, color="5B6470")
TITLE, HEADING = Font("Calibri", 15, bold=True), Font("Calibri", 11, bold=True, color="FFFFFF")
RULED = Border(top=Side("thin", color="C5CCD6"))
LINE_HEIGHT = 15  # points


def profile_workbook(found: Segmentation, profiles: Profiles, tree: Tree) -> bytes:
    book, lines = Workbook(), profile_table(profiles)
    book.remove(book.active)
    _segments(book, found, profiles)
    _profile(book, found, profiles, lines, as_index=False)
    _profile(book, found, profiles, [line for line in lines if not np.isnan(line.index).all()], as_index=True)
    _rules(book, found, tree)
    sheet = _sheet(book, "Method", "How the segments were made", [22, 110])
    verdict = " ".join([wording.plain_verdict(found), *wording.evidence(found, profiles)])
    for heading, text in (wording.method(found, profiles) | {"Verdict": verdict}).items():
        _row(sheet, [heading, text], ruled=True)[0].font = BOLD
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def _segments(book: Workbook, found: Segmentation, profiles: Profiles) -> None:
    assert found.dataset
    sheet = _sheet(book, "Segments", f"Segments of {found.dataset.name}", [10, 40, 10, 12, 90])
    _note(sheet, f"{wording.plain_verdict(found)} {profiles.legend}")
    share = "Share" if found.dataset.row_weights is None else "Weighted share"
    _heading(sheet, ["Cluster", "Name", "Rows", share, "What sets it apart"], numbers=[2, 3])
    for profile in profiles.clusters:
        name = cluster_name(profile.cluster, found.names)
        cells = _row(sheet, [profile.cluster, name, profile.size, profile.share, profile.words_for_others], ruled=True)
        cells[0].fill, cells[0].font, cells[1].font = _fill(colour(profile.cluster)), HEADING, BOLD
        cells[0].alignment = Alignment(horizontal="center", vertical="top")
        cells[2].number_format, cells[3].number_format = "#,##0", "0%"
    if profiles.noise:
        _row(sheet, [-1, "Noise", profiles.noise, None, "These rows belong to no segment."], ruled=True)


def _profile(book: Workbook, found: Segmentation, profiles: Profiles, lines: list[Line], as_index: bool) -> None:
    clusters = profiles.clusters
    title = ("Index", "Each segment against the whole table, which is 100") if as_index else ("Profile", "Profile")
    sheet = _sheet(book, *title, [34, 22, 14, *[18] * len(clusters)])
    _note(sheet, LEGEND)
    titles = [cluster_title(profile.cluster, found.names) for profile in clusters]
    _heading(sheet, ["Column", "Figure", "Whole table", *titles], numbers=range(2, 3 + len(titles)))
    sheet.freeze_panes, sheet.print_title_rows = f"D{sheet.max_row + 1}", f"{sheet.max_row}:{sheet.max_row}"
    for words, values, layout in (
        (["Size", "Rows"], [len(found.labels), *(profile.size for profile in clusters)], "#,##0"),
        ([None, "Share"], [1, *(profile.share for profile in clusters)], "0%"),
    ):
        for cell in _row(sheet, [*words, *values]):
            cell.font, cell.number_format = BOLD, layout
    for line, before in zip(lines, [None, *lines], strict=False):
        is_first = before is None or before.column is not line.column
        if not line.is_used and (before is None or before.is_used):
            _heading(sheet, ["Not used for clustering", *[None] * (2 + len(clusters))])
        figures = [_value(line, value) for value in line.values]
        if as_index:
            figures[1:] = [None if np.isnan(index) else round(index) for index in line.index]
        cells = _row(sheet, [line.column.title if is_first else None, line.figure, *figures], ruled=is_first)
        cells[0].font, cells[2].number_format = BOLD, _layout(line)
        for cell, effect, sign in zip(cells[3:], line.effects, line.signs, strict=True):
            # The mark is part of the format, so that the cell stays a number.
            cell.number_format = ("0" if as_index else _layout(line)) + (sign and f'"{sign}"')
            cell.fill = _fill(shade(effect))


def _rules(book: Workbook, found: Segmentation, tree: Tree) -> None:
    assert found.dataset
    sheet = _sheet(book, "Rules", "Rules that place every row", [40, 76, 10, 18])
    _note(sheet, f"{tree.words} Each row meets exactly one rule. An empty cell answers no.")
    _heading(sheet, ["Segment", "Rule", "Rows", "In the segment"], numbers=[2, 3])
    for path, leaf in sorted(tree.root.paths(), key=lambda pair: (pair[1].cluster, -pair[1].rows)):
        rule = "\n".join(f"{question.text}? {'Yes' if answer else 'No'}" for question, answer in path) or "Any row"
        cells = _row(
            sheet, [cluster_title(leaf.cluster, found.names), rule, leaf.rows, leaf.right / leaf.rows], ruled=True
        )
        cells[0].font, cells[2].number_format, cells[3].number_format = BOLD, "#,##0", "0%"
    _note(sheet, " ".join(["To apply them in a database:", *expected_cleaning(found.dataset, tree)]))


def _value(line: Line, value: float) -> Any:
    if np.isnan(value):
        return None
    if not line.is_date:
        return float(value)
    day = pd.Timestamp(to_dates(value)).date()
    return day if day.year > 1900 else day.isoformat()  # Excel's calendar starts there


def _layout(line: Line) -> str:
    if not isinstance(line.column, Amounts) or line.kind != "amount":
        return "0%" if line.kind == "share" else "#,##0"
    if line.is_date:
        return "yyyy-mm-dd"
    unit, decimals = line.column.unit, int(line.digits.partition(".")[2].removesuffix("f"))
    number = ("#,##0" if "," in line.digits else "0") + "." * bool(decimals) + "0" * decimals
    if not unit:
        return number
    return f'"{unit.upper()}"{number}' if is_sign(unit) else f'{number}"{" " * unit[0].isalpha()}{unit}"'


def _fill(tint: str) -> PatternFill:
    return PatternFill("solid", fgColor=tint.removeprefix("#"))


def _sheet(book: Workbook, name: str, title: str, widths: list[int]) -> Worksheet:
    sheet = book.create_sheet(name)
    for at, width in enumerate(widths, start=1):
        sheet.column_dimensions[get_column_letter(at)].width = width
    sheet.sheet_view.showGridLines = False
    sheet.page_setup.orientation, sheet.page_setup.fitToHeight, sheet.sheet_properties.pageSetUpPr.fitToPage = (
        "landscape",
        0,
        True,
    )
    _put(sheet.cell(1, 1), title).font = TITLE
    sheet.row_dimensions[1].height = 26
    return sheet


def _put(cell: Cell, value: Any) -> Cell:
    cell.value = excel_text(value) if isinstance(value, str) else value
    if isinstance(value, str):
        cell.data_type = "s"  # openpyxl would make "=…" a formula
    return cell


def _lines(text: str, width: float) -> int:
    return sum(len(textwrap.wrap(line, int(0.9 * width))) or 1 for line in text.split("\n"))


def _row(sheet: Worksheet, values: list[Any], ruled: bool = False) -> list[Cell]:
    """Its height is set here, since not every spreadsheet fits it to wrapped text."""
    row = sheet.max_row + 1
    cells = [_put(sheet.cell(row, at), value) for at, value in enumerate(values, start=1)]
    for cell in cells:
        cell.alignment = Alignment(
            vertical="top",
            wrap_text=True,
            indent=int(cell.data_type == "s" and cell.column > 1),
            horizontal="left" if cell.data_type == "s" else None,
        )
        cell.border = RULED if ruled else Border()
    texts = [(cell.value, sheet.column_dimensions[cell.column_letter].width) for cell in cells if cell.data_type == "s"]
    sheet.row_dimensions[row].height = min(2 + LINE_HEIGHT * max((_lines(*text) for text in texts), default=1), 409)
    return cells


def _heading(sheet: Worksheet, titles: list[Any], numbers: Iterable[int] = ()) -> None:
    cells = _row(sheet, titles)
    for cell in cells:
        cell.font, cell.fill = HEADING, _fill("#1C3A57")
    for at in numbers:
        cells[at].alignment = Alignment(horizontal="right", vertical="top", wrap_text=True)


def _note(sheet: Worksheet, text: str) -> None:
    """Across the first columns."""
    widths = [dimension.width for dimension in sheet.column_dimensions.values()][:6]
    (cell,) = _row(sheet, [text])
    cell.font = QUIET
    sheet.merge_cells(start_row=cell.row, end_row=cell.row, start_column=1, end_column=len(widths))
    sheet.row_dimensions[cell.row].height = 8 + LINE_HEIGHT * _lines(text, sum(widths))
