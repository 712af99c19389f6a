"""A segmentation's rows and vectors as files."""

import io

import numpy as np
import pandas as pd

from mai_core.base.progress import Progress, part, silent
from mai_core.base.sampling import chunks
from mai_core.data.dataset import Dataset
from mai_core.explain.maps import Map, place
from mai_core.export.rows import rows_as_bytes, write_csv
from mai_core.pipeline.confidence import confidence_columns
from mai_core.pipeline.names import cluster_columns
from mai_core.pipeline.segmentation import Segmentation
from mai_core.project.contents import Entry
from mai_core.representations.base import vector_width

MOST_VECTOR_CELLS = 20_000_000


def _positions(dataset: Dataset, found: Segmentation, drawn: Map, progress: Progress) -> np.ndarray:
    features, mapped = dataset.features, drawn.positions
    positions = np.empty((len(dataset), 2))
    if len(mapped) < len(dataset):
        for rows in chunks(len(dataset), 100):
            progress(rows.start / len(dataset), "Placing the rows on the map")
            positions[rows] = place(found.project(features.frame.iloc[rows]), found.points[features.mapped], mapped)
    positions[dataset.map_rows] = mapped
    return positions.round(3)


def rows_file(
    dataset: Dataset, form: str, entry: Entry, progress: Progress = silent, with_confidence: bool = False
) -> bytes:
    found = entry.segmentation
    results = cluster_columns(found.labels, found.names)
    if entry.map:
        results["map_x"], results["map_y"] = _positions(dataset, found, entry.map, part(progress, 0, 0.3)).T
    if with_confidence:
        results |= confidence_columns(found, dataset.features.frame, found.labels, part(progress, 0.3, 0.5))
    return rows_as_bytes(form, dataset.source, dataset.for_every_row(results), None, part(progress, 0.5, 1))


def vectors_fit(dataset: Dataset, found: Segmentation) -> bool:
    return len(dataset) * vector_width(found.embedding.model) <= MOST_VECTOR_CELLS


def embedding_file(dataset: Dataset, form: str, entry: Entry, progress: Progress = silent) -> bytes:
    """One line for each row, in order: the whole vector if that fits, or else its leading principal axes."""
    frame, embedding = dataset.features.frame, entry.segmentation.embedding
    whole = vectors_fit(dataset, entry.segmentation)
    vectors = embedding.model.transform(frame) if whole else embedding.project(frame, part(progress, 0, 0.5))
    table = pd.DataFrame(vectors).add_prefix("x" if whole else "axis")
    table = table.set_axis(dataset.kept).reindex(dataset.repaired.index)  # empty where a row was left out
    buffer = io.BytesIO()
    if form == "csv":
        write_csv(buffer, table, part(progress, 0.5, 1))
    else:
        table.to_parquet(buffer, index=False)
    return buffer.getvalue()
