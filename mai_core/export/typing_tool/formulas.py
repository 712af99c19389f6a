"""Each sort of question as a spreadsheet has it: its allowed answers, and the formulas that give its terms.

Answers are compared by EXACT, since MATCH and COUNTIF read `*`, `?` and `>` as patterns. No formula holds a user's
text: it stands in the sheet Coding, to which they refer.
"""

from abc import ABC, abstractmethod
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from mai_core.data.numbers import SECONDS_A_DAY, to_dates
from mai_core.export.typing_tool.questions import (
    CategoryQuestion,
    CodedQuestion,
    CyclicQuestion,
    NumberQuestion,
    SurveyQuestion,
    TickAllQuestion,
)
from mai_core.reading.values.columns import cell_text
from mai_core.reading.values.numbers import parse_number
from mai_core.reading.values.ticks import LIST

CODING_SHEET = "Coding"
ANSWER_COLUMN = "B"
CODE_COLUMN = "C"
BLANK = "blank"
NOT_ALLOWED = "not allowed"
NO_BREAK_SPACE = "\xa0"
EXCEL_DAY_OF_1970 = 25_569
LIST_MARKS = "[]'\""
MAX_SHOWN_ANSWERS = 8  # above a question's column; the sheet Coding has them all

Asked = TypeVar("Asked", bound=SurveyQuestion)


class CodingLine(NamedTuple):
    answer: Any
    code: Any


class Formulas(ABC, Generic[Asked]):
    """One question in the workbook. A respondent's `cell` gives a `value`, and that gives the terms and the flag."""

    def __init__(self, question: Asked, first_row: int) -> None:
        self.question = question
        self.first_row = first_row  # of its lines in the sheet Coding

    @property
    @abstractmethod
    def lines(self) -> list[CodingLine]:
        """Its lines in the sheet Coding."""

    @property
    @abstractmethod
    def allowed(self) -> str:
        """A few words on what may be typed."""

    @property
    def cell_format(self) -> str:
        """That of the cells in which it is answered. In a text cell, 1-2 does not become a date, nor +1 a sum."""
        return "@"

    @property
    def offered(self) -> str:
        """The range of the answers for a drop-down list, if it has one."""
        return ""

    @property
    def blank_is_answer(self) -> bool:
        """Whether an empty cell says "not ticked"."""
        return False

    @abstractmethod
    def value(self, cell: str) -> str:
        """Return the formula for the answer's number, which is text if it is blank or not allowed."""

    def terms(self, value: str) -> list[str]:
        """Return the formula for each term."""
        pairs = zip(self._terms_if_answered(value), self.question.stand_ins, strict=True)
        return [f"IF(ISNUMBER({value}),{term},{_number(stand_in)})" for term, stand_in in pairs]

    def flag(self, value: str, terms: list[str]) -> str:
        """Return the formula that is true if the answer must be checked."""
        return f'{value}="{NOT_ALLOWED}"'

    def _terms_if_answered(self, value: str) -> list[str]:
        return [value]

    def _range(self, column: str, start: int, stop: int) -> str:
        """Return the address of some of its lines' cells."""
        return f"{CODING_SHEET}!${column}${self.first_row + start}:${column}${self.first_row + stop - 1}"


class CodedFormulas(Formulas[CodedQuestion]):
    """Looks the answer up among its lines, the last of which is for any other."""

    @property
    def lines(self) -> list[CodingLine]:
        codes = self.question.codes | self.question.other_codes
        listed = [CodingLine(_as_typed(answer), BLANK if np.isnan(code) else code) for answer, code in codes.items()]
        return [*listed, CodingLine("(any other answer)", NOT_ALLOWED)]

    @property
    def allowed(self) -> str:
        return "yes, or empty for no" if self.blank_is_answer else _listed(list(self.question.codes))

    @property
    def cell_format(self) -> str:
        return "@" if any(isinstance(_as_typed(answer), str) for answer in self.question.codes) else "General"

    @property
    def offered(self) -> str:
        return self._range(ANSWER_COLUMN, 0, len(self.question.codes))

    @property
    def blank_is_answer(self) -> bool:
        return self.question.is_tick_box

    def value(self, cell: str) -> str:
        listed = len(self.question.codes) + len(self.question.other_codes)
        answers = self._range(ANSWER_COLUMN, 0, listed)
        from_last = f"SUMPRODUCT(EXACT(LOWER({answers}),{_tidied(cell)})*({self.first_row + listed}-ROW({answers})))"
        code = f"INDEX({self._range(CODE_COLUMN, 0, listed + 1)},{listed + 1}-{from_last})"
        if_blank = "0" if self.blank_is_answer else f'"{BLANK}"'
        return f'IFERROR(IF({_tidied(cell)}="",{if_blank},{code}),"{NOT_ALLOWED}")'

    def _terms_if_answered(self, value: str) -> list[str]:
        if isinstance(self.question, CategoryQuestion):
            return [f"IF({value}={_number(code)},1,0)" for code in self.question.codes.values()]
        return [value]


class TickAllFormulas(Formulas[TickAllQuestion]):
    """Its value is the cell's text with a joiner at each end, in which each option is sought between two joiners."""

    @property
    def _joiner(self) -> str:
        return "," if self.question.joiner == LIST else self.question.joiner

    @property
    def lines(self) -> list[CodingLine]:
        return [CodingLine(option, "1 if ticked, else 0") for option in self.question.options]

    @property
    def allowed(self) -> str:
        return f"any of {_listed(list(self.question.options))}, with “{self._joiner}” between"

    @property
    def blank_is_answer(self) -> bool:
        return True

    def value(self, cell: str) -> str:
        return f'IFERROR({self._enclosed(cell)},"{NOT_ALLOWED}")'

    def terms(self, value: str) -> list[str]:
        return [f"IF(ISNUMBER(FIND({option},{value})),1,0)" for option in self._enclosed_options]

    def flag(self, value: str, terms: list[str]) -> str:
        """Flag text that is longer than the options that were found in it. Spaces and joiners do not count."""

        def length(text: str) -> str:
            for mark in f" {self._joiner}{self._dropped_marks}":
                text = f'SUBSTITUTE({text},{_text(mark)},"")'
            return f"LEN({text})"

        options = self._range(ANSWER_COLUMN, 0, len(terms))
        return f"{length(value)}>SUMPRODUCT(MMULT({terms[0]}:{terms[-1]},{length(options)}))"

    @property
    def _dropped_marks(self) -> str:
        return LIST_MARKS if self.question.joiner == LIST else ""

    @property
    def _enclosed_options(self) -> list[str]:
        rows = range(self.first_row, self.first_row + len(self.question.options))
        return [self._enclosed(f"{CODING_SHEET}!${ANSWER_COLUMN}${row}") for row in rows]

    def _enclosed(self, cell: str) -> str:
        joiner = self._joiner
        text = _tidied(cell)
        replacements = dict.fromkeys(self._dropped_marks, "") | {f"{joiner} ": joiner, f" {joiner}": joiner}
        for old, new in replacements.items():
            text = f"SUBSTITUTE({text},{_text(old)},{_text(new)})"
        return f"{_text(joiner)}&{text}&{_text(joiner)}"


class _Unit(NamedTuple):
    """How a spreadsheet holds a sort of number. The tool's own is (the cell − offset) × scale."""

    what: str
    counted_in: str = ""
    cell_format: str = "General"
    offset: int = 0
    scale: int = 1


DATE = _Unit("a date", ", in days since 1970-01-01", "yyyy-mm-dd", offset=EXCEL_DAY_OF_1970)
TIME = _Unit("a time, as h:mm:ss", ", in seconds", "[h]:mm:ss", scale=SECONDS_A_DAY)
PERCENTAGE = _Unit("a percentage, as 45%", ", as 45 for 45%", "0.0%", scale=100)

Measured = TypeVar("Measured", NumberQuestion, CyclicQuestion)


class _MeasuredFormulas(Formulas[Measured]):
    """Takes any number but a missing-value code."""

    @property
    def _unit(self) -> _Unit:
        written = self.question.written
        if written.kind == "date":
            return DATE
        if written.kind == "duration":
            return TIME
        if written.unit == "%":
            return PERCENTAGE
        return _Unit(f"a number, in {written.unit}" if written.unit else "a number")

    @property
    def _missing_codes(self) -> list[float]:
        return [number.value for code in self.question.named_codes if (number := parse_number(code))]

    @property
    def lines(self) -> list[CodingLine]:
        unit = self._unit
        codes: list[CodingLine] = [CodingLine(code, BLANK) for code in self._missing_codes]
        return [CodingLine(f"({unit.what})", f"its value{unit.counted_in}"), *codes, CodingLine("(text)", NOT_ALLOWED)]

    @property
    def allowed(self) -> str:
        return self._unit.what

    @property
    def cell_format(self) -> str:
        return self._unit.cell_format

    def value(self, cell: str) -> str:
        unit = self._unit
        number = f"{cell}-{unit.offset}" if unit.offset else cell
        if unit.scale != 1:
            number = f"ROUND({cell}*{unit.scale},6)"
        if self._missing_codes:
            is_code = ",".join(f"{cell}={_number(code)}" for code in self._missing_codes)
            number = f'IF(OR({is_code}),"{BLANK}",{number})'
        otherwise = f'IF({_tidied(cell)}="","{BLANK}","{NOT_ALLOWED}")'
        return f'IFERROR(IF(ISNUMBER({cell}),{number},{otherwise}),"{NOT_ALLOWED}")'


class NumberFormulas(_MeasuredFormulas[NumberQuestion]):
    @property
    def lines(self) -> list[CodingLine]:
        first, *others = super().lines
        low, high = self.question.bounds
        ends = [CodingLine(f"(under {self._shown(low)})", low), CodingLine(f"(over {self._shown(high)})", high)]
        return [first, *ends, *others]

    @property
    def allowed(self) -> str:
        low, high = map(self._shown, self.question.bounds)
        return f"{self._unit.what}; mostly {low} to {high}"

    def flag(self, value: str, terms: list[str]) -> str:
        low, high = map(_number, self.question.usual)
        return f"IF(ISNUMBER({value}),OR({value}<{low},{value}>{high}),{super().flag(value, terms)})"

    def _terms_if_answered(self, value: str) -> list[str]:
        low, high = map(_number, self.question.bounds)
        held = f"MIN(MAX({value},{low}),{high})"
        return [f"LN(1+{held})" if self.question.is_logged else held]

    def _shown(self, number: float) -> str:
        if self._unit is DATE:
            return cell_text(pd.Timestamp(to_dates(number)))
        return f"{number:.12g} seconds" if self._unit is TIME else f"{number:.12g}"


class CyclicFormulas(_MeasuredFormulas[CyclicQuestion]):
    def _terms_if_answered(self, value: str) -> list[str]:
        return [f"{function}(2*PI()*{value}/{_number(self.question.period)})" for function in ("SIN", "COS")]


FORMULAS: dict[type[SurveyQuestion], type[Formulas[Any]]] = {
    CodedQuestion: CodedFormulas,
    CategoryQuestion: CodedFormulas,
    TickAllQuestion: TickAllFormulas,
    NumberQuestion: NumberFormulas,
    CyclicQuestion: CyclicFormulas,
}


def formulas_of(questions: list[SurveyQuestion], first_row: int) -> list[Formulas[Any]]:
    """Return each question's formulas, for a sheet Coding whose lines follow one another from `first_row`."""
    formulas = []
    for question in questions:
        formulas.append(FORMULAS[type(question)](question, first_row))
        first_row += len(formulas[-1].lines)
    return formulas


def _tidied(cell: str) -> str:
    """Return the formula for a cell's text in lower case, with single spaces and none at the ends."""
    return f'LOWER(TRIM(SUBSTITUTE({cell},"{NO_BREAK_SPACE}"," ")))'


def _number(number: float) -> str:
    return f"{number:.15G}"


def _text(text: str) -> str:
    return '"{}"'.format(text.replace('"', '""'))


def _as_typed(answer: str) -> str | float:
    """Return a plain number as one, so that it matches whatever the reader's decimal mark is.

    >>> _as_typed("2.5"), _as_typed("007"), _as_typed("+1"), _as_typed("inf")
    (2.5, '007', '+1', 'inf')
    """
    number = float(pd.to_numeric(answer, errors="coerce"))
    return number if np.isfinite(number) and f"{number:.15g}" == answer and "e" not in answer else answer


def _listed(answers: list[str]) -> str:
    """Name the answers briefly.

    >>> _listed(["1", "2", "3"]), _listed(["1", "3", "5"])
    ('1 to 3', '1 · 3 · 5')
    """
    if len(answers) > 2 and answers[0].isdecimal():
        first = int(answers[0])
        if answers == list(map(str, range(first, first + len(answers)))):
            return f"{first} to {answers[-1]}"
    shown = " · ".join(answers[:MAX_SHOWN_ANSWERS])
    return shown if len(answers) <= MAX_SHOWN_ANSWERS else f"{shown} · and {len(answers) - MAX_SHOWN_ANSWERS} more"
