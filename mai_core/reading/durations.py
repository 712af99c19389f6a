"""Lengths of time, such as 1:05:30, 5:30 and 1h 30m."""

import re

CLOCK = re.compile(r"(-?)(?:(\d+) days?,? )?(?:(\d+):(?=\d\d:))?(\d+):([0-5]\d(?:[.,]\d+)?)")
SPELLED = re.compile(
    r"(?:(\d+) ?d(?:ays?)? ?)?(?:(\d+) ?h(?:rs?|ours?)? ?)?"
    r"(?:(\d+) ?m(?:ins?|inutes?)? ?)?(?:(\d+) ?s(?:ecs?|econds?)?)?",
    re.IGNORECASE,
)
SECONDS = (86_400, 3_600, 60, 1)


def parse_duration(text: str) -> float | None:
    """In seconds. Two parts are minutes and seconds.

    >>> parse_duration("1:00:30"), parse_duration("10:07"), parse_duration("1h 30m"), parse_duration("12")
    (3630.0, 607.0, 5400.0, None)
    """
    if match := CLOCK.fullmatch(text):
        sign, *parts = match.groups()
    elif text and (match := SPELLED.fullmatch(text)):
        sign, parts = "", list(match.groups())
    else:
        return None
    seconds = sum(float(part.replace(",", ".")) * unit for part, unit in zip(parts, SECONDS, strict=True) if part)
    return -seconds if sign else seconds


def has_several_parts(text: str) -> bool:
    """Unlike "5 min" or "3m", which are numbers with a unit."""
    return len(re.findall(r"\d+", text)) > 1


def duration_text(seconds: float) -> str:
    minutes, rest = divmod(round(abs(seconds), 3), 60)
    return f"{'-' * (seconds < 0)}{minutes // 60:.0f}:{minutes % 60:02.0f}:{rest:06.3f}".removesuffix(".000")
