import inspect
import json
import sqlite3
import warnings
from pathlib import Path

import nbformat
import numpy as np
import openpyxl
import pandas as pd
import pytest
from nbclient import NotebookClient

import mai_core
from mai_core import InputError, Result, cluster, find_clusters, load
from mai_core.cli import main

ROOT = Path(__file__).parents[2]
SAVED = ROOT / "tests" / "release" / "saved"


@pytest.fixture(scope="module")
def penguins():
    return pd.read_csv(ROOT / "sample_data" / "penguins.csv").rename(index="bird {}".format)


@pytest.fixture(scope="module")
def result(penguins):
    return cluster(penguins, 4, method="famd", describe="species", where="body_mass_g > 3000")


def test_its_tables_agree_with_pandas(result, penguins):
    rows = result.rows()
    pd.testing.assert_frame_equal(rows[list(penguins)], penguins)
    assert rows["cluster"].fillna(-1).tolist() == result.labels.tolist()
    assert (result.labels >= 0).tolist() == (penguins["body_mass_g"] > 3000).tolist()
    by_cluster = rows.groupby("cluster")
    assert result.summary()["rows"].tolist() == by_cluster.size().tolist()
    assert result.summary()["name"].to_dict() == by_cluster["cluster_name"].first().to_dict() == result.names
    medians = result.profile().loc["body_mass_g", "Median"]
    assert medians.tolist()[1:] == by_cluster["body_mass_g"].median().tolist()
    assert result.map().index.tolist() == np.flatnonzero(result.labels >= 0).tolist()
    assert sum(len(trace.x) for trace in result.plot().data if trace.mode == "markers") == len(result.map())


def test_an_edit_leaves_the_old_result_and_the_other_names(result):
    labels, names = result.labels, result.names
    edited = result.rename({0: "Kept", 2: "Gone"}).merge(2, 3).split(1)
    assert (edited.k, sorted(edited.names), edited.names[0]) == (4, [0, 1, 2, 4], "Kept")
    assert "Gone" not in edited.names.values()
    assert (result.labels.tolist(), result.names) == (labels.tolist(), names)
    assert edited.rename({0: ""}).names[0] == names[0]
    assert edited.verdict is result.verdict


def test_assigning_applies_gap_codes_and_merges(mixed):
    raw = mixed.assign(age=mixed["age"].mask(mixed.index % 12 == 0, -99))
    choices = {"gap_code": "age=-99", "merge": {"plan": {"plus": "family", "family": "plus"}}}
    result = cluster(raw, 5, method="plain", **choices)
    assigned = result.assign(raw[::-1])
    assert list(assigned) == ["cluster", "cluster_name", "flags"]
    assert assigned["cluster"].sort_index().tolist() == result.labels.tolist()
    segmentation = result._stages.clusters
    assert segmentation.assign(segmentation.dataset.source.frame).tolist() == result.labels.tolist()
    with pytest.warns(UserWarning, match="unseen category"):
        assert result.assign(raw[:1].assign(city="Oslo"))["flags"][0] == "unseen category in city"


def test_its_files(result, penguins, tmp_path):
    result = result.rename({0: "<b>VIP"})
    result.to_html(tmp_path / "report.html")
    result.to_excel(tmp_path / "profile.xlsx")
    assert "A · &lt;b&gt;VIP" in (tmp_path / "report.html").read_text("utf-8")
    assert "<b>VIP" in [cell.value for cell in openpyxl.load_workbook(tmp_path / "profile.xlsx")["Segments"]["B"]]
    with sqlite3.connect(":memory:") as database:
        penguins.to_sql("birds", database, index=False)
        by_sql = pd.read_sql(result.to_sql("birds", "sqlite"), database)["cluster"]
    assert (by_sql == result.labels)[result.labels >= 0].mean() > 0.9


@pytest.mark.slow
def test_a_model_alone_assigns_and_says_what_it_cannot_do(result, penguins, tmp_path):
    result.save(tmp_path / "model.mai", without_rows=True)
    load(tmp_path / "model.mai").rename({1: "Second"}).save(tmp_path / "model.mai")
    model = load(tmp_path / "model.mai")
    assert (model.names, model.verdict) == (result.names | {1: "Second"}, result.verdict)
    kept = result.labels >= 0
    assert model.assign(penguins[kept])["cluster"].tolist() == result.labels[kept].tolist()
    assert "1 · Second" in model._repr_html_()
    for needs_rows in (model.summary, model.rows, model.map, lambda: model.split(0), lambda: model.to_sql("t")):
        with pytest.raises(InputError, match="without its rows"):
            needs_rows()


@pytest.mark.parametrize("name", ["v1-whole.mai", "v2-steered.mai", "v2-choices.mai"])
def test_a_released_file_loads_as_a_whole_result(name):
    result = load(SAVED / name)
    assert result.summary()["rows"].sum() == (result.labels >= 0).sum()
    assert result.verdict.word in result._repr_html_()
    assert set(result.split(0).names) > set(result.names)


def test_jupyter_gets_the_verdict_the_cards_and_the_map_with_users_text_as_text(result):
    shown = result.rename({0: "<script>x</script>"})._repr_html_()
    assert result.verdict.headline in shown and "<script" not in shown
    assert (shown.count('class="card"'), shown.count("<circle")) == (4, len(result.map()))


def test_print_gives_what_the_command_line_prints(mixed, tmp_path, capsys):
    mixed.assign(id=range(120)).to_csv(path := tmp_path / "t.csv", index=False)
    flags = ["--method", "plain", "--split", "0", "--merge", "1,2", "--split", "1", "--name", "0=VIP"]
    assert main(["cluster", str(path), *flags, f"--out={tmp_path}/o.csv", f"--report={tmp_path}/r.json"]) == 0
    with pytest.warns(UserWarning, match="“id”"):
        result = cluster(path, method="plain", edits=[(0,), (1, 2)], split=1, name="0=VIP")
    assert capsys.readouterr().out == f"{result}\n"
    assert json.loads((tmp_path / "r.json").read_text())["notes"] == result.notes
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "o.csv"), result.rows(), check_dtype=False)


@pytest.mark.parametrize("function", [cluster, find_clusters])
def test_python_warns_of_columns_that_a_guess_leaves_out(function, mixed):
    table = mixed.assign(target=["yes", "no"] * 60, joined=pd.date_range("2020-01-01", periods=120))
    with pytest.warns(UserWarning) as caught:
        function(table, 2, method="plain")
    label, date = (str(warning.message) for warning in caught)
    assert "“target”" in label and "“joined” (dates" in date and caught[0].filename == __file__
    with warnings.catch_warnings(action="error"):
        cluster(table, 2, method="plain", label="target", ignore="joined")


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda result: result.merge(0, 9), "out of 0, 1, 2, 3"),
        (lambda result: result.split("0"), "by their numbers"),
        (lambda result: result.rename({7: "x"}), "no cluster “7”"),
        (lambda result: result.to_sql("t", "cobol"), "must be one of"),
        (lambda result: cluster(result.rows(), range(1, 4)), "A range of k"),
        (lambda result: cluster(result.rows(), merge=[(0, 1)]), "edits="),
        (lambda result: cluster(result.rows(), examples={999: "a"}), "An example's row"),
        (lambda result: load("absent.mai"), "Cannot open"),
    ],
)
def test_a_bad_call_names_the_remedy(result, call, words):
    with pytest.raises(InputError, match=words):
        call(result)


def test_a_range_of_k_leaves_room_for_the_examples_and_survives_saving(mixed, tmp_path):
    result = cluster(mixed, range(2, 5), method="plain", examples={0: "a", 1: "b", 2: "c"})
    result.save(tmp_path / "it.mai")
    assert result.k in (3, 4) and load(tmp_path / "it.mai")._stages.request.k_range == range(3, 5)


def public_callables():
    for name in mai_core.__all__:
        yield name, getattr(mai_core, name)
    yield from ((name, method) for name, method in vars(Result).items() if name[0] != "_" and callable(method))


@pytest.mark.parametrize(("name", "function"), list(public_callables()), ids=dict(public_callables()))
def test_every_public_name_documents_each_argument(name, function):
    documentation = inspect.getdoc(function)
    assert ">>>" in documentation or name not in mai_core.__all__
    if function not in (Result, mai_core.Comparison, mai_core.TypingTool, InputError):  # a user makes none of these
        arguments = set(inspect.signature(function).parameters) - {"self"}
        headings = " ".join(line.partition(" : ")[0] for line in documentation.splitlines() if line[:1].strip())
        assert arguments <= set(headings.replace(",", " ").replace("*", "").split())


@pytest.mark.slow
def test_the_example_notebook_runs(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    (tmp_path / "examples").mkdir()
    (tmp_path / "sample_data").mkdir()
    (tmp_path / "sample_data" / "penguins.csv").write_bytes((ROOT / "sample_data" / "penguins.csv").read_bytes())
    notebook = nbformat.read(ROOT / "examples" / "penguins.ipynb", as_version=4)
    client = NotebookClient(notebook, startup_timeout=600, resources={"metadata": {"path": tmp_path / "examples"}})
    outputs = [output for cell in client.execute().cells for output in cell.get("outputs", [])]
    assert any("Clear clusters" in output.get("data", {}).get("text/html", "") for output in outputs)
    assert not [output.text for output in outputs if output.get("name") == "stderr"]
    assert sorted(load(tmp_path / "examples" / "penguins.mai").names.values()) == ["Gentoo", "The smaller species"]
