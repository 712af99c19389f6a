"""The manual's links lead somewhere, and its reference is the program's own."""

import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = sorted(
    [
        *ROOT.glob("*.md"),
        *(page for folder in ("docs", "mai_core", "benchmarks") for page in (ROOT / folder).rglob("*.md")),
    ]
)


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    for link in re.findall(r"\]\((?!http)([^)\s]*)\)", page.read_text(encoding="utf-8")):
        file, _, anchor = link.partition("#")
        yield link, (page.parent / file).resolve() if file else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_to_a_file_and_a_heading(page):
    broken = [
        link
        for link, target, anchor in links(page)
        if not link or not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_every_page_and_picture_is_linked_from_another_page():
    linked = {target for page in PAGES for _, target, _ in links(page) if target != page}
    assert {*PAGES, *(ROOT / "docs" / "images").iterdir()} - linked <= {ROOT / "README.md"}


def test_the_reference_for_options_is_current():
    writer = runpy.run_path(str(ROOT / "docs" / "write_options.py"))
    assert writer["PAGE"].read_text(encoding="utf-8") == writer["page"](), "Run python docs/write_options.py"
