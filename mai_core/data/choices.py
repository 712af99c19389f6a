"""From what a user asks for, on the command line or in Python, to a dataset."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from mai_core.base.checks import check_whole
from mai_core.base.errors import InputError, quote, quote_some
from mai_core.data.dataset import Dataset
from mai_core.data.filters import RowFilter, parse_condition
from mai_core.data.levels import to_levels
from mai_core.data.roles import find_column, guess_roles, with_roles
from mai_core.data.scales import required_order
from mai_core.data.specs import USED_ROLES, ColumnSpec, check_weight, with_gap_codes
from mai_core.reading.columns import as_text
from mai_core.reading.gaps import spelling_key
from mai_core.reading.scales import on_scale
from mai_core.reading.table import Table


@dataclass
class Choices:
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


def chosen_dataset(name: str, table: Table, asked: Choices) -> Dataset:
    guesses = guess_roles(table)
    unordered = [find_column(column, guesses) for column in asked.roles.get("categorical", [])]
    orders = {find_column(column, guesses): order for column, order in asked.orders.items()}
    described = {find_column(column, guesses) for column in asked.roles.get("describe", [])}
    roles = {**asked.roles, "categorical": [*unordered, *(column for column in orders if column not in described)]}
    specs = {
        column: ColumnSpec(role, order=None if column in unordered or role == "continuous" else guesses[column].order)
        for column, role in with_roles(guesses, roles, asked.only_asked).items()
    }
    specs = with_gap_codes(specs, asked.gap_codes)

    def change(column: str, **changes: object) -> None:
        column = find_column(column, specs)
        specs[column] = replace(specs[column], **changes)  # type: ignore[arg-type]

    for column, merges in asked.merges.items():
        column = find_column(column, specs)
        specs[column] = specs[column].merging(merges)
    for column, order in orders.items():
        cells = specs[column].repaired(table.frame[column])
        natural = specs[column].order or None
        change(column, order=tuple(checked_order(cells, order) if order else natural or required_order(cells)))
    for column, weight in asked.weights.items():
        check_weight(column, weight)
        if (role := specs[find_column(column, specs)].role) not in USED_ROLES:
            raise InputError(
                f"{quote(column)} has a weight but is not clustered: its role is {role}. Give it no weight."
            )
        change(column, weight=float(weight))
    for column in asked.unlogged:
        change(column, logarithm=False)
    for column in asked.centred:
        change(column, centred=True)
    for row in (left_out := list(asked.left_out)):
        check_whole("A row to leave out", row, 0, len(table.frame) - 1)
    conditions = tuple(parse_condition(text, specs) for text in asked.where)
    return Dataset(name, table, specs, RowFilter(conditions).without(left_out))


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
