"""Figures and column names as a reader should see them."""

import re
import sys
from collections.abc import Iterable

from mai_core.base.errors import quote, quote_list
from mai_core.data.columns.summary import cell_text

MAX_PLAIN_TAG = 30  # characters; a longer title may be a grid's question and then its item
UNIT = re.compile(r"(?<=\w)_(mm|cm|km|mg|g|kg|ml|usd|eur|gbp)$")
WORD_BREAK = re.compile(r"_|(?<=[a-z]{2})(?=[A-Z][a-z])|(?<=[a-z][A-Z][a-z])(?=[A-Z][a-z])")
SHORT_FORMS = {"amt": "amount", "mnt": "amount", "qty": "quantity", "avg": "average", "pct": "percent"}
SENTENCE = re.compile(r".+ .+\?$|(?:I|Do you|Did you|Are you|Have you|Would you|How) \w+ ", re.IGNORECASE)
COUNTED = {"days", "weeks", "months", "years", "hours", "orders", "visits", "purchases", "children"}
GROUPED_FROM = 10_000  # smaller numbers get no thousands separator, since they may be years
ROUNDING = 1e-9  # by which a sum of weights may miss the whole


def quote_whole(text: str) -> str:
    """Quote a title or an answer at any length. A rule that is cut short cannot be applied."""
    return quote(text, sys.maxsize)


def quote_all_whole(texts: Iterable[str]) -> str:
    """Quote several at any length, with "and" before the last."""
    return quote_list(texts, sys.maxsize)


def percent(share: float) -> str:
    """Write a share as a whole percentage. Only none reads 0%, and only all 100%.

    >>> percent(0), percent(0.002), percent(0.5), percent(0.997), percent(1)
    ('0%', '<1%', '50%', '>99%', '100%')
    """
    text = f"{share:.0%}"
    if text in ("0%", "100%") and ROUNDING < share < 1 - ROUNDING:
        return "<1%" if text == "0%" else ">99%"
    return text


def share_text(share: float) -> str:
    """Write a share as a percentage. Only none reads 0%, and only all 100%.

    >>> share_text(0.5), share_text(0.9996), share_text(0.002), share_text(1)
    ('50%', '99.96%', '0.2%', '100%')
    """
    for digits in range(6):
        if 0 < round(100 * share, digits) < 100:
            return f"{share:.{digits}%}"
    return f"{share:.0%}"


def is_sign(unit: str) -> bool:
    """Tell whether a unit is a currency sign, which goes before the number."""
    return bool(re.fullmatch(r"[a-zA-Z]{0,2}\$|[€£¥₹₩₽₺₪฿]", unit))


def amount_text(value: float, unit: str, layout: str = "") -> str:
    """Write an amount with its unit. `layout` is a format for the number.

    >>> amount_text(-12.5, "$"), amount_text(7, "%"), amount_text(3, "kg")
    ('-$12.5', '7%', '3 kg')
    """
    size = abs(float(value))
    sign = "-" if value < 0 else ""
    number = format(size, layout) if layout else cell_text(size)
    if is_sign(unit):
        return f"{sign}{unit.upper()}{number}"
    return f"{sign}{number}{unit_suffix(unit)}"


def unit_suffix(unit: str) -> str:
    """Write a unit as it follows a number: a word after a space, and a symbol at once."""
    return f" {unit}" if unit[:1].isalpha() else unit


def without_unit(title: str) -> str:
    """Drop a unit from the end of a column's name.

    >>> without_unit("bill_length_mm"), without_unit("kg")
    ('bill_length', 'kg')
    """
    return UNIT.sub("", title)


def topic_text(title: str) -> str:
    """Turn a program's name for a column into words for the middle of a sentence. Other titles stay as they are.

    >>> topic_text("YearsAtCompany"), topic_text("MntMeat_kg"), topic_text("McDonald"), topic_text("Kids at Home")
    ('years at company', 'amount meat (kg)', 'McDonald', 'Kids at Home')
    """
    if (unit := UNIT.search(title)) and " " not in title:
        return f"{topic_text(without_unit(title))} ({unit[1]})"
    words = WORD_BREAK.sub(" ", title).split()
    if " " in title.strip() or len(words) < 2:
        return " ".join(words) or title
    if words[0].lower() == "num":  # "more purchases" says that they are counted
        words = words[1:]
    lowered = (word.lower() if re.fullmatch(r"[A-Z][a-z]+", word) else word for word in words)
    return " ".join(SHORT_FORMS.get(word, word) for word in lowered)


def readable(title: str) -> str:
    """The same, for the start of a line."""
    words = topic_text(title)
    return words[:1].upper() + words[1:] if words[:2].islower() else words


def subject_text(title: str) -> str:
    """Return the words that follow "higher" or "with". A question or a statement is quoted.

    >>> subject_text("WineSpend"), subject_text("I like sales")
    ('wine spend', '“I like sales”')
    """
    words = topic_text(title)
    return quote_whole(words) if SENTENCE.match(words) else words


def level_text(level: str) -> str:
    """Write a category as words.

    >>> level_text("Sales_Executive"), level_text("_x")
    ('Sales Executive', '_x')
    """
    return re.sub(r"(?<=[^\W_])_(?=[^\W_])", " ", level)


def is_count(title: str) -> bool:
    """Tell whether a title's words are of things that are counted, so that a group has "more" or "fewer" of them.

    >>> is_count("NumWebPurchases"), is_count("Days since last seen"), is_count("Number of rooms"), is_count("num_a")
    (True, True, False, False)
    """
    words = topic_text(title).lower().split() or [""]
    was_numbered = WORD_BREAK.sub(" ", title).lower().startswith("num ") and words[0] != "num"
    return words[0] in COUNTED or (was_numbered and any(word.endswith("s") for word in words))


def tag_text(text: str) -> str:
    """Return the words for a title or a level in a cluster's name. They are never cut short.

    >>> tag_text("AnnualIncome (k$)"), tag_text("How often do you buy things online?")
    ('annual income', '“How often do you buy things online?”')
    >>> tag_text("How satisfied are you with these? - Price"), tag_text("Which of these do you use?: Web")
    ('Price', 'Web')
    """
    if len(text) > MAX_PLAIN_TAG:
        text = re.split(" - |: ", text)[-1] or text
    without_brackets = re.sub(r"\s*[(\[].*?[)\]]", "", text) or text
    return subject_text(without_unit(without_brackets))
