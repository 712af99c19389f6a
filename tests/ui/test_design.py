"""Rules that hold for all of the dashboard's code."""

import ast
from pathlib import Path

import grimp

from mai_core.ui.common.remembered import Remembered

ROOT = Path(__file__).parents[2]


def imported_modules(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_streamlits_private_parts_stand_in_one_file():
    sources = [ROOT / "app.py", *(ROOT / "pages").glob("*.py"), *(ROOT / "mai_core").rglob("*.py")]
    importers = {
        path.relative_to(ROOT).as_posix()
        for path in sources
        for module in imported_modules(path)
        if module.startswith("streamlit.") and module != "streamlit.web.cli"  # which is the `streamlit` command
    }
    assert importers == {"mai_core/ui/internals.py"}


def test_the_dashboards_folders_import_each_other_in_no_circle():
    graph = grimp.build_graph("mai_core", cache_dir=None)
    assert graph.nominate_cycle_breakers("mai_core.ui") == set()


def test_view_state_is_kept_for_each_table_and_goes_with_a_reset(visitor):
    row, other = Remembered(1), Remembered(1)
    first = visitor.tab.open_sample("penguins")
    row.of(first).set(7)
    second = visitor.tab.open_sample("echo")
    assert (row.of(first).value, other.of(first).value, row.of(second).value) == (7, 1, 1)
    first.reset_view()
    assert row.of(first).value == 1


def test_drawing_a_page_changes_no_view_state(penguins):
    penguins.ws.set_grouping(k=3)
    for page in ("data", "train", "tune", "learn"):
        penguins.open(page)
    assert penguins.ws.view.remembered == {}
