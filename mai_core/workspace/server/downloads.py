"""The files that a tab has asked for."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field

from mai_core.base.jobs import Job
from mai_core.base.progress import Progress

Contents = bytes | tuple[bytes, str]  # a file, or a file and something that its user must be told
Writer = Callable[[Progress], Contents]
MAX_FINISHED = 2


@dataclass(eq=False)
class Download:
    file_name: str
    job: Job[Contents]
    id: str = field(default_factory=lambda: secrets.token_hex(4))

    @property
    def data_and_note(self) -> tuple[bytes, str]:
        contents = self.job.result
        return contents if isinstance(contents, tuple) else (contents, "")


class Downloads:
    def __init__(self, start: Callable[[Job[Contents]], Job[Contents]]) -> None:
        self._start = start
        self._asked: dict[str, Callable[[], Writer]] = {}
        self.files: list[Download] = []

    def ask(self, file_name: str, prepare: Callable[[], Writer]) -> None:
        """`prepare` is called in `start_asked`, since a name typed just before the click may arrive after it."""
        self._asked[file_name] = prepare

    def start_asked(self) -> None:
        while self._asked:
            file_name, prepare = self._asked.popitem()
            finished = [file for file in self.files if not file.job.pending]
            for file in self.files:
                if file.file_name == file_name or file in finished[:-MAX_FINISHED]:
                    self.dismiss(file)
            self.files = [*self.files, Download(file_name, self._start(Job("Preparing the file", prepare())))]

    def dismiss(self, file: Download) -> None:
        file.job.cancel()
        self.files = [other for other in self.files if other is not file]
