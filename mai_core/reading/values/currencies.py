"""Currency signs and codes, and which of them can stand for the same money."""

from collections.abc import Iterable
from itertools import combinations

CURRENCY = r"(?:[A-Z]{1,2}\$|[$€£¥₹₩₽₺₪฿¢]|USD|EUR|GBP|CHF|JPY|INR|CAD|AUD|SEK|NOK|DKK|PLN|Rs\.?|kr\.?|Fr\.)"
# The codes that each sign may stand for, in lower case.
CODES_OF_SIGN = {
    "$": {"usd", "cad", "aud", "nz$", "hk$", "s$", "mx$"},
    "us$": {"usd"},
    "c$": {"cad"},
    "ca$": {"cad"},
    "a$": {"aud"},
    "au$": {"aud"},
    "€": {"eur"},
    "£": {"gbp"},
    "¥": {"jpy"},
    "₹": {"inr"},
    "rs": {"inr"},
    "kr": {"sek", "nok", "dkk"},
    "fr": {"chf"},
}


def _codes(currency: str) -> set[str]:
    sign = currency.lower().removesuffix(".")
    return CODES_OF_SIGN.get(sign, {sign})


def may_be_same(first: str, second: str) -> bool:
    """Say whether two signs or codes can stand for one currency."""
    return bool(_codes(first) & _codes(second))


def are_mixed(currencies: Iterable[str]) -> bool:
    """Say whether these signs and codes must stand for more than one currency.

    >>> are_mixed(["$", "USD", "US$"]), are_mixed(["$", "€"]), are_mixed(["$", "USD", "CAD"])
    (False, True, True)
    """
    return not all(may_be_same(first, second) for first, second in combinations(currencies, 2))
