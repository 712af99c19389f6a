"""A paper's first table and its methods paragraph, as HTML that keeps its form when pasted into a word processor."""

from markupsafe import Markup

from mai_core.base.templates import render
from mai_core.export.methods import methods_text
from mai_core.export.references import references_in
from mai_core.export.shareable import Shareable
from mai_core.export.table_one import TableOne
from mai_core.export.wording import table_one_caption
from mai_core.figures.panels import NO_LETTERS, Letters, lettered_title, panels


def paper_html(view: Shareable, table: TableOne, letters: Letters = NO_LETTERS) -> Markup:
    """Write the view's table, in as many parts as it takes to fit a page, and then the paragraph and references."""
    heads = table.heads
    if letters:
        heads = [heads[0], *(lettered_title(cluster, view.names, letters) for cluster in table.clusters)]
    paragraph = methods_text(view, table)
    return render(
        "export/templates/table_one.html",
        table=table,
        caption=table_one_caption(view),
        heads=heads,
        panels=[[1 + at for at in shown] for shown in panels(len(table.clusters))],
        has_parts=not all(each.is_used for each in table.characteristics),
        paragraph=paragraph,
        references=references_in(paragraph),
    )
