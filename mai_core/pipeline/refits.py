"""The refits against which a clustering is held: on resamples, and on tables that have no groups."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import cycle
from typing import NamedTuple

import numpy as np

from mai_core.base.errors import DeviceMemoryError, InputError, TooUniformError
from mai_core.base.progress import Progress, part
from mai_core.clustering.base import Grouping, Partition
from mai_core.data.features import Features
from mai_core.evaluation.dummies import Dummies
from mai_core.evaluation.information import TableInformation
from mai_core.evaluation.references import References, without_groups
from mai_core.evaluation.scores import agreement
from mai_core.evaluation.shuffled_log import ShuffledLog
from mai_core.evaluation.topics import topic_separation
from mai_core.pipeline.fits import Fits, PlannedFit
from mai_core.pipeline.pipeline import Pipeline
from mai_core.representations.embedding import Embedding

RESAMPLED_SHARE = 0.8
SHUFFLED_LOGS = 3
BEYOND_CHANCE_REPEATS = 3  # times as many repeated rows as a table with no groups has by chance


class Runs(NamedTuple):
    resamples: int
    shuffles: int
    nulls: int


@dataclass(frozen=True)
class RefitParameters:
    """How refits are to be clustered.

    A refit has its own scale and fewer rows. So an `eps` or `min_rows` that the user typed is carried over as its
    `factor` against the suggested one, and a refit applies that to its own suggestion.
    """

    grouping: Grouping
    factors: dict[str, float] = field(default_factory=dict)

    @classmethod
    def of(
        cls, pipeline: Pipeline, features: Features, embedding: Embedding, sampled_labels: np.ndarray
    ) -> "RefitParameters":
        grouping = pipeline.used_grouping
        typed = [name for name in pipeline.clusterer.options if name != "k" and getattr(grouping, name)]
        if not typed:
            return cls(grouping)
        untyped = replace(grouping, eps=None, min_rows=None)
        suggested = replace(pipeline, grouping=untyped).partition(features, embedding)
        if np.array_equal(suggested.labels, sampled_labels):  # the same clusters deserve the same verdict
            return cls(untyped)
        return cls(untyped, {name: getattr(grouping, name) / getattr(suggested.grouping, name) for name in typed})

    def partition(self, pipeline: Pipeline, features: Features, embedding: Embedding) -> Partition:
        suggested = replace(pipeline, grouping=self.grouping).partition(features, embedding)
        if not self.factors:
            return suggested
        own = suggested.grouping
        eps = own.eps * self.factors["eps"] if own.eps and "eps" in self.factors else None
        min_rows = max(round((own.min_rows or 0) * self.factors.get("min_rows", 1)), 2)
        return replace(pipeline, grouping=replace(own, eps=eps, min_rows=min_rows)).partition(features, embedding)


class Refit:
    """The method fitted again, with a new seed, to a table of its own. It can then be clustered in any way."""

    def __init__(self, fits: Fits, fit: PlannedFit, dummies: Dummies, progress: Progress) -> None:
        self._pipeline = fit.pipeline
        self._table = fit.features
        self._dummies = dummies
        self._embedding = None
        self._last: tuple[RefitParameters, Partition] | None = None
        with suppress(TooUniformError):  # a resample of a tiny table may not vary at all, and is then one cluster
            self._embedding = fits.embedding(fit, progress)

    @cached_property
    def information(self) -> TableInformation:
        return TableInformation(self._dummies.folded(self._table))

    def figure(self, measure: Callable[[TableInformation, np.ndarray], float], parameters: RefitParameters) -> float:
        """A measure of its clusters on its own table. Where no column varies, clusters tell nothing."""
        try:
            return measure(self.information, self.labels(parameters))
        except TooUniformError:
            return 0.0

    def topic_separation(self, parameters: RefitParameters) -> float:
        """How far its clusters stand apart as topics, if its table is one text."""
        return topic_separation(self._table, self.labels(parameters))

    def _partition(self, parameters: RefitParameters, embedding: Embedding) -> Partition:
        """The last one is kept, since a verdict takes several figures of it."""
        last = self._last  # read once, since verdicts for other ks may share this refit
        if last is None or last[0] != parameters:
            last = self._last = parameters, parameters.partition(self._pipeline, self._table, embedding)
        return last[1]

    def labels(self, parameters: RefitParameters, rows: Features | None = None) -> np.ndarray:
        """The clusters of `rows`, or else of the rows fitted on."""
        if self._embedding:
            with suppress(TooUniformError):
                partition = self._partition(parameters, self._embedding)
                return partition.assign(self._embedding, rows.frame) if rows else partition.labels
        return np.zeros(len(rows or self._table), dtype=int)


class ValidationRefits:
    """The refits of one method to the judged rows. They serve for any algorithm and k.

    Neither a copied row nor a category's dummy columns are evidence of groups, so each counts once.
    """

    def __init__(
        self,
        pipeline: Pipeline,
        evidence: Features,
        progress: Progress,
        runs: Runs = Runs(3, 2, 2),
        log: ShuffledLog | None = None,
    ) -> None:
        evidence = pipeline.usable(evidence)
        self.rows = _rows_that_count(evidence)  # positions among the judged rows
        self.repeats = len(evidence) - len(self.rows)
        self.features = evidence.part(self.rows)
        self._references = References(self.features)
        self._dummies = self._references.dummies
        self.information = TableInformation(self._references.folded)
        self._pipeline = pipeline.lightened()
        self._rng = np.random.default_rng(pipeline.settings.random_state)
        self.failure = ""  # why all the refits of one kind failed, if they did

        self._fits = Fits()
        resamples = self._planned(self._resampled, runs.resamples)
        shuffles = self._planned(self._shuffled, runs.shuffles)
        nulls = self._planned(self._drawn, runs.nulls)

        ends = np.cumsum([0, *runs]) / sum(runs)
        no_groups = "Clustering tables that have no clusters"
        resampling = part(progress, ends[0], ends[1], "Refitting on resamples")
        self.resamples = self._refits(resamples, resampling)
        self.shuffles = self._refits(shuffles, part(progress, ends[1], ends[2], no_groups))
        self.nulls = self._refits(nulls, part(progress, ends[2], ends[3], no_groups))
        self.shuffled_logs = self._shuffled_logs(log.part(self.rows)) if log else []

    def _shuffled_logs(self, log: ShuffledLog) -> list[Features]:
        """Roll-ups of the shuffled log. There are none if it cannot stand for this log without its groups."""
        if log.keeps_groups(self._rng):
            return []
        tables = [log.rolled_into(self._shuffled(), self._rng) for _ in range(SHUFFLED_LOGS)]
        return [] if log.has_habits(self.features, tables) else tables

    def _planned(self, make_table: Callable[[], Features], count: int) -> list[PlannedFit]:
        planned = []
        for _ in range(count):
            table = make_table()
            planned.append(self._fits.plan(self._pipeline.with_seed(int(self._rng.integers(2**31))), table))
        return planned

    def _refits(self, planned: list[PlannedFit], progress: Progress) -> list[Refit]:
        """A refit that fails, as by diverging, tells nothing about the table, and is left out."""
        refits = []
        count = len(planned)
        for done, fit in enumerate(planned):
            try:
                refits.append(Refit(self._fits, fit, self._dummies, part(progress, done / count, (done + 1) / count)))
            except DeviceMemoryError:
                raise
            except InputError as error:
                if done + 1 == count and not refits:
                    self.failure = str(error)
        return refits

    def _resampled(self) -> Features:
        size = max(2, round(RESAMPLED_SHARE * len(self.features)))
        kept = np.sort(self._rng.permutation(len(self.features))[:size])
        return self.features.part(kept)

    def _shuffled(self) -> Features:
        return self._references.shuffle(self._rng)

    def _drawn(self) -> Features:
        return self._references.null(self._rng)

    def stability(self, labels: np.ndarray, parameters: RefitParameters) -> tuple[float, list[float]]:
        """The mean ARI with the refits on resamples, and each cluster's mean Jaccard overlap with its best match.

        Here and below, `labels` are those of the judged rows.
        """
        own = labels[self.rows]
        refitted = [refit.labels(parameters, self.features) for refit in self.resamples]
        overlaps = [_best_overlaps(own, again, labels.max() + 1) for again in refitted]
        return float(np.mean([agreement(own, again) for again in refitted])), np.mean(overlaps, axis=0).tolist()

    def shared(self, labels: np.ndarray) -> float:
        return self.information.shared(labels[self.rows])

    def shuffled_shared(self, parameters: RefitParameters) -> float:
        return max(refit.figure(TableInformation.shared, parameters) for refit in self.shuffles)

    def shuffled_log_shared(self, parameters: RefitParameters) -> float:
        """What the resamples' clusters still tell about the columns when they are given to the IDs of shuffled logs."""
        figures = [0.0]
        for refit, table in zip(cycle(self.resamples), self.shuffled_logs):
            with suppress(TooUniformError):
                figures.append(TableInformation(self._dummies.folded(table)).shared(refit.labels(parameters, table)))
        return max(figures)


def _best_overlaps(labels: np.ndarray, others: np.ndarray, clusters: int) -> np.ndarray:
    ours = np.equal.outer(np.arange(clusters), labels).astype(float)  # cluster × row
    theirs = np.equal.outer(np.arange(others.max() + 1), others).astype(float)
    in_both = ours @ theirs.T
    in_either = ours.sum(axis=1)[:, None] + theirs.sum(axis=1) - in_both
    return (in_both / np.maximum(in_either, 1)).max(axis=1, initial=0)


def _rows_that_count(features: Features) -> np.ndarray:
    """Every row, or only the distinct ones if rows repeat far more than chance gives, as few categories would."""
    is_repeat = features.frame.duplicated().to_numpy()
    if is_repeat.any():
        by_chance = without_groups(features).frame.duplicated().sum()
        if is_repeat.sum() > BEYOND_CHANCE_REPEATS * (by_chance + 1):
            return np.flatnonzero(~is_repeat)
    return np.arange(len(features))
