"""Everything that a person decided, in one frozen value that holds no table."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from mai_core.base.errors import InputError, quote
from mai_core.data.automatic.choices import ALL_ON, Automatic
from mai_core.data.columns.specs import Specs
from mai_core.data.dataset import Dataset, SavedReshaping
from mai_core.data.examples import Examples
from mai_core.data.filters import RowFilter
from mai_core.pipeline.model import Edit, Model
from mai_core.pipeline.names import TypedNames
from mai_core.pipeline.pipeline import Pipeline
from mai_core.pipeline.segmentation import Segmentation
from mai_core.pipeline.steering import group_indices, taught_names, with_groups_renamed
from mai_core.reading.table import Table
from mai_core.request.plans import Plan
from mai_core.request.report_words import NO_WORDS, ReportWords


@dataclass(frozen=True)
class Request:
    """The same request gives the same result in the dashboard, on the command line and in Python.

    Rows are positions in the table that `plan` makes of the file.
    """

    plan: Plan  # how the file is read, rolled up and joined
    specs: Specs
    row_filter: RowFilter = RowFilter()
    automatic: Automatic = ALL_ON
    saved_reshaping: SavedReshaping | None = None  # what the automatic choices found, if it came from a project
    pipeline: Pipeline = field(default_factory=Pipeline)
    k_range: range | None = None  # from which the best k is taken
    examples: Examples = ()  # in the order taught, which numbers their groups
    edits: tuple[Edit, ...] = ()
    names: TypedNames = field(default_factory=TypedNames)
    report_words: ReportWords = NO_WORDS

    @classmethod
    def about(cls, dataset: Dataset, **fields: Any) -> Self:
        """Return the request for this dataset's table, columns and rows, with any further fields."""
        return cls(**_dataset_fields(dataset), **fields)

    @classmethod
    def of(cls, segmentation: Segmentation) -> Self:
        """Return the request that these clusters answer."""
        dataset = segmentation.dataset
        advice = segmentation.advice
        pipeline = segmentation.pipeline
        if pipeline.needs_k and not advice:  # only the clusters themselves say which k was chosen
            pipeline = pipeline.with_k(segmentation.partition.grouping.k)
        return cls.about(
            dataset,
            pipeline=pipeline,
            k_range=range(advice.ks[0], advice.ks[-1] + 1) if segmentation.k_from_range and advice else None,
            examples=segmentation.examples,
            edits=segmentation.edits,
            names=TypedNames().given(dataset, segmentation.partition.labels, segmentation.typed_names),
        )

    def with_dataset(self, dataset: Dataset) -> Self:
        return replace(self, **_dataset_fields(dataset))

    def dataset(self, name: str, table: Table) -> Dataset:
        """Return the table that `plan` made, under this request's columns and filter."""
        return Dataset(name, table, self.specs, self.row_filter, self.automatic, self.saved_reshaping)

    # Names

    def naming(self, segmentation: Segmentation) -> Segmentation:
        """Return the clusters under this request's names. A taught group that no edit has touched keeps its own."""
        dataset = segmentation.dataset
        if group_indices(segmentation.examples) == group_indices(self.examples):  # a group may have been renamed
            segmentation = replace(segmentation, examples=self.examples)
        suggested = segmentation.suggested_names | taught_names(segmentation)
        typed = self.names.of(dataset, segmentation.partition.labels)
        groups = _whole_groups(segmentation)
        typed = {cluster: name for cluster, name in typed.items() if cluster not in groups}
        return replace(segmentation, suggested_names=suggested).with_typed_names(typed)

    def renamed(self, segmentation: Segmentation, names: Mapping[int, str]) -> Self:
        """Return the request with these clusters named. An empty name brings the suggested one back.

        Naming a whole taught group renames its examples. Any other name belongs to its cluster's rows.
        """
        asked = checked_names(segmentation, names)
        present = self.naming(segmentation)
        groups = _whole_groups(present)
        examples = self.examples
        if present.examples == examples:  # or else the clusters were taught by examples that are gone
            examples = with_groups_renamed(examples, {groups[at]: name for at, name in asked.items() if at in groups})
        typed = {cluster: name for cluster, name in asked.items() if cluster not in groups}
        labels = segmentation.partition.labels
        return replace(self, examples=examples, names=self.names.given(segmentation.dataset, labels, typed))


def checked_names(model: Model, names: Mapping[int, str]) -> dict[int, str]:
    """Return the names as text, by plain numbers. Raise if one is for a cluster that does not exist."""
    clusters = model.partition.clusters
    for cluster in names:
        if cluster not in clusters:
            raise InputError(
                f"There is no cluster {quote(cluster)} to name. The clusters are {', '.join(map(str, clusters))}."
            )
    return {int(cluster): str(name) if str(name or "").strip() else "" for cluster, name in names.items()}


def _dataset_fields(dataset: Dataset) -> dict[str, Any]:
    return {
        "plan": Plan.of(dataset.source),
        "specs": dataset.specs,
        "row_filter": dataset.row_filter,
        "automatic": dataset.automatic,
        "saved_reshaping": dataset.saved_reshaping,
    }


def _whole_groups(segmentation: Segmentation) -> dict[int, str]:
    """Return the taught clusters that no edit has touched. Which part of a split keeps the number is only by size."""
    touched = {cluster for edit in segmentation.edits for cluster in edit}
    return {cluster: name for cluster, name in taught_names(segmentation).items() if cluster not in touched}
