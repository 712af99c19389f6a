"""The typing tool as a workbook that scores respondents by formulas, and lists what a survey platform imports."""

import io
from itertools import count, islice
from typing import Any

from openpyxl import Workbook
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.worksheet import Worksheet

from mai_core.export.shareable import Shareable
from mai_core.export.typing_tool.curve import FOLDS, TypingCurve
from mai_core.export.typing_tool.formulas import CODING_SHEET, Formulas, formulas_of
from mai_core.export.typing_tool.scores import SCORE_DECIMALS, Questionnaire
from mai_core.export.workbook import (
    BOLD,
    HEADING,
    QUIET,
    SHARE_FORMAT,
    add_heading,
    add_note,
    add_row,
    add_sheet,
    put_value,
    solid_fill,
)
from mai_core.figures.style import colour
from mai_core.pipeline.names import cluster_name, cluster_title

RESPONDENTS = 300
# Under a sheet's title, note and heading.
FIRST_ROW = 4
# The sheet Score has each question and its allowed answers above the heading too.
FIRST_RESPONDENT = FIRST_ROW + 2
FIRST_COEFFICIENT_COLUMN = 5
ANSWER_WIDTHS = 13, 26  # the narrowest and the widest
CHARACTERS_PER_ANSWER_WIDTH = 3  # of the words above the column, which wrap

INPUT_FILL = solid_fill("#FFFBEA")
FLAG_FILL = PatternFill("solid", bgColor="F8CBAD")  # a conditional format takes the background colour
FLAG_FONT = Font("Calibri", 11, color="B3261E")
LINE = Side("thin", color="DDE2E8")
BOXED = Border(LINE, LINE, LINE, LINE)
LEFT = Alignment(horizontal="left", vertical="top", wrap_text=True, indent=1)
UNWRAPPED_LEFT = Alignment(horizontal="left", indent=1)

HOW_TO_SCORE = (
    "Type or paste (as values) one respondent a row in the yellow cells. The highest score gives the segment. "
    "A blank counts as an average answer. An answer that is not allowed turns red and counts as blank, and a number "
    "far outside its range turns red and counts as the nearest end of it."
)
HOW_TO_IMPORT = (
    "A segment's score is its constant, plus each term times its coefficient. The highest score gives the segment. "
    "The sheet Coding turns answers into codes and values. Where a question is blank, each of its terms takes the "
    "value under If blank."
)
ABOUT_CODING = (
    "Case and spare spaces do not matter. An answer that fewer than five people gave is not listed: give a listed "
    "one, or leave it blank."
)


def typing_workbook(view: Shareable, curve: TypingCurve, questions: int) -> bytes:
    """Write the sheets Score, Coefficients, Coding and Accuracy, and return the .xlsx file."""
    questionnaire = curve.questionnaires[questions - 1]
    formulas = formulas_of(questionnaire.questions, FIRST_ROW)
    book = Workbook()
    book.remove(book.active)
    _ScoreSheet(book, questionnaire, formulas, view.names).fill()
    _add_coefficients(book, questionnaire, view.names)
    _add_coding(book, formulas)
    _add_accuracy(book, curve, questions, view)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


class _ScoreSheet:
    """An ID and the answers, then the results, and last the hidden columns in which the terms are worked out."""

    def __init__(
        self, book: Workbook, questionnaire: Questionnaire, formulas: list[Formulas[Any]], names: dict[int, str]
    ) -> None:
        self._formulas = formulas
        self._segments = questionnaire.segments.tolist()
        self._names = names

        letters = map(get_column_letter, count(1))
        self._id = next(letters)
        self._answers = list(islice(letters, len(formulas)))
        self._segment, self._name, self._check = islice(letters, 3)
        self._scores = list(islice(letters, len(self._segments)))
        self._values = list(islice(letters, len(formulas)))
        self._flags = list(islice(letters, len(formulas)))
        self._terms = [list(islice(letters, len(each.question.stand_ins))) for each in formulas]
        self._is_used, self._is_scored = islice(letters, 2)

        widths = [10, *map(_answer_width, formulas), 11, 36, 26, *[10] * len(self._segments)]
        self._sheet = add_sheet(book, "Score", "Typing tool", widths)

    def fill(self) -> None:
        sheet = self._sheet
        self._add_headings()
        rows = range(FIRST_RESPONDENT, FIRST_RESPONDENT + RESPONDENTS)
        for row in rows:
            self._add_respondent(row)

        for each, answer, flag in zip(self._formulas, self._answers, self._flags, strict=True):
            cells = f"{answer}{rows[0]}:{answer}{rows[-1]}"
            sheet.conditional_formatting.add(cells, FormulaRule([f"${flag}{rows[0]}"], fill=FLAG_FILL))
            if each.offered:
                sheet.add_data_validation(DataValidation("list", each.offered, allow_blank=True, sqref=cells))
        sheet.column_dimensions.group(self._values[0], self._is_scored, hidden=True)
        sheet.freeze_panes = f"{self._answers[0]}{rows[0]}"
        sheet.print_area = f"A1:{self._scores[-1]}{rows[-1]}"
        sheet.print_title_rows = f"{rows[0] - 1}:{rows[0] - 1}"

    def _add_headings(self) -> None:
        sheet = self._sheet
        questions = [each.question for each in self._formulas]
        add_note(sheet, HOW_TO_SCORE)
        for cell in add_row(sheet, ["Question", *(question.title for question in questions)]):
            cell.font = BOLD
        for cell in add_row(sheet, ["Allowed", *(each.allowed for each in self._formulas)]):
            cell.font = QUIET
        titles = ["ID", *(question.name for question in questions), "Segment", "Name", "Check"]
        scores = [f"Score {segment}" for segment in self._segments]
        add_heading(sheet, titles + scores, right_aligned=range(len(titles), len(titles) + len(scores)))

        working = {self._is_used: "Is filled in", self._is_scored: "Has an answer"}
        for question, value, flag, terms in zip(questions, self._values, self._flags, self._terms, strict=True):
            working |= {value: f"{question.name}: read as", flag: f"{question.name}: is flagged"}
            working |= {at: f"{question.name}: {title}" for at, title in zip(terms, question.term_titles, strict=True)}
        for column, title in working.items():
            put_value(sheet[f"{column}{FIRST_RESPONDENT - 1}"], title).font = QUIET

    def _add_respondent(self, row: int) -> None:
        sheet = self._sheet
        formats = ["@", *(each.cell_format for each in self._formulas)]
        for column, cell_format in zip([self._id, *self._answers], formats, strict=True):
            cell = sheet[f"{column}{row}"]
            cell.number_format = cell_format
            cell.fill = INPUT_FILL
            cell.border = BOXED
            cell.alignment = UNWRAPPED_LEFT
        for column, formula in (self._working(row) | self._results(row)).items():
            sheet[f"{column}{row}"] = f"={formula}"
        for column, font in ((self._segment, BOLD), (self._name, BOLD), (self._check, FLAG_FONT)):
            sheet[f"{column}{row}"].font = font
            sheet[f"{column}{row}"].alignment = LEFT
        for column in self._scores:
            sheet[f"{column}{row}"].number_format = "0.00"
            sheet[f"{column}{row}"].font = QUIET

    def _working(self, row: int) -> dict[str, str]:
        """Return the hidden columns' formulas, by column."""
        formulas = {}
        for each, answer, value, flag, terms in zip(
            self._formulas, self._answers, self._values, self._flags, self._terms, strict=True
        ):
            formulas[value] = each.value(f"{answer}{row}")
            formulas |= zip(terms, each.terms(f"{value}{row}"), strict=True)
            formulas[flag] = each.flag(f"{value}{row}", [f"{term}{row}" for term in terms])
        formulas[self._is_used] = f"COUNTA({self._id}{row}:{self._answers[-1]}{row})>0"
        if any(each.blank_is_answer for each in self._formulas):
            formulas[self._is_scored] = f"{self._is_used}{row}"
        else:
            formulas[self._is_scored] = f"COUNT({self._values[0]}{row}:{self._values[-1]}{row})>0"
        return formulas

    def _results(self, row: int) -> dict[str, str]:
        """Return the formulas of the scores, the segment, its name and the check, by column."""
        terms = f"{self._terms[0][0]}{row}:{self._terms[-1][-1]}{row}"
        last_term = FIRST_ROW + sum(map(len, self._terms)) - 1
        results = {}
        for at, score in enumerate(self._scores):
            column = get_column_letter(FIRST_COEFFICIENT_COLUMN + at)
            products = f"SUMPRODUCT(MMULT({terms},Coefficients!${column}${FIRST_ROW}:${column}${last_term}))"
            results[score] = f"ROUND({products}+Coefficients!${column}${last_term + 1},{SCORE_DECIMALS})"

        scores = f"{self._scores[0]}{row}:{self._scores[-1]}{row}"
        last_segment = FIRST_ROW + len(self._segments) - 1
        for result, column in ((self._segment, "A"), (self._name, "B")):
            listed = f"Accuracy!${column}${FIRST_ROW}:${column}${last_segment}"
            results[result] = f"INDEX({listed},MATCH(MAX({scores}),{scores},0))"
        results = {column: f'IF({self._is_scored}{row},{formula},"")' for column, formula in results.items()}

        flagged = "&".join(
            f'IF({flag}{row},"Check "&{answer}${FIRST_RESPONDENT - 1}&". ","")'
            for answer, flag in zip(self._answers, self._flags, strict=True)
        )
        unscored = f'IF(AND({self._is_used}{row},NOT({self._is_scored}{row})),"No usable answer.","")'
        has_few = f"AND({self._is_scored}{row},2*({self._answered(row)})<{len(self._formulas)})"
        guessed = f'IF({has_few},"Under half answered.","")'
        return results | {self._check: f"TRIM({flagged}&{unscored}&{guessed})"}

    def _answered(self, row: int) -> str:
        """Return the formula that counts a row's usable answers."""
        pairs = zip(self._formulas, self._values, strict=True)
        return "+".join("1" if each.blank_is_answer else f"COUNT({value}{row})" for each, value in pairs)


def _answer_width(formulas: Formulas[Any]) -> int:
    narrowest, widest = ANSWER_WIDTHS
    question = formulas.question
    wrapped = max(len(formulas.allowed), len(question.title)) // CHARACTERS_PER_ANSWER_WIDTH
    return min(max(narrowest, wrapped + 4, len(question.name) + 4), widest)


def _add_coefficients(book: Workbook, questionnaire: Questionnaire, names: dict[int, str]) -> None:
    """Add the sheet with a row for each term and a column for each segment, and the constants last."""
    titles = [cluster_title(segment, names) for segment in questionnaire.segments.tolist()]
    widths = [20, 32, 28, 10] + [24] * len(titles)
    sheet = add_sheet(book, "Coefficients", "Coefficients and constants", widths)
    add_note(sheet, HOW_TO_IMPORT)
    add_heading(sheet, ["Column", "Question", "Term", "If blank", *titles], right_aligned=range(3, len(widths)))
    coefficients = iter(questionnaire.coefficients.tolist())
    for question in questionnaire.questions:
        for at, (term, if_blank) in enumerate(zip(question.term_titles, question.stand_ins, strict=True)):
            add_row(sheet, [question.name, question.title, term, if_blank, *next(coefficients)], ruled=not at)
    for cell in add_row(sheet, ["Constant", None, None, None, *questionnaire.constants.tolist()], ruled=True):
        cell.font = BOLD
    sheet.freeze_panes = f"B{FIRST_ROW}"


def _add_coding(book: Workbook, formulas: list[Formulas[Any]]) -> None:
    """Add the sheet in which the formulas look answers up."""
    sheet = add_sheet(book, CODING_SHEET, "How answers are coded", [28, 48, 42])
    add_note(sheet, ABOUT_CODING)
    add_heading(sheet, ["Column", "Answer", "Counts as"])
    for each in formulas:
        for at, line in enumerate(each.lines):
            for cell in add_row(sheet, [each.question.name, *line], ruled=not at)[1:]:
                cell.alignment = LEFT
    sheet.freeze_panes = f"A{FIRST_ROW}"


def _add_accuracy(book: Workbook, curve: TypingCurve, questions: int, view: Shareable) -> None:
    """Add the sheet with each segment's accuracy, in whole percentages. The formulas take the names from here."""
    sheet = add_sheet(book, "Accuracy", f"How well it finds the segments of {view.dataset.name}", [12, 50, 16, 20])
    add_note(sheet, " ".join([curve.words(questions), *curve.cautions(questions)]))
    share_title = "Weighted share" if curve.is_weighted else "Share"
    add_heading(sheet, ["Segment", "Name", share_title, "Placed correctly"], right_aligned=[2, 3])
    for segment, share, accuracy in zip(curve.segments, curve.shares, curve.by_segment[questions - 1], strict=True):
        number_cell = _add_shares(sheet, [segment, cluster_name(segment, view.names)], share, accuracy)
        number_cell.fill = solid_fill(colour(segment))
        number_cell.font = HEADING
        number_cell.alignment = Alignment(horizontal="center", vertical="top")
    _add_shares(sheet, [None, "All rows"], 1, curve.accuracies[questions - 1])
    add_note(
        sheet,
        "The scores are those of a multinomial logistic regression, and the questions were added one at a time. "
        f"The accuracy is cross-validated on {curve.rows:,} rows in {FOLDS} folds, each of which chose its own "
        "questions. It is agreement with the segments, and does not show that they are real.",
    )


def _add_shares(sheet: Worksheet, titles: list[Any], share: float, accuracy: float) -> Any:
    """Append a row that ends in two shares, and return its first cell."""
    cells = add_row(sheet, [*titles, round(float(share), 2), round(float(accuracy), 2)], ruled=True)
    for cell in cells[len(titles) :]:
        cell.number_format = SHARE_FORMAT
    return cells[0]
