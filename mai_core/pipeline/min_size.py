"""Holding every cluster to a minimum size, whatever made the clusters."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np

from mai_core.base.errors import InputError, TooUniformError, quote
from mai_core.base.progress import Progress
from mai_core.clustering.base import NOISE, Partition, Predictor, numbers_by_size
from mai_core.clustering.resized import SLACK, Resized, SmallAsNoise, filling_biases
from mai_core.data.features import Features
from mai_core.representations.base import vector_chunks
from mai_core.representations.embedding import Embedding

SIZE = re.compile(r"\s*(\d+\.?\d*|\.\d+)\s*(%?)\s*")
WORTH_GROWING = 0.5  # of the minimum size; a smaller cluster is mostly strays, and is better given up
MAX_EXTRA = 4  # clusters that are fitted beyond k, to take the place of those given up


def checked_size(asked: object) -> str | None:
    """Return a minimum size in its one spelling, or None for no size.

    >>> checked_size(40), checked_size(" 2.50 %"), checked_size("")
    ('40', '2.5%', None)
    """
    if asked is None or not str(asked).strip():
        return None
    match = SIZE.fullmatch(str(asked))
    number, percent = (float(match[1]), match[2]) if match else (-1, "")
    if not number:
        return None
    if not (0 < number <= 100 if percent else number >= 1):
        raise InputError(
            f"The minimum size cannot be {quote(asked)}. Give a number of rows, such as 40, or a percentage up to 100, "
            "such as 5%."
        )
    return np.format_float_positional(number, trim="-") + percent


@dataclass(frozen=True, eq=False)
class MinSize:
    """A minimum size, for some rows of a table."""

    share: float  # of the whole table
    weights: np.ndarray  # of those rows, as shares of them all

    @classmethod
    def of(cls, asked: str, rows: Features) -> Self:
        share = float(asked[:-1]) / 100 if asked.endswith("%") else float(asked) / rows.table_size
        if share * SLACK > 1:
            raise InputError(
                f"The minimum size is {asked}, but the whole table counts for only {rows.table_size:,.10g}. Choose a "
                "smaller one, or a percentage."
            )
        weights = np.ones(len(rows)) if rows.row_weights is None or not rows.row_weights.any() else rows.row_weights
        return cls(share, weights / weights.sum())

    @property
    def max_clusters(self) -> int:
        return math.floor(1 / (self.share * SLACK))

    def sizes(self, labels: np.ndarray, count: int) -> np.ndarray:
        """Return each cluster's share of the rows."""
        return np.bincount(labels + 1, self.weights, count + 1)[1:]

    def are_too_small(self, labels: np.ndarray, count: int) -> np.ndarray:
        return self.sizes(labels, count) < self.share * SLACK

    def resized(
        self, predictor: Predictor, sources: np.ndarray, affinities: np.ndarray
    ) -> tuple[Resized, np.ndarray] | None:
        """Return the predictor that makes these of its clusters large enough, and the rows' labels, if there is one."""
        biases = filling_biases(affinities[:, sources], self.weights, self.share)
        if biases is None:
            return None
        labels = (affinities[:, sources] + biases).argmax(axis=1)
        numbers = numbers_by_size(labels, len(sources))
        return Resized(predictor, sources, biases, numbers[:-1]), numbers[labels]


def with_k_large_enough(
    fit: Callable[[int], Partition], k: int, min_size: MinSize, rows: Features, points: np.ndarray
) -> Partition:
    """Return k clusters of at least that size, or else as many as can be found. `fit` clusters the rows with any k."""
    fit = cache(fit)
    if k <= min_size.max_clusters and not min_size.are_too_small(fit(k).labels, fit(k).count).any():
        return fit(k)
    for wanted in range(min(k, min_size.max_clusters), 0, -1):
        for partition in _candidates(fit, wanted, min_size):
            largest = np.argsort(-min_size.sizes(partition.labels, partition.count), kind="stable")[:wanted]
            affinities = partition.predictor.affinities(rows.frame, points)
            if outcome := min_size.resized(partition.predictor, largest, affinities):
                predictor, labels = outcome
                return Partition(replace(partition.grouping, k=k), len(largest), labels, predictor)
    raise AssertionError("one cluster is always large enough")


def _candidates(fit: Callable[[int], Partition], wanted: int, min_size: MinSize) -> Iterator[Partition]:
    """Yield fits that have enough clusters worth growing, and as a last resort the plain one, strays and all."""
    with suppress(TooUniformError):
        for k in range(wanted, wanted + MAX_EXTRA + 1):
            partition = fit(k)
            if (min_size.sizes(partition.labels, partition.count) >= WORTH_GROWING * min_size.share).sum() >= wanted:
                yield partition
    with suppress(TooUniformError):
        yield fit(wanted)


def with_small_as_noise(partition: Partition, min_size: MinSize) -> Partition:
    """Return the clusters of an algorithm that has noise, less those that are too small."""
    is_small = min_size.are_too_small(partition.labels, partition.count)
    if not is_small.any():
        return partition
    numbers = np.where(is_small, NOISE, np.cumsum(~is_small) - 1)
    predictor = SmallAsNoise(partition.predictor, numbers)
    if isinstance(earlier := partition.predictor, SmallAsNoise):
        predictor = SmallAsNoise(earlier.base, np.append(numbers, NOISE)[earlier.clusters])
    return Partition(partition.grouping, int((~is_small).sum()), np.append(numbers, NOISE)[partition.labels], predictor)


def held_for_every_row(partition: Partition, features: Features, embedding: Embedding, progress: Progress) -> Partition:
    """Return clusters that are large enough in the whole table. In and out, the labels are of all its rows.

    They were fitted on a sample, so one that is just large enough there can fall a little short.
    """
    assert partition.grouping.min_size
    min_size = MinSize.of(partition.grouping.min_size, features)
    if not min_size.are_too_small(partition.labels, partition.count).any():
        return partition
    if partition.grouping.k is None:
        return with_small_as_noise(partition, min_size)

    predictor = partition.predictor
    sources = np.arange(partition.count)  # the largest first
    if isinstance(predictor, Resized):
        sources = predictor.sources[np.argsort(predictor.clusters)]
        predictor = predictor.base
    blocks = []
    for chunk, vectors in vector_chunks(embedding.model, features.frame):
        progress(chunk.start / len(features), "Checking the clusters' sizes")
        blocks.append(predictor.affinities(features.frame.iloc[chunk], embedding.narrow(vectors)))
    affinities = np.vstack(blocks)
    while not (outcome := min_size.resized(predictor, sources, affinities)):
        sources = sources[:-1]
    return Partition(partition.grouping, len(sources), outcome[1], outcome[0])
