"""A piece of background work that reports its progress and can be cancelled."""

import logging
import threading
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

from mai_core.base.errors import InputError

Result = TypeVar("Result")
log = logging.getLogger(__name__)


class Cancelled(Exception):
    pass


class Job(Generic[Result]):
    """`work(progress, *results)` runs once the jobs in `after` have their results.

    A `patient` job is a long check that stands back for what someone is waiting to see.
    """

    def __init__(self, title: str, work: Callable[..., Result], *after: "Job[Any]", patient: bool = False) -> None:
        self.title, self.patient = title, patient
        self.work: Callable[..., Result] | None = work
        self.after = after
        self.state = "queued"  # then running, and done, failed or cancelled
        self.fraction, self.message = 0.0, title
        self.seconds = 0.0  # for which it has run
        self.error: InputError | None = None
        self.result: Result
        self.owner: Hashable = None
        self._give_way: Callable[[], None] | None = None
        self._cancelled = False
        self._ended = threading.Event()

    @classmethod
    def holding(cls, result: Result) -> "Job[Result]":
        job = cls("", lambda progress: result)
        job.run()
        return job

    @property
    def done(self) -> bool:
        return self.state == "done"

    @property
    def pending(self) -> bool:
        return self.state in ("queued", "running")

    @property
    def discarded(self) -> bool:
        return self.state == "cancelled" or (
            self.pending and (self._cancelled or any(job.discarded for job in self.after))
        )

    @property
    def unblocked(self) -> bool:
        return not any(job.pending for job in self.after)

    def cancel(self) -> None:
        self._cancelled = True

    def wait(self, seconds: float) -> bool:
        return self._ended.wait(seconds)

    def _progress(self, fraction: float, message: str) -> None:
        if self._give_way and not self._cancelled:
            self._give_way()
        if self._cancelled:
            raise Cancelled
        self.fraction, self.message = min(max(fraction, 0), 1), message

    def run(self, give_way: Callable[[], None] | None = None) -> None:
        """`give_way` is called at each progress report, and may hold the job up."""
        self._give_way = give_way
        self.state, state = "running", "failed"
        try:
            if self.discarded or self.work is None:
                raise Cancelled
            for job in self.after:
                if job.error:
                    raise job.error
            self.result, state = self.work(self._progress, *(job.result for job in self.after)), "done"
        except Cancelled:
            state = "cancelled"
        except InputError as error:
            self.error = type(error)(str(error))  # without the traceback, which would keep the data alive
        except MemoryError:
            self.error = InputError(f"{self.title} ran out of memory. Use fewer rows or columns, or smaller sizes.")
        except Exception:
            log.exception("%s failed", self.title)
            self.error = InputError(
                f"{self.title} failed unexpectedly; the server's log has the details. Try other settings."
            )
        self.work, self.after, self._give_way, self.state = None, (), None, state
        self._ended.set()
