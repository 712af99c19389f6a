"""A short, distinct name for each cluster, from its strongest traits."""

from dataclasses import replace

from mai_core.explain.columns import columns_of, fewest_rows
from mai_core.explain.contrasts import NOTABLE, Contrast, contrasts, leading
from mai_core.pipeline.segmentation import Segmentation

STRONG = 0.5  # in standard deviations; a weaker trait is not worth a word in a name
LONGEST = 44  # past this, a name does without its second trait
SUPERLATIVES = {"high": "highest", "low": "lowest", "agrees more": "agrees most", "agrees less": "agrees least"}


def _tags(traits: list[Contrast], elsewhere: list[Contrast]) -> list[str]:
    return [_graded(trait, elsewhere) for trait in traits if trait is traits[0] or abs(trait.effect) >= STRONG]


def _graded(trait: Contrast, elsewhere: list[Contrast]) -> str:
    """Of several clusters that lean the same way, the one that goes furthest says so."""
    alike = [abs(other.effect) for other in elsewhere if (other.column, other.tag) == (trait.column, trait.tag)]
    if trait.level is None and alike and NOTABLE <= max(alike) < abs(trait.effect):
        for word, superlative in SUPERLATIVES.items():
            if trait.tag.startswith(word):
                return superlative + trait.tag.removeprefix(word)
    return trait.tag


def with_suggested_names(found: Segmentation) -> Segmentation:
    """For the clusters that have no name."""
    assert found.dataset
    features, labels, names = found.dataset.features, found.partition.labels, dict(found.names)
    columns = columns_of(found.dataset, features.frame, features.sample)
    unnamed = [cluster for cluster in found.partition.clusters if cluster not in names]
    if not unnamed:
        return found
    traits = {cluster: contrasts(columns, labels == cluster) for cluster in found.partition.clusters}
    tags = {}
    for cluster in unnamed:
        elsewhere = [trait for other in traits if other != cluster for trait in traits[other]]
        tags[cluster] = _tags(leading(traits[cluster]), elsewhere)
    for cluster in unnamed:
        own = tags[cluster] or ["near the average"]
        if (labels == cluster).sum() < fewest_rows(len(labels)):
            own = ["a few unusual rows"]
        shortest = 2 if len(", ".join(own[:2])) <= LONGEST else 1
        # A name that would fit another cluster as well takes a further trait.
        others = [set(tags[other]) for other in unnamed if other != cluster]
        sizes = [
            size for size in range(shortest, len(own) + 1) if not any(set(own[:size]) <= other for other in others)
        ]
        name = ", ".join(own[: min(sizes, default=shortest)])
        name = name[0].upper() + name[1:]
        names[cluster] = name if name not in names.values() else f"{name} ({cluster})"
    return replace(found, names=dict(sorted(names.items())))
