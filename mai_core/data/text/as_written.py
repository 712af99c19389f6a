"""Take back what the reader did to a column, and said of it, before it was known to be text."""

from collections.abc import Collection
from dataclasses import replace

import pandas as pd

from mai_core.base.errors import quote
from mai_core.reading.source import read_source
from mai_core.reading.table import ColumnFormat, Table
from mai_core.reading.values.columns import as_text

# Notes are saved with their table, and older ones say "a gap".
MISSING_NOTE_ENDINGS = (" as missing.", " as missing, as declared.", " as a gap.", " as a gap, as declared.")


def with_text_columns(table: Table, names: Collection[str]) -> Table:
    """Return the table with these columns as words, and without the notes that treat them as anything else.

    Among codes that were read as numbers, 250.10 had lost its zero, and V58.1 had become a missing value.
    """
    if not names:
        return table
    doubts = [doubt for doubt in table.doubts if doubt.column not in names]
    table = replace(table, notes=notes_beside_text(table.notes, names), doubts=doubts)
    like = {name: _as_words(table.formats[name]) for name in names if table.formats[name].kind != "text"}
    if not like:
        return table
    cells = pd.DataFrame({name: as_text(table.cells[name]) for name in like})
    reread = read_source(cells, like=like, reshape=False).frame
    return replace(
        table, frame=pd.DataFrame(dict(table.frame.items()) | dict(reread.items())), formats=table.formats | like
    )


def notes_beside_text(notes: list[str], names: Collection[str]) -> list[str]:
    """Return the reader's notes, keeping of those on these columns only the ones on missing values."""
    openings = tuple(quote(name) for name in names)
    return [note for note in notes if not note.startswith(openings) or note.endswith(MISSING_NOTE_ENDINGS)]


def _as_words(written: ColumnFormat) -> ColumnFormat:
    return ColumnFormat("text", description=written.description, gap_codes=written.gap_codes, header=written.header)
