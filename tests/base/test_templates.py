"""Users' text is escaped by the templates, and by nothing written by hand."""

import ast
import re
from pathlib import Path

import pytest
from jinja2 import UndefinedError

from mai_core.base.templates import fragment, render

ROOT = Path(__file__).parents[2]
PLOTLY_LITERAL = ROOT / "mai_core/figures/style.py"
# Plotly's own few tags, such as <b> and <br>, are not among these.
TAG = re.compile(r"<(div|span|p|h[1-6]|ul|li|table|tr|td|th|section|figure|style|script|svg|form|input|small)[ >]")
SOURCES = {*ROOT.glob("mai_core/**/*.py"), *ROOT.glob("pages/*.py"), ROOT / "app.py"}


def html_by_hand(source):
    """Return the lines that escape HTML, or put a value into it with an f-string."""
    lines = []
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.ImportFrom(module="html" | "markupsafe") if any(each.name == "escape" for each in node.names):
                lines.append(node.lineno)
            case ast.Attribute(value=ast.Name("html" | "markupsafe"), attr="escape"):
                lines.append(node.lineno)
            case ast.JoinedStr() if TAG.search(ast.unparse(node)):
                lines.append(node.lineno)
    return lines


@pytest.mark.parametrize("source", ["from html import escape", "html.escape(name)", "f'<td>{name}'"])
def test_html_by_hand_is_recognised(source):
    assert html_by_hand(source) == [1]


def test_no_source_file_builds_html_by_hand():
    found = {path: html_by_hand(path.read_text(encoding="utf-8")) for path in SOURCES}
    assert len(found.pop(PLOTLY_LITERAL)) == 1
    assert {str(path.relative_to(ROOT)): lines for path, lines in found.items() if lines} == {}


def test_values_are_escaped_once_in_text_and_in_attributes():
    inner = fragment('<b title="{{ name }}">{{ name }}</b>', name='"><i>')
    assert fragment("<p>{{ inner }}</p>", inner=inner) == '<p><b title="&#34;&gt;&lt;i&gt;">&#34;&gt;&lt;i&gt;</b></p>'


def test_a_forgotten_value_is_an_error():
    with pytest.raises(UndefinedError):
        render("figures/templates/outcome.html")
