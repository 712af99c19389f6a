"""The questionnaire of each length, and how often it gives held-out rows their segment."""

from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold

from mai_core.base.errors import InputError, count
from mai_core.base.progress import Progress, silent
from mai_core.base.sampling import sample_rows
from mai_core.clustering.base import NOISE
from mai_core.explain.kinds.base import MIN_CELL_ROWS
from mai_core.explain.wording import percent
from mai_core.export.typing_tool.candidates import Candidates
from mai_core.export.typing_tool.scores import Questionnaire, growing_questionnaires, term_positions
from mai_core.pipeline.segmentation import Segmentation

CURVE_QUESTIONS = 20  # unless more are asked for
MAX_QUESTIONS = 50
FOLDS = 5
MIN_ROWS = 4 * MIN_CELL_ROWS
MAX_CELLS = 4_000_000  # of encoded answers; a wider table gives fewer of its rows,
MIN_SAMPLED_ROWS = 2_000  # but no fewer than these
QUESTION_COST = 0.015  # the accuracy that a question must add, on average, to be suggested
CHANCE_ERRORS = 2  # standard errors by which the accuracy must beat guessing
POOR_ACCURACY = 0.5  # of a segment


@dataclass(frozen=True, eq=False)
class TypingCurve:
    """Position 0 of each list and array is about one question."""

    questionnaires: list[Questionnaire]
    by_segment: np.ndarray  # number of questions × segment: the share of its held-out rows that are given it
    shares: np.ndarray  # each segment's, of all the rows; noise and clusters of a few rows are the rest
    rows: int
    is_weighted: bool
    available: int  # questions

    @property
    def segments(self) -> list[int]:
        return self.questionnaires[0].segments.tolist()

    @property
    def accuracies(self) -> np.ndarray:
        """The share of all held-out rows that are given their cluster."""
        return np.minimum(self.by_segment @ self.shares, 1)

    @property
    def baseline(self) -> float:
        """The accuracy of always guessing the largest segment."""
        return float(self.shares.max())

    @property
    def suggested(self) -> int:
        """The number of questions beyond which more do not pay for themselves."""
        lengths = np.arange(1, len(self.questionnaires) + 1)
        return int(lengths[(self.accuracies - QUESTION_COST * lengths).argmax()])

    def table(self) -> pd.DataFrame:
        """Tabulate the question that each length adds, its accuracy, and that of each segment under its number."""
        added = [questionnaire.columns[-1] for questionnaire in self.questionnaires]
        index = pd.RangeIndex(1, len(added) + 1, name="questions")
        overall = pd.DataFrame({"added": added, "accuracy": self.accuracies}, index)
        return overall.join(pd.DataFrame(self.by_segment, index, self.segments))

    def words(self, questions: int) -> str:
        """Say how accurate this many questions are, beside guessing."""
        weighted = ", by the survey weight" if self.is_weighted else ""
        return (
            f"{count(questions, 'question')} {'gives' if questions == 1 else 'give'} "
            f"{percent(self.accuracies[questions - 1])} of held-out rows their segment{weighted}. "
            f"Always guessing the largest segment gives {percent(self.baseline)}."
        )

    def cautions(self, questions: int) -> list[str]:
        """Return a sentence on each way in which this many questions fall short."""
        cautions = []
        error = np.sqrt(self.baseline * (1 - self.baseline) / self.rows)
        accuracies = zip(self.segments, self.by_segment[questions - 1], strict=True)
        if self.accuracies[questions - 1] <= self.baseline + CHANCE_ERRORS * error:
            cautions.append("These questions do no better than guessing, so do not place anyone by them.")
        elif poor := [str(segment) for segment, accuracy in accuracies if accuracy < POOR_ACCURACY]:
            which = f"segment {poor[0]}" if len(poor) == 1 else f"segments {', '.join(poor)}"
            cautions.append(f"Most rows of {which} are given another segment.")
        if (rest := round(1 - self.shares.sum(), 9)) > 0:
            cautions.append(
                f"{percent(rest)} of the rows are noise, or in a cluster of under {MIN_CELL_ROWS} rows. The tool "
                "places everyone in a larger segment, so those rows count as wrong."
            )
        return cautions


def typing_curve(segmentation: Segmentation, progress: Progress = silent, length: int = CURVE_QUESTIONS) -> TypingCurve:
    """Fit the questionnaires of up to `length` questions. Each fold chooses its own questions."""
    dataset = segmentation.dataset
    rows = _sampled_rows(segmentation)
    labels = segmentation.labels[rows]
    weights = np.ones(len(rows)) if dataset.row_weights is None else dataset.row_weights[rows]
    clusters, sizes = np.unique(labels, return_counts=True)
    segments = clusters[(clusters != NOISE) & (sizes >= MIN_CELL_ROWS)]
    usable = np.flatnonzero(np.isin(labels, segments))
    if len(segments) < 2 or len(usable) < MIN_ROWS:
        raise InputError(
            f"A typing tool needs at least two segments of {MIN_CELL_ROWS} rows or more, and {MIN_ROWS} rows in all. "
            "Choose another number of clusters, or use more rows."
        )

    progress(0, "Reading the answers")
    candidates = Candidates(dataset, dataset.kept[rows[usable]])
    questions = candidates.questions()
    if not questions:
        raise InputError(
            "No clustered column can be a question of a typing tool. It needs ratings, numbers or categories whose "
            "answers vary, and free text is none. Cluster such a column too, or assign new rows with the project."
        )
    terms = np.hstack([question.terms(candidates.as_read[question.name]) for question in questions])
    positions = term_positions(questions)
    length = min(length, len(questions))
    total_weight = weights.sum()
    labels = labels[usable]
    weights = weights[usable]

    is_right = np.zeros((length, len(labels)), dtype=bool)
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(labels, labels)
    for fold, (seen, held_out) in enumerate(folds):
        growing = growing_questionnaires(questions, terms[seen], labels[seen], weights[seen])
        for at, questionnaire in enumerate(islice(growing, length)):
            progress((fold + at / length) / (FOLDS + 1), "Choosing the questions")
            asked = np.concatenate([positions[question] for question in questionnaire.questions])
            is_right[at, held_out] = questionnaire.place(terms[np.ix_(held_out, asked)]) == labels[held_out]

    weight_in_segment = (labels[:, None] == segments) * weights[:, None]
    return TypingCurve(
        questionnaires=list(islice(growing_questionnaires(questions, terms, labels, weights), length)),
        by_segment=np.minimum(is_right @ weight_in_segment / weight_in_segment.sum(axis=0), 1),
        shares=weight_in_segment.sum(axis=0) / total_weight,
        rows=len(rows),
        is_weighted=dataset.row_weights is not None,
        available=len(questions),
    )


def _sampled_rows(segmentation: Segmentation) -> np.ndarray:
    """Return the kept rows to learn from. One with no survey weight stands for nobody."""
    dataset = segmentation.dataset
    rows = dataset.features.sample
    if dataset.row_weights is not None:
        rows = rows[dataset.row_weights[rows] > 0]
    width = segmentation.embedding.model.schema_.width
    return rows[sample_rows(len(rows), max(MAX_CELLS // width, MIN_SAMPLED_ROWS))]
