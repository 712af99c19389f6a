"""Writing a project as a .mai file, and opening one."""

import io
from dataclasses import replace
from typing import IO

import numpy as np
import pandas as pd

from mai_core.data.dataset import Dataset
from mai_core.project.archive import read_archive, refusing_damage, write_archive
from mai_core.project.contents import Entry, Project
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


def tried_out(project: Project) -> Project:
    """Give each segmentation its dataset, and use each part once, so that damage shows now and not on a later page."""
    with refusing_damage():
        for entry in project.entries:
            _try_models(entry)
            if project.table is not None:
                dataset = Dataset(project.name, project.table, entry.segmentation.specs, entry.segmentation.row_filter)
                entry.segmentation = replace(entry.segmentation, dataset=dataset)
                _try_rows(entry, dataset)
    return project


def _require(sound: object) -> None:
    if not sound:
        raise ValueError("inconsistent")


def _try_models(entry: Entry) -> None:
    found = entry.segmentation
    schema = found.embedding.model.schema_
    gaps = pd.DataFrame(np.nan, index=[0], columns=schema.categorical + schema.continuous)
    _require(set(gaps.columns) <= set(found.formats))
    _require(found.assign(gaps)[0] < found.partition.count)
    if baseline := found.saved_baseline:
        _require(len(baseline.sizes) == found.partition.count + 1 and not baseline.drifted(schema, gaps))
    for embedding in filter(None, [found.embedding, *(other.embedding for other in entry.findings.values())]):
        _require(np.isfinite(embedding.project(gaps)).all())


def _try_rows(entry: Entry, dataset: Dataset) -> None:
    dataset.check()
    found, table = entry.segmentation, dataset.source
    sampled, mapped = len(dataset.features.sample), len(dataset.features.mapped)
    _require(list(found.specs) == list(table.frame) == list(table.formats) and set(table.cells) <= set(table.frame))
    _require(len(table.cells) == len(table.frame) and len(found.labels) == len(dataset))
    _require(found.labels.max() < found.partition.count)
    _require(len(found.partition.labels) == len(found.embedding.points) == sampled)
    _require(found.points.shape[0] == sampled and all(0 <= row < len(table.frame) for row, _ in found.examples))
    _require(entry.taught_map is None or entry.taught_map.positions.shape == (mapped, 2))
    for other in entry.findings.values():
        _require(other.partition is None or len(other.partition.labels) == sampled)
        _require(other.embedding is None or len(other.embedding.points) == sampled)
        _require(other.map is None or other.map.positions.shape == (mapped, 2))
