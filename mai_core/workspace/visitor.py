"""One browser's tables. Each has a workspace of its own, so opening one takes nothing from another."""

import secrets
import threading
import time
from collections.abc import Callable

from mai_core.project.contents import Project
from mai_core.workspace.loading import Loaded
from mai_core.workspace.results import Results
from mai_core.workspace.scheduler import Scheduler
from mai_core.workspace.state import Workspace

MOST_TABLES = 8
MOST_BYTES = 600 * 2**20
ALWAYS_KEPT = 2  # the open table, and the last one that was worked on


class Visitor:
    def __init__(self, scheduler: Scheduler) -> None:
        self.scheduler = scheduler
        self.owner = secrets.token_hex(8)  # the scheduler's name for this visitor
        self.last_seen = time.monotonic()
        self.workspaces: list[Workspace] = []  # the latest used first
        self.model: Project | None = None  # the last project opened without its rows
        self._lock = threading.Lock()

    @property
    def bytes(self) -> int:
        return sum(workspace.bytes for workspace in self.workspaces)

    def find(self, wanted: Callable[[Workspace], bool]) -> Workspace | None:
        return next(filter(wanted, self.workspaces), None)

    def new_workspace(self, loaded: Loaded) -> Workspace:
        return Workspace(Results(self.scheduler, self.owner), loaded)

    def use(self, workspace: Workspace) -> None:
        """Put it first. Past the limits, tables that were only looked at go before those that were worked on."""
        with self._lock:
            kept = [workspace, *(other for other in self.workspaces if other is not workspace)]
            while len(kept) > 1 and (len(kept) > MOST_TABLES or sum(other.bytes for other in kept) > MOST_BYTES):
                spare = [other for other in kept[1:] if other.is_untouched] or kept[ALWAYS_KEPT:]
                if not spare:
                    break
                spare[-1].rest()
                kept.remove(spare[-1])
            self.workspaces = kept

    def rest(self) -> None:
        for workspace in self.workspaces:
            workspace.rest()
