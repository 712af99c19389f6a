"""What a shop calls its customers, such as "lapsed" or "big spenders", and neutral words for any other log."""

import re
from typing import NamedTuple

from mai_core.data.dataset import Dataset
from mai_core.data.logs.steps import Rolling, steps_of
from mai_core.reading.values.names import name_words

MONEY_NAME = re.compile(
    r"\b(?:amount|amt|revenue|sales?|spend|spent|paid|payment|price|unitprice|cost|fare|fee|charge|usd|eur|gbp"
    r"|betrag|umsatz|preis|montant|prix|precio|importe|(?:order|line|invoice|basket|grand) (?:total|value))\b"
)
MEASURE_NAME = re.compile(r"\b(?:dose|dosage|mg|ml|kg|kwh|minutes|seconds|hours)\b")  # as in "dose amount"
CURRENCY = re.compile("[$£€¥₹₩₽₺₪]")
LONG_AGO = 180  # days, or half of a shorter log: the lapsed were last seen before that, and the new first seen since


class Adjective(NamedTuple):
    plain: str
    superlative: str


# By summary: the words for high values, and for low ones.
_FREQUENCY = Adjective("frequent", "most frequent"), Adjective("occasional", "least frequent")
_NEUTRAL = {
    "days since last": (
        Adjective("not seen lately", "longest unseen"),
        Adjective("seen recently", "seen most recently"),
    ),
    "days since first": (Adjective("first seen early", "first seen earliest"), Adjective("new", "newest")),
    "orders": _FREQUENCY,
    "active days": _FREQUENCY,
}
_SHOP = _NEUTRAL | {
    "days since last": (Adjective("lapsed", "longest lapsed"), Adjective("recent", "most recent")),
    "days since first": (Adjective("early customers", "earliest customers"), Adjective("new", "newest")),
    "total amount": (Adjective("big spenders", "biggest spenders"), Adjective("low spenders", "lowest spenders")),
    "amount an order": (Adjective("large orders", "largest orders"), Adjective("small orders", "smallest orders")),
}
_ASPECTS = {
    "days since last": "recency",
    "days since first": "recency",
    "orders": "frequency",
    "active days": "frequency",
    "total amount": "money",
    "amount an order": "money",
}


class LogWords:
    """The words for a dataset's derived columns. A column that the user has given a title is called by that."""

    def __init__(self, dataset: Dataset) -> None:
        rolling = steps_of(dataset.source).rolling
        columns = rolling.columns if rolling else ()
        self._words = _SHOP if rolling and _has_money(dataset, rolling) else _NEUTRAL
        self._long_ago = min(LONG_AGO, rolling.period.days / 2) if rolling and rolling.period else 0
        self._summaries = {
            derived.name: derived.summary
            for derived in columns
            if derived.summary in self._words and not dataset.specs[derived.name].title
        }

    def __contains__(self, column: str) -> bool:
        return column in self._summaries

    def are_a_pair(self, first: str, second: str) -> bool:
        """Tell whether both columns have words, and on different aspects, as "frequent" and "big spenders" are."""
        return (
            first in self and second in self and _ASPECTS[self._summaries[first]] != _ASPECTS[self._summaries[second]]
        )

    def of(self, column: str, is_high: bool, median: float) -> Adjective:
        """Return the words for a cluster that is high or low in the column, and has this median there."""
        summary = self._summaries[column]
        if summary == "days since last" and is_high and median < self._long_ago:
            return Adjective("less recent", "least recent")
        if summary == "days since first" and not is_high and median >= self._long_ago:
            return Adjective("newer", "newest")
        high, low = self._words[summary]
        return high if is_high else low


def _has_money(dataset: Dataset, rolling: Rolling) -> bool:
    """Tell whether the log's amount is money, and not a duration or a test's value."""
    formats = steps_of(dataset.source).formats
    names = " ".join(map(name_words, rolling.asked.amount))
    units = "".join(name + formats[name].unit for name in rolling.asked.amount if name in formats)
    is_order_total = names == "total" and bool(rolling.asked.visit)
    return bool(
        CURRENCY.search(units) or is_order_total or (MONEY_NAME.search(names) and not MEASURE_NAME.search(names))
    )
