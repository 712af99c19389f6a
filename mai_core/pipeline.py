"""From features to clusters. The pages, the command line and the benchmarks all go through here."""

from dataclasses import asdict, dataclass, fields, replace
from typing import Any

import numpy as np
import pandas as pd

from mai_core.clustering.choose_k import KAdvice, advise_k
from mai_core.clustering.partition import Partition, partition_of, partition_points
from mai_core.clustering.scores import ami, ari, calinski_harabasz
from mai_core.embedding import Embedding
from mai_core.errors import InputError, quote_some
from mai_core.progress import Progress, part, silent
from mai_core.representations.base import vector_chunks
from mai_core.representations.mai.estimator import MAI
from mai_core.representations.registry import METHODS
from mai_core.settings import ALGORITHMS, Grouping, Settings
from mai_core.tables.dataset import Dataset, Features
from mai_core.tables.estimator import Names, as_names, check_choice, check_number, check_whole
from mai_core.tables.reading import Source, read_source
from mai_core.tables.roles import guess_roles, with_roles
from mai_core.tables.table import Table

MOST_CLUSTERS = 200


@dataclass(frozen=True)
class Pipeline:
    method: str = "mai-f"
    settings: Settings = Settings()
    grouping: Grouping = Grouping()

    def __post_init__(self) -> None:
        check_choice("The method", self.method, METHODS)
        check_choice("The algorithm", self.grouping.algorithm, ALGORITHMS)
        MAI(**asdict(self.settings))._check_settings()
        check_whole("The seed", self.settings.random_state, 0, 2**32 - 1)
        if self.grouping.k is not None:
            check_whole("k", self.grouping.k, 1, MOST_CLUSTERS)
        if self.grouping.eps is not None:
            check_number("eps", self.grouping.eps, 1e-12)
        if self.grouping.min_rows is not None:
            check_whole("min_rows", self.grouping.min_rows, 2)

    @property
    def takes_k(self) -> bool:
        return self.grouping.algorithm == "k-means" or METHODS[self.method].clusterer is not None

    @property
    def needs_k(self) -> bool:
        return self.takes_k and self.grouping.k is None

    def with_k(self, k: int | None) -> "Pipeline":
        return replace(self, grouping=replace(self.grouping, k=k))

    def with_seed(self, seed: int) -> "Pipeline":
        return replace(self, settings=replace(self.settings, random_state=seed))

    def embed(self, features: Features, progress: Progress = silent) -> Embedding:
        method = METHODS[self.method]
        model, message = method.build(features, self.settings), f"Fitting {method.title}"
        progress(0, message)
        if isinstance(model, MAI):
            steps = max(self.settings.planned_steps, 1)
            model.fit(features.frame, callback=lambda _, check: progress(0.8 * check.step / steps, message))
        else:
            model.fit(features.frame)
        return Embedding.of(model, features, part(progress, 0.8, 1))

    def partition(self, features: Features, embedding: Embedding) -> Partition:
        """Clusters of the sampled rows. If the pipeline `needs_k`, settle that first."""
        return self._partition(features, features.sampled, embedding.points)

    def _partition(self, features: Features, frame: pd.DataFrame, points: np.ndarray) -> Partition:
        clusterer, seed = METHODS[self.method].clusterer, self.settings.random_state
        if clusterer is None:
            return partition_points(points, self.grouping, seed)
        assert self.grouping.k is not None
        return partition_of(clusterer(self.grouping.k, features.categorical, features.continuous, seed).fit(frame))

    def advise(self, features: Features, embedding: Embedding, progress: Progress = silent) -> KAdvice:
        few, points = features.checked, embedding.points[features.mapped]
        by_k = replace(self, grouping=Grouping())
        return advise_k(few, points, lambda k: by_k.with_k(k)._partition(few, few.frame, points).labels, progress)


def label_rows(
    features: Features, embedding: Embedding, partition: Partition, progress: Progress = silent
) -> np.ndarray:
    """The cluster of every row, sampled or not."""
    if len(features.sample) == len(features):
        return partition.labels
    labels = partition.assign(embedding, features.frame, progress)
    labels[features.sample] = partition.labels
    return labels


def score(dataset: Dataset, embedding: Embedding, partition: Partition) -> dict[str, float]:
    """Over the sampled rows. CH is on the true classes if there is a label, and else on the clusters."""
    truth, labels = dataset.truth, partition.labels
    vectors = vector_chunks(embedding.model, dataset.features.sampled)
    return {
        "ami": np.nan if truth is None else ami(truth, labels),
        "ari": np.nan if truth is None else ari(truth, labels),
        "ch": calinski_harabasz(vectors, labels if truth is None else truth),
        "clusters": partition.count,
        "noise": float((labels < 0).mean()),
    }


def find_clusters(
    table: Table | Source,
    k: int | None = None,
    *,
    method: str = "mai-f",
    categorical: Names = None,
    continuous: Names = None,
    algorithm: str = "k-means",
    eps: float | None = None,
    min_rows: int | None = None,
    **settings: Any,
) -> np.ndarray:
    """Each row's cluster, as the dashboard and `mai cluster` find it: 0 is the largest, and −1 is noise.

    `k=None` takes the recommended k. `settings` are `MAI`'s arguments, such as `tau` or `random_state`.
    When both column lists are given, other columns are left out.
    """
    if unknown := set(settings) - {field.name for field in fields(Settings)}:
        raise InputError(f"There is no setting {quote_some(sorted(unknown))}. See the arguments of MAI.")
    pipeline = Pipeline(method, Settings(**settings), Grouping(algorithm, k, eps, min_rows))
    table = table if isinstance(table, Table) else read_source(table)
    asked = {"categorical": as_names(categorical), "continuous": as_names(continuous)}
    roles = with_roles(guess_roles(table), asked, only_asked=categorical is not None and continuous is not None)
    features = Dataset("", table, roles).features
    embedding = pipeline.embed(features)
    if pipeline.needs_k:
        pipeline = pipeline.with_k(pipeline.advise(features, embedding).k)
    return label_rows(features, embedding, pipeline.partition(features, embedding))
