"""One answer, and the one function that makes it."""

import copy
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from mai_core.base.progress import Progress, part, silent
from mai_core.clustering.base import Partition
from mai_core.data.dataset import Dataset
from mai_core.data.filters import RowFilter
from mai_core.data.specs import Specs
from mai_core.evaluation.choose_k import KAdvice
from mai_core.pipeline.steps import Pipeline
from mai_core.pipeline.verdict import Verdict, judge
from mai_core.reading.table import ColumnFormat
from mai_core.representations.embedding import Embedding


@dataclass(frozen=True, eq=False)
class Segmentation:
    """What made the clusters, the rule that assigns any row, and their names."""

    specs: Specs
    formats: dict[str, ColumnFormat]  # how the table was read, so that new rows are read alike
    pipeline: Pipeline  # as it was asked for
    embedding: Embedding
    partition: Partition
    labels: np.ndarray  # of every row of the dataset
    dataset: Dataset | None = None  # None, with no labels, in a model alone
    advice: KAdvice | None = None
    verdict: Verdict | None = None
    names: dict[int, str] = field(default_factory=dict)
    row_filter: RowFilter = RowFilter()  # the dataset's

    @property
    def fitted_pipeline(self) -> Pipeline:
        return self.pipeline.as_fitted(self.embedding, self.partition)

    def assign(self, frame: pd.DataFrame, progress: Progress = silent) -> np.ndarray:
        return self.partition.assign(self.embedding, frame, progress)

    def judge(self, progress: Progress = silent) -> Verdict:
        assert self.dataset
        return judge(self.fitted_pipeline, self.dataset.features, self.embedding, self.partition.labels, progress)

    def without_rows(self) -> "Segmentation":
        """Only what assigning new rows needs."""
        no_labels = np.empty(0, dtype=int)
        model = copy.copy(self.embedding.model)
        model.schema_ = model.schema_.without_pooled()
        embedding = replace(self.embedding, model=model, points=self.embedding.points[:0])
        partition = replace(self.partition, labels=no_labels, rule=self.partition.rule.without_rows())
        return replace(
            self,
            embedding=embedding,
            partition=partition,
            labels=no_labels,
            dataset=None,
            advice=None,
            row_filter=RowFilter(),
        )


def segment(
    dataset: Dataset,
    pipeline: Pipeline,
    progress: Progress = silent,
    embedding: Embedding | None = None,
    partition: Partition | None = None,
) -> Segmentation:
    """A caller that already has the pipeline's embedding or partition passes it, and it is not made again."""
    dataset.check()
    features, advice = dataset.features, None
    embedding = embedding or pipeline.embed(features, part(progress, 0, 0.5))
    if partition is None:
        if pipeline.needs_k:
            advice = pipeline.advise(features, embedding, part(progress, 0.5, 0.7))
        partition = pipeline.with_k(advice.k if advice else pipeline.grouping.k).partition(features, embedding)
    labels = partition.labels
    if len(features.sample) < len(features):
        labels = partition.assign(embedding, features.frame, part(progress, 0.7, 1))
        labels[features.sample] = partition.labels
    return Segmentation(
        dataset.specs,
        dataset.table.formats,
        pipeline,
        embedding,
        partition,
        labels,
        dataset,
        advice,
        row_filter=dataset.row_filter,
    )
