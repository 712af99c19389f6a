"""Everything that follows from a dataset and settings, as background jobs that are each computed once."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from mai_core.base.progress import Progress, part
from mai_core.clustering.base import Grouping, Partition
from mai_core.data.dataset import Dataset
from mai_core.data.examples import Examples
from mai_core.evaluation.choose_k import KAdvice
from mai_core.evaluation.information import TableInformation
from mai_core.evaluation.scores import ami
from mai_core.explain.maps import Map, make_map
from mai_core.explain.naming import with_suggested_names
from mai_core.explain.profiles import Profiles, describe
from mai_core.explain.tree import Tree, grow_trees
from mai_core.pipeline.alternatives import Alternative, other_groupings
from mai_core.pipeline.confidence import confidence_columns
from mai_core.pipeline.registry import METHODS
from mai_core.pipeline.segmentation import Edit, Segmentation, segment
from mai_core.pipeline.steering import edited, taught
from mai_core.pipeline.steps import Pipeline, score
from mai_core.pipeline.verdict import Standing, Trial, Verdict, standing
from mai_core.project.contents import Entry, Findings
from mai_core.representations.embedding import Embedding
from mai_core.representations.mai.estimator import with_output
from mai_core.workspace.jobs import Job
from mai_core.workspace.results import Results
from mai_core.workspace.run import Run

Key = tuple[object, ...]
FINDINGS = ("embedding", "map", "advice", "partition", "standing")
SAVED_KINDS = (*FINDINGS, "segmentation", "verdict", "steered", "taught map")


class Analysis:
    """`asked` names the `lead` method, whose clusters are explained and whose recommended k serves every method.

    MAI's vectors come from `run`, which was trained on this dataset with these settings. Other methods need none.
    `examples` and `edits` steer the lead's `segmentation`; whatever is asked for by method stays automatic.
    Jobs that cluster can be asked for once `settled()` is done.
    """

    def __init__(self, results: Results, dataset: Dataset, asked: Pipeline, run: Run | None) -> None:
        self.results, self.dataset, self.asked = results, dataset, asked
        self.features, self.lead, self.grouping = dataset.features, asked.method, asked.grouping
        self.model = run.model if run else None
        self._snapshots = run.snapshots if run else {}
        self.examples: Examples = ()
        self.edits: tuple[Edit, ...] = ()

    def key(self, kind: str, method: str) -> Key:
        """Made of what the result depends on, so that the same choices find the same work."""
        settings, about = self.asked.settings, METHODS[method]
        trained = replace(settings, steps=self.model.n_steps_) if self.model else settings
        vectors = self.dataset.key, about.representation, tuple(about.arguments(trained).items())
        if kind in ("embedding", "map"):
            return kind, vectors
        pipeline = replace(self.asked, method=method).for_advice if kind == "advice" else self.pipeline(method)
        return kind, vectors, method, pipeline.grouping, settings.random_state

    def steered_key(self, kind: str, edits: tuple[Edit, ...] | None = None) -> Key:
        asked_k = self.examples and self.grouping.k  # the automatic clusters may have the same k without it
        return *self.key(kind, self.lead), self.examples, asked_k, self.edits if edits is None else edits

    @property
    def basis(self) -> Key:
        """What edits belong to: the clusters before any edit, whatever the examples' groups are called."""
        names = list(dict.fromkeys(group for _, group in self.examples))
        examples = tuple((row, names.index(group)) for row, group in self.examples)
        return self.key("embedding", self.lead), self.lead, self.asked.used_grouping, self.asked.settings, examples

    def _job(self, kind: str, method: str, job: Job[Any]) -> Job[Any]:
        return self.results.get(self.key(kind, method), job)

    def _finished(self, kind: str, method: str) -> Any:
        return self.results.finished(self.key(kind, method))

    @property
    def k(self) -> int | None:
        advice = self._finished("advice", self.lead)
        return self.grouping.k or (advice.k if advice else None)

    def pipeline(self, method: str) -> Pipeline:
        # An eps belongs to one representation's scale, so the others get their own suggestion.
        grouping = self.grouping if method == self.lead else Grouping(self.grouping.algorithm)
        pipeline = Pipeline(method, self.asked.settings, replace(grouping, k=self.k))
        return replace(pipeline, grouping=pipeline.used_grouping)

    def settled(self) -> Job[Any]:
        return self.advice() if self.asked.needs_k else Job.holding(None)

    def embedding(self, method: str) -> Job[Embedding]:
        about = METHODS[method]

        def work(progress: Progress) -> Embedding:
            if self.model and about.is_mai:
                model = with_output(self.model, about.fixed.get("output", "features"))
                return Embedding.of(model, self.features, progress)
            return replace(self.asked, method=method).embed(self.features, progress)

        return self._job("embedding", method, Job(f"Fitting {about.title}", work))

    def map(self, method: str) -> Job[Map]:
        def work(progress: Progress, embedding: Embedding) -> Map:
            return self._drawn(method, embedding.points, progress)

        return self._job("map", method, Job(f"Mapping {METHODS[method].title}", work, self.embedding(method)))

    def _drawn(self, method: str, points: np.ndarray, progress: Progress) -> Map:
        """It starts from the method's last map of these rows, and so is quicker and stays in place."""
        place = method, self.dataset.row_filter
        drawn = make_map(points[self.features.mapped], progress, self.results.last_maps.get(place))
        self.results.last_maps[place] = drawn.positions
        return drawn

    def advice(self) -> Job[KAdvice]:
        def work(progress: Progress, embedding: Embedding) -> KAdvice:
            return self.asked.advise(self.features, embedding, progress)

        return self._job("advice", self.lead, Job("Choosing k", work, self.embedding(self.lead)))

    def partition(self, method: str) -> Job[Partition]:
        pipeline = self.pipeline(method)

        def work(progress: Progress, embedding: Embedding) -> Partition:
            return pipeline.partition(self.features, embedding)

        return self._job("partition", method, Job("Clustering", work, self.embedding(method)))

    def _fitted(self, method: str) -> tuple[Job[Embedding], Job[Partition]]:
        return self.embedding(method), self.partition(method)

    def automatic(self) -> Job[Segmentation]:
        def work(progress: Progress, embedding: Embedding, partition: Partition) -> Segmentation:
            return with_suggested_names(segment(self.dataset, self.asked, progress, embedding, partition))

        return self._job("segmentation", self.lead, Job("Assigning the rows", work, *self._fitted(self.lead)))

    def segmentation(self, edits: tuple[Edit, ...] | None = None) -> Job[Segmentation]:
        """With all the edits, or only these. Each builds on the one before, so undo and redo cost nothing."""
        edits = self.edits if edits is None else edits
        if not edits and not self.examples:
            return self.automatic()
        key = self.steered_key("steered", edits)
        if found := self.results.finished(key):  # as in a project, which lacks the steps before
            job = Job.holding(found)
        elif edits:
            before = self.segmentation(edits[:-1])
            job = Job(
                "Editing", lambda progress, found: with_suggested_names(edited(found, edits[-1], progress)), before
            )
        else:
            job = Job("Teaching", self._taught, self.automatic())
        return self.results.get(key, job)

    def _taught(self, progress: Progress, found: Segmentation) -> Segmentation:
        return with_suggested_names(taught(replace(found, pipeline=self.asked), self.examples, progress))

    def own_map(self) -> Job[Map]:
        """The map of the segmentation, which follows the examples."""
        if not self.examples:
            return self.map(self.lead)

        def work(progress: Progress, found: Segmentation) -> Map:
            return self._drawn(self.lead, found.points, progress)

        key = self.steered_key("taught map", ())
        if drawn := self.results.finished(key):
            return Job.holding(drawn)
        return self.results.get(key, Job("Mapping", work, self.segmentation(())))

    def ladder(self) -> Job[dict[int, np.ndarray]]:
        """The sampled rows' automatic clusters at each k that was tried."""

        def work(progress: Progress, embedding: Embedding, advice: KAdvice) -> dict[int, np.ndarray]:
            found: dict[int, np.ndarray] = {}
            for k in advice.ks:
                progress(len(found) / len(advice.ks), f"Clustering with k = {k}")
                found[k] = self.asked.for_advice.with_k(k).partition(self.features, embedding).labels
            return found

        job = Job("Trying each k", work, self.embedding(self.lead), self.advice())
        return self.results.get(("ladder", self.key("advice", self.lead)), job)

    def alternatives(self) -> Job[list[Alternative]]:
        def work(progress: Progress, found: Segmentation) -> list[Alternative]:
            return other_groupings(self.dataset, self.asked, found.labels[self.dataset.map_rows], progress)

        job = Job("Looking for other groupings", work, self.segmentation(), patient=True)
        return self.results.get(self.steered_key("alternatives"), job)

    def own_scores(self) -> Job[dict[str, float]]:
        def work(progress: Progress, found: Segmentation) -> dict[str, float]:
            return score(self.dataset, found.embedding, found.partition, found.truth)

        return self.results.get(self.steered_key("own scores"), Job("Scoring", work, self.segmentation()))

    def scores(self, method: str) -> Job[dict[str, float]]:
        def work(progress: Progress, embedding: Embedding, partition: Partition) -> dict[str, float]:
            return score(self.dataset, embedding, partition, self.dataset.truth)

        return self._job("scores", method, Job("Scoring", work, *self._fitted(method)))

    def summary(self) -> Job[dict[str, float]]:
        """The scores by which runs are set against one another."""

        def work(progress: Progress, found: Segmentation) -> dict[str, float]:
            truth, labels = self.dataset.truth, found.partition.labels
            scores = {"AMI": np.nan if truth is None else ami(truth, labels)}
            scores["Information"] = TableInformation(self.features).shared(labels)
            return {name: round(score, 3) + 0.0 for name, score in scores.items()}  # adding zero turns −0 into 0

        return self._job("summary", self.lead, Job("Scoring", work, self.automatic()))

    def profiles(self) -> Job[Profiles]:
        def work(progress: Progress, found: Segmentation) -> Profiles:
            return describe(self.dataset, found.labels, found.points)

        return self.results.get(self.steered_key("profiles"), Job("Describing the clusters", work, self.segmentation()))

    def trees(self) -> Job[dict[int, Tree]]:
        job = Job("Growing the tree", lambda progress, found: grow_trees(found, progress), self.segmentation())
        return self.results.get(self.steered_key("trees"), job)

    def confidence(self) -> Job[dict[str, np.ndarray]]:
        def work(progress: Progress, found: Segmentation) -> dict[str, np.ndarray]:
            return confidence_columns(found, self.features.frame, found.labels, progress)

        return self.results.get(self.steered_key("confidence"), Job("Weighing each row", work, self.segmentation()))

    def verdict(self) -> Job[Verdict]:
        """The refits are kept, so that another k or algorithm gets its verdict at once."""

        def work(progress: Progress, found: Segmentation) -> Verdict:
            version = self.key("embedding", self.lead), self.lead, self.asked.settings.random_state
            refit = partial(Trial, found.fitted_pipeline, self.features.checked, part(progress, 0, 0.95))
            return found.judge(progress, self.results.latest("trial", version, refit))

        job = Job("Checking whether the clusters are real", work, self.automatic(), patient=True)
        return self._job("verdict", self.lead, job)

    def standing(self, method: str) -> Job[Standing]:
        pipeline = self.pipeline(method)

        def work(progress: Progress, embedding: Embedding, partition: Partition) -> Standing:
            return standing(pipeline.as_fitted(embedding, partition), self.features, partition.labels, progress)

        job = Job(f"Refitting {METHODS[method].title}", work, *self._fitted(method), patient=True)
        return self._job("standing", method, job)

    def entry(self) -> Entry | None:
        """The segmentation with all that is finished so far, or None while it is not. Starts nothing."""
        is_steered = bool(self.examples or self.edits)
        key = self.steered_key("steered") if is_steered else self.key("segmentation", self.lead)
        if not (found := self.results.finished(key)):
            return None
        findings = {method: Findings(**{kind: self._finished(kind, method) for kind in FINDINGS}) for method in METHODS}
        own = findings[self.lead]
        own.embedding, own.partition = None, own.partition if is_steered else None  # the segmentation has its own
        found = replace(found, pipeline=self.asked, advice=own.advice, verdict=self._finished("verdict", self.lead))
        findings = {method: other for method, other in findings.items() if any(vars(other).values())}
        return Entry(found, findings, self._snapshots, self.results.finished(self.steered_key("taught map", ())))

    def restore(self, entry: Entry) -> None:
        """Take an entry's results as already computed."""
        found = replace(entry.segmentation, dataset=self.dataset, pipeline=self.asked)
        own = replace(entry.findings.get(self.lead, Findings()), embedding=found.embedding, advice=found.advice)
        if not found.verdict_scope:
            own.partition = found.partition
        for kind in FINDINGS:  # in this order, since the later keys need the recommended k
            for method, findings in (entry.findings | {self.lead: own}).items():
                self._hold(kind, method, getattr(findings, kind))
        self._hold("verdict", self.lead, found.verdict)
        if not found.verdict_scope:
            self._hold("segmentation", self.lead, found)
            return
        self.results.get(self.steered_key("steered"), Job.holding(found))
        if entry.taught_map:
            self.results.get(self.steered_key("taught map", ()), Job.holding(entry.taught_map))

    def _hold(self, kind: str, method: str, result: object) -> None:
        if result is not None and method in METHODS:
            self._job(kind, method, Job.holding(result))
