"""A decision tree as an outline, one line a node, which stays readable at any depth and on paper."""

from collections.abc import Callable
from functools import partial

from markupsafe import Markup

from mai_core.base.templates import render
from mai_core.explain.rules.tree import Node, Tree
from mai_core.explain.wording import percent, share_text
from mai_core.figures.panels import NO_LETTERS, Letters, lettered_title
from mai_core.figures.style import colour


def tree_html(
    tree: Tree, names: dict[int, str], show_counts: Callable[[Node], bool], letters: Letters = NO_LETTERS
) -> Markup:
    """Write the tree as nested lists with their own style, in which every question is whole and wraps.

    A leaf gives its share of the rows, and how often it is right, only where `show_counts` is true of it.
    """

    def figures(leaf: Node) -> str:
        if not show_counts(leaf):
            return ""
        return f" · {share_text(tree.share(leaf))} of the rows, and right for {percent(leaf.right / leaf.rows)} of them"

    return render(
        "figures/templates/tree.html",
        root=tree.root,
        figures=figures,
        colour=colour,
        title_of=partial(lettered_title, names=names, letters=letters),
    )
