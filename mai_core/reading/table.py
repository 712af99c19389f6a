"""What reading a file gives, and what can be said about how to read it."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from mai_core.base.records import FLAG, TEXT, Maybe, Record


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

    kind: str  # "number", "date" or "text"
    decimal: str | None = None
    unit: str = ""
    day_first: bool | None = None
    na_is_answer: bool = False
    dash_is_answer: bool = False
    own_decimal: bool = False  # its mark was not that of the other columns, so they are no guide to it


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
    },
)


@dataclass(eq=False)
class Table:
    """`frame` holds typed, cleaned columns; `cells` holds the same rows as they were written."""

    frame: pd.DataFrame
    cells: pd.DataFrame
    formats: dict[str, ColumnFormat]
    notes: list[str] = field(default_factory=list)
    dialect: Dialect = Dialect()  # as read
    overrides: Dialect = Dialect()  # as asked for
    sheets: list[str] = field(default_factory=list)

    @cached_property
    def digest(self) -> str:
        """Equal for tables with the same typed columns."""
        digest = hashlib.sha256(repr(list(self.frame)).encode())
        digest.update(pd.util.hash_pandas_object(self.frame, index=False).to_numpy().tobytes())
        return digest.hexdigest()[:32]
