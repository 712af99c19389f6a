"""Tell free text, and codes with families, from names, IDs and ordinary categories."""

import re
from statistics import mean

import pandas as pd

from mai_core.data.kinds.base import Offer
from mai_core.data.text.prose import LETTERS_IN_AN_UNSPACED_WORD, UNSPACED
from mai_core.data.text.words import LONGEST_TEXT
from mai_core.reading.table import ColumnFormat

GLANCED_TEXTS = 200
MAX_CATEGORIES = 20  # up to here, values that recur do well as categories
MIN_TEXTS = 10  # of a small table, in which none recurs
MAX_PHRASE_CATEGORIES = 50  # the same for short phrases, which are more often the names of categories
SENTENCE_WORDS = 5  # on average
PHRASE_WORDS = 2.6
TITLE_WORDS = 1.8  # in a column whose name says that it holds titles or remarks
MAX_NAME_WORDS = 4.5
MIN_WORD_REUSE = 1.5  # phrases for each distinct word; with less, they have too little in common
FAMILY_LETTERS = 3  # at the start of a code
MIN_FAMILY_SIZE = 2  # codes, on average
MAX_CODES_A_ROW = 0.8  # with more, they tell rows apart as IDs do
NEARLY_ALL = 0.8

WORD = re.compile(r"[^\W\d_]\S*")
CODE = re.compile(r"([A-Za-z]{1,3})\d[A-Za-z\d]{0,5}(\.[A-Za-z\d.]{1,6})?")
ADDRESS = re.compile(r"\S+@\S+|://|^www\.")

# The words of a column's name that say what it holds.
OF_THINGS = re.compile(r"\b(product|item|job|position|occupation|title|description|comments?|remarks?|notes?)\b")
OF_PEOPLE = re.compile(r"name\b|\b(author|contact|owner|person|nom|nombre)\b")
OF_PLACES = re.compile(r"\b(address|street|city|town|county|country|state)( \d)?$")
OF_IDS = re.compile(r"\b(id|key|no|nr|number|ref|serial|zip|postcode|postal)\b")
OF_NUMBERED_CODES = re.compile(r"\b(icd|diag|diagnosis|cpt|naics|nace|sic|isco)\b")

FREE_TEXT = Offer("free text")
CODES = Offer("codes with families")


def text_offer(cells: pd.Series, written: ColumnFormat) -> Offer | None:
    """Say whether a column looks like text, from its name and an even sample of its distinct values."""
    heading = " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", str(cells.name))).lower()
    if written.kind == "number":
        return CODES if OF_NUMBERED_CODES.search(heading) and cells.nunique() > MAX_CATEGORIES else None
    if written.kind != "text" or written.order or not isinstance(cells.dtype, pd.CategoricalDtype):
        return None
    distinct = cells.cat.categories
    filled_rows = int(cells.count())
    if len(distinct) <= MAX_CATEGORIES and not len(distinct) == filled_rows >= MIN_TEXTS:
        return None
    stride = max(len(distinct) // GLANCED_TEXTS, 1)
    texts = [str(text)[:LONGEST_TEXT] for text in distinct[::stride]]
    distinct_share = len(distinct) / max(filled_rows, 1)
    if _are_codes(texts):
        return CODES if distinct_share <= MAX_CODES_A_ROW and not OF_IDS.search(heading) else None
    if OF_PLACES.search(heading) or _are_names(heading, texts, distinct_share):
        return None
    length = mean(map(_length_in_words, texts))
    if length >= SENTENCE_WORDS:
        return FREE_TEXT
    if len(distinct) <= MAX_PHRASE_CATEGORIES or OF_IDS.search(heading):
        return None
    if OF_THINGS.search(heading):
        return FREE_TEXT if length >= TITLE_WORDS else None
    return FREE_TEXT if length >= PHRASE_WORDS and _share_words(texts) else None


def _length_in_words(text: str) -> float:
    """Count the words that start with a letter. Those of a script without spaces are estimated."""
    if unspaced := len(re.findall(UNSPACED, text)):
        return unspaced / LETTERS_IN_AN_UNSPACED_WORD
    return sum(bool(WORD.search(word)) and not ADDRESS.search(word) for word in text.split())


def _share_words(texts: list[str]) -> bool:
    words = [word for text in texts for word in WORD.findall(text.lower())]
    return len(words) >= MIN_WORD_REUSE * len(set(words))


def _are_codes(texts: list[str]) -> bool:
    """Say whether the texts are short codes whose starts recur. One prefix before a running number is an ID's."""
    codes = [code for text in texts if (code := CODE.fullmatch(text))]
    if len(codes) < NEARLY_ALL * len(texts):
        return False
    has_branches = len({code[1] for code in codes}) > 1 or any(code[2] for code in codes)
    families = {code[0][:FAMILY_LETTERS] for code in codes}
    return has_branches and len(codes) >= MIN_FAMILY_SIZE * len(families)


def _are_names(heading: str, texts: list[str], distinct_share: float) -> bool:
    """Say whether the texts are people's names. Job titles have capitals too, but recur and differ in length."""
    if OF_THINGS.search(heading):
        return False
    lengths = [_length_in_words(text) for text in texts]
    if mean(lengths) > MAX_NAME_WORDS:
        return False
    has_no_digits = mean(not re.search(r"\d", text) for text in texts) >= NEARLY_ALL
    if has_no_digits and (OF_PEOPLE.search(heading) or mean(length == 2 for length in lengths) >= NEARLY_ALL):
        return True
    have_capitals = mean(word[0].isupper() for text in texts for word in WORD.findall(text) or ["-"]) >= NEARLY_ALL
    return have_capitals and distinct_share > 1 / 2
