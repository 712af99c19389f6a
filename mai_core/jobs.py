"""Background work: a few threads that all visitors share, served in turns."""

import logging
import os
import threading
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from threadpoolctl import threadpool_limits

from mai_core.errors import InputError

Result = TypeVar("Result")
log = logging.getLogger(__name__)


class Cancelled(Exception):
    pass


class Job(Generic[Result]):
    """`work(progress, *results)` runs once the jobs in `after` have their results.

    A `patient` job is a long check that must leave a thread free for what someone is waiting to see.
    """

    def __init__(self, title: str, work: Callable[..., Result], *after: "Job[Any]", patient: bool = False) -> None:
        self.title, self.patient = title, patient
        self.work: Callable[..., Result] | None = work
        self.after = after
        self.state = "queued"  # then running, and done, failed or cancelled
        self.fraction, self.message = 0.0, title
        self.error: InputError | None = None
        self.result: Result
        self.owner: object = None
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

    def cancel(self) -> None:
        self._cancelled = True

    def wait(self, seconds: float) -> bool:
        return self._ended.wait(seconds)

    def _progress(self, fraction: float, message: str) -> None:
        if self._cancelled:
            raise Cancelled
        self.fraction, self.message = min(max(fraction, 0), 1), message

    def run(self) -> None:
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
        self.work, self.after, self.state = None, (), state
        self._ended.set()


class Scheduler:
    def __init__(self, threads: int | None = None) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 2
        self.threads = threads or min(max(cores, 2), 4)
        self._cores_each = max(1, cores // self.threads)
        # Threads that each claim every core slow one another badly. torch reads this when it is first imported.
        os.environ.setdefault("OMP_NUM_THREADS", str(self._cores_each))
        self._queue: list[Job[Any]] = []
        self._running: list[Job[Any]] = []
        self._changed = threading.Condition()
        for _ in range(self.threads):
            threading.Thread(target=self._serve, daemon=True).start()

    def submit(self, job: Job[Result], owner: object) -> Job[Result]:
        with self._changed:
            job.owner = owner
            self._queue.append(job)
            self._changed.notify_all()
        return job

    def place(self, job: Job[Any]) -> int:
        """How many visitors are to be served before this job's owner; 0 if it is being served."""
        with self._changed:
            if any(other.owner is job.owner for other in self._running):
                return 0
            owners = list(dict.fromkeys(id(other.owner) for other in self._queue))
            return owners.index(id(job.owner)) + 1 if id(job.owner) in owners else 0

    def _next(self) -> Job[Any] | None:
        patient_may_start = sum(job.patient for job in self._running) < max(self.threads - 1, 1)
        ready = [
            job
            for job in self._queue
            if job.discarded
            or (not any(other.pending for other in job.after) and (patient_may_start or not job.patient))
        ]
        job = min(
            ready, key=lambda job: (job.patient, sum(other.owner is job.owner for other in self._running)), default=None
        )
        if job:
            self._queue.remove(job)
            self._queue.sort(key=lambda other: other.owner is job.owner)  # its owner goes to the back
            self._running.append(job)
        return job

    def _serve(self) -> None:
        threadpool_limits(self._cores_each)
        while True:
            with self._changed:
                job = self._changed.wait_for(self._next)
            assert job
            job.run()
            with self._changed:
                self._running.remove(job)
                self._changed.notify_all()
            del job
