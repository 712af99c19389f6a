import io

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from benchmarks.browser import choose, downloaded, go_to, open_tab, press, upload

AGREEMENT = np.array(["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"])


def survey_export():
    rng = np.random.default_rng(0)
    is_keen = np.arange(300) % 2
    items = {f"Q{at}": AGREEMENT[2 * (is_keen ^ at % 2) + rng.integers(3, size=300)] for at in range(1, 9)}
    return pd.DataFrame(
        {"finished": np.where(np.arange(300) < 20, "no", "yes")}
        | items
        | {
            "about: region": np.where(is_keen, "North", "South"),
            "about: years": rng.integers(18, 80, 300),
        }
    )


def enter(page, box, text):
    box.fill(text)
    page.keyboard.press("Enter")


def test_from_a_survey_through_bulk_roles_a_filter_and_a_weight_to_a_profile(visit):
    page, survey = visit(), survey_export()
    upload(page, "survey.csv", survey.to_csv(index=False).encode())
    expect(page.get_by_text("1 continuous · 8 ordered · 2 categorical")).to_be_visible()

    open_tab(page, "Change many columns")
    search = page.get_by_role("textbox", name="Name or question holds")
    enter(page, search, "about, finished")
    expect(page.get_by_text("3 columns selected")).to_be_visible()
    page.locator(".st-key-all-describe button").click()
    expect(page.get_by_text("3 described")).to_be_visible()
    enter(page, search, "Q1, Q2")
    expect(page.get_by_text("2 columns selected")).to_be_visible()
    enter(page, page.get_by_role("spinbutton", name="Their weight"), "3")
    press(page, "Set the weight")
    open_tab(page, "Column roles")
    expect(page.get_by_text("weight 3 ·")).to_have_count(2)

    open_tab(page, "Filter the rows")
    choose(page, "Keep rows where", "finished")
    choose(page, "Category", "yes")
    press(page, "Keep these rows")
    expect(page.get_by_text("280 of 300 rows")).to_be_visible()

    press(page, "Watch it train")
    expect(page.get_by_text("Their agreement").filter(visible=True)).to_be_visible()
    expect(page.get_by_text("Finished at step")).to_be_visible()
    go_to(page, "Clusters")
    expect(page.get_by_text("About: region: North †")).to_be_visible()
    expect(page.get_by_text("Agrees more with").first).to_be_visible()
    go_to(page, "Hand over")
    rows = pd.read_csv(io.BytesIO(downloaded(page, "CSV")))
    pd.testing.assert_frame_equal(rows[list(survey)], survey)
    assert rows["cluster"].isna().tolist() == (survey["finished"] == "no").tolist()
