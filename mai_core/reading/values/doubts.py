"""Categories that may be one answer spelled in two ways, which only the user can settle."""

import re
from itertools import combinations

import pandas as pd

from mai_core.base.errors import quote
from mai_core.reading.notes import Notes
from mai_core.reading.values.missing import spelling_key, unaccented

MAX_SPELLINGS = 100  # every pair is compared, so a column with more is left alone
SLIP_RARITY = 4  # a slip is at least this many times rarer than the word that was meant
MAX_QUOTED_PAIRS = 4


def doubt_spellings(name: str, column: pd.Series, notes: Notes) -> None:
    """Raise a doubt about categories that differ only in accents, in punctuation or by a slip of the finger."""
    counts = column.value_counts()
    if len(counts) > min(MAX_SPELLINGS, column.count() / 2):
        return
    keys = {level: _bare(level) for level in counts.index[counts > 0]}
    pairs = [
        f"{quote(rarer)} and {quote(commoner)}"
        for commoner, rarer in combinations(keys, 2)
        if keys[commoner] == keys[rarer]
        or (SLIP_RARITY * counts[rarer] <= counts[commoner] and _is_a_slip(keys[commoner], keys[rarer]))
    ]
    if pairs:
        alike = "; ".join(pairs[:MAX_QUOTED_PAIRS])
        if len(pairs) > MAX_QUOTED_PAIRS:
            alike += "; and more"
        notes.doubt(
            name, f"{quote(name)} has spellings that are nearly the same: {alike}. If they mean one thing, merge them."
        )


def _bare(text: str) -> str:
    """Drop accents, spaces and the punctuation of prose. Signs stay: A+ is not A-, and 1.5 is not 15."""
    letters = unaccented(spelling_key(text))
    return re.sub(r"[\s!?'’\"_]|(?<!\d)[.,]|[.,](?!\d)|(?<=[^\W\d])-(?=[^\W\d])", "", letters) or text


def _is_a_slip(first: str, second: str) -> bool:
    """Say whether one letter was added, dropped, changed or swapped."""
    if min(len(first), len(second)) < 4 or max(len(first), len(second)) < 5:  # short words are alike by chance
        return False
    # Strip the start and the end that they share, to leave the difference.
    while first and first[:1] == second[:1]:
        first = first[1:]
        second = second[1:]
    while first and first[-1:] == second[-1:]:
        first = first[:-1]
        second = second[:-1]
    is_one_letter = max(len(first), len(second)) == 1
    is_swap = len(first) == 2 and first == second[::-1]
    return (is_one_letter or is_swap) and (first + second).isalpha()
