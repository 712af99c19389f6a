"""The clustered columns as questions that name no rare answer and no one person's value."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import skew

from mai_core.data.columns.specs import ColumnSpec, clustered_specs
from mai_core.data.dataset import Dataset
from mai_core.data.levels import to_levels
from mai_core.data.numbers import to_numbers
from mai_core.explain.kinds.base import MIN_CELL_ROWS
from mai_core.export.disclosure.columns import private_columns
from mai_core.export.disclosure.schema import rare_levels, top_coded
from mai_core.export.typing_tool.questions import (
    CategoryQuestion,
    CodedQuestion,
    CyclicQuestion,
    NumberQuestion,
    SurveyQuestion,
    TickAllQuestion,
)
from mai_core.reading.values.columns import as_text, without_codes
from mai_core.reading.values.missing import spelling_key
from mai_core.reading.values.missing_codes import CODE

MAX_ANSWERS = 50  # of a category; the commonest are kept
MIN_LOGGED_SKEW = 1.0
OTHER_TICKS = {"x": 1.0, "1": 1.0, "true": 1.0, "0": 0.0, "false": 0.0}


class Candidates:
    """The questions that a dataset offers, judged on `rows`, which are positions in its source."""

    def __init__(self, dataset: Dataset, rows: np.ndarray) -> None:
        self._dataset = dataset
        self._rows = rows
        self._formats = dataset.source.formats
        self.as_read = dataset.source.frame.iloc[rows]
        private = private_columns(dataset)
        self._specs = {name: spec for name, spec in clustered_specs(dataset.specs).items() if name not in private}
        # A scale that several questions share is theirs together, so one of its levels tells nothing of a single one.
        on_scale = defaultdict(list)
        for name, spec in self._specs.items():
            if spec.kind == "ordered":
                on_scale[spec.order].append(dataset.repaired[name])
        self._rare_levels = {order: rare_levels(columns) for order, columns in on_scale.items()}

    def questions(self) -> list[SurveyQuestion]:
        """Return those whose answers vary, each with its stand-ins."""
        questions = []
        for question in self._all():
            terms = question.terms(self.as_read[question.name])
            answered = terms[~np.isnan(terms[:, 0])]
            if len(answered) >= 2 * MIN_CELL_ROWS and np.ptp(answered, axis=0).any():
                is_ticked = isinstance(question, TickAllQuestion) or question.written.kind == "tick"
                stand_ins = [0.0 if is_ticked else _rough_mean(term) for term in answered.T]
                questions.append(replace(question, stand_ins=tuple(stand_ins)))
        return questions

    def _all(self) -> Iterator[SurveyQuestion]:
        options = defaultdict(list)  # by their column of joined answers
        for name, spec in self._specs.items():
            written = self._formats[name]
            if written.option:
                if (self.as_read[name] == "yes").sum() >= MIN_CELL_ROWS:
                    options[written.source].append(written)
            elif written.kind == "tick":
                yield from self._tick_box(name)
            elif spec.role == "categorical":
                yield from self._choice(name)
            elif spec.role == "continuous":
                yield from self._number(name)
            elif spec.role == "cyclic" and spec.parameter:
                yield CyclicQuestion(**self._fields(name), period=spec.parameter, named_codes=self._named_codes(name))
        for source, formats in options.items():
            listed = tuple(written.option for written in formats)
            yield TickAllQuestion(**self._fields(source), joiner=formats[0].joiner, options=listed)

    def _fields(self, name: str) -> dict[str, Any]:
        """Return the fields that every sort of question has."""
        dataset = self._dataset
        written = self._formats[name]
        if written.unit == "%" and dataset.source.cells[name].dtype.kind == "f":
            written = replace(written, unit="percent")  # a log's shares have no sign, so a spreadsheet holds 45 as 45
        return {
            "name": name,
            "title": dataset.titles[name],
            "written": written,
            "spec": dataset.specs[name],
            "missing_codes": tuple(dataset.missing_codes.get(name, ())),
        }

    def _tick_box(self, name: str) -> Iterator[SurveyQuestion]:
        is_ticked = (self.as_read[name] == "yes").to_numpy()
        if min(is_ticked.sum(), (~is_ticked).sum()) < MIN_CELL_ROWS:
            return
        codes = {"no": 0.0, "yes": 1.0}
        marks = _common(_answer_counts(as_text(self._dataset.source.cells[name].iloc[self._rows[is_ticked]])))
        fields = self._fields(name)
        fields["spec"] = ColumnSpec("categorical")  # a merge would only rename yes and no
        yield CodedQuestion(
            **fields, codes=codes, other_codes=_new_answers(dict.fromkeys(marks, 1.0) | OTHER_TICKS, codes)
        )

    def _choice(self, name: str) -> Iterator[SurveyQuestion]:
        spec = self._specs[name]
        counts = _answer_counts(self._dataset.repaired[name].iloc[self._rows])
        common = _common(counts)
        if spec.order:
            rare = self._rare_levels[spec.order]
            codes = {level: code for level, code in _scale_codes(spec.order).items() if spelling_key(level) not in rare}
        else:
            commonest = set(sorted(common, key=counts.__getitem__, reverse=True)[:MAX_ANSWERS])
            common = [answer for answer in common if answer in commonest]
            first_code = 0 if len(common) == 2 else 1
            codes = {answer: float(code) for code, answer in enumerate(common, start=first_code)}
        if len(codes) < 2:
            return

        # Answers that are off the scale count as missing, and merged ones as what they became.
        others = dict.fromkeys([*common, *self._named_codes(name)], np.nan)
        if spec.merges:
            by_key = {spelling_key(answer): code for answer, code in codes.items()}
            new_keys = {spelling_key(old): spelling_key(new) for old, new in spec.merges}
            for old in _common(_answer_counts(self.as_read[name])):
                if spelling_key(old) in new_keys and old not in others:
                    others[old] = by_key.get(new_keys[spelling_key(old)], np.nan)
        sort = CodedQuestion if spec.order or len(codes) == 2 else CategoryQuestion
        yield sort(**self._fields(name), codes=codes, other_codes=_new_answers(others, codes))

    def _number(self, name: str) -> Iterator[SurveyQuestion]:
        values = to_numbers(self._dataset.repaired[name].iloc[self._rows])
        values = values[~np.isnan(values)]
        if len(values) < 2 * MIN_CELL_ROWS:
            return
        coded, low, high = top_coded(values)
        if not np.ptp(coded):
            return
        may_log = self._specs[name].logarithm and self._formats[name].kind != "date" and coded.min() >= 0
        yield NumberQuestion(
            **self._fields(name),
            bounds=(_tidied(coded.min()), _tidied(coded.max())),
            usual=(_tidied(low), _tidied(high)),
            named_codes=self._named_codes(name),
            is_logged=bool(may_log and _has_long_tail(coded)),
        )

    def _named_codes(self, name: str) -> tuple[str, ...]:
        """Return the column's missing-value codes, but for any that is just what a few people answered."""
        cells = self._dataset.source.frame[name]
        given = [*self._specs[name].gap_codes, *self._dataset.missing_codes.get(name, ())]
        named = [
            code
            for code in given
            if CODE.fullmatch(code) or not 0 < cells.count() - without_codes(cells, [code]).count() < MIN_CELL_ROWS
        ]
        return tuple(dict.fromkeys([*self._formats[name].gap_codes, *named]))


def _answer_counts(cells: pd.Series) -> dict[str, int]:
    positions, levels = to_levels(cells)
    return dict(zip(levels, np.bincount(positions[positions >= 0], minlength=len(levels)).tolist(), strict=True))


def _common(counts: dict[str, int]) -> list[str]:
    return [answer for answer, rows in counts.items() if rows >= MIN_CELL_ROWS]


def _new_answers(codes: dict[str, float], listed: dict[str, float]) -> dict[str, float]:
    """Return the answers that are not `listed` in any spelling, each in one spelling only."""
    seen = set(map(spelling_key, listed))
    new = {}
    for answer, code in codes.items():
        if spelling_key(answer) not in seen:
            seen.add(spelling_key(answer))
            new[answer] = code
    return new


def _scale_codes(order: tuple[str, ...]) -> dict[str, float]:
    """Code a scale by its own numbers if they rise, and else from 1.

    >>> _scale_codes(("0", "1", "5")), _scale_codes(("low", "high"))
    ({'0': 0.0, '1': 1.0, '5': 5.0}, {'low': 1.0, 'high': 2.0})
    """
    numbers = pd.to_numeric(pd.Series(order), errors="coerce").to_numpy(float)
    if not (np.isfinite(numbers).all() and (np.diff(numbers) > 0).all()):
        numbers = np.arange(1.0, len(order) + 1)
    return dict(zip(order, numbers.tolist(), strict=True))


def _has_long_tail(values: np.ndarray) -> bool:
    """Tell whether the values lean far to the right, and their logarithms less than half as far either way."""
    as_given = skew(values)
    return as_given > MIN_LOGGED_SKEW and abs(skew(np.log1p(values))) < as_given / 2


def _tidied(number: float) -> float:
    """Drop the error of floating point from a round number."""
    return float(f"{number:.12g}")


def _rough_mean(values: np.ndarray) -> float:
    """Round the mean to two digits of the standard deviation. An exact one could be set against the report's.

    >>> _rough_mean(np.array([1210.0, 1250.0, 1300.0]))
    1253.0
    """
    spread = values.std()
    return _tidied(round(values.mean(), 1 - int(np.floor(np.log10(spread)))) if spread else values[0])
