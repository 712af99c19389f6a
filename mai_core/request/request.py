"""Everything that a person decided, in one frozen value."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace

from mai_core.data.dataset import Dataset
from mai_core.data.examples import Examples
from mai_core.pipeline.pipeline import Pipeline
from mai_core.pipeline.segmentation import Edit, Segmentation


@dataclass(frozen=True, eq=False)
class Request:
    """The same request gives the same answer in the dashboard, on the command line and in Python.

    It is saved as fields of its segmentation, from which `of` takes it again.
    """

    dataset: Dataset  # the table, with how it was read, its column specs and its filter
    pipeline: Pipeline = field(default_factory=Pipeline)
    k_range: range | None = None  # from which to take the best k, if the pipeline has none
    examples: Examples = ()  # in the order taught, which numbers their groups
    edits: tuple[Edit, ...] = ()
    names: Mapping[int, str] = field(default_factory=dict)  # those that were typed, for the clusters after the edits

    @classmethod
    def of(cls, segmentation: Segmentation) -> "Request":
        """The request that repeats these clusters, with the real steps of a training that was stopped or continued."""
        assert segmentation.dataset
        pipeline = replace(segmentation.pipeline, settings=segmentation.fitted_pipeline.settings)
        k_range = None
        if segmentation.k_from_range and segmentation.advice:
            pipeline = pipeline.with_k(None)
            k_range = range(segmentation.advice.ks[0], segmentation.advice.ks[-1] + 1)
        return cls(
            dataset=segmentation.dataset,
            pipeline=pipeline,
            k_range=k_range,
            examples=segmentation.examples,
            edits=segmentation.edits,
            names=segmentation.typed_names,
        )

    @property
    def fit_key(self) -> Hashable:
        """Equal for requests that give every row the same cluster."""
        weighting = self.pipeline.grouping.min_size and self.dataset.weighting_key
        return self.dataset.fit_key, weighting, self.pipeline.essentials, self.k_range, self.examples, self.edits

    @property
    def description_key(self) -> Hashable:
        """Equal for requests whose clusters are also described, scored and named alike."""
        return self.fit_key, self.dataset.key, tuple(sorted(self.names.items()))
