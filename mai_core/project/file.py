"""The .mai file: a zip of one JSON document and numpy arrays. Opening one runs none of its content."""

import io
import json
import math
import zipfile
from functools import cache
from typing import IO

import numpy as np
import pandas as pd

from mai_core.errors import InputError
from mai_core.project.codec import decode, encode
from mai_core.project.contents import Project
from mai_core.tables.dataset import Dataset

FORMAT, VERSION = "mai-explorer-project", 1
MAX_UNPACKED_BYTES = 4 * 2**30
MAX_JSON_BYTES = 600 * 2**20
DAMAGED = "The project file is damaged, or is not a MAI Explorer project. Ask for a new copy, or save it again."


def write_project(file: IO[bytes], project: Project) -> None:
    stored: dict[int, tuple[str, np.ndarray]] = {}  # by identity: MAI-F and MAI-D share their weights
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:

        def store(array: np.ndarray) -> str:
            if id(array) not in stored:
                stored[id(array)] = f"arrays/{len(stored)}.npy", array
                with archive.open(stored[id(array)][0], "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)
            return stored[id(array)][0]

        document = {"format": FORMAT, "version": VERSION, "project": encode(project, store)}
        archive.writestr("project.json", json.dumps(document, allow_nan=False))
        _check_sizes(archive, "Save it without the rows, or use fewer rows.")


def project_bytes(project: Project) -> bytes:
    buffer = io.BytesIO()
    write_project(buffer, project)
    return buffer.getvalue()


def read_project(file: IO[bytes]) -> Project:
    try:
        with zipfile.ZipFile(file) as archive:
            _check_sizes(archive, "Ask for a copy saved without the rows.")
            document = json.loads(archive.read("project.json"))
            if document["format"] != FORMAT or document["version"] < 1:
                raise ValueError("not a project")
            if document["version"] > VERSION:
                raise InputError(
                    f"The project was saved by a newer MAI Explorer (format {document['version']:g}; this one reads "
                    f"up to {VERSION}). Update MAI Explorer to open it."
                )
            return _checked_contents(document["project"], archive)
    except InputError:
        raise
    except Exception as error:  # damage can surface as nearly any error
        raise InputError(DAMAGED) from error


def _check_sizes(archive: zipfile.ZipFile, remedy: str) -> None:
    size = sum(entry.file_size for entry in archive.infolist())
    if size > MAX_UNPACKED_BYTES or archive.getinfo("project.json").file_size > MAX_JSON_BYTES:
        raise InputError(
            f"The project is too large: it unpacks to {size / 2**20:,.0f} MB, and the limits are "
            f"{MAX_UNPACKED_BYTES // 2**20:,} MB in all and {MAX_JSON_BYTES // 2**20} MB of text. {remedy}"
        )


def _read_array(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    with archive.open(name) as member:
        np.lib.format.read_magic(member)
        shape, _, dtype = np.lib.format.read_array_header_1_0(member)
        # The header is believed only if the bytes are there, since numpy allocates before it reads.
        if dtype.kind not in "fiubMm" or math.prod(shape) * dtype.itemsize > archive.getinfo(name).file_size:
            raise ValueError("not an array of numbers")
        member.seek(0)
        return np.lib.format.read_array(member, allow_pickle=False)


def _checked_contents(encoded: object, archive: zipfile.ZipFile) -> Project:
    """Use each part once, so that damage shows now and not on some later page."""
    try:
        project = decode(encoded, cache(lambda name: _read_array(archive, name)))
        schema = project.embedding.model.schema_
        gaps = pd.DataFrame(np.nan, index=[0], columns=schema.categorical + schema.continuous)
        sound = isinstance(project, Project) and set(gaps.columns) <= set(project.formats)
        sound &= all(isinstance(text, str) for text in [project.name, *project.names.values()])
        sound &= project.partition.assign(project.embedding, gaps)[0] < project.partition.count
        sound &= all(np.isfinite(embedding.project(gaps)).all() for embedding in project.embeddings.values())
        if not (sound and (project.table is None or _rows_agree(project))):
            raise ValueError("inconsistent")
    except InputError as error:
        raise InputError(DAMAGED) from error
    return project


def _rows_agree(project: Project) -> bool:
    assert project.table is not None and project.labels is not None
    dataset = Dataset(project.name, project.table, project.roles)
    dataset.check()
    sampled, mapped = len(dataset.features.sample), len(dataset.features.mapped)
    return (
        list(project.roles) == list(project.table.frame) == list(project.table.cells)
        and len(project.table.cells) == len(project.labels) == len(dataset)
        and all(len(found.labels) == sampled for found in [project.partition, *project.compared.values()])
        and project.labels.max() < project.partition.count
        and all(len(embedding.points) == sampled for embedding in project.embeddings.values())
        and all(found.positions.shape == (mapped, 2) for found in project.maps.values())
    )
