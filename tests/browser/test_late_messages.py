"""Messages that arrive late must not blank the tab, repeat a click, or lose a click or what was typed."""

import pytest
from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg

from benchmarks.browser import choose, go_to, press


class Wire:
    """Listens to what a page sends, and can hold it or the answers back, or send a tick again."""

    def __init__(self, page):
        self.page, self.sent, self.errors = page, [], []
        self.held = self.held_answers = None
        page.on("pageerror", lambda error: self.errors.append(error))
        page.route_web_socket("**/stream", self.connect)

    def connect(self, browser_side):
        self.browser, self.server = browser_side, browser_side.connect_to_server()
        self.browser.on_message(self.pass_on)
        self.server.on_message(self.answer)

    def answer(self, frame):
        if self.held_answers is None:
            self.browser.send(frame)
        else:
            self.held_answers.append(frame)

    def pass_on(self, frame):
        self.sent.append(BackMsg.FromString(frame))
        if self.held is None:
            self.server.send(frame)
        elif not self.sent[-1].rerun_script.fragment_id:
            self.held.append(frame)

    def release(self):
        """In order and one by one, so that the server has answered each before it gets the next. Ticks are dropped."""
        while self.held:
            self.server.send(self.held.pop(0))
            self.page.wait_for_timeout(3000)
        self.held = None

    def next_tick(self):
        self.sent.clear()
        for _ in range(1200):
            self.page.wait_for_timeout(100)
            if ticks := [message for message in self.sent if message.rerun_script.fragment_id]:
                return ticks[-1]
        pytest.fail("no progress bar is ticking")

    def first_held(self):
        for _ in range(1200):
            if self.held:
                return BackMsg.FromString(self.held[0])
            self.page.wait_for_timeout(100)
        pytest.fail("the page sent nothing")

    def repeat(self, tick):
        for _ in range(50):
            self.server.send(tick.SerializeToString())
            self.page.wait_for_timeout(20)


@pytest.fixture
def wire(visit):
    return Wire(visit("about:blank"))


def test_a_tick_on_a_page_that_ended_early(wire):
    page = wire.page
    page.goto("/train?sample=echo&steps=100000")
    expect(page.locator(".st-key-curves:visible")).to_be_visible()
    of_train = wire.next_tick()
    go_to(page, "Hand over")
    late = wire.next_tick()
    late.rerun_script.fragment_id = of_train.rerun_script.fragment_id
    wire.repeat(late)
    assert not wire.errors and not page.locator(".st-key-curves:visible").count()
    go_to(page, "Train")
    press(page, "Stop")
    expect(page.get_by_text("Stopped at step")).to_be_visible()


def test_a_tick_after_a_button_has_led_to_another_page(wire):
    page = wire.page
    page.goto("/compare?sample=cmc&k=2")
    expect(page.get_by_role("button", name="Explain the clusters")).to_be_visible()
    late = wire.next_tick()
    press(page, "Explain the clusters")
    wire.repeat(late)
    expect(page.get_by_role("textbox", name="Name of cluster")).to_have_count(2)
    assert not wire.errors


def test_a_click_counts_once_though_a_tick_carries_it_too(wire):
    page = wire.page
    page.goto("/clusters?sample=penguins&steps=100000&k=2")

    def click_as_a_tick_is_due(button):
        """A busy browser sends the tick first, with the click in it."""
        expect(button).to_be_enabled()
        tick = wire.next_tick()
        wire.held = []
        button.click()
        tick.rerun_script.widget_states.CopyFrom(wire.first_held().rerun_script.widget_states)
        wire.held.insert(0, tick.SerializeToString())
        wire.release()

    click_as_a_tick_is_due(page.locator('section[data-column="island"]').get_by_role("button", name="Dream"))
    expect(page.get_by_role("textbox", name="Select rows where")).to_have_value("island = Dream")

    choose(page, "Clusters, k", "3")
    expect(page.locator(".mai-step")).to_have_text("Last step: changing k")
    click_as_a_tick_is_due(page.get_by_role("button", name="Undo"))
    expect(page.locator(".mai-step")).to_have_text("Undone: changing k")  # and not the step before it
    go_to(page, "Train")
    press(page, "Stop")
    expect(page.get_by_text("Stopped at step")).to_be_visible()


def test_a_name_typed_just_before_a_change_of_page_is_kept(wire):
    page = wire.page
    page.goto("/clusters?sample=echo&steps=20&k=2")
    name = page.get_by_role("textbox", name="Name of cluster 1")
    name.fill("Typed just now")
    wire.held = []
    page.get_by_test_id("stTopNavLink").filter(has_text="Data").click()
    page.wait_for_timeout(1000)
    wire.release()
    expect(page.get_by_text("Column roles")).to_be_visible()
    go_to(page, "Clusters")
    expect(name).to_have_value("Typed just now")


def test_a_section_can_be_opened_at_every_moment_of_a_redraw(wire):
    page = wire.page
    page.goto("/handover?sample=echo&steps=20&k=2")
    expect(page.get_by_role("button", name="Workbook")).to_be_enabled()
    section = page.get_by_text("New rows", exact=True)
    wire.held_answers = []
    page.get_by_text("Put individual rows in the report").click()
    for _ in range(2400):
        if wire.held_answers:
            wire.browser.send(wire.held_answers.pop(0))
        page.wait_for_timeout(50)
        assert not section.evaluate("label => !!label.closest('[aria-disabled=true], :disabled')")
        if page.get_by_text("The report will show whole rows").count():
            break
    else:
        pytest.fail("the page was never redrawn")
    section.click()
    while wire.held_answers:
        wire.browser.send(wire.held_answers.pop(0))
    wire.held_answers = None
    expect(page.get_by_text("Upload more rows")).to_be_visible()
