"""Headers of several rows, as Qualtrics, SurveyMonkey, Orange and merged spreadsheet cells give."""

import re
from dataclasses import dataclass, field

ORANGE_TYPES = re.compile(r"continuous|discrete|string|text|time|basket|[cdst]", re.IGNORECASE)
ORANGE_FLAGS = re.compile(r"((class|meta|ignore|weight|[cmiw]|\S+=\S*)\s*)*", re.IGNORECASE)
NO_OPTION = ("response", "open-ended response")  # what SurveyMonkey puts under a question that has one column


@dataclass(frozen=True)
class Start:
    header: int | None  # positions among the rows given
    data: int
    names: list[str] = field(default_factory=list)  # if they are not simply the header row's cells
    descriptions: list[str] = field(default_factory=list)


def signed_header(rows: list[list[str]]) -> Start | None:
    """A header that the program which wrote it makes unmistakable."""
    for at, row in enumerate(rows[1:10], start=1):
        filled = [cell for cell in row if cell]
        if sum(cell.startswith(('{"ImportId"', "{'ImportId'")) for cell in row) > len(filled) / 2:
            return Start(at - 2, at + 1, descriptions=rows[at - 1]) if at > 1 else Start(0, 2)
        if _is_alone(rows, at, [place for place, cell in enumerate(row) if cell.lower() in NO_OPTION]):
            return Start(at - 1, at + 1, two_level_names(rows[at - 1], row))
    if len(rows) > 3 and _are_orange_types(rows):
        return Start(0, 2 + all(map(ORANGE_FLAGS.fullmatch, rows[2])))
    return None


def _is_alone(rows: list[list[str]], at: int, places: list[int]) -> bool:
    """Whether those cells are a subheading, and neither a column's own name nor an answer."""
    named_above = bool(places) and all(rows[at - 1][place] for place in places)
    is_subheading = not all(rows[at]) or len(places) > 1
    return named_above and is_subheading and not any(row[p] == rows[at][p] for row in rows[at + 1 :] for p in places)


def _are_orange_types(rows: list[list[str]]) -> bool:
    """A type is a word or its first letter, or the list of a discrete column's values."""
    is_type = [bool(ORANGE_TYPES.fullmatch(cell)) for cell in rows[1]]
    if not any(is_type) or not all(known or " " in cell for known, cell in zip(is_type, rows[1], strict=True)):
        return False
    return not any(row[at] == rows[1][at] for row in rows[3:] for at in range(len(row)) if is_type[at])


def two_level_names(upper: list[str], lower: list[str]) -> list[str]:
    """A heading stands over its own column and the unheaded ones after it.

    >>> two_level_names(["ID", "Plan", "Visits", ""], ["ID", "Response", "Shop", "Web"])
    ['ID', 'Plan', 'Visits: Shop', 'Visits: Web']
    """
    names, heading = [], ""
    for above, below in zip(upper, lower, strict=True):
        heading = above or heading
        own = "" if below == above or below.lower() in NO_OPTION else below
        names.append(": ".join(filter(None, [heading if own or above else "", own])))
    return names


def needs_both(upper: list[str], lower: list[str]) -> bool:
    """Whether a heading spans columns, and the row under it cannot name them alone."""
    pairs = list(zip(upper, lower, strict=True))
    first = next((at for at, cell in enumerate(upper) if cell), len(upper))
    spans = any(below and not above for above, below in pairs[first:]) or len(set(upper) - {""}) < sum(map(bool, upper))
    named = [cell for cell in lower if cell]
    lacks = len(set(named)) < len(named) or any(above and below in ("", above) for above, below in pairs)
    return spans and lacks and (sum(map(bool, upper)) > 1 or first > 0)
