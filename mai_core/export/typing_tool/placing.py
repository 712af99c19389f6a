"""New rows that hold only a questionnaire's answers: read them, place them, and flag what is unusual."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mai_core.base.errors import count, quote
from mai_core.base.progress import Progress, silent
from mai_core.base.sampling import chunks
from mai_core.export.typing_tool.scores import UNPLACED, Questionnaire
from mai_core.pipeline.names import cluster_columns
from mai_core.reading.source import Source, read_source
from mai_core.reading.table import Dialect, Table
from mai_core.scoring.new_rows import add_flag, matched_columns, unreadable

NO_ANSWERS = "no answers"
FEW_ANSWERS = "under half answered"


@dataclass(eq=False)
class PlacedRows:
    """New rows with their segments. An answer that is not allowed counts as missing, and is flagged."""

    table: Table
    labels: np.ndarray
    flags: np.ndarray
    notes: list[str]

    def results(self, names: dict[int, str]) -> dict[str, Any]:
        """Return the columns that are added to the rows."""
        columns = cluster_columns(self.labels, names)
        columns["cluster_name"][self.labels == UNPLACED] = ""
        return columns | {"flags": self.flags}


def place_rows(
    source: Source, questionnaire: Questionnaire, dialect: Dialect = Dialect(), progress: Progress = silent
) -> PlacedRows:
    """Read the rows as the clustered ones were read, and give each its segment."""
    questions = questionnaire.questions
    table = read_source(source, dialect, {question.name: question.written for question in questions}, progress)
    as_read = matched_columns(table.frame, questionnaire.columns, needed_by="the typing tool")
    written = matched_columns(table.cells, questionnaire.columns)
    labels = np.empty(len(as_read), dtype=int)
    answers = np.empty(len(as_read), dtype=int)
    for rows in chunks(len(as_read), len(questionnaire.coefficients)):
        terms = [question.terms(as_read[question.name].iloc[rows]) for question in questions]
        labels[rows] = questionnaire.place(np.hstack(terms))
        answers[rows] = np.sum([~np.isnan(own[:, 0]) for own in terms], axis=0)

    flags = np.full(len(labels), "", dtype=object)
    notes = list(table.notes)
    for question in questions:
        unusual = question.unusual(as_read[question.name])
        if not question.written.gap_codes:  # which reading has made missing too
            unusual["unreadable value"] = unreadable(as_read[question.name], written[question.name])
        for what, is_flagged in unusual.items():
            if flagged := int(is_flagged.sum()):
                add_flag(flags, is_flagged, f"{what} in {question.name}")
                notes.append(f"{quote(question.title)}: flagged {count(flagged, 'row')} with an {what}.")
    has_few = (labels != UNPLACED) & (2 * answers < len(questions))
    if guessed := int(has_few.sum()):
        add_flag(flags, has_few, FEW_ANSWERS)
        notes.append(f"Flagged {count(guessed, 'row')} with under half of the answers, whose segment is a guess.")
    if unplaced := int((labels == UNPLACED).sum()):
        add_flag(flags, labels == UNPLACED, NO_ANSWERS)
        notes.append(f"Gave no segment, but −1, to {count(unplaced, 'row')} with no usable answer.")
    return PlacedRows(table, labels, flags, notes)
