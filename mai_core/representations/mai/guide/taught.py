"""A person as MAI's third instructor: examples reshape the guide, whose orders the network then learns."""

import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from mai_core.data.encoding.schema import Rows, Schema
from mai_core.data.estimator import TableEstimator, encode_rows
from mai_core.data.examples import Lesson, examples_from
from mai_core.representations.mai.filling import Filler
from mai_core.representations.mai.guide.parts import GuideRows
from mai_core.representations.teacher import learn, rows_to_learn_from


def examples_first(model: TableEstimator, X: Any, examples: Iterable[Any]) -> tuple[Rows, np.ndarray]:
    """Return the rows to train on, led by the examples, and the examples' groups."""
    every = encode_rows(model, X)
    cells = pd.DataFrame(np.hstack([every.values, every.codes]))
    lesson = Lesson.of(examples_from(examples, len(every)), cells, np.arange(len(every)))
    for note in lesson.notes:
        warnings.warn(note, stacklevel=5)  # the caller of `MAI.fit`
    rows, groups = rows_to_learn_from(np.arange(len(every)), lesson.rows, lesson.groups)
    return every[rows], groups


def taught_guide(schema: Schema, rows: Rows, filler: Filler, guide: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Return the guide as the examples reshape it, scaled again to a mean squared distance of 1."""
    entries = GuideRows(schema, rows, filler).entries
    teacher = learn(schema, entries, guide, groups)
    taught = teacher.drawn_apart(teacher.view(entries, guide))
    return taught / np.sqrt(2 * taught.var(axis=0).sum())
