"""Words end where Unicode says, in the search, the names and the rules alike."""

import numpy as np
import pandas as pd
import pytest
import regex

from mai_core.data.text.boundaries import words_in
from mai_core.workspace.text_search import rows_holding
from tests.explain.test_words import GROUP, contrast_of


@pytest.mark.parametrize(
    "text",
    [
        "Nurse/Midwife (on-call) isn't paid $3,000.50 — l’été, user_id & 'E11.2'",
        "هل وصلت البطاقة؟ نعم، وصلت؛ کارڈ۔ می\u200cخواهم ١٢٣",
        'צה"ל मेरा कार्ड। 카드를 λόγος· ok👍🏽fine col·lecció',
    ],
)
def test_the_words_are_those_between_unicodes_boundaries(text):
    parts = regex.split(r"\b", text, flags=regex.V1 | regex.WORD)
    assert words_in(text) == [part for part in parts if any(map(str.isalnum, part))]


@pytest.mark.parametrize(
    ("wanted", "holding", "others"),
    [
        ("firefighter", ["Firefighter/Rescuer III", "ex-firefighter", "a firefighter.Then"], ["firefighters"]),
        ("take off", ["take-off", "Take  off!"], ["takeoff", "off take"]),
        ("top-up by card", ["top up by card"], ["top up by cards", "top up my card by"]),
        ("البطاقة", ["أين البطاقة؟", "البطاقة؛ شكرا", "\u200fالبطاقة\u200f"], ["البطاقةالجديدة"]),
        ("کارڈ", ["میرا کارڈ۔"], ["کارڈز"]),
        ("می\u200cخواهم", ["من می\u200cخواهم؟"], ["نمی\u200cخواهم"]),
        ("iphone", ["新しいiPhoneを買った", "ใช้iPhoneอยู่"], ["新しいiPhonesを"]),
        ("7天前", ["老板7天前下的订单"], ["老板17天前下的订单", "7天后"]),
        ("板7", ["老板7天前"], ["老板71天前"]),
        ("E11.2", ["has E11.2.", "has E11.2/I10"], ["has E11.21", "has E11 2"]),
        ("25", ["take 25"], ["take 25.5", "take 1.25"]),
        ("C++", ["I write c++."], ["I write C"]),
        ("👍", ["good👍"], ["good"]),
        ("ΛΌΓΟΣ", ["ο λόγος"], ["λόγοι"]),
    ],
)
def test_the_search_finds_a_word_beside_any_mark(wanted, holding, others):
    cells = pd.DataFrame({"note": [*holding, *others, None]})
    assert cells.note[rows_holding(cells, wanted)].tolist() == holding


@pytest.mark.parametrize(
    ("word", "before", "after"),
    [
        ("midwife", "abcdefgh", "/"),
        ("کارڈ", "ابتثجحخد", "۔"),
        ("کتاب\u200cها", "ابتثجحخد", "؟"),
        ("iphone", "あいうえおかきく", "を"),
        ("クレジットカード", "あいうえおかきく", ""),
        ("退款", "的一是不了人我在", "7"),
    ],
)
def test_a_group_is_named_by_a_word_that_no_space_sets_apart(word, before, after):
    rng = np.random.default_rng(0)

    def filler():
        return "".join(rng.choice(list(before), 6))

    gap = " " if after in "/۔؟" and after else ""
    contrast = contrast_of([filler() + gap + word * own + after + filler() for own in GROUP])
    assert contrast.tag == word
    assert contrast.phrase == f"“note” mentions “{word}” in 100%, against 50%"
