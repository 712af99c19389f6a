"""The autosave's limits. None of them ever removes the host's work, or one visitor's for another's."""

import math
import os
import time
from dataclasses import replace

import pytest

from mai_core.project.autosave import AutosaveRoot
from mai_core.workspace.server import visitor as visitor_module
from mai_core.workspace.server import visitors
from mai_core.workspace.server.visitors import Visitors
from mai_core.workspace.state.loading import Upload, load_upload


@pytest.fixture(autouse=True)
def home(monkeypatch, tmp_path):
    monkeypatch.setenv("MAI_HOME", str(tmp_path))
    monkeypatch.delenv("MAI_AUTOSAVE", raising=False)
    monkeypatch.setattr(visitors, "SAVE_EVERY", 3600)  # the tests save, and nothing saves beside them
    monkeypatch.setattr(visitors.atexit, "register", lambda _: None)


@pytest.fixture
def work(inputs):
    def work_on(visitor, name):
        loaded = load_upload(Upload(name, (inputs / "clean.csv").read_bytes()), lambda *_: None)
        visitor.use(ws := visitor.new_workspace(loaded))
        if visitor.autosave.has_changed(ws):
            visitor.autosave.save(ws)
        return ws

    return work_on


@pytest.fixture
def table_bytes(work, tmp_path_factory):
    _, visitor = Visitors(AutosaveRoot(tmp_path_factory.mktemp("measured"))).visitor(None)
    return visitor.autosave.folder.size(work(visitor, "a.csv").id)


def shared_server(**limits):
    folder = AutosaveRoot.from_environment()
    return Visitors(folder, replace(folder.for_visitors(), **limits))


def saved_names(visitor):
    return sorted(line.name for line in visitor.autosave.listing())


def age(home, days):
    for folder in home.glob("*/*/*/"):
        os.utime(folder, (time.time() - days * 86_400,) * 2)


def test_the_users_own_work_stays_for_years(work, tmp_path, monkeypatch):
    monkeypatch.setenv("MAI_AUTOSAVE_DAYS", "1")
    token, visitor = Visitors(AutosaveRoot.from_environment()).visitor(None)
    work(visitor, "old.csv")
    age(tmp_path, 1000)
    monkeypatch.setenv("MAI_AUTOSAVE_MB", "0.001")
    folder = AutosaveRoot.from_environment()
    for each in (folder, folder.for_visitors()):
        each.remove_expired()
    assert saved_names(Visitors(folder).visitor(token)[1]) == ["old.csv"]


def test_a_full_autosave_says_so_and_saves_once_other_work_is_forgotten(work, table_bytes, tmp_path):
    _, visitor = Visitors(AutosaveRoot(tmp_path / "autosave", 2.5 * table_bytes)).visitor(None)
    first, _, third = (work(visitor, name) for name in ("a.csv", "b.csv", "c.csv"))
    assert saved_names(visitor) == ["a.csv", "b.csv"]
    assert visitor.is_autosave_full and "autosave is full" in visitor.autosave.warnings[third.id]
    visitor.forget(first.id)
    assert saved_names(visitor) == ["b.csv", "c.csv"]
    assert not visitor.is_autosave_full and not visitor.autosave.warnings


def test_the_users_work_that_did_not_fit_stays_in_memory(work, tmp_path, monkeypatch):
    monkeypatch.setattr(visitor_module, "MAX_TABLES", 1)
    server = Visitors(AutosaveRoot(tmp_path / "autosave", 1))
    token, visitor = server.visitor(None)
    tables = [work(visitor, name) for name in ("a.csv", "b.csv", "c.csv")]
    server.tidy(now=math.inf)
    assert server.visitor(token)[1].workspaces == tables[::-1]


def test_a_shared_server_writes_only_the_hosts_tables(work, tmp_path):
    server = shared_server()
    work(server.visitor(None, is_host=False)[1], "theirs.csv")
    server._save_all()
    assert not list(tmp_path.iterdir())
    _, host = server.visitor(None, is_host=True)
    work(host, "mine.csv")
    assert saved_names(host) == ["mine.csv"]


def test_a_visitor_still_opens_what_was_saved_for_them_before(work):
    token, visitor = Visitors(AutosaveRoot.from_environment()).visitor(None)
    saved = work(visitor, "earlier.csv")
    _, visitor = shared_server().visitor(token, is_host=False)
    work(visitor, "later.csv")
    assert saved_names(visitor) == ["earlier.csv"]
    assert visitor.reopen(saved.id)[0].dataset.key == saved.dataset.key


def test_no_visitor_takes_anothers_room(work, table_bytes, monkeypatch):
    monkeypatch.setenv("MAI_AUTOSAVE", "on")
    monkeypatch.setenv("MAI_VISITOR_MB", str(2.5 * table_bytes / 2**20))
    server = shared_server(max_total_bytes=4.5 * table_bytes)
    modest, greedy, late, host = (server.visitor(None, is_host)[1] for is_host in (False, False, False, True))
    work(modest, "a.csv")
    for visitor in (greedy, late, host):
        for name in ("a.csv", "b.csv", "c.csv"):
            work(visitor, name)
    assert [len(saved_names(visitor)) for visitor in (modest, greedy, late, host)] == [1, 2, 1, 3]
    assert "this browser may keep" in " ".join(greedy.autosave.warnings.values())
    assert "all its visitors" in " ".join(late.autosave.warnings.values())


def test_only_visitors_work_expires_and_not_what_the_host_saved_as_one(work, tmp_path, monkeypatch):
    monkeypatch.setenv("MAI_AUTOSAVE", "on")
    server = shared_server()
    (_, visitor), (token, host) = (server.visitor(None, is_host=False) for _ in range(2))
    work(visitor, "theirs.csv")
    work(host, "mine.csv")
    server.visitor(token, is_host=True)
    for days, theirs in ((29, ["theirs.csv"]), (31, [])):
        age(tmp_path, days)
        AutosaveRoot.from_environment().for_visitors().remove_expired()
        assert (saved_names(visitor), saved_names(host)) == (theirs, ["mine.csv"])


def test_empty_visits_push_nobodys_work_out_of_memory(work):
    server = shared_server()
    token, visitor = server.visitor(None, is_host=False)
    work(visitor, "theirs.csv")
    for _ in range(2 * visitors.MAX_VISITORS):
        server.visitor(None, is_host=False)
    server.tidy(now=time.monotonic() + visitors.REST_AFTER + 1)
    assert server.visitor(token, is_host=False)[1] is visitor


def test_the_listing_follows_changes(work, tmp_path):
    _, visitor = Visitors(AutosaveRoot(tmp_path / "autosave")).visitor(None)
    ws = work(visitor, "a.csv")
    assert visitor.autosave.listing()[0].name == "a.csv"
    ws.decisions.change(dataset=replace(ws.dataset.with_role("plan", "ignore"), name="b.csv"))
    visitor.autosave.save(ws)
    assert visitor.autosave.listing()[0].name == "b.csv"
