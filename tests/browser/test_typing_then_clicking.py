"""A user on a slow browser who types and clicks at once, and never presses Enter."""

import re

import pandas as pd
from playwright.sync_api import expect

from benchmarks.browser import choose, downloaded, go_to, open_tab, press, upload

TABLE = pd.DataFrame(
    {
        "age": range(20, 80),
        "spend": [(7 * row) % 50 + 0.5 for row in range(60)],
        "D_region": ["north", "south"] * 30,
        "D_gender": ["f", "f", "m"] * 20,
    }
).sample(frac=1, random_state=0)
CLICK_BOTH = """names => {
    const links = [...document.querySelectorAll('[data-testid="stTopNavLink"]')];
    names.forEach(name => links.find(link => link.innerText.includes(name)).click());
}"""


def with_table(visit):
    page = visit(throttle=3)
    upload(page, "people.csv", TABLE.assign(age=TABLE["age"] * 2).to_csv(index=False).encode())
    expect(page.get_by_text("2 continuous · 2 categorical")).to_be_visible()
    return page


def name_box(page):
    return page.get_by_role("textbox", name="Name of cluster 0", exact=True)


def test_buttons_act_on_what_was_just_typed(visit):
    page = with_table(visit)
    open_tab(page, "Change many columns")
    page.get_by_role("textbox", name="Name or question holds").fill("D_")
    page.locator(".st-key-all-describe button").click()
    expect(page.get_by_text("2 continuous · 2 described")).to_be_visible()
    press(page, "Undo")
    expect(page.get_by_text("2 continuous · 2 categorical")).to_be_visible()

    open_tab(page, "Filter the rows")
    choose(page, "Comparison", "<")
    value = page.get_by_role("textbox", name="Value", exact=True)
    value.fill("60")
    value.press("Enter")
    expect(page.get_by_text("holds for 10 rows")).to_be_visible()
    value.fill("100")
    press(page, "Keep these rows")
    expect(page.get_by_text("30 of 60 rows")).to_be_visible()


def test_a_role_control_is_named_for_its_column_and_keeps_the_focus(visit):
    page = with_table(visit)
    choose(page, "Role of spend", "Survey weight")
    expect(page.get_by_text("weighted by spend")).to_be_visible()
    expect(page.get_by_role("combobox", name="Role of spend")).to_be_focused()


def test_train_takes_a_setting_that_was_just_typed(visit):
    page = visit("/train?sample=echo&steps=20&size=16&k=2", throttle=3)
    expect(page.get_by_text("Finished at step 20")).to_be_visible()
    page.get_by_text("Advanced").click()
    page.get_by_role("spinbutton", name="Steps").fill("25")
    press(page, "Train")
    expect(page.get_by_text("Finished at step 25")).to_be_visible()


def test_of_two_quick_links_the_last_wins_and_the_name_stays(visit):
    page = visit("/clusters?sample=echo&steps=20&size=16&k=2", throttle=3)
    name_box(page).fill("Typed in haste")
    name_box(page).blur()
    page.evaluate(CLICK_BOTH, ["Steer", "Hand over"])
    expect(page.get_by_role("heading", name="Hand over", exact=True)).to_be_visible()
    assert b"Typed in haste" in downloaded(page, "CSV")
    expect(page.get_by_role("button", name="Save again")).to_be_hidden()  # its card leaves by itself


def test_a_link_in_the_overflow_menu_waits_for_the_name_too(visit):
    page = visit("/clusters?sample=echo&steps=20&size=16&k=2", throttle=3, size=(1280, 900))
    page.add_style_tag(content='[data-testid="stTopNavLink"] { min-width: 12rem; }')  # as a large font would
    name_box(page).fill("Typed in haste")
    page.get_by_text(re.compile(r"\d+ more")).first.click()
    page.get_by_test_id("stTopNavDropdownLink").filter(has_text="Tune").click()
    expect(page.get_by_role("heading", name="Tune", exact=True)).to_be_visible()
    go_to(page, "Clusters")
    expect(name_box(page)).to_have_value("Typed in haste")
