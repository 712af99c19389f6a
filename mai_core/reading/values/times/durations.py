"""Lengths of time, such as 1:05:30, 5:30 and 1h 30m, and times of day, such as 2:56 PM."""

import re

from mai_core.reading.values.names import name_words

CLOCK = re.compile(r"(-?)(?:(\d+) days?,? )?(?:(\d+):(?=\d\d:))?(\d+):([0-5]\d(?:[.,]\d+)?)")
SPELLED = re.compile(
    r"(?:(\d+) ?d(?:ays?)? ?)?(?:(\d+) ?h(?:rs?|ours?)? ?)?"
    r"(?:(\d+) ?m(?:ins?|inutes?)? ?)?(?:(\d+) ?s(?:ecs?|econds?)?)?",
    re.IGNORECASE,
)
ISO = re.compile(r"(-?)P(?:(\d+)D)?T(?=\d)(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d+)?)S)?")  # as .ods holds long times
TWELVE_HOUR = re.compile(r"(0?\d|1[0-2])(?:[:.]([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?)? ?([ap])\.? ?m\.?", re.IGNORECASE)
HOURS_AND_MINUTES = re.compile(r"\d\d?:[0-5]\d")
CLOCK_TIME = re.compile(r"(?:[01]?\d|2[0-3]):[0-5]\d(?::[0-5]\d)?|24:00(?::00)?")
CLOCK_NAME = re.compile(
    r"\b(?:start(?:s|ed|ing)?|begins?|end(?:s|ed|ing)?|arriv(?:al|e[sd]?)|depart(?:s|ed|ure)?|dep|arr|open(?:s|ed|ing)?"
    r"|clos(?:e[sd]?|ing)|pick ?up|drop ?off|(?:check|clock|log|sign) ?(?:in|out)|wake ?(?:up)?|bed|sunrise|sunset"
    r"|scheduled|appointment|clock|hour|uhrzeit|heure|hora)(?:time)?\b|time ?(?:of day|stamp|in$|out$)|\w at$"
    r"|\b(?:order|booking|local|event|transaction|purchase|admission) ?time"
)
LENGTH_NAME = re.compile(
    r"duration|dauer|dur[eé]e|\w to \w|\b(?:elapsed|length|lap|pace|split|wait\w*|delay|spent|taken|total|average|avg"
    r"|per|since|until|mins?|minutes|secs?|seconds|ss|run ?time|talk|hold|handle|response)\b"
)
HOURS_NAME = re.compile(r"\b(?:hours|hrs|hh? mm)\b")
SECONDS_A_DAY = 86_400
SECONDS = (SECONDS_A_DAY, 3_600, 60, 1)  # in a day, an hour, a minute and a second: the order of the patterns' groups


def parse_duration(text: str) -> float | None:
    """Return a duration in seconds, or None if the text is not one. Two parts are minutes and seconds.

    A time with AM or PM counts from midnight.

    >>> parse_duration("1:00:30"), parse_duration("10:07"), parse_duration("1h 30m"), parse_duration("12")
    (3630.0, 607.0, 5400.0, None)
    """
    if match := TWELVE_HOUR.fullmatch(text):
        hour, minute, second, half = match.groups()
        hours = int(hour) % 12 + (12 if half in "pP" else 0)
        sign = ""
        parts = ["", str(hours), minute, second]
    elif match := CLOCK.fullmatch(text) or ISO.fullmatch(text):
        sign, *parts = match.groups()
    elif text and (match := SPELLED.fullmatch(text)):
        sign = ""
        parts = list(match.groups())
    else:
        return None
    seconds = sum(float(part.replace(",", ".")) * unit for part, unit in zip(parts, SECONDS, strict=True) if part)
    return -seconds if sign else seconds


def parse_time_of_day(text: str) -> float | None:
    """Return the seconds since midnight, or None if the text is no time. Two parts are hours and minutes.

    >>> parse_time_of_day("12:30 AM"), parse_time_of_day("2 p.m."), parse_time_of_day("14:00")
    (1800.0, 50400.0, 50400.0)
    """
    return parse_duration(f"{text}:00" if HOURS_AND_MINUTES.fullmatch(text) else text)


def are_times_of_day(texts: list[str]) -> bool:
    """Say whether cells are times with AM or PM. Bare hours need both, since "5 pm" could be a length."""
    matches = [match for text in texts if (match := TWELVE_HOUR.fullmatch(text))]
    has_both_halves = len({match[4].lower() for match in matches}) == 2
    return has_both_halves or any(":" in match[0] for match in matches)


def fit_a_clock(texts: list[str]) -> bool:
    """Say whether every duration here could be a time on the 24-hour clock."""
    return all(CLOCK_TIME.fullmatch(text) or parse_duration(text) is None for text in texts)


def names_a_length(name: str) -> bool:
    """Say whether a column's name calls it a length of time, as "lap_time" and "time to close" do."""
    return bool(LENGTH_NAME.search(name_words(name)))


def names_a_time_of_day(name: str) -> bool:
    """Say whether a column's name calls it a time of day, as "start_time" and "arrived" do."""
    return bool(CLOCK_NAME.search(name_words(name))) and not names_a_length(name)


def count_hours(name: str, texts: list[str]) -> bool:
    """Say whether cells such as 37:30 are hours and minutes because their column's name says so."""
    are_all_short = all(HOURS_AND_MINUTES.fullmatch(text) or parse_duration(text) is None for text in texts)
    return bool(HOURS_NAME.search(name_words(name))) and are_all_short


def has_several_parts(text: str) -> bool:
    """Say whether a text holds more than one number, unlike "5 min" or "3m", which are numbers with a unit."""
    return len(re.findall(r"\d+", text)) > 1


def duration_text(seconds: float) -> str:
    """Write a duration so that `parse_duration` reads it back, to the millisecond.

    >>> duration_text(-3630)
    '-1:00:30'
    """
    sign = "-" if seconds < 0 else ""
    all_minutes, rest = divmod(round(abs(seconds), 3), 60)
    hours, minutes = divmod(all_minutes, 60)
    return f"{sign}{hours:.0f}:{minutes:02.0f}:{rest:06.3f}".removesuffix(".000")
