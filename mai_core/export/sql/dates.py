"""Tests of dates. They compare the text that a date starts with, so that no session's time zone can move a day."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd

from mai_core.explain.kinds.base import MIN_CELL_ROWS
from mai_core.export.sql.stored import BLANKS, NEVER, StoredColumn
from mai_core.reading.table import ColumnFormat
from mai_core.reading.values.columns import as_text
from mai_core.reading.values.times.centuries import (
    CENTURY,
    LAST_BIRTH_YEAR,
    LAST_FUTURE_YEAR,
    LAST_USUAL_YEAR,
    MAX_STEP,
)
from mai_core.reading.values.times.dates import LAST_YEAR_IN_DIGITS, ZONED_TIME

DEMAND = "stored as dates or as text such as 2024-12-31"
OFFSET = re.compile(r"([-+])(\d\d?):?(\d\d)?$")  # its sign, hours and minutes
UTC_OFFSET = "+00:00"
# How a database ends a time that it shows in the session's zone, as patterns for LIKE.
SESSION_OFFSETS = [f"%:%{sign}__{minutes}" for sign in "+-" for minutes in ("", ":30", ":45")]
NAMED_ZONES = ("GMT", "UTC")
EIGHT_DIGITS = r"[0-9]{8}(?:\.0)?"
YEAR_FIRST = r"^[0-9]{4}([-/.])[0-9]{1,2}\1[0-9]{1,2}"
ISO_DAY = "[0-9]{4}-[0-9]{2}-[0-9]{2}"
YEAR_LAST_DAY = r"^[0-9]{1,2}([-/.])[0-9]{1,2}\1([0-9]{4}|[0-9]{2})"
WIDTHS = (2, 1)  # of a day or a month


def clock_offsets(cells: pd.Series, written: ColumnFormat) -> set[str]:
    """Return the offsets, such as -08:00, of the clocks that a column was read by. One with no zones has none."""
    if cells.dtype.kind == "M" and cells.dt.tz is None:
        return set()
    zones = as_text(cells).drop_duplicates().str.strip().str.extract(ZONED_TIME)[1].dropna().unique()
    offsets = set()
    for zone in zones:
        match = OFFSET.search(zone) if written.is_local_time else None
        offsets.add(f"{match[1]}{match[2]:0>2}:{match[3] or '00'}" if match else UTC_OFFSET)
    return offsets


def has_compact_dates(cells: pd.Series) -> bool:
    """Say whether any cell is a date of eight digits, such as 20241231."""
    return cells.dtype.kind != "M" and bool(as_text(cells).str.strip(" ").str.fullmatch(EIGHT_DIGITS).any())


def _usual_spellings(moments: np.ndarray) -> set[str]:
    """Return the ways in which databases write these times as text."""
    spellings = set()
    for moment in pd.DatetimeIndex(np.unique(moments)).dropna():
        spellings |= {str(moment), moment.isoformat(), moment.isoformat(" ", "microseconds")}
        if moment == moment.normalize():
            spellings.add(moment.date().isoformat())
    return spellings


def _is_laid_out(mark: str, *widths: int) -> str:
    """Write a template that tests for three fields of these widths, with or without a time after them."""
    layout = mark.join("_" * width for width in widths)
    return f"(REPLACE({{text}}, ',', ' ') || ' ') LIKE '{layout} %'"


def _field(start: int, width: int) -> str:
    """Write a template for a field of a date, with at least two digits."""
    field = f"SUBSTR({{text}}, {start}, {width})"
    return f"'0' || {field}" if width == 1 else field


def _case(test: str, year: str, month: str, day: str) -> str:
    return f"WHEN {test} THEN {year} || '-' || {month} || '-' || {day}"


class Dates:
    """Writes the tests of a column that was read as dates."""

    def __init__(self, column: StoredColumn) -> None:
        self._column = column
        self._moments = column.as_read.to_numpy()
        self._days = self._moments.astype("datetime64[D]")
        offsets = clock_offsets(column.cells, column.written)
        self._is_utc = offsets == {UTC_OFFSET}
        self._offsets = offsets | {offset.removesuffix(":00") for offset in offsets}  # as databases write them too

    def compare(self, comparison: str, cut: float) -> str:
        """Test whether the day is `<` or `>=` the cut, which counts days from 1970."""
        return " AND ".join([self.has_value(), self._compare_day(comparison, np.datetime64(int(cut), "D"))])

    def has_value(self) -> str:
        is_missing = self._column.is_missing
        # A date that was declared a missing value is told by its day, however the database writes it.
        missing_days = np.setdiff1d(self._days[is_missing & ~np.isnat(self._days)], self._days[~is_missing])
        is_other_day = [
            f"({self._compare_day('<', day)} OR {self._compare_day('>=', day + 1)})" for day in missing_days
        ]
        return " AND ".join([self._is_filled, *is_other_day])

    def equals(self, rows: np.ndarray) -> str:
        """Test for the dates of the marked rows."""
        column = self._column
        if not rows.any():
            return NEVER
        are_whole_days = (self._moments == self._days)[~column.is_missing].all()
        if are_whole_days and not self._is_utc:
            days = map(str, np.unique(self._days[rows]))
            return f"{self._is_filled} AND {self._day} IN {column.listed(days)}"
        # A time has too many spellings for an unknown one to be taken for another time.
        everyone = np.ones_like(rows)
        if column.spellings(everyone) - BLANKS <= column.common_spellings(everyone):
            known = BLANKS | self._spellings(everyone)
            column.stop_if(column.is_none_of(known), "spelled as in the table that was clustered")
        return column.is_one_of(self._spellings(rows))

    def _spellings(self, rows: np.ndarray) -> set[str]:
        """Return how the file and databases write the marked rows, as far as five rows share it."""
        moments, counts = np.unique(self._moments[rows], return_counts=True)
        usual = _usual_spellings(moments[counts >= MIN_CELL_ROWS])
        if self._offsets:
            usual = {spelling + offset for spelling in usual for offset in self._offsets}
        return self._column.common_spellings(rows) | usual

    @cached_property
    def _is_filled(self) -> str:
        """A test that the cell has a value. A cell that passes it and is no date stops the query.

        Where the file had stray remarks, which cannot be named, any cell that is no date is missing instead.
        """
        column = self._column
        is_filled = column.is_none_of(BLANKS | self._spellings(column.is_missing))
        if self._offsets and not self._is_utc:
            column.stop_if(f"{is_filled} AND {self._is_in_another_zone}", "text, or read in its own time zone")
        month = column.dialect.write("SUBSTR({text}, 6, 2)", text=self._with_dashes)
        is_date = f"({self._with_dashes} LIKE '____-__-__%' AND {month} BETWEEN '01' AND '12')"
        if column.strays and self._is_readable:
            return f"{is_filled} AND {is_date}"
        column.stop_if(f"{is_filled} AND NOT {is_date}", DEMAND)
        return is_filled

    @property
    def _is_in_another_zone(self) -> str:
        """A test for a time that the database has moved to a session's zone, which is not the file's."""
        text = self._column.text
        is_moved = " OR ".join(f"{text} LIKE '{pattern}'" for pattern in SESSION_OFFSETS)
        is_foreign = " AND ".join(f"{text} NOT LIKE '%{offset}'" for offset in sorted(self._offsets))
        return f"({is_moved}) AND {is_foreign}"

    @cached_property
    def _written(self) -> pd.Series:
        """The distinct cells that were read as dates."""
        column = self._column
        return as_text(column.cells[~column.is_missing]).str.strip(" ").drop_duplicates()

    @property
    def _is_readable(self) -> bool:
        """Whether the query can read every date as the file wrote it."""
        patterns = [ISO_DAY, f"{EIGHT_DIGITS}$"]
        if not self._is_utc:
            patterns += [YEAR_FIRST, YEAR_LAST_DAY]
        return bool(np.any([self._written.str.match(pattern) for pattern in patterns], axis=0).all())

    @property
    def _day(self) -> str:
        return self._column.dialect.write("SUBSTR({text}, 1, 10)", text=self._with_dashes)

    @cached_property
    def _with_dashes(self) -> str:
        """An expression for the cell's text, starting like 2024-12-31 if it is laid out as the file's dates were."""
        column = self._column
        cases = [] if self._is_utc else [*self._year_first_cases(), *self._year_last_cases()]
        if has_compact_dates(column.cells):
            is_compact = (
                "({text} LIKE '________' OR {text} LIKE '________.0%') AND SUBSTR({text}, 1, 2) IN ('19', '20')"
            )
            cases.append(_case(is_compact, _field(1, 4), _field(5, 2), _field(7, 2)))
        if not cases:
            return column.text
        return column.dialect.write(f"CASE {' '.join(cases)} ELSE {{text}} END", text=column.text)

    def _year_first_cases(self) -> Iterator[str]:
        """Yield the cases of a template that read dates such as 2012/9/4."""
        marks = self._written[~self._written.str.match(ISO_DAY)].str.extract(YEAR_FIRST)[0].dropna()
        for mark, month, day in product(sorted(set(marks)), WIDTHS, WIDTHS):
            test = _is_laid_out(mark, 4, month, day)
            yield _case(test, _field(1, 4), _field(6, month), _field(7 + month, day))

    def _year_last_cases(self) -> Iterator[str]:
        """Yield the cases of a template that read dates such as 9/4/2012, with the day where the reader took it."""
        parts = self._written.str.extract(YEAR_LAST_DAY).dropna()
        layouts = sorted(set(zip(parts[0], parts[1].str.len(), strict=True)))
        for (mark, digits), first, second in product(layouts, WIDTHS, WIDTHS):
            month, day = _field(1, first), _field(2 + first, second)
            if self._column.written.day_first is not False:
                month, day = day, month
            year = _field(3 + first + second, digits)
            if digits == 2:
                century, last = divmod(self._last_year, CENTURY)
                year = f"CASE WHEN {year} > '{last:02}' THEN '{century - 1}' ELSE '{century}' END || {year}"
            yield _case(_is_laid_out(mark, first, second, digits), year, month, day)

    @cached_property
    def _last_year(self) -> int:
        """The last of the hundred years that two digits stand for.

        Where the reader moved it to fit the oldest or the youngest row, a round year that reads the file alike serves.
        """
        last_year = self._column.written.last_year or LAST_YEAR_IN_DIGITS
        if last_year in (LAST_BIRTH_YEAR, LAST_USUAL_YEAR, LAST_FUTURE_YEAR):
            return last_year
        years = self._column.as_read.dt.year
        later = last_year + -last_year % MAX_STEP
        return later if years.min() > later - CENTURY else last_year - last_year % MAX_STEP

    @property
    def _has_offset(self) -> str:
        text = self._column.text
        return f"({text} LIKE '%:%+%' OR {text} LIKE '%:%-%')"

    @cached_property
    def _with_offset(self) -> str:
        """An expression for the text of a time with an offset, and NULL for any other. It adds the checks of zones."""
        column = self._column
        dialect = column.dialect
        has_offset = f"{self._is_filled} AND {self._has_offset}"
        with_offset = f"CASE WHEN {has_offset} THEN {column.text} END"
        # PostgreSQL would take GMT+1 for an hour behind.
        is_unreadable = [f"{column.text} LIKE '%{zone}%'" for zone in NAMED_ZONES]
        if is_no_moment := dialect.is_no_moment(with_offset):
            is_unreadable.append(is_no_moment)
        column.stop_if(f"{has_offset} AND ({' OR '.join(is_unreadable)})", "in UTC, or end in an offset such as +02:00")
        if hides_offset := dialect.hides_offset(column.text):
            column.stop_if(hides_offset, "read after SET time_zone = '+00:00'")
        return with_offset

    def _compare_day(self, comparison: str, day: np.datetime64) -> str:
        as_written = f"{self._day} {comparison} '{day}'"
        if not self._is_utc:
            return as_written
        in_utc = self._column.dialect.compare_moment(self._with_offset, comparison, str(day))
        return f"((NOT {self._has_offset} AND {as_written}) OR {in_utc})"
