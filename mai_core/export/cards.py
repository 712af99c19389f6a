"""The segments' cards as HTML, for the report and for notebooks."""

from html import escape

from mai_core.base.errors import count
from mai_core.data.dataset import Dataset
from mai_core.explain.profiles.cards import Card
from mai_core.explain.wording import percent
from mai_core.figures.cards import LEGEND, STYLE, UNUSED_LEGEND, outcome_html, trait_html
from mai_core.figures.style import colour
from mai_core.pipeline.names import cluster_title


def cards_html(dataset: Dataset, cards: list[Card], names: dict[int, str]) -> str:
    """A grid of cards, with their style and a footnote."""
    sections = "".join(_card(dataset, card, names) for card in cards)
    has_unused = any(not trait.is_used for card in cards for trait in card.traits)
    footnote = f"{LEGEND} {UNUSED_LEGEND}" if has_unused else LEGEND
    return f'<style>{STYLE}</style><div class="cards">{sections}</div><p class="quiet">{footnote}</p>'


def _card(dataset: Dataset, card: Card, names: dict[int, str]) -> str:
    profile = card.profile
    tint = colour(profile.cluster)
    weighted = "" if dataset.row_weights is None else " weighted"
    size = f"<b>{escape(percent(profile.share))}</b>{weighted} · {count(profile.size, 'row')}"
    heading = f"<h3>{escape(cluster_title(profile.cluster, names))}</h3><p>{size}</p>"
    traits = "".join(trait_html(trait, tint) for trait in card.traits) or f"<p>{escape(card.otherwise)}</p>"
    outcome = outcome_html(card.outcome) if card.outcome else ""
    return f'<section class="card" style="border-color:{tint}">{heading}{traits}{outcome}</section>'
