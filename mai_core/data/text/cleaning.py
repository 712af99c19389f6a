"""What a writer said in a text: the cell without its markup, links and footers."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mai_core.base.records import WHOLE, Field, Many, Maybe, Record
from mai_core.base.sampling import sample_rows
from mai_core.data.text import markup, non_answers
from mai_core.data.text.footers import footer_hashes, without_footers
from mai_core.data.text.words import LONGEST_TEXT, distinct_texts

SEARCHED_ROWS = 1_000  # in which footers are found


@dataclass(frozen=True)
class Cleaner:
    """Cleans one column's texts. It knows the column's footers only by their hashes."""

    footers: tuple[int, ...] = ()

    @classmethod
    def fit(cls, cells: pd.Series) -> Self:
        codes, texts = distinct_texts(cells)
        codes = codes[codes >= 0]
        used, rows = np.unique(codes[sample_rows(len(codes), SEARCHED_ROWS)], return_counts=True)
        return cls(footer_hashes(cls().cleaned(texts[used]).str[:LONGEST_TEXT].tolist(), rows))

    def cleaned(self, texts: pd.Index) -> pd.Index:
        """Return the texts without markup, links and footers."""
        texts = texts.astype("str")
        has_sign = pc.match_substring_regex(pa.array(texts, pa.large_string()), markup.ANY_SIGN, ignore_case=True)
        has_markup = has_sign.to_numpy(zero_copy_only=False)
        if not has_markup.any() and not self.footers:
            return texts
        cleaned = texts.to_numpy(object, copy=True)
        cleaned[has_markup] = [markup.without_markup(text) for text in cleaned[has_markup]]
        if footers := set(self.footers):
            cleaned[:] = [without_footers(text[:LONGEST_TEXT], footers) for text in cleaned]
        return pd.Index(cleaned, dtype="str")


def answers(texts: pd.Index, cleaner: Cleaner | None) -> pd.Index:
    """Return what an encoder reads of each text, which is blank for a non-answer. An older one has no cleaner."""
    if cleaner is None:
        return texts
    texts = cleaner.cleaned(texts)
    says_nothing = np.array(texts.str.len() <= non_answers.MAX_LENGTH)
    says_nothing[says_nothing] = [non_answers.is_non_answer(text) for text in texts[says_nothing]]
    return texts.where(~says_nothing, "")


def own_words(cells: pd.Series) -> pd.Series:
    """Return a column's cells without markup, links and footers, and with blanks for missing values.

    >>> own_words(pd.Series(["<b>Late</b> again www.example.org/a", None])).tolist()
    ['Late again', '']
    """
    codes, texts = distinct_texts(cells)
    cleaned = np.append(Cleaner.fit(cells).cleaned(texts).to_numpy(object), "")
    return pd.Series(cleaned[codes], cells.index, dtype="str")


CLEANER = Field(Maybe(Record("cleaner", Cleaner, {"footers": Many(WHOLE, tuple)})), default=None)
