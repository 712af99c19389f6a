"""Where the table starts in a grid: title rows, the header and a row of units."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from mai_core.base.errors import quote_some
from mai_core.reading import dates
from mai_core.reading.gaps import is_gap_among_numbers, spelling_key
from mai_core.reading.numbers import parse_number

MOST_TITLE_ROWS = 40


@dataclass(frozen=True)
class Start:
    header: int | None  # positions among the rows given
    data: int


def is_value(text: str) -> bool:
    return parse_number(text) is not None or dates.looks_like_date(text)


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
        numbered = _is_numbering([cell for cell in row if is_value(cell)], len(row))
        for cell, numeric, counts in zip(row, self.numeric, self.counts, strict=True):
            if is_gap_among_numbers(cell):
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


def _fill(row: list[str]) -> int:
    return sum(map(bool, row))


def _is_numbering(cells: list[str], width: int) -> bool:
    """Columns named 0, 1, 2 or 2021, 2022, 2023."""
    if len(cells) < 2 or not all(re.fullmatch("[0-9]{1,4}", cell) for cell in cells):
        return False
    numbers = [int(cell) for cell in cells]
    consecutive = numbers == list(range(numbers[0], numbers[0] + len(numbers)))
    return consecutive and (1900 <= numbers[0] <= 2100 or (numbers[0] <= 1 and len(cells) >= max(3, width - 1)))


def _name_quality(row: list[str]) -> int:
    return len({cell for cell in row if cell and not re.fullmatch(r"[(\[].*[)\]]", cell)})


def find_start(rows: list[list[str]], known_names: Collection[str] = ()) -> Start:
    """`rows` are the first non-empty rows, with their cells stripped."""
    known = {spelling_key(name) for name in known_names}
    for position, row in enumerate(rows[:MOST_TITLE_ROWS]):
        if known and len(known & {spelling_key(cell) for cell in row}) >= len(known) / 2:
            return Start(position, position + 1)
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
    return Start(header, header + 1 + _is_units(rows[header + 1], body))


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
