import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mai_core import MAI, InputError
from mai_core.assignment import assign_rows
from mai_core.project import file
from mai_core.project.downloads import embedding_file, rows_file
from mai_core.project.file import project_bytes, read_project
from mai_core.project.html_report import html_report
from mai_core.reports import python_snippet
from mai_core.representations.registry import MAPPED, METHODS
from mai_core.workspace.loading import Upload
from mai_core.workspace.scheduler import Scheduler

# Saved by format version 1. Every later version must open these as they are: never regenerate them.
SAVED = Path(__file__).parents[1] / "release" / "saved"
WHOLE = SAVED / "v1-whole.mai"


def names(ws):
    return ws.names.of(ws.analysis().labels().result)


def rewritten(change):
    buffer = io.BytesIO()
    with zipfile.ZipFile(WHOLE) as source, zipfile.ZipFile(buffer, "w") as target:
        members = {name: source.read(name) for name in source.namelist()}
        for name, data in (members | change(members)).items():
            target.writestr(name, data)
    return buffer


def edited(old, new):
    return rewritten(lambda members: {"project.json": members["project.json"].replace(old, new)})


@pytest.mark.parametrize("name", json.loads((SAVED / "clusters.json").read_text()))
def test_version_1_files_assign_as_they_did(name, inputs):
    project = read_project(io.BytesIO((SAVED / name).read_bytes()))
    labels = assign_rows(inputs / "clean.csv", project.formats, project.embedding, project.partition).labels
    assert "".join(map(str, labels)) == json.loads((SAVED / "clusters.json").read_text())[name]


def test_a_project_reopens_whole_without_any_work(monkeypatch, open_file):
    monkeypatch.delattr(MAI, "_start")
    ws = open_file(WHOLE)
    ws = open_file(Upload("it.mai", project_bytes(ws.analysis().project(names(ws)))))
    analysis = ws.analysis()
    monkeypatch.delattr(Scheduler, "submit")
    jobs = [
        analysis.advice(),
        analysis.labels(),
        analysis.verdict(),
        *map(analysis.map, MAPPED),
        *map(analysis.standing, METHODS),
    ]
    assert all(job.done for job in jobs)
    assert (ws.stale, ws.run.step, len(ws.dataset)) == (None, 30, 60)
    assert names(ws) == {0: "<i>first</i>"}
    for method in MAPPED:
        embedding = analysis.embedding(method).result
        np.testing.assert_allclose(embedding.project(ws.dataset.features.frame), embedding.points, atol=1e-3)


def test_a_reopened_run_can_continue(open_file):
    ws = open_file(WHOLE)
    ws.continue_training()
    assert ws.history.training.wait(60) and ws.history.training.result.n_steps_ == 60


def test_typed_cells_survive():
    project = read_project(io.BytesIO(WHOLE.read_bytes()))
    cells = project.table.cells
    cells["age"], cells["member"] = (pd.array([None, *range(59)], "Int64"), pd.array([None, *[True] * 59], "boolean"))
    pd.testing.assert_frame_equal(read_project(io.BytesIO(project_bytes(project))).table.cells, cells)


def test_the_model_alone_holds_no_rows():
    with zipfile.ZipFile(
        io.BytesIO(project_bytes(read_project(io.BytesIO(WHOLE.read_bytes())).without_rows()))
    ) as archive:
        assert b"1571.85" not in archive.read("project.json")
        assert not any(
            np.load(archive.open(name)).shape[:1] == (60,) for name in archive.namelist() if name.endswith("npy")
        )


def pickled():
    buffer = io.BytesIO()
    np.save(buffer, np.array([{}]), allow_pickle=True)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("damaged", "message"),
    [
        (lambda: io.BytesIO(WHOLE.read_bytes()[:-500]), "damaged"),
        (lambda: edited(b'"version": 1', b'"version": 2'), "newer"),
        (lambda: edited(b'"type": "MAI"', b'"type": "Popen"'), "damaged"),
        (lambda: edited(b'"recipe": "default"', b'"recipe": "other"'), "damaged"),
        (lambda: edited(b'"norms_"', b'"other_"'), "damaged"),
        (lambda: rewritten(lambda members: {"arrays/0.npy": pickled()}), "damaged"),
        (
            lambda: rewritten(lambda members: {name: members["arrays/0.npy"] for name in members if "npy" in name}),
            "damaged",
        ),
    ],
)
def test_bad_files_get_a_clear_message(damaged, message):
    with pytest.raises(InputError, match=message):
        read_project(damaged())


def test_an_oversized_file_is_refused(monkeypatch):
    monkeypatch.setattr(file, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="too large"):
        read_project(io.BytesIO(WHOLE.read_bytes()))


def test_downloads(open_file):
    ws = open_file(WHOLE)
    analysis = ws.analysis()
    project = analysis.project(names(ws))
    rows = pd.read_csv(io.BytesIO(rows_file(ws.dataset, "csv", project)))
    assert list(rows)[-4:] == ["cluster", "cluster_name", "map_x", "map_y"]
    assert set(rows["cluster_name"][rows["cluster"] == 0]) == {"<i>first</i>"}
    assert pd.read_parquet(io.BytesIO(embedding_file(ws.dataset, "parquet", project))).shape == (60, 16)
    assert analysis.profiles().wait(60)
    report = html_report(ws.dataset, project, analysis.profiles().result).decode()
    assert "&lt;i&gt;first" in report and "<i>first" not in report and "<script src" not in report
    assert report.count('"showSendToCloud": false') == report.count('"displaylogo": false') == 3


def test_the_python_snippet_repeats_the_run(inputs):
    project = read_project(io.BytesIO(WHOLE.read_bytes()))
    script = python_snippet(project, str(inputs / "clean.csv")) + "print(clusters.tolist())"
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parents[2])
    assert json.loads(printed) == project.labels.tolist()
