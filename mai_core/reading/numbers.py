"""Numbers as people write them: 1.234,5 and $1,234.50 and (12) and 5% and 70 kg."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

FEW_VALUES = 10
CURRENCY = r"(?:[A-Z]{1,2}\$|[$€£¥₹₩₽₺₪฿¢]|USD|EUR|GBP|CHF|JPY|INR|CAD|AUD|SEK|NOK|DKK|PLN|Rs\.?|kr\.?|Fr\.)"
WRITTEN = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<currency>{CURRENCY})? ?(?P<inner>[-+(]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)(?P<exponent>[eE][-+]?\d{1,3})?(?:[.,]-)?(?P<after>[-)]?)"
    rf" ?(?P<unit>{CURRENCY}|[%‰]|°[CF]?|[^\W\d_]{{1,8}}(?:[23]|/[^\W\d_]{{1,4}}[23]?|\.)?)?"
)
WITH_POINT = re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d*)?")
WITH_COMMA = re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,\d+)?")
SIGNS = str.maketrans({"−": "-", "–": "-", "’": "'"})
LIMIT = re.compile(
    r"(?P<under><=?|≤) ?(?P<low>.+)|(?:>=?|≥) ?(?P<high>.+)|(?P<top>.*\d) ?(?:\+| or more| or older| and over)",
    re.IGNORECASE,
)
MULTIPLIERS = {"k", "m", "b", "bn", "mn", "mio"}


@dataclass(frozen=True)
class Written:
    """A cell's value if the decimal mark is a point, and if it is a comma; NaN where that cannot be."""

    with_point: float
    with_comma: float
    unit: str


def parse_number(text: str) -> Written | None:
    """
    >>> parse_number("($1,200)")
    Written(with_point=-1200.0, with_comma=-1.2, unit='$')
    """
    if len(text) > 60:
        return None
    text = unicodedata.normalize("NFKC", text).translate(SIGNS).strip().removeprefix("'")
    bracketed = text.startswith("(") and text.endswith(")")
    match = WRITTEN.fullmatch(text[1:-1].strip() if bracketed else text)
    if match is None or (match["inner"] == "(") != (match["after"] == ")"):
        return None
    negative = bracketed or "-" in match["sign"] + match["inner"] + match["after"] or match["inner"] == "("
    digits = match["digits"]

    def value(pattern: re.Pattern[str], decimal: str) -> float:
        if not pattern.fullmatch(digits):
            return np.nan
        plain = re.sub(rf"[^\d{decimal}]", "", digits).replace(",", ".")
        number = float(plain + (match["exponent"] or ""))
        return (-number if negative else number) if np.isfinite(number) else np.nan

    written = Written(value(WITH_POINT, "."), value(WITH_COMMA, ","), (match["currency"] or "") + (match["unit"] or ""))
    return None if np.isnan(written.with_point) and np.isnan(written.with_comma) else written


def parse_limit(text: str) -> Written | None:
    """A value known only to be beyond a limit. One below it is taken as half of it, as laboratories usually do.

    >>> parse_limit("<5").with_point, parse_limit("90+").with_point
    (2.5, 90.0)
    """
    match = LIMIT.fullmatch(text)
    if not match or not (limit := parse_number(match["low"] or match["high"] or match["top"])):
        return None
    share = 0.5 if match["under"] and np.fmax(limit.with_point, limit.with_comma) > 0 else 1
    return Written(limit.with_point * share, limit.with_comma * share, limit.unit)


def _typed_number(text: str) -> Written:
    """From a workbook's or a frame's number cell, whose value no decimal mark can change."""
    value = float(text.removesuffix("%"))
    return Written(value, value, "%" if text.endswith("%") else "")


def _singular(written: Written | None) -> Written | None:
    if written and len(written.unit) > 2 and written.unit[-1] in "sS":
        return replace(written, unit=written.unit[:-1])
    return written


class NumberColumn:
    """A column's distinct cells read as numbers, before its decimal mark is settled."""

    def __init__(self, texts: list[str], counts: np.ndarray, typed: np.ndarray, amounts: bool | None) -> None:
        """`amounts` is None while it is not known whether these are amounts or a few codes."""
        parsed = [
            _typed_number(text) if exact else parse_number(text) for text, exact in zip(texts, typed, strict=True)
        ]
        plain = [written for written in parsed if written]
        if amounts is None:
            amounts = len(plain) > FEW_VALUES or any(each.unit or each.with_point % 1 != 0 for each in plain)
        self.amounts, self.limits = amounts, []
        if amounts:
            self.limits = [at for at, text in enumerate(texts) if not parsed[at] and parse_limit(text)]
            for at in self.limits:
                parsed[at] = parse_limit(texts[at])
            if len({written.unit.lower() for written in plain} - {""}) > 1:
                parsed = [_singular(written) for written in parsed]
        units: Counter[str] = Counter()
        for written, times in zip(parsed, counts, strict=True):
            if written:
                units[written.unit.lower()] += int(times)
        bare = units.pop("", 0)
        self.currencies = [unit for unit in units if re.fullmatch(CURRENCY, unit, re.IGNORECASE)]
        commonest = units.most_common(1)[0][0] if units else ""
        # "3k" among bare numbers is not 3, and "150 lb" among kilograms is not 150.
        usable = not (bare and commonest.lstrip("$€£") in MULTIPLIERS)
        self.unit = commonest if usable else ""
        self.unit_is_uneven = bool(self.unit) and bare > 0 and not self.currencies
        accepted = {"", self.unit, *self.currencies}
        kept = [written if written and written.unit.lower() in accepted else None for written in parsed]
        self.with_point = np.array([written.with_point if written else np.nan for written in kept])
        self.with_comma = np.array([written.with_comma if written else np.nan for written in kept])
        point, comma = ~np.isnan(self.with_point), ~np.isnan(self.with_comma)
        self.readable = point | comma
        self.ambiguous = point & comma & (self.with_point != self.with_comma)
        self.votes = {".": int(counts[point & ~comma].sum()), ",": int(counts[comma & ~point].sum())}

    @property
    def evident_decimal(self) -> str | None:
        return max(self.votes, key=self.votes.__getitem__) if any(self.votes.values()) else None

    def values(self, decimal: str) -> np.ndarray:
        first, second = (self.with_point, self.with_comma)[:: 1 if decimal == "." else -1]
        return np.where(np.isnan(first), second, first)
