"""From an upload to its clusters, on a laptop's screen."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from benchmarks.browser import ROOT, press, upload

LAPTOP = 1280, 800


def expect_first_screen(page, column):
    controls = [page.get_by_role("radio", name=name) for name in ("Filter the rows", "Join another table")]
    controls += [page.get_by_role("button", name="Cluster it"), page.get_by_role("combobox", name=f"Role of {column}")]
    for control in controls:
        expect(control).to_be_in_viewport(ratio=1)


def test_an_upload_is_two_clicks_from_its_clusters_and_is_asked_about_once(visit):
    rng = np.random.default_rng(0)
    is_ill = np.arange(120) % 2
    table = pd.DataFrame(
        {
            "age": rng.integers(30, 50, 120) + 30 * is_ill,
            "ward": np.where(is_ill, "north", "south"),
            "status": np.where(rng.random(120) < 0.2 + 0.5 * is_ill, "dead", "alive"),
            "weight": rng.uniform(0.4, 3, 120).round(3),
        }
    )
    page = visit(size=LAPTOP)
    upload(page, "clinic.csv", table.to_csv(index=False).encode())
    page.get_by_text("Column roles").wait_for()
    expect(page.get_by_text("Or start with a sample")).to_have_count(0)
    expect_first_screen(page, "weight")
    page.get_by_role("button", name="Cluster it").click()
    press(page, "Yes, go on")
    card = page.locator(".st-key-card-0")
    expect(card).to_contain_text("weighted")
    page.reload()
    expect(card).to_contain_text("Status")


def test_the_roles_of_a_log_start_on_the_first_screen_before_and_after_its_roll_up(visit):
    page = visit(size=LAPTOP)
    upload(page, "log.csv", (ROOT / "sample_data" / "online_retail.csv").read_bytes())
    page.get_by_text("Column roles").wait_for()
    expect(page.get_by_text("Or start with a sample")).to_have_count(0)
    expect_first_screen(page, "Quantity")
    page.get_by_role("button", name="One row for each").click()
    press(page, "Use these rows")
    expect_first_screen(page, "days since last seen")
