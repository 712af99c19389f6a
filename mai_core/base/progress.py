"""How long tasks report their progress. A reporter may raise to cancel the task."""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event
from typing import TypeVar

Result = TypeVar("Result")
Progress = Callable[[float, str], None]


def silent(fraction: float, message: str) -> None:
    """Report to no one."""


def part(progress: Progress, start: float, end: float, message: str = "") -> Progress:
    """Squeeze a task's own 0 to 1 into a stretch of a longer one."""
    return lambda fraction, text: progress(start + fraction * (end - start), message or text)


@contextmanager
def meanwhile(work: Callable[[Progress], Result]) -> Iterator[Future[Result]]:
    """Run `work` in another thread. Leaving the block stops it at its next report."""
    has_left = Event()

    def stop_if_left(fraction: float, message: str) -> None:
        if has_left.is_set():
            raise CancelledError

    with ThreadPoolExecutor(1) as pool:
        try:
            yield pool.submit(work, stop_if_left)
        finally:
            has_left.set()
