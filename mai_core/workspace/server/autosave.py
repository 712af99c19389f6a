"""Keeps a visitor's workspaces in their autosave folder, and brings them back."""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from mai_core.base.errors import InputError, quote
from mai_core.base.records import Record
from mai_core.data.dataset import Dataset
from mai_core.data.examples import Examples
from mai_core.pipeline.names import NamedRows, TypedNames
from mai_core.pipeline.steering import group_names
from mai_core.project.archive import refusing_damage
from mai_core.project.autosave import (
    ANSWERS,
    CHOICES,
    SOURCE,
    AutosaveFolder,
    AutosaveFull,
    SavedAnswers,
    SavedChoices,
    SavedSource,
)
from mai_core.project.contents import Project
from mai_core.project.file import tried_out
from mai_core.result.entries import SAVED_STAGES
from mai_core.workspace import restoring
from mai_core.workspace.state.loading import Loaded, Upload, column_facts
from mai_core.workspace.workspace import Workspace

RETRY_AFTER = 20  # seconds
RETRY_SHARE = 0.05  # of the time, at most, goes into saves that fail
MAX_DELAYS = 3
log = logging.getLogger(__name__)


@dataclass
class Recent:
    """A line in the list of a visitor's work."""

    id: str
    name: str
    rows: int
    origin: str
    cluster_names: list[str]
    steps: str = ""  # its roll-up and join, in words


@dataclass
class _Progress:
    """Of one workspace's saving."""

    versions: dict[str, object] = field(default_factory=dict)  # by record, what is in the autosave
    not_before: float = 0
    last_seen: dict[str, object] = field(default_factory=dict)
    delays: int = 0
    lacks_room: bool = False
    busy: threading.Lock = field(default_factory=threading.Lock)


class Autosave:
    def __init__(
        self, folder: AutosaveFolder, max_bytes: float, max_total_bytes: float = math.inf, max_days: float = math.inf
    ) -> None:
        self.folder = folder
        self.max_bytes = max_bytes
        self.max_total_bytes = max_total_bytes
        self.max_days = max_days
        self._progress: WeakKeyDictionary[Workspace, _Progress] = WeakKeyDictionary()
        self._listed: dict[tuple[str, float], Recent] = {}  # by id and version, since years of work can pile up
        self.warnings: dict[str, str] = {}  # by workspace

    @property
    def is_on(self) -> bool:
        """Whether anything is written. Work that was saved earlier opens either way."""
        return self.max_bytes > 0

    def listing(self) -> list[Recent]:
        """The saved work, the latest first."""
        keys = [(work_id, self.folder.version(work_id)) for work_id in self.folder.work_ids()]
        self._listed = {key: self._listed.get(key) or saved_line(self.folder, key[0]) for key in keys}
        return list(self._listed.values())

    def lacks_room(self, ws: Workspace) -> bool:
        return ws in self._progress and self._progress[ws].lacks_room

    def is_due(self, ws: Workspace) -> bool:
        progress = self._progress.setdefault(ws, _Progress())
        return not progress.busy.locked() and time.monotonic() >= progress.not_before and self.has_changed(ws)

    def has_changed(self, ws: Workspace) -> bool:
        """Whether there is work worth keeping that has not been written yet."""
        if not self.is_on or ws.is_forgotten or (ws.loaded.is_plain_sample and ws.is_untouched):
            return False
        return _versions(ws) != self._progress.setdefault(ws, _Progress()).versions

    def has_settled(self, ws: Workspace) -> bool:
        """Whether the work is as it was when last asked. Saving in the midst of results would hold up the next."""
        progress = self._progress.setdefault(ws, _Progress())
        versions = _versions(ws)
        is_settled = versions == progress.last_seen or progress.delays >= MAX_DELAYS
        progress.last_seen = versions
        progress.delays = 0 if is_settled else progress.delays + 1
        return is_settled

    def save(self, ws: Workspace) -> None:
        """Write what has changed. A failure only warns: the work stays open, and earlier files stay whole."""
        progress = self._progress.setdefault(ws, _Progress())
        began = time.monotonic()
        with progress.busy:
            try:
                self._write_changes(ws, progress.versions)
                self.warnings.pop(ws.id, None)
                progress.lacks_room = False
                # A large project is not written over and over while its results come in.
                progress.not_before = time.monotonic() + min(3 * (time.monotonic() - began), 5)
            except Exception as error:
                if not isinstance(error, InputError):
                    log.exception("The autosave failed")
                cause = error if isinstance(error, InputError) else "The server's log has the details."
                progress.lacks_room = isinstance(error, AutosaveFull)
                remedy = "forget other work, or save" if progress.lacks_room else "save"
                self.warnings[ws.id] = (
                    f"Your work on {quote(ws.dataset.name)} could not be autosaved. {cause} It is still open: to keep "
                    f"it, {remedy} a project on the Hand over page."
                )
                progress.not_before = time.monotonic() + max(RETRY_AFTER, (time.monotonic() - began) / RETRY_SHARE)
            if ws.is_forgotten:
                self.folder.forget(ws.id)

    def _write_changes(self, ws: Workspace, written: dict[str, object]) -> None:
        if not self.folder.has(ws.id, SOURCE):  # expired, or moved to another browser, while it was open
            written.clear()
        versions = _versions(ws)
        for record, make in PARTS.items():
            if written.get(record.name) != versions[record.name]:
                self.folder.write(ws.id, record, make(ws), self.max_bytes, self.max_total_bytes)
                written[record.name] = versions[record.name]

    def restore(self, work_id: str, new_workspace: Callable[[Loaded], Workspace]) -> tuple[Workspace, str]:
        """The workspace, and a warning if only part of it could be read."""
        try:
            ws = new_workspace(_loaded(self.folder.read(work_id, SOURCE)))
        except InputError:
            raise InputError(
                "That autosaved table is damaged, gone, or from a newer MAI Explorer. Upload its file again."
            ) from None
        ws.id = work_id
        lost = []
        for record, take, what in ((ANSWERS, _take_answers, "clusters"), (CHOICES, _take_choices, "settings")):
            try:
                if self.folder.has(work_id, record):
                    take(ws, self.folder.read(work_id, record))
            except InputError:
                lost.append(what)
        self._progress[ws] = _Progress(_versions(ws))
        warning = f"The autosaved {' and '.join(lost)} of {quote(ws.dataset.name)} are damaged. The rest is back."
        return ws, warning if lost else ""

    def forget(self, work_id: str) -> None:
        self.warnings.pop(work_id, None)
        self.folder.forget(work_id)
        # At once, so that the page goes on saying that the autosave is full for just as long as it is.
        for ws in list(self._progress):
            if self.lacks_room(ws) and not ws.is_forgotten:
                self.save(ws)


def saved_line(folder: AutosaveFolder, work_id: str) -> Recent:
    try:
        saved = folder.read(work_id, CHOICES)
    except InputError:  # its table may still open
        return Recent(work_id, "A table", 0, "", [])
    names = given_names(saved.names, saved.examples)
    return Recent(work_id, saved.name, saved.rows, saved.origin, names, saved.steps)


def given_names(typed: Iterable[NamedRows], examples: Examples) -> list[str]:
    """Return the names that were typed for clusters, and then those of the taught groups."""
    return [*(group.name for group in typed), *group_names(examples)]


def _versions(ws: Workspace) -> dict[str, object]:
    """For each of the three files, a value that changes whenever the file would."""
    decided, loaded, dataset = ws.decisions.present
    request = decided.request
    finished = frozenset(key for key in ws.results.all_finished() if key.kind in SAVED_STAGES)
    clusters = dataset.fit_key, request.pipeline.essentials, request.examples
    return {
        SOURCE.name: loaded,
        CHOICES.name: (request, decided.waiting, decided.answered),
        ANSWERS.name: (finished, clusters, decided.edited, decided.kept),
    }


def _source(ws: Workspace) -> SavedSource:
    loaded = ws.loaded
    upload = np.frombuffer(loaded.upload.data, np.uint8) if loaded.upload else None
    return SavedSource(loaded.dataset.name, loaded.dataset.source, loaded.dataset.specs, loaded.sample, upload)


def _choices(ws: Workspace) -> SavedChoices:
    decided, loaded, dataset = ws.decisions.present
    request = decided.request
    return SavedChoices(
        name=dataset.name,
        rows=len(loaded.dataset),
        origin=ws.origin,
        specs=request.specs,
        row_filter=request.row_filter,
        pipeline=request.pipeline,
        names=list(request.names.groups),
        examples=request.examples,
        automatic=request.automatic,
        steps=request.plan.words,
        waiting=decided.waiting,
        report_words=request.report_words,
        answered=tuple(sorted(decided.answered)),
    )


def _answers(ws: Workspace) -> SavedAnswers:
    entries = [*restoring.finished_entries(ws), *ws.decisions.now.kept.values()]
    return SavedAnswers([entry.beside(ws.dataset.source) for entry in entries])


PARTS: dict[Record, Callable[[Workspace], Any]] = {
    SOURCE: _source,
    CHOICES: _choices,
    ANSWERS: _answers,
}


def _loaded(source: SavedSource) -> Loaded:
    with refusing_damage():
        table = source.table
        upload = None if source.upload is None else Upload(source.name, source.upload.tobytes(), table.overrides)
        return Loaded(Dataset(source.name, table, source.specs), column_facts(table), upload, source.sample)


def _take_answers(ws: Workspace, answers: SavedAnswers) -> None:
    restoring.restore(ws, tried_out(Project(ws.dataset.name, ws.dataset.source, answers.entries)).entries)


def _take_choices(ws: Workspace, choices: SavedChoices) -> None:
    if list(choices.specs) != list(ws.dataset.specs):
        raise InputError("They are another table's.")
    ws.origin = choices.origin
    ws.decisions.change(
        specs=choices.specs,
        row_filter=choices.row_filter,
        automatic=choices.automatic,
        pipeline=restoring.on_any_device(choices.pipeline),
        examples=choices.examples,
        names=TypedNames(tuple(choices.names)),
        waiting=choices.waiting,
        report_words=choices.report_words,
        answered=frozenset(choices.specs if choices.answered is None else choices.answered),
    )
    ws.catch_up()
