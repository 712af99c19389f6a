"""A method with its settings, and the steps that it takes from features to clusters."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from mai_core.base.checks import check_choice, check_number, check_whole
from mai_core.base.errors import InputError, quote
from mai_core.base.progress import Progress, part, silent
from mai_core.clustering.base import Clusterer, Grouping, Partition
from mai_core.clustering.weighted import fit_by_weight
from mai_core.data.dataset import Dataset
from mai_core.data.features import Features
from mai_core.evaluation.choose_k import KAdvice, advise_k
from mai_core.evaluation.scores import ami, ari, calinski_harabasz
from mai_core.pipeline.min_size import MinSize, checked_size, with_k_large_enough, with_small_as_noise
from mai_core.pipeline.registry import ALGORITHMS, METHODS
from mai_core.pipeline.settings import Settings
from mai_core.representations.base import Representation, before_shrinkage, fit_with_progress, vector_chunks
from mai_core.representations.embedding import Embedding
from mai_core.representations.mai.estimator import MAI
from mai_core.representations.mai.network import check_settings
from mai_core.representations.mai.recipes import RECIPES

MAX_CLUSTERS = 200
MAX_SEED = 2**32 - 1
LIGHT_UNITS, LIGHT_STEPS, LIGHT_BATCH = 48, 120, 96


@dataclass(frozen=True)
class Pipeline:
    method: str = "mai-f"
    settings: Settings = Settings()
    grouping: Grouping = Grouping()

    def __post_init__(self) -> None:
        check_choice("The method", self.method, METHODS)
        check_choice("The algorithm", self.grouping.algorithm, ALGORITHMS)
        check_settings(MAI(**METHODS["mai-f"].arguments(self.settings)))
        check_whole("The seed", self.settings.random_state, 0, MAX_SEED)
        if self.grouping.k is not None:
            check_whole("k", self.grouping.k, 1, MAX_CLUSTERS)
        if self.grouping.eps is not None:
            check_number("eps", self.grouping.eps, 1e-12)
        if self.grouping.min_rows is not None:
            check_whole("min_rows", self.grouping.min_rows, 2)
        checked_size(self.grouping.min_size)

    @property
    def clusterer(self) -> type[Clusterer]:
        return METHODS[self.method].clusterer_for(self.grouping.algorithm)

    @property
    def title(self) -> str:
        method = METHODS[self.method]
        return f"{method.title} and {self.clusterer.title}" if method.makes_vectors else method.title

    @property
    def takes_k(self) -> bool:
        return "k" in self.clusterer.options

    @property
    def needs_k(self) -> bool:
        return self.takes_k and self.grouping.k is None

    @property
    def used_grouping(self) -> Grouping:
        """Without the choices that its clusterer ignores."""
        ignored = _clusterers_options() - set(self.clusterer.options)
        if not METHODS[self.method].makes_vectors:
            ignored.add("algorithm")
        return replace(self.grouping, **{name: getattr(Grouping(), name) for name in ignored})

    @property
    def essentials(self) -> "Pipeline":
        """The pipeline with every choice that its method and clusterer ignore put back to its default."""
        taken = {*METHODS[self.method].arguments(self.settings), "random_state"} - set(METHODS[self.method].fixed)
        settings = {name: value for name, value in asdict(self.settings).items() if name in taken}
        return replace(self, settings=Settings(**settings), grouping=self.used_grouping)

    def check_options(self) -> None:
        """Refuse an algorithm, eps or min_rows that cannot act. The dashboard and saved projects may hold one idle."""
        method, asked, used = METHODS[self.method], self.grouping, self.used_grouping
        if asked.algorithm != used.algorithm:
            raise InputError(
                f"{method.title} makes its own clusters, so it cannot use the algorithm {quote(asked.algorithm)}. "
                "Leave the algorithm out, or choose a method that makes vectors, such as MAI-F or FAMD."
            )
        for option in ("eps", "min_rows"):
            if getattr(asked, option) != getattr(used, option):
                takers = " or ".join(quote(name) for name, kind in ALGORITHMS.items() if option in kind.options)
                other_method = "" if method.makes_vectors else ", with a method that makes vectors"
                raise InputError(
                    f"{self.clusterer.title} has no {option}. Leave it out, or choose the algorithm {takers}"
                    f"{other_method}."
                )

    @property
    def unused_settings(self) -> list[str]:
        """The settings that were changed, and that its method does not take."""
        unused = set(self.settings.changed()) - set(self.essentials.settings.changed())
        if self.settings.device == "cpu":  # where a method that takes no device runs
            unused.discard("device")
        if self.settings.tau != Settings.tau and RECIPES[self.essentials.settings.recipe].gate == "own":
            unused.add("tau")
        return sorted(unused)

    @property
    def for_advice(self) -> "Pipeline":
        """The pipeline by which k is judged: this one, or k-means if this one takes no k."""
        algorithm = self.used_grouping.algorithm if self.takes_k else Grouping.algorithm
        return replace(self, grouping=Grouping(algorithm, **self._common_grouping))

    @property
    def _common_grouping(self) -> dict[str, Any]:
        """The options that hold for any clusterer, such as the minimum size."""
        particular = {"algorithm", *_clusterers_options()}
        return {name: value for name, value in asdict(self.grouping).items() if name not in particular}

    def with_k(self, k: int | None) -> "Pipeline":
        return replace(self, grouping=replace(self.grouping, k=k))

    def with_seed(self, seed: int) -> "Pipeline":
        return replace(self, settings=replace(self.settings, random_state=seed))

    def lightened(self) -> "Pipeline":
        """For work that needs many fits: the default recipe finds much the same clusters with a smaller network.

        A schedule that the user has set is kept, and MAI-F does not use the metric.
        """
        settings = self.settings
        if not RECIPES[settings.recipe].guided:
            return self
        settings = replace(settings, embedding_size=min(settings.embedding_size, LIGHT_UNITS))
        if self.method == "mai-f":
            settings = replace(settings, metric_size=1)
        if settings.steps is None and settings.batch_size is None:
            settings = replace(settings, steps=LIGHT_STEPS, batch_size=LIGHT_BATCH)
        return replace(self, settings=settings)

    def as_trained(self, model: Representation) -> "Pipeline":
        """The pipeline with the real steps of a training that was stopped or continued."""
        steps = getattr(model, "n_steps_", self.settings.planned_steps)
        if steps == self.settings.planned_steps:
            return self
        return replace(self, settings=replace(self.settings, steps=steps))

    def as_fitted(self, embedding: Embedding, partition: Partition) -> "Pipeline":
        """The pipeline that repeats a result: with the steps and the k that were really used."""
        return self.as_trained(embedding.model).with_k(partition.grouping.k)

    def usable(self, features: Features) -> Features:
        """The columns that its method clusters by."""
        return METHODS[self.method].usable(features)

    def embed(self, features: Features, progress: Progress = silent) -> Embedding:
        features = self.usable(features)
        method = METHODS[self.method]
        model, fitting = method.build(features, self.settings), part(progress, 0, 0.8, f"Fitting {method.title}")
        fitting(0, "")
        fit_with_progress(model, features.repeated.frame, fitting)
        return Embedding.of(model, features, part(progress, 0.8, 1))

    def partition(self, features: Features, embedding: Embedding) -> Partition:
        """Clusters of the sampled rows. If the pipeline `needs_k`, settle that first."""
        return self.fit_points(features.part(features.sample), embedding.points)

    def fit_points(self, rows: Features, points: np.ndarray) -> Partition:
        """Clusters of these rows, whose points these are, with none under the minimum size."""
        rows = self.usable(rows)
        grouping = self.used_grouping

        def fit(k: int | None) -> Partition:
            partition = fit_by_weight(self.clusterer, rows, points, replace(grouping, k=k), self.settings.random_state)
            return replace(partition, grouping=replace(partition.grouping, **self._common_grouping))

        if not grouping.min_size:
            return fit(grouping.k)
        minimum = MinSize.of(grouping.min_size, rows)
        if grouping.k is None:
            return with_small_as_noise(fit(None), minimum)
        return with_k_large_enough(fit, grouping.k, minimum, rows, points)

    def advise(
        self, features: Features, embedding: Embedding, progress: Progress = silent, ks: range | None = None
    ) -> KAdvice:
        few = self.usable(features).evidence
        points = embedding.points[features.judged]
        model = before_shrinkage(embedding.model)
        unshrunk_points = points if model is embedding.model else Embedding.of(model, few).points

        def cluster(k: int) -> Partition | None:
            """The judged rows' clusters, or None if the minimum size leaves fewer than k."""
            pipeline = self.for_advice.with_k(k)
            min_size = self.grouping.min_size
            if min_size and k > MinSize.of(min_size, few).max_clusters:
                return None
            if pipeline.clusterer.cuts_one_tree:  # a tree of the judged rows alone would be another tree
                partition = pipeline.partition(features, embedding)
                partition = replace(partition, labels=partition.labels[features.judged])
            else:
                partition = pipeline.fit_points(few, points)
            return None if min_size and partition.count < k else partition

        return advise_k(few, points, unshrunk_points, cluster, progress, ks)


def _clusterers_options() -> set[str]:
    """Return the fields of `Grouping` that a clusterer may declare as its own, and that the others then ignore."""
    clusterers = [*ALGORITHMS.values(), *(method.clusterer for method in METHODS.values() if method.clusterer)]
    return {name for clusterer in clusterers for name in clusterer.options}


def score(dataset: Dataset, embedding: Embedding, partition: Partition, truth: np.ndarray | None) -> dict[str, float]:
    """Over the sampled rows. CH is on the true classes if there is a label, and else on the clusters."""
    labels = partition.labels
    vectors = vector_chunks(embedding.model, dataset.features.sampled)
    return {
        "ami": np.nan if truth is None else ami(truth, labels),
        "ari": np.nan if truth is None else ari(truth, labels),
        "ch": calinski_harabasz(vectors, labels if truth is None else truth),
        "clusters": len(partition.clusters),
        "noise": float((labels < 0).mean()),
    }
