"""What a project holds."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from mai_core.clustering.base import Partition
from mai_core.evaluation.choose_k import KAdvice
from mai_core.maps.tsne import Map
from mai_core.pipeline.segmentation import Segmentation
from mai_core.pipeline.verdict import Standing
from mai_core.reading.table import Table
from mai_core.representations.embedding import Embedding
from mai_core.representations.mai.estimator import MAI, with_output


@dataclass(eq=False)
class Findings:
    """What has been worked out for one method, under an entry's roles and settings."""

    embedding: Embedding | None = None
    map: Map | None = None
    advice: KAdvice | None = None
    partition: Partition | None = None
    standing: Standing | None = None


@dataclass(eq=False)
class Entry:
    """A segmentation, with what saves the pages from computing anything again."""

    segmentation: Segmentation
    findings: dict[str, Findings] = field(default_factory=dict)  # by method
    snapshots: dict[int, np.ndarray] = field(default_factory=dict)  # of MAI's training, by step
    taught_map: Map | None = None
    title: str = ""  # of one that the user has kept

    @property
    def mai(self) -> MAI | None:
        """The trained model behind it or beside it, ready to train further on this machine."""
        for embedding in [self.segmentation.embedding, *(other.embedding for other in self.findings.values())]:
            if embedding and isinstance(embedding.model, MAI):
                return with_output(embedding.model, "features").set_params(device="auto")
        return None

    @property
    def map(self) -> Map | None:
        if self.segmentation.is_taught:
            return self.taught_map
        return self.findings.get(self.segmentation.pipeline.method, Findings()).map

    @map.setter
    def map(self, drawn: Map) -> None:
        if self.segmentation.is_taught:
            self.taught_map = drawn
        else:
            self.findings.setdefault(self.segmentation.pipeline.method, Findings()).map = drawn


@dataclass(eq=False)
class Project:
    name: str
    table: Table | None
    entries: list[Entry]  # the first is the one on show

    @classmethod
    def of(cls, entry: Entry, kept: Iterable[Entry] = ()) -> "Project":
        dataset = entry.segmentation.dataset
        assert dataset
        return cls(dataset.name, dataset.source, [entry, *kept])

    @property
    def segmentation(self) -> Segmentation:
        return self.entries[0].segmentation
