"""Which new rows meet the conditions that the clustered rows had to meet."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mai_core.base.errors import InputError, count, quote, quote_some
from mai_core.data.conditions import Condition
from mai_core.pipeline.model import Model
from mai_core.reading.values.columns import as_text

OUTSIDE_FLAG = "outside the filter"


@dataclass(eq=False)
class Filtered:
    """A row filter's effect on a batch."""

    is_kept: np.ndarray
    is_complete: bool  # whether every condition could be applied
    notes: list[str]


def filtered(frame: pd.DataFrame, model: Model) -> Filtered:
    """Apply each condition whose column the repaired rows have, and note any other."""
    conditions = model.row_filter.conditions
    is_kept = np.ones(len(frame), dtype=bool)
    applied = []
    notes = []
    for condition in conditions:
        unapplied = f"so the filter {quote(condition)} was not applied, and rows outside it count in sizes and drift."
        if condition.column not in frame:
            notes.append(f"The new rows lack {quote(condition.column)}, {unapplied} Add the column to apply it.")
            continue
        try:
            is_kept &= _holds(condition, frame[condition.column], model)
            applied.append(condition)
        except InputError:
            notes.append(
                f"The new values of {quote(condition.column)} cannot be compared with {quote(condition.value)}, "
                f"{unapplied} Write them as the original table did."
            )
    if outside := int((~is_kept).sum()):
        notes.append(
            f"{count(outside, 'row')} outside the filter {quote_some(applied)}: assigned and flagged, "
            "but counted neither in sizes nor in drift."
        )
    return Filtered(is_kept, len(applied) == len(conditions), notes)


def _holds(condition: Condition, cells: pd.Series, model: Model) -> np.ndarray:
    """Mark the rows that meet a condition, even in a batch that has only some of the column's levels."""
    spec = model.specs[condition.column]
    written = model.formats[condition.column]
    if written.kind not in ("text", "tick") and cells.dtype.kind in "fM":
        return condition.holds(cells, spec.order)
    order = spec.order or (None if spec.applied_merges else written.order)
    # A condition refuses a value that no row has, so one row is lent to it.
    with_value = pd.Series([*as_text(cells), condition.value], dtype="str")
    return condition.holds(with_value, order)[:-1]
