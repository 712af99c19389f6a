"""Who moved where, as a workbook. Unlike the profile's, it lists individuals."""

import io
from collections.abc import Iterable
from typing import Any

import pandas as pd
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter

from mai_core.base.progress import Progress, silent
from mai_core.export.rows import EXCEL_ROWS, ROWS_A_REPORT, excel_text
from mai_core.export.workbook import BOLD, HEADING, HEADING_COLOUR, LINE_HEIGHT, ROW_PADDING, TITLE, line_count
from mai_core.pipeline.names import cluster_name, cluster_title
from mai_core.scoring.move_story import MoveStory
from mai_core.scoring.moves import ABSENT, Moves

HOLDS_ROWS = "This workbook holds individual rows: the sheet IDs lists every ID with its clusters. Share it with care."
HEADING_FILL = PatternFill("solid", fgColor=HEADING_COLOUR.removeprefix("#"))
WRAPPED = Alignment(horizontal="left", vertical="top", wrap_text=True)


class _Sheet:
    """A sheet that is written from the top down, so that a million IDs need little memory."""

    def __init__(self, book: Workbook, name: str, widths: list[int], has_heading: bool = True) -> None:
        self._sheet = book.create_sheet(name)
        self._widths = widths
        self._wrapped_rows = 0
        for at, width in enumerate(widths, start=1):
            self._sheet.column_dimensions[get_column_letter(at)].width = width
        if has_heading:
            self._sheet.freeze_panes = "A2"

    def add_wrapped(self, values: list[Any], font: Font | None = None, fill: PatternFill | None = None) -> None:
        """Append a row that is as tall as its text needs. Such rows come before any plain one."""
        cells = [self._cell(value) for value in values]
        for cell in cells:
            cell.alignment = WRAPPED
            if font:
                cell.font = font
            if fill:
                cell.fill = fill
        lines = max(line_count(str(value), width) for value, width in zip(values, self._widths, strict=False))
        self._wrapped_rows += 1
        extra_for_title = LINE_HEIGHT if font is TITLE else 0
        self._sheet.row_dimensions[self._wrapped_rows].height = ROW_PADDING + LINE_HEIGHT * lines + extra_for_title
        self._sheet.append(cells)

    def add_heading(self, titles: list[str]) -> None:
        self.add_wrapped(titles, HEADING, HEADING_FILL)

    def add_plain(self, values: Iterable[Any]) -> None:
        self._sheet.append([self._cell(value) if isinstance(value, str) else value for value in values])

    def _cell(self, value: Any) -> Any:
        if not isinstance(value, str):
            return WriteOnlyCell(self._sheet, value)
        cell = WriteOnlyCell(self._sheet, excel_text(value))
        cell.data_type = "s"  # openpyxl would make "=…" a formula
        return cell


def moves_workbook(story: MoveStory, names: dict[int, str], progress: Progress = silent) -> bytes:
    """Write the summary, the flows, the changes and the IDs, and return the .xlsx file."""
    book = Workbook(write_only=True)
    _add_summary(book, story)
    _add_flows(book, "From and to", story.moves.table(names))
    if story.moves.weights is not None:
        _add_flows(book, "From and to, unweighted", story.moves.table(names, is_weighted=False))
    _add_changes(book, story, names)
    _add_ids(book, story.moves, names, progress)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def _add_summary(book: Workbook, story: MoveStory) -> None:
    sheet = _Sheet(book, "Summary", [18, 110], has_heading=False)
    sheet.add_wrapped(["Who moved"], TITLE)
    sheet.add_wrapped(["Privacy", HOLDS_ROWS], BOLD)
    sheet.add_wrapped(["Matched by", story.moves.id_column])
    for side in story.sides:
        sheet.add_wrapped(side.split(": ", 1))
    for kind, number in story.moves.counts.items():
        sheet.add_wrapped([kind.capitalize(), number])
    if story.moves.weights is not None:
        sheet.add_wrapped(["Weighted", story.moves.summary])
    for warning in story.warnings:
        sheet.add_wrapped(["Warning", warning], BOLD)
    for note in story.notes:
        sheet.add_wrapped(["Note", note])


def _add_flows(book: Workbook, name: str, table: pd.DataFrame) -> None:
    sheet = _Sheet(book, name, [44] + [20] * (table.shape[1] + 1))
    sheet.add_heading(["From (down), to (across)", *table.columns, "Total"])
    for title, numbers in zip(table.index, table.to_numpy().tolist(), strict=True):
        sheet.add_wrapped([title, *numbers, round(sum(numbers), 1)])
    sheet.add_wrapped(["Total", *table.sum().round(1).tolist(), table.to_numpy().sum().round(1).item()], BOLD)


def _add_changes(book: Workbook, story: MoveStory, names: dict[int, str]) -> None:
    sheet = _Sheet(book, "What changed", [36, 36, 8, 36, 32, 24, 24, 30])
    sheet.add_heading(["From", "To", "IDs", "Column", "Figure", "Movers", "Stayers", "The stayers are"])
    for group in story.changes.groups:
        ends = [cluster_title(cluster, names) for cluster in group.flow] if group.flow else ["Any cluster", "Any other"]
        for change in group.changes:
            figures = [change.column, change.figure, change.movers, change.stayers]
            sheet.add_wrapped([*ends, group.size, *figures, group.against])
        if not group.changes:
            sheet.add_wrapped([*ends, group.size, group.otherwise])


def _add_ids(book: Workbook, moves: Moves, names: dict[int, str], progress: Progress) -> None:
    """List every ID, on further sheets if there are more than one holds."""
    cells_of = {cluster: (cluster, cluster_name(cluster, names)) for cluster in moves.flows.index.tolist()}
    cells_of[ABSENT] = (None, None)  # type: ignore[assignment]
    lines = zip(moves.ids.tolist(), moves.kinds.tolist(), moves.before.tolist(), moves.after.tolist(), strict=True)
    for at, (text, kind, before, after) in enumerate(lines):
        if at % EXCEL_ROWS == 0:
            sheet = _Sheet(book, f"IDs {at // EXCEL_ROWS + 1}" if at else "IDs", [22, 10, 20, 44, 10, 44])
            sheet.add_heading(
                [moves.id_column, "move", "previous_cluster", "previous_cluster_name", "cluster", "cluster_name"]
            )
        if at % ROWS_A_REPORT == 0:
            progress(at / len(moves.ids), "Writing the workbook")
        sheet.add_plain([text, kind, *cells_of[before], *cells_of[after]])
