"""The segments, their profile, the rules and the method, as a formatted workbook."""

import io
import textwrap
from collections.abc import Callable, Iterable
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
from openpyxl import Workbook
from openpyxl.cell import Cell
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from mai_core.data.numbers import to_dates
from mai_core.explain.profiles.table import SUPPRESSED, Statistic
from mai_core.explain.wording import is_sign, share_text, unit_suffix
from mai_core.export import wording
from mai_core.export.methods import methods_text
from mai_core.export.references import references_in
from mai_core.export.rows import excel_text
from mai_core.export.shareable import NO_RULES, Shareable
from mai_core.export.sql import expected_cleaning
from mai_core.export.table_one import table_one
from mai_core.figures.style import colour, shade
from mai_core.pipeline.names import cluster_name, cluster_title

BOLD = Font("Calibri", 11, bold=True)
QUIET = Font("Calibri", 11, color="5B6470")
TITLE = Font("Calibri", 15, bold=True)
HEADING = Font("Calibri", 11, bold=True, color="FFFFFF")
HEADING_COLOUR = "#1C3A57"
RULED = Border(top=Side("thin", color="C5CCD6"))

# Heights are in points.
LINE_HEIGHT = 15
TITLE_HEIGHT = 26
ROW_PADDING = 2
NOTE_PADDING = 8
MAX_ROW_HEIGHT = 409  # Excel's limit
CHARACTERS_PER_WIDTH = 0.9  # a cautious guess at how much text fits a unit of column width
NOTE_COLUMNS = 6  # a note spans no more, so that it fits the screen

COUNT_FORMAT = "#,##0"
SHARE_FORMAT = "0%"
EXCEL_FIRST_YEAR = 1900  # its calendar starts there, and is wrong for part of that year


def profile_workbook(view: Shareable) -> bytes:
    """Write the six sheets, and return the .xlsx file."""
    indexed = [statistic for statistic in view.statistics if not np.isnan(statistic.index).all()]
    book = Workbook()
    book.remove(book.active)
    _add_segments(book, view)
    _add_profile(book, view, view.statistics, as_index=False)
    _add_profile(book, view, indexed, as_index=True)
    _add_table_one(book, view)
    _add_rules(book, view)
    _add_method(book, view)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def _add_segments(book: Workbook, view: Shareable) -> None:
    """Add the sheet with a row for each cluster."""
    dataset = view.dataset
    profiles = view.profiles
    sheet = add_sheet(book, "Segments", wording.report_title(view), widths=[10, 40, 10, 12, 90])
    add_note(sheet, f"{wording.what_was_grouped(view)} {wording.plain_verdict(view)}")
    share_title = "Share" if dataset.row_weights is None else "Weighted share"
    add_heading(
        sheet, ["Cluster", "Name", view.rows_are.capitalize(), share_title, "What sets it apart"], right_aligned=[2, 3]
    )
    for card in view.cards:
        profile = card.profile
        name = cluster_name(profile.cluster, view.names)
        values = [profile.cluster, name, profile.size, profile.share, card.text]
        cluster_cell, name_cell, size_cell, share_cell, _ = add_row(sheet, values, ruled=True)
        cluster_cell.fill = solid_fill(colour(profile.cluster))
        cluster_cell.font = HEADING
        cluster_cell.alignment = Alignment(horizontal="center", vertical="top")
        name_cell.font = BOLD
        size_cell.number_format = COUNT_FORMAT
        share_cell.number_format = _share_format(profile.share)
    if profiles.noise:
        add_row(sheet, [-1, "Noise", profiles.noise, None, "These rows belong to no segment."], ruled=True)


def _add_profile(book: Workbook, view: Shareable, statistics: list[Statistic], as_index: bool) -> None:
    """Add the sheet of every column by cluster, as figures or as indices."""
    clusters = view.profiles.clusters
    widths = [34, 22, 14] + [18] * len(clusters)
    if as_index:
        sheet = add_sheet(book, "Index", "Each segment against the whole table, which is 100", widths)
    else:
        sheet = add_sheet(book, "Profile", "Profile", widths)
    add_note(sheet, wording.about_the_profile(view))
    titles = [cluster_title(profile.cluster, view.names) for profile in clusters]
    add_heading(sheet, ["Column", "Figure", "Whole table", *titles], right_aligned=range(2, len(widths)))
    # The heading stays in view, on screen and on every printed page.
    heading_row = sheet.max_row
    sheet.freeze_panes = f"D{heading_row + 1}"
    sheet.print_title_rows = f"{heading_row}:{heading_row}"

    is_weighted = view.dataset.row_weights is not None
    sizes = [profile.size for profile in clusters]
    shares = [profile.share for profile in clusters]
    _bold_row(sheet, ["Size", "Rows"], [len(view.dataset), *sizes], lambda _: COUNT_FORMAT)
    _bold_row(sheet, [None, "Weighted share" if is_weighted else "Share"], [1, *shares], _share_format)
    previous = None
    for statistic in statistics:
        starts_unused = not statistic.is_used and (previous is None or previous.is_used)
        if starts_unused:
            add_heading(sheet, ["Not used for clustering"] + [None] * (len(widths) - 1))
        starts_column = previous is None or previous.column is not statistic.column
        _profile_row(sheet, statistic, starts_column, as_index)
        previous = statistic


def _profile_row(sheet: Worksheet, statistic: Statistic, starts_column: bool, as_index: bool) -> None:
    overall, *by_cluster = [_cell_value(statistic, value) for value in statistic.values]
    overall_format, *cluster_formats = [_number_format(statistic, value) for value in statistic.values]
    if as_index:
        by_cluster = [None if np.isnan(index) else round(index, 2 if index < 1 else 0) for index in statistic.index]
        cluster_formats = ["0.00" if 0 < index < 1 else "0" for index in statistic.index]
    title = statistic.column.title if starts_column else None
    figures = [
        SUPPRESSED if hidden else each
        for each, hidden in zip([overall, *by_cluster], statistic.suppressed, strict=True)
    ]
    values = [title, statistic.heading, *figures]
    title_cell, _, overall_cell, *cluster_cells = add_row(sheet, values, ruled=starts_column)
    title_cell.font = BOLD
    for cell in [overall_cell, *cluster_cells]:
        cell.alignment = Alignment(horizontal="right", vertical="top")
    overall_cell.number_format = overall_format
    for cell, cluster_format, effect, sign in zip(
        cluster_cells, cluster_formats, statistic.effects, statistic.signs, strict=True
    ):
        # The mark is part of the format, so that the cell stays a number.
        cell.number_format = f'{cluster_format}"{sign}"' if sign else cluster_format
        cell.fill = solid_fill(shade(effect))


def _add_table_one(book: Workbook, view: Shareable) -> None:
    """Add the sheet with a paper's first table, and below it the methods paragraph and its references."""
    table = table_one(view)
    widths = [40] + [24] * len(table.heads) + [12]
    sheet = add_sheet(book, "Table 1", f"Table 1. {wording.table_one_caption(view)}", widths)
    heads = [f"{head}\nn = {size}" for head, size in zip(table.heads, table.sizes, strict=True)]
    add_heading(sheet, ["Characteristic", *heads, "p"], right_aligned=range(1, len(widths)))
    sheet.freeze_panes = "B3"
    sheet.print_title_rows = "2:2"
    for is_used, characteristics in groupby(table.characteristics, key=lambda each: each.is_used):
        if not is_used:
            add_heading(sheet, ["Not used for clustering"] + [None] * (len(widths) - 1))
        for each in characteristics:
            for label, is_indented, texts in each.rows:
                p_text = None if is_indented else table.p_cell(each) or None
                figures: list[Any] = [*texts] or [None] * len(heads)
                first, *cells = add_row(sheet, [label, *figures, p_text], ruled=not is_indented)
                first.alignment = Alignment(horizontal="left", vertical="top", wrap_text=True, indent=2 * is_indented)
                for cell in cells:
                    cell.alignment = Alignment(horizontal="right", vertical="top", wrap_text=True)
    paragraph = methods_text(view, table)
    for text in [*table.footnotes, f"Methods. {paragraph}", *references_in(paragraph)]:
        add_note(sheet, text)


def _add_rules(book: Workbook, view: Shareable) -> None:
    """Add the sheet with a row for each leaf of the tree, by cluster and then by falling size."""
    tree = view.tree
    sheet = add_sheet(book, "Rules", "Rules that place every row", widths=[40, 76, 14, 18])
    if tree is None:
        add_note(sheet, NO_RULES)
        return
    rounding = "The figures are unweighted and rounded, and a small rule has none."
    if (sampled := len(view.dataset.features.sample)) < len(view.dataset):
        rounding += f" They are estimated from a random {sampled:,} rows."
    add_note(sheet, f"{tree.words} Each row meets exactly one rule. An empty cell answers no. {rounding}")
    add_heading(sheet, ["Segment", "Rule", "Rows, about", "In the segment, at least"], right_aligned=[2, 3])
    paths = {leaf: path for path, leaf in tree.root.paths()}
    for leaf in sorted(paths, key=lambda leaf: (leaf.cluster, -leaf.rows)):
        answers = [f"{question.text}? {'Yes' if answer else 'No'}" for question, answer in paths[leaf]]
        rule = "\n".join(answers) or "Any row"
        values = [cluster_title(leaf.cluster, view.names), rule, *view.leaf_figures(tree, leaf)]
        title_cell, _, size_cell, share_cell = add_row(sheet, values, ruled=True)
        title_cell.font = BOLD
        size_cell.number_format = COUNT_FORMAT
        share_cell.number_format = SHARE_FORMAT
    add_note(sheet, " ".join(["To apply them in a database:", *expected_cleaning(view.dataset, tree)]))


def _add_method(book: Workbook, view: Shareable) -> None:
    """Add the sheet that says how the clusters were made, and how far to trust them."""
    sheet = add_sheet(book, "Method", "How the segments were made", widths=[22, 110])
    for heading, text in wording.method(view).items():
        heading_cell, _ = add_row(sheet, [heading, text], ruled=True)
        heading_cell.font = BOLD


def _cell_value(statistic: Statistic, value: float) -> Any:
    """Return one of a statistic's values as a number or a date, or as text where Excel cannot show it as one."""
    if np.isnan(value):
        return None
    if not statistic.style.is_plain:
        return statistic.show(value)
    if not statistic.is_date:
        return float(value)
    day = pd.Timestamp(to_dates(value)).date()
    return day if day.year > EXCEL_FIRST_YEAR else day.isoformat()


def _share_format(share: float) -> str:
    """Return the Excel format under which only none reads 0%, and only all 100%."""
    decimals = share_text(share).removesuffix("%").partition(".")[2]
    return f"0.{'0' * len(decimals)}%" if decimals else SHARE_FORMAT


def _number_format(statistic: Statistic, value: float) -> str:
    """Return the Excel format that shows one of a statistic's values as the page does."""
    if statistic.kind == "share":
        return _share_format(np.nan_to_num(value))
    if statistic.kind == "count":
        return COUNT_FORMAT
    if statistic.is_date:
        return "yyyy-mm-dd"
    number = COUNT_FORMAT if statistic.groups_thousands else "0"
    if statistic.decimals:
        number += "." + "0" * statistic.decimals
    unit = statistic.style.unit
    if not unit:
        return number
    if is_sign(unit):
        return f'"{unit.upper()}"{number}'
    return f'{number}"{unit_suffix(unit)}"'


def solid_fill(tint: str) -> PatternFill:
    return PatternFill("solid", fgColor=tint.removeprefix("#"))


def add_sheet(book: Workbook, name: str, title: str, widths: list[int]) -> Worksheet:
    """Add an empty sheet under a title, set to print one page wide."""
    sheet = book.create_sheet(name)
    for at, width in enumerate(widths, start=1):
        sheet.column_dimensions[get_column_letter(at)].width = width
    sheet.sheet_view.showGridLines = False
    sheet.page_setup.orientation = "landscape"
    sheet.page_setup.fitToHeight = 0  # as many pages down as it takes
    sheet.sheet_properties.pageSetUpPr.fitToPage = True
    put_value(sheet.cell(1, 1), title).font = TITLE
    sheet.row_dimensions[1].height = TITLE_HEIGHT
    return sheet


def put_value(cell: Cell, value: Any) -> Cell:
    if isinstance(value, str):
        cell.value = excel_text(value)
        cell.data_type = "s"  # openpyxl would make "=…" a formula
    else:
        cell.value = value
    return cell


def line_count(text: str, width: float) -> int:
    """Estimate how many lines a text takes once it is wrapped to a column's width."""
    characters = int(CHARACTERS_PER_WIDTH * width)
    return sum(len(textwrap.wrap(line, characters)) or 1 for line in text.split("\n"))


def add_row(sheet: Worksheet, values: list[Any], ruled: bool = False) -> list[Cell]:
    """Append a row, and return its cells. A `ruled` one has a line above it."""
    row = sheet.max_row + 1
    cells = [put_value(sheet.cell(row, at), value) for at, value in enumerate(values, start=1)]
    max_lines = 1
    for cell in cells:
        cell.border = RULED if ruled else Border()
        if cell.data_type == "s":
            indent = 1 if cell.column > 1 else 0  # clear of a number on its left
            cell.alignment = Alignment(horizontal="left", vertical="top", wrap_text=True, indent=indent)
            width = sheet.column_dimensions[cell.column_letter].width
            max_lines = max(max_lines, line_count(cell.value, width))
        else:
            cell.alignment = Alignment(vertical="top", wrap_text=True)
    # Not every spreadsheet fits a row to its wrapped text.
    sheet.row_dimensions[row].height = min(ROW_PADDING + LINE_HEIGHT * max_lines, MAX_ROW_HEIGHT)
    return cells


def _bold_row(sheet: Worksheet, titles: list[Any], figures: list[float], format_of: Callable[[float], str]) -> None:
    cells = add_row(sheet, [*titles, *figures])
    for cell in cells:
        cell.font = BOLD
    for cell, figure in zip(cells[len(titles) :], figures, strict=True):
        cell.number_format = format_of(figure)


def add_heading(sheet: Worksheet, titles: list[Any], right_aligned: Iterable[int] = ()) -> None:
    """Append a row of headings. `right_aligned` are the positions of those that stand over numbers."""
    cells = add_row(sheet, titles)
    for cell in cells:
        cell.font = HEADING
        cell.fill = solid_fill(HEADING_COLOUR)
    for at in right_aligned:
        cells[at].alignment = Alignment(horizontal="right", vertical="top", wrap_text=True)


def add_note(sheet: Worksheet, text: str) -> None:
    """Append a quiet paragraph across the first columns."""
    widths = [dimension.width for dimension in sheet.column_dimensions.values()][:NOTE_COLUMNS]
    (cell,) = add_row(sheet, [text])
    cell.font = QUIET
    sheet.merge_cells(start_row=cell.row, end_row=cell.row, start_column=1, end_column=len(widths))
    sheet.row_dimensions[cell.row].height = NOTE_PADDING + LINE_HEIGHT * line_count(text, sum(widths))
