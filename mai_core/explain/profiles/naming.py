"""A short name for each cluster, which is true of its rows, sums its strongest traits up and tells it from the others.

The sampled rows choose the traits. Their words are then worked out from as many rows as a profile has.
"""

import re
from collections.abc import Collection
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from mai_core.base.sampling import sample_rows
from mai_core.data.dataset import Dataset
from mai_core.explain.columns import columns_of
from mai_core.explain.kinds.base import MIN_CELL_ROWS, Column
from mai_core.explain.profiles.clusters import MAX_CELLS
from mai_core.explain.profiles.contrasts import NOTABLE, TRAIT_ROWS, Contrast, contrast_in, contrasts
from mai_core.explain.profiles.families import ITEMS, Total, amounts_of, families_of, topic_of
from mai_core.explain.profiles.log_words import LogWords
from mai_core.explain.wording import tag_text
from mai_core.pipeline.segmentation import Segmentation
from mai_core.pipeline.steering import taught_names

STRONG = 0.4  # in standard deviations; a weaker trait is not worth a second place in a name
NEARLY_AS_STRONG = 0.8  # of a trait's effect; an echo that reaches this may stand in for it
MIN_RELATED = 3  # columns that share a word, for the word to stand for them
MAX_FIRST_TRAITS = 2  # that are tried, to keep a name short
MAX_SECOND_TRAITS = 3  # that are tried, to make a name distinct
MAX_LENGTH = 52  # past this, a name that is distinct already does without its second trait
MAX_TAG_LENGTH = 60  # a trait with longer words names a cluster only if no other can
MAX_NAMED_CLUSTERS = 100  # more are the values of an ID, not groups
MIDDLE_HALF = [0.25, 0.75]  # the quantiles between which most of a middling cluster lies
SUPERLATIVES = {"high": "highest", "low": "lowest", "agrees more": "agrees most", "agrees less": "agrees least"}
LINKS = re.compile(r" (?:is|often)\b")  # words that make a name no harder to read
DIRECTION = re.compile(r"^(high|low|agrees more|agrees less)(?:er)?\b(?! me(?:di)?an )")


class Tag(NamedTuple):
    """True words for one trait of a cluster."""

    plain: str
    superlative: str  # empty unless no other cluster goes further
    columns: list[str]  # that it speaks for


def with_suggested_names(segmentation: Segmentation) -> Segmentation:
    """Name each cluster that has no name, or a suggested one that an edit has made false. None may be typed."""
    names = dict(segmentation.names)
    clusters = segmentation.partition.clusters
    taught = taught_names(segmentation)
    if untaught := [cluster for cluster in clusters if cluster not in taught]:
        namer = _Namer(segmentation.dataset, segmentation.labels, segmentation.partition.labels, clusters)
        earlier = segmentation.suggested_names
        for cluster in untaught:
            if cluster in names and names[cluster] == earlier.get(cluster) and not namer.holds(cluster, names[cluster]):
                del names[cluster]
        for cluster in untaught:
            if cluster not in names:
                names[cluster] = namer.unused_name(cluster, names.values())
    names = dict(sorted(names.items()))
    return replace(segmentation, names=names, suggested_names=names)


def cluster_names(dataset: Dataset, labels: np.ndarray) -> dict[int, str]:
    """Name the clusters of any clustering of the kept rows. Those with no sampled row get none, nor do very many."""
    sampled = labels[dataset.features.sample]
    clusters = np.unique(sampled[sampled >= 0]).tolist()
    if not 0 < len(clusters) <= MAX_NAMED_CLUSTERS:
        return {}
    namer = _Namer(dataset, labels, sampled, clusters)
    names: dict[int, str] = {}
    for cluster in clusters:
        names[cluster] = namer.unused_name(cluster, names.values())
    return names


class _Namer:
    """Every cluster's traits, and where the other clusters stand in each."""

    def __init__(self, dataset: Dataset, kept_labels: np.ndarray, labels: np.ndarray, clusters: list[int]) -> None:
        self._dataset = dataset
        self._log_words = LogWords(self._dataset)
        features = self._dataset.features

        # On the sampled rows, which `labels` are of
        columns = columns_of(self._dataset, features.frame, features.sample)
        self._families = families_of(columns)
        self._trait_labels = labels[sample_rows(len(labels), TRAIT_ROWS)]
        self._contrasts = {cluster: contrasts(columns, labels == cluster) for cluster in clusters}
        self._traits = {
            cluster: [each for each in own if each.is_notable and not each.is_slim]
            for cluster, own in self._contrasts.items()
        }

        # On the profile's rows. If those are more, only the columns that come up for a name are read again.
        self._rows = sample_rows(len(kept_labels), max(MAX_CELLS // len(columns), len(labels)))
        self._members = {cluster: kept_labels[self._rows] == cluster for cluster in clusters}
        self._is_sampled = len(self._rows) > len(labels)
        self._columns = {} if self._is_sampled else {column.name: column for column in columns}
        self._tags: dict[Contrast, Tag | None] = {}

    def unused_name(self, cluster: int, taken: Collection[str]) -> str:
        """Return the cluster's best name that no other has taken."""
        options = [text[0].upper() + text[1:] for text in self.options(cluster)]
        return next((name for name in options if name not in taken), f"{options[0]} ({cluster})")

    def options(self, cluster: int) -> list[str]:
        """Return names for the cluster, the best first."""
        traits = self._traits[cluster]
        leading = (_plainest(traits[at], traits[at:], self._log_words) for at in range(len(traits)))
        worded = list(islice((each for each in leading if self._tag(each, cluster)), MAX_FIRST_TRAITS))
        first = min(worded, key=lambda each: len(each.tag) > MAX_TAG_LENGTH, default=None)
        if first is None:
            return [self._traitless_name(cluster)]
        tag = self._tag(first, cluster)
        assert tag
        words = self._words(first, cluster)
        rest = [each for each in traits if each.column not in tag.columns and not _repeats(each, first)]
        rivals = self._rivals(first, cluster)
        if rivals:
            rest.sort(key=lambda each: -min(self._lead(each, cluster, rival) for rival in rivals))
        else:
            rest = [each for each in rest if abs(each.effect) >= STRONG]
        rest = [*self._log_seconds(first, cluster, rivals), *rest]
        seconds = (self._words(each, cluster) for each in rest)
        distinct = (second for second in seconds if second not in ("", words))
        pairs = [f"{words}, {second}" for second in islice(distinct, MAX_SECOND_TRAITS)]
        is_enough_alone = not pairs or (len(pairs[0]) > MAX_LENGTH and not rivals)
        return [words, *pairs] if is_enough_alone else pairs

    def holds(self, cluster: int, name: str) -> bool:
        """Tell whether a name that was suggested for the cluster is still true, now that other clusters differ."""
        name = name.removesuffix(f" ({cluster})").lower()
        true_words = set()
        for trait in self._traits[cluster]:
            if tag := self._tag(trait, cluster):
                true_words |= {tag.plain.lower(), tag.superlative.lower()}
                if name in true_words or any(name.removeprefix(f"{first}, ") in true_words for first in true_words):
                    return True
        return name == self._traitless_name(cluster).lower()

    # Choosing traits

    def _standing(self, trait: Contrast, cluster: int) -> float:
        """Return how far a cluster differs in the trait's direction, in standard deviations."""
        scores = trait.trait[self._trait_labels == cluster]
        return float(scores.mean() * np.sign(trait.effect)) if len(scores) else 0.0

    def _lead(self, trait: Contrast, cluster: int, rival: int) -> float:
        return self._standing(trait, cluster) - self._standing(trait, rival)

    def _log_seconds(self, first: Contrast, cluster: int, rivals: list[int]) -> list[Contrast]:
        """Return the strong traits with which a name that starts in a log's own words can go on in them."""
        return [
            each
            for each in self._traits[cluster]
            if self._log_words.are_a_pair(first.column, each.column)
            and abs(each.effect) >= STRONG
            and all(self._lead(each, cluster, rival) >= STRONG for rival in rivals)
        ]

    def _rivals(self, trait: Contrast, cluster: int) -> list[int]:
        """Return the other clusters that this trait would fit too."""
        return [other for other in self._traits if other != cluster and self._standing(trait, other) >= NOTABLE]

    def _words(self, trait: Contrast, cluster: int) -> str:
        """Return the words for a trait, if it has true ones. A superlative serves only to tell rivals apart."""
        tag = self._tag(trait, cluster)
        if tag is None:
            return ""
        return tag.superlative if tag.superlative and self._rivals(trait, cluster) else tag.plain

    # Holding words to the rows

    def _column(self, name: str) -> Column:
        if name not in self._columns:
            (self._columns[name],) = columns_of(self._dataset, [name], self._rows)
        return self._columns[name]

    def _speaks_for(self, name: str, cluster: int) -> bool:
        """Tell whether enough of the cluster's rows have a value in the column for it to name them all."""
        members = self._members[cluster]
        column = self._column(name)
        return column.counted_rows(members) >= MIN_CELL_ROWS and 2 * column.base(members) > members.sum()

    def _checked(self, trait: Contrast, cluster: int) -> Contrast | None:
        """Return the trait as the profile's rows have it, or None if they do not bear it out."""
        if not self._speaks_for(trait.column, cluster):
            return None
        exact = contrast_in(self._column(trait.column), self._members[cluster]) if self._is_sampled else trait
        return exact if exact.tag and not exact.is_slim else None

    def _tag(self, trait: Contrast, cluster: int) -> Tag | None:
        """Return true words for one of the cluster's traits, if there are any."""
        if trait not in self._tags:
            self._tags[trait] = self._find_tag(trait, cluster)
        return self._tags[trait]

    def _find_tag(self, trait: Contrast, cluster: int) -> Tag | None:
        exact = self._checked(trait, cluster)
        if exact is None:
            return None
        if trait.column in self._log_words and (tag := self._log_tag(exact, cluster)):
            return tag
        if exact.level is not None or not DIRECTION.match(exact.tag):
            return Tag(exact.tag, "", [trait.column])
        for words, names in self._families.items():
            if trait.column in names and (tag := self._family_tag(words, trait, cluster)):
                return tag
        superlative = self._superlative(exact.tag, self._column(trait.column), exact.effect, cluster)
        return Tag(exact.tag, superlative, [trait.column])

    def _log_tag(self, trait: Contrast, cluster: int) -> Tag | None:
        """Put a derived column in a log's own words, unless the cluster's mean or median speaks against them."""
        column = self._column(trait.column)
        amounts = amounts_of(column)
        if amounts is None or not DIRECTION.fullmatch(trait.tag.removesuffix(f" {topic_of(column)}")):
            return None
        words = self._log_words.of(trait.column, trait.effect > 0, amounts.median(self._members[cluster]))
        is_furthest = self._superlative(trait.tag, column, trait.effect, cluster)
        return Tag(words.plain, words.superlative if is_furthest else "", [trait.column])

    def _family_tag(self, words: str, trait: Contrast, cluster: int) -> Tag | None:
        """Sum up the trait's family, if several of its columns differ in one direction and their total does too."""
        names = self._families[words]
        sign = np.sign(trait.effect)
        family = [each for each in self._contrasts[cluster] if each.column in names]
        strong = [each for each in family if each.is_notable and abs(each.effect) >= STRONG]
        related = [each for each in strong if sign * each.effect > 0 and not each.is_slim]
        if len(related) < MIN_RELATED:
            return None
        if words.endswith(ITEMS) and not all(sign * each.effect > 0 for each in family):
            return self._listed_items(related[:MIN_RELATED], cluster)  # as where a scale has reversed items
        if any(sign * each.effect < 0 for each in strong) or not all(self._speaks_for(name, cluster) for name in names):
            return None

        total = Total([amounts for name in names if (amounts := amounts_of(self._column(name)))])
        everyone = np.ones(len(self._rows), dtype=bool)
        if not (sign * (total.centres(self._members[cluster]) - total.centres(everyone)) > 0).all():
            return None
        plain = f"{'high' if sign > 0 else 'low'} {words}"
        return Tag(plain, self._superlative(plain, total, sign, cluster), names)

    def _listed_items(self, items: list[Contrast], cluster: int) -> Tag | None:
        """Name a few items of a scale one by one, as in "high E3/E4/E5"."""
        checked = [self._checked(item, cluster) for item in items]
        directions = [direction[0] for item in checked if item and (direction := DIRECTION.match(item.tag))]
        if len(directions) < len(items):
            return None
        names = [item.column for item in items]
        topics = sorted(topic_of(self._column(name)) for name in names)
        weakest = max(directions, key=len)  # what is "high" is "higher" too, but not the other way round
        return Tag(f"{weakest} {'/'.join(topics)}", "", names)

    def _others_leads(self, measure: Column | Total, cluster: int) -> np.ndarray:
        """Return how far each other cluster stands above this one, by each of the profile's figures."""
        own = measure.centres(self._members[cluster])
        others = [measure.centres(members) for other, members in self._members.items() if other != cluster]
        return np.reshape(others, (len(others), len(own))) - own

    def _superlative(self, tag: str, measure: Column | Total, effect: float, cluster: int) -> str:
        """Return the tag's superlative, or nothing if another cluster matches the mean or passes any figure."""
        leads = np.sign(effect) * self._others_leads(measure, cluster)
        if not leads.size or (leads > 0).any() or (leads[:, 0] == 0).any():
            return ""
        return DIRECTION.sub(lambda direction: SUPERLATIVES[direction[1]], tag)

    def _traitless_name(self, cluster: int) -> str:
        """Name a cluster with no trait to tell, if possible as the middle of an amount that sets the others apart."""
        if self._members[cluster].sum() < MIN_CELL_ROWS:
            return "a few rows"
        leading = [traits[0] for traits in self._traits.values() if traits]
        for trait in sorted(leading, key=lambda each: -abs(each.test_value)):
            if self._is_middling(trait.column, cluster):
                return f"middling {topic_of(self._column(trait.column))}"
        return "other rows" if any(each.is_notable for each in self._contrasts[cluster]) else "no clear trait"

    def _is_middling(self, name: str, cluster: int) -> bool:
        """Tell whether most of the cluster lies in the table's middle half, with other clusters on both sides."""
        amounts = amounts_of(self._column(name))
        if amounts is None or not self._speaks_for(name, cluster):
            return False
        counted = amounts.weights > 0
        values = amounts.values
        low, high = np.quantile(values[counted], MIDDLE_HALF, weights=amounts.weights[counted], method="inverted_cdf")
        in_middle = amounts.average((low <= values) & (values <= high), self._members[cluster])
        leads = self._others_leads(amounts, cluster)
        return bool(in_middle > 0.5 and (leads > 0).all(axis=1).any() and (leads < 0).all(axis=1).any())


def _repeats(trait: Contrast, first: Contrast) -> bool:
    """Tell whether a trait says what the first does: by going with it, or by the same word from another column."""
    level = tag_text(first.level or "")
    is_same_word = bool(level) and trait.level == first.level and trait.tag.endswith(level) and len(level) > 3
    return is_same_word or trait.echoes(first)


def _plainest(trait: Contrast, traits: list[Contrast], log_words: LogWords) -> Contrast:
    """Of the traits that say the same thing nearly as strongly, return the one in a log's own words, or the fewest."""
    min_effect = NEARLY_AS_STRONG * abs(trait.effect)
    alike = [each for each in traits if each is trait or (each.echoes(trait) and abs(each.effect) >= min_effect)]
    return min(alike, key=lambda each: 0 if each.column in log_words else len(LINKS.sub("", each.tag).split()))
