"""The sorts of question that a typing tool asks. Each turns an answer into the terms that the scores multiply."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mai_core.data.columns.specs import ColumnSpec
from mai_core.data.levels import to_levels
from mai_core.data.numbers import to_numbers
from mai_core.reading.table import ColumnFormat
from mai_core.reading.values.columns import as_text, without_codes
from mai_core.reading.values.missing import spelling_key
from mai_core.reading.values.ticks import has_option


@dataclass(frozen=True, eq=False, kw_only=True)
class SurveyQuestion(ABC):
    """One column of the file. Its methods take the column as it was read, before any repair."""

    name: str
    title: str
    written: ColumnFormat
    spec: ColumnSpec
    missing_codes: tuple[str, ...] = ()  # those that were taken as missing unasked
    stand_ins: tuple[float, ...] = ()  # each term's value where the answer is missing

    @property
    def term_titles(self) -> list[str]:
        """What each term is."""
        return ["The answer's code"]

    @abstractmethod
    def terms(self, cells: pd.Series) -> np.ndarray:
        """Return an array of shape (rows, terms), with NaN where the answer is missing or not allowed."""

    def unusual(self, cells: pd.Series) -> dict[str, np.ndarray]:
        """Mark the rows that deserve a flag, by what is unusual in them."""
        return {}

    def repaired(self, cells: pd.Series) -> pd.Series:
        """Apply the merges and the missing-value codes."""
        cells = self.spec.repaired(cells)
        return without_codes(cells, self.missing_codes) if self.missing_codes else cells


@dataclass(frozen=True, eq=False, kw_only=True)
class CodedQuestion(SurveyQuestion):
    """A rating, a question with two answers or a tick box. Its one term is the answer's code."""

    codes: dict[str, float]  # of the answers that are offered
    other_codes: dict[str, float]  # of further ways to write them; NaN for those that count as missing

    @property
    def is_tick_box(self) -> bool:
        return self.written.kind == "tick"

    def terms(self, cells: pd.Series) -> np.ndarray:
        return self._looked_up(cells)[0][:, None]

    def unusual(self, cells: pd.Series) -> dict[str, np.ndarray]:
        return {"unlisted answer": self._looked_up(cells)[1]}

    def _looked_up(self, cells: pd.Series) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's code, and whether its answer is unlisted."""
        positions, levels = to_levels(self.repaired(cells))
        by_key = {spelling_key(answer): code for answer, code in (self.other_codes | self.codes).items()}
        keys = list(map(spelling_key, levels))
        # A missing value's position, −1, picks the last.
        codes = np.array([*(by_key.get(key, np.nan) for key in keys), np.nan])
        is_unlisted = np.array([*(key not in by_key for key in keys), False])
        return codes[positions], is_unlisted[positions]


@dataclass(frozen=True, eq=False, kw_only=True)
class CategoryQuestion(CodedQuestion):
    """Answers with no order, coded from 1. Each has a term, which is 1 if it was given and else 0."""

    @property
    def term_titles(self) -> list[str]:
        return [f"1 if “{answer}”, else 0" for answer in self.codes]

    def terms(self, cells: pd.Series) -> np.ndarray:
        codes = super().terms(cells)
        return np.where(np.isnan(codes), np.nan, codes == list(self.codes.values()))


@dataclass(frozen=True, eq=False, kw_only=True)
class TickAllQuestion(SurveyQuestion):
    """Ticked options that are joined in one cell. Each has a term, and an empty cell ticks none."""

    joiner: str
    options: tuple[str, ...]

    @property
    def term_titles(self) -> list[str]:
        return [f"1 if “{option}” is ticked, else 0" for option in self.options]

    def terms(self, cells: pd.Series) -> np.ndarray:
        return np.column_stack(has_option(as_text(cells), self.joiner, self.options)).astype(float)


@dataclass(frozen=True, eq=False, kw_only=True)
class NumberQuestion(SurveyQuestion):
    """An amount, a date or a duration, which is held within `bounds`."""

    bounds: tuple[float, float]
    usual: tuple[float, float]  # wider than the bounds; a value outside is flagged
    named_codes: tuple[str, ...]  # the missing-value codes that others may be told
    is_logged: bool = False

    @property
    def term_titles(self) -> list[str]:
        return ["ln(1 + its value)" if self.is_logged else "Its value"]

    def terms(self, cells: pd.Series) -> np.ndarray:
        values = np.clip(to_numbers(self.repaired(cells)), *self.bounds)[:, None]
        return np.log1p(values) if self.is_logged else values

    def unusual(self, cells: pd.Series) -> dict[str, np.ndarray]:
        values = to_numbers(self.repaired(cells))
        low, high = self.usual
        return {"out-of-range value": (values < low) | (values > high)}


@dataclass(frozen=True, eq=False, kw_only=True)
class CyclicQuestion(SurveyQuestion):
    """A number that wraps around. Its two terms place it on a circle."""

    period: float
    named_codes: tuple[str, ...]

    @property
    def term_titles(self) -> list[str]:
        return [f"{function}(2π × its value / {self.period:.12g})" for function in ("sin", "cos")]

    def terms(self, cells: pd.Series) -> np.ndarray:
        angles = 2 * np.pi * to_numbers(self.repaired(cells)) / self.period
        return np.column_stack([np.sin(angles), np.cos(angles)])
