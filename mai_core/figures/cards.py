"""Clusters' cards and their parts as HTML, for the page, the report and notebooks."""

from collections.abc import Callable
from functools import partial

import numpy as np
from markupsafe import Markup

from mai_core.base.errors import count
from mai_core.base.templates import render
from mai_core.explain.profiles.cards import Card, Outcome, Trait
from mai_core.explain.wording import percent
from mai_core.figures.panels import NO_LETTERS, Letters, lettered_title
from mai_core.figures.style import colour

FULL_EFFECT = 1.75  # standard deviations; the most that a group's ranks can lie from everyone's
STYLE = render("figures/templates/cards.css")
LEGEND = "Each bar is the segment, and the upright mark is everyone. Figures leave missing values out."
UNUSED_MARK = "†"
UNUSED_LEGEND = f"{UNUSED_MARK} marks a column that was not used to form the groups."


def trait_words(trait: Trait) -> str:
    return trait.words if trait.is_used else f"{trait.words} {UNUSED_MARK}"


def trait_html(trait: Trait, tint: str, with_words: bool = True) -> Markup:
    """Write a trait as one short line, with a bar of the cluster against everyone."""
    # A share fills the track from its left. An amount runs from everyone's, in the middle, to either side.
    if trait.shares:
        start = 0.0
        end, everyone = trait.shares
    else:
        everyone = 0.5
        start, end = sorted([everyone, everyone + float(np.clip(trait.effect / FULL_EFFECT, -1, 1)) / 2])
    return render(
        "figures/templates/trait.html",
        trait=trait,
        words=trait_words(trait) if with_words else "",
        tint=tint,
        start=start,
        end=end,
        everyone=None if np.isnan(everyone) else everyone,
    )


def outcome_html(outcome: Outcome) -> Markup:
    return render("figures/templates/outcome.html", outcome=outcome)


def _rows(number: int) -> str:
    return count(number, "row")


def cards_html(
    cards: list[Card],
    names: dict[int, str],
    is_weighted: bool,
    letters: Letters = NO_LETTERS,
    size_text: Callable[[int], str] = _rows,
) -> Markup:
    """Write a grid of cards, with their style and a footnote."""
    has_unused = any(not trait.is_used for card in cards for trait in card.traits)
    return render(
        "figures/templates/cards.html",
        cards=cards,
        is_weighted=is_weighted,
        footnote=f"{LEGEND} {UNUSED_LEGEND}" if has_unused else LEGEND,
        title_of=partial(lettered_title, names=names, letters=letters),
        colour=colour,
        size_text=size_text,
        percent=percent,
        trait_html=trait_html,
    )
