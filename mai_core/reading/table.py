"""What reading a file gives, and what can be said about how to read it."""

import hashlib
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from mai_core.base.records import FLAG, TEXT, Field, Many, Maybe, Record
from mai_core.reading.notes import Doubt

GRID_JOINER = " - "  # as Qualtrics joins a question and its item
FEWEST_ITEM_WORDS = 3


@dataclass(frozen=True)
class Dialect:
    """How a file is written. As a request, None means "detect it"."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None  # counted from 1; 0 means no header
    decimal: str | None = None
    day_first: bool | None = None
    keep_totals: bool = False


@dataclass(frozen=True)
class ColumnFormat:
    """How one column was read, so that new rows can be read the same way."""

    kind: str  # "number", "duration", "date", "text" or "tick"
    decimal: str | None = None
    unit: str = ""
    day_first: bool | None = None
    na_is_answer: bool = False
    dash_is_answer: bool = False
    own_decimal: bool = False  # its mark was not that of the other columns, so they are no guide to it
    amounts: bool = False  # not codes, so "<5" and "90+" are values, and "1 year" goes with "2 years"
    description: str = ""  # such as its question
    gap_codes: list[str] = field(default_factory=list)  # those that the file declares
    order: list[str] | None = None  # of a recognised scale, lowest first
    # For a yes/no column made from joined answers: their column, what joins them, and its own option.
    source: str = ""
    joiner: str = ""
    option: str = ""


@dataclass
class Declared:
    """What a file says about a column, apart from its cells."""

    description: str = ""
    gap_codes: list[str] = field(default_factory=list)


COLUMN_FORMAT = Record(
    "column format",
    ColumnFormat,
    {
        "kind": TEXT,
        "decimal": Maybe(TEXT),
        "unit": TEXT,
        "day_first": Maybe(FLAG),
        "na_is_answer": FLAG,
        "dash_is_answer": FLAG,
        "own_decimal": FLAG,
        "amounts": Field(FLAG, default=False),
        "description": Field(TEXT, default=""),
        "gap_codes": Field(Many(TEXT), default=[]),
        "order": Field(Maybe(Many(TEXT)), default=None),
        "source": Field(TEXT, default=""),
        "joiner": Field(TEXT, default=""),
        "option": Field(TEXT, default=""),
    },
)


@dataclass(eq=False)
class Table:
    """`frame` holds typed, cleaned columns; `cells` holds the same rows as they were written.

    `frame` also has a column for each option of joined answers.
    """

    frame: pd.DataFrame
    cells: pd.DataFrame
    formats: dict[str, ColumnFormat]
    notes: list[str] = field(default_factory=list)
    dialect: Dialect = Dialect()  # as read
    overrides: Dialect = Dialect()  # as asked for
    sheets: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)  # their texts are among the notes too

    @cached_property
    def titles(self) -> dict[str, str]:
        """Each column's question, or else its name. The items of a grid do without the words that they share."""
        questions = {name: written.description or name for name, written in self.formats.items()}
        halves = {name: question.partition(GRID_JOINER) for name, question in questions.items()}
        stems, items, wholes = (
            Counter(stem for stem, _, item in halves.values() if item),
            Counter(item or stem for stem, _, item in halves.values()),
            Counter(questions.values()),
        )
        titles = {}
        for name, (stem, _, item) in halves.items():
            # A short item, such as "Price", means nothing without its question.
            if stems[stem] > 1 and items[item] == 1 and len(item.split()) >= FEWEST_ITEM_WORDS:
                titles[name] = item
            else:
                titles[name] = questions[name] if wholes[questions[name]] == 1 else name
        return titles

    @cached_property
    def digest(self) -> str:
        """Equal for tables with the same typed columns."""
        digest = hashlib.sha256(repr(list(self.frame)).encode())
        digest.update(pd.util.hash_pandas_object(self.frame, index=False).to_numpy().tobytes())
        return digest.hexdigest()[:32]
