"""A dataset's columns, each as the kind that describes it."""

from collections.abc import Iterable

import numpy as np

from mai_core.data.columns.outcome import chosen_level
from mai_core.data.dataset import Dataset
from mai_core.data.text.prose import is_prose
from mai_core.explain.kinds.base import Column
from mai_core.explain.kinds.levelled import LevelledColumn
from mai_core.explain.kinds.registry import DESCRIPTIONS
from mai_core.reading.values.missing import spelling_key


def columns_of(dataset: Dataset, names: Iterable[str], rows: np.ndarray) -> list[Column]:
    """Take these rows of the named columns, ready to be described."""
    columns = {name: DESCRIPTIONS[_kind(dataset, name, rows)].of(dataset, name, rows) for name in names}
    for skip in dataset.reshaping.skips:
        if skip.column in columns:
            columns[skip.column].not_asked = skip.skipped(dataset.shaped[[skip.screener, skip.column]].iloc[rows])
    if isinstance(outcome := columns.get(dataset.outcome or ""), LevelledColumn):
        _mark_chosen_level(outcome, dataset)
    return list(columns.values())


def _mark_chosen_level(outcome: LevelledColumn, dataset: Dataset) -> None:
    level = chosen_level(dataset.table.frame[outcome.name], dataset.specs[outcome.name])
    if level is None:
        return
    keys = [spelling_key(each) for each in outcome.levels]
    if spelling_key(level) not in keys:  # a large table's sample has none of it
        outcome.levels = [*outcome.levels, level]
    outcome.chosen = [*keys, spelling_key(level)].index(spelling_key(level))


def _kind(dataset: Dataset, name: str, rows: np.ndarray) -> str:
    """Return the column's kind. The spec of one that is not clustered has none, so its cells decide."""
    spec = dataset.shaped_specs[name]
    if spec.is_used:
        return spec.kind
    if spec.order:
        return "ordered"
    if chosen_level(dataset.table.frame[name], spec) is not None:
        return "categorical"
    cells = dataset.table.frame[name].iloc[rows]
    if spec.role == "describe" and cells.dtype.kind in "fM" and cells.nunique() > 2:
        return "continuous"
    return "text" if is_prose(dataset.table.frame[name]) else "categorical"
