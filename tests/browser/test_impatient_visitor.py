"""A slow browser whose widgets arrive late, and a user who does not wait for them. No setting may move by itself."""

import io

import pandas as pd
from playwright.sync_api import expect

from benchmarks.browser import choose, dashboard, downloaded, go_to, press, upload


def box(page, label):
    return page.get_by_role("combobox", name=label)


def name_box(page, cluster):
    return page.get_by_role("textbox", name=f"Name of cluster {cluster}", exact=True)


def choose_method(page, method):
    popover = page.locator(".st-key-method button").first
    popover.click()
    choose(page, "Method", method)
    popover.click()


def expect_sound(page):
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    for words in ("failed unexpectedly", "Stale"):
        expect(page.get_by_text(words)).to_have_count(0)


def expect_dials(page, values):
    go_to(page, "Train")
    expect(page.get_by_test_id("stSliderThumbValue")).to_have_text(values)
    page.get_by_text("Advanced").click()
    expect(page.get_by_role("spinbutton", name="Metric size")).to_have_value("60")
    expect_sound(page)


def test_the_main_path_by_the_top_bar(visit):
    page = visit(throttle=4)
    page.locator(".st-key-run-penguins button").click()
    expect(page.get_by_text("Clear clusters")).to_be_visible()
    go_to(page, "Train")
    expect(page.get_by_text("MAI-F map: 3 clusters, as recommended")).to_be_visible()
    go_to(page, "Compare")
    expect(page.get_by_text("Goes by").first).to_be_visible()
    go_to(page, "Clusters")
    expect(page.get_by_role("button", name="Lasso")).to_have_attribute("aria-pressed", "true")

    name_box(page, 1).fill("Typed just now")
    go_to(page, "Hand over")
    rows = pd.read_csv(io.BytesIO(downloaded(page, "CSV")))
    assert set(rows["cluster_name"][rows["cluster"] == 1]) == {"Typed just now"}
    expect_dials(page, ["0.02", "0.1", "200"])


def test_twenty_quick_changes_of_k_and_method(visit):
    page = visit("/clusters?sample=echo&steps=20&size=16&k=2", throttle=2)
    methods = ["Plain", "FAMD", "MAI-D", "Coupled", "MAI-F"] * 2
    for method, k in zip(methods, "3456253624", strict=True):
        choose_method(page, method)
        choose(page, "Clusters, k", k)
    expect(page.get_by_role("textbox", name="Name of cluster")).to_have_count(4)
    expect_sound(page)
    choose_method(page, "MAI-D")
    go_to(page, "Train")
    page.get_by_text("Advanced").click()
    page.get_by_role("spinbutton", name="Steps").fill("21")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Stale")).to_be_visible()
    page.get_by_role("slider").first.press("ArrowRight")
    expect(page.get_by_test_id("stSliderThumbValue").first).to_have_text("0.05")
    page.wait_for_timeout(1000)  # a slider reports only once it has rested
    go_to(page, "Clusters")
    press(page, "Train again")
    expect(page.get_by_text("Stale")).to_have_count(0)
    expect(page.get_by_role("textbox", name="Name of cluster")).to_have_count(4)
    expect(page.get_by_role("button", name="Method: MAI-D")).to_be_visible()
    expect(box(page, "Clusters, k")).to_have_value("4")
    expect_dials(page, ["0.05", "0.1", "16"])


def test_a_shared_link_keeps_its_settings_and_back_does_not_apply_it_again(visit):
    page = visit("/train?sample=echo&tau=0.3&lam=0.125&size=16&steps=20&k=4", throttle=2)
    expect(page.get_by_text("MAI-F map: 4 clusters")).to_be_visible()
    expect_dials(page, ["0.3", "0.125", "16"])
    choose(page, "Clusters, k", "2")
    expect(page.get_by_text("MAI-F map: 2 clusters")).to_be_visible()
    go_to(page, "Data")
    page.go_back()
    expect(page.get_by_text("MAI-F map: 2 clusters")).to_be_visible()
    page.reload()
    expect(page.get_by_text("MAI-F map: 2 clusters")).to_be_visible()
    expect(box(page, "Clusters, k")).to_have_value("2")
    page.go_back()
    assert page.url == "about:blank"


def test_the_data_route_does_not_trap_back(visit):
    page = visit("/data")
    expect(page.get_by_text("Or start with a sample")).to_be_visible()
    page.go_back()
    assert page.url == "about:blank"


def test_two_tabs_keep_their_own_work(visit, inputs):
    first = visit(throttle=2)
    upload(first, "mine.csv", (inputs / "clean.csv").read_bytes())
    press(first, "Watch it train")
    first.get_by_role("heading", name="Train", exact=True).wait_for()
    go_to(first, "Clusters")
    name_box(first, 0).fill("Regulars")
    first.keyboard.press("Enter")
    first.get_by_role("radio", name="Traits").click()
    expect(first.locator(".st-key-traits:visible").get_by_text("0 · Regulars")).to_be_visible()
    go_to(first, "Data")

    second = visit(beside=first)
    second.get_by_text("Open another table", exact=True).click()
    second.locator(".st-key-open-echo button").click()
    columns = second.get_by_text("categorical · scored against")
    before = columns.inner_text()

    choose(first, "Role of plan", "Ignore")
    expect(first.get_by_text("chosen; guessed categorical")).to_be_visible()
    first.reload()
    expect(first.get_by_role("heading", name="mine.csv")).to_be_visible()
    go_to(first, "Clusters")
    expect(name_box(first, 0)).to_have_value("Regulars")
    go_to(second, "Train")
    expect(second.get_by_text("Press Train")).to_be_visible()
    go_to(second, "Data")
    expect(columns).to_have_text(before)
    expect_sound(second)


def test_two_dashboards_on_one_host_keep_their_own_lasting_cookies(visit, tmp_path):
    page = visit("/?sample=echo&steps=5")
    expect(page.get_by_text("Column roles")).to_be_visible()
    page.wait_for_function("document.cookie.includes('mai_visitor')")
    with dashboard(tmp_path / "log") as (address, _):
        other = page.context.new_page()
        other.goto(address)
        other.wait_for_function("document.cookie.split('mai_visitor').length == 3")
        other.close()
    page.reload()
    expect(page.get_by_text("Column roles")).to_be_visible()
    lasting = [cookie for cookie in page.context.cookies() if cookie["name"].startswith(("mai_visitor", "mai_table"))]
    assert len(lasting) == 4 and all(cookie["expires"] > 0 for cookie in lasting)
