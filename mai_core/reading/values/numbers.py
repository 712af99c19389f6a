"""Numbers as people write them: 1.234,5 and $1,234.50 and (12) and 5% and 70 kg."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from mai_core.reading.values.currencies import CURRENCY, may_be_same

FEW_VALUES = 10  # this many whole numbers, or fewer, may be codes and not amounts
LONGEST_NUMBER = 60  # characters; longer text is spared the patterns
WRITTEN = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<currency>{CURRENCY})? ?(?P<inner>[-+(]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)(?P<exponent>[eE][-+]?\d{1,3})?(?:[.,]-)?(?P<after>[-)]?)"
    rf" ?(?P<unit>{CURRENCY}|[%‰]|°[CF]?|[^\W\d_]{{1,8}}(?:[23]|/[^\W\d_]{{1,4}}[23]?|\.)?)?"
)
# Digits that fit each decimal mark. With a point, they may also be grouped the Indian way: 12,34,567.
WITH_POINT = re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d*)?")
WITH_COMMA = re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,\d+)?")
SIGNS = str.maketrans({"−": "-", "–": "-", "’": "'"})
LIMIT = re.compile(
    r"(?P<under><=?|≤) ?(?P<low>.+)|(?:>=?|≥) ?(?P<high>.+)|(?P<top>.*\d) ?(?:\+| or more| or older| and over)",
    re.IGNORECASE,
)
MULTIPLIERS = {"k", "m", "b", "bn", "mn", "mio"}  # they look like units, but change the value


@dataclass(frozen=True)
class Written:
    """A cell's value if the decimal mark is a point, and if it is a comma; NaN where that cannot be."""

    with_point: float
    with_comma: float
    unit: str

    @property
    def value(self) -> float:
        """Return the value with a decimal point, or with a comma where a point cannot be."""
        return self.with_comma if np.isnan(self.with_point) else self.with_point


def parse_number(text: str) -> Written | None:
    """Read a cell as a number under both decimal marks; return None if it is one under neither.

    >>> parse_number("($1,200)")
    Written(with_point=-1200.0, with_comma=-1.2, unit='$')
    """
    if len(text) > LONGEST_NUMBER:
        return None
    text = unicodedata.normalize("NFKC", text).translate(SIGNS).strip().removeprefix("'")
    is_bracketed = text.startswith("(") and text.endswith(")")  # as accountants write a negative amount
    match = WRITTEN.fullmatch(text[1:-1].strip() if is_bracketed else text)
    if match is None:
        return None
    opens_bracket = match["inner"] == "("  # after the currency, as in $(12)
    closes_bracket = match["after"] == ")"
    if opens_bracket != closes_bracket:
        return None
    is_negative = is_bracketed or opens_bracket or "-" in match["sign"] + match["inner"] + match["after"]
    digits = match["digits"]

    def value(pattern: re.Pattern[str], decimal: str) -> float:
        if not pattern.fullmatch(digits):
            return np.nan
        plain = re.sub(rf"[^\d{decimal}]", "", digits).replace(",", ".")
        number = float(plain + (match["exponent"] or ""))
        if not np.isfinite(number):
            return np.nan
        return -number if is_negative else number

    with_point = value(WITH_POINT, ".")
    with_comma = value(WITH_COMMA, ",")
    if np.isnan(with_point) and np.isnan(with_comma):
        return None
    unit = (match["currency"] or "") + (match["unit"] or "")
    return Written(with_point, with_comma, unit)


def parse_limit(text: str) -> Written | None:
    """Read a value known only to be beyond a limit. One below it is taken as half of it, as laboratories usually do.

    >>> parse_limit("<5").with_point, parse_limit("90+").with_point
    (2.5, 90.0)
    """
    match = LIMIT.fullmatch(text)
    if not match or not (limit := parse_number(match["low"] or match["high"] or match["top"])):
        return None
    share = 0.5 if match["under"] and np.fmax(limit.with_point, limit.with_comma) > 0 else 1
    return Written(limit.with_point * share, limit.with_comma * share, limit.unit)


def _typed_number(text: str) -> Written:
    """Read a workbook's or a frame's number cell, whose value no decimal mark can change."""
    value = float(text.removesuffix("%"))
    return Written(value, value, "%" if text.endswith("%") else "")


def _singular(written: Written | None) -> Written | None:
    """Drop a unit's plural s, so that "2 years" goes with "1 year"."""
    if written and len(written.unit) > 2 and written.unit[-1] in "sS":
        return replace(written, unit=written.unit[:-1])
    return written


def _count_units(parsed: list[Written | None], counts: np.ndarray) -> Counter[str]:
    """Count the cells that have each unit, in lower case. That of a bare number is empty."""
    cells_by_unit: Counter[str] = Counter()
    for written, times in zip(parsed, counts, strict=True):
        if written:
            cells_by_unit[written.unit.lower()] += int(times)
    return cells_by_unit


class NumberColumn:
    """A column's distinct cells read as numbers, before its decimal mark is settled.

    Each array has one entry for each distinct cell.
    """

    def __init__(
        self,
        texts: list[str],
        counts: np.ndarray,
        typed: np.ndarray,
        amounts: bool | None,
        earlier_currencies: Collection[str] = (),
    ) -> None:
        """Parse the cells. `amounts` is None while it is not known whether these are amounts or a few codes.

        An amount in another currency than an earlier table's is not read.
        """
        parsed = [
            _typed_number(text) if exact else parse_number(text) for text, exact in zip(texts, typed, strict=True)
        ]
        plain = [written for written in parsed if written]
        if amounts is None:
            amounts = len(plain) > FEW_VALUES or any(each.unit or each.with_point % 1 != 0 for each in plain)
        self.amounts = amounts
        self.limits: list[int] = []  # the positions of cells such as "<5"
        if amounts:
            self.limits = [at for at, text in enumerate(texts) if not parsed[at] and parse_limit(text)]
            for at in self.limits:
                parsed[at] = parse_limit(texts[at])
            if len({written.unit.lower() for written in plain} - {""}) > 1:
                parsed = [_singular(written) for written in parsed]

        cells_by_unit = _count_units(parsed, counts)
        bare_cells = cells_by_unit.pop("", 0)
        self.currencies = [unit for unit in cells_by_unit if re.fullmatch(CURRENCY, unit, re.IGNORECASE)]
        commonest = cells_by_unit.most_common(1)[0][0] if cells_by_unit else ""
        # "3k" among bare numbers is not 3, and "150 lb" among kilograms is not 150.
        is_multiplier = bare_cells > 0 and commonest.lstrip("$€£") in MULTIPLIERS
        self.unit = "" if is_multiplier else commonest
        self.unit_is_uneven = bool(self.unit) and bare_cells > 0 and not self.currencies
        accepted_units = {"", self.unit, *self.currencies}
        if earlier_currencies:
            accepted_units -= {
                unit for unit in self.currencies if not any(may_be_same(unit, each) for each in earlier_currencies)
            }
        kept = [written if written and written.unit.lower() in accepted_units else None for written in parsed]

        self.with_point = np.array([written.with_point if written else np.nan for written in kept])
        self.with_comma = np.array([written.with_comma if written else np.nan for written in kept])
        fits_point = ~np.isnan(self.with_point)
        fits_comma = ~np.isnan(self.with_comma)
        self.readable = fits_point | fits_comma
        self.ambiguous = fits_point & fits_comma & (self.with_point != self.with_comma)
        # A cell votes for a mark when the other cannot read it.
        self.votes = {
            ".": int(counts[fits_point & ~fits_comma].sum()),
            ",": int(counts[fits_comma & ~fits_point].sum()),
        }

    @property
    def evident_decimal(self) -> str | None:
        """Return the mark that most cells call for, or None if no cell tells."""
        return max(self.votes, key=self.votes.__getitem__) if any(self.votes.values()) else None

    def values(self, decimal: str) -> np.ndarray:
        """Return the values under this decimal mark, or under the other for cells that fit only that."""
        if decimal == ".":
            return np.where(np.isnan(self.with_point), self.with_comma, self.with_point)
        return np.where(np.isnan(self.with_comma), self.with_point, self.with_comma)
