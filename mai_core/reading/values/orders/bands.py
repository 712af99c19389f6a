"""Bands of amounts, such as "18-24" and "(55,65]", and where each starts."""

import re
from itertools import pairwise

AMOUNT = r"[$€£]? ?(\d[\d,.]*)( ?k\b)?[%$€£]?"
BAND = re.compile(
    rf"(?P<under>under |below |less than |fewer than |up to |[<≤]=? ?)?(?P<over>over |above |more than |[>≥]=? ?)?"
    rf"{AMOUNT}(?P<rest>.*)"
)
BAND_END = re.compile(rf"( ?(-|–|—|to) ?{AMOUNT}| ?\+)?( [a-z ]+)?")
RANGE_SIGN = re.compile(r"\d[k%]? ?(-|–|—|to) ?[$€£]?\d|\+|[<>≤≥]|under|over|than| or | and ")
NUDGE = 1e-6  # puts "under 10" just before a band that starts at 10, and "over 10" just after it
END = r"[-+]?(?:inf|\d+(?:\.\d+)?(?:e[-+]?\d+)?)"
INTERVAL = re.compile(rf"[\[\](] ?({END}) ?[,;–-] ?({END}) ?[\[\])]")


def interval_places(words: list[str]) -> list[float | None]:
    """Return the ranks of intervals as pandas and R write them; nothing for any other answers.

    >>> interval_places(["(10,1e+03]", "(-inf, 10]"]), interval_places(["[1, 5]", "[2, 3]"])
    ([1, 0], [])
    """
    intervals = []
    for word in words:
        has_decimal_commas = ";" in word
        match = INTERVAL.fullmatch(word.replace(",", ".") if has_decimal_commas else word)
        if not match:
            return []
        intervals.append((float(match[1]), float(match[2])))
    rising = sorted(intervals)
    # Pairs that overlap or run backwards are something else, such as coordinates.
    ends = [end for interval in rising for end in interval]
    if any(later < earlier for earlier, later in pairwise(ends)):
        return []
    return [rising.index(interval) for interval in intervals]


def band_places(words: list[str]) -> list[float | None]:
    """Return where each band starts, for answers such as "Under 18", "18-24" and "65+"; nothing for any others."""
    places: list[float | None] = []
    for word in words:
        place = _band_place(word)
        if place is None:
            return []
        places.append(place)
    return places if any(map(RANGE_SIGN.search, words)) else []


def _band_place(word: str) -> float | None:
    """Return the number that a band sorts by, or None if the answer is no band."""
    match = BAND.fullmatch(word)
    if not match or not BAND_END.fullmatch(match["rest"]):
        return None
    _, _, amount, own_k, rest = match.groups()
    ungrouped = re.sub(r"[,.](?=\d{3}\b)", "", amount)
    digits = ungrouped.replace(",", ".").rstrip(".")
    if digits.count(".") > 1:
        return None
    place = float(digits)
    if own_k or (re.search(r"\dk\b", rest) and place < 1000):  # in "10-20k", the k serves both ends
        place *= 1000
    is_above = bool(match["over"])
    is_below = bool(match["under"] or re.search("(or|and) (under|less|younger|below|fewer)", rest))
    if is_above == is_below:
        return place
    return place + NUDGE if is_above else place - NUDGE
