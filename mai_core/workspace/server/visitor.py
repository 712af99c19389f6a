"""One browser's files. Each has a workspace of its own, so opening one takes nothing from another."""

import secrets
import threading
import time
from collections.abc import Callable

from mai_core.base.errors import InputError
from mai_core.project.contents import Project
from mai_core.workspace import restoring
from mai_core.workspace.cache import Results
from mai_core.workspace.scheduler import Scheduler
from mai_core.workspace.server.autosave import Autosave, Recent, given_names
from mai_core.workspace.state.loading import Loaded
from mai_core.workspace.workspace import Workspace

MAX_TABLES = 8
MAX_BYTES = 600 * 2**20
ALWAYS_KEPT = 2  # the open table, and the last one that was worked on


class Visitor:
    def __init__(self, scheduler: Scheduler, autosave: Autosave | None = None, is_host: bool = True) -> None:
        self.scheduler = scheduler
        self.autosave = autosave
        self.is_host = is_host  # false only for the other people on a shared server
        self.owner = secrets.token_hex(8)  # the scheduler's name for this visitor
        self.last_seen = time.monotonic()
        self.workspaces: list[Workspace] = []  # those in memory, the latest used first
        self.model: Project | None = None  # the last project opened without its rows
        self._lock = threading.Lock()

    @property
    def bytes(self) -> int:
        return sum(workspace.bytes for workspace in self.workspaces)

    @property
    def is_autosave_full(self) -> bool:
        return any(self.autosave and self.autosave.lacks_room(workspace) for workspace in self.workspaces)

    def must_keep(self, workspace: Workspace) -> bool:
        """Tell whether it is the host's own work and could not be saved, so that memory holds the only copy."""
        return bool(self.is_host and self.autosave and workspace.id in self.autosave.warnings)

    def find(self, wanted: Callable[[Workspace], bool]) -> Workspace | None:
        return next(filter(wanted, self.workspaces), None)

    def recent(self) -> list[Recent]:
        """The work in memory, and then that only in the autosave."""
        lines = {}
        for ws in self.workspaces:
            names = given_names(ws.decisions.request.names, ws.decisions.request.examples)
            loaded = ws.loaded
            lines[ws.id] = Recent(ws.id, ws.dataset.name, len(loaded.dataset), ws.origin, names, loaded.plan.words)
        for line in self.autosave.listing() if self.autosave else []:
            lines.setdefault(line.id, line)
        return list(lines.values())

    def ids_of(self, origin: str) -> list[str]:
        """The work on the same sample, or on the same uploaded file, the latest first."""
        return [line.id for line in self.recent() if origin and line.origin == origin]

    def new_workspace(self, loaded: Loaded) -> Workspace:
        workspace = Workspace(Results(self.scheduler, self.owner), loaded)
        if project := loaded.project:
            restoring.restore(workspace, project.entries, project.names)
            workspace.decisions.change(report_words=project.report_words)
            loaded.project = None  # the cache holds its results now, and can let them go
        return workspace

    def reopen(self, work_id: str) -> tuple[Workspace, str]:
        """From memory or from the autosave, with a warning if part of it was damaged."""
        if workspace := self.find(lambda each: each.id == work_id):
            return workspace, ""
        if not self.autosave:
            raise InputError("That table is no longer on the server. Open its file again.")
        return self.autosave.restore(work_id, self.new_workspace)

    def use(self, workspace: Workspace) -> None:
        """Put it first, and lighten the older tables.

        Past the limits, tables that were only looked at leave memory before those worked on.
        """
        with self._lock:
            kept = [workspace, *(other for other in self.workspaces if other.id != workspace.id)]
            for older in kept[ALWAYS_KEPT:]:
                older.lighten()
            while len(kept) > 1 and (len(kept) > MAX_TABLES or sum(other.bytes for other in kept) > MAX_BYTES):
                spare = [other for other in kept[1:] if other.is_untouched] or kept[ALWAYS_KEPT:]
                spare = [other for other in spare if not self.must_keep(other)]
                if not spare:
                    break
                spare[-1].rest()
                kept.remove(spare[-1])
            self.workspaces = kept

    def forget(self, work_id: str) -> None:
        with self._lock:
            for workspace in self.workspaces:
                if workspace.id == work_id:
                    workspace.is_forgotten = True
                    workspace.rest()
            self.workspaces = [workspace for workspace in self.workspaces if not workspace.is_forgotten]
        if self.autosave:
            self.autosave.forget(work_id)

    def rest(self) -> None:
        for workspace in self.workspaces:
            workspace.rest()
