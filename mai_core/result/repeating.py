"""A request as the Python call and the command line that repeat it."""

import shlex
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, replace
from itertools import groupby
from typing import Any

from mai_core.base.errors import InputError
from mai_core.clustering.base import Grouping
from mai_core.data.automatic.choices import turned_off
from mai_core.data.columns.roles import Guess, guess_roles
from mai_core.data.columns.specs import ColumnSpec
from mai_core.data.dataset import Dataset
from mai_core.data.filters import Condition
from mai_core.data.kinds.registry import added_kinds
from mai_core.data.logs.steps import steps_of
from mai_core.data.samples import file_of
from mai_core.pipeline.pipeline import Pipeline
from mai_core.reading.table import Dialect
from mai_core.request import flags
from mai_core.request.request import Request
from mai_core.result.steps import step_keywords

Guesses = Mapping[str, Guess]
Keywords = dict[str, Any]
Flag = tuple[str, str | None]  # without its dashes, and its text unless it is a switch


def python_snippet(request: Request, guesses: Guesses | None = None) -> str:
    """One call of `cluster`. It lists every clustered column, so that no later guess can change it."""
    guesses = guesses or guess_roles(request.dataset.source)
    keywords = _keywords(request, guesses, _listed_roles(request.dataset, guesses))
    lines = [repr(file_of(request.dataset.name)), *(f"{name}={value!r}" for name, value in keywords.items())]
    arguments = "".join(f"    {line},\n" for line in lines)
    return f"from mai_core import cluster\n\nresult = cluster(\n{arguments})\n"


def command_line(request: Request, guesses: Guesses | None = None) -> str:
    """One `mai cluster` command for a POSIX shell. Raises if the flags cannot spell one of the choices."""
    guesses = guesses or guess_roles(request.dataset.source)
    file = file_of(request.dataset.name)
    words = ["mai", "cluster", f"./{file}" if file.startswith("-") else file]
    keywords = _keywords(request, guesses, _changed_roles(request.dataset, guesses))
    for keyword, value in keywords.items():
        for flag, text in _flags(keyword, value, list(guesses)):
            option = "-k" if flag == "k" else f"--{flag.replace('_', '-')}"
            if text is None:
                words.append(option)
            elif text.startswith("-"):  # by itself it would pass for a flag
                words.append(f"{option}={text}")
            else:
                words += [option, text]
    return shlex.join([*words, "--out", "clustered.csv"])


def _keywords(request: Request, guesses: Guesses, roles: Keywords) -> Keywords:
    """The keywords of `cluster` that differ from their defaults."""
    dataset = request.dataset
    pipeline = request.pipeline.essentials
    settings = pipeline.settings.changed()
    fitting = {"method": pipeline.method, **asdict(pipeline.grouping), "seed": settings.pop("random_state", None)}
    if request.k_range:
        fitting["k"] = request.k_range
    usual = {"method": Pipeline().method, "seed": None} | asdict(Grouping()) | asdict(Dialect())
    given = fitting | asdict(dataset.source.overrides)
    steering = {
        "where": [_condition_text(condition) for condition in dataset.row_filter.conditions],
        "leave_out": list(dataset.row_filter.left_out),
        "examples": dict(request.examples),
        "edits": list(request.edits),
        "name": dict(request.names),
    }
    return (
        step_keywords(steps_of(dataset.source))
        | {name: value for name, value in given.items() if value != usual[name]}
        | settings
        | roles
        | _non_empty(_column_choices(dataset, guesses) | steering)
    )


def _non_empty(keywords: Keywords) -> Keywords:
    return {name: value for name, value in keywords.items() if value}


def _condition_text(condition: Condition) -> str:
    """Parsing drops one pair of quotation marks, so a value that has its own gets a second."""
    if condition.value[:1] in "'\"":
        condition = replace(condition, value=f'"{condition.value}"')
    return str(condition)


def _roles(dataset: Dataset, columns: Iterable[str], guesses: Guesses) -> Keywords:
    """The keywords that give these columns their roles. An order that is not the guessed one implies its role."""
    by_kind: dict[str, list[str]] = {}
    own_orders = _own_orders(dataset, guesses)
    for column in columns:
        kind = dataset.specs[column].kind
        if not (kind == "ordered" and column in own_orders):
            by_kind.setdefault("ordinal" if kind == "ordered" else kind, []).append(column)
    roles: Keywords = {
        role: by_kind.get(role) for role in ("categorical", "ordinal", "continuous", "describe", "ignore")
    }
    for kind, encoding in added_kinds().items():
        names = by_kind.get(kind, [])
        roles[kind] = (
            {name: _plain(dataset.specs[name].parameter) for name in names} if encoding.parameter_name else names
        )
    roles["label"] = by_kind.get("label", [None])[0]
    roles["row_weight"] = by_kind.get("row-weight", [None])[0]
    return _non_empty(roles)


def _plain(number: float | None) -> float | None:
    """A whole number without its ".0"."""
    return int(number) if number is not None and number % 1 == 0 else number


def _listed_roles(dataset: Dataset, guesses: Guesses) -> Keywords:
    """With both of the main lists given, `cluster` ignores whatever else is not named."""
    own_orders = _own_orders(dataset, guesses)
    named = [name for name, spec in dataset.specs.items() if spec.role != "ignore" or name in own_orders]
    return {"categorical": [], "continuous": []} | _roles(dataset, named, guesses)


def _changed_roles(dataset: Dataset, guesses: Guesses) -> Keywords:
    """The command line always guesses, so it needs only the roles that differ."""
    own_orders = _own_orders(dataset, guesses)
    changed = [
        name
        for name, spec in dataset.specs.items()
        if spec.kind != ColumnSpec(guesses[name].role, order=guesses[name].order).kind or name in own_orders
    ]
    return _roles(dataset, changed, guesses)


def _own_orders(dataset: Dataset, guesses: Guesses) -> dict[str, Any]:
    """The orders that act, in a fit, a profile or a condition, and that a column's role would not bring."""
    filtered = {condition.column for condition in dataset.row_filter.conditions}
    orders: dict[str, Any] = {}
    for name, spec in dataset.specs.items():
        acts = spec.kind in ("ordered", "describe") or (name in filtered and not spec.is_used)
        guessed = ColumnSpec(spec.role, order=guesses[name].order).merging(dict(spec.applied_merges))
        if acts and spec.order != guessed.order:
            orders[name] = list(spec.order) if spec.order else flags.NO_ORDER
    return orders


def _column_choices(dataset: Dataset, guesses: Guesses) -> Keywords:
    specs = dataset.specs
    preparation = dataset.features.preparation
    return {
        "text_model": _text_model(dataset),
        "order": _own_orders(dataset, guesses),
        "weight": {name: spec.weight for name, spec in specs.items() if spec.is_used and spec.weight != 1},
        "gap_code": {name: list(spec.gap_codes) for name, spec in specs.items() if spec.gap_codes},
        "merge": {name: dict(spec.merges) for name, spec in specs.items() if spec.applied_merges},
        "no_logarithm": preparation.unlogged,
        "centre": [] if set(preparation.centred) <= set(preparation.by_pattern) else preparation.centred,  # overridden
        "by_pattern": preparation.by_pattern,
        "outcome": dataset.outcome,
        "title": {name: spec.title for name, spec in specs.items() if spec.title},
        "turn_off": turned_off(dataset.automatic),
    }


def _text_model(dataset: Dataset) -> str | dict[str, str]:
    """The model of all the text columns, or else that of each column that has one."""
    models = {name: model.as_asked for name, model in dataset.text_models.items()}
    distinct = set(models.values())
    return distinct.pop() if len(distinct) == 1 and list(models) == dataset.columns("text") else models


def _flags(keyword: str, value: Any, columns: list[str]) -> Iterator[Flag]:
    """The flags that stand for one keyword."""
    match keyword, value:
        case "edits", _:
            for edit in value:
                yield "split" if len(edit) == 1 else "merge", ",".join(map(str, edit))
        case _, bool():
            yield keyword if value else f"no_{keyword}", None
        case _:
            for text in _texts(keyword, value, columns):
                yield keyword, text


def _texts(keyword: str, value: Any, columns: list[str]) -> list[str]:
    """The text of each repeat of a flag. Where a user's words could be misread, the texts are read back."""
    match keyword, value:
        case "k", range():
            return [f"{value[0]}-{value[-1]}"]
        case "separator", "\t":
            return ["tab"]
        case "text_model", dict():
            raise InputError("The text columns have different encoders, so no command repeats this run. Use Python.")
        case "where", _:
            return list(value)
        case "leave_out", _:
            return [_row_numbers(value)]
        case "examples", _:
            runs = groupby(value, key=value.get)
            return [f"{_row_numbers(rows)}={group}" for group, rows in runs]
        case "name" | "title" | "summary", _:
            return [f"{named}={words}" for named, words in value.items()]
        case _, dict() if keyword == "weight" or keyword in added_kinds():
            return [f"{column}={_plain(number)!r}" for column, number in value.items()]
        case "order", _:
            spelled = {
                column: "<".join(levels) if isinstance(levels, list) else levels for column, levels in value.items()
            }
            texts = [f"{column}={levels}" for column, levels in spelled.items()]
            read_back: object = flags.parse_orders(texts, columns)
        case "gap_code", _:
            texts = [f"{column}={code}" for column, codes in value.items() for code in codes]
            read_back = flags.parse_gap_codes(texts)
        case "merge", _:
            texts = [f"{column}={old}{flags.ARROW}{new}" for column in value for old, new in value[column].items()]
            read_back = flags.parse_category_merges(texts, columns)
        case _, list():
            joined = [",".join(value)]
            return joined if flags.column_list(joined, columns) == value else value
        case _:
            return [str(value)]
    if read_back != value:
        raise InputError(
            f"A value holds a sign that --{keyword.replace('_', '-')} uses itself, so no command repeats this run. "
            "Use Python."
        )
    return texts


def _row_numbers(positions: Iterable[int]) -> str:
    """Rows as people count them, in the order given.

    >>> _row_numbers([8, 0, 1, 2])
    '9, 1-3'
    """
    parts = []
    for _, run in groupby(enumerate(positions), key=lambda pair: pair[1] - pair[0]):
        numbers = [position + 1 for _, position in run]
        parts.append(f"{numbers[0]}-{numbers[-1]}" if len(numbers) > 1 else str(numbers[0]))
    return ", ".join(parts)  # with spaces, or 1,234 would read as one row
