import time
import zipfile

from playwright.sync_api import expect

from benchmarks.browser import cluster_as_it_is, dashboard, upload


def wait_until_saved(home, part, text):
    for _ in range(240):
        if any(text in zipfile.ZipFile(file).read("project.json") for file in home.rglob(f"{part}.zip")):
            return
        time.sleep(0.5)
    raise TimeoutError(f"{text} was never autosaved")


def test_work_survives_a_killed_server_for_its_own_browser_alone(browser, inputs, tmp_path):
    log, page = tmp_path / "log", browser.new_context().new_page()
    page.set_default_timeout(120_000)
    name = page.get_by_role("textbox", name="Name of cluster 0")
    with dashboard(log) as (address, _):
        page.goto(address)
        upload(page, "mine.csv", (inputs / "clean.csv").read_bytes())
        cluster_as_it_is(page)
        name.fill("Regulars")
        name.press("Enter")
        wait_until_saved(tmp_path, "choices", b"Regulars")
        wait_until_saved(tmp_path, "answers", b"segmentation")

    with dashboard(log, int(address.rpartition(":")[2])):
        page.goto(f"{address}/clusters")
        expect(name).to_have_value("Regulars")
        stranger = browser.new_context().new_page()
        stranger.goto(address)
        expect(stranger.get_by_text("Or start with a sample")).to_be_visible()
        expect(stranger.get_by_text("Recent work")).to_have_count(0)
    page.context.close()
    stranger.context.close()
    assert "Traceback" not in log.read_text()
