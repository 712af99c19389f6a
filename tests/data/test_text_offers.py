import numpy as np
import pandas as pd
import pytest

from mai_core import InputError, cluster, read_table
from mai_core.data.columns.specs import specs_for
from mai_core.data.dataset import Dataset
from mai_core.data.kinds.text_offers import CODES, FREE_TEXT, text_offer
from mai_core.data.text.words import LONGEST_TEXT

ROWS = 300
FIRST = ["Ann", "Bo", "Carlos", "Dina", "Emeka", "Fay", "Gus", "Hana", "Ivo", "Jo", "Kim", "Lev"]
LAST = ["Smith", "Okafor", "Ito", "Novak", "Silva", "Khan", "Berg", "Roy", "Diaz", "Wu", "Meyer", "Rossi"]
WORDS = ["my", "card", "was", "lost", "late", "fee", "never", "came", "why", "the", "bank", "took"]
NUMBERS = [str(number) for number in range(10)]


def made_of(*parts):
    """Cells that join one random choice from each list; a string stands as it is."""
    rng = np.random.default_rng(0)
    return ["".join(part if isinstance(part, str) else rng.choice(part) for part in parts) for _ in range(ROWS)]


SENTENCES = made_of(*[WORDS, " "] * 6, WORDS)
LEVELS = ["Senior ", "Junior ", "Chief ", "Deputy Chief ", ""]
TITLES = made_of(LEVELS, ["Fire", "Police", "Tax", "Road", "Health"], " ", ["Officer", "Clerk", "Analyst", "Aide"])


@pytest.mark.parametrize(
    ("name", "cells", "offer"),
    [
        ("q7", SENTENCES, FREE_TEXT),
        ("q7", SENTENCES[:12], FREE_TEXT),
        ("q7", made_of(*[["银行", "卡片", "丢失", "费用", "没有"]] * 6), FREE_TEXT),
        ("role", TITLES, FREE_TEXT),
        ("finding", made_of(["E1", "I2", "J4"], NUMBERS[:3], ".", NUMBERS), CODES),
        ("diag_1", made_of(["250", "401", "428"], ".", NUMBERS, "1"), CODES),
        ("who", made_of(FIRST, " ", LAST), None),
        ("passenger", made_of(LAST, " ", ["Mr. ", "Mrs. "], FIRST, " ", FIRST), None),
        ("mail", made_of(FIRST, ".", LAST, "@example.org"), None),
        ("link", made_of("https://example.org/", WORDS, "/", WORDS), None),
        ("address", made_of(NUMBERS, NUMBERS, " ", LAST, " Street North Leeds West"), None),
        ("customer", made_of("C00", NUMBERS, NUMBERS), None),
        ("item", made_of(["A", "B"], *[NUMBERS] * 5), None),
        ("when", made_of(NUMBERS[1:], [" March ", " June "], "202", NUMBERS), None),
        ("answer", SENTENCES[:6] * 50, None),
        ("amount", made_of(NUMBERS[1:], NUMBERS, ".", NUMBERS), None),
    ],
)
def test_text_is_offered_only_for_free_text_and_codes_with_families(name, cells, offer):
    table = read_table(pd.DataFrame({name: cells}))
    assert text_offer(table.frame[name], table.formats[name]) == offer


def test_unmarked_text_is_offered_and_not_used(mixed):
    with pytest.warns(UserWarning, match="Not clustered"):
        result = cluster(mixed.assign(remark=SENTENCES[:120]), 2, method="plain")
    assert any("--text remark" in note for note in result.notes)
    assert (result.labels == cluster(mixed, 2, method="plain").labels).all()
    with pytest.raises(InputError, match="mark “remark” as text"):
        cluster(pd.DataFrame({"remark": SENTENCES}), 2)


@pytest.mark.slow
def test_codes_that_were_read_as_numbers_keep_their_letters():
    codes = np.array(made_of(["250", "250", "250", "428", "428", "428", "V58"], ".", NUMBERS, "0"))
    table = pd.DataFrame({"finding": codes})
    assert read_table(table).frame["finding"].isna().any()
    result = cluster(table, 3, method="plain", text="finding")
    as_text = Dataset("codes", read_table(table), specs_for({"finding": "text"}))
    assert as_text.features.frame["finding"].tolist() == codes.tolist()
    assert not any("became missing values" in note for note in result.notes)
    assigned = result.assign(table)
    assert (assigned["cluster"] == result.labels).all()
    assert not assigned["flags"].any()


def test_the_notes_say_that_long_cells_are_cut_and_quote_none():
    cells = [*SENTENCES, SENTENCES[0].upper(), "fee " * LONGEST_TEXT, "zzz"]
    with pytest.warns(UserWarning, match="1 cell of more than 2,000 characters"):
        result = cluster(pd.DataFrame({"remark": cells}), 2, method="plain", text="remark")
    notes = " ".join(result.notes)
    assert not any(words in notes for words in ("spellings", "typing slip", "pooled", SENTENCES[0]))
