"""A column of IDs, taken as it was written."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from mai_core.base.errors import InputError, count, quote
from mai_core.reading.table import Table
from mai_core.reading.values.columns import as_text
from mai_core.reading.values.missing import is_missing_among_numbers

NO_ID = -1
WHOLE_WITH_POINT = r"^([0-9]+)\.0$"  # as pandas writes whole numbers beside a missing value
ROUNDED = r"[0-9](?:[.,][0-9]+)?[eE]\+[0-9]{2}"  # as a spreadsheet writes a long number


@dataclass(frozen=True, eq=False)
class Ids:
    """Each row's ID. Leading zeros count, which they would not in the typed column, and so does case."""

    column: str
    codes: np.ndarray  # of each row, among the texts, or `NO_ID`
    texts: pd.Index  # distinct, in the order in which they first occur

    @classmethod
    def of(cls, table: Table, column: str, folds_emails: bool = False) -> Self:
        """Read a column of the table as IDs. With `folds_emails`, an e-mail address is taken in lower case."""
        cells = table.cells[column] if column in table.cells else table.frame[column]
        cell_codes, distinct = pd.factorize(cells, use_na_sentinel=False)
        texts = as_text(pd.Series(distinct)).str.strip().str.replace(WHOLE_WITH_POINT, r"\1", regex=True)
        if folds_emails:
            texts = texts.mask(texts.str.contains("@", regex=False), texts.str.lower())
        is_missing = np.array([is_missing_among_numbers(text) for text in texts.tolist()], dtype=bool)
        text_codes, ids = pd.factorize(texts.mask(is_missing))
        return cls(column, text_codes[cell_codes], pd.Index(ids, dtype="str"))

    @property
    def missing(self) -> int:
        """The number of rows with no ID."""
        return int((self.codes == NO_ID).sum())

    def check_whole(self) -> None:
        """Refuse IDs whose last digits a spreadsheet has rounded away."""
        rounded = self.texts[self.texts.str.fullmatch(ROUNDED)]
        if len(rounded):
            raise InputError(
                f"{quote(self.column)} has IDs such as {quote(rounded[0])}. A spreadsheet rounded their last digits "
                "away, so different IDs have become the same. Export the file again with that column as text."
            )

    def check_distinct(self, table: str, remedy: str) -> None:
        """Refuse an ID that is in two rows. `table` says which table this is, in the middle of a sentence."""
        rows_of_id = np.bincount(self.codes[self.codes != NO_ID], minlength=len(self.texts))
        repeated = np.flatnonzero(rows_of_id > 1)
        if len(repeated):
            first, second = np.flatnonzero(self.codes == repeated[0])[:2] + 1
            raise InputError(
                f"In {table}, {quote(self.column)} has {count(len(repeated), 'ID')} in more than one row, such as "
                f"{quote(self.texts[repeated[0]])} in rows {first:,} and {second:,}. {remedy}"
            )

    def rows_in(self, other: "Ids") -> np.ndarray:
        """Return, for each row, the row of `other` with the same ID, or `NO_ID`. The IDs of `other` are distinct."""
        row_of_text = np.append(np.flatnonzero(other.codes != NO_ID), NO_ID)
        text_in_other = np.append(other.texts.get_indexer(self.texts), NO_ID)
        return row_of_text[text_in_other[self.codes]]

    def near_misses(self, other: "Ids") -> str:
        """Return a sentence on IDs that would match but for leading zeros or case, or nothing."""
        own = self.texts.difference(other.texts, sort=False)
        others = other.texts.difference(self.texts, sort=False)
        by_bare = dict(zip(_bare(others), others.tolist(), strict=True))
        pairs = [(text, by_bare[bare]) for text, bare in zip(own.tolist(), _bare(own), strict=True) if bare in by_bare]
        if not pairs:
            return ""
        text, other_text = pairs[0]
        return (
            f"{count(len(pairs), 'ID')} would match but for leading zeros or case, such as {quote(text)} and "
            f"{quote(other_text)}. If those are the same, write them alike in both files."
        )


def _bare(texts: pd.Index) -> list[str]:
    return texts.str.lstrip("0").str.lower().tolist()
