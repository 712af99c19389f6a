"""The workspaces of everyone on the server, each behind an unguessable token."""

import gc
import secrets
import threading
import time

from mai_core.jobs import Scheduler
from mai_core.workspace.state import Workspace

REST_AFTER = 10 * 60
FORGET_AFTER = 3 * 60 * 60
MOST_WORKSPACES = 100
MOST_TABLE_BYTES = 4 * 2**30


class Visitors:
    def __init__(self) -> None:
        self.scheduler = Scheduler()
        self._workspaces: dict[str, Workspace] = {}
        self._lock = threading.Lock()
        threading.Thread(target=self._tidy_forever, daemon=True).start()

    def workspace(self, token: str | None) -> tuple[str, Workspace]:
        """A token that this server did not issue gets a new one, so nobody can choose another's."""
        with self._lock:
            if token is None or token not in self._workspaces:
                token = secrets.token_urlsafe(32)
                self._workspaces[token] = Workspace(self.scheduler)
            workspace = self._workspaces[token]
            workspace.last_seen = time.monotonic()
        return token, workspace

    def tidy(self, now: float) -> None:
        """Rest the absent, and forget the long gone; when the server is crowded, the longest absent first."""
        with self._lock:
            held = sum(workspace.table_bytes for workspace in self._workspaces.values())
            for token, workspace in sorted(self._workspaces.items(), key=lambda item: item[1].last_seen):
                absent = now - workspace.last_seen
                if absent < REST_AFTER:
                    break
                workspace.rest()
                crowded = len(self._workspaces) > MOST_WORKSPACES or held > MOST_TABLE_BYTES
                if crowded or absent > FORGET_AFTER or not (workspace.dataset or workspace.shared_model):
                    held -= workspace.table_bytes
                    del self._workspaces[token]

    def _tidy_forever(self) -> None:
        while True:
            time.sleep(60)
            self.tidy(time.monotonic())
            gc.collect()  # pages leave figures in reference cycles, and Streamlit's own collection is turned off
