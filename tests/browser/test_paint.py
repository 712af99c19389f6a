"""Painting a table by mouse and by finger, and opening it."""

import numpy as np
from playwright.sync_api import expect

from benchmarks.browser import go_to
from mai_core.data.toys.painting import MAX_POINTS
from tests.browser.conftest import PATIENCE
from tests.browser.gestures import drag, pixels, wait_for_map


def open_easel(page):
    page.get_by_text("Paint your own").click()
    easel = page.locator(".easel")
    expect(easel).to_be_visible()
    easel.hover()  # which waits for the expander to come to rest
    return easel


def press(page, name):
    page.locator(".studio").get_by_role("button", name=name, exact=True).click()


def painted(easel, brush):
    """Return a brush's dots, in thousandths of the side from the top left corner."""
    easel.evaluate("() => new Promise(requestAnimationFrame)")
    path = easel.locator("path").nth(brush).get_attribute("d")
    return np.array([dot.removesuffix("h0").split(",") for dot in path.split("M")[1:]], dtype=int).reshape(-1, 2)


def test_a_painting_opens_as_a_table_and_is_still_there_afterwards(visit):
    page = visit("/data")
    easel = open_easel(page)
    expect(page.get_by_role("button", name="Open as a table")).to_be_disabled()
    drag(page, easel, [(0.1, 0.2), (0.4, 0.2)])
    press(page, "Brush B")
    drag(page, easel, [(0.6, 0.8), (0.9, 0.8)])
    first, second = painted(easel, 0), painted(easel, 1)
    assert abs(np.median(first[:, 1]) - 200) < 60 and abs(np.median(second[:, 1]) - 800) < 60

    press(page, "Open as a table")
    expect(page.get_by_text("The raw columns")).to_be_visible()
    raw = wait_for_map(page, panel=1).evaluate("area => [...area.plot.look.positions]")
    np.testing.assert_allclose(np.reshape(raw, (-1, 2)), np.vstack([first, second]) * [0.1, -0.1] + [0, 100], atol=1e-3)

    go_to(page, "Data")
    page.reload()  # so that the painting can only come from the table
    page.get_by_text("Open another table").click()
    easel = open_easel(page)
    np.testing.assert_array_equal(painted(easel, 1), second)


def test_a_stroke_an_erasure_and_a_clearing_are_each_undone(visit):
    page = visit("/data")
    easel = open_easel(page)
    drag(page, easel, [(0.3, 0.3), (0.01, 0.3), (0.01, 0.7)])
    stroke = painted(easel, 0)
    assert stroke.min() >= 0 and stroke.max() <= 1000  # though some of the spray fell beyond the edge
    press(page, "Eraser")
    drag(page, easel, [(0.3, 0.3), (0.03, 0.3)])
    erased = painted(easel, 0)
    assert 0 < len(erased) < len(stroke)
    press(page, "Clear")
    for state in (stroke[:0], erased, stroke):
        np.testing.assert_array_equal(painted(easel, 0), state)
        press(page, "Undo stroke")
    assert not len(painted(easel, 0))


def test_a_finger_paints_and_stops_at_what_a_link_can_carry(browser, server):
    with browser.new_page(viewport={"width": 390, "height": 800}, has_touch=True, reduced_motion="reduce") as page:
        page.set_default_timeout(PATIENCE)
        page.goto(f"{server}/data")
        easel = open_easel(page)
        start, *others = pixels(easel, [(0.5, 0.1), (0.5, 0.9)] * 13)
        screen = page.context.new_cdp_session(page)
        for kind, (x, y) in [("touchStart", start), *(("touchMove", place) for place in others)]:
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
            easel.evaluate("() => new Promise(requestAnimationFrame)")  # or the browser would merge the moves
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        assert len(painted(easel, 0)) == MAX_POINTS
        expect(page.get_by_text("the most that a link can carry")).to_be_visible()
