"""Where the table starts in a grid: title rows, the header and a row of units."""

import re
from collections import Counter
from collections.abc import Collection

import numpy as np

from mai_core.base.errors import quote_some
from mai_core.reading import dates
from mai_core.reading.durations import CLOCK
from mai_core.reading.extra_headers import Start, needs_both, signed_header, two_level_names
from mai_core.reading.gaps import is_gap_among_numbers, spelling_key
from mai_core.reading.numbers import parse_number

MOST_TITLE_ROWS = 40


def is_value(text: str) -> bool:
    return parse_number(text) is not None or dates.looks_like_date(text) or bool(CLOCK.fullmatch(text))


class _Body:
    """What the rows at the top of a file usually hold, column by column."""

    def __init__(self, rows: list[list[str]]) -> None:
        self.rows = rows
        later = rows[min(MOST_TITLE_ROWS, len(rows) // 2) :]
        self.usual_fill = float(np.median([_fill(row) for row in later]))
        self.numeric, self.counts = [], []
        for position in range(len(rows[0])):
            cells = [row[position] for row in later[:60] if not is_gap_among_numbers(row[position])]
            self.numeric.append(bool(cells) and sum(map(is_value, cells)) >= 0.7 * len(cells))
            self.counts.append(Counter(row[position].casefold() for row in rows))

    def is_full(self, row: list[str]) -> bool:
        return _fill(row) > self.usual_fill / 2 and not row[0].startswith("# ")

    def votes(self, row: list[str]) -> tuple[int, int]:
        """How many cells look like data, and how many like names."""
        copies = self.rows.count(row)  # a header may recur where files were joined
        data = names = 0
        is_first = row is next(filter(self.is_full, self.rows), None)
        numbered = _is_numbering([cell for cell in row if is_value(cell)], len(row), is_first)
        for cell, numeric, counts in zip(row, self.numeric, self.counts, strict=True):
            if is_gap_among_numbers(cell) or (not numeric and _is_tick_box(counts)):
                continue
            if numeric:
                is_data = is_value(cell) and not numbered
            elif counts[cell.casefold()] > copies:
                is_data = True
            elif len(counts) <= len(self.rows) / 3:
                is_data = False
            else:
                continue  # among mostly distinct words, one more says nothing
            data, names = data + is_data, names + (not is_data)
        return data, names


def _is_tick_box(counts: Counter[str]) -> bool:
    """Blanks and one answer, which may well be the column's own name; a heading above may add a word."""
    answers = [times for cell, times in counts.items() if cell]
    return counts[""] > 1 and len(answers) <= 2 and sum(times > 1 for times in answers) == 1


def _fill(row: list[str]) -> int:
    return sum(map(bool, row))


def _is_numbering(cells: list[str], width: int, is_first: bool) -> bool:
    """Columns named 2021, 2022, 2023; or 0, 1, 2, which under a header would be someone's answers."""
    if len(cells) < 2 or not all(re.fullmatch("[0-9]{1,4}", cell) for cell in cells):
        return False
    numbers = [int(cell) for cell in cells]
    consecutive = numbers == list(range(numbers[0], numbers[0] + len(numbers)))
    return consecutive and (
        1900 <= numbers[0] <= 2100 or (is_first and numbers[0] <= 1 and len(cells) >= max(3, width - 1))
    )


def _name_quality(row: list[str]) -> int:
    return len({cell for cell in row if cell and not re.fullmatch(r"[(\[].*[)\]]", cell)})


def find_start(rows: list[list[str]], known_names: Collection[str] = ()) -> Start:
    """`rows` are the first non-empty rows, with their cells stripped."""
    signed = signed_header(rows)
    if known := _known_header(rows, {spelling_key(name) for name in known_names}):
        return signed if signed and signed.header == known.header and not known.names else known
    if signed:
        return signed
    if len(rows) == 1:
        return Start(None, 0) if any(map(is_value, rows[0])) else Start(0, 1)
    body = _Body(rows)
    votes = [body.votes(row) for row in rows[:MOST_TITLE_ROWS]]
    full = [position for position, row in enumerate(rows[:MOST_TITLE_ROWS]) if body.is_full(row)]
    first_data = next((at for at in full if votes[at][0] > votes[at][1]), None)
    if first_data is None:
        header = full[0] if full else 0
        return Start(header, header + 1)
    above = [at for at in range(first_data) if at in full or votes[at][1] >= body.usual_fill / 2]
    if not above:
        # Without a header, only rows with nothing like data in them are titles.
        return Start(None, next(at for at, (data, _) in enumerate(votes) if data))
    header = max(above, key=lambda at: (_name_quality(rows[at]), -at if at in full else at))
    for upper in (header, header - 1):
        if upper >= 0 and _is_lower_header(rows[upper + 1], rows[upper], body) and needs_both(*rows[upper : upper + 2]):
            return Start(upper, upper + 2, two_level_names(*rows[upper : upper + 2]))
    if _is_units(rows[header + 1], body):
        return Start(header, header + 2, descriptions=[cell.strip("-–") for cell in rows[header + 1]])
    return Start(header, header + 1)


def _known_header(rows: list[list[str]], known: set[str]) -> Start | None:
    """The row, or pair of rows, that has the most of an earlier table's names, if that is at least half."""
    starts = [Start(at, at + 1) for at in range(min(len(rows), MOST_TITLE_ROWS))]
    starts += [Start(at, at + 2, two_level_names(*rows[at : at + 2])) for at in range(len(starts) - 1)]

    def found(start: Start) -> int:
        return len(known & {spelling_key(name) for name in start.names or rows[start.data - 1]})

    return best if known and found(best := max(starts, key=found)) >= len(known) / 2 else None


def _is_lower_header(lower: list[str], upper: list[str], body: _Body) -> bool:
    """No number stands over the numbers, and no word recurs, except where a tick box's answer repeats its option."""
    is_tick_box = list(map(_is_tick_box, body.counts))
    own = [
        cell if not tick and cell != above else "" for cell, above, tick in zip(lower, upper, is_tick_box, strict=True)
    ]
    data, names = body.votes(own)
    return not data and (names > 0 or (any(is_tick_box) and any(body.numeric) and not any(own)))


def _is_units(row: list[str], body: _Body) -> bool:
    """A row under the header with words, never numbers, above the number columns; or with dashes for "no unit"."""
    if len(row) > 1 and set(row) <= {"", "-", "–"}:
        return True
    words = [
        cell for cell, numeric in zip(row, body.numeric, strict=True) if numeric and not is_gap_among_numbers(cell)
    ]
    return (
        bool(words)
        and body.votes(row)[0] == 0
        and (sum(body.numeric) > 1 or _fill(row) < body.usual_fill or words[0][0] in "([")
    )


def unique_names(cells: list[str], notes: list[str]) -> list[str]:
    """Name blank headers by position and number the repeated ones."""
    names: list[str] = []
    taken = set(cells)
    for position, cell in enumerate(cells, start=1):
        name = base = cell or f"column {position}"
        copy = 1
        while name in names or (name != cell and name in taken):
            copy += 1
            name = f"{base} ({copy})"
        names.append(name)
    if any(cells) and (changed := [name for name, cell in zip(names, cells, strict=True) if name != cell]):
        notes.append(f"Blank or repeated column names became {quote_some(changed)}.")
    return names
