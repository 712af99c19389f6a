import io
import re
from pathlib import Path

import pandas as pd
from playwright.sync_api import expect

from benchmarks.browser import choose, dashboard, downloaded, go_to, press, upload
from mai_core.base.paths import FILE_TO_OPEN
from tests.browser.gestures import lasso, place_of, wait_for_map

ROOT = Path(__file__).parents[2]
LOSS_POINTS = (
    "document.querySelector('.st-key-curves .stBidiComponentIsolated')?.shadowRoot"
    "?.querySelector('.line')?.getAttribute('d').split('L').length"
)
MARKED_ROWS = (
    "area => area.plot.look.marked.reduce((rows, byte) => rows + byte.toString(2).replaceAll('0', '').length, 0)"
)


def test_from_crx_to_live_training_and_compared_maps(visit):
    page = visit()
    upload(page, "crx.csv", (ROOT / "sample_data" / "crx.csv").read_bytes())
    expect(page.get_by_text("6 continuous · 10 categorical")).to_be_visible()
    choose(page, "Role of approved", "Label")
    expect(page.get_by_text("9 categorical · scored against approved")).to_be_visible()

    go_to(page, "Train")
    for number, key in enumerate(("ArrowRight", "ArrowRight", "ArrowLeft")):
        page.get_by_role("slider").nth(number).press(key)
        page.wait_for_timeout(700)
    page.get_by_text("Advanced").click()
    page.get_by_role("spinbutton", name="Steps").fill("100000")
    page.keyboard.press("Enter")
    page.wait_for_timeout(700)
    press(page, "Train")
    seen = page.wait_for_function(LOSS_POINTS).json_value()
    page.wait_for_function(f"{LOSS_POINTS} > {seen}")
    page.reload()
    expect(page.get_by_text(re.compile(r"of 100,000 on the \w+, about .* left"))).to_be_visible()
    expect(page.get_by_test_id("stSliderThumbValue")).to_have_text(["0.05", "0.11", "128"])
    press(page, "Stop")
    expect(page.get_by_text("Stopped at step")).to_be_visible()

    stranger = visit(page.url)
    expect(stranger.get_by_text("No table yet")).to_be_visible()

    go_to(page, "Compare")
    expect(page.locator(".map").get_by_text(re.compile(r"^CH .* AMI"))).to_have_count(4)
    expect(page.get_by_text("how far the true classes stand apart")).to_be_visible()
    page.get_by_role("radio", name="The centres' effect").click()
    expect(page.get_by_text("after MAI's centres step").first).to_be_visible()


def test_from_an_unlabelled_upload_to_labelled_new_rows(visit, inputs):
    page = visit()
    upload(page, "customers.xlsx", (inputs / "workbook.xlsx").read_bytes())
    press(page, "Watch it train")
    expect(page.get_by_text("Their agreement").filter(visible=True)).to_be_visible()
    expect(page.get_by_text("Finished at step")).to_be_visible()
    go_to(page, "Clusters")
    expect(page.locator(".st-key-verdict")).to_contain_text("Clear clusters")

    page.get_by_role("textbox", name="Name of cluster 0").fill("*Regulars*")
    page.keyboard.press("Enter")
    expect(page.locator(".st-key-clusters-map:visible").get_by_text("0 · *Regulars*")).to_be_visible()

    lasso(page, "clusters-map", 0.02, 0.5)
    selected = int(page.get_by_role("heading", name="rows selected").inner_text().split()[0])
    assert 0 < selected < 60
    assert len(pd.read_csv(io.BytesIO(downloaded(page, "Download them")))) == selected

    go_to(page, "Hand over")
    rows = pd.read_csv(io.BytesIO(downloaded(page, "CSV")))
    project = downloaded(page, "Project")

    go_to(page, "Compare")
    expect(page.locator(".map").get_by_text(re.compile("^CH "))).to_have_count(4)
    assert [wait_for_map(page, "compare maps", panel).evaluate(MARKED_ROWS) for panel in range(4)] == [selected] * 4

    page.get_by_role("radio", name="Stability and agreement").click()
    expect(page.get_by_text("Agreement between methods").filter(visible=True)).to_be_visible()
    point = place_of(wait_for_map(page, "compare maps"), 0)
    page.mouse.move(*point, steps=5)
    expect(page.locator(".map .tooltip")).to_contain_text("Row ")
    page.mouse.click(*point)
    expect(page.get_by_text("and its nearest rows in the whole table")).to_be_visible()

    colleague = visit()
    upload(colleague, "customers.mai", project)
    press(colleague, "See the clusters")
    expect(colleague.get_by_role("textbox", name="Name of cluster 0")).to_have_value("*Regulars*")
    go_to(colleague, "Hand over")
    colleague.get_by_role("radio", name="New rows").click()
    colleague.get_by_text("Upload more rows").wait_for()
    upload(colleague, "more.csv", (inputs / "european.csv").read_bytes())
    assigned = pd.read_csv(io.BytesIO(downloaded(colleague, "New rows as CSV")))
    assert assigned["cluster_name"].tolist() == rows["cluster_name"].tolist()
    assert "*Regulars*" in set(assigned["cluster_name"])


def test_the_file_given_on_the_command_line_opens_for_the_first_visitor_alone(browser, inputs, tmp_path, monkeypatch):
    monkeypatch.setenv(FILE_TO_OPEN, str(inputs / "clean.csv"))
    with dashboard(tmp_path / "log") as (address, _):
        for shown in ("Column roles", "Or start with a sample"):
            with browser.new_context() as context:
                page = context.new_page()
                page.goto(address)
                expect(page.get_by_text(shown)).to_be_visible()
