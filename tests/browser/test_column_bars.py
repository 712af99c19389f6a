"""Brushes and clicks on the small charts, and the table of a selection."""

import io
import re

import pandas as pd
from playwright.sync_api import expect

from benchmarks.browser import downloaded, go_to, press, upload
from tests.browser.conftest import PATIENCE

# With both on the page, everything below them is pushed down for a moment, and a press misses its chart.
WATCH_THE_VERDICT = """new MutationObserver(() => {
  const words = document.querySelector(".st-key-verdict")?.textContent ?? "";
  window.sawBoth ||= words.includes("Checking") && Boolean(document.querySelector(".st-key-verdict strong"));
}).observe(document, { childList: true, subtree: true })"""


def chart_of(page, column):
    return page.locator(f'section[data-column="{column}"]')


def box_of(page):
    return page.get_by_role("textbox", name="Select rows where")


def selected(page, rows):
    return page.get_by_role("heading", name=f"{rows} rows selected")


def brush(page, column, first, last):
    bins = chart_of(page, column).locator(".bin")
    bins.nth(first).hover()
    page.mouse.down()
    bins.nth(last).hover()
    page.mouse.up()


def test_brushes_clicks_and_keys_write_conditions_that_combine(visit):
    page = visit("/clusters?sample=penguins&k=3", size=(1280, 800))
    box_of(page).fill("island = Dream")
    box_of(page).press("Enter")
    expect(selected(page, 124)).to_be_visible()
    islands = chart_of(page, "island")
    expect(islands.locator(".count")).to_have_text(["0", "124", "0"])

    islands.get_by_role("button", name="Torgersen").click()
    expect(box_of(page)).to_have_value("island = Dream or Torgersen")
    brush(page, "body_mass_g", -1, 7)
    expect(box_of(page)).to_have_value("island = Dream or Torgersen and body_mass_g >= 4200")
    rows = pd.read_csv(io.BytesIO(downloaded(page, "Download them")))
    assert set(rows.island) == {"Dream", "Torgersen"} and rows.body_mass_g.min() == 4200
    expect(selected(page, len(rows))).to_be_visible()

    islands.get_by_role("button", name="Drop the condition").click()
    expect(box_of(page)).to_have_value("body_mass_g >= 4200")
    plot = chart_of(page, "body_mass_g").locator(".plot")
    for key in ("Home", "Shift+ArrowRight", "Enter"):
        plot.press(key)
    expect(box_of(page)).to_have_value("body_mass_g < 3200")
    expect(plot).to_be_focused()
    plot.press("Escape")
    expect(box_of(page)).to_have_value("")
    expect(page.get_by_role("heading", name=re.compile("rows selected"))).to_have_count(0)


def test_the_people_with_capital_gains_are_found_placed_sorted_and_downloaded(visit):
    page = visit("/clusters?sample=income&k=4", size=(1280, 800))
    page.evaluate(WATCH_THE_VERDICT)
    expect(page.locator(".st-key-verdict strong")).to_be_visible()
    assert not page.evaluate("window.sawBoth")
    expect(chart_of(page, "capital_gain")).to_contain_text("92% are 0")
    brush(page, "capital_gain", 1, -1)
    expect(box_of(page)).to_have_value("capital_gain > 0")
    expect(selected(page, "2,712")).to_be_visible()

    rows = pd.read_csv(io.BytesIO(downloaded(page, "Download them")))
    assert len(rows) == 2712 and rows.capital_gain.min() > 0
    sizes = [f"{size:,}" for size in rows.cluster.value_counts()]
    expect(page.locator(".mai-shares td:nth-child(2)")).to_have_text(sizes)

    # The browser holds only some of the lines, so the last row comes first only if the server sorts them all.
    table = page.get_by_test_id("stDataFrame").first
    for row in (rows.row.min(), rows.row.max()):
        table.click(position={"x": 15, "y": 18})
        page.wait_for_timeout(500)  # or it would be a double click
        expect(table.get_by_test_id("glide-cell-0-0")).to_have_text(str(row))


def test_new_clusters_reorder_the_charts_only_once_the_pointer_has_left(visit):
    page = visit("/clusters?sample=penguins&steps=30&k=2", size=(1280, 800))
    expect(page.get_by_role("textbox", name="Name of cluster")).to_have_count(2)
    expect(page.locator(".st-key-verdict strong")).to_be_visible()
    titles = page.locator("section[data-column] header .name")
    titles.first.hover()
    before = titles.all_text_contents()
    k = page.locator('input[role="combobox"][aria-label*="Clusters, k"]')
    k.fill("6")
    page.get_by_role("option", name="6", exact=True).dispatch_event("click")  # with the pointer where it was
    expect(page.get_by_role("textbox", name="Name of cluster")).to_have_count(6)
    expect(page.locator(".st-key-verdict strong")).to_be_visible()
    assert titles.all_text_contents() == before
    page.get_by_role("heading", name="Clusters", exact=True).hover()
    expect(titles).not_to_have_text(before)


def test_a_tap_selects_and_a_category_is_only_text(browser, server):
    markup = "<img src=x onerror=alert(1)>"
    table = pd.DataFrame({"kind": [markup, "plain"] * 30, "size": [row * 7 % 50 + 0.5 for row in range(60)]})
    with browser.new_context(base_url=server, has_touch=True, color_scheme="dark") as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE)
        page.goto("/")
        upload(page, "kinds.csv", table.to_csv(index=False).encode())
        expect(page.get_by_text("1 continuous · 1 categorical")).to_be_visible()
        go_to(page, "Clusters")
        press(page, "Train now")
        expect(page.get_by_role("textbox", name="Name of cluster 0")).to_be_visible()
        chart_of(page, "kind").get_by_role("button", name=markup).tap()
        expect(selected(page, 30)).to_be_visible()
        expect(chart_of(page, "kind").locator("img")).to_have_count(0)
        chart_of(page, "size").locator(".bin").first.tap()
        expect(box_of(page)).to_have_value(f"kind = {markup} and size < 5")
