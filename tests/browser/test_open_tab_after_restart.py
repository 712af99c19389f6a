"""A tab that stays open while its server is restarted."""

import time
import zipfile

from playwright.sync_api import expect

from benchmarks.browser import dashboard


def is_saved(home, text):
    return any(text in zipfile.ZipFile(file).read("project.json") for file in home.rglob("*.zip"))


def wait_until_saved(home, text):
    deadline = time.monotonic() + 120
    while not is_saved(home, text):
        assert time.monotonic() < deadline, f"{text} was never autosaved"
        time.sleep(0.2)


def test_the_first_edit_after_a_restart_takes_effect(browser, tmp_path):
    log = tmp_path / "log"
    with browser.new_context() as context:
        page = context.new_page()
        page.set_default_timeout(120_000)
        app = page.get_by_test_id("stApp")
        name = page.get_by_role("textbox", name="Name of cluster 0")
        with dashboard(log) as (address, _):
            page.goto(f"{address}/clusters?sample=echo&steps=20&size=8&k=2")
            name.fill("Before")
            name.press("Enter")
            wait_until_saved(tmp_path, b"Before")
            wait_until_saved(tmp_path, b"segmentation")
            expect(page.get_by_test_id("stProgress")).to_have_count(0)  # whose tick would wake the new server
        expect(app).not_to_have_attribute("data-test-connection-state", "CONNECTED")

        with dashboard(log, int(address.rpartition(":")[2])):
            expect(app).to_have_attribute("data-test-connection-state", "CONNECTED")
            name.fill("After")
            name.press("Enter")
            expect(page.get_by_text("0 · After").first).to_be_attached()
            expect(name).to_have_value("After")
    assert "Traceback" not in log.read_text()
