"""Markup, links, footers and non-answers do not decide the clusters of a text, and its own sentences do."""

import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from mai_core import cluster, load
from mai_core.cli import main
from mai_core.data.columns.roles import guess_roles
from mai_core.data.kinds.base import KindOptions
from mai_core.data.kinds.text import Text
from mai_core.data.text.cleaning import Cleaner, own_words
from mai_core.data.text.non_answers import is_non_answer
from mai_core.data.text.pieces import PIECES
from mai_core.evaluation.scores import ari
from mai_core.reading.source import read_source

pytestmark = pytest.mark.filterwarnings("ignore:No real clusters")

TOPICS = [
    ["boiler", "radiator", "heating", "thermostat", "cold", "pipes", "valve", "pressure"],
    ["rent", "deposit", "arrears", "payment", "increase", "standing", "statement", "owed"],
    ["neighbour", "music", "party", "barking", "shouting", "night", "loud", "drums"],
]
ROWS = 150
NOTICE = "Ce courriel est réservé à son destinataire. Merci de le détruire si vous le recevez par erreur."
WRAPPINGS = {
    "html": ['<html><style>p {margin:0; color:navy}</style><p class="Body">TEXT</p><br>&nbsp;</html>'],
    "escaped html": ["&lt;div style=&quot;font-family:Verdana,sans-serif&quot;&gt;TEXT&lt;/div&gt;"],
    "links": ["TEXT https://homes.example.org/tenants/report?id=NUMBER&source=portal", "www.example.net/faq/top TEXT"],
    "footers": [f"TEXT. {NOTICE}", "TEXT\n--\nLogged through the tenant portal as case NUMBER"],
    "footer without a full stop": ["TEXT Sent from my Galaxy tablet"],
    "footer without spaces": ["TEXT。本邮件及其附件含有保密信息，仅限收件人使用。如误收请立即删除并通知发件人。"],
    "banner": ["CAUTION: this email originated from outside the council. Open its attachments with care. TEXT"],
}


def messages(seed):
    rng = np.random.default_rng(seed)
    topics = rng.integers(len(TOPICS), size=ROWS)
    return [" ".join(rng.choice(TOPICS[topic], 5)) for topic in topics], topics


def wrapped(texts, forms, share=0.5):
    rng = np.random.default_rng(1)
    forms = [str(rng.choice(forms)) if rng.random() < share else "TEXT" for _ in texts]
    return [
        form.replace("TEXT", text).replace("NUMBER", str(rng.integers(10**6)))
        for form, text in zip(forms, texts, strict=True)
    ]


def clustered(texts, k):
    return cluster(pd.DataFrame({"message": texts}), k, text="message", method="plain")


@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_what_surrounds_a_message_does_not_decide_its_cluster(wrapping):
    texts, topics = messages(0)
    assert ari(topics, clustered(wrapped(texts, WRAPPINGS[wrapping]), 3).labels) > 0.95


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ("one<br>two<p>th<b>ree</b></p>", "one two three"),
        ("if a < b and c > d then <NAME> pays R&D", "if a < b and c > d then <NAME> pays R&D"),
        ("<p>open <![odd[ x ]]> end</p>", "open end"),
        ('<p>cut short</p><a href="https://exa', "cut short"),
        ("see HTTP://example.org/Track?ticket=7&kind=sms now", "see now"),
        ("[b]late[/b] see bit.ly/3xYz. Again", "late see . Again"),
        ("请看https://example.org/a订单", "请看订单"),
        ("https://example.org/only", "https://example.org/only"),
    ],
)
def test_only_markup_and_links_are_taken_out(cell, words):
    assert " ".join(own_words(pd.Series([cell]))[0].split()) == words


@pytest.mark.parametrize("form", ["{topic} {other}.", "{other}. {topic}"])
def test_a_common_sentence_that_is_the_topic_is_no_footer(form):
    stock = ["My heating has stopped.", "I cannot pay the rent.", "The flat above is too loud."]
    on_topic, topics = messages(2)
    unrelated, _ = messages(3)
    beside_noise = [form.format(topic=stock[at], other=text) for at, text in zip(topics, unrelated, strict=True)]
    in_one_topic = [
        text if at else form.format(topic=stock[0], other=text) for at, text in zip(topics, on_topic, strict=True)
    ]
    assert not Cleaner.fit(pd.Series(beside_noise)).footers
    assert not Cleaner.fit(pd.Series(in_one_topic)).footers


def test_a_signature_goes_whole_though_its_line_breaks_were_lost():
    texts, _ = messages(12)
    signature = "Asha Patel Manager of Lettings, Oak House. We are closed on Sundays."
    signed = pd.Series(wrapped(texts, [f"TEXT. {signature}", f"TEXT? {signature}", f"TEXT {signature}"]))
    assert own_words(signed).str.rstrip(".?").tolist() == texts


def test_a_topic_stays_beside_a_footer_that_every_text_has():
    texts, topics = messages(13)
    stock = ["My heating has stopped.", "I cannot pay the rent.", "The flat above is too loud."]
    said = [f"{stock[at]} {text}." for at, text in zip(topics, texts, strict=True)]
    assert own_words(pd.Series(said) + f" {NOTICE}").tolist() == said


def test_a_sentence_that_is_often_the_whole_text_is_no_footer():
    texts = wrapped(messages(4)[0], ["TEXT. Please call me back."])
    assert Cleaner.fit(pd.Series(texts)).footers
    assert not Cleaner.fit(pd.Series(texts + ["Please call me back."] * 30)).footers


@pytest.mark.parametrize("without_rows", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_saved_model_drops_the_footers_of_new_rows(without_rows, tmp_path):
    texts, _ = messages(5)
    result = clustered(wrapped(texts, WRAPPINGS["footers"]), 3)
    result.save(tmp_path / "model.mai", without_rows=without_rows)
    new = pd.DataFrame({"message": [f"{text}. {NOTICE}" for text in texts]})
    assert ari(result.labels, load(tmp_path / "model.mai").assign(new)["cluster"]) > 0.95
    if without_rows:
        with zipfile.ZipFile(tmp_path / "model.mai") as saved:
            assert not any(b"destinataire" in saved.read(name) for name in saved.namelist())


def test_an_encoder_that_was_saved_without_a_cleaner_reads_texts_as_they_are():
    assert PIECES.fields["cleaner"].default is None
    fitted = Text.fit(pd.Series(messages(6)[0]), KindOptions(None, None, is_alone=True))
    older = replace(fitted, encoder=replace(fitted.encoder, cleaner=None))
    cells = pd.Series(["rent owed", "rent owed www.example.org/boiler/heating", "nothing"])
    assert np.allclose(*fitted.numbers(cells)[:2])
    assert not np.allclose(*older.numbers(cells)[:2])
    assert np.isfinite(older.numbers(cells)).all()


def test_non_answers_and_missing_values_take_one_cluster():
    texts, topics = messages(7)
    stock = ["No comments.", "nothing really", "I don’t know", "Not sure", "N/A", "??", "Keine Ahnung", None] * 10
    labels = np.asarray(clustered(texts + stock, 4).labels)
    assert ari(np.append(topics, [3] * len(stock)), labels) > 0.95


def test_beside_other_columns_a_non_answer_is_a_missing_value():
    cells = pd.Series(messages(8)[0] + ["No comment"] * 50)
    numbers = Text.fit(cells, KindOptions(None, None, is_alone=False)).numbers(cells)
    assert np.isnan(numbers).all(axis=1).tolist() == [False] * ROWS + [True] * 50


@pytest.mark.parametrize("text", ["No parking", "Not good", "Nothing works", "Price", "Thanks", "No time", "👍", "0"])
def test_a_short_answer_is_an_answer(text):
    assert not is_non_answer(text)


@pytest.mark.slow
@pytest.mark.parametrize("has_topics", [True, False])
def test_text_without_spaces_has_real_clusters_only_if_it_has_topics(has_topics):
    rng = np.random.default_rng(9)
    words = np.array(["".join(map(chr, rng.integers(0x4E00, 0x9000, rng.integers(1, 4)))) for _ in range(90)])
    topics = rng.integers(3, size=(300, 1 if has_topics else 8))
    drawn = words[30 * topics + rng.integers(30, size=(300, 8))]
    texts = ["".join([*own[:3], str(rng.integers(99)), *own[3:]]) for own in drawn]
    assert (cluster(pd.DataFrame({"留言": texts}), 3, text="留言").verdict.word != "none") == has_topics


@pytest.mark.parametrize("name", ["label", "Target", "class"])
def test_a_label_beside_one_text_is_the_label(name):
    texts, topics = messages(10)
    guesses = guess_roles(read_source(pd.DataFrame({"message": texts, name: topics})))
    assert guesses[name].role == "label"


@pytest.mark.slow
def test_the_command_scores_a_text_by_its_label(tmp_path, capsys):
    texts, topics = messages(11)
    pd.DataFrame({"message": texts, "label": topics}).to_csv(tmp_path / "in.csv", index=False)
    assert main(["cluster", str(tmp_path / "in.csv"), "--text", "message", "--out", str(tmp_path / "out.csv")]) == 0
    assert "AMI with “label”" in "".join(capsys.readouterr())
