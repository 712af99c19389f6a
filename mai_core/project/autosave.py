"""The autosave's files: a folder for each browser, and in it one for the work on each file.

A table's work is three files, since they change at very different rates, and damage to one spares the others.
"""

import hashlib
import math
import os
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from mai_core.base.checks import check_number
from mai_core.base.errors import InputError
from mai_core.base.files import atomic_file
from mai_core.base.records import ARRAY, TEXT, WHOLE, Field, Keyed, Many, Maybe, Record
from mai_core.data.automatic.choices import AUTOMATIC, Automatic
from mai_core.data.columns.specs import COLUMN_SPEC, Specs
from mai_core.data.examples import EXAMPLE, Examples
from mai_core.data.filters import ROW_FILTER, RowFilter
from mai_core.pipeline.names import NamedRows
from mai_core.pipeline.pipeline import Pipeline
from mai_core.project.archive import read_archive, write_archive
from mai_core.project.contents import Entry
from mai_core.project.migrations.version_2 import with_enough_clusters
from mai_core.project.records import ENTRY, NAMED_ROWS, PIPELINE, REPORT_WORDS, TABLE
from mai_core.reading.table import Table
from mai_core.request.report_words import NO_WORDS, ReportWords
from mai_core.request.waiting import WAITING, Waiting

MAX_MEGABYTES = 2_000  # for each of the user's own browsers, and for all of a shared server's visitors together
MAX_VISITOR_MEGABYTES = 200
MAX_VISITOR_DAYS = 30
ON = ("on", "1", "yes", "true")
OFF = ("off", "0", "no", "false")


@dataclass
class SavedSource:
    name: str
    table: Table
    specs: Specs  # as it was opened
    sample: str | None
    upload: np.ndarray | None  # the file's bytes, for reading it another way


@dataclass
class SavedChoices:
    """It also holds all that a list of recent work shows."""

    name: str
    rows: int
    origin: str
    specs: Specs
    row_filter: RowFilter
    pipeline: Pipeline
    names: list[NamedRows]
    examples: Examples
    automatic: Automatic
    steps: str  # the roll-up and the join, in words
    waiting: Waiting
    report_words: ReportWords = NO_WORDS
    answered: tuple[str, ...] | None = None  # columns whose suggested role is settled; None for all of them


@dataclass
class SavedAnswers:
    entries: list[Entry]


def _migrated_choices(pipeline: Pipeline, examples: Examples, **fields: Any) -> SavedChoices:
    return SavedChoices(pipeline=with_enough_clusters(pipeline, examples), examples=examples, **fields)


_COLUMNS = Field(Keyed(COLUMN_SPEC), "specs")
SOURCE = Record(
    "source",
    SavedSource,
    {"name": TEXT, "table": TABLE, "columns": _COLUMNS, "sample": Maybe(TEXT), "upload": Maybe(ARRAY)},
)
CHOICES = Record(
    "choices",
    _migrated_choices,
    {
        "name": TEXT,
        "rows": WHOLE,
        "origin": TEXT,
        "columns": _COLUMNS,
        "row_filter": ROW_FILTER,
        "pipeline": PIPELINE,
        "names": Many(NAMED_ROWS),
        "examples": Field(Many(EXAMPLE, tuple), default=()),
        "automatic": AUTOMATIC,
        "steps": Field(TEXT, default=""),
        "waiting": Field(WAITING, default=Waiting()),
        "report_words": REPORT_WORDS,
        "answered": Field(Maybe(Many(TEXT, tuple)), default=None),
    },
)
ANSWERS = Record("answers", SavedAnswers, {"entries": Many(ENTRY)})


class AutosaveFull(InputError):
    """A file was not written, since it would pass a limit."""


@dataclass(frozen=True)
class AutosaveFolder:
    """One browser's saved work."""

    path: Path

    def work_ids(self) -> list[str]:
        """The latest changed first."""
        sources = self.path.glob(f"*/{SOURCE.name}.zip")
        return [folder.name for folder in sorted((file.parent for file in sources), key=_changed_at, reverse=True)]

    def has(self, work_id: str, record: Record) -> bool:
        return self._file(work_id, record).is_file()

    def read(self, work_id: str, record: Record) -> Any:
        try:
            with self._file(work_id, record).open("rb") as file:
                return read_archive(file, record)
        except OSError as error:
            raise InputError(f"The autosave cannot be read: {error.strerror}.") from None

    def write(
        self, work_id: str, record: Record, value: Any, max_bytes: float = math.inf, max_total_bytes: float = math.inf
    ) -> None:
        """Raise `AutosaveFull`, and keep the old file, if this folder or all folders would grow past their limit."""
        self._make(self.path / work_id)
        target = self._file(work_id, record)
        with atomic_file(target, mode=0o600) as file:
            write_archive(file, record, value)
            file.flush()  # so that the draft is counted, here and by any save that runs beside this one
            replaced = _file_size(target)
            if file.tell() <= replaced:
                return
            if _size(self.path) - replaced > max_bytes:
                raise AutosaveFull(f"The autosave is full: this browser may keep {max_bytes / 2**20:,g} MB.")
            if max_total_bytes < math.inf and _size(self.path.parent) - replaced > max_total_bytes:
                raise AutosaveFull("The autosave is full: the server's space for all its visitors is used up.")

    def size(self, work_id: str) -> int:
        return _size(self.path / work_id)

    def version(self, work_id: str) -> float:
        """Return when one of the work's files was last replaced, in seconds since 1970."""
        return _changed_at(self.path / work_id)

    def take(self, work_id: str, other: "AutosaveFolder") -> None:
        """Move work here from another folder."""
        self._make(self.path)
        try:
            (other.path / work_id).rename(self.path / work_id)
        except OSError as error:
            raise InputError(f"That saved work cannot be moved: {error.strerror}.") from None

    def _make(self, folder: Path) -> None:
        try:
            self.path.parent.parent.mkdir(parents=True, exist_ok=True)
            for each in (self.path.parent, self.path, folder):
                each.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise InputError(f"Its folder cannot be made: {error.strerror}.") from None

    def forget(self, work_id: str) -> None:
        shutil.rmtree(self.path / work_id, ignore_errors=True)

    def _file(self, work_id: str, record: Record) -> Path:
        return self.path / work_id / f"{record.name}.zip"


@dataclass(frozen=True)
class AutosaveRoot:
    path: Path
    max_bytes: float = MAX_MEGABYTES * 2**20  # in each folder; with 0, earlier work opens but nothing is written
    max_total_bytes: float = math.inf
    max_days: float = math.inf

    @classmethod
    def from_environment(cls) -> "AutosaveRoot | None":
        """Return the user's own folder, from which nothing is ever removed unasked. None if the autosave is off."""
        if os.environ.get("MAI_AUTOSAVE", "").lower() in OFF:
            return None
        home = os.environ.get("MAI_HOME") or platformdirs.user_data_path("mai-explorer", appauthor=False)
        return cls(Path(home).expanduser() / "autosave", _limit("MAI_AUTOSAVE_MB", MAX_MEGABYTES) * 2**20)

    def for_visitors(self) -> "AutosaveRoot":
        """Return the folder beside this one for a shared server's visitors, which is written only if the host asks."""
        is_asked = os.environ.get("MAI_AUTOSAVE", "").lower() in ON
        return AutosaveRoot(
            self.path.with_name("visitors"),
            max_bytes=_limit("MAI_VISITOR_MB", MAX_VISITOR_MEGABYTES) * 2**20 if is_asked else 0,
            max_total_bytes=self.max_bytes,
            max_days=_limit("MAI_AUTOSAVE_DAYS", MAX_VISITOR_DAYS),
        )

    def folder(self, token: str) -> AutosaveFolder:
        """Named by a hash, so that a listing of the folder gives no browser's token away."""
        return AutosaveFolder(self.path / hashlib.sha256(token.encode()).hexdigest()[:32])

    def browser_folders(self) -> list[AutosaveFolder]:
        return [AutosaveFolder(path) for path in sorted(self.path.glob("*/"))]

    def remove_expired(self) -> None:
        oldest = time.time() - self.max_days * 86_400
        for folder in list(self.path.glob("*/*/")):
            if _changed_at(folder) < oldest:
                AutosaveFolder(folder.parent).forget(folder.name)
                with suppress(OSError):  # unless it holds other work
                    folder.parent.rmdir()


def _limit(name: str, usual: float) -> float:
    value: Any = os.environ.get(name) or usual
    with suppress(ValueError):
        value = float(value)
    check_number(name, value, 0)
    return value


def _changed_at(folder: Path) -> float:
    try:
        return folder.stat().st_mtime
    except OSError:  # forgotten meanwhile
        return 0


def _size(folder: Path) -> int:
    return sum(_file_size(Path(parent, name)) for parent, _, names in os.walk(folder) for name in names)


def _file_size(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:  # not written yet, or forgotten meanwhile
        return 0
