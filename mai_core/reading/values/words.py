"""A column of words, to categories: one level for each spelling, and none for what marks a missing value."""

import numpy as np
import pandas as pd

from mai_core.base.errors import quote, quote_some
from mai_core.reading.notes import MAX_EXAMPLES, Notes
from mai_core.reading.table import ColumnFormat
from mai_core.reading.values import missing


def typed_words(
    name: str, texts: list[str], counts: np.ndarray, codes: np.ndarray, like: ColumnFormat | None, notes: Notes
) -> tuple[pd.Series, ColumnFormat]:
    """Return a column as categories, and its format.

    `texts` are its distinct cells, tidied; `counts` says how often each occurs, and `codes` which one each row holds.
    """
    keep_na = like.na_is_answer if like else missing.na_is_answer(texts)
    keep_dash = like.dash_is_answer if like else "+" in texts  # beside a plus, it is a minus
    keep_errors = like.errors_are_answers if like else False

    # Commonest first, since a level takes the first of its spellings.
    in_order = np.argsort(-counts, kind="stable")
    is_missing = np.array(
        [missing.is_missing_among_words(text, keep_na, keep_dash, keep_errors) for text in texts], dtype=bool
    )
    missing_markers = {texts[at] for at in np.flatnonzero(is_missing)}
    spellings = in_order[~is_missing[in_order]]
    keys = pd.Index([missing.key_of_tidied(texts[at]) for at in spellings.tolist()], dtype="str")
    level_of_spelling, _ = pd.factorize(keys, sort=True)
    _, firsts, spellings_of_level = np.unique(level_of_spelling, return_index=True, return_counts=True)

    if len(merged := np.flatnonzero(spellings_of_level > 1)):
        groups = [spellings[level_of_spelling == level] for level in merged[:MAX_EXAMPLES]]
        examples = "; ".join(_describe_merge([texts[at] for at in group]) for group in groups)
        if len(merged) > MAX_EXAMPLES:
            examples += f"; and {len(merged) - MAX_EXAMPLES:,} more"
        notes.append(f"{quote(name)}: merged spellings that differ only in case or spaces: {examples}.")
    if written_markers := missing_markers - {""}:
        notes.append(f"{quote(name)}: read {quote_some(sorted(written_markers))} as missing.")

    level_of_text = np.full(len(texts), -1)
    level_of_text[spellings] = level_of_spelling
    levels = pd.Index([texts[at] for at in spellings[firsts].tolist()], dtype="str")
    column = pd.Series(pd.Categorical.from_codes(level_of_text[codes], levels))
    return column, ColumnFormat("text", na_is_answer=keep_na, dash_is_answer=keep_dash, errors_are_answers=keep_errors)


def _describe_merge(spellings: list[str]) -> str:
    """Say which spellings went into the first. They are tidied, so equal ones differed only in spaces."""
    kept, *others = dict.fromkeys(spellings)
    return f"{quote_some(others)} into {quote(kept)}" if others else f"spaces around {quote(kept)}"
