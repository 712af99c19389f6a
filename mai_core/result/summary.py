"""An answer as data for programs, and as plain text."""

import math
from dataclasses import asdict
from typing import Any

import pandas as pd

from mai_core.base.errors import count, quote
from mai_core.explain.profiles.cards import Outcome, cards_of
from mai_core.explain.profiles.clusters import Profile, Profiles
from mai_core.explain.wording import share_text
from mai_core.pipeline.model import Model
from mai_core.pipeline.names import cluster_name
from mai_core.pipeline.registry import METHODS
from mai_core.pipeline.segmentation import Segmentation
from mai_core.representations.devices import device_words, may_have_gpu
from mai_core.result.notes import all_notes, shareable_notes
from mai_core.result.stages import Stages

ADVICE_KEYS = ("ks", "silhouette", "separation", "score", "near_ties")
LONGEST_NAME = 100


def description(profile: Profile) -> str:
    """What sets a cluster apart, in the clustered columns and then in the others."""
    return f"{profile.sentence} {profile.unused_sentence}".strip()


def verdict_reasons(segmentation: Model) -> list[str]:
    if not segmentation.verdict:
        return []
    return [reason for reason in [*segmentation.verdict.reasons, segmentation.verdict_scope] if reason]


def summary_frame(stages: Stages) -> pd.DataFrame:
    """Return a line for each cluster, with the outcome if there is one. Nothing is suppressed."""
    profiles = stages.profiles.get()
    stability = stages.clusters.stability(stages.clusters.verdict)
    lines = [
        (
            profile.cluster,
            cluster_name(profile.cluster, stages.names),
            profile.size,
            profile.share,
            stability.get(profile.cluster, math.nan),
            description(profile),
            profile.rule.text,
        )
        for profile in profiles.clusters
    ]
    headings = ["cluster", "name", "rows", "share", "stability", "description", "rule"]
    frame = pd.DataFrame(lines, columns=headings).set_index("cluster")
    if outcomes := _outcomes(profiles):
        figures = [(each.value, each.low, each.high, each.title) for each in outcomes.values()]
        frame[["outcome", "outcome_low", "outcome_high", "outcome_of"]] = pd.DataFrame(figures, frame.index)
    return frame


def _outcomes(profiles: Profiles) -> dict[int, Outcome]:
    cards = cards_of(profiles) if profiles.outcome else []
    return {card.profile.cluster: card.outcome for card in cards if card.outcome}


def _outcome_data(outcome: Outcome) -> dict[str, Any]:
    figures = {"value": outcome.value, "low": outcome.low, "high": outcome.high}
    finite = {key: value if math.isfinite(value) else None for key, value in figures.items()}
    return {"column": outcome.column, "level": outcome.level, **finite, "text": outcome.text}


def report_data(stages: Stages) -> dict[str, Any]:
    """What `mai cluster --report` writes, for other people's programs. Its keys are public."""
    view = stages.shareable()
    segmentation = view.segmentation
    pipeline = segmentation.pipeline
    grouping = segmentation.partition.grouping
    verdict = segmentation.verdict
    advice = segmentation.advice
    profiles = view.profiles
    roles = view.dataset.roles
    stability = segmentation.stability(verdict)
    return {
        "rows": profiles.rows,
        "method": pipeline.method,
        "k": len(segmentation.partition.clusters),
        "k_advice": advice and {key: getattr(advice, key) for key in ADVICE_KEYS},
        "verdict": verdict and verdict.word,
        "reasons": verdict_reasons(stages.clusters),
        "evidence": verdict and verdict.evidence,
        "one_column": verdict and verdict.only_column,
        "scores": {name: value if math.isfinite(value) else None for name, value in stages.own_scores.get().items()},
        "settings": {"method": pipeline.method, **asdict(pipeline.settings), **asdict(grouping)},
        "roles": {name: roles[name] for name in view.nameable(list(roles))},
        "clusters": [
            {
                "cluster": card.profile.cluster,
                "name": cluster_name(card.profile.cluster, view.names),
                "size": card.profile.size,
                "sentence": card.sentence,
                "rule": asdict(view.short_rule(card.profile)),
                "stability": stability.get(card.profile.cluster),
                "outcome": card.outcome and _outcome_data(card.outcome),
            }
            for card in view.cards
        ],
        "noise_rows": profiles.noise,
        "notes": shareable_notes(stages, view),
    }


def headline(segmentation: Model) -> str:
    """How many rows and clusters there are, and what found them."""
    clusters = count(len(segmentation.partition.clusters), "cluster")
    method = METHODS[segmentation.pipeline.method].title
    if not isinstance(segmentation, Segmentation):
        return f"A model of {clusters}, by {method}, without its rows."
    return f"{count(len(segmentation.labels), 'row')} in {clusters}, by {method}."


def as_text(stages: Stages) -> str:
    """What `mai cluster` prints. It has the verdict only if that has been worked out."""
    dataset = stages.dataset
    profiles = stages.profiles.get()
    lines = [headline(stages.clusters)]
    outcomes = _outcomes(profiles)
    for profile in profiles.clusters:
        size = count(profile.size, "row")
        if dataset.row_weights is not None:
            size += f" ({share_text(profile.share)} weighted)"
        name = quote(cluster_name(profile.cluster, stages.names), LONGEST_NAME)
        lines.append(f"  {profile.cluster}: {size}, {name}. {description(profile)}")
        if outcome := outcomes.get(profile.cluster):
            lines.append(f"     {outcome.text}")
    if profiles.noise:
        lines.append(f"  -1: {count(profiles.noise, 'row')} of noise.")
    if dataset.label and math.isfinite(ami := stages.own_scores.get()["ami"]):
        lines.append(f"AMI with {quote(dataset.titles[dataset.label])}: {ami:z.3f}")
    device = getattr(stages.clusters.embedding.model, "device_", None)
    if device and may_have_gpu():  # so there was a choice
        lines.append(f"Trained on the {device_words(device)}.")
    if verdict := stages.clusters.verdict:
        lines.append(f"Verdict: {verdict.word}. {' '.join(verdict_reasons(stages.clusters))}")
    return "\n".join([*lines, *(f"Note: {note}" for note in all_notes(stages))])
