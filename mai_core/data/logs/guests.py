"""IDs that a till gives to everybody whom it does not know."""

import re

import numpy as np
import pandas as pd

from mai_core.base.errors import InputError, quote
from mai_core.data.logs.ids import NO_ID, Ids

GUEST_WORD = (
    r"(?:guest|walk[\W_]?ins?|anon(?:ymous)?|unknown|unregistered|cash|counter|default|generic|no[\W_]?(?:id|name|e?mail"
    r"|customer|card)|none|gast|laufkund(?:e|schaft)|barverkauf|invitado|anonyme?)"
    r"(?:[\W_]?(?:customer|user|sale|checkout|client|account))?(?:@.*)?"
)
GUEST_NUMBER = r"[a-z]{0,4}[\W_]?(?:0+|9{3,})|-1"  # which may also be somebody's real ID
NEIGHBOURS = 10  # of a real ID, at least one of so many numbers on either side is in use
MIN_LEAD = 2  # a guest number has this many times the lines of any other ID
# Any ID with so many times the lines of the next, and such a share of all, may be a guest's.
SUSPECT_LEAD = 10
SUSPECT_SHARE = 0.2
MIN_IDS = 20


def is_placeholder(text: str) -> bool:
    """Say whether an ID is one of the usual words or numbers for a guest, and so tells nothing of anybody."""
    return bool(re.fullmatch(f"{GUEST_WORD}|{GUEST_NUMBER}", text, re.IGNORECASE))


def find_guests(ids: Ids) -> tuple[str, ...]:
    """Return the IDs that stand for no one person. Raise if an ID has so many lines that it may be one."""
    lines = pd.Series(np.bincount(ids.codes[ids.codes != NO_ID], minlength=len(ids.texts)), ids.texts)
    is_word = ids.texts.str.fullmatch(GUEST_WORD, case=False)
    is_number = ids.texts.str.fullmatch(GUEST_NUMBER, case=False)
    others = lines[~is_word & ~is_number]
    if others.empty:
        return ()
    guests = list(ids.texts[is_word])
    for text in ids.texts[is_number]:
        stands_out = lines[text] > MIN_LEAD * others.max()
        if stands_out or (lines[text] > others.median() and len(others) >= MIN_IDS and _is_apart(text, others.index)):
            guests.append(text)

    top = lines.drop(guests).nlargest(2)
    if len(others) >= MIN_IDS and top.iloc[0] >= max(SUSPECT_LEAD * top.iloc[1], SUSPECT_SHARE * lines.sum()):
        raise InputError(
            f"The ID {quote(top.index[0])} has {top.iloc[0] / lines.sum():.0%} of the lines, and over {SUSPECT_LEAD} "
            "times as many as any other. It may stand for all unknown buyers, or be one very large one. Choose it or "
            f"“(none)” under “Guest IDs”, or give --guest {quote(top.index[0])} or --guest “”."
        )
    return tuple(guests)


def _is_apart(text: str, others: pd.Index) -> bool:
    """Say whether an ID's number lies outside the range of the others, and away from it."""
    number = float(re.sub(r"\D", "", text)) * (-1 if text == "-1" else 1)
    numbers = pd.to_numeric(others.str.extract(r"([0-9]+)$")[0])
    return number < 0 or not numbers.min() - NEIGHBOURS <= number <= numbers.max() + NEIGHBOURS
