import errno
import os
import stat
import subprocess
import sys

import numpy as np
import pytest

from mai_core.project.autosave import AutosaveRoot
from mai_core.representations.mai.training.session import TrainingSession
from mai_core.workspace import restoring, steering, tables
from mai_core.workspace.scheduler import Scheduler
from mai_core.workspace.server.autosave import Autosave
from mai_core.workspace.server.tab import Tab
from mai_core.workspace.server.visitor import Visitor
from mai_core.workspace.server.visitors import Visitors


@pytest.fixture
def folder(tmp_path):
    return AutosaveRoot(tmp_path / "autosave")


def new_server(folder, token="mine"):
    tab = Tab(Visitor(Scheduler(), Autosave(folder.folder(token), folder.max_bytes)))
    if tab.reopening:
        assert tab.reopening[1].wait(120)
    tab.catch_up()
    return tab


@pytest.fixture
def tab(folder):
    return new_server(folder)


def segmented(ws, **settings):
    ws.decisions.set_settings(steps=10, embedding_size=8, **settings)
    ws.training.start()
    assert ws.history.training.wait(120) and ws.analysis().segmentation().wait(120)
    return ws.analysis().segmentation().result


@pytest.fixture
def saved(tab, open_file, inputs):
    ws = open_file(inputs / "clean.csv")
    ws.columns.set_role("plan", "label")
    ws.set_grouping(k=3)
    steering.rename(ws, segmented(ws), 1, "Second")
    tab.visitor.autosave.save(ws)
    return ws


def test_examples_edits_and_kept_segmentations_come_back(folder, tab, saved):
    steering.keep(saved, saved.analysis(), "First")
    steering.teach(saved, [0], "One")
    steering.teach(saved, [1], "Other")
    assert saved.analysis().settled().wait(120)
    steering.edit(saved, saved.analysis(), (0,))
    assert (job := saved.analysis().segmentation()).wait(120)
    tab.visitor.autosave.save(saved)
    ws = new_server(folder).workspace
    found = ws.analysis().segmentation().result
    assert (found.labels.tolist(), found.edits) == (job.result.labels.tolist(), ((0,),))
    assert (ws.names_of(found)[1], ws.decisions.now.kept["First"].segmentation.names[1]) == ("Other", "Second")


def test_the_table_its_choices_and_every_runs_answer_come_back_without_training(folder, tab, saved, monkeypatch):
    found = segmented(saved, lam=0.2)
    tab.visitor.autosave.save(saved)
    monkeypatch.delattr(TrainingSession, "train")
    ws = new_server(folder).workspace
    assert (ws.dataset.key, ws.settings, ws.grouping, ws.training.stale) == (
        saved.dataset.key,
        saved.settings,
        saved.grouping,
        None,
    )
    assert [run.settings.lam for run in ws.history.runs] == [0.1, 0.2]
    assert ws.loaded.upload.data == saved.loaded.upload.data
    np.testing.assert_array_equal(ws.answer(ws.analysis()).clusters.labels, found.labels)
    assert list(ws.decisions.request.names.of(ws.dataset, found.labels).values()) == ["Second"]


def test_only_the_same_browser_finds_the_work(folder, saved):
    server = Visitors(folder)
    token, visitor = server.visitor("mine")
    assert (token, [line.name for line in visitor.recent()]) == ("mine", ["clean.csv"])
    for guess in (None, "theirs", folder.folder("mine").path.name, "../"):
        token, visitor = server.visitor(guess)
        assert token != guess and Tab(visitor, saved.id).open_id == ""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no permission bits")
def test_only_this_account_can_read_it(folder, saved):
    modes = {(path.is_dir(), stat.S_IMODE(path.stat().st_mode)) for path in [folder.path, *folder.path.rglob("*")]}
    assert modes == {(True, 0o700), (False, 0o600)}


def test_forgetting_removes_it_from_memory_and_disk(folder, tab, saved):
    tab.visitor.forget(saved.id)
    saved.decisions.set_settings(tau=1)
    tab.visitor.autosave.save(saved)  # as if one had been under way
    tab.catch_up()
    assert (tab.workspace, tab.visitor.recent(), list(folder.path.rglob("*.zip"))) == (None, [], [])


def test_a_full_disk_warns_and_keeps_both_the_open_and_the_saved_work(folder, tab, saved, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    saved.decisions.set_settings(tau=1)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        tab.visitor.autosave.save(saved)
    assert os.strerror(errno.ENOSPC) in tab.visitor.autosave.warnings[saved.id]
    assert (saved.settings.tau, new_server(folder).workspace.settings.tau) == (1, 0.02)
    tab.visitor.autosave.save(saved)
    assert (tab.visitor.autosave.warnings, new_server(folder).workspace.settings.tau) == ({}, 1)


@pytest.mark.parametrize(
    ("part", "has_table", "has_run"), [("source", False, False), ("answers", True, False), ("choices", True, True)]
)
def test_a_damaged_file_warns_and_spares_the_others(folder, saved, part, has_table, has_run):
    [file] = folder.path.rglob(f"{part}.zip")
    file.write_bytes(file.read_bytes()[:-40])
    tab = new_server(folder)
    assert "damaged" in tab.warning
    assert (bool(tab.workspace), bool(tab.workspace and tab.workspace.run)) == (has_table, has_run)


def test_the_environment_places_it_and_turns_it_off(monkeypatch, tmp_path):
    monkeypatch.setenv("MAI_HOME", str(tmp_path))
    monkeypatch.setenv("MAI_AUTOSAVE_MB", "5")
    assert AutosaveRoot.from_environment() == AutosaveRoot(tmp_path / "autosave", 5 * 2**20)
    monkeypatch.setenv("MAI_AUTOSAVE", "off")
    assert AutosaveRoot.from_environment() is None


@pytest.mark.slow
def test_a_server_that_ends_saves_its_last_change(tmp_path, inputs):
    server = """
import sys
from pathlib import Path
from mai_core.project.autosave import AutosaveRoot
from mai_core.workspace.state import loading
from mai_core.workspace.server import tab
from mai_core.workspace.server import visitors
visitors.SAVE_EVERY = 3600
token, visitor = visitors.Visitors(AutosaveRoot(Path(sys.argv[1]))).visitor(None)
page = tab.Tab(visitor)
page.open_upload(loading.Upload("clean.csv", Path(sys.argv[2]).read_bytes()))
page.attempt[1].wait(120)
page.catch_up()
page.workspace.set_grouping(k=7)
print(token)
"""
    command = [sys.executable, "-c", server, tmp_path, inputs / "clean.csv"]
    token = subprocess.check_output(command, cwd=inputs.parents[1], text=True).strip()
    assert new_server(AutosaveRoot(tmp_path), token).workspace.grouping.k == 7


def test_a_rolled_up_log_comes_back_and_leads_back_to_its_lines(folder, tab, open_file, two_periods, tmp_path):
    two_periods.to_csv(tmp_path / "log.csv", index=False)
    ws = tables.roll_up_as_offered(open_file(tmp_path / "log.csv"))
    ws.set_grouping(k=2)
    labels = segmented(ws).labels
    tab.visitor.autosave.save(ws)

    again = new_server(folder)
    assert again.workspace.analysis().segmentation().result.labels.tolist() == labels.tolist()
    tables.back_to_lines(again.workspace)
    assert again.workspace.next_table.job.wait(120)
    again.catch_up()
    assert len(again.workspace.dataset.source.frame) == len(two_periods)


def test_the_reports_words_come_back_and_outlast_going_back_to_a_kept_segmentation(folder, tab, saved):
    steering.keep(saved, saved.analysis(), "First")
    saved.set_report_word("rows_are", "members")
    restoring.open_entry(saved, saved.decisions.now.kept["First"])
    tab.visitor.autosave.save(saved)
    assert new_server(folder).workspace.decisions.request.report_words.rows_are == "members"
