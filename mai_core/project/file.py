"""Writing a project as a .mai file, and opening one."""

import io
import os
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd

from mai_core.base.errors import InputError, quote
from mai_core.data.dataset import Dataset
from mai_core.data.logs.summaries import SUMMARIES
from mai_core.data.text.model_files import allow
from mai_core.pipeline.segmentation import Segmentation
from mai_core.project.archive import read_archive, refusing_damage, write_archive
from mai_core.project.contents import Entry, Project
from mai_core.project.migrations.version_2 import migrate_entry
from mai_core.project.records import PROJECT


def write_project(file: IO[bytes], project: Project) -> None:
    write_archive(file, PROJECT, project)


def project_bytes(project: Project) -> bytes:
    buffer = io.BytesIO()
    write_project(buffer, project)
    return buffer.getvalue()


def read_project(file: IO[bytes]) -> Project:
    project = read_archive(file, PROJECT)
    with refusing_damage():
        _require(len(project.entries) > 0)
    return tried_out(project)


def read_project_file(path: str | os.PathLike[str]) -> Project:
    """Open a project for this machine's own user. Unlike an upload, it may use any text model that is here."""
    try:
        with Path(path).open("rb") as file:
            project = read_project(file)
    except OSError as error:
        raise InputError(f"Cannot open {quote(path, 200)}: {error.strerror}. Check the path.") from None
    for spec in project.model.specs.values():
        if spec.text_model:
            allow(spec.text_model.name)
    return project


def tried_out(project: Project) -> Project:
    """Attach each segmentation's dataset, migrate it, and use each part once, so that damage shows on opening."""
    with refusing_damage():
        for entry in project.entries:
            _try_models(entry)
            if project.table is not None:
                saved = entry.model
                table = entry.table or project.table
                dataset = Dataset(project.name, table, saved.specs, saved.row_filter, saved.automatic)
                dataset = dataset.with_saved_reshaping(saved.reshaping)
                entry.model = Segmentation.of(saved, dataset)
                _try_rows(entry, dataset)
            migrate_entry(entry)
    return project


def _require(sound: object) -> None:
    if not sound:
        raise ValueError("inconsistent")


def _try_models(entry: Entry) -> None:
    """Send a row of missing values through every model."""
    model = entry.model
    clusters = model.partition.count
    schema = model.embedding.model.schema_
    blank = pd.DataFrame(np.nan, index=[0], columns=schema.columns)
    filtered = {condition.column for condition in model.row_filter.conditions}
    needed = model.needed_columns
    _require({*needed, *filtered} <= set(model.specs) <= set(model.formats))
    if rolling := model.steps.rolling:
        _require(all(derived.summary in SUMMARIES for derived in rolling.columns))
        _require(rolling.period is None or rolling.period.days > 0)
    _require(model.assign(blank.reindex(columns=needed))[0] < clusters)
    if baseline := model.saved_baseline:
        _require(baseline.fits(schema, clusters))
    for embedding in [model.embedding, *(findings.embedding for findings in entry.findings.values())]:
        _require(embedding is None or np.isfinite(embedding.project(blank)).all())


def _try_rows(entry: Entry, dataset: Dataset) -> None:
    """Check that every saved array has a line for each of the rows that it belongs to."""
    dataset.check()
    segmentation = entry.segmentation
    table = dataset.source
    _require(list(segmentation.specs) == list(table.frame) == list(table.formats))
    _require(set(table.cells) <= set(table.frame) and len(table.cells) == len(table.frame))
    _require(set(segmentation.reshaping.missing_codes) <= set(table.frame))
    _require(len(segmentation.labels) == len(dataset))
    _require(segmentation.labels.max() < segmentation.partition.count)
    _require(all(0 <= example.row < len(table.frame) for example in segmentation.examples))

    sampled = len(dataset.features.sample)
    map_shape = (len(dataset.features.mapped), 2)
    _require(len(segmentation.partition.labels) == len(segmentation.embedding.points) == sampled)
    _require(len(segmentation.points) == sampled)
    _require(entry.taught_map is None or entry.taught_map.positions.shape == map_shape)
    for findings in entry.findings.values():
        _require(findings.partition is None or len(findings.partition.labels) == sampled)
        _require(findings.embedding is None or len(findings.embedding.points) == sampled)
        _require(findings.map is None or findings.map.positions.shape == map_shape)
