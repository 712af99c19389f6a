"""Everything that follows from one run, as background jobs that are each computed once."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np

from mai_core.clustering.choose_k import KAdvice
from mai_core.clustering.information import TableInformation
from mai_core.clustering.partition import Partition
from mai_core.clustering.profiles import Profiles, describe
from mai_core.clustering.scores import ami
from mai_core.embedding import Embedding
from mai_core.jobs import Job
from mai_core.maps import Map, make_map
from mai_core.pipeline import Pipeline, label_rows, score
from mai_core.progress import Progress
from mai_core.project.contents import Project
from mai_core.representations.registry import METHODS
from mai_core.settings import Grouping
from mai_core.verdict import Standing, Verdict, judge, standing
from mai_core.workspace.results import Results
from mai_core.workspace.run import Run


class Analysis:
    """`lead` is the method whose clusters are explained. Its recommended k serves every method.

    Jobs that cluster can be asked for once `settled()` is done.
    """

    def __init__(self, results: Results, run: Run, lead: str, grouping: Grouping) -> None:
        self.results, self.run, self.lead, self.grouping = results, run, lead, grouping
        self.dataset, self.features = run.dataset, run.dataset.features
        self._model, self._run_key = run.model, run.key

    def vectors_key(self, name: str) -> tuple[Hashable, ...]:
        method = METHODS[name]
        source = self._run_key if method.is_mai else tuple(method.arguments(self.run.settings).items())
        return self.dataset.key, method.representation.__name__, tuple(method.fixed.items()), source

    def _advice_key(self, method: str) -> tuple[Hashable, ...]:
        return "advice", self.vectors_key(method), method, self.run.settings.random_state

    def clusters_key(self, method: str) -> tuple[Hashable, ...]:
        pipeline = self.pipeline(method)
        return self.vectors_key(method), method, pipeline.grouping, pipeline.settings.random_state

    @property
    def k(self) -> int | None:
        advice = self.results.finished(self._advice_key(self.lead))
        return self.grouping.k or (advice.k if advice else None)

    def pipeline(self, method: str) -> Pipeline:
        pipeline = Pipeline(method, self.run.settings, self.grouping)
        if pipeline.takes_k:
            return replace(pipeline, grouping=Grouping(k=self.k))
        # An eps belongs to one representation's scale, so the others get their own suggestion.
        own = method == self.lead
        return replace(pipeline, grouping=replace(self.grouping, k=None) if own else Grouping(self.grouping.algorithm))

    def settled(self) -> Job[Any]:
        return self.settled_k() if self.pipeline(self.lead).takes_k else Job.holding(None)

    def settled_k(self) -> Job[Any]:
        """Done once `k` is known, whatever the algorithm."""
        return Job.holding(None) if self.grouping.k else self.advice()

    def of_mai(self, k: int) -> "Analysis":
        return Analysis(self.results, self.run, "mai-f", Grouping(k=k))

    def summary(self, k: int) -> Job[dict[str, float]]:
        """MAI-F's scores, for setting runs against one another."""
        analysis = self.of_mai(k)

        def work(progress: Progress, partition: Partition) -> dict[str, float]:
            truth, labels = self.dataset.truth, partition.labels
            scores = {"AMI": np.nan if truth is None else ami(truth, labels)}
            scores["Information"] = TableInformation(self.features).shared(labels)
            return {name: round(score, 3) + 0.0 for name, score in scores.items()}  # adding zero turns −0 into 0

        return analysis._clusters_job("summary", "mai-f", Job("Scoring", work, analysis.partition("mai-f")))

    def embedding(self, method: str) -> Job[Embedding]:
        def work(progress: Progress) -> Embedding:
            if self._model and METHODS[method].is_mai:
                model = self._model._with_output(METHODS[method].fixed.get("output", "features"))
                return Embedding.of(model, self.features, progress)
            return Pipeline(method, self.run.settings).embed(self.features, progress)

        return self.results.get(("embedding", self.vectors_key(method)), Job(f"Fitting {METHODS[method].title}", work))

    def map(self, method: str) -> Job[Map]:
        def work(progress: Progress, embedding: Embedding) -> Map:
            return make_map(embedding.points[self.features.mapped], progress)

        job = Job(f"Mapping {METHODS[method].title}", work, self.embedding(method))
        return self.results.get(("map", self.vectors_key(method)), job)

    def advice(self) -> Job[KAdvice]:
        def work(progress: Progress, embedding: Embedding) -> KAdvice:
            return Pipeline(self.lead, self.run.settings).advise(self.features, embedding, progress)

        return self.results.get(self._advice_key(self.lead), Job("Choosing k", work, self.embedding(self.lead)))

    def _clusters_job(self, kind: str, method: str, job: Job[Any]) -> Job[Any]:
        return self.results.get((kind, self.clusters_key(method)), job)

    def partition(self, method: str) -> Job[Partition]:
        pipeline = self.pipeline(method)
        job = Job(
            "Clustering", lambda _, embedding: pipeline.partition(self.features, embedding), self.embedding(method)
        )
        return self._clusters_job("partition", method, job)

    def scores(self, method: str) -> Job[dict[str, float]]:
        job = Job(
            "Scoring", lambda _, *parts: score(self.dataset, *parts), self.embedding(method), self.partition(method)
        )
        return self._clusters_job("scores", method, job)

    def labels(self) -> Job[np.ndarray]:
        def work(progress: Progress, embedding: Embedding, partition: Partition) -> np.ndarray:
            return label_rows(self.features, embedding, partition, progress)

        job = Job("Assigning the rows", work, self.embedding(self.lead), self.partition(self.lead))
        return self._clusters_job("labels", self.lead, job)

    def profiles(self) -> Job[Profiles]:
        def work(progress: Progress, labels: np.ndarray, embedding: Embedding) -> Profiles:
            return describe(self.features, labels, embedding.points)

        job = Job("Describing the clusters", work, self.labels(), self.embedding(self.lead))
        return self._clusters_job("profiles", self.lead, job)

    def verdict(self) -> Job[Verdict]:
        return self._check("verdict", self.lead, "Checking whether the clusters are real", judge)

    def standing(self, method: str) -> Job[Standing]:
        return self._check("standing", method, f"Ranking {METHODS[method].title}", standing)

    def _check(self, kind: str, method: str, title: str, check: Any) -> Job[Any]:
        pipeline = self.pipeline(method)
        if self._model:  # a stopped or continued run is refitted for as long as it really trained
            pipeline = replace(pipeline, settings=replace(pipeline.settings, steps=self._model.n_steps_))

        def work(progress: Progress, partition: Partition) -> Any:
            return check(pipeline, self.features, partition.labels, progress)

        return self._clusters_job(kind, method, Job(title, work, self.partition(method), patient=True))

    def project(self, names: dict[int, str]) -> Project:
        """All that is finished so far. Call it once `labels()` is done."""

        def finished(keys: dict[str, Hashable]) -> dict[str, Any]:
            return {method: found for method, key in keys.items() if (found := self.results.finished(key)) is not None}

        dataset = self.dataset
        return Project(
            dataset.name,
            dataset.table.formats,
            dataset.roles,
            Pipeline(self.lead, self.run.settings, self.grouping),
            finished({method: ("embedding", self.vectors_key(method)) for method in METHODS}),
            self.partition(self.lead).result,
            dict(names),
            dataset.table,
            self.labels().result,
            finished({method: ("map", self.vectors_key(method)) for method in METHODS}),
            self.run.snapshots,
            finished({method: self._advice_key(method) for method in METHODS}),
            finished({method: ("standing", self.clusters_key(method)) for method in METHODS}),
            self.results.finished(("verdict", self.clusters_key(self.lead))),
            finished({method: ("partition", self.clusters_key(method)) for method in METHODS if method != self.lead}),
        )

    def restore(self, project: Project) -> None:
        """Take a project's results as already computed."""
        saved: dict[Hashable, object] = {self._advice_key(method): found for method, found in project.advice.items()}
        for kind, by_method in (("embedding", project.embeddings), ("map", project.maps)):
            saved |= {(kind, self.vectors_key(method)): found for method, found in by_method.items()}
        self._hold(saved)  # first, since the other keys need the recommended k
        lead = self.clusters_key(self.lead)
        for kind, compared in (("standing", project.standings), ("partition", project.compared)):
            self._hold({(kind, self.clusters_key(method)): found for method, found in compared.items()})
        self._hold(
            {
                ("partition", lead): project.partition,
                ("labels", lead): project.labels,
                ("verdict", lead): project.verdict,
            }
        )

    def _hold(self, results: dict[Hashable, object]) -> None:
        for key, result in results.items():
            if result is not None:
                self.results.get(key, Job.holding(result))
