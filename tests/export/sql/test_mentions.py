"""A query finds a word in just the rows in which the tree does."""

import numpy as np
import pytest
import sqlglot

from mai_core.explain.kinds.mentions import Mentions
from mai_core.export.sql import DIALECTS, sql_select
from mai_core.export.sql.column import QueryColumn
from mai_core.export.sql.dialects import dialect_named
from tests.export.sql.test_queries import ROWS, Case, drawn, table_of

# For each word, the cells that mention it and then cells that nearly do.
SPELLINGS = {
    "plain": (["card", "My CARD.", "(card)", "a\r\ncard\r\nb", "x\tcard", "“Card”", "a\xa0card"], ["cards", "discard"]),
    "accents": (["été", "ÉTÉ!", "un Été"], ["ete", "ETE", "étés", "e\u0301te\u0301"]),
    "cyrillic": (["карта", "КАРТА,", "Карта да"], ["картам", "kapta"]),
    "dotted": (["kim", "KİM", "\u212aim x", "KIM"], ["kım", "kin"]),
    "sigma": (["λόγος", "Λόγος."], ["ΛΌΓΟΣ", "λογος"]),
    "wildcards": (["5_a", "x 5_A%"], ["5xa", "5_ab", "5 a"]),
    "quotes": (["don't\\", "I DON'T go", "'don't'"], ["dont", "don't've", "don t", "don''t"]),
    "marks": (["nurse/aide", "ex-nurse", "'nurse'", "👍nurse❤️", "a.Nurse:b"], ["nurse's", "nurse2", "nurse_a"]),
    "numbers": (["a 25", "a 25.", "x,25 a", "a 25%", "a no.25"], ["a 1.25", "a 25,000", "a 25.5", "a 25mg"]),
    "urdu": (["کارڈ۔", "میرا کارڈ؟", "کارڈ؛نیا", "\u200fکارڈ\u200f"], ["کارڈز", "میرا", "نیا۔"]),
    "persian": (["کتاب\u200cها", "این کتاب\u200cها؟", "کتاب\u200cها\u200c"], ["کتاب", "ها", "کتاب\u200cهای"]),
    "japanese": (["新しいiPhoneを", "IPHONEが", "私のiphone"], ["新しいiPhonesを", "私のiPadが"]),
    "digits": (["7天前发货", "发货14天", "等3天发货吗"], ["7天前退款", "退款14天", "等3天发吗"]),
    "code lists": (["250.1,401.9", "401.9/250.1", "250.1."], ["1250.1", "401.9", "1-250.1", "401.9,1.250.1"]),
    "unspaced": (["去银行了", "银行", "a银行。"], ["银色", "行银", "银 行"]),
    "codes": (["E11.2", "e10", " E14.9", "E12", "I10;E13"], ["E21.1", "E20", "AE11", "I1.E1", "E3"]),
}
GAPS = ["", "N/A"]


def case_of(name):
    with_word, without = SPELLINGS[name]
    cells = np.where(np.arange(ROWS) % 2, drawn(with_word), drawn(without + GAPS))
    return Case(table_of(note=cells), np.arange(ROWS) % 2, {"text": ["note"]})


@pytest.fixture(scope="module", params=SPELLINGS)
def case(request):
    return case_of(request.param)


def test_one_question_parts_the_rows_in_every_database(case, database):
    assert len(case.tree.questions) == 1
    assert case.expected == [0, 1] * (ROWS // 2)
    case.agrees(database, case.as_text)
    case.agrees(database, case.with_nulls)


def test_a_deep_tree_on_two_texts_and_a_number(database):
    rng = np.random.default_rng(0)
    words = ["съешь", "ещё", "этих", "мягких", "французских", "булок", "выпей", "чаю"]
    first = rng.integers(len(words), size=ROWS)
    frame = table_of(a=[f"{words[at].title()}, да" for at in first], b=drawn(["red", "blue"]), x=rng.random(ROWS))
    labels = np.where(first == 0, 8 + (frame.b == "red"), np.where(first == 1, 10 + (frame.x > 0.5), first))
    case = Case(frame, labels, {"text": ["a", "b"]})
    assert len(case.tree.columns) == 3
    case.agrees(database, case.as_text)


def test_a_word_that_a_gap_is_spelled_with_is_not_asked_about(sqlite):
    cells = drawn(["card missing", "fee", "missing"])
    case = Case(table_of(note=cells), cells == "card missing", {"text": ["note"]})
    assert [question.text for question in case.tree.questions] == ["“note” mentions “card”"]
    case.agrees(sqlite, case.as_text)


def test_a_query_whose_line_ends_were_changed_gives_the_same_rows(sqlite):
    case = case_of("plain")
    sqlite.load(case.as_text)
    assert sqlite.clusters(case.queries(sqlite)[1].replace("\r", "\n")) == case.expected


@pytest.mark.slow
@pytest.mark.parametrize("are_codes", [False, True])
def test_a_database_finds_each_word_where_python_does_in_a_jumble(database, are_codes):
    pieces = ["ab", "AB", "12", "Éa", "Жук", "אב", "کی", "कि", "한", "カー", "天", "ดี", "👍🏽", "❤️", "e\u0301"]
    pieces += [*" '’.,:;-/_\"%\\\n·؟،\u200c\u200f\xad\u202f"]
    rng = np.random.default_rng(0)
    frame = table_of(note=["".join(rng.choice(pieces, 8)) for _ in range(ROWS)])
    dataset = Case(frame, np.arange(ROWS) % 2, {"text": ["note"]}).segmentation.dataset
    mentions = Mentions.of(frame.note, are_codes)
    database.load(frame.assign(id=np.arange(ROWS)))
    for dialect in database.dialects:
        for term in [" ab ", " 12 ", " éa ", " жук ", " אב ", " کی ", " कि ", " 한 ", " e\u0301 ", " a", "カー"]:
            tests = QueryColumn(dataset, "note", dialect_named(dialect)).mention_tests
            answer = f"CASE WHEN {tests.mentions(term, are_codes, mentions.characters_around(term))} THEN 1 ELSE 0 END"
            if steps := tests.steps():
                answer = f"(WITH RECURSIVE {', '.join(steps)} SELECT {answer} FROM {tests.table})"
            found = np.array(database.clusters(f"SELECT id, {answer} FROM people AS t"), dtype=bool)
            assert found.any()
            assert frame.note[found != mentions.rows_with(term)].tolist() == [], term


def test_every_dialect_parses():
    case = case_of("quotes")
    for dialect in DIALECTS:
        assert sqlglot.parse_one(sql_select(case.segmentation, case.tree, "people", dialect), read=dialect)
