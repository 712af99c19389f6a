"""A project's rows and vectors as files."""

import io

import numpy as np
import pandas as pd

from mai_core.clustering.profiles import cluster_columns
from mai_core.maps import place
from mai_core.progress import Progress, part, silent
from mai_core.project.contents import Project
from mai_core.representations.base import vector_width
from mai_core.sampling import chunks
from mai_core.tables.dataset import Dataset
from mai_core.tables.export import rows_as_bytes, write_csv

MOST_VECTOR_CELLS = 20_000_000


def _positions(dataset: Dataset, project: Project, progress: Progress) -> np.ndarray:
    features, embedding = dataset.features, project.embedding
    mapped = project.maps[project.pipeline.method].positions
    positions = np.empty((len(dataset), 2))
    if len(mapped) < len(dataset):
        for rows in chunks(len(dataset), 100):
            progress(rows.start / len(dataset), "Placing the rows on the map")
            positions[rows] = place(
                embedding.project(features.frame.iloc[rows]), embedding.points[features.mapped], mapped
            )
    positions[dataset.map_rows] = mapped
    return positions.round(3)


def rows_file(dataset: Dataset, form: str, project: Project, progress: Progress = silent) -> bytes:
    assert project.labels is not None
    results = cluster_columns(project.labels, project.names)
    if project.pipeline.method in project.maps:
        results["map_x"], results["map_y"] = _positions(dataset, project, part(progress, 0, 0.5)).T
    return rows_as_bytes(form, dataset.table, results, None, part(progress, 0.5, 1))


def vectors_fit(dataset: Dataset, project: Project) -> bool:
    return len(dataset) * vector_width(project.embedding.model) <= MOST_VECTOR_CELLS


def embedding_file(dataset: Dataset, form: str, project: Project, progress: Progress = silent) -> bytes:
    """One line for each row, in order: the whole vector if that fits, or else its leading principal axes."""
    frame, embedding = dataset.features.frame, project.embedding
    whole = vectors_fit(dataset, project)
    vectors = embedding.model.transform(frame) if whole else embedding.project(frame, part(progress, 0, 0.5))
    table = pd.DataFrame(vectors).add_prefix("x" if whole else "axis")
    buffer = io.BytesIO()
    if form == "csv":
        write_csv(buffer, table, part(progress, 0.5, 1))
    else:
        table.to_parquet(buffer, index=False)
    return buffer.getvalue()
