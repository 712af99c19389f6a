"""A decision tree as an outline, one line a node, which stays readable at any depth and on paper."""

from collections.abc import Callable
from html import escape

from mai_core.explain.rules.tree import Node, Tree
from mai_core.explain.wording import percent, share_text
from mai_core.figures.style import colour
from mai_core.pipeline.names import cluster_title

# Only a single line is kept on one page, so that a long branch can run over several.
STYLE = """
.mai-tree { font-size: 0.9rem; line-height: 1.4; overflow-wrap: anywhere; }
.mai-tree ul { list-style: none; margin: 0 0 0 0.3rem; padding: 0; }
.mai-tree li { margin: 0; padding: 0 0 0 1rem; font-size: inherit; border-left: 1px solid rgba(140, 150, 163, 0.6); }
.mai-tree p { margin: 0; padding: 0.15rem 0; font-size: inherit; break-inside: avoid; }
.mai-tree .question { break-after: avoid; }
.mai-tree .dot { display: inline-block; margin-right: 0.35rem; border: 0.35rem solid; border-radius: 50%; }
"""


def tree_html(tree: Tree, names: dict[int, str], show_counts: Callable[[Node], bool]) -> str:
    """Write the tree as nested lists with their own style, in which every question is whole and wraps.

    A leaf gives its share of the rows, and how often it is right, only where `show_counts` is true of it.
    """

    def outline(node: Node, answer: str) -> str:
        if not node.branch:
            figures = _figures(tree, node) if show_counts(node) else ""
            return f"<p>{answer}{_leaf_html(node, names)}{escape(figures)}</p>"
        question, yes, no = node.branch
        answers = f"<li>{outline(yes, '<b>Yes:</b> ')}</li><li>{outline(no, '<b>No:</b> ')}</li>"
        return f'<p class="question">{answer}{escape(question.text)}?</p><ul>{answers}</ul>'

    return f'<style>{STYLE}</style><div class="mai-tree">{outline(tree.root, "")}</div>'


def _leaf_html(leaf: Node, names: dict[int, str]) -> str:
    # The dot is all border, since printers leave backgrounds out.
    dot = f'<span class="dot" style="border-color:{colour(leaf.cluster)}"></span>'
    return f"{dot}<b>{escape(cluster_title(leaf.cluster, names))}</b>"


def _figures(tree: Tree, leaf: Node) -> str:
    return f" · {share_text(tree.share(leaf))} of the rows, and right for {percent(leaf.right / leaf.rows)} of them"
