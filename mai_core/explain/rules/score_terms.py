"""The numbers that linear scores add up. Each is made from one column, in a way that a database can repeat."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mai_core.explain.kinds.base import MIN_CELL_ROWS, Column, Question
from mai_core.explain.kinds.categorical import CategoricalColumn
from mai_core.explain.kinds.continuous import ContinuousColumn, CutQuestion, cut_text
from mai_core.explain.kinds.levelled import LevelledColumn, LevelQuestion
from mai_core.explain.kinds.ordered import OrderedColumn
from mai_core.explain.kinds.sql_column import SqlColumn
from mai_core.explain.rules.tree import TrainingRows
from mai_core.explain.wording import quote_whole

# An amount's bounds, and the knot at which a skewed one bends, are each the roundest cut between two quantiles.
KNOT_QUANTILES = ((0, 0.01), (0.4, 0.6), (0.99, 1))
MAX_SKEW = 2  # how many times as long one side of the knot may be as the other, in an amount that does not bend
STEPS = 12  # the most cuts of a date or a cycle


class Term(ABC):
    """One number for each row."""

    column: Column

    @abstractmethod
    def values(self, rows: np.ndarray) -> np.ndarray:
        """Return the number of each of these rows. None is missing."""

    @property
    @abstractmethod
    def text(self) -> str:
        """What the number is, in words."""

    @abstractmethod
    def sql(self, column: SqlColumn) -> str:
        """Write the number as an expression of the original cells."""


@dataclass(eq=False)
class ClippedTerm(Term):
    """An amount held between two round cuts, so that no extreme value shows in its weight or sways a score."""

    column: ContinuousColumn
    low: float
    high: float
    missing: float

    def values(self, rows: np.ndarray) -> np.ndarray:
        return np.nan_to_num(self.column.values[rows].clip(self.low, self.high), nan=self.missing)

    @property
    def text(self) -> str:
        low, high = (cut_text(self.column, cut) for cut in (self.low, self.high))
        return f"{quote_whole(self.column.title)}, held between {low} and {high}"

    def sql(self, column: SqlColumn) -> str:
        return column.clipped(self.low, self.high, self.missing)


@dataclass(eq=False)
class AnswerTerm(Term):
    """The points of the first question that a row answers with yes."""

    column: Column
    questions: Sequence[Question]
    points: Sequence[float] = (1,)
    otherwise: float = 0

    def values(self, rows: np.ndarray) -> np.ndarray:
        answers = [question.holds(rows) for question in self.questions]
        return np.select(answers, self.points, self.otherwise).astype(float)

    @property
    def text(self) -> str:
        if len(self.questions) == 1:
            return f"{self.questions[0].text}?"
        return f"The place of {quote_whole(self.column.title)} in its order"

    def sql(self, column: SqlColumn) -> str:
        pairs = zip(self.questions, self.points, strict=True)
        cases = " ".join(f"WHEN {question.sql(column)} THEN {column.number(points)}" for question, points in pairs)
        return f"CASE {cases} ELSE {column.number(self.otherwise)} END"


def terms_of(training: TrainingRows, column: Column, rows: np.ndarray) -> list[Term]:
    """Return the column's terms in which at least five of `rows` differ from the rest."""
    if isinstance(column, CategoricalColumn):
        terms = _level_terms(column)
    elif isinstance(column, OrderedColumn):
        terms = _place_terms(column, rows)
    elif isinstance(column, ContinuousColumn) and not column.style.is_date:
        terms = _amount_terms(column, rows)
    else:
        terms = _cut_terms(training, column, rows)
    return [term for term in terms if _varies(term.values(rows))]


def _varies(values: np.ndarray) -> bool:
    return bool(len(values) - np.unique(values, return_counts=True)[1].max() >= MIN_CELL_ROWS)


def _level_terms(column: LevelledColumn) -> Iterator[Term]:
    """Yield a term for each common level. Of two levels that cover every row, one says it all."""
    levels = np.flatnonzero(column.is_listed).tolist()
    for level in levels[1:] if len(levels) == 2 and column.known.all() else levels:
        yield AnswerTerm(column, [LevelQuestion(column, (level,))])


def _place_terms(column: OrderedColumn, rows: np.ndarray) -> Iterator[Term]:
    """Yield the place in the order. A missing value or a rare level takes the median place."""
    known = rows[column.known[rows]]
    if len(known):
        levels = np.flatnonzero(column.is_listed).tolist()
        questions = [LevelQuestion(column, (level,)) for level in levels]
        yield AnswerTerm(column, questions, levels, float(np.median(column.codes[known])))


def _amount_terms(column: ContinuousColumn, rows: np.ndarray) -> Iterator[Term]:
    """Yield the straight pieces between the knots, and whether there is a value at all."""
    yield AnswerTerm(column, [CutQuestion(column)])
    values = column.values[rows[column.known[rows]]]
    places = column.cuts.places
    if not len(values) or not len(places):
        return
    low, middle, high = (_knot(column, *np.quantile(values, pair)) for pair in KNOT_QUANTILES)
    # No cut lies at or below the least value. It serves as the bound if five rows have it, as many may have 0.
    if np.count_nonzero(values == values.min()) >= MIN_CELL_ROWS:
        low = float(values.min())
    if low == high:
        yield AnswerTerm(column, [CutQuestion(column, low, is_below=False)])
        return
    shorter, longer = sorted([middle - low, high - middle])
    knots = [low, middle, high] if longer > MAX_SKEW * shorter > 0 else [low, high]
    for start, end in pairwise(knots):
        yield ClippedTerm(column, start, end, missing=float(np.clip(middle, start, end)))


def _knot(column: ContinuousColumn, low: float, high: float) -> float:
    """Return the roundest cut between two values, or else the nearest."""
    cuts = column.cuts
    cut = cuts.between(low, high)
    return float(cuts.places[np.abs(cuts.places - (low + high) / 2).argmin()]) if cut is None else cut


def _cut_terms(training: TrainingRows, column: Column, rows: np.ndarray) -> Iterator[Term]:
    """Yield some of the questions that a tree could ask. This serves dates, cycles, texts and any added kind."""
    features = training.features(column, rows)
    for feature in features:
        values = feature.values(rows)
        known = values[~np.isnan(values)]
        if len(np.unique(known)) < 2:
            continue
        shares = np.linspace(0, 1, max(STEPS // len(features), 1) + 2)[1:-1]
        for threshold in np.unique(np.quantile(known[known < known.max()], shares, method="lower")):
            yield AnswerTerm(column, [feature.question(rows, threshold, missing_go_left=True)])
