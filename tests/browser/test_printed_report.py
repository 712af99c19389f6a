"""On paper, no text of the report overlaps another, leaves its box or is cut short, and no table loses a column."""

import numpy as np
import pandas as pd
import pytest

import mai_core
from mai_core.result.files import report_file

A4_WIDTH = 688  # pixels inside the margins; Letter is wider
QUESTION = "How likely are you, all things considered, to recommend this service to a friend or a colleague this year?"
ONE_WORD = "Organisationseinheitszugehörigkeitsbezeichnungsverwaltungsnummer"
# Each line of text is measured by itself, against the other lines and against the boxes that should hold it.
FAULTS = """() => {
  const faults = [], lines = [];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode, text = node.data.trim(), parent = node.parentElement;
    if (!text || parent.closest("script, style, #js-plotly-tester")) continue;
    if (text.includes("…")) faults.push(`cut short: ${text}`);
    const range = document.createRange();
    range.selectNode(node);
    for (const box of range.getClientRects()) {
      if (box.width < 1) continue;
      lines.push({text, box});
      for (const holder of [parent.closest("td, th, .card, svg"), document.documentElement]) {
        const outer = holder?.getBoundingClientRect();
        if (outer && (box.left < outer.left - 1 || box.right > outer.right + 1 || box.bottom > outer.bottom + 2))
          faults.push(`outside its ${holder.tagName}: ${text}`);
      }
    }
  }
  lines.sort((a, b) => a.box.top - b.box.top);
  lines.forEach(({text, box}, at) => {
    for (let next = at + 1; next < lines.length && lines[next].box.top < box.bottom - box.height / 4; next++) {
      const other = lines[next].box;
      if (Math.min(box.right, other.right) - Math.max(box.left, other.left) > 1)
        faults.push(`overlap: ${text} | ${lines[next].text}`);
    }
  });
  for (const element of document.querySelectorAll("div, table"))
    if (getComputedStyle(element).overflowX == "auto" && element.scrollWidth > element.clientWidth + 1)
      faults.push(`scrolls: ${element.innerText.slice(0, 40)}`);
  for (const bar of document.querySelectorAll(".legend .scrollbar"))
    if (bar.getBoundingClientRect().height) faults.push("the legend scrolls");
  return faults;
}"""


def report(k, with_rows):
    rng = np.random.default_rng(0)
    group = np.arange(600) % k
    frame = pd.DataFrame({f"measure {at}": rng.normal(group * (at + 2) % k, 0.8).round(2) for at in range(8)})
    frame[QUESTION] = (1_000_000 * rng.normal(5 + group, 0.5)).round()
    frame[ONE_WORD] = np.where(group % 2, "Telecommunications_infrastructure_maintenance", "Sales")
    frame["left"] = rng.choice(["yes", "no"], 600)
    names = {at: f"Wholehearted MEMBERS who come back week after week, WITH family, number {at}" for at in range(k)}
    options = {"algorithm": "ward", "outcome": "left", "report_title": f"{ONE_WORD} {QUESTION}"}
    result = mai_core.cluster(frame, k, method="famd", name=names, **options)
    return report_file(result._stages, with_rows=with_rows).decode()


@pytest.fixture
def paper(browser):
    page = browser.new_page(viewport={"width": A4_WIDTH, "height": 1_000})
    yield page
    page.close()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("k", "with_rows"), [(3, True), (5, False), (14, False)])
def test_nothing_overlaps_or_is_cut_in_print(paper, k, with_rows):
    paper.set_content(report(k, with_rows))
    paper.locator(".annotation").first.wait_for()
    paper.emulate_media(media="print")
    assert paper.evaluate(FAULTS) == []
    assert paper.locator(".legendtext").count() == k
    for table in (".mai-profile", ".table-one"):
        heads = paper.locator(f"{table} thead th").all_inner_texts()
        assert sum("Wholehearted" in head for head in heads) == k


def test_the_measure_finds_each_kind_of_fault(paper):
    paper.set_content(
        '<p style="margin:0">one</p><p style="margin:-1.1em 0 0">two</p><p>thr…</p>'
        f'<div style="overflow-x:auto"><table><tr><td>{ONE_WORD * 3}</table></div>'
    )
    kinds = {fault.partition(":")[0] for fault in paper.evaluate(FAULTS)}
    assert kinds == {"overlap", "cut short", "scrolls", "outside its HTML"}
