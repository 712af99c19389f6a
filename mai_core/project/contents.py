import copy
from dataclasses import dataclass, field, replace

import numpy as np

from mai_core.clustering.choose_k import KAdvice
from mai_core.clustering.partition import Partition
from mai_core.embedding import Embedding
from mai_core.maps import Map
from mai_core.pipeline import Pipeline
from mai_core.tables.table import ColumnFormat, Table
from mai_core.verdict import Standing, Verdict


@dataclass(eq=False)
class Project:
    """A finished clustering with all that led to it. The dictionaries are keyed by method."""

    name: str
    formats: dict[str, ColumnFormat]
    roles: dict[str, str]
    pipeline: Pipeline
    embeddings: dict[str, Embedding]
    partition: Partition
    names: dict[int, str] = field(default_factory=dict)
    table: Table | None = None
    labels: np.ndarray | None = None
    maps: dict[str, Map] = field(default_factory=dict)
    snapshots: dict[int, np.ndarray] = field(default_factory=dict)
    advice: dict[str, KAdvice] = field(default_factory=dict)
    standings: dict[str, Standing] = field(default_factory=dict)
    verdict: Verdict | None = None
    compared: dict[str, Partition] = field(default_factory=dict)

    @property
    def embedding(self) -> Embedding:
        return self.embeddings[self.pipeline.method]

    def without_rows(self) -> "Project":
        """Only what assigning new rows needs."""
        no_labels = np.empty(0, dtype=int)
        clusterer = copy.copy(self.partition.clusterer)
        model = copy.copy(self.embedding.model)
        model.schema_ = model.schema_.without_pooled()
        if clusterer:
            clusterer.labels_, clusterer.schema_ = no_labels, clusterer.schema_.without_pooled()
        embedding = replace(self.embedding, model=model, points=self.embedding.points[:0])
        partition = replace(self.partition, labels=no_labels, clusterer=clusterer)
        embeddings = {self.pipeline.method: embedding}
        return Project(
            self.name, self.formats, self.roles, self.pipeline, embeddings, partition, self.names, verdict=self.verdict
        )
