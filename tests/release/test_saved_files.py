"""Files that released versions wrote, with the clusters that they gave. Add to them, and never regenerate them."""

import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

from mai_core import load
from mai_core.cli import main
from mai_core.project.autosave import AutosaveFolder
from mai_core.representations.mai.training.session import TrainingSession
from mai_core.workspace import steering
from mai_core.workspace.scheduler import Scheduler
from mai_core.workspace.server.autosave import Autosave
from mai_core.workspace.server.visitor import Visitor

SAVED = Path(__file__).parent / "saved"
THIRD = SAVED / "0.3.0"
FOURTH = SAVED / "0.4.0"
CLEAN = Path(__file__).parent.parent / "inputs" / "clean.csv"
CASES = [
    (name, rows, clusters)
    for answers, rows in (("clusters.json", CLEAN), ("new_rows.json", SAVED / "new_rows.csv"))
    for name, clusters in json.loads((SAVED / answers).read_text()).items()
]


@pytest.mark.parametrize(("name", "rows", "clusters"), CASES, ids=[case[0] for case in CASES])
def test_a_saved_file_gives_new_rows_the_clusters_that_it_always_gave(name, rows, clusters, tmp_path):
    assert main(["assign", str(SAVED / name), str(rows), "--out", str(tmp_path / "out.csv")]) == 0
    expected = [int(mark) for mark in re.findall(r"-?\d", clusters)]
    assert pd.read_csv(tmp_path / "out.csv")["cluster"].tolist() == expected


def reopened(autosave, tmp_path):
    shutil.copytree(autosave, tmp_path / "shelf")
    return Visitor(Scheduler(), Autosave(AutosaveFolder(tmp_path / "shelf"), 1e9)).reopen("work")


def test_an_autosave_of_commit_708a8a0_comes_back_whole_without_training(tmp_path, monkeypatch):
    """It has three taught groups under k = 2, a merge, and a kept segmentation with a split and one typed name."""
    monkeypatch.delattr(TrainingSession, "train")
    ws, warning = reopened(SAVED / "v2-autosave", tmp_path)

    def on_show():
        answer = ws.answer(ws.analysis())
        names = {str(cluster): name for cluster, name in answer.names.items()}
        return {"labels": "".join(map(str, answer.clusters.labels)), "names": names}

    expected = json.loads((SAVED / "v2-autosave" / "expected.json").read_text())
    assert (on_show(), warning, ws.dataset.roles["plan"]) == (expected["shown"], "", "describe")
    steering.open_kept(ws, "Split")
    assert on_show() == expected["kept"]
    assert ws.answer(ws.analysis()).clusters.typed_names == {1: "Typed"}


def as_saved(labels, names):
    return {"labels": " ".join(map(str, labels)), "names": {str(cluster): name for cluster, name in names.items()}}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("name", "expected"), json.loads((THIRD / "expected.json").read_text()).items())
def test_a_file_of_version_0_3_opens_whole_and_places_its_rows_as_it_did(name, expected):
    """They have text, a cycle, a fold, a skip, Ward, Gower, minimum sizes, a roll-up and a join."""
    result = load(THIRD / name)
    if name.startswith("log"):
        placed = result.assign(THIRD / "log.csv", join=THIRD / "ages.csv")
    else:
        placed = result.assign(THIRD / "survey.csv")
    assert as_saved(placed["cluster"], result.names) == expected
    if "alone" not in name:
        assert as_saved(result.rows()["cluster"], result.names) == expected


def test_an_autosave_of_version_0_3_comes_back_whole(tmp_path):
    """It is a rolled-up log under Ward, with a minimum size and one typed name."""
    ws, warning = reopened(THIRD / "autosave", tmp_path)
    answer = ws.answer(ws.analysis())
    expected = json.loads((THIRD / "autosave" / "expected.json").read_text())
    assert (as_saved(answer.clusters.labels, answer.names), warning) == (expected, "")
    assert (ws.grouping.min_size, ws.loaded.plan.roll_up.per) == ("25%", "customer_id")


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("name", "expected"), json.loads((FOURTH / "expected.json").read_text()).items())
def test_a_file_of_version_0_4_opens_whole_and_places_its_rows_as_it_did(name, expected):
    """They have a weighted fit, on and off, and a log with cancelled orders."""
    result = load(FOURTH / name)
    placed = result.assign(FOURTH / ("log.csv" if name.startswith("log") else "survey.csv"))
    assert as_saved(placed["cluster"], result.names) == expected
    if "alone" not in name:
        assert as_saved(result.rows()["cluster"], result.names) == expected


def test_a_file_of_version_0_4_keeps_its_outcome_and_the_words_of_its_report(tmp_path):
    result = load(FOURTH / "weighted.mai")
    result.to_html(tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert set(result.summary()["outcome_of"]) == {"Status = paused"}
    assert "Drivers in 2026" in report
    assert "120 drivers" in report


def test_an_autosave_of_version_0_4_comes_back_whole_without_training(tmp_path, monkeypatch):
    """It is a weighted survey with an outcome's level, the report's words and one typed name."""
    monkeypatch.delattr(TrainingSession, "train")
    ws, warning = reopened(FOURTH / "autosave", tmp_path)
    answer = ws.answer(ws.analysis())
    expected = json.loads((FOURTH / "autosave" / "expected.json").read_text())
    assert (as_saved(answer.clusters.labels, answer.names), warning) == (expected, "")
    request = ws.decisions.request
    assert (request.report_words.report_title, request.report_words.rows_are) == ("Drivers in 2026", "drivers")
    assert (ws.dataset.roles["weight"], request.specs["status"].outcome_level) == ("row-weight", "paused")
