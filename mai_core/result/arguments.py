"""From the keywords of `cluster`, or the flags of `mai cluster`, to a request."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import Any

from mai_core.base.checks import check_whole
from mai_core.base.errors import InputError, quote, quote_some
from mai_core.base.progress import Progress, part, silent
from mai_core.clustering.base import Grouping
from mai_core.data.choices import Choices, check_row_scaling, chosen_dataset, notes_on_guesses
from mai_core.data.columns.roles import Guess, find_column, guess_roles
from mai_core.data.dataset import Dataset
from mai_core.data.estimator import Names, Orders, Weights, as_names, as_orders
from mai_core.data.examples import Example, Examples, examples_from, parse_rows
from mai_core.data.kinds.registry import added_kinds
from mai_core.data.text.pretrained import pretrained_for
from mai_core.pipeline.min_size import checked_size
from mai_core.pipeline.pipeline import MAX_CLUSTERS, Pipeline
from mai_core.pipeline.registry import METHODS
from mai_core.pipeline.segmentation import Edit
from mai_core.pipeline.settings import Settings
from mai_core.pipeline.steering import lesson_for
from mai_core.reading.source import Source, read_source
from mai_core.reading.table import Dialect, Table
from mai_core.request import flags
from mai_core.request.request import Request
from mai_core.result.steps import StepArguments

UNNAMED = "table"  # what a table is called if it came from no file


@dataclass
class Arguments:
    """What a caller passed, not yet checked. `cluster` documents each field."""

    table: Table | Source
    k: int | range | None = None
    method: str = "mai-f"
    algorithm: str = "k-means"
    eps: float | None = None
    min_rows: int | None = None
    min_size: float | str | None = None
    seed: int | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)

    categorical: Names = None
    continuous: Names = None
    ordinal: Orders = None
    cyclic: Any = None  # each added kind has a field of its name
    text: Names = None
    text_model: Any = None
    describe: Names = None
    ignore: Names = None
    label: str | None = None
    row_weight: str | None = None
    outcome: str | None = None
    only_listed: bool = False  # columns with no role above are ignored, and not guessed

    order: Any = None
    weight: Any = None
    column_weights: Weights = None
    gap_code: Any = None
    gap_codes: Mapping[str | None, Iterable[object]] | None = None
    merge: Mapping[str, Mapping[str, str]] | None = None
    no_logarithm: Names = None
    centre: Names = None
    by_pattern: Names = None
    title: Any = None
    turn_off: Names = None
    where: Names = None
    leave_out: Iterable[int] | str = ()

    examples: Any = None
    edits: Iterable[Sequence[int]] = ()
    split: int | Iterable[int] = ()
    name: Any = None

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None
    decimal: str | None = None
    day_first: bool | None = None
    keep_totals: bool = False

    per: str | None = None
    when: str | None = None
    amount: str | None = None
    visit: str | None = None
    as_of: Any = None
    summary: Any = None
    join: Table | Source | None = None
    id: str | None = None

    def pipeline(self) -> Pipeline:
        """The method and its settings, which can be checked before any file is read."""
        if unknown := set(self.settings) - {setting.name for setting in fields(Settings)}:
            raise InputError(
                f"There is no setting {quote_some(sorted(unknown))}. See the arguments of cluster and MAI."
            )
        settings = Settings(**self.settings)
        if self.seed is not None:
            settings = replace(settings, random_state=self.seed)
        k = self.k
        if isinstance(k, range):
            if not k or k.step != 1 or k[0] < 2 or k[-1] > MAX_CLUSTERS:
                raise InputError(f"A range of k rises by 1, within 2 to {MAX_CLUSTERS}, unlike {quote(k)}.")
            k = None
        grouping = Grouping(self.algorithm, k, self.eps, self.min_rows, checked_size(self.min_size))
        pipeline = Pipeline(self.method, settings, grouping)
        pipeline.check_options()
        return pipeline

    def read(self, progress: Progress = silent) -> Table:
        """The table, read with the overrides that were given, and then rolled up and joined if that was asked."""
        dialect = Dialect(**{option.name: getattr(self, option.name) for option in fields(Dialect)})
        steps = StepArguments(**{option.name: getattr(self, option.name) for option in fields(StepArguments)})
        reading_share = 1 if self.per is None else 0.7
        if not isinstance(self.table, Table):
            table = read_source(self.table, dialect, progress=part(progress, 0, reading_share))
        elif dialect == Dialect():
            table = self.table
        else:
            raise InputError("This table has been read already. Give options such as sheet to read_table.")
        return steps.applied(table, part(progress, reading_share, 1))

    def request(
        self, table: Table, guesses: Mapping[str, Guess] | None = None, progress: Progress = silent
    ) -> tuple[Request, list[str]]:
        """The request about `table`, and notes on the columns that a guess left out and the options that idle."""
        guesses = guesses or guess_roles(table)
        choices = self._choices(table)
        name = Path(self.table).name if isinstance(self.table, str | os.PathLike) else UNNAMED
        dataset = chosen_dataset(name, table, choices, guesses)
        pipeline = self.pipeline()

        k_range = self.k if isinstance(self.k, range) and pipeline.takes_k else None
        examples = self._examples(dataset)
        if self.examples is not None:  # checked now, so that no training is wasted
            groups = len(lesson_for(dataset, examples, k_range[-1] if k_range else pipeline.used_grouping.k).names)
            if k_range:
                k_range = range(max(k_range.start, groups), k_range.stop)
        names = _mapping(self.name, flags.parse_names)
        edits = self._edits()
        dataset = dataset.with_text_models(pretrained_for(self._text_models(dataset), dataset.repaired, progress))
        check_row_scaling(dataset, choices)
        request = Request(dataset, pipeline, k_range, examples, edits, names)
        return request, [*notes_on_guesses(dataset, choices, guesses), *self._notes_on_unused(pipeline)]

    def _notes_on_unused(self, pipeline: Pipeline) -> list[str]:
        """Name the options that do nothing here, but are accepted so that one call can try every method."""
        notes = []
        title = pipeline.clusterer.title
        if self.k is not None and not pipeline.takes_k:
            notes.append(f"k is not used: {title} finds its own number of clusters. To set it, use k-means or Ward.")
        if unused := pipeline.unused_settings:
            method = METHODS[self.method]
            taker = f"the recipe {quote(pipeline.settings.recipe)}" if method.is_mai else method.title
            notes.append(f"Not used, since {taker} has no such setting: {quote_some(unused, len(unused))}.")
        if self.examples is not None and self.algorithm != Grouping.algorithm:
            notes.append(
                f"The clusters follow your examples, and not {title}, which makes only the automatic clusters that the "
                "verdict is about."
            )
        return notes

    def _choices(self, table: Table) -> Choices:
        columns = list(table.frame)

        def listed(names: Names) -> list[str]:
            return flags.column_list(as_names(names), columns)

        roles = {
            "categorical": listed(self.categorical),
            "continuous": listed(self.continuous),
            "describe": listed(self.describe) + ([self.outcome] if self.outcome else []),
            "ignore": listed(self.ignore),
            "label": [self.label] if self.label else [],
            "row-weight": [self.row_weight] if self.row_weight else [],
        }
        parameters: dict[str, float] = {}
        for kind, encoding in added_kinds().items():
            given = getattr(self, kind, None)
            if encoding.parameter_name:
                wording = {"flag": f"--{kind}", "example": encoding.flag_example, "what": encoding.parameter_name}
                by_column = _mapping(given, partial(flags.parse_numbers, columns=columns, **wording))
                parameters |= {str(name): number for name, number in by_column.items()}
                roles[kind] = as_names(list(by_column))
            else:
                roles[kind] = listed(given)
        if isinstance(self.examples, str) and self.examples not in roles["label"] + roles["describe"]:
            roles["ignore"].append(self.examples)

        ordinal = self.ordinal if isinstance(self.ordinal, Mapping) else listed(self.ordinal)
        orders = as_orders(ordinal) | _mapping(self.order, lambda texts: flags.parse_orders(texts, columns))
        unordered = [name for name, levels in orders.items() if isinstance(levels, str) and levels == flags.NO_ORDER]
        weights = _mapping(self.weight, lambda texts: flags.parse_weights(texts, columns))
        if self.merge and not isinstance(self.merge, Mapping):
            raise InputError(
                "merge takes categories by column, as in {'status': {'Alone': 'Single'}}. To merge clusters, use "
                "edits=[(0, 1)], or the result's merge(0, 1)."
            )
        left_out = parse_rows(self.leave_out, len(table.frame)) if isinstance(self.leave_out, str) else self.leave_out
        return Choices(
            roles=roles,
            only_asked=self.only_listed,
            orders={name: levels for name, levels in orders.items() if name not in unordered},
            unordered=unordered,
            weights={**(self.column_weights or {}), **weights},
            gap_codes={**(self.gap_codes or {}), **_mapping(self.gap_code, flags.parse_gap_codes)},
            merges=self.merge or {},
            unlogged=listed(self.no_logarithm),
            centred=listed(self.centre),
            where=as_names(self.where),
            left_out=left_out,
            by_pattern=listed(self.by_pattern),
            titles=_mapping(self.title, lambda texts: flags.parse_titles(texts, columns)),
            outcome=self.outcome,
            parameters=parameters,
            turned_off=[name.strip() for name in flags.column_list(as_names(self.turn_off), [])],
        )

    def _text_models(self, dataset: Dataset) -> dict[str, str]:
        """The model that is asked for, by text column."""
        if self.text_model is None:
            return {}
        texts = dataset.columns("text")
        asked = self.text_model if isinstance(self.text_model, Mapping) else dict.fromkeys(texts, self.text_model)
        models = {find_column(column, dataset.specs): str(model) for column, model in asked.items()}
        if not texts or not set(models) <= set(texts):
            raise InputError("A text model encodes only columns that are marked as text. Name them in text or --text.")
        return models

    def _examples(self, dataset: Dataset) -> Examples:
        rows = len(dataset.source.frame)
        if self.examples is None:
            return ()
        if isinstance(self.examples, str):
            return examples_from(dataset.repaired[find_column(self.examples, dataset.specs)], rows)
        if not isinstance(self.examples, Mapping):
            return examples_from(self.examples, rows)
        positions = list(self.examples)
        for row in positions:
            check_whole("An example's row", row, 0, rows - 1)
        in_given_order = examples_from(self.examples.values(), len(positions))
        return tuple(Example(int(positions[at]), group) for at, group in in_given_order)

    def _edits(self) -> tuple[Edit, ...]:
        splits = self.split if isinstance(self.split, Iterable) else [self.split]
        edits = [*self.edits, *([cluster] for cluster in splits)]
        return tuple(checked_edit(edit) for edit in edits)


def checked_edit(clusters: Any) -> Edit:
    """The clusters of one edit, as plain whole numbers."""
    if not isinstance(clusters, Iterable) or not all(isinstance(cluster, Integral) for cluster in clusters):
        raise InputError(f"Cannot make the edit {quote(clusters)}. Give clusters by their numbers, as in (0, 1).")
    return tuple(map(int, clusters))


def _mapping(given: Any, parse: Callable[[list[str]], Mapping[Any, Any]]) -> dict[Any, Any]:
    """A keyword that takes a dictionary, or one or more texts as its flag would."""
    if given is None or isinstance(given, Mapping):
        return dict(given or {})
    texts = list(given) if isinstance(given, list | tuple) else [given]
    return dict(parse([str(text) for text in texts]))
