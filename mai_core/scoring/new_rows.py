"""New rows: read them as the fitted table was read, assign them, and flag what is unusual."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from mai_core.base.errors import InputError, count, quote, quote_some
from mai_core.base.progress import Progress, part, silent
from mai_core.data.columns.specs import repaired
from mai_core.data.encoding.schema import Schema
from mai_core.data.logs.new_files import Batch, read_like
from mai_core.data.logs.steps import Prepared
from mai_core.data.text.as_written import notes_beside_text
from mai_core.evaluation.drift import Drift
from mai_core.pipeline.confidence import confidence_columns
from mai_core.pipeline.model import Model
from mai_core.pipeline.names import cluster_columns, cluster_name
from mai_core.pipeline.segmentation import Segmentation
from mai_core.reading.source import Source
from mai_core.reading.table import Dialect, Table
from mai_core.reading.values.columns import as_text
from mai_core.reading.values.missing import is_missing_among_numbers, spelling_key
from mai_core.reading.values.missing_codes import without_missing_codes
from mai_core.scoring.batch_drift import batch_drift, column_titles
from mai_core.scoring.batch_filter import OUTSIDE_FLAG, filtered
from mai_core.scoring.batch_sizes import BatchSizes, batch_sizes


@dataclass(eq=False)
class Assigned:
    """A batch of new rows, with their clusters and how they differ from the original rows."""

    table: Table
    repaired: pd.DataFrame  # the columns that the model knows, as its specs have them
    labels: np.ndarray
    is_kept: np.ndarray  # whether each row is inside the filter
    flags: np.ndarray
    notes: list[str]
    frame: pd.DataFrame  # the rows as the method sees them, for the map
    confidence: dict[str, np.ndarray]  # its two columns, if they were asked for
    kept_sizes: BatchSizes  # of the rows inside the filter, as is the drift
    drift: Drift
    drift_note: str
    restating_notes: list[str] | None = None  # None unless the rows were assigned for a comparison of periods

    @property
    def has_drifted(self) -> bool:
        return bool(self.drift)

    def sizes(self, names: dict[int, str]) -> pd.DataFrame:
        """Tabulate each cluster's new rows, and each of its shares under that share's title."""
        shares = {each.title: each.of_clusters for each in self.kept_sizes.shares}
        table = pd.DataFrame({"New rows": self.kept_sizes.rows} | shares)
        table = table[table.any(axis=1)]
        table.insert(0, "Cluster", [cluster_name(place - 1, names) for place in table.index])
        return table

    def results(self, names: dict[int, str]) -> dict[str, Any]:
        return cluster_columns(self.labels, names) | {"flags": self.flags}


def assign_rows(
    source: Source | Table,
    model: Model,
    dialect: Dialect = Dialect(),
    progress: Progress = silent,
    with_confidence: bool = False,
    batch: Batch = Batch(),
) -> Assigned:
    """Read the rows of `source`, give each a cluster, and check those inside the row filter for drift.

    A log is first rolled up as the clustered one was. A project with rows lends its own joined table, if none is given.
    """
    table = read_rows(source, model, dialect, part(progress, 0, 0.4), batch)
    return assign_table(table, model, part(progress, 0.4, 1), with_confidence)


def read_rows(
    source: Source | Table,
    model: Model,
    dialect: Dialect = Dialect(),
    progress: Progress = silent,
    batch: Batch = Batch(),
) -> Table:
    """Read new rows as the model's own were read, rolled up and joined."""
    optional = _optional_columns(model)
    formats = {name: model.formats[name] for name in model.needed_columns + optional}
    own = model.dataset.source if isinstance(model, Segmentation) else None
    if batch.details is None and isinstance(own, Prepared):
        batch = replace(batch, details=own.details)
    return read_like(source, dialect, model.steps, formats, optional, batch, progress)


def assign_table(table: Table, model: Model, progress: Progress = silent, with_confidence: bool = False) -> Assigned:
    """Give a cluster to each row of a table that `read_rows` gave."""
    schema = model.embedding.model.schema_
    needed = model.needed_columns
    formats = model.formats
    as_read = matched_columns(table.frame, needed, _optional_columns(model))
    cleaned = without_missing_codes(repaired(as_read, model.specs), model.reshaping.missing_codes)
    all_columns = model.reshaping.for_methods(cleaned)
    frame = all_columns[schema.columns]

    for name in needed:
        if text_model := model.specs[name].text_model:  # slow, so done where it can report; the steps reuse it
            text_model.knowing(cleaned[name], part(progress, 0, 0))
    written = [name for name in needed if not formats[name].source and not formats[name].gap_codes]
    flags, flag_notes = _flags(schema, frame, as_read, matched_columns(table.cells, written), column_titles(model))
    labels = model.assign(as_read, part(progress, 0, 0.7))
    confidence = confidence_columns(model, frame, labels, part(progress, 0.7, 1)) if with_confidence else {}

    texts = [name for name, spec in model.specs.items() if spec.role == "text"]
    by_filter = filtered(cleaned, model)
    add_flag(flags, ~by_filter.is_kept, OUTSIDE_FLAG)
    kept = all_columns[by_filter.is_kept]
    sizes = batch_sizes(kept, labels[by_filter.is_kept], model)
    drift, drift_note = batch_drift(kept, sizes.rows, model, by_filter.is_complete)
    return Assigned(
        table=table,
        repaired=cleaned,
        labels=labels,
        is_kept=by_filter.is_kept,
        flags=flags,
        notes=by_filter.notes + notes_beside_text(table.notes, texts) + flag_notes,
        frame=frame,
        confidence=confidence,
        kept_sizes=sizes,
        drift=drift,
        drift_note=drift_note,
    )


def _optional_columns(model: Model) -> list[str]:
    """Name the columns that are used if the new rows have them: the filter's, the described ones and the weight."""
    names = [condition.column for condition in model.row_filter.conditions]
    names += model.described_columns
    if model.weight_column:
        names.append(model.weight_column)
    needed = model.needed_columns
    return [name for name in names if name not in needed]


def matched_columns(
    frame: pd.DataFrame, needed: Sequence[str], optional: Sequence[str] = (), needed_by: str = "the model"
) -> pd.DataFrame:
    """Pick the needed columns and any of the optional ones, forgiving case and spaces in their names."""
    by_key = {spelling_key(name): name for name in frame.columns}
    matches = {name: name if name in frame else by_key.get(spelling_key(name)) for name in [*needed, *optional]}
    if missing := [name for name in needed if matches[name] is None]:
        raise InputError(
            f"The new rows lack {count(len(missing), 'column')} that {needed_by} needs: {quote_some(missing, 12)}. "
            f"Add each one or rename it; the file has {quote_some(frame.columns, 12)}."
        )
    return pd.DataFrame({name: frame[match] for name, match in matches.items() if match is not None})


def add_flag(flags: np.ndarray, rows: np.ndarray, flag: str) -> None:
    """Append a flag to those of the marked rows."""
    flags[rows] = np.where(flags[rows] == "", "", flags[rows] + "; ") + flag


def unreadable(typed: pd.Series, cells: pd.Series) -> np.ndarray:
    """Mark the words among numbers or dates, which became missing values."""
    lost = typed.isna().to_numpy(copy=True) & (typed.dtype.kind in "fM")
    places, texts = pd.factorize(as_text(cells[lost]))
    lost[lost] = np.array([not is_missing_among_numbers(text) for text in texts], dtype=bool)[places]
    return lost


def _flags(
    schema: Schema, frame: pd.DataFrame, as_read: pd.DataFrame, cells: pd.DataFrame, titles: dict[str, str]
) -> tuple[np.ndarray, list[str]]:
    """Return each row's flags as one text, and a note for each column and sort of flag.

    The flags are exported with the rows, so they keep the file's names.
    """
    encodings = schema.encodings
    unusual = {}
    for name in schema.columns:
        for what, rows in encodings[name].unusual(frame[name]).items():
            unusual[name, what] = rows
    unusual |= {(name, "unreadable value"): unreadable(as_read[name], cells[name]) for name in cells}
    flags = np.full(len(frame), "", dtype=object)
    notes = []
    for (name, what), rows in unusual.items():
        if rows.any():
            add_flag(flags, rows, f"{what} in {name}")
            article = "an" if what[0] in "aeiou" else "a"
            flagged = count(int(rows.sum()), "row")
            notes.append(f"{quote(titles[name])}: {flagged} with {article} {what}, assigned and flagged.")
    empty = [titles[name] for name in frame if frame[name].isna().all()]
    notes += [f"{quote(title)} has no readable value in the new rows." for title in empty]
    return flags, notes
