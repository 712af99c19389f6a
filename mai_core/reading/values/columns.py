"""Decide whether each column holds numbers, dates or words, and clean it accordingly."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api import types

from mai_core.base.errors import count, quote, quote_some
from mai_core.reading.notes import MAX_EXAMPLES, Notes
from mai_core.reading.table import ColumnFormat, Dialect
from mai_core.reading.values import missing
from mai_core.reading.values.currencies import are_mixed
from mai_core.reading.values.names import CODE_NAME
from mai_core.reading.values.numbers import FEW_VALUES, NumberColumn, parse_limit, parse_number
from mai_core.reading.values.times import dates
from mai_core.reading.values.times.centuries import UNDISPUTED_YEARS, full_year, last_year_for
from mai_core.reading.values.times.durations import (
    HOURS_AND_MINUTES,
    are_times_of_day,
    count_hours,
    fit_a_clock,
    has_several_parts,
    names_a_length,
    names_a_time_of_day,
    parse_duration,
    parse_time_of_day,
)
from mai_core.reading.values.words import typed_words

STRAY_SHARE = 0.2  # of a column's cells may be unreadable, and become missing values
FEW_STRAYS = 5  # so few distinct words among many numbers are ways of saying "no value",
REPEATED_STRAY_SHARE = 0.6  # and may fill this much of the column
STRAY_SHARE_AMONG_CODES = 0.05  # among a few codes, a commoner word is one more answer
FIRST_LOOK_SHARE = 0.4  # of a sample must be numbers for the whole column to be worth parsing
SAMPLE_CELLS = 300  # for a first look at a column
SAMPLE_VALUES = 10_000  # for telling amounts from codes in a column that is numeric already
LARGEST_EXACT = 2**53  # of the whole numbers that a float holds
PLAIN_NUMBER = r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?(?:[eE][-+]?[0-9]{1,2})?"
MAYBE_THOUSANDS = r"-?[1-9][0-9]{0,2}\.[0-9]{3}"  # 1.234 is above a thousand where the decimal mark is a comma
CODE = re.compile(r"0\d+|\d{16,}")  # padded, or too long for a float to hold


class RawColumn:
    """A column of text cells. All the work is done once for each distinct cell."""

    def __init__(self, name: str, cells: pd.Series, like: ColumnFormat | None, typed: np.ndarray | None = None) -> None:
        """Take a first look at the cells. `typed` marks those that were numbers in the file."""
        self.name = name
        self.like = like
        # `codes` has an entry for each row; every other array has one for each distinct cell.
        self.codes, distinct = pd.factorize(cells)
        self.is_typed = np.zeros(len(distinct), dtype=bool)
        if typed is not None:
            # The same text as a number and as text are two cells, so the lowest bit of a code says which it is.
            self.codes, pairs = pd.factorize(2 * self.codes + typed)
            distinct = distinct[pairs // 2]
            self.is_typed = pairs % 2 == 1
        self.counts = np.bincount(self.codes, minlength=len(distinct))

        may_be_numbers = like is None or like.kind == "number"
        self.plain_values = _plain_numbers(distinct, self.is_typed) if may_be_numbers else None
        needs_parsing = self.plain_values is None
        self.texts = missing.tidy_all(distinct) if needs_parsing else []
        self.filled = np.array([not missing.is_missing_among_numbers(text) for text in self.texts], dtype=bool)
        self.are_durations = like.kind == "duration" if like else self._looks_like_durations()
        self.numbers = self._as_numbers() if needs_parsing and not self.are_durations else None

    @property
    def evident_decimal(self) -> str | None:
        """Return the decimal mark that the column's own cells show, if any does."""
        if self.plain_values is not None:
            return "." if np.nansum(self.plain_values[~self.is_typed] % 1) > 0 else None
        return self.numbers.evident_decimal if self.numbers else None

    def typed(self, asked: Dialect, marks: Counter[str], notes: Notes) -> tuple[pd.Series, ColumnFormat]:
        """Return the typed column and its format. `marks` counts the table's columns that show each decimal mark."""
        if self.plain_values is not None:
            column = pd.Series(self.plain_values[self.codes])
            return column, ColumnFormat("number", self.evident_decimal, amounts=_are_amounts(self.plain_values))
        if self.are_durations:
            return self._typed_durations(notes)
        if self.numbers:
            return self._typed_numbers(self.numbers, asked, marks, notes)
        are_dates = self.like.kind == "date" if self.like else self._looks_like_dates()
        if are_dates:
            return self._typed_dates(asked, notes)
        return typed_words(self.name, self.texts, self.counts, self.codes, self.like, notes)

    def _looks_like_dates(self) -> bool:
        """Say whether most cells are dates."""
        return self._mostly(dates.looks_like_date, 1 - STRAY_SHARE) and not dates.are_lookalikes(self.texts)

    def _looks_like_durations(self) -> bool:
        """Say whether most cells are durations, and some could not be a number with a unit."""
        if not self.texts or not self._mostly(lambda text: parse_duration(text) is not None, 1 - STRAY_SHARE):
            return False
        has_parts = any(has_several_parts(text) and parse_duration(text) is not None for text in self.texts)
        return has_parts or are_times_of_day(self.texts)

    def _typed_durations(self, notes: Notes) -> tuple[pd.Series, ColumnFormat]:
        """Return the column in seconds, and note an example."""
        is_time_of_day = self.like.is_time_of_day if self.like else self._are_times_of_day(notes)
        parse = parse_time_of_day if is_time_of_day else parse_duration
        seconds = np.array([parse(text) for text in self.texts], dtype=float)
        if example := next((text for text, value in zip(self.texts, seconds, strict=True) if value > 0), None):
            measure = (
                "seconds since midnight" if is_time_of_day and not count_hours(self.name, self.texts) else "seconds"
            )
            notes.append(f"{quote(self.name)}: read as {measure}, so {quote(example)} is {parse(example):,.10g}.")
        self._note_strays(~np.isnan(seconds), "durations", notes)
        return pd.Series(seconds[self.codes]), ColumnFormat("duration", unit="s", is_time_of_day=is_time_of_day)

    def _are_times_of_day(self, notes: Notes) -> bool:
        """Say whether 9:30 is hours and minutes, and raise a doubt if neither the cells nor the name can tell."""
        if are_times_of_day(self.texts) or count_hours(self.name, self.texts):
            return True
        if not fit_a_clock(self.texts) or names_a_length(self.name):
            return False
        if names_a_time_of_day(self.name):
            return True
        if example := next(filter(HOURS_AND_MINUTES.fullmatch, self.texts), None):
            notes.doubt(
                self.name,
                f"{quote(self.name)} is ambiguous: {quote(example)} could be a time of day, or minutes and seconds. "
                "It was read as minutes and seconds. If that is wrong, put “time of day” in the column's name, or "
                f"write {quote(f'{example}:00')}.",
            )
        return False

    def _mostly(self, test: Callable[[str], object], share: float) -> bool:
        """Say whether this share of the filled cells pass. An even sample spares wide text columns a full parse."""
        filled_codes = self.codes[self.filled[self.codes]]
        stride = max(1, len(filled_codes) // SAMPLE_CELLS)
        sample = filled_codes[::stride]
        passed = sum(times for code, times in Counter(sample.tolist()).items() if test(self.texts[code]))
        return len(sample) > 0 and passed >= share * len(sample)

    def _as_numbers(self) -> NumberColumn | None:
        """Parse the cells as numbers; return None if the column is not one of numbers."""
        if self.like:
            if self.like.kind != "number":
                return None
            return NumberColumn(self.texts, self.counts, self.is_typed, self.like.amounts, self.like.currencies)
        if not self._mostly(lambda text: parse_number(text) or parse_limit(text), FIRST_LOOK_SHARE):
            return None
        if self._mostly(dates.QUARTER.fullmatch, FIRST_LOOK_SHARE):  # 2021Q3 would pass for 2021 of a unit like m3
            return None
        if any(CODE.fullmatch(text) and not typed for text, typed in zip(self.texts, self.is_typed, strict=True)):
            return None
        numbers = NumberColumn(self.texts, self.counts, self.is_typed, None)
        return numbers if self._can_lose_strays(numbers) else None

    def _can_lose_strays(self, numbers: NumberColumn) -> bool:
        """Say whether the cells that are not numbers matter little enough to become missing values."""
        strays = self.filled & ~numbers.readable
        stray_cells = self.counts[strays].sum()
        share = stray_cells / self.counts[self.filled].sum()
        has_odd_numbers = numbers.unit_is_uneven or any(
            re.search(r"\d", self.texts[at]) for at in np.flatnonzero(strays)
        )
        if has_odd_numbers and CODE_NAME.search(self.name):  # "V57" and "428A" are codes, as "428" is
            return False
        if numbers.readable.sum() > FEW_VALUES:
            return share <= STRAY_SHARE or (strays.sum() <= FEW_STRAYS and share <= REPEATED_STRAY_SHARE)
        # Among a few codes, "4+" or "3B" is one more answer, not a slip.
        if has_odd_numbers:
            return False
        is_one_slip = stray_cells == 1 and share <= STRAY_SHARE
        return is_one_slip or share <= STRAY_SHARE_AMONG_CODES

    def _decimal(self, numbers: NumberColumn, asked: Dialect, marks: Counter[str], notes: Notes) -> str:
        """Choose the decimal mark: the one asked for, the column's own, its neighbours' or the separator's."""
        if known := asked.decimal or numbers.evident_decimal:
            return known
        by_separator = "," if asked.separator == ";" else "."
        usual = max(marks, key=lambda mark: (marks[mark], mark == by_separator), default=None)
        if self.like:
            earlier = self.like.decimal
            likely = earlier if self.like.own_decimal else (usual or earlier)
            if likely:
                return likely
        decimal = usual or by_separator
        # Neighbours settle it only if they agree: a column of versions, such as 1.2, shows a mark that is none.
        is_settled = len(marks) == 1 and (usual == "," or by_separator == ".")
        if numbers.ambiguous.any() and not is_settled:
            at = int(numbers.ambiguous.argmax())
            notes.doubt(
                self.name,
                f"{quote(self.name)} is ambiguous: the mark in {quote(self.texts[at])} could be a decimal mark or a "
                f"thousands separator. It was read as {numbers.values(decimal)[at]:.15g}; set the decimal mark if "
                "that is wrong.",
            )
        return decimal

    def _typed_numbers(
        self, numbers: NumberColumn, asked: Dialect, marks: Counter[str], notes: Notes
    ) -> tuple[pd.Series, ColumnFormat]:
        """Return the column as floats, and note what was dropped or assumed on the way."""
        name = quote(self.name)
        decimal = self._decimal(numbers, asked, marks, notes)
        values = numbers.values(decimal)
        if limits := [at for at in numbers.limits if numbers.readable[at]]:
            taken = ", ".join(f"{quote(self.texts[at])} as {values[at]:.10g}" for at in limits[:MAX_EXAMPLES])
            notes.append(f"{name}: {count(int(self.counts[limits].sum()), 'cell')} beyond a limit were taken: {taken}.")
        if all(numbers.votes.values()):
            notes.append(f"{name} mixes decimal points and decimal commas; both were read as decimal marks.")
        if are_mixed(numbers.currencies):
            notes.doubt(
                self.name,
                f"{name} mixes the currencies {quote_some(numbers.currencies)}; none was converted. "
                "Convert them in the file.",
            )
        elif numbers.unit:
            notes.append(f"{name}: read as numbers, without the {quote(numbers.unit)}.")
        self._note_strays(numbers.readable, "numbers", notes)
        commonest_mark = max(marks, key=marks.__getitem__, default=decimal)
        own_decimal = commonest_mark != decimal or len(marks) > 1
        written = ColumnFormat(
            "number",
            decimal,
            numbers.unit,
            own_decimal=own_decimal,
            amounts=numbers.amounts,
            currencies=numbers.currencies,
        )
        return pd.Series(values[self.codes]), written

    def _typed_dates(self, asked: Dialect, notes: Notes) -> tuple[pd.Series, ColumnFormat]:
        """Return the column as dates, in the order that was asked for, is evident, or held in the earlier table."""
        day_first = asked.day_first
        if day_first is None:
            day_first = dates.evident_day_first(self.texts)
        if day_first is None and self.like:
            day_first = self.like.day_first
        if day_first is None and (example := dates.first_ambiguous(self.texts)):
            if not self.like and dates.look_monthly(self.texts):
                day_first = False
            taken = (
                "The day was taken first" if day_first is None else "The month was taken first, as they look monthly"
            )
            notes.doubt(
                self.name,
                f"{quote(self.name)} is ambiguous: in {quote(example)} either the day or the month could come "
                f"first. {taken}; set the date order if that is wrong.",
            )
        last_year = self.like.last_year if self.like else self._last_year(notes)
        is_local_time = reads_local_time(self.like)
        values = dates.parse_dates(self.texts, day_first is not False, last_year, is_local_time)
        self._note_strays(~np.isnat(values), "dates", notes)
        written = ColumnFormat("date", day_first=day_first, is_local_time=is_local_time, last_year=last_year)
        return pd.Series(values[self.codes]), written

    def _last_year(self, notes: Notes) -> int | None:
        """Choose the century of two-digit years, and say so if another was likely; return None if there are none."""
        short_years = dates.short_years(self.texts)
        if not short_years:
            return None
        last_year = last_year_for(self.name, short_years)
        years = [full_year(year, last_year) for year in short_years]
        if any(year not in UNDISPUTED_YEARS for year in years):
            notes.doubt(
                self.name,
                f"{quote(self.name)} has years of two digits, which were read as {min(years)} to {max(years)}. If "
                "that is wrong, write the years with four digits in the file.",
            )
        return last_year

    def _note_strays(self, readable: np.ndarray, kind: str, notes: Notes) -> None:
        """Note the cells that held something, but could not be read and became missing values."""
        lost = np.array([bool(text) for text in self.texts], dtype=bool) & ~readable
        if lost.any():
            words = quote_some(self.texts[at] for at in np.flatnonzero(lost))
            cells = count(int(self.counts[lost].sum()), "cell")
            notes.append(f"{quote(self.name)}: {cells} among the {kind} became missing values: {words}.")


def reads_local_time(like: ColumnFormat | None) -> bool:
    """Say whether times keep their clock as written. They do, unless the earlier table's were moved to UTC."""
    return like is None or like.is_local_time


def _are_amounts(values: np.ndarray) -> bool:
    """Say whether the values are too many or too fine to be codes."""
    distinct = pd.unique(values[~np.isnan(values)])
    return len(distinct) > FEW_VALUES or bool((distinct % 1).any())


def without_codes(column: pd.Series, codes: Sequence[str]) -> pd.Series:
    """Return a typed column with missing values in place of these cells."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        keys = {missing.spelling_key(code) for code in codes}
        return column.cat.remove_categories(
            [level for level in column.cat.categories if missing.spelling_key(level) in keys]
        )
    if column.dtype.kind == "M":
        # A code with a zone names its cell whether the column kept its clock or was moved to UTC.
        readings = [dates.parse_dates(list(codes), day_first=True, is_local_time=each) for each in (True, False)]
        return column.mask(column.isin(np.concatenate(readings)))
    numbers = [written.value for code in codes if (written := parse_number(code))]
    return column.mask(column.isin(numbers))


def _plain_numbers(distinct: pd.Index, typed: np.ndarray) -> np.ndarray | None:
    """Convert the commonest column quickly: one of nothing but blanks and unambiguous machine-written numbers.

    Return None for any other.
    """
    # Arrow is called directly, since in a short column pandas takes longer to wrap each step than to do it.
    texts = pa.array(distinct.array, pa.large_string())
    filled = np.asarray(pc.not_equal(texts, ""))
    cells = texts.filter(filled)
    written = texts.filter(filled & ~typed)
    if not len(cells) or not _all_match(written, PLAIN_NUMBER) or pc.any(pc.ends_with(cells, "%")).as_py():
        return None
    with_point = written.filter(pc.match_substring(written, "."))
    if len(with_point) and _all_match(with_point, MAYBE_THOUSANDS):
        return None
    values = np.full(len(distinct), np.nan)
    values[filled] = np.asarray(cells.cast(pa.float64()))
    return values


def _all_match(texts: pa.Array, pattern: str) -> bool:
    return pc.all(pc.match_substring_regex(texts, f"^(?:{pattern})$"), min_count=0).as_py()


def as_text(column: pd.Series) -> pd.Series:
    """Return any column as text, with blanks for missing values and whole numbers without a point."""
    if isinstance(column.dtype, pd.StringDtype):
        return column.fillna("").astype("str")
    try:
        codes, distinct = pd.factorize(column)
    except (TypeError, NotImplementedError):  # lists and dicts cannot be hashed
        codes, distinct = pd.factorize(column.astype(object).map(str).where(column.notna()))
    texts = [cell_text(value) for value in distinct.tolist()]
    return pd.Series(pd.array([*texts, ""], dtype="str").take(codes))  # a missing value's code, −1, takes the blank


def cell_text(value: object) -> str:
    """Write one value as a person would: 3 for 3.0, and a date without its midnight."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    if isinstance(value, pd.Timestamp):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, bytes):  # binary IDs must stay distinct
        text = value.decode(errors="replace")
        return text if text.isprintable() and "\ufffd" not in text else f"0x{value.hex()}"
    return str(value)


def already_typed(column: pd.Series, is_local_time: bool = False) -> tuple[pd.Series, ColumnFormat] | None:
    """Return a frame's column of numbers or dates with its format, or None for one that needs parsing."""
    if types.is_datetime64_any_dtype(column):
        moments = pd.DatetimeIndex(pd.to_datetime(column, utc=not is_local_time)).tz_localize(None)
        return pd.Series(moments.to_numpy("datetime64[us]")), ColumnFormat("date", is_local_time=is_local_time)
    if types.is_timedelta64_dtype(column):
        return pd.Series(column.dt.total_seconds().to_numpy(float)), ColumnFormat("number", unit="s")
    if types.is_any_real_numeric_dtype(column):
        values = column.to_numpy(float, na_value=np.nan)
        if types.is_integer_dtype(column) and (np.abs(values) > LARGEST_EXACT).any():
            return None  # long codes, which a float would merge
        if types.is_float_dtype(column) and getattr(column.dtype, "itemsize", 8) == 4:
            # By way of its digits, so that 1.1 stays 1.1 and does not become 1.100000024.
            values = pa.array(values.astype(np.float32)).cast(pa.string()).cast(pa.float64()).to_numpy()
        values = np.where(np.isfinite(values), values, np.nan)
        return pd.Series(values), ColumnFormat("number", amounts=_are_amounts(values[:SAMPLE_VALUES]))
    return None
