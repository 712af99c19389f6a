"""The Clusters page's cards."""

from functools import partial

import streamlit as st

from mai_core.base.errors import count, quote
from mai_core.base.templates import fragment, render
from mai_core.data.columns.outcome import outcome_levels
from mai_core.explain.profiles.cards import Card, cards_of
from mai_core.explain.profiles.clusters import Profile, Profiles
from mai_core.explain.wording import percent
from mai_core.figures.cards import LEGEND, STYLE, UNUSED_LEGEND, outcome_html, trait_html, trait_words
from mai_core.figures.clusters import by_cluster_chart
from mai_core.figures.style import colour
from mai_core.pipeline.verdict import Verdict, stability_text
from mai_core.ui.common import widgets
from mai_core.ui.common.charts import chart
from mai_core.ui.common.places import one_place
from mai_core.ui.common.remembered import Remembered
from mai_core.ui.common.text import code, safe
from mai_core.workspace import steering
from mai_core.workspace.analysis import Analysis
from mai_core.workspace.workspace import Workspace

CARDS_A_PAGE = 12
MAX_NAME_CHARACTERS = 100  # that can be typed
BOX_CHARACTERS = 44  # that can be seen

FIRST_CARD = Remembered(0)
OPENED_TRAIT = Remembered[tuple[int, str] | None](None)  # its cluster and its column


@one_place
def cluster_cards(ws: Workspace, analysis: Analysis, profiles: Profiles, verdict: Verdict | None) -> None:
    """Draw the cards one below another, for the column beside the map."""
    cards = ws.results.latest("cards", profiles, partial(cards_of, profiles))
    segmentation = analysis.segmentation().result
    names = ws.names_of(segmentation)
    stability = segmentation.stability(verdict)
    is_weighted = analysis.dataset.row_weights is not None
    st.html(fragment("<style>{{ style }}</style>", style=STYLE))
    with st.container():
        if segmentation.steering_note:
            st.caption(segmentation.steering_note)
        if len(cards) > CARDS_A_PAGE:
            first = widgets.pick("Show from cluster", range(0, len(cards), CARDS_A_PAGE), FIRST_CARD.of(ws))
            cards = cards[first : first + CARDS_A_PAGE]
    _outcome_level(ws, profiles, cards)
    with st.container(gap="xsmall"):
        for card in cards:
            cluster = card.profile.cluster
            with st.container(border=True, gap=None, key=f"card {cluster}"):
                with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
                    st.html(render("ui/templates/badge.html", colour=colour(cluster), number=cluster), width="content")
                    widgets.text(
                        f"Name of cluster {cluster}",
                        names.get(cluster, ""),
                        partial(steering.rename, ws, segmentation, cluster),
                        about=(analysis.unedited_clusters, analysis.edits),
                        placeholder=f"Name cluster {cluster}",
                        label_visibility="collapsed",
                        max_chars=max(MAX_NAME_CHARACTERS, len(names.get(cluster, ""))),
                    )
                _whole_name(names.get(cluster, ""))
                _facts(card.profile, is_weighted, stability.get(cluster))
                _traits(ws, card)
                _opened_trait(ws, profiles, names, cluster)
    _footnotes(analysis, profiles, cards)


@one_place
def _outcome_level(ws: Workspace, profiles: Profiles, cards: list[Card]) -> None:
    """Offer the outcome's levels, and its mean if that is what it has unless a level is chosen."""
    name = ws.dataset.outcome
    outcome = cards[0].outcome if cards else None
    if not name or not outcome or outcome.column != name:
        return
    cells = ws.dataset.table.frame[name]
    spec = ws.dataset.specs[name]
    levels = ws.results.latest("outcome levels", profiles, partial(outcome_levels, cells, spec))
    if not levels:
        return
    is_chosen = spec.outcome_level in levels
    default = "Default" if is_chosen else "Mean" if outcome.level is None else f"{outcome.level} (default)"
    widgets.select(
        safe(f"Outcome {quote(profiles.columns[name].heading)}: the level to report"),
        ["", *levels],
        spec.outcome_level if is_chosen else "",
        lambda level: ws.columns.set_spec([name], outcome_level=level or None),
        lambda level: level or default,
        name="outcome level",
    )


@one_place
def _whole_name(name: str) -> None:
    """Repeat a name that is too long for its box, which cannot wrap."""
    if len(name) > BOX_CHARACTERS:
        st.html(fragment('<div class="mai-quiet mai-facts">{{ name }}</div>', name=name))


def _facts(profile: Profile, is_weighted: bool, stability: float | None) -> None:
    facts = f"{count(profile.size, 'row')} · {percent(profile.share)}{' weighted' if is_weighted else ''}"
    if stability is not None:
        facts += f" · stability {stability_text(stability)}"
    st.html(fragment('<div class="mai-quiet mai-facts">{{ facts }}</div>', facts=facts))


def _traits(ws: Workspace, card: Card) -> None:
    cluster = card.profile.cluster
    for at, trait in enumerate(card.traits):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
            st.button(
                code(trait_words(trait)),
                f"trait {cluster} {at}",
                type="tertiary",
                width="stretch",
                on_click=OPENED_TRAIT.of(ws).set,
                args=((cluster, trait.column),),
            )
            st.html(trait_html(trait, colour(cluster), with_words=False), width="content")
    if not card.traits:
        st.caption(card.otherwise)
    if card.outcome:
        st.html(outcome_html(card.outcome))


@one_place
def _opened_trait(ws: Workspace, profiles: Profiles, names: dict[int, str], cluster: int) -> None:
    """The clicked trait's column by cluster, in the card that it was clicked in."""
    opened = OPENED_TRAIT.of(ws).value
    if not opened or opened[0] != cluster or opened[1] not in profiles.columns:
        return
    name = opened[1]
    with st.container(gap="xsmall"):
        chart(by_cluster_chart(profiles, name, names), "opened trait")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            if spec := ws.dataset.specs.get(name):  # a folded column has no spec to hold a title
                retitle = partial(ws.columns.retitle, name)
                widgets.text("Call this column", spec.title, retitle, about=name, placeholder=name)
            st.button("Close", "close trait", type="tertiary", on_click=OPENED_TRAIT.of(ws).set, args=(None,))


def _footnotes(analysis: Analysis, profiles: Profiles, cards: list[Card]) -> None:
    notes = ["Type over a name to change it, and click a trait to see its column in every cluster."]
    notes.append(LEGEND.replace("segment", "cluster"))
    if any(not trait.is_used for card in cards for trait in card.traits):
        notes.append(UNUSED_LEGEND)
    if cards:
        st.caption(" ".join([*notes, profiles.sample_note]))
    if len(analysis.features.sample) < len(analysis.dataset):
        st.caption(f"Sizes count every row. The clusters are fitted on a random {len(analysis.features.sample):,}.")
    if note := analysis.asked.clusterer.note(len(analysis.dataset)):
        st.caption(note)
    for name in analysis.dataset.columns("row-weight"):
        weighted = safe(f"Shares and profiles are weighted by {quote(analysis.dataset.titles[name])}.")
        fit = (
            "So is the fit." if analysis.dataset.is_fit_weighted else "The fit, rules and verdict count each row once."
        )
        st.caption(f"{weighted} {fit}")
    if profiles.noise:
        share = percent(profiles.noise / len(analysis.dataset))
        st.caption(f"Noise, which belongs to no cluster: {count(profiles.noise, 'row')} ({share}, unweighted).")
