"""A model together with the table that it clustered."""

from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Self

import numpy as np

from mai_core.base.progress import Progress, part, silent
from mai_core.clustering.base import Partition
from mai_core.data.dataset import Dataset
from mai_core.data.logs.steps import steps_of
from mai_core.evaluation.drift import Baseline
from mai_core.evaluation.shuffled_log import ShuffledLog
from mai_core.pipeline.min_size import MinSize, held_for_every_row
from mai_core.pipeline.model import Model
from mai_core.pipeline.pipeline import Pipeline
from mai_core.pipeline.refits import ValidationRefits
from mai_core.pipeline.verdict import Verdict, judge
from mai_core.representations.embedding import Embedding


@dataclass(frozen=True, eq=False)
class Segmentation(Model):
    """The clusters of a dataset's rows."""

    dataset: Dataset = field(kw_only=True)

    @classmethod
    def of(cls, model: Model, dataset: Dataset) -> Self:
        """Join a saved model to the dataset that it was fitted to."""
        return cls(**{each.name: getattr(model, each.name) for each in fields(Model)}, dataset=dataset)

    @cached_property
    def points(self) -> np.ndarray:
        """The sampled rows as the predictor sees them, which examples change."""
        return self.partition.predictor.space(self.dataset.features.sampled, self.embedding.points)

    def map_points(self) -> np.ndarray:
        """The points from which the map is drawn."""
        return self.map_points_of(self.dataset.features.checked.frame)

    @cached_property
    def baseline(self) -> Baseline:
        """What the clustered rows were like, for telling whether new ones have drifted."""
        return Baseline.of(
            self.embedding.model.schema_, self.dataset, self.labels, self.partition.count, self.described_columns
        )

    @property
    def min_size(self) -> MinSize | None:
        """The minimum size that was asked for, over the kept rows."""
        asked = self.pipeline.grouping.min_size
        return MinSize.of(asked, self.dataset.features) if asked else None

    @property
    def truth(self) -> np.ndarray | None:
        """The sampled rows' classes, with −1 for the examples, which no score counts."""
        if self.dataset.truth is None:
            return None
        is_example = np.isin(self.dataset.sampled_rows, [example.row for example in self.examples])
        return np.where(is_example, -1, self.dataset.truth)

    def judge(self, progress: Progress = silent, trial: ValidationRefits | None = None) -> Verdict:
        """Work out the verdict. The clusters must be automatic, since refits cannot repeat a person's steering."""
        assert not self.is_steered
        features = self.pipeline.usable(self.dataset.features)
        log = ShuffledLog.of(self.dataset)
        return judge(self.fitted_pipeline, features, self.embedding, self.partition.labels, progress, trial, log)


def assign_every_row(
    dataset: Dataset, pipeline: Pipeline, embedding: Embedding, partition: Partition, progress: Progress = silent
) -> Segmentation:
    """Extend the sampled rows' clusters to every kept row, holding them to any minimum size."""
    features = dataset.features
    labels = partition.of_every_row(features, embedding, part(progress, 0, 0.8))
    if partition.grouping.min_size:
        whole = held_for_every_row(replace(partition, labels=labels), features, embedding, part(progress, 0.8, 1))
        labels = whole.labels
        partition = replace(whole, labels=labels[features.sample])
    return Segmentation(
        specs=dataset.specs,
        formats=dataset.table.formats,
        pipeline=pipeline,
        embedding=embedding,
        partition=partition,
        labels=labels,
        dataset=dataset,
        row_filter=dataset.row_filter,
        automatic=dataset.automatic,
        reshaping=dataset.reshaping,
        steps=steps_of(dataset.source),
    )
