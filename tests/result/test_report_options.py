"""The outcome's level, the report's title and its word for the rows, in every output and through every front end."""

import html
import io
import json
import re
import shlex

import numpy as np
import openpyxl
import pandas as pd
import pytest
from plotly.offline import get_plotlyjs

import mai_core
from mai_core import InputError
from mai_core.cli import main
from mai_core.figures.maps import name_places
from mai_core.project.file import project_bytes
from mai_core.result import files
from mai_core.result.entries import project_of
from mai_core.result.repeating import command_line, python_snippet
from mai_core.result.summary import report_data
from mai_core.workspace.state.loading import Upload

pytestmark = pytest.mark.filterwarnings("ignore")
ROWS = 120
SIDE = np.arange(ROWS) % 2
# Three unknown cases make a third level, which a report pools.
STATUS = np.where(np.arange(ROWS) < 3, "unknown", np.where(np.arange(ROWS) % 5 < 1 + SIDE, "dead", "alive"))


def table(**columns):
    noise = np.random.default_rng(0).normal(size=(2, ROWS)).round(2)
    return pd.DataFrame({"age": 40 + 20 * SIDE + noise[0], "dose": 9 * SIDE + noise[1], **columns})


def clustered(frame, **options):
    return mai_core.cluster(frame, 2, method="plain", **options)


def report_of(result):
    return html.unescape(files.report_file(result._stages).decode().replace(get_plotlyjs(), ""))


@pytest.mark.slow
@pytest.mark.parametrize(("outcome", "level"), [("status", "dead"), ("status=alive", "alive"), ("Status=DEAD", "dead")])
def test_every_output_reports_the_same_level(outcome, level):
    result = clustered(table(status=STATUS), outcome=outcome)
    book = openpyxl.load_workbook(io.BytesIO(files.workbook_file(result._stages)))
    data = report_data(result._stages)
    texts = [str(result), result._repr_html_(), report_of(result), str(list(book["Segments"].values)), json.dumps(data)]
    for text in [*texts, result.summary().to_string()]:
        assert set(re.findall(r"Status = (\w+(?: or rarer)?)", text)) == {level}
    assert {cluster["outcome"]["level"] for cluster in data["clusters"]} == {level}
    shares = pd.Series(level == STATUS).groupby(result.labels).mean()
    summary = result.summary()
    assert summary["outcome"].tolist() == pytest.approx(shares.tolist())
    assert (summary["outcome_low"] < shares).all() and (shares < summary["outcome_high"]).all()


@pytest.mark.parametrize(
    ("column", "cells", "outcome", "wanted"),
    [
        ("bought", [1, 0, 0], "bought=1", 1),
        ("bought", [1, 0, 0], "bought=0.0", 0),
        ("left", ["Yes", "No", "No"], "left=no", "No"),
        ("pay", [">50K", "<=50K", "<=50K"], "pay=<=50K", "<=50K"),
        ("pay", [">50K", "<=50K", "<=50K"], "pay=>50K", ">50K"),
        ("y=1", ["a", "b", "b"], "y=1", "a"),
        ("y=1", ["a", "b", "b"], "y=1=b", "b"),
        ("stars", [1, 2, 3, 4, 5, 5], "stars=5", 5),
        ("kids", [0.0, 1.0, 2.5], "kids=2.5", 2.5),
    ],
)
def test_any_level_can_be_chosen_and_is_repeated(column, cells, outcome, wanted, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = table(**{column: np.resize(cells, ROWS)})
    frame.to_csv("t.csv", index=False)
    result = clustered("t.csv", outcome=outcome)
    shares = (frame[column] == wanted).groupby(result.labels).mean().tolist()
    result.save("t.mai")
    repeated = {}
    exec(python_snippet(result._model), repeated)
    for each in (result, mai_core.load("t.mai"), repeated["result"]):
        assert each.summary()["outcome"].tolist() == pytest.approx(shares)


def test_an_unknown_level_lists_the_real_ones_and_an_amount_has_none():
    with pytest.raises(InputError, match=r"no level “died”\. Choose one of “alive”, “dead”, “unknown”"):
        clustered(table(status=STATUS), outcome="status=died")
    with pytest.raises(InputError, match="no levels to choose from"):
        clustered(table(), outcome="dose=1")
    with pytest.raises(InputError, match="no column “state”"):
        clustered(table(status=STATUS), outcome="state=dead")


def test_a_rare_level_is_shown_to_the_analyst_and_to_nobody_else():
    result = clustered(table(status=STATUS), outcome="status=unknown")
    assert result.summary()["outcome"].sum() == pytest.approx(3 / 60)
    assert [cluster["outcome"]["value"] for cluster in report_data(result._stages)["clusters"]] == [None, None]


@pytest.mark.slow
def test_the_first_page_is_for_a_manager_and_the_last_finds_each_number():
    frame = table(kids=SIDE * (1 + (np.arange(ROWS) % 3 == 0)), has_pet=1 - SIDE)
    result = mai_core.cluster(frame, 4, method="plain", report_title="Who <b>buys</b>?", rows_are="shoppers")
    result = result.merge(1, 2)
    report = report_of(result)
    before, technical = report.split('<section id="technical">')
    assert "<h1>Who <b>buys</b>?</h1>" in before and "All 120 shoppers were sorted" in before
    assert "<b>buys" not in files.report_file(result._stages).decode()
    for words in ("neighbours kept", "false discovery", "Kids: 1", "pet: 1"):
        assert words not in before
    assert re.findall(r"<h3>(\w+) · ", before) == ["A", "B", "C"] and not re.search(r"[>\"]\d · ", before)
    assert re.findall(r"<td>(\w) · [^<]*<td>(\d)", technical) == list(zip("ABC", map(str, result.names), strict=True))


@pytest.mark.slow
def test_the_flags_set_the_words_and_the_command_repeats_them(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table(status=STATUS).to_csv("ward_visits.v2.csv", index=False)
    flags = ["-k", "2", "--method", "plain", "--outcome", "status=alive", "--rows-are", "patients", "--save", "t.mai"]
    assert main(["cluster", "ward_visits.v2.csv", *flags, "--report-title", "Ward 7"]) == 0
    stages = mai_core.load("t.mai")._stages
    command = shlex.split(command_line(stages.clusters, report=stages.request.report_words))
    assert main([*command[1:], "--html", "r.html"]) == 0
    report = (tmp_path / "r.html").read_text("utf-8")
    assert "<h1>Ward 7</h1>" in report and "60 patients" in report and "Status = alive" in report
    assert "<h1>Ward visits.v2: 2 segments</h1>" in report_of(clustered("ward_visits.v2.csv"))


def test_in_the_dashboard_they_are_saved_and_undone_and_refit_nothing(open_file):
    ws = open_file(Upload("t.csv", table(status=STATUS).to_csv(index=False).encode()))
    ws.set_grouping("plain", k=2)
    ws.columns.set_outcome("status")
    before = ws.analysis()
    before.segmentation.get()
    ws.columns.set_spec(["status"], outcome_level="alive")
    ws.set_report_word("report_title", " Ward  7 ")
    ws.set_report_word("rows_are", "patients")
    assert ws.analysis().segmentation.key == before.segmentation.key
    assert ws.analysis().verdict.key == before.verdict.key

    reopened = open_file(Upload("t.mai", project_bytes(project_of(ws.answer(ws.analysis())))))
    words = reopened.decisions.request.report_words
    assert (words.report_title, words.rows_are) == ("Ward 7", "patients")
    assert reopened.dataset.specs["status"].outcome_level == "alive"
    assert ws.decisions.to_undo.words == "changing the word for the rows"
    for _ in range(3):
        ws.undo()
    assert ws.decisions.request == before.request


def test_a_report_is_written_even_if_every_cluster_is_too_small_to_draw():
    assert "Too few rows to describe" in report_of(clustered(table()[:6]))


def test_a_letter_stands_on_a_row_of_its_own_cluster_and_clear_of_the_others():
    line = np.repeat(np.linspace(0, 1, 60)[:, None], 2, axis=1)
    labels = np.arange(60) % 3
    places = name_places(line, labels, range(3), are_marks=True)
    assert all((line[labels == cluster] == place).all(axis=1).any() for cluster, place in places.items())
    assert np.diff(sorted(place[1] for place in places.values())).min() > 0.07
