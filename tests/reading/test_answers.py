"""Scales in other languages, intervals, spreadsheets' errors, and lists of answers."""

import json

import numpy as np
import pandas as pd
import pytest

from mai_core import read_table
from mai_core.data.columns.roles import guess_roles
from mai_core.reading.source import read_source
from mai_core.reading.table import ColumnFormat
from mai_core.reading.values.orders.scales import recognised_order

LISTS = [["jazz"], ["rock", "R&B, soul"], [], ["jazz", "rock"], ["R&B, soul", "l'été"], ["l'été"]] * 2


@pytest.mark.parametrize(
    "scale",
    [
        "Stimme überhaupt nicht zu|Stimme eher nicht zu|Teils/teils|Stimme eher zu|Stimme voll zu",
        "Trifft gar nicht zu|Trifft nicht zu|Trifft eher nicht zu|Weder noch|Trifft zu|Trifft voll und ganz zu",
        "Ich lehne stark ab|Ich lehne ab|Neutral|Ich stimme zu|Ich stimme stark zu",
        "Sehr unzufrieden|Eher unzufrieden|Eher zufrieden|Äußerst zufrieden",
        "Nie|Selten|Manchmal|Häufig|Immer",
        "Totalmente en desacuerdo|En desacuerdo|Ni de acuerdo ni en desacuerdo|De acuerdo|Muy de acuerdo",
        "Nada satisfecho/a|Poco satisfecho/a|Bastante satisfecho/a|Muy satisfecho/a",
        "Nunca|Casi nunca|A veces|A menudo|Siempre",
        "Pas du tout d’accord|Plutôt pas d’accord|Ni d’accord ni pas d’accord|Plutôt d’accord|Tout à fait d’accord",
        "Fortement en désaccord|En désaccord|Neutre|D'accord|Tout a fait d'accord",
        "Jamais|Rarement|Parfois|Souvent|Très souvent|Toujours",
        "Discordo totalmente|Discordo|Não concordo nem discordo|Concordo parcialmente|Concordo totalmente",
        "Nunca|Raramente|Às vezes|Frequentemente|Sempre",
        "Per niente d'accordo|Poco d'accordo|Abbastanza d'accordo|Molto d'accordo",
        "Fortemente in disaccordo|In disaccordo|Né d'accordo né in disaccordo|D'accordo|Del tutto d'accordo",
        "Mai|Raramente|Qualche volta|Spesso|Sempre",
        "Helemaal mee oneens|Mee oneens|Niet mee eens, niet mee oneens|Mee eens|Helemaal mee eens",
        "Helemaal niet mee eens|Niet mee eens|Neutraal|Eens|Zeer eens",
        "Nooit|Zelden|Soms|Vaak|Altijd",
        "1 - Nie|2 - Selten|3 - Oft",
        "(5,15]|(15,55]|(55,65]|(65,Inf]",
        "(-inf, -2.5]|(-2.5, 0.0]|(0.0, 10.0]",
        "[0,0]|(0,500]|(500,1e+03]|(1e+03,2e+04]",
        "[0-10)|[10-20)|[90-100)",
        "]0;2,5]|]2,5;10]|]10;20]",
    ],
)
def test_a_scale_gets_its_order_from_a_file(table_of, scale):
    order = scale.split("|")
    table = table_of(answer=order[::-1] * 4)
    assert list(table.frame) == ["age", "answer"]
    assert guess_roles(table)["answer"].order == tuple(order)


@pytest.mark.parametrize("outside", ["Weiß nicht", "k.A.", "NS/NC", "Je ne sais pas", "Não sei", "Non so", "n.v.t."])
def test_dont_know_stays_outside_the_order(outside):
    assert recognised_order(["Oft", outside, "Nie", "Selten"]) == ["Nie", "Selten", "Oft"]


@pytest.mark.parametrize(
    "levels",
    [
        ["Mai", "Juni", "Juli"],
        ["Nie", "Selten", "Hamburg"],
        ["Nunca", "Parfois", "Immer"],
        ["(1, 5)", "(2, 3)", "(4, 9)"],
        ["[51.5, -0.1]", "[48.9, 2.4]", "[52.5, 13.4]"],
    ],
)
def test_other_words_and_pairs_get_no_order(levels):
    assert recognised_order(levels) is None


def test_pandas_bands_are_ordered(files):
    order = guess_roles(read_table(files / "interval_bands.csv"))["band"].order
    assert order == ("(19, 30]", "(30, 40]", "(40, 50]", "(50, 70]")


def test_errors_in_other_languages_are_gaps_but_tags_are_not(files, table_of):
    branch = read_table(files / "foreign_errors.csv").frame["branch"]
    assert (branch.isna().sum(), branch.nunique()) == (4, 2)
    table = table_of(tag=["#N/D", "#¡VALOR!", "#WERT!", "#yes!", "#1"])
    assert table.frame["tag"].isna().tolist() == [True, True, True, False, False]
    assert "as missing" in table.notes[0]


def test_a_model_that_took_an_error_for_an_answer_still_does(csv_of):
    like = {"tag": ColumnFormat("text", errors_are_answers=True)}
    assert read_source(csv_of(tag=["#NV", "Nord"]), like=like).frame["tag"].tolist() == ["#NV", "Nord"]


def test_parquet_lists_give_a_column_for_each_option(files):
    table = read_table(files / "list_cells.parquet")
    for option in ("folk", "jazz", "pop", "rock", "soul"):
        assert (table.frame[f"tags: {option}"] == "yes").tolist() == [option in tags for tags in table.cells["tags"]]
    assert guess_roles(table)["tags"].role == "ignore"


@pytest.mark.parametrize("form", [list, tuple, np.array, str, json.dumps, lambda items: list(np.array(items))])
def test_lists_are_read_in_every_form_and_in_new_rows(form):
    frame = pd.DataFrame({"tags": [*map(form, LISTS), None]})
    table = read_table(frame)
    assert list(table.frame)[1:] == ["tags: jazz", "tags: l'été", "tags: R&B, soul", "tags: rock"]
    assert table.frame["tags: R&B, soul"][:3].tolist() == ["no", "yes", "no"]
    new_rows = pd.DataFrame({"tags": [form(["new", "rock"]), "jazz; rock", None]})
    assert read_source(new_rows, like=table.formats).frame["tags: rock"].tolist() == ["yes", "yes", "no"]


@pytest.mark.parametrize("cells", [["[bus]", "[bus, night tram]", "[]"], ["{bus}", "{bus,night tram}", "{}"]])
def test_databases_write_lists_without_quotation_marks(table_of, cells):
    assert table_of(by=cells * 2).frame["by: night tram"][:3].tolist() == ["no", "yes", "no"]


def test_lists_of_codes_are_answers_too():
    table = read_table(pd.DataFrame({"q": [[1], [2, 10], [1, 2, 10]] * 2}))
    assert list(table.frame) == ["q", "q: 1", "q: 2", "q: 10"]


@pytest.mark.parametrize(
    "cells",
    [
        [[0.5, 1.5], [2.5, 0.5], [1.5, 2.5], [2.5, 1.5]],
        [[1, 2], [2, 3], [3, 1], [2, 1]],
        [[1, 1, 2], [2, 3], [3], [2, 1]],
        [{"a": 1}, {"b": 2}, {"a": 2}],
        ["[unknown]", "[other]", "[none]"],
    ],
)
def test_vectors_records_and_bracketed_words_are_not_answers(cells):
    assert list(read_table(pd.DataFrame({"x": cells * 3})).frame) == ["x"]
