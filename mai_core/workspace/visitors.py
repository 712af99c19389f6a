"""Everyone on the server, each behind an unguessable token."""

import gc
import secrets
import threading
import time

from mai_core.workspace.scheduler import Scheduler
from mai_core.workspace.visitor import Visitor

REST_AFTER = 10 * 60
FORGET_AFTER = 3 * 60 * 60
MOST_VISITORS = 100
MOST_BYTES = 4 * 2**30


class Visitors:
    def __init__(self) -> None:
        self.scheduler = Scheduler()
        self._visitors: dict[str, Visitor] = {}
        self._lock = threading.Lock()
        threading.Thread(target=self._tidy_forever, daemon=True).start()

    def visitor(self, token: str | None) -> tuple[str, Visitor]:
        """A token that this server did not issue gets a new one, so nobody can choose another's."""
        with self._lock:
            if token is None or token not in self._visitors:
                token = secrets.token_urlsafe(32)
                self._visitors[token] = Visitor(self.scheduler)
            visitor = self._visitors[token]
            visitor.last_seen = time.monotonic()
        return token, visitor

    def tidy(self, now: float) -> None:
        """Rest the absent, and forget the long gone; when the server is crowded, the longest absent first."""
        with self._lock:
            held = sum(visitor.bytes for visitor in self._visitors.values())
            for token, visitor in sorted(self._visitors.items(), key=lambda item: item[1].last_seen):
                absent = now - visitor.last_seen
                if absent < REST_AFTER:
                    break
                visitor.rest()
                crowded = len(self._visitors) > MOST_VISITORS or held > MOST_BYTES
                if crowded or absent > FORGET_AFTER or not (visitor.workspaces or visitor.model):
                    held -= visitor.bytes
                    del self._visitors[token]

    def _tidy_forever(self) -> None:
        while True:
            time.sleep(60)
            self.tidy(time.monotonic())
            gc.collect()  # pages leave figures in reference cycles, and Streamlit's own collection is turned off
