"""A table with a cycle, 0/1 columns and skip logic, through every front end and output."""

import io
import json
import shlex
import sqlite3
import zipfile
from contextlib import closing

import numpy as np
import openpyxl
import pandas as pd
import pytest

from mai_core import InputError, cluster, load
from mai_core.cli import main
from mai_core.evaluation.scores import agreement
from mai_core.project.file import read_project, read_project_file
from mai_core.result.repeating import command_line, python_snippet

ROWS = 180
GROUPS = np.arange(ROWS) % 3
CYCLIC = {"hour": 24}


@pytest.fixture
def table(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "hour": (8 * GROUPS + rng.integers(-2, 3, ROWS)) % 24,
            "plan_plus": (GROUPS == 1).astype(int),
            "plan_pro": (GROUPS == 2).astype(int),
            "seats": pd.Series(rng.normal(20, 3, ROWS).round(1)).where(GROUPS == 2),
            "support": pd.Series(rng.choice(["mail", "phone"], ROWS, p=[0.9, 0.1])).where(GROUPS > 0),
        }
    )
    monkeypatch.chdir(tmp_path)
    frame.to_csv("table.csv", index=False)
    return frame


@pytest.fixture
def result(table):
    return cluster("table.csv", 3, method="plain", cyclic=CYCLIC)


@pytest.mark.parametrize("method", ["famd", "coupled", "latent-class", "k-prototypes", "category-distance"])
def test_methods_find_the_groups(table, method):
    assert agreement(GROUPS, cluster(table, 3, method=method, cyclic=CYCLIC).labels) > 0.9


def test_outputs_describe_the_columns_as_what_they_are(table, result):
    profile = result.profile().iloc[:, 1 + result.labels[0]]
    assert profile["hour", "Typical"] == 0
    assert profile["plan", "(none of them)"] == profile["seats", "Not asked"] == profile["support", "Not asked"] == 1
    assert list(result.rows()) == [*table, "cluster", "cluster_name"]
    assert [note[-11:] for note in result.notes if "--turn-off" in note] == ["f dummies”.", "kip-logic”."]

    result.to_html("report.html")
    result.to_excel("profile.xlsx")
    cells = {cell for sheet in openpyxl.load_workbook("profile.xlsx") for row in sheet.values for cell in row}
    assert {"00:00", "Not asked", "20:00 to 23:00"} <= cells
    assert any("22:00 to 02:00" in str(cell) for cell in cells)


@pytest.mark.parametrize(
    "columns", [["hour"], ["plan_plus", "plan_pro"], ["plan_plus", "plan_pro", "seats", "support"]]
)
def test_the_query_asks_about_the_files_own_columns(table, columns):
    result = cluster(table[columns], 3, method="plain", cyclic=CYCLIC if "hour" in columns else None)
    with closing(sqlite3.connect(":memory:")) as database:
        table[columns].to_sql("people", database)
        answered = pd.read_sql(result.to_sql("people"), database)
    assert agreement(GROUPS, result.labels) == 1
    assert answered["cluster"].tolist() == result.labels.tolist()


@pytest.mark.parametrize("layout", ["{}:15", "{:02}:15:30"])
def test_the_query_reads_times_of_day_and_stops_at_anything_else(table, layout):
    times = pd.DataFrame({"start": table["hour"].map(layout.format)})
    result = cluster(times, 3, method="plain", cyclic="start=24")
    with closing(sqlite3.connect(":memory:")) as database:
        times.to_sql("people", database)
        assert agreement(GROUPS, pd.read_sql(result.to_sql("people"), database)["cluster"].to_numpy()) == 1
        database.execute("UPDATE people SET start = 'noon'")
        with pytest.raises(sqlite3.OperationalError, match="times of day"):
            database.execute(result.to_sql("people", "sqlite"))


@pytest.mark.parametrize("saving", [[], ["--without-rows"]])
def test_a_saved_model_reshapes_and_flags_new_rows(table, result, saving):
    main([*shlex.split("cluster table.csv -k 3 --method plain --cyclic hour=24 --save it.mai"), *saving])
    model = load("it.mai")
    assert model.assign(table)["cluster"].tolist() == result.labels.tolist()
    assert model.assign(table[:1])["cluster"].tolist() == result.labels[:1].tolist()

    odd = table[:3].assign(hour=[30, 8, 16], plan_plus=[0, 1, 1])
    with pytest.warns(UserWarning, match="assigned and flagged"):
        flags = model.assign(odd)["flags"].tolist()
    assert flags == ["out-of-cycle value in hour", "", "unseen category in plan"]
    with pytest.raises(InputError, match="plan_pro"):
        model.assign(table.drop(columns="plan_pro"))
    with pytest.warns(UserWarning, match="drifted.*hour"):  # though every cosine is as it was
        model.assign(table.assign(hour=np.where(table["hour"] > 12, 24 - table["hour"], table["hour"])))


def test_the_snippet_and_the_command_repeat_the_choices(table):
    cluster("table.csv", 3, method="plain", cyclic="hour=24", turn_off="skip-logic").save("first.mai")
    first = read_project_file("first.mai").segmentation
    assert list(first.dataset.automatic_notes) == ["dummies"]
    exec(f"{python_snippet(first)}result.save('snippet.mai')", {})
    main([*shlex.split(command_line(first))[1:], "--save", "command.mai"])
    for name in ("snippet.mai", "command.mai"):
        again = read_project_file(name).segmentation
        assert (again.dataset.fit_key, again.pipeline.essentials) == (first.dataset.fit_key, first.pipeline.essentials)


def test_mai_columns_offers_the_cycle_and_shows_it_only_when_asked(table, capsys):
    main(["columns", "table.csv", "--json"])
    listed = json.loads(capsys.readouterr().out)
    assert [column["name"] for column in listed["columns"]] == list(table)
    assert (listed["columns"][0]["role"], "--cyclic hour=24" in listed["notes"][-1]) == ("continuous", True)
    main(["columns", "table.csv", "--json", "--cyclic", "hour=24"])
    assert json.loads(capsys.readouterr().out)["columns"][0]["role"] == "cyclic"


def test_an_unknown_choice_is_refused(table):
    with pytest.raises(InputError, match="dummies, skip-logic"):
        cluster(table, 3, turn_off="folding")


def test_a_file_that_names_no_choice_opens_with_all_of_them_off(table):
    cluster(table, 3, method="plain", turn_off="dummies,skip-logic").save("it.mai")
    older = io.BytesIO()
    with zipfile.ZipFile("it.mai") as source, zipfile.ZipFile(older, "w") as target:
        members = {name: source.read(name) for name in source.namelist()}
        record = json.loads(members["project.json"])
        saved = record["project"]["entries"][0]["segmentation"]
        del saved["automatic"], saved["reshaping"]
        for name, data in (members | {"project.json": json.dumps(record)}).items():
            target.writestr(name, data)
    dataset = read_project(older).segmentation.dataset
    assert set(dataset.features.frame) == set(table)
    assert dataset.forgone == ["dummies", "skip-logic"]
