from playwright.sync_api import expect

from tests.browser.gestures import click_point, wait_for_map

SCREEN = 1280, 800


def bottom(locator):
    box = locator.bounding_box()
    return box["y"] + box["height"]


def test_a_few_clicks_on_one_screen_say_which_rows_differ_and_why(visit):
    page = visit("/compare?sample=crx", size=SCREEN)
    page.get_by_role("radio", name="Two methods").click()
    side = page.locator(".st-key-where")

    side.get_by_role("button", name="plain encoding keeps together are split by MAI-F, by A9").click()
    expect(side.locator(".mai-parts")).to_contain_text("A9: yes")

    # The table is a canvas, which takes no click until it has been drawn.
    for _ in range(20):
        side.get_by_test_id("stDataFrame").first.click(position={"x": 400, "y": 50}, delay=100)
        page.wait_for_timeout(500)
        if side.get_by_text("rows are in").count():
            break
    expect(side).to_contain_text("What sets them apart")
    expect(side).to_contain_text("under plain encoding")

    click_point(page, row=5)
    expect(side.locator(".mai-neighbours").get_by_text("Row ")).to_have_count(20)
    assert bottom(side) <= SCREEN[1]
    assert bottom(wait_for_map(page)) <= SCREEN[1]
