"""An answer as Jupyter shows it. It needs no script, so it also shows in a saved or exported notebook."""

from mai_core.base.templates import render
from mai_core.explain.profiles.cards import cards_of
from mai_core.figures.cards import cards_html
from mai_core.figures.svg import map_svg
from mai_core.pipeline.names import cluster_title
from mai_core.result.answer import Answer
from mai_core.result.notes import cluster_warnings
from mai_core.result.summary import headline, verdict_reasons

MAX_CARDS = 12


def notebook_html(answer: Answer) -> str:
    """Show the verdict, the cards and the map. A model alone shows what it has of those."""
    has_rows = answer.segmentation.dataset is not None
    if has_rows:
        answer.verdict()
    html = render(
        "result/templates/notebook.html",
        headline=headline(answer),
        verdict=answer.segmentation.verdict,
        reasons=verdict_reasons(answer),
        titles=[cluster_title(cluster, answer.names) for cluster in answer.segmentation.partition.clusters],
        details=_cards_and_map(answer) if has_rows else None,
    )
    return str(html)


def _cards_and_map(answer: Answer) -> dict[str, object]:
    dataset = answer.dataset
    cards = cards_of(answer.profiles())
    return {
        "warnings": cluster_warnings(answer),
        "cards": cards_html(cards[:MAX_CARDS], answer.names, is_weighted=dataset.row_weights is not None),
        "more_cards": len(cards[MAX_CARDS:]),
        "map": map_svg(answer.map().positions, answer.segmentation.labels[dataset.map_rows], answer.names),
        "faithfulness": answer.map().faithfulness,
    }
