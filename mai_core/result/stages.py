"""The stages that answer a request. Python and the command line run them inline, and the dashboard as jobs.

embedding → advice → partition → assigned → taught → named → edited → profiles, trees, confidence, scores
    └→ map → placed → refined        └→ verdict ← refits
"""

import copy
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from mai_core.base.progress import Progress, meanwhile, part, silent
from mai_core.clustering.base import NOISE, Grouping, Partition
from mai_core.data.dataset import Dataset
from mai_core.evaluation.choose_k import KAdvice
from mai_core.evaluation.shuffled_log import ShuffledLog
from mai_core.explain.profiles.clusters import Profiles, describe
from mai_core.explain.profiles.naming import with_suggested_names
from mai_core.explain.rules.scores import Scores, rules_for_query
from mai_core.explain.rules.tree import Tree, default_tree, grow_trees
from mai_core.export.shareable import Shareable
from mai_core.export.typing_tool.curve import TypingCurve, typing_curve
from mai_core.maps import refining
from mai_core.maps.every_row import DistinctRows, Overview, PointsOf, WholeMap, placed
from mai_core.maps.tsne import USUAL_SCALE, Map, make_map
from mai_core.pipeline import steering
from mai_core.pipeline.confidence import confidence_columns
from mai_core.pipeline.model import Edit
from mai_core.pipeline.names import cluster_columns
from mai_core.pipeline.pipeline import Pipeline, score
from mai_core.pipeline.refits import ValidationRefits
from mai_core.pipeline.registry import METHODS
from mai_core.pipeline.segmentation import Segmentation, assign_every_row
from mai_core.pipeline.verdict import Standing, Verdict, standing
from mai_core.representations.embedding import Embedding
from mai_core.representations.mai.estimator import MAI, with_output
from mai_core.request.request import Request
from mai_core.result.graph import BoundStage, Cache, stage

MAP_DECIMALS = 4


class Stages:
    """One request, its dataset and a cache, which requests about the same file may share.

    `model` is MAI as it was trained on this dataset with these settings, if that was done elsewhere, and `snapshots`
    are of that training. `asking_notes` are about how the request was put, such as columns that a guess left out.
    """

    def __init__(
        self,
        request: Request,
        dataset: Dataset,
        cache: Cache | None = None,
        model: MAI | None = None,
        snapshots: dict[int, np.ndarray] | None = None,
        asking_notes: Sequence[str] = (),
    ) -> None:
        self.request = request
        self.dataset = dataset
        self.cache = cache or Cache()
        self.model = model
        self.snapshots = snapshots or {}
        self.asking_notes = list(asking_notes)
        self.scale = USUAL_SCALE

    def asking(self, request: Request) -> Self:
        """Return the stages of another request about the same dataset. They share whatever did not change."""
        other = copy.copy(self)
        other.request = request
        vars(other).pop("_named_clusters", None)
        return other

    def of_method(self, method: str) -> Self:
        """Return the automatic clusters of any method at this k. An eps is of one method's scale, so is not shared."""
        if method == self.lead:
            return self
        grouping = replace(self.asked.grouping, k=self.k, eps=None, min_rows=None)
        pipeline = Pipeline(method, self.asked.settings, grouping)
        return self.asking(replace(self.request, pipeline=pipeline, k_range=None, examples=(), edits=()))

    # What the request asks for

    @property
    def asked(self) -> Pipeline:
        return self.request.pipeline

    @property
    def lead(self) -> str:
        return self.asked.method

    @property
    def edits(self) -> tuple[Edit, ...]:
        return self.request.edits

    @property
    def k(self) -> int | None:
        """The k that was set, or else the recommended one once it is known."""
        if self.asked.grouping.k:
            return self.asked.grouping.k
        advice = self.advice.finished
        return advice.k if advice else None

    @property
    def pipeline(self) -> Pipeline:
        """The pipeline as it is carried out: with that k, the steps that were trained, and no idle option."""
        pipeline = self._trained.with_k(self.k)
        return replace(pipeline, grouping=pipeline.used_grouping)

    @property
    def _trained(self) -> Pipeline:
        return self.asked.as_trained(self.model) if self.model else self.asked

    def settle(self, progress: Progress = silent) -> None:
        """Choose k, if it was left open."""
        if self.asked.needs_k:
            self.advice.get(progress)

    # What stages read. Each is equal for requests that give such a stage the same result.

    @property
    def vectors(self) -> tuple[object, ...]:
        """The columns, rows and settings behind the method's vectors. Methods that share a representation share it."""
        method = METHODS[self.lead]
        settings = self._trained.settings
        arguments = method.arguments(replace(settings, steps=settings.planned_steps))
        without_text = self.lead if method.text_note(self.dataset.features) else None  # since a refusal names it
        return self.dataset.fit_key, method.representation, tuple(arguments.items()), without_text

    @property
    def clusterer(self) -> Hashable:
        """A minimum size follows the survey weights even where the fit, and so `vectors`, does not."""
        return self.lead, self.asked.settings.random_state, self.asked.grouping.min_size and self.weights

    @property
    def grouping(self) -> Grouping:
        return self.pipeline.grouping

    @property
    def candidates(self) -> Hashable:
        return self.asked.for_advice.grouping, self.request.k_range

    @property
    def lesson(self) -> Hashable:
        """The examples and the number of clusters that they give, whatever their groups are called."""
        groups = steering.group_indices(self.request.examples)
        k = self._recorded.used_grouping.k or len({group for _, group in groups})
        return groups, k

    @property
    def weights(self) -> Hashable:
        return self.dataset.weighting_key

    @property
    def titles(self) -> Hashable:
        return tuple((name, spec.title) for name, spec in self.dataset.specs.items() if spec.title and spec.is_used)

    @property
    def columns(self) -> Hashable:
        """Every column's spec, also of those that only describe or score the clusters."""
        return self.dataset.key

    # The clusters

    @stage("Fitting", reads="vectors")
    def embedding(self, progress: Progress) -> Embedding:
        method = METHODS[self.lead]
        if self.model and method.is_mai:
            model = with_output(self.model, method.fixed.get("output", "features"))
            return Embedding.of(model, self.dataset.features, progress)
        return self._trained.embed(self.dataset.features, progress)

    @stage("Choosing k", reads="clusterer candidates")
    def advice(self, progress: Progress, embedding: Embedding) -> KAdvice:
        return self.asked.advise(self.dataset.features, embedding, progress, self.request.k_range)

    @stage("Clustering", reads="clusterer grouping")
    def partition(self, progress: Progress, embedding: Embedding) -> Partition:
        """The automatic clusters of the sampled rows."""
        return self.pipeline.partition(self.dataset.features, embedding)

    @stage("Assigning the rows")
    def assigned(self, progress: Progress, embedding: Embedding, partition: Partition) -> Segmentation:
        """The automatic clusters of every row."""
        return self._as_asked(assign_every_row(self.dataset, self._recorded, embedding, partition, progress))

    @stage("Teaching", reads="lesson")
    def taught(self, progress: Progress, assigned: Segmentation) -> Segmentation:
        return steering.taught(self._as_asked(assigned), self.request.examples, progress)

    @property
    def unedited(self) -> BoundStage[Segmentation]:
        return self.taught if self.request.examples else self.assigned

    @stage("Naming the clusters", reads="weights titles")
    def named(self, progress: Progress, unedited: Segmentation) -> Segmentation:
        return with_suggested_names(self._as_asked(unedited))

    @property
    def before_edit(self) -> BoundStage[Segmentation]:
        return self.with_edits(self.edits[:-1]).segmentation

    @stage("Editing", reads="edits")
    def edited(self, progress: Progress, before_edit: Segmentation) -> Segmentation:
        """Each edit builds on the last, so that undo and redo cost nothing."""
        return with_suggested_names(steering.edited(self._as_asked(before_edit), self.edits[-1], progress))

    @property
    def segmentation(self) -> BoundStage[Segmentation]:
        """The clusters after the examples and the edits, under their suggested names."""
        return self.edited if self.edits else self.named

    def with_edits(self, edits: tuple[Edit, ...]) -> Self:
        return self.asking(replace(self.request, edits=edits))

    def renamed(self, names: Mapping[int, str]) -> Self:
        return self.asking(self.request.renamed(self.clusters, names))

    # Whether they are real

    @stage("Checking whether the clusters are real", reads="vectors refitted", patient=True)
    def refits(self, progress: Progress) -> ValidationRefits:
        """They serve every k and algorithm, which therefore get their verdict at once."""
        return ValidationRefits(
            self._trained, self.dataset.features.evidence, progress, log=ShuffledLog.of(self.dataset)
        )

    @property
    def refitted(self) -> Hashable:
        return self.lead, self.asked.settings.random_state, self.weights

    @stage("Checking whether the clusters are real", patient=True)
    def verdict(self, progress: Progress, assigned: Segmentation, refits: ValidationRefits) -> Verdict:
        """The verdict on the automatic clusters, since refits cannot repeat a person's steering."""
        return self._as_asked(assigned).judge(progress, refits)

    @stage("Refitting", patient=True)
    def standing(self, progress: Progress, embedding: Embedding, partition: Partition) -> Standing:
        """A lighter check than the verdict, by which methods are compared."""
        return standing(
            self.pipeline.as_fitted(embedding, partition), self.dataset.features, partition.labels, progress
        )

    # Their map

    @stage("Mapping", reads="scale")
    def automatic_map(self, progress: Progress, embedding: Embedding) -> Map:
        return self._draw(embedding.unshrunk_points(self.dataset.features.checked.frame), progress)

    @stage("Mapping", reads="scale")
    def taught_map(self, progress: Progress, taught: Segmentation) -> Map:
        """The map on which the columns count as the examples have taught."""
        return self._draw(taught.map_points(), progress)

    @property
    def clusters_map(self) -> BoundStage[Map]:
        return self.taught_map if self.request.examples else self.automatic_map

    @property
    def map_source(self) -> BoundStage[Embedding] | BoundStage[Segmentation]:
        """What gives the points of `clusters_map`."""
        return self.taught if self.request.examples else self.embedding

    @stage("Placing every row")
    def placed_map(self, progress: Progress, map_source: Embedding | Segmentation, clusters_map: Map) -> Map:
        """The sample's map, with every other kept row added."""
        rows = DistinctRows.of(self.dataset.features.frame, _points_of(map_source), part(progress, 0, 0.6))
        return placed(rows, self.dataset.map_rows, clusters_map, part(progress, 0.6, 1), self.scale)

    @stage("Refining the map", spare=True)
    def refined_map(self, progress: Progress, map_source: Embedding | Segmentation, placed_map: Map) -> Map:
        """The same shape, with each row nearer to its own neighbours."""
        assert isinstance(placed_map, WholeMap)
        rows = DistinctRows.of(self.dataset.features.frame, _points_of(map_source), part(progress, 0, 0.05))
        return refining.refined(rows, placed_map, part(progress, 0.05, 1))

    @property
    def map_stages(self) -> list[BoundStage[Map]]:
        """The stages of the map that pay for a table of this size, each better than the one before."""
        if self._sample_is_whole:
            return [self.clusters_map]
        if refining.pays(len(self.dataset), self.scale):
            return [self.clusters_map, self.placed_map, self.refined_map]
        return [self.clusters_map, self.placed_map]

    @property
    def _sample_is_whole(self) -> bool:
        return len(self.dataset.map_rows) == len(self.dataset)

    def whole_map(self, progress: Progress = silent, refined: bool = False) -> Map:
        """Return the first map that has every kept row or, if `refined`, the best."""
        stages = self.map_stages if refined else self.map_stages[:2]
        return stages[-1].get(progress)

    def map_columns(self, progress: Progress = silent, refined: bool = False) -> dict[str, np.ndarray]:
        """Return the kept rows' places on the map, as an export adds them."""
        x, y = self.whole_map(progress, refined).positions.astype(float).round(MAP_DECIMALS).T
        return {"map_x": x, "map_y": y}

    def overview(self, progress: Progress = silent) -> Overview:
        """Return the sample's map with the rare groups. Until every row is placed, only the sampled are searched."""
        dataset = self.dataset
        sample = self.clusters_map.get(part(progress, 0, 0.9))
        if self._sample_is_whole:
            return Overview(**vars(sample), rows=dataset.map_rows)
        searched = np.arange(len(dataset))
        whole = self.placed_map.finished
        if whole is None:
            searched = dataset.features.sample
            rows = DistinctRows.of(dataset.features.sampled, _points_of(self.map_source.get()))
            whole = placed(rows, dataset.features.mapped, sample)
        assert isinstance(whole, WholeMap)
        return Overview.of(whole, searched, dataset.map_rows, sample)

    def _draw(self, points: np.ndarray, progress: Progress) -> Map:
        return make_map(points, progress, scale=self.scale)

    # What they are like

    @stage("Describing the clusters", reads="columns")
    def profiles(self, progress: Progress, segmentation: Segmentation) -> Profiles:
        medoids = segmentation.partition.predictor.innermost.central_rows.tolist()
        return describe(self.dataset, segmentation.labels, segmentation.points, medoids)

    @stage("Scoring", reads="columns")
    def own_scores(self, progress: Progress, segmentation: Segmentation) -> dict[str, float]:
        truth = self._as_asked(segmentation).truth
        return score(self.dataset, segmentation.embedding, segmentation.partition, truth)

    @stage("Growing the tree", reads="columns")
    def trees(self, progress: Progress, segmentation: Segmentation) -> dict[int, Tree]:
        """A decision tree of each depth."""
        return grow_trees(self._as_asked(segmentation), progress)

    @stage("Preparing the query")
    def query_rules(self, progress: Progress, segmentation: Segmentation, trees: dict[int, Tree]) -> Tree | Scores:
        """What the SQL follows: the suggested tree, unless that is too often wrong."""
        return rules_for_query(self._as_asked(segmentation), trees, progress)

    @stage("Choosing the questions", reads="columns")
    def typing_curve(self, progress: Progress, segmentation: Segmentation) -> TypingCurve:
        """The typing tool of each length, and its accuracy."""
        return typing_curve(self._as_asked(segmentation), progress)

    @stage("Weighing each row")
    def confidence(self, progress: Progress, segmentation: Segmentation) -> dict[str, np.ndarray]:
        """Each kept row's confidence and second cluster."""
        return confidence_columns(segmentation, self.dataset.features.frame, segmentation.labels, progress)

    # The result, worked out inline where it is not finished

    def run(self, progress: Progress = silent, judged: bool = False) -> Self:
        """Make the clusters and, if they are to be `judged` at once, their verdict and profiles.

        The verdict's refits then run beside the fit, and the profiles beside the verdict.
        """
        self.dataset.check()
        if not judged:
            self.segmentation.get(progress)
            return self
        assert self.vectors  # worked out here, so that two threads do not both prepare the features
        with meanwhile(self.refits.get) as refits:
            self.segmentation.get(part(progress, 0, 0.7))
            progress(0.7, "Checking whether the clusters are real")
            with meanwhile(self.profiles.get) as profiles:
                refits.result()
                self.verdict.get(part(progress, 0.7, 1))
                profiles.result()
        return self

    @property
    def clusters(self) -> Segmentation:
        """The clusters under the typed names, with their verdict if that has been worked out."""
        if self._named_clusters.verdict is not self.verdict.finished:
            self._named_clusters = replace(self._named_clusters, verdict=self.verdict.finished)
        return self._named_clusters

    @cached_property
    def _named_clusters(self) -> Segmentation:
        return self.request.naming(self._as_asked(self.segmentation.get()))

    @property
    def names(self) -> dict[int, str]:
        return self.clusters.names

    @property
    def _recorded(self) -> Pipeline:
        """The pipeline that clusters are saved with. The best k of a range is held as if it had been asked for."""
        return self.asked.with_k(self.k) if self.request.k_range else self.asked

    def _as_asked(self, segmentation: Segmentation) -> Segmentation:
        """Return clusters that an equal fit gave, with this request's own pipeline and columns."""
        return replace(
            segmentation,
            dataset=self.dataset,
            specs=self.dataset.specs,
            pipeline=self._recorded,
            advice=self.advice.finished,
            k_from_range=bool(self.request.k_range),
        )

    def labels_of_file(self) -> np.ndarray:
        """Return the cluster of each of the file's rows. One that was left out gets −1, as noise does."""
        labels = np.full(len(self.dataset.source.frame), NOISE)
        labels[self.dataset.kept] = self.clusters.labels
        return labels

    def row_columns(self, confident: bool = False, progress: Progress = silent) -> dict[str, np.ndarray]:
        """Return the columns that an export adds to the kept rows: cluster, name and, if asked, confidence."""
        columns = cluster_columns(self.clusters.labels, self.names)
        return columns | self.confidence.get(progress) if confident else columns

    def shareable(self) -> Shareable:
        """Return the view from which everything for other people is written."""
        words = self.request.report_words
        return Shareable(self.clusters, self.profiles.get, lambda: default_tree(self.trees.get()), words)


def _points_of(source: Embedding | Segmentation) -> PointsOf:
    return source.unshrunk_points if isinstance(source, Embedding) else source.map_points_of


def segment(dataset: Dataset, pipeline: Pipeline, progress: Progress = silent) -> Segmentation:
    """Return a dataset's automatic clusters, unnamed, for work that needs nothing more of a request."""
    dataset.check()
    return Stages(Request.about(dataset, pipeline=pipeline), dataset).assigned.get(progress)
