"""From a table's cells to its typed columns."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal

import numpy as np
import pandas as pd

from mai_core.base.errors import count, quote, quote_some
from mai_core.base.progress import Progress
from mai_core.reading import dates, ticks
from mai_core.reading.columns import LARGEST_EXACT, TextColumn, already_typed, as_text, without_codes
from mai_core.reading.doubts import doubt_gap_codes, doubt_spellings
from mai_core.reading.gaps import spelling_key, tidy
from mai_core.reading.notes import Notes
from mai_core.reading.scales import on_scale, recognised_order
from mai_core.reading.table import ColumnFormat, Declared, Dialect, Table

WORDS = ColumnFormat("text", na_is_answer=True, dash_is_answer=True)
Typed = tuple[pd.Series, ColumnFormat]


@dataclass
class Cells:
    """A table as its file gives it."""

    frame: pd.DataFrame
    dialect: Dialect
    numbers: pd.DataFrame | None = None  # which of a workbook's cells are numbers and not text
    declared: dict[str, Declared] = field(default_factory=dict)
    sheets: list[str] = field(default_factory=list)


class Typing:
    """`like` holds an earlier table's formats. Without `reshape`, tick-all questions are left as they are."""

    def __init__(self, cells: Cells, like: Mapping[str, ColumnFormat], notes: Notes, reshape: bool) -> None:
        self._cells, self._like, self._notes, self._reshape = cells, like, notes, reshape
        self._earlier = {spelling_key(name): known for name, known in like.items()}
        self._done: dict[str, Typed] = {}
        self._texts: dict[str, TextColumn] = {}
        self._joined: dict[str, tuple[str, list[str]]] = {}

    def table(self, progress: Progress) -> Table:
        frame, dialect = self._cells.frame, self._cells.dialect
        for position, name in enumerate(frame):
            progress(position / frame.shape[1], "Reading the columns")
            self._start(name, frame[name])
        # A column such as 1,234 cannot tell its own decimal mark, but its neighbours may.
        marks = Counter(mark for column in self._texts.values() if (mark := column.evident_decimal))
        for name, column in self._texts.items():
            self._done[name] = column.typed(dialect, marks, self._notes)
        if self._reshape and not self._like:
            self._find_ticks()
        columns: dict[str, Typed] = {}
        for name in frame:
            columns[name] = self._finished(name)
            columns |= self._options(name, taken={*frame, *columns})
        typed = pd.DataFrame({name: column for name, (column, _) in columns.items()})
        formats = {name: written for name, (_, written) in columns.items()}
        dialect = replace(dialect, decimal=dialect.decimal or max(marks, key=marks.__getitem__, default=None))
        return Table(typed, frame, formats, list(self._notes), dialect, doubts=self._notes.doubts)

    def _known(self, name: str) -> ColumnFormat | None:
        return self._like.get(name) or self._earlier.get(spelling_key(name))

    def _start(self, name: str, column: pd.Series) -> None:
        known = self._known(name)
        if known and known.kind == "tick":
            self._done[name] = ticks.yes_or_no(ticks.ticked(as_text(column))), known
            return
        if typed := already_typed(column):
            self._done[name] = typed
            if lost := int(typed[0].isna().sum() - column.isna().sum()):
                self._notes.append(f"{quote(name)}: {count(lost, 'infinite value')} became gaps.")
            return
        texts, numbers = as_text(column), self._number_cells(name, column)
        if known is None and isinstance(column.dtype, pd.CategoricalDtype):
            levels = as_text(pd.Series(column.cat.categories))
            known = None if len(levels) and all(map(dates.looks_like_date, levels)) else WORDS
        if self._reshape and not self._like and (joined := self._joined_answers(texts)):
            self._joined[name], known = joined, ColumnFormat("text")
        self._texts[name] = TextColumn(name, texts, known, numbers)

    def _number_cells(self, name: str, column: pd.Series) -> np.ndarray | None:
        if self._cells.numbers is not None:
            return self._cells.numbers[name].to_numpy()
        if column.dtype != object:
            return None
        return np.array([_is_number(value) for value in column], dtype=bool)

    def _joined_answers(self, texts: pd.Series) -> tuple[str, list[str]] | None:
        if not texts.iloc[:5_000].str.contains("[;|,]").any():
            return None
        joined = ticks.joined_options(texts.unique().tolist())
        are_decimals = joined and self._cells.dialect.decimal == joined[0] and all(map(str.isdecimal, joined[1]))
        return None if are_decimals else joined

    def _find_ticks(self) -> None:
        only_values: dict[str, str | None] = {}
        for name in self._cells.frame:
            column = self._done[name][0]
            is_single = column.dtype.kind != "M" and column.hasnans and column.nunique() == 1
            only_values[name] = as_text(column.dropna().iloc[:1]).iloc[0] if is_single else None
        if names := ticks.tick_columns(only_values):
            self._notes.append(f"Read as tick boxes, in which a blank means no: {quote_some(names, 8)}.")
        for name in names:
            self._done[name] = ticks.yes_or_no(self._done[name][0].notna().to_numpy()), ColumnFormat("tick")

    def _finished(self, name: str) -> Typed:
        (column, written), known = self._done[name], self._known(name)
        declared = self._cells.declared.get(name, Declared())
        codes = list(dict.fromkeys([*declared.gap_codes, *(known.gap_codes if known else [])]))
        if codes:
            column = without_codes(column, codes)
            self._notes.append(f"{quote(name)}: read {quote_some(codes)} as a gap, as declared.")
        order = None
        if written.kind == "number" and not self._like:
            doubt_gap_codes(name, column, self._notes)
        elif written.kind == "text" and name not in self._joined and not self._like:
            doubt_spellings(name, column, self._notes)
            order = _order(self._cells.frame[name], column)
        return column, replace(written, description=declared.description, gap_codes=codes, order=order)

    def _options(self, name: str, taken: set[str]) -> dict[str, Typed]:
        """A yes/no column for each option of a column of joined answers."""
        key = spelling_key(name)
        formats = {
            new: known for new, known in self._like.items() if known.option and spelling_key(known.source) == key
        }
        if name in self._joined:
            joiner, options = self._joined[name]
            formats = {
                f"{name}: {option}": ColumnFormat("tick", source=name, joiner=joiner, option=option)
                for option in options
            }
            formats = {new: written for new, written in formats.items() if new not in taken}
            said = f"{quote(name)} holds several answers a cell, and became {count(len(formats), 'yes/no column')}."
            if joiner == "," and all(map(str.isdecimal, options)):
                self._notes.doubt(name, f"{said} If its cells are decimal numbers, set the decimal mark to a comma.")
            elif formats:
                self._notes.append(said)
        formats = {new: written for new, written in formats.items() if new not in taken}
        if not formats:
            return {}
        joiner = next(iter(formats.values())).joiner
        marks = ticks.has_option(as_text(self._cells.frame[name]), joiner, [each.option for each in formats.values()])
        return {new: (ticks.yes_or_no(rows), formats[new]) for new, rows in zip(formats, marks, strict=True)}


def _is_number(value: object) -> bool:
    if isinstance(value, bool) or not isinstance(value, int | float | Decimal | np.number):
        return False
    return bool(np.isfinite(float(value)) and (isinstance(value, float) or abs(float(value)) <= LARGEST_EXACT))


def _order(cells: pd.Series, column: pd.Series) -> list[str] | None:
    levels = column.cat.categories
    if isinstance(cells.dtype, pd.CategoricalDtype) and cells.cat.ordered:
        return on_scale([level for level in map(tidy, as_text(pd.Series(cells.cat.categories))) if level in levels])
    return recognised_order(levels.tolist()) if len(levels) <= 40 else None
