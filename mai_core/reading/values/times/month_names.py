"""Dates in French, German, Spanish, Portuguese, Italian and Dutch, respelled in English."""

import re
from collections import defaultdict

from mai_core.reading.values.missing import unaccented

# Without accents, January first.
NAMES = [
    "january janvier januar janner enero janeiro gennaio januari",
    "february fevrier februar febrero fevereiro febbraio februari",
    "march mars marz maerz mrz marzo marco maart mrt",
    "april avril abril aprile",
    "may mai mayo maio maggio mei",
    "june juin juni junio junho giugno",
    "july juillet juli julio julho luglio",
    "august aout agosto augustus",
    "september septembre septiembre setiembre setembro settembre",
    "october octobre oktober octubre outubro ottobre",
    "november novembre noviembre novembro",
    "december decembre dezember diciembre dezembro dicembre",
]
SHORTEST = 3  # letters in an abbreviation
WEEKDAY = r"[a-z]{2,10}(?:-feira)?\.?,? (?:(?:den|le) )?"
DAY = r"(?P<day>\d{1,2})(?:er|\.?o\b|°|\.)?(?: de |[- /]?)"
CLOCK_WORD = r",? (?:(?:um|a las?|as?|alle|ore|om) )?"
DATE = re.compile(
    rf"(?:(?:{WEEKDAY})?{DAY})?(?P<month>[a-z]{{{SHORTEST},10}})\.?(?: del? |[- /,]*)"
    rf"(?P<year>(?:19|20)\d\d|(?(day)\d\d|(?!)))(?:{CLOCK_WORD}(?P<time>\d\d?:\d\d(?::\d\d)?)(?: uhr)?)?"
)
LONGEST_DATE = 60  # characters; longer text is spared the pattern
# Abbreviated months that are also words, as in "Set 2021".
LOOKALIKE = re.compile(r"(?:set|out|gen|mag|ago)\W*\d+", re.IGNORECASE)


def _months_by_spelling() -> dict[str, str]:
    """Return the English month for each name, and for each abbreviation that fits only one month."""
    months = defaultdict(set)
    for line in NAMES:
        english, *_ = names = line.split()
        for name in names:
            for length in range(SHORTEST, len(name) + 1):
                months[name[:length]].add(english)
    return {spelling: fitting.pop() for spelling, fitting in months.items() if len(fitting) == 1}


MONTHS_BY_SPELLING = _months_by_spelling()


def in_english(text: str) -> str:
    """Respell a date that names its month; return any other text as it is.

    >>> in_english("1er août 2024"), in_english("Mo., 4. März 2024 um 10:30"), in_english("3 maisons 2024")
    ('1 august 2024', '4 march 2024 10:30', '3 maisons 2024')
    """
    match = DATE.fullmatch(unaccented(text).lower()) if len(text) <= LONGEST_DATE else None
    if not match or match["month"] not in MONTHS_BY_SPELLING:
        return text
    parts = [match["day"], MONTHS_BY_SPELLING[match["month"]], match["year"], match["time"]]
    return " ".join(filter(None, parts))
