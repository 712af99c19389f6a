"""The Python call and the command line that give some clusters again."""

import shlex
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from mai_core.base.errors import InputError
from mai_core.data.columns.roles import Guess, guess_roles
from mai_core.data.columns.specs import ColumnSpec
from mai_core.data.dataset import Dataset
from mai_core.data.logs.steps import Prepared
from mai_core.data.samples import file_of
from mai_core.data.toys.recipe import ToyRecipe
from mai_core.pipeline.segmentation import Segmentation
from mai_core.request import flags, value_types
from mai_core.request.options import OPTIONS, Option, held_by
from mai_core.request.report_words import NO_WORDS, ReportWords
from mai_core.request.request import Request
from mai_core.result.line_repairs import with_line_repairs
from mai_core.result.steps import step_keywords

Guesses = Mapping[str, Guess]
Keywords = dict[str, Any]


def python_snippet(segmentation: Segmentation, guesses: Guesses | None = None, report: ReportWords = NO_WORDS) -> str:
    """Write one call of `cluster`. It lists every clustered column, so that no later guess can change it."""
    dataset = segmentation.dataset
    guesses = guesses or guess_roles(dataset.source)
    keywords = _keywords(segmentation, guesses, _listed_roles(dataset, guesses), report)
    toy = ToyRecipe.behind(dataset.source)
    source = toy.to_python() if toy else repr(file_of(dataset.name))
    lines = [source, *(f"{name}={value!r}" for name, value in keywords.items())]
    arguments = "".join(f"    {line},\n" for line in lines)
    names = "cluster, toy_table" if toy else "cluster"
    return f"from mai_core import {names}\n\nresult = cluster(\n{arguments})\n"


def command_line(segmentation: Segmentation, guesses: Guesses | None = None, report: ReportWords = NO_WORDS) -> str:
    """Write one `mai cluster` command for a POSIX shell. Raise if the flags cannot spell one of the choices."""
    dataset = segmentation.dataset
    if ToyRecipe.behind(dataset.source):
        raise InputError("This table was made on the spot and has no file, so no command repeats this run. Use Python.")
    guesses = guesses or guess_roles(dataset.source)
    file = file_of(dataset.name)
    words = ["mai", "cluster", f"./{file}" if file.startswith("-") else file]
    for name, value in _keywords(segmentation, guesses, _changed_roles(dataset, guesses), report).items():
        words += _words(OPTIONS[name], value, dataset.source.frame)
    return shlex.join([*words, "--out", "clustered.csv"])


def _keywords(segmentation: Segmentation, guesses: Guesses, roles: Keywords, report: ReportWords) -> Keywords:
    """Return the keywords of `cluster` that differ from their defaults, in the order of the table of options."""
    dataset = segmentation.dataset
    request = Request.of(segmentation)
    # With the real steps of a training that was stopped or continued.
    pipeline = replace(request.pipeline, settings=segmentation.fitted_pipeline.settings).essentials
    keywords = step_keywords(dataset.source) | roles
    for holder in (pipeline, pipeline.settings, pipeline.grouping, dataset.source.overrides, report):
        for option in held_by(type(holder)):
            if (value := getattr(holder, option.field)) != option.default:
                keywords[option.name] = value

    choices = {name: option.value_in(dataset) for name, option in OPTIONS.items() if option.value_in}
    choices["order"] = _own_orders(dataset, guesses)
    choices |= {"k": request.k_range, "examples": dict(request.examples)}
    choices |= {"edits": list(request.edits), "name": segmentation.typed_names}
    keywords |= {name: value for name, value in choices.items() if value}
    if isinstance(table := dataset.source, Prepared) and table.steps.rolling:
        keywords |= with_line_repairs(keywords, table, table.steps.rolling.asked.repairs)
    return {name: keywords[name] for name in OPTIONS if name in keywords}


def _roles(dataset: Dataset, columns: Iterable[str], guesses: Guesses) -> Keywords:
    """Return the keywords that give these columns their roles. An order that is not guessed implies its role."""
    by_kind: dict[str, list[str]] = {}
    own_orders = _own_orders(dataset, guesses)
    for column in columns:
        kind = dataset.specs[column].kind
        if not (kind == "ordered" and column in own_orders):
            by_kind.setdefault(kind, []).append(column)
    roles: Keywords = {"ordinal": by_kind["ordered"]} if "ordered" in by_kind else {}
    for option in OPTIONS.values():
        if option.value_in or not (names := by_kind.get(option.role)):
            continue
        if option.type.is_mapping:
            roles[option.name] = {name: flags.plain_number(dataset.specs[name].parameter) for name in names}
        else:
            roles[option.name] = names if option.type.from_texts else names[0]
    return roles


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


def _words(option: Option, value: Any, frame: pd.DataFrame) -> Iterator[str]:
    """Yield the words of a command that stand for one keyword."""
    if option.type is value_types.SWITCH:
        yield option.flag if value else option.flag.replace("--", "--no-")
    elif option.type is value_types.EDITS:
        for edit in value:
            yield from ("--split" if len(edit) == 1 else "--merge", ",".join(map(str, edit)))
    else:
        for text in _texts(option, value, frame):
            # By itself, a text that starts with a dash would pass for a flag.
            yield from [f"{option.flag}={text}"] if text.startswith("-") else [option.flag, text]


def _texts(option: Option, value: Any, frame: pd.DataFrame) -> list[str]:
    """Return the text of each repeat of a flag. A dictionary's is read back, since a user's words could be misread."""
    texts = option.type.to_texts(value, frame)
    if option.type.is_mapping and option.type.value(value_types.FlagTexts(texts), frame) != value:
        raise InputError(
            f"A value holds a sign that {option.flag} uses itself, so no command repeats this run. Use Python."
        )
    return texts
