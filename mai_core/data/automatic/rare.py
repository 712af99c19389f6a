"""Tables that consist largely of rare values: baskets of yes/no items, and categories with many values."""

import numpy as np
import pandas as pd

from mai_core.base.errors import quote_some
from mai_core.data.kinds.categorical import fit_categories
from mai_core.data.levels import to_levels
from mai_core.reading.limits import MAX_LEVELS

COMMON_SHARE = 0.25  # of the rows; a category that has this many is not at all rare
MIN_ITEMS = 10  # yes/no columns with one rare side, for a row to count as a basket


def rare_values_note(columns: list[pd.Series]) -> str:
    """Say how the rare values of these unordered columns are treated, or nothing if there are few."""
    sentences = []
    items = sum(_is_item(to_levels(column)[0]) for column in columns)
    if items >= MIN_ITEMS:
        sentences.append(
            f"{items} yes/no columns each have one rare answer, like the items of a basket. MAI groups rows by which "
            "of those they have. If how many they have is what matters, turn this off."
        )
    fitted = fit_categories(columns, missing_is_level=False, keeps_recurring=True)
    if crowded := [column.name for column in fitted if len(column.levels) > MAX_LEVELS]:
        sentences.append(
            f"Columns with many values ({quote_some(crowded)}) keep every one that recurs, not just the commonest "
            f"{MAX_LEVELS}. MAI places each value by what it occurs with."
        )
    return " ".join(sentences)


def _is_item(codes: np.ndarray) -> bool:
    counts = np.bincount(codes[codes >= 0])
    return len(counts) == 2 and counts.min() < COMMON_SHARE * len(codes)
