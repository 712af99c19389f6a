"""Which cells mean "no value", and which only look as if they did."""

import re
import unicodedata
from collections.abc import Collection

import numpy as np
import pandas as pd

# Missing values in any column, in lower case.
ALWAYS = {
    *("", "?", "??", "n/a", "n.a.", "n.a", "#n/a", "#na", "<na>", "null", "(null)", "\\n", "missing", "(blank)"),
    *("--", "---", "–", "—", ".", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"),
}
# The same errors in spreadsheets of other languages, and a few newer ones.
OTHER_ERRORS = {
    *("#spill!", "#calc!", "#error!", "#field!", "err:502"),
    *("#nv", "#wert!", "#bezug!", "#zahl!", "#überlauf!"),  # German
    *("#valeur!", "#nom?", "#nombre!", "#nul!"),  # French
    *("#n/d", "#¡valor!", "#¡ref!", "#¿nombre?", "#¡num!", "#¡div/0!", "#¡nulo!"),  # Spanish
    *("#n/disp", "#valor!", "#nome?", "#núm!", "#nulo!"),  # Portuguese
    *("#valore!", "#rif!", "#nullo!"),  # Italian
    *("#n/b", "#waarde!", "#verw!", "#naam?", "#getal!", "#deel/0!", "#leeg!"),  # Dutch
    *("#n/d!", "#arg!", "#adr!", "#nazwa?", "#liczba!", "#dziel/0!"),  # Polish
    *("#saknas!", "#värdefel!", "#i/t", "#værdi!", "#verdi!", "#division/0!", "#puuttuu!", "#arvo!"),  # Nordic
    *("#н/д", "#знач!", "#ссылка!", "#имя?", "#число!", "#дел/0!"),  # Russian
}
# Spelled out, since pandas matches a pattern with \s or \d in Python, many times more slowly than in Arrow.
SPACE = "[ \t-\r\x1c-\x1f\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]"
EXACT = {"NaN", "nan", "NAN", "NaT"}  # "Nan" and "Nat" are names
AMONG_NUMBERS = {"na", "nan", "none", "nil", "-"}
SALES_REGIONS = {"EMEA", "APAC", "LATAM"}
LONGEST_MARKER = max(map(len, ALWAYS | OTHER_ERRORS))
UNTIDY = r"[^ -~]|  |^ | $"  # a text without any of these is tidy already


def tidy(text: str) -> str:
    """Return the text in one Unicode form, with single spaces and none at the ends."""
    return " ".join(unicodedata.normalize("NFC", text).replace("\u200b", "").split())


def tidy_all(texts: pd.Index) -> list[str]:
    """Return each text tidied. Most need nothing, which Arrow sees many times faster than Python."""
    tidied = texts.tolist()
    for at in np.flatnonzero(texts.str.contains(UNTIDY)).tolist():
        tidied[at] = tidy(tidied[at])
    return tidied


def spelling_key(text: str) -> str:
    """Return a key that is equal for spellings that differ only in case, spacing or character width.

    >>> spelling_key(" New  York ") == spelling_key("new york")
    True
    """
    return key_of_tidied(tidy(text))


def key_of_tidied(text: str) -> str:
    """Return the `spelling_key` of a text that is tidy already."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFKC", text).casefold()


def unaccented(text: str) -> str:
    """Return the text without the accents on its letters."""
    if text.isascii():
        return text
    return "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))


def is_missing_among_numbers(text: str) -> bool:
    """Say whether a cell is a missing value in a column of numbers, where words such as "none" are no answers."""
    word = text.strip()
    if len(word) > LONGEST_MARKER:
        return False
    word = word.lower()
    return word in ALWAYS or word in AMONG_NUMBERS or word in OTHER_ERRORS


def na_is_answer(values: Collection[str]) -> bool:
    """Say whether NA is Namibia or North America, as it is among other short upper-case codes."""
    if not any(map(str.isupper, values)):
        return False
    others = [value for value in values if value != "NA" and value.lower() not in ALWAYS and value[0] != "#"]
    codes = [value for value in others if re.fullmatch("[A-Z]{2,5}", value)]
    if SALES_REGIONS.intersection(codes):
        return True
    are_mostly_codes = len(codes) >= len(others) / 2
    has_country = any(len(code) == 2 and code != "NO" for code in codes)  # NO more often goes with YES
    return are_mostly_codes and has_country


def is_missing_among_words(text: str, keep_na: bool, keep_dash: bool, keep_errors: bool) -> bool:
    """Say whether a tidied cell is a missing value in a column of words."""
    if len(text) > LONGEST_MARKER:
        return False
    if text in ("NA", "na"):
        return not keep_na
    if text == "-":
        return not keep_dash
    if text.lower() in OTHER_ERRORS:
        return not keep_errors
    return text in EXACT or text.lower() in ALWAYS
