"""The background jobs of each method on one dataset, as Compare shows them. Each is computed once."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np

from mai_core.base.jobs import Job
from mai_core.base.progress import Progress
from mai_core.clustering.base import Grouping, Partition
from mai_core.evaluation.choose_k import KAdvice
from mai_core.evaluation.information import TableInformation
from mai_core.evaluation.like_for_like import BothWays, ch_both_ways
from mai_core.evaluation.references import twin_dataset
from mai_core.evaluation.scores import ami
from mai_core.maps.tsne import USUAL_SCALE, Map, make_map
from mai_core.pipeline.min_size import MinSize, checked_size
from mai_core.pipeline.pipeline import Pipeline, score
from mai_core.pipeline.registry import METHODS
from mai_core.pipeline.verdict import Standing, standing
from mai_core.representations.embedding import Embedding
from mai_core.representations.mai.estimator import with_output
from mai_core.request.request import Request
from mai_core.workspace.cache import Key, Results
from mai_core.workspace.training.run import Run

OF_VECTORS = ("embedding", "map")  # kinds of result that no clustering changes
OF_THE_LABEL = ("scores", "ch", "summary")  # and those that the label changes


def at_scale(key: Key, scale: str) -> Key:
    """The key of a map at that scale. Only the usual one is saved."""
    return key if scale == USUAL_SCALE else Key("rescaled map", (key, scale))


class MethodJobs:
    """The request names the `lead` method, whose recommended k serves every method. All clusters here are automatic.

    MAI's vectors come from `run`, which was trained on this dataset with these settings. Other methods need none.
    Jobs that cluster can be asked for once `settled()` is done.
    """

    def __init__(self, results: Results, request: Request, run: Run | None) -> None:
        self.results = results
        self.dataset = request.dataset
        self.features = request.dataset.features
        self.asked = request.pipeline
        self.lead = request.pipeline.method
        self.model = run.model if run else None
        self.snapshots = run.snapshots if run else {}

    def key(self, kind: str, method: str) -> Key:
        """The key of one method's result. It is made of what that depends on, so the same choices find it again."""
        if kind in OF_VECTORS:
            return Key(kind, self._vectors(method))
        pipeline = replace(self.asked, method=method).for_advice if kind == "advice" else self.pipeline(method)
        clusters = self._vectors(method), method, pipeline.grouping, pipeline.settings.random_state, self.weighting
        return Key(kind, (clusters, self.dataset.key) if kind in OF_THE_LABEL else clusters)

    @property
    def weighting(self) -> Hashable:
        """The survey weights shape clusters only through a least size."""
        return self.asked.grouping.min_size and self.dataset.weighting_key

    def _vectors(self, method: str) -> tuple[object, ...]:
        """What a method's vectors depend on. Methods that share a representation share them."""
        settings = self.asked.settings
        if self.model:
            settings = replace(settings, steps=self.model.n_steps_)
        about = METHODS[method]
        without_text = method if about.text_note(self.features) else None  # by name, since a refusal names it
        return self.dataset.fit_key, about.representation, tuple(about.arguments(settings).items()), without_text

    def job(self, kind: str, method: str, job: Job[Any]) -> Job[Any]:
        """The job that gives this result: an earlier one, or else `job`."""
        return self.results.get(self.key(kind, method), job)

    def finished(self, kind: str, method: str) -> Any:
        """That result, or None. Starts nothing."""
        return self.results.finished(self.key(kind, method))

    @property
    def k(self) -> int | None:
        """The k that was set, or else the recommended one once it is known."""
        advice = self.finished("advice", self.lead)
        return self.asked.grouping.k or (advice.k if advice else None)

    def pipeline(self, method: str) -> Pipeline:
        """How this method is clustered here. An eps belongs to the lead's scale, so others get their own."""
        grouping = self.asked.grouping if method == self.lead else self._shared_grouping
        pipeline = Pipeline(method, self.asked.settings, replace(grouping, k=self.k))
        return replace(pipeline, grouping=pipeline.used_grouping)

    @property
    def _shared_grouping(self) -> Grouping:
        """The choices that mean the same on any method's scale."""
        return replace(self.asked.grouping, k=self.k, eps=None, min_rows=None)

    def settled(self) -> Job[Any]:
        """Done once the k is known."""
        return self.advice() if self.asked.needs_k else Job.holding(None)

    def embedding(self, method: str) -> Job[Embedding]:
        about = METHODS[method]

        def work(progress: Progress) -> Embedding:
            if self.model and about.is_mai:
                model = with_output(self.model, about.fixed.get("output", "features"))
                return Embedding.of(model, self.features, progress)
            return replace(self.asked, method=method).embed(self.features, progress)

        return self.job("embedding", method, Job(f"Fitting {about.title}", work))

    def map(self, method: str, scale: str = USUAL_SCALE) -> Job[Map]:
        def work(progress: Progress, embedding: Embedding) -> Map:
            return self._drawn(method, embedding.loose_points(self.features.checked.frame), scale, progress)

        job = Job(f"Mapping {METHODS[method].title}", work, self.embedding(method))
        return self.results.get(at_scale(self.key("map", method), scale), job)

    def _drawn(self, method: str, points: np.ndarray, scale: str, progress: Progress) -> Map:
        """A map that starts from the method's last one of these rows, and so is quicker and stays in place."""
        place = method, self.dataset.source.digest, self.dataset.row_filter, len(self.dataset)
        drawn = make_map(points, progress, self.results.last_maps.get(place), scale=scale)
        if scale == USUAL_SCALE:
            self.results.last_maps[place] = drawn.positions
        return drawn

    def without_groups(self) -> "MethodJobs":
        """The same methods, settings and k on the table's twin that has no groups. Call it once `settled` is done."""
        twin = self.results.latest("twin", self.dataset.fit_key, lambda: twin_dataset(self.dataset))
        settings = self.asked.settings
        if self.model:
            settings = self.asked.as_trained(self.model).settings
        grouping = self._shared_grouping
        if grouping.min_size:  # as a share, since the twin has fewer rows and no survey weight
            share = MinSize.of(grouping.min_size, self.features).share
            grouping = replace(grouping, min_size=checked_size(f"{100 * share:.9f}%"))
        pipeline = Pipeline(self.lead, settings, grouping)
        return MethodJobs(self.results, Request(twin, pipeline), None)

    def advice(self) -> Job[KAdvice]:
        def work(progress: Progress, embedding: Embedding) -> KAdvice:
            return self.asked.advise(self.features, embedding, progress)

        return self.job("advice", self.lead, Job("Choosing k", work, self.embedding(self.lead)))

    def partition(self, method: str) -> Job[Partition]:
        pipeline = self.pipeline(method)

        def work(progress: Progress, embedding: Embedding) -> Partition:
            return pipeline.partition(self.features, embedding)

        return self.job("partition", method, Job("Clustering", work, self.embedding(method)))

    def _fitted(self, method: str) -> tuple[Job[Embedding], Job[Partition]]:
        return self.embedding(method), self.partition(method)

    def ladder(self) -> Job[dict[int, np.ndarray]]:
        """The sampled rows' clusters at each k that was tried."""

        def work(progress: Progress, embedding: Embedding, advice: KAdvice) -> dict[int, np.ndarray]:
            labels_by_k = {}
            for done, k in enumerate(advice.ks):
                progress(done / len(advice.ks), f"Clustering with k = {k}")
                labels_by_k[k] = self.asked.for_advice.with_k(k).partition(self.features, embedding).labels
            return labels_by_k

        job = Job("Trying each k", work, self.embedding(self.lead), self.advice())
        return self.results.get(Key("ladder", self.key("advice", self.lead)), job)

    def scores(self, method: str) -> Job[dict[str, float]]:
        def work(progress: Progress, embedding: Embedding, partition: Partition) -> dict[str, float]:
            return score(self.dataset, embedding, partition, self.dataset.truth)

        return self.job("scores", method, Job("Scoring", work, *self._fitted(method)))

    def ch(self, method: str) -> Job[BothWays]:
        """CH on the true classes of the sampled rows. With no label it is on the clusters of the mapped rows."""

        def work(progress: Progress, embedding: Embedding, partition: Partition) -> BothWays:
            if self.dataset.truth is not None:
                return ch_both_ways(embedding.model, self.features.sampled, self.dataset.truth)
            return ch_both_ways(embedding.model, self.features.checked.frame, partition.labels[self.features.mapped])

        return self.job("ch", method, Job("Scoring", work, *self._fitted(method)))

    def summary(self) -> Job[dict[str, float]]:
        """The scores by which runs are set against one another."""

        def work(progress: Progress, partition: Partition) -> dict[str, float]:
            truth = self.dataset.truth
            scores = {
                "AMI": np.nan if truth is None else ami(truth, partition.labels),
                "Information": TableInformation(self.features).shared(partition.labels),
            }
            return {name: round(score, 3) + 0.0 for name, score in scores.items()}  # adding zero turns −0 into 0

        return self.job("summary", self.lead, Job("Scoring", work, self.partition(self.lead)))

    def standing(self, method: str) -> Job[Standing]:
        pipeline = self.pipeline(method)

        def work(progress: Progress, embedding: Embedding, partition: Partition) -> Standing:
            return standing(pipeline.as_fitted(embedding, partition), self.features, partition.labels, progress)

        job = Job(f"Refitting {METHODS[method].title}", work, *self._fitted(method), patient=True)
        return self.job("standing", method, job)
