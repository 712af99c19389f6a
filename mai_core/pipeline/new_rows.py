"""New rows: read them as the fitted table was read, assign them, and flag what is unusual."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mai_core.base.errors import InputError, count, quote, quote_some
from mai_core.base.progress import Progress, part, silent
from mai_core.base.sampling import sample_rows
from mai_core.data.dataset import MAP_ROWS
from mai_core.data.scales import places
from mai_core.data.schema import Schema, to_numbers
from mai_core.data.specs import repaired
from mai_core.pipeline.names import cluster_columns
from mai_core.pipeline.segmentation import Segmentation
from mai_core.reading.columns import as_text
from mai_core.reading.gaps import is_gap_among_numbers, spelling_key
from mai_core.reading.source import Source, read_source
from mai_core.reading.table import Dialect, Table


@dataclass(eq=False)
class Assigned:
    table: Table
    labels: np.ndarray
    flags: np.ndarray
    notes: list[str]
    shown: np.ndarray  # the rows that `points` holds, for the map
    points: np.ndarray

    def results(self, names: dict[int, str]) -> dict[str, Any]:
        return cluster_columns(self.labels, names) | {"flags": self.flags}


def assign_rows(
    source: Source,
    segmentation: Segmentation,
    dialect: Dialect = Dialect(),
    progress: Progress = silent,
) -> Assigned:
    embedding, formats = segmentation.embedding, segmentation.formats
    schema = embedding.model.schema_
    used = {name: formats[name] for name in schema.categorical + schema.continuous}
    table = read_source(source, dialect, used, part(progress, 0, 0.4))
    as_read = _matched(table.frame, list(used))
    frame = repaired(as_read, segmentation.specs)
    written = [name for name in used if not used[name].source and not used[name].gap_codes]
    flags, notes = _flags(schema, frame, as_read, _matched(table.cells, written))
    labels = segmentation.assign(frame, part(progress, 0.4, 1))
    shown = sample_rows(len(frame), MAP_ROWS)
    return Assigned(table, labels, flags, table.notes + notes, shown, segmentation.project(frame.iloc[shown]))


def _matched(frame: pd.DataFrame, wanted: list[str]) -> pd.DataFrame:
    by_key = {spelling_key(name): name for name in frame.columns}
    found = {name: name if name in frame else by_key.get(spelling_key(name)) for name in wanted}
    if missing := [name for name, match in found.items() if match is None]:
        raise InputError(
            f"The new rows lack {count(len(missing), 'column')} that the model needs: {quote_some(missing, 12)}. "
            f"Add each one or rename it; the file has {quote_some(frame.columns, 12)}."
        )
    return pd.DataFrame({name: frame[match] for name, match in found.items()})


def _unreadable(typed: pd.Series, cells: pd.Series) -> np.ndarray:
    """Words among numbers or dates, which became gaps."""
    lost = typed.isna().to_numpy(copy=True) & (typed.dtype.kind in "fM")
    lost[lost] = [not is_gap_among_numbers(text) for text in as_text(cells[lost])]
    return lost


def _flags(
    schema: Schema, frame: pd.DataFrame, as_read: pd.DataFrame, cells: pd.DataFrame
) -> tuple[np.ndarray, list[str]]:
    unusual = {(column.name, "unseen category"): column.unseen(frame[column.name]) for column in schema.categories}
    for name, low, high in zip(schema.continuous, schema.low, schema.high, strict=True):
        if name in schema.scales:
            off_scale = places(frame[name], schema.scales[name].levels) < 0
            unusual[name, "off-scale answer"] = off_scale & frame[name].notna().to_numpy()
            continue
        values = to_numbers(frame[name])
        unusual[name, "out-of-range value"] = (values < low) | (values > high)
    unusual |= {(name, "unreadable value"): _unreadable(as_read[name], cells[name]) for name in cells}
    flags, notes = np.full(len(frame), "", dtype=object), []
    for (name, what), rows in unusual.items():
        if rows.any():
            flags[rows] = np.where(flags[rows] == "", "", flags[rows] + "; ") + f"{what} in {name}"
            notes.append(f"{quote(name)}: {count(int(rows.sum()), 'row')} with an {what}, assigned and flagged.")
    notes += [f"{quote(name)} has no readable value in the new rows." for name in frame if frame[name].isna().all()]
    return flags, notes
