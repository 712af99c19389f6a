"""Migrations within format version 2, for what a field's default cannot express."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from mai_core.clustering.algorithms.density import Hdbscan, usual_min_rows
from mai_core.data.examples import Examples
from mai_core.evaluation.drift import Baseline
from mai_core.explain.columns import columns_of
from mai_core.explain.profiles.contrasts import Contrast, contrasts
from mai_core.explain.profiles.naming import SUPERLATIVES
from mai_core.explain.wording import tag_text
from mai_core.pipeline.model import Model
from mai_core.pipeline.pipeline import Pipeline
from mai_core.pipeline.segmentation import Segmentation
from mai_core.pipeline.steering import group_names, taught_names
from mai_core.project.contents import Entry

TRAITLESS_NAMES = ("Near the average", "A few unusual rows")  # as release 0.2 suggested them
MAX_EARLIER_TAG = 30  # characters, at which its words were cut


def migrate_entry(entry: Entry) -> None:
    """Bring an entry up to date, in place. Its segmentation already has its dataset, unless it is a model alone."""
    saved = entry.model
    if saved.suggested_names is None:
        entry.model = replace(saved, suggested_names=_suggested_names(saved))
    if isinstance(saved, Segmentation) and saved.is_taught:
        _correct_taught_k(entry)


def migrated_baseline(described: list[str] | None, only_clustered: bool, **fields: Any) -> Baseline:
    """Build a baseline. One with no list of described columns was saved before those, and the filter, were kept."""
    return Baseline(described=described or [], only_clustered=only_clustered or described is None, **fields)


def migrated_hdbscan(anchors: np.ndarray, min_rows: int | None, **fields: Any) -> Hdbscan:
    """Build an HDBSCAN predictor. One that was saved without its minimum size gets the default for its rows."""
    return Hdbscan(anchors=anchors, min_rows=min_rows or usual_min_rows(len(anchors)), **fields)


def with_enough_clusters(pipeline: Pipeline, examples: Examples) -> Pipeline:
    """Raise k to the number of the examples' groups. Release 0.2 saved a smaller k, and ignored it."""
    k = pipeline.grouping.k
    groups = len(group_names(examples))
    return pipeline.with_k(groups) if k and k < groups else pipeline


def _correct_taught_k(entry: Entry) -> None:
    """Give taught clusters the k that they really have, and drop what was worked out for the smaller one."""
    saved = entry.segmentation
    real_k = saved.partition.grouping.k
    if saved.pipeline.used_grouping.k and saved.pipeline.grouping.k != real_k:
        saved = replace(saved, pipeline=saved.pipeline.with_k(real_k), verdict=None)
        for findings in entry.findings.values():
            findings.partition = findings.standing = None
    entry.model = replace(saved, pipeline=with_enough_clusters(saved.pipeline, saved.examples))


def _suggested_names(saved: Model) -> dict[int, str]:
    """Infer which names nobody typed: those of taught groups, and those that are made of their cluster's traits."""
    if not isinstance(saved, Segmentation):
        return {}
    dataset = saved.dataset
    suggested = taught_names(saved)
    untaught = {cluster: name for cluster, name in saved.names.items() if cluster not in suggested}
    if not untaught:
        return suggested
    columns = columns_of(dataset, dataset.features.frame, dataset.features.sample)
    for cluster, name in untaught.items():
        traits = contrasts(columns, saved.partition.labels == cluster) if cluster in saved.partition.clusters else []
        tags = {_normalised(tag) for trait in traits for tag in _earlier_tags(trait, dataset.titles[trait.column])}
        if name in TRAITLESS_NAMES or all(_normalised(part) in tags for part in name.split(", ")):
            suggested[cluster] = name
    return suggested


def _earlier_tags(trait: Contrast, title: str) -> list[str]:
    """Return the words that such a file's release could have had for a trait."""
    tags = [trait.tag]
    if trait.level is not None:
        topic = _cut(tag_text(title))
        level = _cut(tag_text(trait.level))
        degrees = ("", "more", "with") if trait.effect > 0 else ("no", "not")
        tags += [f"{degree} {what}" for degree in degrees for what in (topic, level, f"{topic} {level}")]
    return [*tags, trait.tag.replace(tag_text(title), _cut(tag_text(title)))]


def _cut(words: str) -> str:
    words = words.strip("“”")
    return words if len(words) <= MAX_EARLIER_TAG else words[: MAX_EARLIER_TAG - 1].rsplit(" ", 1)[0] + "…"


def _normalised(tag: str) -> str:
    """Strip a tag of its case, its spaces and its degree, which release 0.2 worded otherwise."""
    tag = tag.lower().replace("mostly ", "")
    tag = re.sub(r"^(high|low|late)e?r(?: mean| median)? ", r"\1 ", tag)
    tag = re.sub(r"^earlier(?: mean| median)? ", "early ", tag)
    tag = re.sub(r"^less ", "not ", tag)
    for word, superlative in SUPERLATIVES.items():
        tag = tag.replace(superlative, word)
    return tag.replace(" ", "")
