"""Find the rows whose text holds a word."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import regex

from mai_core.data.dataset import Dataset
from mai_core.data.text.prose import is_prose
from mai_core.data.text.words import distinct_texts
from mai_core.explain.kinds.mentions import Mentions, holds_codes, lowered, term_for
from mai_core.reading.values.columns import as_text

SYMBOLS = regex.compile(r"[\p{S}#%@]+")  # no part of a word, but whoever types "C++" does not want every "C"
CODE = regex.compile(r" \p{L}+\d+ ")


def text_columns(dataset: Dataset) -> list[str]:
    """Name the columns that are marked as text, and then the described ones that look like it."""
    described = dataset.columns("describe")
    likely = [name for name in described if is_prose(dataset.table.frame[name])]
    return dataset.columns("text") + likely


def rows_holding(frame: pd.DataFrame, wanted: str) -> np.ndarray:
    """Mark the rows in which any column mentions the word or phrase. A last * stands for any ending.

    >>> rows_holding(pd.DataFrame({"note": ["Card lost", "two cards", None]}), "card").tolist()
    [True, False, False]
    """
    holds = np.zeros(len(frame), dtype=bool)
    for name in frame:
        codes, texts = distinct_texts(frame[name])
        matches = _texts_holding(texts, wanted, holds_codes(as_text(frame[name])))
        holds |= np.append(matches, False)[codes]  # a missing value's code is −1
    return holds


def _texts_holding(texts: pd.Index, wanted: str, are_codes: bool) -> np.ndarray:
    # A Greek word typed in capitals does not show which of the two small sigmas it ends in.
    term = term_for(wanted, are_codes).replace("ς", "σ")
    plain = pc.replace_substring(lowered(pa.array(texts.to_numpy(object), pa.large_string())), "ς", "σ")
    parts = term.split() + SYMBOLS.findall(wanted) or wanted.replace("*", " ").split()
    # Only the texts that have all the parts somewhere are split into words.
    holds = np.full(len(texts), bool(parts))
    for part in parts:
        holds &= pc.match_substring(plain, part).to_numpy(zero_copy_only=False)
    if term:
        mentions = Mentions.of(plain.filter(holds).to_pandas(), are_codes)
        is_mentioned = mentions.rows_with(term)
        if are_codes or CODE.fullmatch(term):  # a code also finds those under it, as E11 does E11.2
            is_mentioned = is_mentioned | mentions.rows_with(f"{term.rstrip()}.")
        holds[holds] = is_mentioned
    return holds
