"""How long steps report their progress. A reporter may raise to cancel the step."""

from collections.abc import Callable

Progress = Callable[[float, str], None]


def silent(fraction: float, message: str) -> None:
    """Report to no one."""


def part(progress: Progress, start: float, end: float, message: str = "") -> Progress:
    """Squeeze a step's own 0 to 1 into a stretch of a longer task."""
    return lambda fraction, text: progress(start + fraction * (end - start), message or text)
