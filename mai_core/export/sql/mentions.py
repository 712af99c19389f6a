"""Tests of whether a text mentions a term, written from the sets of characters in `data.text.boundaries`.

Databases share no notion of a letter, so the query lists the letters of the alphabets that its words meet.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby

import pyarrow as pa

from mai_core.base.errors import InputError, quote
from mai_core.data.text.boundaries import IN_A_WORD, Joiner, among, joins
from mai_core.explain.kinds.mentions import lowered
from mai_core.export.sql.stored import StoredColumn

LAST_CASED_LETTER = 0x1E943
REPLACES_A_STEP = 12  # older SQLite parses only a few dozen nested calls
WORDS = "words"  # the name of the one-row table, and of its column
BLOCK = 128  # code points; letters are listed by whole blocks, so that the list tells nothing of one row's words
ALWAYS_LISTED = "aéł’"  # for their blocks: the Latin letters, and the typographic apostrophes


@dataclass(eq=False)
class MentionTests:
    """Writes one column's tests. Where the dialect allows, they share one copy of the cell's words."""

    column: StoredColumn
    # What the tests so far need.
    swaps: dict[str, str] = field(default_factory=dict)
    met: set[str] = field(default_factory=set)
    are_codes: bool = False

    def mentions(self, term: str, are_codes: bool, around: set[str]) -> str:
        """Test for a one-word term. `around` has the characters of the column's words that hold it."""
        column, dialect = self.column, self.column.dialect
        if column.written.value_labels or column.written.kind not in ("text", "number"):
            raise InputError(
                f"The query cannot ask about the words of {quote(column.name)}, since a database would not hold it as "
                "text. Mark the column categorical or continuous, and try again."
            )
        if not term.startswith(" "):  # a piece of a script that has neither spaces nor capitals
            return dialect.contains(column.text, term)
        swaps = _capitals_of(term)
        if not dialect.names_steps:
            padded = dialect.write("('  ' || LOWER({text}) || '  ')", text=column.replaced(column.text, swaps))
            return dialect.has_pattern(padded, _patterns(term, _alphabet(around), are_codes))
        self.swaps |= swaps
        self.met |= around | set(term)
        self.are_codes = are_codes
        return dialect.contains(f"{self.table}.{WORDS}", term)

    @property
    def table(self) -> str:
        """The name of the last step, which holds the cell's words."""
        return f"{WORDS}_{list(self.column.dataset.source.frame).index(self.column.name) + 1}"

    def steps(self) -> list[str]:
        """Write the lines of a WITH RECURSIVE clause that make the cell's words, if any test reads them."""
        if not self.met:
            return []
        lines = []
        text, origin = f"COALESCE({self.column.text}, '')", ""
        swaps = list(self.swaps.items())
        for number, start in enumerate(range(0, len(swaps), REPLACES_A_STEP), start=1):
            replaced = self.column.replaced(text, dict(swaps[start : start + REPLACES_A_STEP]))
            step = f"{self.table}_step_{number}"
            lines.append(f"{step} AS (SELECT {replaced} AS {WORDS}{origin})")
            text, origin = WORDS, f" FROM {step}"
        # Both parts start from the cell, since PostgreSQL wants them to keep one collation.
        walk = f"{self.table}_walk"
        first = f"SELECT ' ' || SUBSTR({text}, 1, 0), ' ' || LOWER({text}) || ' '{origin}"
        return [
            *lines,
            f"{walk} (done, rest) AS ({first} UNION ALL SELECT {self._to_next_mark()} FROM {walk} WHERE rest <> '')",
            f"{self.table} AS (SELECT MAX(done) AS {WORDS} FROM {walk} WHERE rest = '')",
        ]

    def _to_next_mark(self) -> str:
        """Write one turn of the walk: keep or blank the mark that starts `rest`, and move on to the next one."""
        alphabet = _alphabet(self.met)
        string = self.column.dialect.string
        places = Joiner("SUBSTR(done, LENGTH(done))", "SUBSTR(rest, 1, 1)", "SUBSTR(rest, 2, 1)")
        is_joined = " OR ".join(
            " AND ".join(f"LTRIM({place}, {string(own)}) = ''" for place, own in zip(places, join, strict=True))
            for join in _joins_in(alphabet, self.are_codes)
        )
        mark = f"CASE WHEN {is_joined} THEN {places.marks} ELSE ' ' END"
        rest = f"LTRIM(SUBSTR(rest, 2), {string(' ' + among(alphabet, IN_A_WORD))})"
        return f"done || {mark} || SUBSTR(rest, 2, LENGTH(rest) - 1 - LENGTH({rest})), {rest}"


def _alphabet(met: set[str]) -> str:
    """Return these characters, and the visible ones of their blocks in either case."""
    blocks = {ord(character) // BLOCK for character in {*met, *ALWAYS_LISTED}}
    listed = {chr(block * BLOCK + at) for block in blocks for at in range(BLOCK)}
    listed |= set(lowered(pa.array(["".join(listed)]))[0].as_py())
    listed |= {capital for character in listed for capital in _capitals().get(character, "")}
    return "".join(sorted(met | set(filter(str.isprintable, listed))))


def _joins_in(alphabet: str, are_codes: bool) -> list[Joiner]:
    """Spell out the joins that the alphabet allows."""
    spelled = (Joiner(*(among(alphabet, wanted) for wanted in join)) for join in joins(are_codes))
    return [join for join in spelled if all(join)]


def _patterns(term: str, alphabet: str, are_codes: bool) -> list[str]:
    """Write the ways in which a term can stand in a text, for a database that has patterns with sets."""
    word = term.strip()
    in_a_word = among(alphabet, IN_A_WORD)
    spelled = _joins_in(alphabet, are_codes)
    before = [(join.marks, join.before) for join in spelled if word[0] in join.after]
    after = [(join.marks, join.after) for join in spelled if word[-1] in join.before]
    # Beside the word is a character that cannot join it, or a mark that has nothing beyond it to join it to.
    starts = [_none_of(in_a_word + "".join(marks for marks, _ in before))]
    starts += [_none_of(beyond) + _one_of(marks) for marks, beyond in before]
    ends = [_none_of(in_a_word + "".join(marks for marks, _ in after))]
    ends += [_one_of(marks) + _none_of(beyond) for marks, beyond in after]
    literal = "".join(_one_of(character) if character in "._" else character for character in word)
    return [start + literal + end for start in starts for end in (ends if term.endswith(" ") else [""])]


def _one_of(characters: str) -> str:
    return f"[{_ranges(characters)}]"


def _none_of(characters: str) -> str:
    return f"[^{_ranges(characters)}]"


def _ranges(characters: str) -> str:
    """Write the inside of a set. A hyphen comes first, where it means itself.

    >>> _ranges("dcba-x")
    '-a-dx'
    """
    numbered = enumerate(sorted(set(characters) - {"-"}))
    runs = ([character for _, character in run] for _, run in groupby(numbered, lambda each: ord(each[1]) - each[0]))
    hyphen = "-" if "-" in characters else ""
    return hyphen + "".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else run[0] for run in runs)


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
