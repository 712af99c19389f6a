"""What a project holds."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from mai_core.clustering.base import Partition
from mai_core.evaluation.choose_k import KAdvice
from mai_core.maps.tsne import Map
from mai_core.pipeline.model import Model
from mai_core.pipeline.names import TypedNames
from mai_core.pipeline.segmentation import Segmentation
from mai_core.pipeline.verdict import Standing
from mai_core.reading.table import Table
from mai_core.representations.embedding import Embedding
from mai_core.representations.mai.estimator import MAI, with_output
from mai_core.request.plans import Plan
from mai_core.request.report_words import NO_WORDS, ReportWords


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

    model: Model  # a segmentation, once it has been given its table
    findings: dict[str, Findings] = field(default_factory=dict)  # by method
    snapshots: dict[int, np.ndarray] = field(default_factory=dict)  # of MAI's training, by step
    taught_map: Map | None = None
    title: str = ""  # of one that the user has kept
    table: Table | None = None  # in a file, if it is another reading, roll-up or join than the project's own

    @property
    def segmentation(self) -> Segmentation:
        assert isinstance(self.model, Segmentation)
        return self.model

    def beside(self, table: Table) -> "Entry":
        """Return the entry as it is saved in a project of that table."""
        own = self.segmentation.dataset.source
        return replace(self, table=None if Plan.of(own) == Plan.of(table) else own)

    @property
    def mai(self) -> MAI | None:
        """The trained model behind it or beside it, ready to train further on this machine."""
        for embedding in [self.model.embedding, *(other.embedding for other in self.findings.values())]:
            if embedding and isinstance(embedding.model, MAI):
                return with_output(embedding.model, "features").set_params(device="auto")
        return None

    @property
    def map(self) -> Map | None:
        if self.model.is_taught:
            return self.taught_map
        return self.findings.get(self.model.pipeline.method, Findings()).map


@dataclass(eq=False)
class Project:
    name: str
    table: Table | None
    entries: list[Entry]  # the first is the one on show
    names: TypedNames = field(default_factory=TypedNames)  # every typed name, also of clusters that are not on show
    report_words: ReportWords = NO_WORDS

    @classmethod
    def of(cls, entry: Entry, kept: Iterable[Entry] = (), names: TypedNames | None = None) -> "Project":
        dataset = entry.segmentation.dataset
        entries = [each.beside(dataset.source) for each in (entry, *kept)]
        return cls(dataset.name, dataset.source, entries, names or TypedNames())

    @property
    def model(self) -> Model:
        return self.entries[0].model

    @property
    def segmentation(self) -> Segmentation:
        return self.entries[0].segmentation
