"""Columns of amounts that are in more than one currency, and so cannot be compared."""

import re

from mai_core.reading.table import Table
from mai_core.reading.values.currencies import are_mixed
from mai_core.reading.values.names import name_words

# Its group is the amount that the currency belongs to, as "salary" in "salary currency".
CURRENCY_NAME = re.compile(r"(?:(.+) )?(?:currency|ccy|währung|devise|moneda|valuta)(?: code)?")
MONEY_NAME = re.compile(
    r"\b(?:amount|amt|balance|cost|fee|income|paid|pay|payment|price|revenue|salary|sales|spend|spent|wage"
    r"|betrag|preis|montant|prix|importe|precio)\b|^(?:sub ?)?total$|^value$"
)
# These say that an amount was converted already, or is no money.
OTHER_UNIT_NAME = re.compile(
    r"\b(?:usd|eur|gbp|chf|jpy|inr|cad|aud|dollars?|euros?|converted|base|home"
    r"|count|number|id|code|type|method|rate|share|percent|pct|rank|days?|months?|years?|hours?|minutes?|time)\b"
)
CURRENCY_SIGN = re.compile("[$€£¥]")
MAX_CODE_LENGTH = 3


def mixed_currency_columns(table: Table) -> dict[str, str]:
    """Return each such column, with the one that shows its currencies: itself, or one named like "currency"."""
    shown_by = {name: name for name, written in table.formats.items() if are_mixed(written.currencies)}
    for name in table.frame:
        match = CURRENCY_NAME.fullmatch(name_words(name))
        if not match or table.formats[name].kind != "text":
            continue
        if are_mixed(level for level in table.frame[name].cat.categories if len(level) <= MAX_CODE_LENGTH):
            shown_by |= {amount: name for amount in table.frame if _is_priced_by(match[1], amount, table)}
    return shown_by


def _is_priced_by(stem: str | None, name: str, table: Table) -> bool:
    """Say whether a column holds money to which the column of currencies applies, by the stem of the latter's name."""
    written = table.formats[name]
    words = name_words(name)
    if written.kind != "number" or written.unit or OTHER_UNIT_NAME.search(words) or CURRENCY_SIGN.search(name):
        return False
    return words == stem or (words.startswith(stem or "") and bool(MONEY_NAME.search(words)))
