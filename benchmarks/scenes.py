"""What each of the manual's pictures shows: a link, and the steps of the guide that lead on from there."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from playwright.sync_api import Page

from benchmarks.browser import choose, go_to, open_tab, press

PROGRESS = re.compile(r"… \d+%")
SETTLING = 3_000  # milliseconds
REFINING = 30_000  # milliseconds, for maps of every row, whose work shows no progress
CENSUS_ROLES = {
    "age": "Describe",
    "race": "Describe",
    "sex": "Describe",
    "income": "Outcome",
    "fnlwgt": "Survey weight",
}
CENSUS_NAMES = [
    "Married, less schooling",
    "Living alone",
    "Living with parents",
    "Married graduates",
    "Single with family",
]
PENGUIN_EXAMPLES = {"Adelie": "1-3, 5, 6", "Gentoo": "153-157", "Chinstrap": "277-281"}  # row numbers


@dataclass(frozen=True)
class Scene:
    link: str
    words: str  # which show once the page is whole
    steps: Callable[[Page], None] = lambda page: None


def settle(page: Page, words: str) -> None:
    """Wait until the words show and all work has ended."""
    page.get_by_text(words).locator("visible=true").first.wait_for()
    page.wait_for_timeout(SETTLING)
    page.get_by_text(PROGRESS).first.wait_for(state="hidden")
    page.wait_for_timeout(SETTLING)


def _type(page: Page, label: str, text: str) -> None:
    box = page.get_by_role("textbox", name=label)
    box.fill(text)
    box.press("Enter")
    page.wait_for_timeout(SETTLING / 3)


def _name_clusters(page: Page, names: list[str]) -> None:
    settle(page, "Closer look")
    for cluster, name in enumerate(names):
        _type(page, f"Name of cluster {cluster}", name)
    page.get_by_role("textbox", name="Name of cluster 0").click()  # which scrolls the cards back
    page.get_by_role("heading", name="Clusters", exact=True).click()


def _choose_ward(page: Page) -> None:
    settle(page, "Closer look")
    page.get_by_role("button", name="Method: MAI-F").click()
    choose(page, "Algorithm", "Ward")
    page.get_by_role("heading", name="Clusters", exact=True).click()  # which closes the popover


def _mark_a_disagreement(page: Page) -> None:
    page.get_by_role("radio", name="Two methods").click()
    settle(page, "keeps together")
    page.get_by_text("seeds have run").wait_for(state="hidden")
    page.wait_for_timeout(REFINING)
    page.get_by_role("button", name="keeps together").first.click()


def _teach_the_species(page: Page) -> None:
    for name, rows in PENGUIN_EXAMPLES.items():
        _type(page, "Row numbers", rows)
        _type(page, "New group", name)
        press(page, "Add the group")
        settle(page, f"rows in “{name}”")


def _segment_the_census(page: Page) -> None:
    page.locator(".st-key-open-income button").click()
    press(page, "It is right")
    for column, role in CENSUS_ROLES.items():
        choose(page, f"Role of {column}", role)
        page.get_by_text("Last step: ").filter(has_text=column).wait_for()
    press(page, "Cluster it")
    _name_clusters(page, CENSUS_NAMES)


def _census_for_a_paper(page: Page) -> None:
    _segment_the_census(page)
    go_to(page, "Hand over")
    open_tab(page, "Table 1 for a paper")


def _see_who_moved(page: Page) -> None:
    page.locator(".st-key-open-online_retail button").click()
    press(page, "One row for each CustomerID")
    page.get_by_role("spinbutton", name="year").first.click()
    page.keyboard.type("20110605")
    page.get_by_role("heading", name="Data", exact=True).click()  # which closes the calendar
    settle(page, "154")
    press(page, "Use these rows")
    settle(page, "Column roles")
    press(page, "Cluster it")
    _name_clusters(page, ["New", "Established", "Lapsed"])
    go_to(page, "Hand over")
    open_tab(page, "New rows")
    page.get_by_role("radio", name="Who moved within this log").click()


SCENES = {
    "train": Scene("train?sample=penguins", "Finished at step"),
    "compare": Scene("compare?sample=crx", "leads by AMI"),
    "two-methods": Scene("compare?sample=income", "Unmark", _mark_a_disagreement),
    "clusters": Scene("clusters?sample=penguins", "Closer look"),
    "dendrogram": Scene("clusters?sample=penguins", "Clusters, if cut here", _choose_ward),
    "census": Scene("", "Closer look", _segment_the_census),
    "steer": Scene("steer?sample=penguins", "Which columns now count", _teach_the_species),
    "table-one": Scene("", "Married graduates", _census_for_a_paper),
    "typing-tool": Scene("handover?sample=vote&k=4", "Scoring workbook", lambda page: open_tab(page, "Typing tool")),
    "moves": Scene("", "stayed in", _see_who_moved),
    "learn": Scene("learn?toy=two-groupings&step=5", "Map at step 180"),
    "dial": Scene("train?toy=two-groupings&present=1", "Map at step 180"),
}
