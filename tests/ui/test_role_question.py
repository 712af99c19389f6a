"""The question before the first run, about a likely outcome and survey weight."""

import math

import numpy as np
import pytest

from mai_core import cluster
from mai_core.project.autosave import AutosaveFolder
from mai_core.workspace import tables
from mai_core.workspace.server.autosave import Autosave
from mai_core.workspace.state.loading import Upload

pytestmark = pytest.mark.slow

YES, NO = "Yes, go on", "No, change nothing"


@pytest.fixture
def clinic(mixed):
    weights = np.random.default_rng(0).uniform(0.4, 3, len(mixed)).round(3)
    return mixed.assign(status=np.resize(["alive", "alive", "dead"], len(mixed)), weight=weights)


def open_file(visitor, name, data):
    visitor.tab.open_upload(Upload(name, data))
    assert visitor.tab.attempt[1].wait(60)
    visitor.tab.catch_up()
    visitor.ws.decisions.set_settings(steps=6, embedding_size=8)
    return visitor


@pytest.fixture
def asked(visitor, clinic):
    return open_file(visitor, "clinic.csv", clinic.to_csv(index=False).encode())


def is_asking(visitor, page="train"):
    return YES in [button.label for button in visitor.open(page).button]


def chosen(ws):
    return ws.dataset.outcome, ws.dataset.roles["weight"]


@pytest.mark.parametrize("page", ["train", "compare", "clusters", "steer", "handover", "tune", "learn"])
def test_no_page_offers_a_run_before_the_answer(asked, page):
    assert [button.label for button in asked.open(page).button if button.key not in ("Undo", "Redo")] == [YES, NO]


@pytest.mark.parametrize("label", ["Cluster it", "Watch it train"])
def test_the_data_pages_buttons_train_only_after_the_answer(asked, label):
    asked.open("data")
    asked.press(label)
    asked.settle()
    assert not asked.ws.history.runs and is_asking(asked)
    asked.press(YES)
    asked.settle()
    assert chosen(asked.ws) == ("status", "row-weight")
    assert {"status", "weight"}.isdisjoint(asked.ws.run.dataset.features.frame)


def test_each_column_can_be_declined_and_undo_brings_the_question_back(asked):
    asked.open("train").checkbox[1].uncheck()
    asked.press(YES)
    assert not is_asking(asked) and chosen(asked.ws) == ("status", "continuous")
    asked.ws.undo()
    assert is_asking(asked) and chosen(asked.ws) == (None, "continuous")
    asked.ws.redo()
    assert not is_asking(asked)


def test_a_no_is_remembered_by_the_autosave_and_so_is_an_open_question(asked, tmp_path):
    def restarted():
        autosave = Autosave(AutosaveFolder(tmp_path / "autosave" / "browser"), math.inf)
        autosave.save(asked.ws)
        return autosave.restore(asked.ws.id, asked.tab.visitor.new_workspace)[0]

    assert len(restarted().columns.suggestions) == 2
    asked.open("train")
    asked.press(NO)
    assert not is_asking(asked) and asked.ws.run.model
    assert (restarted().columns.suggestions, chosen(restarted())) == ([], (None, "continuous"))


def test_an_answer_that_comes_twice_counts_once(asked):
    suggestions = asked.ws.columns.suggestions
    for _ in range(2):
        asked.ws.columns.answer(suggestions)
    assert (chosen(asked.ws), asked.ws.decisions.cursor) == (("status", "row-weight"), 2)  # after the settings' step


def test_a_role_that_the_user_chose_is_an_answer_even_if_it_is_the_guessed_one(asked):
    for role in ("ignore", "categorical"):
        asked.ws.columns.set_role("status", role)
    assert [each.column for each in asked.ws.columns.suggestions] == ["weight"]


def test_after_a_join_only_the_new_columns_are_asked_about(visitor, clinic):
    clinic = clinic.assign(patient_id=clinic.index + 100)
    ws = open_file(visitor, "clinic.csv", clinic.to_csv(index=False).encode()).ws
    ws.columns.answer([])
    later = clinic[["patient_id"]].assign(relapse=clinic.index % 2)
    tables.join(ws, "patient_id", Upload("later.csv", later.to_csv(index=False).encode()))
    assert ws.next_table.job.wait(60)
    ws.catch_up()
    assert [each.column for each in ws.columns.suggestions] == ["relapse"]


@pytest.mark.filterwarnings("ignore:.*looks like")
def test_projects_and_samples_are_not_asked(visitor, clinic, tmp_path):
    cluster(clinic, 2, method="plain").save(tmp_path / "clinic.mai")
    open_file(visitor, "clinic.mai", (tmp_path / "clinic.mai").read_bytes())
    assert not is_asking(visitor)
    visitor.tab.open_sample("echo")  # which clusters `alive_at_1`
    assert not is_asking(visitor)
