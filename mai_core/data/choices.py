"""From what a user asks for, on the command line or in Python, to a dataset."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

import pandas as pd

from mai_core.base.checks import check_whole
from mai_core.base.errors import InputError, quote, quote_some
from mai_core.data.automatic.choices import all_but
from mai_core.data.columns.outcome import OutcomeChoice, checked_level, chosen_level
from mai_core.data.columns.roles import Guess, find_column, guess_roles, with_roles
from mai_core.data.columns.specs import USED_ROLES, ColumnSpec, Specs, check_weight, with_gap_codes
from mai_core.data.columns.titles import check_titles
from mai_core.data.dataset import Dataset
from mai_core.data.encoding.overall_level import MIN_COLUMNS
from mai_core.data.encoding.preparation import MIN_CENTRED
from mai_core.data.filters import RowFilter, parse_condition
from mai_core.data.kinds.ordered import required_order
from mai_core.data.kinds.registry import added_kinds
from mai_core.data.levels import to_levels
from mai_core.data.logs.steps import steps_of
from mai_core.data.suggested_roles import suggested_roles, suggestion_notes
from mai_core.reading.table import Table
from mai_core.reading.values.columns import as_text
from mai_core.reading.values.missing import spelling_key, tidy
from mai_core.reading.values.missing_codes import without_missing_codes
from mai_core.reading.values.orders.scales import on_scale

Value = TypeVar("Value")


@dataclass
class Choices:
    """What was asked about columns and rows. Column names may differ from the table's in case and spaces."""

    roles: Mapping[str, Iterable[str]] = field(default_factory=dict)  # columns by role
    only_asked: bool = False  # other columns are ignored
    orders: Mapping[str, Sequence[object] | None] = field(default_factory=dict)  # None for the natural one
    weights: Mapping[str, float] = field(default_factory=dict)
    gap_codes: Mapping[str | None, Iterable[object]] = field(default_factory=dict)
    merges: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    unlogged: Iterable[str] = ()
    centred: Iterable[str] = ()
    where: Iterable[str] = ()
    left_out: Iterable[int] = ()
    unordered: Iterable[str] = ()  # columns whose guessed order is not wanted
    by_pattern: Iterable[str] = ()
    titles: Mapping[str, str] = field(default_factory=dict)
    outcome: OutcomeChoice | None = None  # it must be among the described columns
    parameters: Mapping[str, float] = field(default_factory=dict)  # of columns whose role is an added kind
    turned_off: Iterable[str] = ()  # automatic choices


def chosen_dataset(name: str, table: Table, asked: Choices, guesses: Mapping[str, Guess] | None = None) -> Dataset:
    """The table with the guessed specs, changed as asked. A caller that has the table's `guesses` passes them."""
    specs = _specs_by_role(guesses or guess_roles(table), asked)
    specs = with_gap_codes(specs, asked.gap_codes)
    automatic = all_but(asked.turned_off)
    frame = without_missing_codes(table.frame, Dataset(name, table, specs, automatic=automatic).missing_codes)
    parameters = _by_column(asked.parameters, specs)
    for column, spec in specs.items():
        if spec.role in added_kinds():
            specs[column] = spec.as_added(spec.role, frame[column], table.formats[column], parameters.get(column))
    for column, merges in _by_column(asked.merges, specs).items():
        specs[column] = specs[column].merging(merges)
    for column, order in _by_column(asked.orders, specs).items():
        cells = specs[column].repaired((table.frame if order else frame)[column])  # a listed order may name a code
        levels = checked_order(cells, order) if order else specs[column].order or required_order(cells)
        specs[column] = replace(specs[column], order=tuple(levels))
    for column, weight in _by_column(asked.weights, specs).items():
        check_weight(column, weight)
        if not specs[column].is_used:
            raise InputError(
                f"{quote(column)} has a weight but is not clustered: its role is {specs[column].role}. "
                "Give it no weight."
            )
        specs[column] = replace(specs[column], weight=float(weight))
    for column in _columns(asked.unlogged, specs):
        specs[column] = replace(specs[column], logarithm=False)
    for column in _columns(asked.centred, specs):
        if specs[column].kind != "ordered":
            raise InputError(
                f"{quote(column)} is not clustered as an ordered column, so it cannot be centred. Mark it ordinal, or "
                "group by pattern, which takes numbers too."
            )
        specs[column] = replace(specs[column], centred=True)
    for column in _columns(asked.by_pattern, specs):
        if specs[column].kind not in ("continuous", "ordered"):
            raise InputError(
                f"{quote(column)} is not clustered as a number or a rating, so it has no level to take out."
            )
        specs[column] = replace(specs[column], by_pattern=True)
    titles = _by_column(asked.titles, specs)
    for column, title in titles.items():
        specs[column] = replace(specs[column], title=tidy(str(title)))
    for column in _columns([asked.outcome.column] if asked.outcome else [], specs):
        specs[column] = replace(specs[column], is_outcome=True)

    left_out = list(asked.left_out)
    for row in left_out:
        check_whole("A row to leave out", row, 0, len(table.frame) - 1)
    typed = (parse_condition(text, specs) for text in asked.where)
    conditions = tuple(condition.read_like(table.formats[condition.column]) for condition in typed)
    dataset = Dataset(name, table, specs, RowFilter(conditions).without(left_out), automatic)
    if titles:
        check_titles(dataset.titles, titles)
    if asked.outcome and asked.outcome.level is not None and (outcome := dataset.outcome):
        level = checked_level(asked.outcome.level, dataset.table.frame[outcome], specs[outcome])
        dataset = replace(dataset, specs=specs | {outcome: replace(specs[outcome], outcome_level=level)})
    return dataset


def outcome_text(dataset: Dataset) -> str | None:
    """Return the outcome and its chosen level, as the option takes them."""
    if not (outcome := dataset.outcome):
        return None
    level = chosen_level(dataset.table.frame[outcome], dataset.specs[outcome])
    return OutcomeChoice(outcome, level).text(list(dataset.specs))


def check_row_scaling(dataset: Dataset, asked: Choices) -> None:
    """Refuse centring, or grouping by pattern, that would leave the rows as they are."""
    if not asked.centred and not asked.by_pattern:
        return
    centred = dataset.features.preparation.centred
    by_pattern = dataset.features.preparation.by_pattern
    if asked.centred and not centred:
        raise InputError(
            f"Centring needs {MIN_CENTRED} or more ordered columns that are clustered, and was given "
            f"{quote_some(asked.centred)}. Name more, or do not centre."
        )
    if asked.by_pattern and not by_pattern:
        raise InputError(
            f"Grouping by pattern needs {MIN_COLUMNS} or more numbers or ratings that are clustered, and was given "
            f"{quote_some(asked.by_pattern)}. Name more, or do not group by pattern."
        )
    if centred and set(centred) <= set(by_pattern):
        raise InputError(f"{quote_some(centred)} cannot be both centred and grouped by pattern. Choose one of the two.")


def notes_on_suggestions(dataset: Dataset, asked: Choices) -> list[str]:
    """Name the likely outcomes and survey weights about which nothing was asked."""
    if asked.only_asked:
        return []
    given = [*(name for names in asked.roles.values() for name in names), *asked.orders, *asked.unordered]
    return suggestion_notes(dataset, _columns([*given, *asked.weights], dataset.specs))


def notes_on_guesses(dataset: Dataset, asked: Choices, guesses: Mapping[str, Guess]) -> list[str]:
    """Sentences on the columns that a guess, and not the user, keeps out of the clustering."""
    if asked.only_asked:
        return []
    named = {column for names in asked.roles.values() for column in _columns(names, guesses)}
    joined = {written.source for written in dataset.source.formats.values()}  # whose options are clustered
    suggested = {each.column for each in suggested_roles(dataset)}  # which have notes of their own
    explained = named | joined | suggested | {steps_of(dataset.source).id_column}
    notes = []
    if dataset.label and dataset.label not in named:
        notes.append(
            f"{quote(dataset.label)} is {guesses[dataset.label].reason}, so it is the label: it scores the clusters "
            "and does not shape them. Mark it categorical to cluster by it."
        )
    by_reason = defaultdict(list)
    for column in dataset.columns("ignore"):
        if column not in explained:
            by_reason[guesses[column].reason].append(column)
    if by_reason:
        listed = "; ".join(f"{quote_some(columns)} ({reason})" for reason, columns in by_reason.items())
        notes.append(f"Not clustered: {listed}. Give a column a role to use it.")
    return notes


def _columns(names: Iterable[str], columns: Iterable[str]) -> list[str]:
    return [find_column(name, columns) for name in names]


def _by_column(asked: Mapping[str, Value], columns: Iterable[str]) -> dict[str, Value]:
    return {find_column(name, columns): value for name, value in asked.items()}


def _specs_by_role(guesses: Mapping[str, Guess], asked: Choices) -> Specs:
    """Each column's role and guessed order. A column given an order is categorical, unless it is kept unclustered."""
    roles = {role: _columns(names, guesses) for role, names in asked.roles.items()}
    categorical = roles.get("categorical", [])
    unclustered = {column for role in roles if role not in USED_ROLES for column in roles[role]}
    ordered = [column for column in _columns(asked.orders, guesses) if column not in unclustered]
    unordered = {*categorical, *_columns(asked.unordered, guesses)}
    specs = {}
    for column, role in with_roles(guesses, roles | {"categorical": categorical + ordered}, asked.only_asked).items():
        keeps_order = column not in unordered and role != "continuous"
        specs[column] = ColumnSpec(role, order=guesses[column].order if keeps_order else None)
    return specs


def checked_order(column: pd.Series, order: Sequence[object]) -> list[str]:
    """In the column's own spelling. A level that is not listed stays outside the order."""
    levels = {spelling_key(level): level for level in to_levels(column)[1]}
    keys = [spelling_key(text) for text in as_text(pd.Series(list(order), dtype=object))]
    if len(set(keys)) < len(keys) or sum(key in levels for key in keys) < 2:
        raise InputError(
            f"The order of {quote(column.name)} must list two or more of its values, each once. It has "
            f"{quote_some(levels.values(), 8)}."
        )
    unknown = [level for level, key in zip(order, keys, strict=True) if key not in levels]
    if unknown and (unlisted := on_scale([level for key, level in levels.items() if key not in keys])):
        raise InputError(
            f"{quote(column.name)} has no value {quote_some(unknown)}. Did you mean {quote_some(unlisted)}?"
        )
    return [levels.get(key, str(level)) for level, key in zip(order, keys, strict=True)]
