"""Tests of whether a text mentions a term, which repeat `explain.mentions` step by step."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache

import pyarrow as pa

from mai_core.base.errors import InputError, quote
from mai_core.explain.kinds.mentions import lowered
from mai_core.export.sql.stored import StoredColumn

LAST_CASED_LETTER = 0x1E943
REPLACES_A_STEP = 12  # older SQLite parses only a few dozen nested calls
WORDS = "words"  # the name of the one-row table, and of its column


@dataclass(eq=False)
class MentionTests:
    """Writes one column's tests. Where the dialect allows, they share one copy of the cell's words."""

    column: StoredColumn
    swaps: dict[str, str] = field(default_factory=dict)  # the characters that the tests so far need replaced

    def mentions(self, term: str, separators: str) -> str:
        column = self.column
        if column.written.value_labels or column.written.kind not in ("text", "number"):
            raise InputError(
                f"The query cannot ask about the words of {quote(column.name)}, since a database would not hold it as "
                "text. Mark the column categorical or continuous, and try again."
            )
        self._stop_if_line_ends_changed()
        swaps = dict.fromkeys(separators, " ") | _capitals_of(term)
        if not column.dialect.names_steps:
            return column.dialect.contains(self._padded(column.replaced(column.text, swaps)), term)
        self.swaps |= swaps
        return column.dialect.contains(f"{self.table}.{WORDS}", term)

    @property
    def table(self) -> str:
        """The name of the last step, which holds the cell's words."""
        return f"{WORDS}_{list(self.column.dataset.source.frame).index(self.column.name) + 1}"

    def steps(self) -> list[str]:
        """Write the lines of a WITH clause that make the cell's words, if any test reads them."""
        if not self.swaps:
            return []
        lines = []
        text, origin = self.column.text, ""
        swaps = list(self.swaps.items())
        for number, start in enumerate(range(0, len(swaps), REPLACES_A_STEP), start=1):
            replaced = self.column.replaced(text, dict(swaps[start : start + REPLACES_A_STEP]))
            step = f"{self.table}_step_{number}"
            lines.append(f"{step} AS (SELECT {replaced} AS {WORDS}{origin})")
            text, origin = WORDS, f" FROM {step}"
        return [*lines, f"{self.table} AS (SELECT {self._padded(text)} AS {WORDS}{origin})"]

    def _padded(self, text: str) -> str:
        return self.column.dialect.write("(' ' || LOWER({text}) || ' ')", text=text)

    def _stop_if_line_ends_changed(self) -> None:
        """An editor may turn the query's carriage return into a line feed, and a word beside one would be missed."""
        dialect = self.column.dialect
        carriage_return, line_feed = dialect.string("\r"), dialect.string("\n")
        if "\r" in carriage_return:
            has_lines = dialect.contains(self.column.text, "\n")
            demand = "on one line, since this query's line ends were changed"
            self.column.stop_if(f"{carriage_return} = {line_feed} AND {has_lines}", demand)


def _capitals_of(term: str) -> dict[str, str]:
    """Return the capitals of a term's letters past A to Z, which some databases' LOWER leaves as they are."""
    capitals = {capital: letter for letter in term for capital in _capitals().get(letter, "")}
    # Some databases lower a Σ at the end of a word to ς.
    return capitals | ({"Σ": "σ"} if "ς" in term else {})


@cache
def _capitals() -> dict[str, str]:
    """Return, for each letter, the characters past ASCII of which it is the lower case."""
    characters = [character for character in map(chr, range(128, LAST_CASED_LETTER)) if character.isprintable()]
    capitals: dict[str, str] = defaultdict(str)
    for character, letter in zip(characters, lowered(pa.array(characters)).to_pylist(), strict=True):
        if letter != character:
            capitals[letter] += character
    return dict(capitals)
