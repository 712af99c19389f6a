"""Find the rows whose text holds a word."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mai_core.data.dataset import Dataset
from mai_core.data.text.prose import UNSPACED, is_prose
from mai_core.data.text.words import distinct_texts
from mai_core.explain.kinds.mentions import WORD_SEPARATORS

SEPARATOR = f"[ {re.escape(WORD_SEPARATORS)}]"  # as on the cards, so that their shares and the search's agree


def text_columns(dataset: Dataset) -> list[str]:
    """Name the columns that are marked as text, and then the described ones that look like it."""
    described = dataset.columns("describe")
    likely = [name for name in described if is_prose(dataset.table.frame[name])]
    return dataset.columns("text") + likely


def rows_holding(frame: pd.DataFrame, wanted: str) -> np.ndarray:
    """Mark the rows in which any column holds the whole word or phrase, in any case. A last * stands for any ending.

    >>> rows_holding(pd.DataFrame({"note": ["Card lost", "two cards", None]}), "card").tolist()
    [True, False, False]
    """
    holds = np.zeros(len(frame), dtype=bool)
    if not (words := re.sub(SEPARATOR, " ", wanted).strip().rstrip("*").split()):
        return holds
    pattern = f"{SEPARATOR}+".join(map(re.escape, words))
    if not re.search(UNSPACED, wanted):
        ending = "" if wanted.strip().endswith("*") else f"($|{SEPARATOR})"
        pattern = f"(^|{SEPARATOR}){pattern}{ending}"
    for name in frame:
        codes, texts = distinct_texts(frame[name])
        matches = pc.match_substring_regex(
            pa.array(texts.to_numpy(object), pa.large_string()), pattern, ignore_case=True
        )
        holds |= np.append(matches.to_numpy(zero_copy_only=False), False)[codes]  # a missing value's code is −1
    return holds
