"""`TypingTool`, the public face of a short questionnaire."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from mai_core.base.checks import check_whole
from mai_core.base.errors import InputError, count
from mai_core.base.files import FilePath, atomic_file, check_output
from mai_core.base.progress import Progress, silent
from mai_core.export.typing_tool.curve import MAX_QUESTIONS, TypingCurve, typing_curve
from mai_core.export.typing_tool.placing import place_rows
from mai_core.reading.source import Source
from mai_core.reading.table import Table
from mai_core.result import files
from mai_core.result.stages import Stages


class TypingTool:
    """A few of the questions, and a linear score for each segment, that place a new respondent.

    `Result.typing_tool` makes one. `print` gives its questions and its accuracy.

    Examples
    --------
    >>> from mai_core import cluster
    >>> result = cluster("sample_data/penguins.csv", 3, method="famd", label="species")
    >>> tool = result.typing_tool(3)
    >>> tool.accuracy > 0.9 > tool.baseline
    True
    >>> tool.assign(result.rows()[tool.columns].head(2)).columns.tolist()
    ['cluster', 'cluster_name', 'flags']
    """

    def __init__(
        self, stages: Stages, questions: int | None = None, inputs: Sequence[Path] = (), progress: Progress = silent
    ) -> None:
        if questions is not None:
            check_whole("The number of questions", questions)
        self._stages = stages
        self._inputs = inputs  # the files that it was read from, which the workbook may not replace
        self._asked = questions
        # The many small fits go between numpy's and scipy's BLAS, whose idle threads would fight for the cores.
        with threadpool_limits(1, "blas"):
            self._curve = _curve_reaching(stages, questions or 1, progress)
        self._length = min(questions or self._curve.suggested, self._curve.available)
        self._questionnaire = self._curve.questionnaires[self._length - 1]

    @property
    def columns(self) -> list[str]:
        """The questions, by their names in the file, in the order in which they were chosen."""
        return self._questionnaire.columns

    @property
    def accuracy(self) -> float:
        """The share of held-out rows that it gives their own cluster, by the survey weight if there is one."""
        return float(self._curve.accuracies[self._length - 1])

    @property
    def baseline(self) -> float:
        """The accuracy of always guessing the largest segment."""
        return self._curve.baseline

    @property
    def notes(self) -> list[str]:
        """A sentence on each way in which it falls short."""
        notes = self._curve.cautions(self._length)
        if self._asked and self._asked > self._length:
            notes.insert(0, f"The table has only {count(self._length, 'usable question')}, so the tool asks no more.")
        return notes

    def curve(self) -> pd.DataFrame:
        """The held-out accuracy with each number of questions, which is the index.

        The columns are `added` (the last question), `accuracy`, and each segment's own accuracy under its number.
        """
        return self._curve.table()

    def assign(self, rows: Table | Source) -> pd.DataFrame:
        """The `cluster`, `cluster_name` and `flags` of rows that need hold only these questions.

        A blank counts as an average answer. So does an answer that is not allowed, with a flag and a warning.
        A row with no usable answer gets −1.

        Parameters
        ----------
        rows : DataFrame, path, bytes or file
            Raw rows, which are read and repaired as the clustered ones were. Columns are matched by name.
            A pandas frame's index is kept.
        """
        placed = place_rows(rows.cells if isinstance(rows, Table) else rows, self._questionnaire)
        for note in placed.notes:
            warnings.warn(note, stacklevel=2)
        index = rows.index if isinstance(rows, pd.DataFrame) else None
        return pd.DataFrame(placed.results(self._stages.names), index)

    def to_excel(self, path: FilePath) -> None:
        """Write the workbook that scores respondents by formulas, and lists the coefficients and constants.

        Parameters
        ----------
        path : path
            The .xlsx file.
        """
        check_output(path, ["xlsx"], self._inputs)
        with atomic_file(path) as file:
            file.write(files.typing_file(self._stages, self._curve, self._length))

    def __repr__(self) -> str:
        return f"<TypingTool: {self._curve.words(self._length)}>"

    def __str__(self) -> str:
        return f"{self._curve.words(self._length)} The tool asks: {', '.join(self.columns)}."


def _curve_reaching(stages: Stages, questions: int, progress: Progress) -> TypingCurve:
    """Return the usual curve, or a longer one if that stops short of this many questions."""
    curve = stages.typing_curve.get(progress)
    length = min(questions, curve.available)
    if length > MAX_QUESTIONS:
        raise InputError(
            f"A typing tool asks at most {MAX_QUESTIONS} questions, not {questions:,}. Ask for fewer, or assign new "
            "rows with the project."
        )
    return curve if length <= len(curve.questionnaires) else typing_curve(stages.clusters, progress, length)
