from playwright.sync_api import expect

from benchmarks.browser import go_to, press
from tests.browser.gestures import wait_for_map

LOWEST = """() => Math.max(...[...document.querySelectorAll('.js-plotly-plot, .stBidiComponentIsolated, button, input')]
    .map(element => element.getBoundingClientRect().bottom))"""
PICTURES = ["plain-row", "encodings", "coupled-matrix", "triplet-Coupled", "train-map", "sizes", "recipes", "limits"]


def test_each_lesson_fits_a_projector(visit):
    page = visit("/learn?sample=penguins&steps=30", size=(1280, 800))
    for picture in PICTURES:
        if picture != PICTURES[0]:
            press(page, "Next")
        page.locator(f".st-key-{picture}").locator(".main-svg, .plot").first.wait_for()
        page.wait_for_function(f"({LOWEST})() <= innerHeight")
        assert page.get_by_test_id("stMain").evaluate("main => main.scrollTop") == 0


def test_on_a_tablet_every_role_is_in_sight_and_maps_stack(visit):
    page = visit("/?sample=penguins&steps=20&k=3", size=(768, 1024))
    for control in (page.get_by_role("combobox", name="Role of island"), page.get_by_role("radio", name="Notes")):
        expect(control).to_be_in_viewport(ratio=1)
    go_to(page, "Learn")
    go_to(page, "Train")
    upper, lower = (wait_for_map(page, "train map", panel).bounding_box() for panel in (0, 1))
    assert lower["y"] > upper["y"] + upper["height"] and lower["width"] > 0.8 * 768
