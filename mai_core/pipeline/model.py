"""What assigns any row to a cluster. It never has a table."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from mai_core.base.errors import count
from mai_core.base.progress import Progress, silent
from mai_core.clustering.base import Partition
from mai_core.data.automatic.choices import Automatic
from mai_core.data.automatic.reshaping import Reshaping
from mai_core.data.columns.specs import Specs, repaired
from mai_core.data.examples import Examples
from mai_core.data.filters import RowFilter
from mai_core.data.logs.steps import Steps
from mai_core.evaluation.choose_k import KAdvice
from mai_core.evaluation.drift import Baseline
from mai_core.pipeline.pipeline import Pipeline
from mai_core.pipeline.verdict import Verdict
from mai_core.reading.table import ColumnFormat
from mai_core.representations.embedding import Embedding

Edit = tuple[int, ...]  # one cluster to split, or two to merge


@dataclass(frozen=True, eq=False)
class Model:
    """What made some clusters, the predictor that assigns any row, and their names."""

    specs: Specs
    formats: dict[str, ColumnFormat]  # how the table was read, so that new rows are read alike
    pipeline: Pipeline  # as it was asked for
    embedding: Embedding
    partition: Partition
    labels: np.ndarray  # of the kept rows; a model alone has none
    advice: KAdvice | None = None
    verdict: Verdict | None = None
    names: dict[int, str] = field(default_factory=dict)  # as they are shown
    row_filter: RowFilter = RowFilter()  # the dataset's, from which a saved one is rebuilt
    examples: Examples = ()
    edits: tuple[Edit, ...] = ()
    saved_baseline: Baseline | None = None  # in a model alone, unless it is of format version 1
    suggested_names: dict[int, str] = field(default_factory=dict)  # what `names` would be had nobody typed
    k_from_range: bool = False  # the pipeline's k is the best of the advice's, and was not asked for by itself
    automatic: Automatic = ()  # the dataset's, as is the row filter
    reshaping: Reshaping = field(default_factory=Reshaping)  # what those choices found, which new rows follow
    steps: Steps = field(default_factory=Steps)  # that made the table, and that a new file gets too

    @property
    def fitted_pipeline(self) -> Pipeline:
        """The pipeline with the k and the steps that were really used."""
        return self.pipeline.as_fitted(self.embedding, self.partition)

    def assign(self, frame: pd.DataFrame, progress: Progress = silent) -> np.ndarray:
        """The cluster of each row of `frame`, which is as it was read: its repairs are made here."""
        used = self.reshaping.for_methods(repaired(frame[self.needed_columns], self.specs))
        return self.partition.assign(self.embedding, used[self.embedding.model.schema_.columns], progress)

    @property
    def needed_columns(self) -> list[str]:
        """The columns of the file that a row must have to be assigned."""
        return self.reshaping.file_columns(self.embedding.model.schema_.columns)

    def project(self, frame: pd.DataFrame, progress: Progress = silent) -> np.ndarray:
        """Any repaired rows, in the space of `points`."""
        return self.partition.predictor.space(frame, self.embedding.project(frame, progress))

    def map_points_of(self, frame: pd.DataFrame) -> np.ndarray:
        """The points from which a map of any repaired rows is drawn."""
        return self.partition.predictor.map_space(frame, self.embedding.unshrunk_points(frame))

    @property
    def baseline(self) -> Baseline | None:
        """What the clustered rows were like, for telling whether new ones have drifted."""
        return self.saved_baseline

    @property
    def described_columns(self) -> list[str]:
        return [name for name, spec in self.specs.items() if spec.role == "describe"]

    @property
    def weight_column(self) -> str | None:
        """The column of survey weights, if there is one."""
        return next((name for name, spec in self.specs.items() if spec.role == "row-weight"), None)

    @property
    def is_taught(self) -> bool:
        return bool(self.examples)

    @property
    def is_steered(self) -> bool:
        return bool(self.examples or self.edits)

    @property
    def typed_names(self) -> dict[int, str]:
        """The names that a person gave."""
        return {cluster: name for cluster, name in self.names.items() if name != self.suggested_names.get(cluster)}

    def with_typed_names(self, typed: dict[int, str]) -> Self:
        """The same clusters, under these names where there is one and under the suggested ones elsewhere."""
        names = self.suggested_names | typed
        return replace(self, names=dict(sorted(names.items())))

    @property
    def steering_note(self) -> str:
        """A sentence on what the user did to the automatic clusters, or nothing."""
        if not self.is_steered:
            return ""
        splits = sum(len(edit) == 1 for edit in self.edits)
        made = {"example": len(self.examples), "split": splits, "merge": len(self.edits) - splits}
        changes = " and ".join(count(number, noun) for noun, number in made.items() if number)
        if self.is_taught:
            return f"This run was taught, with {changes}. Scores leave the examples out."
        return f"This run was edited, with {changes}."

    @property
    def verdict_scope(self) -> str:
        """A sentence saying that the verdict does not cover the user's steering, or nothing."""
        if not self.is_steered:
            return ""
        changes = " and ".join(word for word, made in (("examples", self.examples), ("edits", self.edits)) if made)
        return f"The verdict was worked out for the automatic clusters, before the {changes}."

    def stability(self, verdict: Verdict | None) -> dict[int, float]:
        """The stability of each cluster that is still as the verdict found it."""
        if not verdict or self.is_taught:
            return {}
        touched = {cluster for edit in self.edits for cluster in edit}
        return {cluster: figure for cluster, figure in enumerate(verdict.cluster_stability) if cluster not in touched}
