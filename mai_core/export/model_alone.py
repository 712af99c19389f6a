"""A model to give to others. It places new rows, and holds nothing that rests on fewer than five of the old ones."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from mai_core.base.errors import InputError, count
from mai_core.base.progress import Progress, part, silent
from mai_core.clustering.base import NOISE, Partition
from mai_core.clustering.imitation import Imitation
from mai_core.data.automatic.reshaping import Reshaping
from mai_core.data.columns.specs import Specs
from mai_core.data.dataset import Dataset
from mai_core.data.encoding.schema import Schema
from mai_core.data.estimator import estimator_record
from mai_core.data.filters import RowFilter
from mai_core.data.logs.steps import Prepared, Steps
from mai_core.evaluation.drift import Baseline
from mai_core.explain.kinds.base import MIN_CELL_ROWS
from mai_core.explain.wording import share_text
from mai_core.export.disclosure.baseline import controlled_baseline
from mai_core.export.disclosure.cells import is_few
from mai_core.export.disclosure.columns import controlled_roll_up, rare_options
from mai_core.export.disclosure.schema import controlled_standardiser, rare_levels
from mai_core.export.shareable import Shareable
from mai_core.pipeline.model import Model
from mai_core.project.contents import Entry, Project
from mai_core.reading.table import ColumnFormat, Table
from mai_core.reading.values.missing import spelling_key
from mai_core.representations.embedding import Embedding
from mai_core.representations.plain import PlainEncoding

MIN_AGREEMENT = 0.9  # with the project, over its own rows
MIN_ROWS = 4 * MIN_CELL_ROWS
FULL_PROJECT = "Save the full project instead, and give it only to people who may see the rows."


@dataclass
class ModelAlone:
    """The model as a project with no table, and a sentence on the rows that it places differently, if there are any."""

    project: Project
    note: str


def model_alone(view: Shareable, progress: Progress = silent) -> ModelAlone:
    """Teach a small network the view's clusters, from columns that have passed disclosure control."""
    whole = view.segmentation
    dataset = view.dataset
    sampled_labels = whole.partition.labels
    is_small = is_few(np.bincount(sampled_labels + 1))[sampled_labels + 1]
    if (~is_small).sum() < MIN_ROWS or (sampled_labels[~is_small] == NOISE).all():
        raise InputError(f"The clusters have too few rows for a model that could not point to them. {FULL_PROJECT}")

    specs = _specs(dataset, view.private_columns)
    fitted = whole.embedding.model.schema_
    rows = dataset.features.sampled[~is_small]
    orders = {name: spec.order for name, spec in specs.items() if spec.order is not None}
    standardiser = controlled_standardiser(fitted, rows.drop(columns=view.private_columns, errors="ignore"), orders)
    label = partial(whole.partition.assign, whole.embedding)
    predictor = Imitation.fit(standardiser, rows, sampled_labels[~is_small], label, part(progress, 0, 0.8))

    embedding = _plain_embedding(standardiser.schema)
    partition = Partition(
        whole.partition.grouping, int(predictor.clusters.max()) + 1, np.empty(0, dtype=int), predictor
    )
    labels = partition.assign(embedding, dataset.features.frame, part(progress, 0.8, 1))
    note = _agreement_note(whole.labels, labels, predictor.clusters)

    described = [name for name in dataset.columns("describe") if name in specs]
    baseline = Baseline.of(standardiser.schema, dataset, labels, partition.count, described)
    alone = Model(
        specs=specs,
        formats=_formats(dataset.table, view.private_columns),
        pipeline=whole.pipeline,
        embedding=embedding,
        partition=partition,
        labels=partition.labels,
        verdict=whole.verdict,
        names={cluster: name for cluster, name in whole.names.items() if cluster in predictor.clusters},
        suggested_names={
            cluster: name for cluster, name in whole.suggested_names.items() if cluster in predictor.clusters
        },
        row_filter=RowFilter(whole.row_filter.conditions),  # new rows are held to them
        examples=tuple(example._replace(row=-1) for example in whole.examples),
        edits=whole.edits,
        saved_baseline=controlled_baseline(baseline),
        automatic=whole.automatic,
        reshaping=_reshaping(dataset),
        steps=_steps(dataset.source, view.private_columns),
    )
    return ModelAlone(Project(dataset.name, None, [Entry(alone)]), note)


def _agreement_note(wanted: np.ndarray, given: np.ndarray, kept_clusters: np.ndarray) -> str:
    """Say how many rows the model places otherwise than the project does, or refuse if they are too many."""
    differing = int((wanted != given).sum())
    if not differing:
        return ""
    share = differing / len(wanted)
    figures = f"{differing:,} of the {count(len(wanted), 'row')} ({share_text(share)}) in another cluster"
    if share > 1 - MIN_AGREEMENT:
        raise InputError(f"A model that holds nothing of single rows would put {figures}. {FULL_PROJECT}")
    note = f"The model alone puts {figures} than the full project does."
    if dropped := sorted(set(wanted.tolist()) - {NOISE, *kept_clusters.tolist()}):
        note += f" It leaves out each cluster of under {MIN_CELL_ROWS} rows: {', '.join(map(str, dropped))}."
    return note


def _plain_embedding(schema: Schema) -> Embedding:
    """Return an embedding that has learnt nothing. The network reads the columns themselves."""
    model = estimator_record(PlainEncoding).build(schema_=schema, formats_={}, n_training_rows_=0)
    return Embedding(model, np.zeros(schema.width, np.float32), None, np.empty((0, schema.width), np.float32))


def _specs(dataset: Dataset, private: set[str]) -> Specs:
    """Return the specs without rare levels in their orders and merges, and without the vectors of any texts."""
    frame = dataset.table.frame
    orders = {spec.order for spec in dataset.specs.values() if spec.order}
    # A scale that several questions share is theirs together, so one of its levels tells nothing of a single one.
    rare_in = {
        order: rare_levels([frame[name] for name, spec in dataset.specs.items() if spec.order == order])
        for order in orders
    }
    specs = {}
    for name, spec in dataset.specs.items():
        if spec.order:
            spec = replace(spec, order=tuple(_without(spec.order, rare_in[spec.order])))
        if spec.merges:
            rare = rare_levels([dataset.source.frame[name]])
            spec = replace(spec, merges=tuple(pair for pair in spec.merges if spelling_key(pair[0]) not in rare))
        specs[name] = replace(
            spec, outcome_level=None, text_model=spec.text_model and replace(spec.text_model, known=None)
        )
    return {name: spec for name, spec in specs.items() if name not in private}


def _without(levels: tuple[str, ...] | list[str], rare: set[str]) -> list[str]:
    return [level for level in levels if spelling_key(level) not in rare]


def _formats(table: Table, private: set[str]) -> dict[str, ColumnFormat]:
    """Return how a table was read, without rare levels and the labels that only the SQL needs."""
    formats = {}
    for name, written in table.formats.items():
        order = written.order and _without(written.order, rare_levels([table.frame[name]]))
        formats[name] = replace(written, order=order or None, value_labels={})
    return {name: written for name, written in formats.items() if name not in private}


def _reshaping(dataset: Dataset) -> Reshaping:
    """Return the folds and the skip logic, without the rare answers that skip a question."""
    frame = dataset.shaped
    skips = [
        replace(skip, answers=tuple(_without(skip.answers, rare_levels([frame[skip.screener]]))))
        for skip in dataset.reshaping.skips
    ]
    return replace(dataset.reshaping, skips=tuple(skips))


def _steps(table: Table, private: set[str]) -> Steps:
    """Return the roll-up and the join, without the columns that are named after a rare value."""
    if not isinstance(table, Prepared):
        return Steps()
    rolling = table.steps.rolling
    joining = table.steps.joining
    if rolling:
        columns = tuple(each for each in rolling.columns if each.name not in private)
        rolling = replace(rolling, asked=controlled_roll_up(rolling.asked, table.file), columns=columns)
    if joining and table.details:
        names = {own: name for own, name in joining.names.items() if name not in private}
        formats = _formats(table.details, set(table.details.formats) - set(names))
        joining = replace(joining, names=names, formats=formats)
    return Steps(rolling, joining, _formats(table.file, rare_options(table.file)))
