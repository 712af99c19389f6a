"""The parts of a cluster's card as HTML, for the page, the report and notebooks."""

from html import escape

import numpy as np

from mai_core.explain.profiles.cards import Outcome, Trait

FULL_EFFECT = 1.75  # standard deviations; the most that a group's ranks can lie from everyone's
STYLE = """
.mai-trait { display: flex; align-items: center; gap: 0.5em; justify-content: flex-end; min-height: 1.6em; }
.mai-trait .words { flex: 1; min-width: 0; overflow-wrap: break-word; }
.mai-trait .figures { flex: none; min-width: 5.6em; text-align: right; line-height: 1.1; white-space: nowrap; }
.mai-trait small { display: block; font-size: 0.75em; opacity: 0.72; }
.mai-trait .measure { font-size: 0.75em; opacity: 0.72; }
.mai-track { position: relative; flex: none; width: 3em; height: 0.6em; background: rgba(140, 150, 163, 0.25); }
.mai-track i { position: absolute; top: 0; bottom: 0; }
.mai-track .everyone { top: -0.2em; bottom: -0.2em; width: 2px; margin-left: -1px; background: currentColor; }
.mai-outcome { margin-top: 0.4em; padding-top: 0.4em; border-top: 1px solid rgba(140, 150, 163, 0.35); }
.mai-outcome small { display: block; opacity: 0.72; }
"""
LEGEND = "Each bar is the segment, and the dark mark is everyone. All figures are of the rows that have a value."
UNUSED_MARK = "†"
UNUSED_LEGEND = f"{UNUSED_MARK} marks a column that was not used to form the groups."


def trait_words(trait: Trait) -> str:
    return trait.words if trait.is_used else f"{trait.words} {UNUSED_MARK}"


def trait_html(trait: Trait, tint: str, with_words: bool = True) -> str:
    """One short line, with a picture of the cluster against everyone."""
    words = f'<span class="words">{escape(trait_words(trait))}</span>' if with_words else ""
    everyone = f"<small>all {escape(trait.everyone)}</small>" if trait.everyone else ""
    measure = f'<span class="measure">{escape(trait.measure)}</span> ' if trait.measure else ""
    figures = f'{_picture(trait, tint)}<span class="figures">{measure}<b>{escape(trait.own)}</b>{everyone}</span>'
    return f'<div class="mai-trait" title="{escape(trait.basis)}">{words}{figures if trait.own else ""}</div>'


def _picture(trait: Trait, tint: str) -> str:
    """A share fills the track from its left. An amount runs from everyone's, in the middle, to either side."""
    if trait.shares:
        start = 0.0
        end, mark = trait.shares
    else:
        mark = 0.5
        start, end = sorted([mark, mark + float(np.clip(trait.effect / FULL_EFFECT, -1, 1)) / 2])
    bar = f'<i style="left:{start:.0%};width:{end - start:.0%};background:{tint}"></i>'
    everyone = "" if np.isnan(mark) else f'<i class="everyone" style="left:{mark:.0%}"></i>'
    return f'<span class="mai-track">{bar}{everyone}</span>'


def outcome_html(outcome: Outcome) -> str:
    figure = f": <b>{escape(outcome.own)}</b>" if outcome.own else ""
    return f'<div class="mai-outcome">{escape(outcome.title)}{figure}<small>{escape(outcome.detail)}</small></div>'
