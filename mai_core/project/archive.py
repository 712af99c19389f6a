"""The container of every saved file: a zip of one JSON document and numpy arrays. Opening one runs none of it."""

import json
import math
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import numpy as np

from mai_core.base.errors import InputError
from mai_core.base.records import NewerFormat, Record
from mai_core.project.frames import ARRAY_KINDS
from mai_core.project.migrations.version_1 import from_version_1
from mai_core.reading.limits import size_beside_limit

FORMAT = "mai-explorer-project"
VERSION = 2
DOCUMENT = "project.json"
MAX_UNPACKED_BYTES = 4 * 2**30
MAX_JSON_BYTES = 600 * 2**20
DAMAGED = "The project file is damaged, or is not a MAI Explorer project. Ask for a new copy, or save it again."
NEWER = "The project was saved by a newer MAI Explorer, and this one cannot read all of it. Update MAI Explorer."


class _Arrays:
    """The arrays in one archive. One that several records share, as MAI-F and MAI-D do their weights, is kept once."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._arrays: dict[str, np.ndarray] = {}
        self._names: dict[int, str] = {}
        self.shared: list[Any] = []

    def store(self, array: np.ndarray) -> str:
        """Write an array unless it is there already, and return its name."""
        if id(array) not in self._names:
            name = f"arrays/{len(self._names)}.npy"
            self._names[id(array)] = name
            self._arrays[name] = array  # kept alive, so that its id is not given to another
            with self._archive.open(name, "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
        return self._names[id(array)]

    def fetch(self, name: str) -> np.ndarray:
        """Return the named array, reading it on first use."""
        if name not in self._arrays:
            with self._archive.open(name) as member:
                np.lib.format.read_magic(member)
                shape, _, dtype = np.lib.format.read_array_header_1_0(member)
                # The header is believed only if the bytes are there, since numpy allocates before it reads.
                claimed = math.prod(shape) * dtype.itemsize
                if dtype.kind not in ARRAY_KINDS or claimed > self._archive.getinfo(name).file_size:
                    raise ValueError("not an array of numbers")
                member.seek(0)
                self._arrays[name] = np.lib.format.read_array(member, allow_pickle=False)
        return self._arrays[name]


def write_archive(file: IO[bytes], record: Record, value: Any) -> None:
    """Save a value in the form that `record` declares. One too large to be opened again is refused."""
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        document = {"format": FORMAT, "version": VERSION, record.name: record.write(value, _Arrays(archive))}
        archive.writestr(DOCUMENT, json.dumps(document, allow_nan=False))
        _check_sizes(archive, "Save it without the rows, or use fewer rows.")


def read_archive(file: IO[bytes], record: Record) -> Any:
    """Load the value that `write_archive` saved, migrating an older version's."""
    with refusing_damage(InputError), zipfile.ZipFile(file) as archive:
        _check_sizes(archive, "Ask for a copy saved without the rows.")
        document = json.loads(archive.read(DOCUMENT))
        if document["format"] != FORMAT or document["version"] < 1:
            raise ValueError("not a project")
        if document["version"] > VERSION:
            raise NewerFormat
        # From here on, even an InputError means damage: a saved setting failed its check.
        with refusing_damage():
            data = document[record.name]
            if document["version"] == 1:
                data = from_version_1(data)
            return record.read(data, _Arrays(archive))


@contextmanager
def refusing_damage(*passed_on: type[Exception]) -> Iterator[None]:
    """Turn any error but those `passed_on` into an InputError that says the file is damaged, or too new.

    Damage can surface as nearly any error, including our own checks of settings.
    """
    try:
        yield
    except passed_on:
        raise
    except NewerFormat:
        raise InputError(NEWER) from None
    except Exception as error:
        raise InputError(DAMAGED) from error


def _check_sizes(archive: zipfile.ZipFile, remedy: str) -> None:
    """Refuse an archive that unpacks to more than the limits."""
    size = sum(entry.file_size for entry in archive.infolist())
    text_size = archive.getinfo(DOCUMENT).file_size
    for what, found, limit in (("it", size, MAX_UNPACKED_BYTES), ("its text", text_size, MAX_JSON_BYTES)):
        if found > limit:
            raise InputError(f"The project is too large: {what} unpacks to {size_beside_limit(found, limit)}. {remedy}")
