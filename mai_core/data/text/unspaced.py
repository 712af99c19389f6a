"""Guess where words end in a script without spaces, from which letters keep together in a column."""

import re
from collections import Counter
from itertools import pairwise

import pandas as pd

from mai_core.data.text.prose import UNSPACED

MIN_PAIRS = 4  # times that two letters stand together, for them to be of one word
MIN_EXCESS = 4  # times as often as chance would put them together

RUN = re.compile(f"{UNSPACED}+")


def with_spaces(texts: pd.Index) -> pd.Index:
    """Put spaces around the likely words of Chinese, Japanese, Thai and the like."""
    if not texts.str.contains(UNSPACED).any():
        return texts
    runs = RUN.findall(" ".join(texts))
    letters = Counter("".join(runs))
    total = letters.total()
    pairs = Counter(pair for run in runs for pair in pairwise(run))
    bound = {
        (first, second)
        for (first, second), count in pairs.items()
        if count >= max(MIN_PAIRS, MIN_EXCESS * letters[first] * letters[second] / total)
    }

    def spaced(run: re.Match[str]) -> str:
        rest = (pair[1] if pair in bound else f" {pair[1]}" for pair in pairwise(run[0]))
        return f" {run[0][0]}{''.join(rest)} "

    return pd.Index([RUN.sub(spaced, text) for text in texts], dtype="str")


def without_spaces(texts: pd.Series) -> pd.Series:
    """Take out the spaces beside the letters of those scripts."""
    return texts.str.replace(f" ?({UNSPACED}) ?", r"\1", regex=True)
