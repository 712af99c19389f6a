"""The routes, links and downloads of commit 9b93c12. These tests stay as they are."""

import io
from pathlib import Path

import pandas as pd
from playwright.sync_api import expect

from benchmarks.browser import go_to, press, upload

WHOLE = Path(__file__).parent.parent / "release" / "saved" / "v1-whole.mai"


def test_every_route_opens_its_page(visit):
    page = visit()
    for route in ("data", "train", "compare", "clusters", "tune", "learn"):
        page.goto(f"/{route}")
        expect(page.get_by_role("heading", name=route.capitalize(), exact=True)).to_be_visible()


def test_a_link_takes_every_setting(visit):
    query = "sample=echo&tau=0.3&lam=0.2&size=8&metric=4&recipe=paper&steps=5&batch=16&rate=0.05&seed=3&k=2"
    page = visit(f"/train?{query}")
    expect(page.get_by_text("Finished at step 5")).to_be_visible()
    press(page, "Share")
    expect(page.get_by_text(f"/train?{query}")).to_be_visible()


def test_a_version_1_project_opens_with_its_names_and_gives_its_rows(visit):
    page = visit()
    upload(page, WHOLE.name, WHOLE.read_bytes())
    press(page, "See the clusters")
    expect(page.get_by_role("textbox", name="Name of cluster 0")).to_have_value("<i>first</i>")
    go_to(page, "Hand over")
    with page.expect_download() as download:
        press(page, "CSV")
    rows = pd.read_csv(io.BytesIO(download.value.path().read_bytes()))
    assert list(rows)[-4:] == ["cluster", "cluster_name", "map_x", "map_y"]
    assert (len(rows), set(rows["cluster_name"][rows["cluster"] == 0])) == (60, {"<i>first</i>"})
