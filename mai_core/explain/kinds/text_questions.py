"""How a tree asks about text: whether it mentions a word, or has a code of some family."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from mai_core.explain.kinds.mentions import separators
from mai_core.explain.kinds.questionnaire import Feature, Question, SqlColumn, quote_whole

if TYPE_CHECKING:
    from mai_core.explain.kinds.text import TextColumn


@dataclass(eq=False)
class MentionQuestion(Question):
    """Asks whether a cell mentions a term."""

    column: TextColumn
    term: str

    def holds(self, rows: np.ndarray) -> np.ndarray:
        return self.column.mentions.rows_with(self.term)[rows]

    @property
    def text(self) -> str:
        return f"{self.subject} {self.column.verb} {quote_whole(self.column.mentions.shown(self.term))}"

    def sql(self, column: SqlColumn) -> str:
        return column.mentions(self.term, separators(self.column.mentions.are_codes))


@dataclass(eq=False)
class MentionFeature(Feature):
    """1 for a row that mentions a term, and 0 for any other."""

    column: TextColumn
    term: str

    def values(self, rows: np.ndarray) -> np.ndarray:
        return self.column.mentions.rows_with(self.term)[rows].astype(np.float32)

    def question(self, rows: np.ndarray, threshold: float, gaps_go_left: bool) -> Question:
        return MentionQuestion(self.column, self.term)
