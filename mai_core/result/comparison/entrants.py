"""The things that are compared, each with stages for its clusters, its map and its scores."""

import copy
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from mai_core.base.checks import check_choice
from mai_core.base.errors import TooUniformError, quote
from mai_core.base.linear import principal_axes
from mai_core.base.memo import Memo
from mai_core.base.progress import Progress, part
from mai_core.base.sampling import sample_rows
from mai_core.clustering.base import NOISE, Partition
from mai_core.evaluation.choose_k import usual_ks
from mai_core.evaluation.like_for_like import BothWays, ch_both_ways, ch_of_vectors
from mai_core.evaluation.scores import ami, ari, calinski_harabasz
from mai_core.maps.every_row import DistinctRows, placed
from mai_core.maps.tsne import USUAL_SCALE, Map, make_map
from mai_core.pipeline.fits import Fits, PlannedFit
from mai_core.pipeline.pipeline import MAX_SEED, Pipeline
from mai_core.pipeline.registry import METHODS
from mai_core.pipeline.segmentation import Segmentation
from mai_core.representations.base import before_shrinkage, vector_chunks
from mai_core.representations.embedding import AXIS_ROWS, DIMENSIONS, Embedding
from mai_core.result.comparison.own import Own, check_names
from mai_core.result.graph import BoundStage, stage
from mai_core.result.stages import Stages

PointsAt = Callable[[np.ndarray], np.ndarray]  # from positions among the kept rows
NO_CH = BothWays(np.nan, np.nan)
NEUTRAL_METHOD = "plain"  # in whose space clusters that came with no vectors are drawn


class SeedScores(NamedTuple):
    """One run's scores, NaN where it has none. CH is on the true classes if there is a label, else on the clusters."""

    seed: int
    k: int  # the clusters that were found
    ch: float  # like for like: with no shrinkage towards centres
    ch_centres: float
    ami: float
    ari: float
    noise: float  # the share of rows in no cluster


class Entrant:
    """One thing that is compared. All take their rows, k, algorithm and first seed from the `lead` stages.

    Subclasses give the stages `fitted` and `partition`, and say how to cluster and measure what was fitted.
    """

    name: str
    title: str
    about: str
    is_own = True
    is_mai = False
    has_vectors = True
    why_no_map = ""
    note = ""
    fitted: Any
    partition: Any
    labels: Any  # the stage that gives each kept row's cluster
    points_at: Any

    def __init__(self, lead: Stages) -> None:
        self.lead = lead
        self.cache = lead.cache
        self.dataset = lead.dataset
        self.seed_number = 0
        self.scale = USUAL_SCALE

    def of_method(self, method: str) -> Self:
        raise NotImplementedError("an entrant is one method")

    def settle(self, progress: Progress) -> None:
        self.lead.settle(progress)

    @property
    def has_map(self) -> bool:
        return not self.why_no_map

    @property
    def has_ch(self) -> bool:
        return self.has_vectors

    @property
    def has_curve(self) -> bool:
        return self.pipeline.takes_k

    @property
    def given_names(self) -> dict[int, str]:
        """What the user called the clusters, if they are the user's."""
        return {}

    def names_for(self, matched_labels: np.ndarray) -> dict[int, str]:
        """Return `given_names` under the numbers that its clusters got by matching."""
        if not self.given_names:
            return {}
        clusters, first_rows = np.unique(self.labels.get(), return_index=True)
        numbers = dict(zip(clusters.tolist(), matched_labels[first_rows].tolist(), strict=True))
        return {numbers[cluster]: name for cluster, name in self.given_names.items() if cluster in numbers}

    @property
    def pipeline(self) -> Pipeline:
        return self.lead.of_method(NEUTRAL_METHOD).pipeline

    @property
    def seed(self) -> int:
        return (self.lead.asked.settings.random_state + self.seed_number) % (MAX_SEED + 1)

    @property
    def columns(self) -> Hashable:
        return self.dataset.key

    def map_stages(self, scale: str = USUAL_SCALE) -> list[BoundStage[Map]]:
        """Return the stages of its map, each better than the one before. The first is of the mapped rows."""
        raise NotImplementedError

    def _cluster(self, fitted: Any, pipeline: Pipeline) -> np.ndarray:
        """Return the sampled rows' clusters under another seed or k."""
        raise NotImplementedError

    def plan_refit(self) -> None:
        """Make it known that this seed is wanted, so that it can be fitted along with the others."""

    def _refitted(self, fitted: Any, progress: Progress) -> Any:
        """Return what this seed fits, which is `fitted` itself if no seed bears on it."""
        return fitted

    def _ch(self, fitted: Any, rows: np.ndarray, groups: np.ndarray) -> BothWays:
        """Return the CH of these groups of kept rows."""
        raise NotImplementedError

    def _ch_of_each(self, fitted: Any, rows: np.ndarray, groupings: list[np.ndarray]) -> list[float]:
        """Return the like-for-like CH of several groupings of the same kept rows."""
        raise NotImplementedError

    @stage("Embedding the rows")
    def points(self, progress: Progress, points_at: PointsAt) -> np.ndarray:
        """The sampled rows, as maps see them."""
        return points_at(self.dataset.features.sample)

    def scores(self, seed: int = 0) -> BoundStage[SeedScores]:
        """Return the stage that scores a run. Seed number 0 is the run on show, and the others count on from it."""
        if not seed:
            return self.shown_scores
        other = copy.copy(self)
        other.seed_number = seed
        other.plan_refit()
        return other.further_scores

    @stage("Scoring", reads="columns")
    def shown_scores(self, progress: Progress, fitted: Any, partition: Partition | np.ndarray) -> SeedScores:
        labels = partition.labels if isinstance(partition, Partition) else partition
        return self._scored(self.lead.asked.settings.random_state, labels, self._ch_of_run(fitted, labels))

    @stage("Scoring another seed", reads="seed", patient=True)
    def further_scores(self, progress: Progress, fitted: Any, shown_scores: SeedScores) -> SeedScores:
        """The whole run is one job, so that all of it stands back, and only its figures are kept."""
        refitted = self._refitted(fitted, part(progress, 0, 0.8))
        progress(0.8, "Clustering")
        labels = self._cluster(refitted, self.pipeline.with_seed(self.seed))
        progress(0.9, "Scoring")
        if refitted is fitted and self.dataset.truth is not None:
            return self._scored(self.seed, labels, BothWays(shown_scores.ch, shown_scores.ch_centres))
        return self._scored(self.seed, labels, self._ch_of_run(refitted, labels))

    @stage("Trying each k", patient=True)
    def curve(self, progress: Progress, fitted: Any, shown_scores: SeedScores) -> pd.DataFrame:
        """The run on show, clustered with each k. CH is on those clusters, since that of the classes has no k."""
        features, truth = self.dataset.features, self.dataset.truth
        ks = sorted({*usual_ks(len(features.judged)), self.pipeline.grouping.k or 2} - {1})
        labels_by_k = {}
        for done, k in enumerate(ks):
            progress(done / len(ks), f"Clustering with k = {k}")
            with suppress(TooUniformError):
                labels_by_k[k] = self._cluster(fitted, self.pipeline.with_k(k))
        runs = list(labels_by_k.values())
        ch = self._ch_of_each(fitted, self.dataset.map_rows, [labels[features.mapped] for labels in runs])
        matches = [np.nan if truth is None else ami(truth, labels) for labels in runs]
        return pd.DataFrame({"k": list(labels_by_k), "ch": ch, "ami": matches})

    def _ch_of_run(self, fitted: Any, labels: np.ndarray) -> BothWays:
        """CH on the true classes of the sampled rows. With no label it is on the clusters of the mapped rows."""
        features = self.dataset.features
        if not self.has_ch:
            return NO_CH
        if self.dataset.truth is not None:
            return self._ch(fitted, features.sample, self.dataset.truth)
        return self._ch(fitted, self.dataset.map_rows, labels[features.mapped])

    def _scored(self, seed: int, labels: np.ndarray, ch: BothWays) -> SeedScores:
        truth = self.dataset.truth
        return SeedScores(
            seed=seed,
            k=len(np.unique(labels[labels != NOISE])),
            ch=ch.before,
            ch_centres=ch.after,
            ami=np.nan if truth is None else ami(truth, labels),
            ari=np.nan if truth is None else ari(truth, labels),
            noise=float((labels == NOISE).mean()),
        )


class MethodEntrant(Entrant):
    """One of the package's methods. It shares its fit, clusters and map with every other page."""

    is_own = False

    def __init__(self, lead: Stages, method: str) -> None:
        super().__init__(lead)
        self.name = self.method = method
        described = METHODS[method]
        self.title, self.about = described.title, described.about
        self.is_mai, self.has_vectors = described.is_mai, described.makes_vectors
        self.note = described.text_note(self.dataset.features, self.dataset.titles)
        # Shared with the copies that stand for its other seeds.
        self._fits = Fits()
        self._planned: dict[int, PlannedFit] = {}  # by seed
        if not described.has_map:
            self.why_no_map = f"{self.title} has no map, since it clusters the rows without making vectors of them."

    @property
    def stages(self) -> Stages:
        """Looked up afresh, since the lead's recommended k may have arrived just now."""
        return self.lead.of_method(self.method)

    @property
    def pipeline(self) -> Pipeline:
        return self.stages.pipeline

    @property
    def fitted(self) -> BoundStage[Embedding]:
        return self.stages.embedding

    @property
    def partition(self) -> BoundStage[Partition]:
        return self.stages.partition

    @property
    def assigned(self) -> BoundStage[Segmentation]:
        return self.stages.assigned

    @stage("Assigning the rows")
    def labels(self, progress: Progress, assigned: Segmentation) -> np.ndarray:
        return assigned.labels

    @stage("Embedding the rows")
    def points_at(self, progress: Progress, fitted: Embedding) -> PointsAt:
        frame = self.dataset.features.frame
        return lambda rows: fitted.unshrunk_points(frame.iloc[rows])

    def map_stages(self, scale: str = USUAL_SCALE) -> list[BoundStage[Map]]:
        stages = self.stages.asking(replace(self.stages.request, examples=(), edits=()))
        stages.scale = scale
        return stages.map_stages

    def _cluster(self, fitted: Embedding, pipeline: Pipeline) -> np.ndarray:
        return pipeline.partition(self.dataset.features, fitted).labels

    def plan_refit(self) -> None:
        if self.is_mai and self.seed not in self._planned and not self.further_scores.finished:
            # Only the planned fits hold their groundwork, so it is freed with the last of them.
            memo = next((fit.memo for fit in self._planned.copy().values()), Memo())
            self._planned[self.seed] = self._fits.plan(self.pipeline.with_seed(self.seed), self.dataset.features, memo)

    def _refitted(self, fitted: Embedding, progress: Progress) -> Embedding:
        if "random_state" not in METHODS[self.method].arguments(self.pipeline.settings):
            return fitted
        if fit := self._planned.pop(self.seed, None):
            return self._fits.embedding(fit, progress)
        return self.pipeline.with_seed(self.seed).embed(self.dataset.features, progress)

    def _ch(self, fitted: Embedding, rows: np.ndarray, groups: np.ndarray) -> BothWays:
        return ch_both_ways(fitted.model, self.dataset.features.frame.iloc[rows], groups)

    def _ch_of_each(self, fitted: Embedding, rows: np.ndarray, groupings: list[np.ndarray]) -> list[float]:
        if not self.has_vectors:
            return [np.nan] * len(groupings)
        blocks = list(vector_chunks(before_shrinkage(fitted.model), self.dataset.features.frame.iloc[rows]))
        return [calinski_harabasz(blocks, groups) for groups in groupings]


class GivenClusters(MethodEntrant):
    """The user's own clusters. They have no vectors, so they are drawn and measured in plain encoding's."""

    is_own = True

    def __init__(self, lead: Stages, own: Own) -> None:
        super().__init__(lead, NEUTRAL_METHOD)
        self.own = own
        self.name = self.title = own.name
        self.about = "your own clusters"
        self.has_vectors = False
        self.note = f"{quote(own.name)} came with no vectors, so it is drawn on plain encoding's map"
        self.note += "." if self.dataset.label else ", and its CH is measured in that encoding."

    @property
    def has_ch(self) -> bool:
        """That of the true classes would be plain encoding's."""
        return not self.dataset.label

    @property
    def has_curve(self) -> bool:
        return False

    @property
    def given_names(self) -> dict[int, str]:
        return dict(enumerate(self.own.cluster_names))

    @property
    def given(self) -> Hashable:
        return self.own.digest, self.dataset.fit_key, self.lead.asked.settings.random_state

    @stage("Reading the clusters", reads="given")
    def labels(self, progress: Progress) -> np.ndarray:
        assert self.own.clusters is not None
        return self.own.clusters[self.dataset.kept]

    @stage("Reading the clusters")
    def partition(self, progress: Progress, labels: np.ndarray) -> np.ndarray:  # type: ignore[override]
        return labels[self.dataset.features.sample]

    def _cluster(self, fitted: Embedding, pipeline: Pipeline) -> np.ndarray:
        assert self.own.clusters is not None
        return self.own.clusters[self.dataset.sampled_rows]


class GivenVectors(Entrant):
    """The user's own vectors. They are narrowed, clustered and mapped as a method's are, and are not rescaled."""

    def __init__(self, lead: Stages, own: Own) -> None:
        super().__init__(lead)
        assert own.vectors is not None
        self.own = own
        self.vectors = own.vectors
        self.name = self.title = own.name
        self.about = "your own vectors"

    @property
    def given(self) -> Hashable:
        return self.own.digest, self.dataset.fit_key

    @property
    def grouping(self) -> Hashable:
        return self.pipeline.grouping, self.lead.of_method(NEUTRAL_METHOD).clusterer

    @stage("Reading the vectors", reads="given")
    def fitted(self, progress: Progress) -> np.ndarray:
        """The kept rows' points."""
        vectors = self.own.vectors_of(self.dataset.kept)
        vectors -= vectors.mean(axis=0)
        vectors /= np.abs(vectors).max()  # one factor for all, which keeps any units within float32's range
        if vectors.shape[1] > DIMENSIONS:
            vectors = vectors @ principal_axes(vectors[sample_rows(len(vectors), AXIS_ROWS)], DIMENSIONS)[0]
        return vectors.astype(np.float32)

    @stage("Clustering", reads="grouping")
    def partition(self, progress: Progress, fitted: np.ndarray) -> Partition:
        return self._partition(fitted, self.pipeline)

    @stage("Assigning the rows")
    def labels(self, progress: Progress, fitted: np.ndarray, partition: Partition) -> np.ndarray:
        features = self.dataset.features
        if len(features.sample) == len(features):
            return partition.labels
        labels = partition.predictor.assign(features.frame, fitted)
        labels[features.sample] = partition.labels
        return labels

    @stage("Embedding the rows")
    def points_at(self, progress: Progress, fitted: np.ndarray) -> PointsAt:
        return fitted.__getitem__

    @stage("Mapping", reads="scale")
    def given_map(self, progress: Progress, fitted: np.ndarray) -> Map:
        return make_map(fitted[self.dataset.map_rows], progress, scale=self.scale)

    @stage("Placing every row")
    def placed_map(self, progress: Progress, fitted: np.ndarray, given_map: Map) -> Map:
        rows = DistinctRows.of(pd.DataFrame(fitted), pd.DataFrame.to_numpy)
        return placed(rows, self.dataset.map_rows, given_map, progress, self.scale)

    def map_stages(self, scale: str = USUAL_SCALE) -> list[BoundStage[Map]]:
        other = copy.copy(self)
        other.scale = scale
        is_whole = len(self.dataset.map_rows) == len(self.dataset)
        return [other.given_map] if is_whole else [other.given_map, other.placed_map]

    def _partition(self, points: np.ndarray, pipeline: Pipeline) -> Partition:
        features = self.dataset.features
        return pipeline.fit_points(features.part(features.sample), points[features.sample])

    def _cluster(self, fitted: np.ndarray, pipeline: Pipeline) -> np.ndarray:
        return self._partition(fitted, pipeline).labels

    def _ch(self, fitted: np.ndarray, rows: np.ndarray, groups: np.ndarray) -> BothWays:
        return ch_of_vectors(self.vectors[self.dataset.kept[rows]], groups)

    def _ch_of_each(self, fitted: np.ndarray, rows: np.ndarray, groupings: list[np.ndarray]) -> list[float]:
        blocks = [(slice(None), self.vectors[self.dataset.kept[rows]])]
        return [calinski_harabasz(blocks, groups) for groups in groupings]


def entrants(stages: Stages, methods: Iterable[str], own: Sequence[Own] = ()) -> list[Entrant]:
    """Return these methods and then the user's own, all on the rows and at the k of `stages`."""
    check_names(own)
    compared: list[Entrant] = []
    for method in dict.fromkeys(methods):
        check_choice("The method", method, METHODS)
        compared.append(MethodEntrant(stages, method))
    return compared + [(GivenClusters if each.vectors is None else GivenVectors)(stages, each) for each in own]
