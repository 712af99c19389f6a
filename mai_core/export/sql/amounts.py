"""Tests of numbers, which a database may hold as text, or in four bytes."""

import math
import re
from functools import cached_property

import numpy as np
import pandas as pd

from mai_core.data.numbers import to_numbers
from mai_core.export.sql.stored import BLANKS, NEVER, StoredColumn
from mai_core.reading.values.columns import as_text

DEMAND = "stored as numbers"
INFINITIES = {sign + word for sign in ("", "-") for word in ("inf", "Inf", "Infinity")}
LOOKS_PLAIN = "[-+.0-9eE]+"
AMOUNT_CHARACTERS = "0123456789.,$€£% +-"  # of a number that is written for people
MAYBE_THOUSANDS = ("_.___", "__.___", "___.___")
EXACT_DIGITS = 15  # a decimal literal of this length becomes the nearest float in every database
CUT_SLACK = 2e-7  # the share of itself by which a cut may move, to be written in few digits
FLOAT_DIGITS = 17


def number_literal(value: float) -> str:
    """Write a number so that every database reads the same float.

    >>> number_literal(5), number_literal(0.7), number_literal(0.1 + 0.2)
    ('5', '0.7', '0.30000000000000004e0')
    """
    digits = repr(float(value)).removesuffix(".0")
    is_long_decimal = len(digits) > EXACT_DIGITS and "e" not in digits
    return f"{digits}e0" if is_long_decimal else digits


def in_four_bytes(values: np.ndarray) -> np.ndarray:
    """Return the numbers as a REAL column holds them, where 0.7 is 0.699999988."""
    with np.errstate(over="ignore"):
        narrow = values.astype(np.float32).astype(float)
    return np.where(np.isfinite(narrow), narrow, values)


def roundest(low: float, high: float) -> float:
    """Find the number with the fewest digits that is above `low` and at most `high`.

    >>> roundest(41.7, 52), roundest(3, 4), roundest(0.121, 0.129)
    (50.0, 4.0, 0.125)
    """
    coarsest = -math.floor(math.log10(max(abs(low), abs(high)))) - 1
    for digits in range(coarsest, coarsest + FLOAT_DIGITS):
        for value in ((low + high) / 2, high):
            candidate = round(float(value), digits)
            if low < candidate <= high:
                return candidate + 0.0  # turns −0 into 0
    return float(high)


def safe_cut(cut: float, values: np.ndarray) -> float:
    """Move a cut by a hair, if that keeps each value on its side when it is stored in four bytes.

    >>> safe_cut(0.7, np.array([0.6, 0.7])), safe_cut(0.5, np.array([0.4, 0.5]))
    (0.6999999, 0.5)
    """
    below = values[values < cut]
    above = values[values >= cut]
    if not len(below) or not len(above):
        return cut
    highest_below = max(below.max(), in_four_bytes(below).max())
    lowest_above = min(above.min(), in_four_bytes(above).min())
    if highest_below >= lowest_above:  # four bytes cannot tell the two sides apart
        return cut
    if cut <= highest_below:
        return roundest(highest_below, min(lowest_above, highest_below + abs(cut) * CUT_SLACK))
    # A new row may equal the cut, even where none of these does.
    narrow_cut = cut if cut.is_integer() else in_four_bytes(np.array(cut)).item()
    limit = min(lowest_above, narrow_cut) if narrow_cut > highest_below else lowest_above
    if cut <= limit:
        return cut
    return roundest(max(highest_below, limit - abs(cut) * CUT_SLACK), limit)


def as_float(words: str) -> float:
    """Return the number that a database would read in these words, or NaN."""
    try:
        value = float(words)
    except ValueError:
        return math.nan
    return value if math.isfinite(value) else math.nan


def number_or_null(column: StoredColumn) -> str:
    """Write the cell as a number, with NULL for whatever is none."""
    return f"CASE WHEN {column.dialect.is_number(column.text)} THEN {column.dialect.as_number(column.reference)} END"


def number_list(wanted: np.ndarray, others: np.ndarray) -> str:
    """Write numbers as a list to follow IN, with their four-byte forms unless those belong to other numbers."""
    narrow = np.setdiff1d(in_four_bytes(wanted), np.append(others, in_four_bytes(others)))
    return f"({', '.join(map(number_literal, np.union1d(wanted, narrow)))})"


def in_one_turn(column: StoredColumn, number: str, origin: float, period: float) -> str:
    """Write a number less any whole periods, so that hour 26 is hour 2."""
    length = number_literal(period)
    offset = f"({number} - ({number_literal(origin)}))" if origin else number
    return f"({number} - {length} * {column.dialect.floor(f'{offset} / {length}')})"


class Amounts:
    """Writes the tests of a column that was read as numbers."""

    def __init__(self, column: StoredColumn) -> None:
        self._column = column

    @cached_property
    def _values(self) -> np.ndarray:
        return to_numbers(self._column.as_read)

    @cached_property
    def gap_codes(self) -> np.ndarray:
        """The numbers that the user or the file declared to mean no answer."""
        column = self._column
        spec = column.dataset.specs[column.name]
        declared = [as_float(code) for code in (*column.written.gap_codes, *spec.gap_codes)]
        # A code that is also a value was meant in another notation, as 1.000 may be a thousand.
        unused = np.setdiff1d(declared, self._values[~column.is_missing])
        codes = np.union1d(self._values[column.is_missing], unused)
        return codes[~np.isnan(codes)]

    @cached_property
    def value(self) -> str:
        """An expression for the number, or NULL for a missing value that is not a missing-value code."""
        column = self._column
        number = self._without_strays() if self._word_strays else self._or_stop()
        if column.written.value_labels:
            return self._decoded(number)
        if self._has_points_for_thousands():
            patterns = " OR ".join(f"REPLACE({column.text}, '-', '') LIKE '{like}'" for like in MAYBE_THOUSANDS)
            column.stop_if(f"({patterns})", DEMAND)
        return number

    @cached_property
    def _missing_words(self) -> set[str]:
        """The words for a missing value that a test may quote."""
        words = {cell for cell in self._column.common_spellings(self._column.is_missing) if math.isnan(as_float(cell))}
        return BLANKS | words | (INFINITIES if words & INFINITIES else set())

    @cached_property
    def _word_strays(self) -> set[str]:
        return {cell for cell in self._column.strays if math.isnan(as_float(cell))}

    def _or_stop(self) -> str:
        """Write the cell as a number, with NULL for the file's words for a missing value. Any other stops the query."""
        column = self._column
        is_filled = column.is_none_of(self._missing_words)
        column.stop_if(f"{is_filled} AND NOT {column.dialect.is_number(column.text)}", DEMAND)
        return f"CASE WHEN {is_filled} THEN {column.dialect.as_number(column.reference)} END"

    def _without_strays(self) -> str:
        """Take any text for a missing value, as the reader did, but stop at what the reader would take for a number."""
        column = self._column
        is_no_number = f"{column.is_none_of(self._missing_words)} AND NOT {column.dialect.is_number(column.text)}"
        answers = column.spellings(~column.is_missing)
        if any(math.isnan(as_float(cell)) for cell in answers) and not column.written.value_labels:
            column.stop_if(is_no_number, DEMAND)  # text cannot hold this column's numbers in any case
        elif not any(re.fullmatch(f"[{AMOUNT_CHARACTERS}]*[0-9][{AMOUNT_CHARACTERS}]*", c) for c in self._word_strays):
            is_amount = column.dialect.has_only(column.text, AMOUNT_CHARACTERS)
            has_no_digit = column.dialect.has_only(column.text, AMOUNT_CHARACTERS.lstrip("0123456789"))
            column.stop_if(f"{is_no_number} AND {is_amount} AND NOT ({has_no_digit})", DEMAND)
        return number_or_null(column)

    def compare(self, comparison: str, cut: float) -> str:
        """Test whether the number is `<` or `>=` the cut."""
        moved = safe_cut(float(cut), self._values[~self._column.is_missing])
        return self._unless_missing_code(f"{self.value} {comparison} {number_literal(moved)}")

    def compare_on_cycle(self, comparison: str, cut: float, origin: float, period: float) -> str:
        """Compare as `compare` does, once whole periods have brought the number into the turn from `origin`."""
        answers = self._values[~self._column.is_missing]
        moved = safe_cut(float(cut), answers - period * np.floor((answers - origin) / period))
        in_turn = in_one_turn(self._column, self.value, origin, period)
        return self._unless_missing_code(f"{in_turn} {comparison} {number_literal(moved)}")

    def clipped(self, low: float, high: float, missing: float) -> str:
        """Write the number held between two bounds, with `missing` in place of a missing value."""
        value = self.value
        lowest, highest = number_literal(low), number_literal(high)
        within = f"WHEN {value} < {lowest} THEN {lowest} WHEN {value} > {highest} THEN {highest}"
        if len(self.gap_codes):
            within = f"WHEN NOT ({self.has_value()}) THEN NULL {within}"
        return f"COALESCE(CASE {within} ELSE {value} END, {number_literal(missing)})"

    def has_value(self) -> str:
        return self._unless_missing_code(f"{self.value} IS NOT NULL")

    def equals(self, rows: np.ndarray, levels: list[str]) -> str:
        """Test for the numbers of the marked rows, and for those of the levels that no row has."""
        others = np.unique(self._values[~rows])
        unseen = np.setdiff1d([as_float(level) for level in levels], others)
        wanted = np.union1d(self._values[rows], unseen)
        wanted = wanted[~np.isnan(wanted)]
        return f"{self.value} IN {number_list(wanted, others)}" if len(wanted) else NEVER

    def _unless_missing_code(self, test: str) -> str:
        if not len(self.gap_codes):
            return test
        answers = self._values[~self._column.is_missing]
        return f"{test} AND {self.value} NOT IN {number_list(self.gap_codes, answers)}"

    def _decoded(self, number: str) -> str:
        """Turn the codes of a column whose labels are numbers into those numbers."""
        labels = as_text(self._column.cells).str.strip(" ")
        value_of = dict(zip(labels, self._values, strict=True))
        # The file declares its labels, so all are listed, whether any row has them or not.
        cases = [
            f"WHEN {number_literal(as_float(code))} THEN {number_literal(value)}"
            for code, label in self._column.written.value_labels.items()
            if not math.isnan(as_float(code))
            and not math.isnan(value := value_of.get(label.strip(" "), as_float(label)))
        ]
        return f"CASE {number} {' '.join(cases)} END" if cases else number

    def _has_points_for_thousands(self) -> bool:
        """Tell whether a cell such as 1.234 was read as above a thousand, and no real value looks like one."""
        column = self._column
        if pd.api.types.is_numeric_dtype(column.cells):
            return False
        cells = as_text(column.cells).str.strip(" ")
        cells = cells[cells.str.fullmatch(LOOKS_PLAIN) & ~column.is_missing].drop_duplicates()
        plain = pd.to_numeric(cells, errors="coerce").to_numpy(float)
        is_misread = ~np.isclose(plain, self._values[cells.index], atol=0) & ~np.isnan(plain)
        small = self._values[np.abs(self._values) < 1_000]
        return bool(is_misread.any() and (small.round(2) == small).all())
