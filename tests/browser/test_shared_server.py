"""Real servers, on loopback. A further allowed host, as for a proxy, makes one shared."""

import re
import sys
import time

import psutil
import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from benchmarks.browser import dashboard, downloaded, go_to, press, upload
from mai_core.base.paths import FILE_TO_OPEN

BEHIND_PROXY = ["--server.allowedHosts=proxy.example", "--server.allowedHosts=127.0.0.1"]


def printed_token(log, before):
    for _ in range(600):
        if found := re.search(rf"{before}.*=(\w+)", log.read_text()):
            return found[1]
        time.sleep(0.2)
    raise TimeoutError(log.read_text())


def wait_for_saved_tables(home, number):
    for _ in range(600):
        if len(list(home.rglob("answers.zip"))) == number:
            return
        time.sleep(0.2)
    raise TimeoutError("the autosave never wrote them")


@pytest.fixture
def new_page(browser):
    contexts = []

    def open_page(address):
        contexts.append(browser.new_context(viewport={"width": 1280, "height": 800}))
        page = contexts[-1].new_page()
        page.set_default_timeout(120_000)
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()


def test_a_visitor_needs_the_token_and_leaves_nothing_on_disk(new_page, inputs, tmp_path, monkeypatch):
    log = tmp_path / "log"
    monkeypatch.setenv(FILE_TO_OPEN, str(inputs / "clean.csv"))
    with dashboard(log, flags=BEHIND_PROXY) as (address, _):
        token = printed_token(log, "For visitors")
        with pytest.raises(InvalidStatus, match="403"):
            connect(f"{address.replace('http', 'ws')}/_stcore/stream", proxy=None)

        visitor = new_page(f"{address}/train?sample=echo&steps=5&k=2")
        visitor.get_by_label("Token").fill(token)
        press(visitor, "Open")
        expect(visitor.get_by_text("MAI-F map: 2 clusters")).to_be_visible()
        assert token not in visitor.url
        go_to(visitor, "Hand over")
        files = []
        visitor.on("download", lambda download: files.append(download.url))
        assert downloaded(visitor, "CSV")
        assert new_page(address).request.get(files[0]).status == 403
        go_to(visitor, "Data")
        upload(visitor, "theirs.csv", (inputs / "european.csv").read_bytes())
        expect(visitor.get_by_role("heading", name="theirs.csv")).to_be_visible()

        host = new_page(f"{address}/?token={printed_token(log, 'For you alone')}")
        expect(host.get_by_role("heading", name="clean.csv")).to_be_visible()
        wait_for_saved_tables(tmp_path, 1)
        assert len(list(tmp_path.rglob("source.zip"))) == 1
    assert "Traceback" not in log.read_text()


def test_a_full_autosave_offers_forget_and_a_new_browser_can_recover_the_work(new_page, inputs, tmp_path, monkeypatch):
    log, table = tmp_path / "log", (inputs / "clean.csv").read_bytes()
    with dashboard(log) as (address, _):
        first = new_page(address)
        upload(first, "first.csv", table)
        wait_for_saved_tables(tmp_path, 1)
        [cookie] = (cookie for cookie in first.context.cookies() if cookie["name"].startswith("mai_visitor"))
        assert cookie["expires"] > time.time() + 365 * 86_400
        first.close()

    log.unlink()
    saved_bytes = sum(file.stat().st_size for file in tmp_path.rglob("*.zip"))
    monkeypatch.setenv("MAI_AUTOSAVE_MB", f"{1.1 * saved_bytes / 2**20:.4f}")
    with dashboard(log) as (address, _):
        page = new_page(f"{address}/?recover={printed_token(log, 'recover')}")
        page.get_by_text("Work saved by other browsers").click()
        press(page, "Move here")
        expect(page.get_by_text("Recent work")).to_be_visible()
        upload(page, "second.csv", table)
        page.get_by_role("heading", name="second.csv").wait_for()
        for name in ["Train", "Data"] * 30:  # the warning comes with the first click after the failed save
            go_to(page, name)
            if name == "Train" and page.get_by_text("The autosave is full").count():
                break
        press(page, "Choose work to forget")
        page.get_by_role("button", name=re.compile("^Forget")).last.click()  # not the button just pressed
        press(page, "Forget it")
        expect(page.get_by_text("The autosave is full")).to_have_count(0)
        wait_for_saved_tables(tmp_path, 1)
    assert "Traceback" not in log.read_text()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without asking it")
def test_a_server_that_is_told_to_end_finishes_the_autosave(new_page, inputs, tmp_path):
    with dashboard(tmp_path / "log") as (address, pid):
        page = new_page(address)
        upload(page, "last.csv", (inputs / "clean.csv").read_bytes())
        page.get_by_role("heading", name="last.csv").wait_for()
        server = psutil.Process(pid)
        server.terminate()
        assert server.wait(120) == 0
    assert len(list(tmp_path.rglob("answers.zip"))) == 1
