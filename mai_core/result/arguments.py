"""From the keywords of `cluster`, or the flags of `mai cluster`, to a request."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any

from mai_core.base.checks import check_whole
from mai_core.base.errors import InputError, quote, quote_some
from mai_core.base.progress import Progress, part, silent
from mai_core.clustering.base import Grouping
from mai_core.data.choices import Choices, check_row_scaling, chosen_dataset, notes_on_guesses, notes_on_suggestions
from mai_core.data.columns.roles import Guess, find_column, guess_roles
from mai_core.data.dataset import Dataset
from mai_core.data.estimator import as_names
from mai_core.data.examples import Example, Examples, examples_from
from mai_core.data.logs.steps import Prepared
from mai_core.data.text.pretrained import pretrained_for
from mai_core.export.wording import UNNAMED
from mai_core.pipeline.min_size import checked_size
from mai_core.pipeline.model import Edit
from mai_core.pipeline.pipeline import MAX_CLUSTERS, Pipeline
from mai_core.pipeline.registry import METHODS
from mai_core.pipeline.settings import Settings
from mai_core.pipeline.steering import lesson_for
from mai_core.reading.source import Source, read_source
from mai_core.reading.table import Dialect, Table
from mai_core.reading.values.missing import spelling_key
from mai_core.request import flags
from mai_core.request.options import OPTIONS, fields_for, with_defaults
from mai_core.request.report_words import ReportWords
from mai_core.request.request import Request
from mai_core.result.line_repairs import row_repairs
from mai_core.result.stages import Stages
from mai_core.result.steps import with_steps

Values = Mapping[str, Any]  # by their options' names


class Arguments:
    """A table and the options that a caller gave, whose values are not yet checked."""

    def __init__(self, table: Table | Source, /, k: int | range | None = None, **given: Any) -> None:
        self.table = table
        self.given = with_defaults({"k": k, **given})

    def pipeline(self) -> Pipeline:
        """Return the method and its settings, which can be checked before any file is read."""
        k = self.given["k"]
        if isinstance(k, range):
            if not k or k.step != 1 or k[0] < 2 or k[-1] > MAX_CLUSTERS:
                raise InputError(f"A range of k rises by 1, within 2 to {MAX_CLUSTERS}, unlike {quote(k)}.")
            k = None
        values = self.given | {"k": k, "min_size": checked_size(self.given["min_size"])}
        settings = Settings(**fields_for(Settings, values))
        grouping = Grouping(**fields_for(Grouping, values))
        pipeline = Pipeline(settings=settings, grouping=grouping, **fields_for(Pipeline, values))
        pipeline.check_options()
        return pipeline

    def dialect(self) -> Dialect:
        return Dialect(**fields_for(Dialect, self.given))

    def read(self, progress: Progress = silent) -> Table:
        """Return the table, read with the given overrides, and then rolled up and joined if that was asked."""
        reading_share = 1 if self.given["per"] is None else 0.7
        if not isinstance(self.table, Table):
            table = read_source(self.table, self.dialect(), progress=part(progress, 0, reading_share))
        elif self.dialect() == Dialect():
            table = self.table
        else:
            raise InputError("This table has been read already. Give options such as sheet to read_table.")
        return with_steps(table, self.given, part(progress, reading_share, 1))

    def stages(
        self,
        table: Table,
        guesses: Mapping[str, Guess] | None = None,
        progress: Progress = silent,
        only_listed: bool = False,
        beside: Iterable[str] = (),
    ) -> Stages:
        """Return the stages of the request about `table`, with notes on idle options and on guesses.

        With `only_listed`, a column that was given no role is ignored, and not guessed. A setting is not idle if
        one of the methods `beside` this one takes it.
        """
        values = self._values(table)
        guesses = guesses or guess_roles(table)
        choices = _choices(values, only_listed)
        name = Path(self.table).name if isinstance(self.table, str | os.PathLike) else UNNAMED
        dataset = chosen_dataset(name, table, choices, guesses)
        pipeline = self.pipeline()
        words = ReportWords.typed(**fields_for(ReportWords, values))

        k_range = values["k"] if isinstance(values["k"], range) and pipeline.takes_k else None
        examples = _examples(values["examples"], dataset)
        if values["examples"] is not None:  # checked now, so that no training is wasted
            groups = len(lesson_for(dataset, examples, k_range[-1] if k_range else pipeline.used_grouping.k).names)
            if k_range:
                k_range = range(max(k_range.start, groups), k_range.stop)
        edits = _edits(values["edits"], values["split"])
        text_models = _text_models(values["text_model"], dataset)
        device = pipeline.settings.device
        dataset = dataset.with_text_models(pretrained_for(text_models, dataset.repaired, progress, device=device))
        check_row_scaling(dataset, choices)
        request = Request.about(
            dataset, pipeline=pipeline, k_range=k_range, examples=examples, edits=edits, report_words=words
        )
        notes = [
            *notes_on_suggestions(dataset, choices),
            *notes_on_guesses(dataset, choices, guesses),
            *_notes_on_unused(values, pipeline, beside),
        ]
        return Stages(request, dataset, asking_notes=notes)

    def choices(self, table: Table) -> Choices:
        """Return what was asked about the columns and rows of `table`."""
        return _choices(self._values(table), only_listed=False)

    def _values(self, table: Table) -> Values:
        asked = self.given
        if asked["per"] is not None and isinstance(table, Prepared):
            asked = asked | row_repairs(table, asked)
        return {name: OPTIONS[name].type.value(given, table.frame) for name, given in asked.items()}

    def run(self, stages: Stages, progress: Progress = silent, judged: bool = False) -> Stages:
        """Make the clusters, and then give the names, which go by the clusters' numbers."""
        names = OPTIONS["name"].type.value(self.given["name"], stages.dataset.source.frame)
        return stages.run(progress, judged).renamed(names)


def _notes_on_unused(values: Values, pipeline: Pipeline, beside: Iterable[str]) -> list[str]:
    """Name the options that do nothing here, but are accepted so that one call can try every method."""
    notes = []
    title = pipeline.clusterer.title
    if values["k"] is not None and not pipeline.takes_k:
        notes.append(f"k is not used: {title} finds its own number of clusters. To set it, use k-means or Ward.")
    of_others = [replace(pipeline, method=method).unused_settings for method in beside]
    used_by_text = {"device"} if values["text_model"] else set()
    if unused := sorted(set(pipeline.unused_settings).intersection(*of_others) - used_by_text):
        method = METHODS[pipeline.method]
        taker = f"the recipe {quote(pipeline.settings.recipe)}" if method.is_mai else method.title
        notes.append(f"Not used, since {taker} has no such setting: {quote_some(unused, len(unused))}.")
    if values["examples"] is not None and pipeline.grouping.algorithm != Grouping.algorithm:
        notes.append(
            f"The clusters follow your examples, and not {title}, which makes only the automatic clusters that the "
            "verdict is about."
        )
    return notes


def _choices(values: Values, only_listed: bool) -> Choices:
    """Gather what was asked about columns and rows."""
    roles: dict[str, list[str]] = {}
    parameters: dict[str, float] = {}
    for option in OPTIONS.values():
        if not option.role:
            continue
        value = values[option.name]
        if option.type.is_mapping:  # each column with its number, such as a period
            parameters |= {str(name): number for name, number in value.items()}
        columns = roles.setdefault(option.role, [])
        if value:
            columns += as_names(list(value)) if option.type.from_texts else [value]
    if values["outcome"]:
        roles["describe"].append(values["outcome"].column)
    if isinstance(values["examples"], str) and values["examples"] not in roles["label"] + roles["describe"]:
        roles["ignore"].append(values["examples"])

    orders = _orders(values["ordinal"], values["order"])
    unordered = [name for name, levels in orders.items() if isinstance(levels, str) and levels == flags.NO_ORDER]
    return Choices(
        roles=roles,
        only_asked=only_listed,
        orders={name: levels for name, levels in orders.items() if name not in unordered},
        unordered=unordered,
        parameters=parameters,
        **fields_for(Choices, values),
    )


def _orders(ordinal: Mapping[str, Any], order: Mapping[str, Any]) -> dict[str, Any]:
    """Return each column's levels, which either option can list. Refuse a column for which both do."""
    listed = {spelling_key(str(name)) for name, levels in ordinal.items() if levels is not None}
    if twice := [name for name in order if spelling_key(str(name)) in listed]:
        raise InputError(f"ordinal and order both list the levels of {quote_some(twice)}. Give only one of them.")
    return {**ordinal, **order}


def _text_models(given: Any, dataset: Dataset) -> dict[str, str]:
    """Return the model that is asked for, by text column."""
    if given is None:
        return {}
    texts = dataset.columns("text")
    asked = given if isinstance(given, Mapping) else dict.fromkeys(texts, given)
    models = {find_column(column, dataset.specs): str(model) for column, model in asked.items()}
    if not texts or not set(models) <= set(texts):
        raise InputError("A text model encodes only columns that are marked as text. Name them in text or --text.")
    return models


def _examples(given: Any, dataset: Dataset) -> Examples:
    rows = len(dataset.source.frame)
    if given is None:
        return ()
    if isinstance(given, str):
        return examples_from(dataset.repaired[find_column(given, dataset.specs)], rows)
    if not isinstance(given, Mapping):
        return examples_from(given, rows)
    positions = list(given)
    for row in positions:
        check_whole("An example's row", row, 0, rows - 1)
    in_given_order = examples_from(given.values(), len(positions))
    return tuple(Example(int(positions[at]), group) for at, group in in_given_order)


def _edits(edits: Iterable[Any], split: Any) -> tuple[Edit, ...]:
    splits = split if isinstance(split, Iterable) else [split]
    return tuple(checked_edit(edit) for edit in [*edits, *([cluster] for cluster in splits)])


def checked_edit(clusters: Any) -> Edit:
    """The clusters of one edit, as plain whole numbers."""
    if not isinstance(clusters, Iterable) or not all(isinstance(cluster, Integral) for cluster in clusters):
        raise InputError(f"Cannot make the edit {quote(clusters)}. Give clusters by their numbers, as in (0, 1).")
    return tuple(map(int, clusters))
