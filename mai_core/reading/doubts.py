"""Things in a typed column that may be wrong, and that only the user can settle."""

import re
import unicodedata
from itertools import combinations

import numpy as np
import pandas as pd

from mai_core.base.errors import count, quote, quote_some
from mai_core.reading.gaps import spelling_key
from mai_core.reading.notes import Notes

GAP_CODE = re.compile(r"-(1|[6-9]|66|77|88|777|888|9+[5-9])|77|88|777|888|7777|8888|9+[5-9]")
MOST_SPELLINGS = 100


def doubt_gap_codes(name: str, column: pd.Series, notes: Notes) -> None:
    """Values such as −99 and 999 that lie well outside all the others."""
    values = np.unique(column.dropna())
    ends = [value for value in np.unique([*values[:5], *values[-5:]]) if GAP_CODE.fullmatch(f"{value:.10g}")]
    rest = np.setdiff1d(values, ends)
    if len(rest) < 2 or not ends:
        return
    span = rest[-1] - rest[0]
    codes = [value for value in ends if value > rest[-1] + max(span / 2, 5) or value < rest[0] - max(span / 2, 5)]
    if rest[0] >= 0 and len(rest) > 3:  # among amounts, any negative code stands out
        codes = sorted({*codes, *(value for value in ends if value < 0)})
    if texts := [f"{value:.10g}" for value in codes]:
        notes.doubt(
            name,
            f"{quote(name)} has {count(int(column.isin(codes).sum()), 'cell')} of {quote_some(texts)}, outside "
            f"its other values ({rest[0]:,.10g} to {rest[-1]:,.10g}). If that means no answer, declare it a gap code.",
            texts,
        )


def doubt_spellings(name: str, column: pd.Series, notes: Notes) -> None:
    counts = column.value_counts()
    if len(counts) > min(MOST_SPELLINGS, column.count() / 2):
        return
    keys = {level: _bare(level) for level in counts.index[counts > 0]}
    pairs = [
        f"{quote(rarer)} and {quote(commoner)}"
        for commoner, rarer in combinations(keys, 2)
        if keys[commoner] == keys[rarer]
        or (4 * counts[rarer] <= counts[commoner] and _is_a_slip(keys[commoner], keys[rarer]))
    ]
    if pairs:
        alike = "; ".join(pairs[:4]) + "; and more" * (len(pairs) > 4)
        notes.doubt(
            name, f"{quote(name)} has spellings that are nearly the same: {alike}. If they mean one thing, merge them."
        )


def _bare(text: str) -> str:
    """Without accents, spaces and the punctuation of prose. Signs stay: A+ is not A-, and 1.5 is not 15."""
    letters = "".join(
        letter for letter in unicodedata.normalize("NFKD", spelling_key(text)) if not unicodedata.combining(letter)
    )
    return re.sub(r"[\s!?'’\"_]|(?<!\d)[.,]|[.,](?!\d)|(?<=[^\W\d])-(?=[^\W\d])", "", letters) or text


def _is_a_slip(first: str, second: str) -> bool:
    """One letter added, dropped, changed or swapped, in a word long enough for that to be no coincidence."""
    if min(len(first), len(second)) < 4 or max(len(first), len(second)) < 5:
        return False
    while first[:1] == second[:1] != "":
        first, second = first[1:], second[1:]
    while first[-1:] == second[-1:] != "":
        first, second = first[:-1], second[:-1]
    is_small = max(len(first), len(second)) == 1 or (len(first) == 2 and first == second[::-1])
    return is_small and (first + second).isalpha()
