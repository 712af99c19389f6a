"""Everyone on the server, each behind an unguessable token."""

import atexit
import gc
import logging
import secrets
import threading
import time

from mai_core.base.errors import quote
from mai_core.project.autosave import AutosaveFolder, AutosaveRoot
from mai_core.workspace.scheduler import Scheduler
from mai_core.workspace.server.autosave import Autosave
from mai_core.workspace.server.visitor import Visitor

SAVE_EVERY = 1  # second
REST_AFTER = 10 * 60
FORGET_AFTER = 3 * 60 * 60
MAX_VISITORS = 100
MAX_BYTES = 4 * 2**30


class Visitors:
    def __init__(self, root: AutosaveRoot | None = None, visitors_root: AutosaveRoot | None = None) -> None:
        """`root` is for the host's own work. Only a shared server has a `visitors_root`, for everyone else's."""
        self.scheduler = Scheduler()
        self._root = root
        self._visitors_root = visitors_root
        self._visitors: dict[str, Visitor] = {}
        self._lock = threading.Lock()
        threading.Thread(target=self._tidy_forever, daemon=True).start()
        if root:
            threading.Thread(target=self._save_forever, daemon=True).start()
            atexit.register(self._save_all)

    def visitor(self, token: str | None, is_host: bool = True) -> tuple[str, Visitor]:
        """A token that is neither in use nor has saved work gets a new one, so nobody can choose another's."""
        with self._lock:
            if token is None or not (token in self._visitors or self._has_saved_work(token)):
                token = secrets.token_urlsafe(32)
            if token not in self._visitors:
                self._visitors[token] = Visitor(self.scheduler, self._autosave(token, is_host), is_host)
            visitor = self._visitors[token]
            if is_host and not visitor.is_host:  # the host came in by a shared link first
                visitor.autosave = self._autosave(token, is_host)
                visitor.is_host = True
            visitor.last_seen = time.monotonic()
        return token, visitor

    def other_folders(self, visitor: Visitor) -> list[AutosaveFolder]:
        """Return the folders of the host's other browsers, and of those whose cookie is lost."""
        if not (self._root and visitor.autosave):
            return []
        return [folder for folder in self._root.browser_folders() if folder != visitor.autosave.folder]

    def _has_saved_work(self, token: str) -> bool:
        return any(root and root.folder(token).work_ids() for root in (self._root, self._visitors_root))

    def _autosave(self, token: str, is_host: bool) -> Autosave | None:
        own, theirs = self._root, self._visitors_root
        if own and is_host:
            folder = own.folder(token)
            if theirs:  # what the host saved as a visitor must not expire
                for work_id in set(theirs.folder(token).work_ids()) - set(folder.work_ids()):
                    folder.take(work_id, theirs.folder(token))
            return Autosave(folder, own.max_bytes)
        if not (own and theirs):
            return None
        if own.folder(token).work_ids():  # from a time when this server was not shared, or saved for everyone
            return Autosave(own.folder(token), theirs.max_bytes)
        return Autosave(theirs.folder(token), theirs.max_bytes, theirs.max_total_bytes, theirs.max_days)

    def tidy(self, now: float) -> None:
        """Rest the absent, and forget the long gone; when the server is crowded, the longest absent first."""
        with self._lock:
            held = sum(visitor.bytes for visitor in self._visitors.values())
            for token, visitor in sorted(self._visitors.items(), key=lambda item: item[1].last_seen):
                absent = now - visitor.last_seen
                if absent < REST_AFTER:
                    break
                visitor.rest()
                if any(map(visitor.must_keep, visitor.workspaces)):
                    continue
                # Empty visits do not count, or anyone could push out others' work by opening the page often enough.
                working = sum(bool(each.workspaces or each.model) for each in self._visitors.values())
                crowded = working > MAX_VISITORS or held > MAX_BYTES
                if crowded or absent > FORGET_AFTER or not (visitor.workspaces or visitor.model):
                    held -= visitor.bytes
                    del self._visitors[token]

    def _save_all(self) -> None:
        """Write every last change as the server ends, which would cut the saving threads short."""
        for visitor in list(self._visitors.values()):
            for workspace in visitor.workspaces:
                if visitor.autosave and visitor.autosave.has_changed(workspace):
                    visitor.autosave.save(workspace)  # which first waits for a save that is under way
                    if workspace.id in visitor.autosave.warnings:
                        name = quote(workspace.dataset.name)
                        logging.getLogger(__name__).warning("The last changes to %s could not be autosaved.", name)

    def _save_forever(self) -> None:
        while True:
            time.sleep(SAVE_EVERY)
            for visitor in list(self._visitors.values()):
                try:
                    self._start_saving(visitor)
                except Exception:  # one visitor's trouble must not end everyone's autosave
                    logging.getLogger(__name__).exception("An autosave could not start")

    def _start_saving(self, visitor: Visitor) -> None:
        """In threads of their own, so that one large table does not hold up everyone's names."""
        for workspace in visitor.workspaces:
            if visitor.autosave and visitor.autosave.is_due(workspace) and visitor.autosave.has_settled(workspace):
                threading.Thread(target=visitor.autosave.save, args=(workspace,), daemon=True).start()

    def _tidy_forever(self) -> None:
        while True:
            time.sleep(60)
            self.tidy(time.monotonic())
            if self._visitors_root:
                self._visitors_root.remove_expired()
            gc.collect()  # pages leave figures in reference cycles, and Streamlit's own collection is turned off
