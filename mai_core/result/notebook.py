"""An answer as Jupyter shows it. It needs no script, so it also shows in a saved or exported notebook."""

from html import escape
from pathlib import Path

from mai_core.explain.profiles.cards import cards_of
from mai_core.export.cards import cards_html
from mai_core.figures.svg import map_svg
from mai_core.pipeline.names import cluster_title
from mai_core.result.answer import Answer
from mai_core.result.notes import cluster_warnings
from mai_core.result.summary import headline, verdict_reasons

MAX_CARDS = 12


def notebook_html(answer: Answer) -> str:
    """The verdict, the cards and the map. A model alone shows what it has of those."""
    style = Path(__file__).with_name("notebook.css").read_text(encoding="utf-8")
    has_rows = answer.segmentation.dataset is not None
    if has_rows:
        answer.verdict()
    body = _cards_and_map(answer) if has_rows else _names(answer)
    title = f'<p class="lead">{escape(headline(answer))}</p>'
    return f'<div class="mai-result"><style>{style}</style>{title}{_verdict(answer)}{body}</div>'


def _verdict(answer: Answer) -> str:
    verdict = answer.segmentation.verdict
    if verdict is None:
        return ""
    reasons = escape(" ".join(verdict_reasons(answer)))
    return f'<p class="verdict {escape(verdict.word)}"><b>{verdict.headline}.</b> {reasons}</p>'


def _names(answer: Answer) -> str:
    titles = (cluster_title(cluster, answer.names) for cluster in answer.segmentation.partition.clusters)
    return "<ul>" + "".join(f"<li>{escape(title)}</li>" for title in titles) + "</ul>"


def _cards_and_map(answer: Answer) -> str:
    segmentation = answer.segmentation
    profiles = answer.profiles().clusters
    warnings = "".join(f'<p class="verdict weak">{escape(warning)}</p>' for warning in cluster_warnings(answer))
    cards = cards_html(answer.dataset, cards_of(answer.profiles())[:MAX_CARDS], answer.names)
    if len(profiles) > MAX_CARDS:
        cards += f'<p class="quiet">And {len(profiles) - MAX_CARDS} more, which summary() lists.</p>'
    picture = map_svg(answer.map().positions, segmentation.labels[answer.dataset.map_rows], answer.names)
    words = f"Like rows lie close together ({answer.map().faithfulness}). plot() gives a map to explore."
    caption = f'<figcaption class="quiet">{words}</figcaption>'
    return f"{warnings}{cards}<figure>{picture}{caption}</figure>"
