"""The types of option: how a value is read from a keyword or from flags, written as flags, and saved."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import pandas as pd

from mai_core.base import records
from mai_core.base.errors import InputError, quote
from mai_core.data.columns.outcome import OutcomeChoice
from mai_core.data.estimator import as_names, as_orders
from mai_core.data.examples import parse_rows
from mai_core.pipeline.pipeline import MAX_CLUSTERS
from mai_core.request import flags

Parse = Callable[[list[str], pd.DataFrame], Any]
Write = Callable[[Any, pd.DataFrame], list[str]]


class FlagTexts(list[str]):
    """The text of each repeat of a flag. It can be parsed only once the table has been read."""


@dataclass(frozen=True)
class ValueType:
    """The frame that these functions take is the table, since a column's name may hold a comma or an "="."""

    form: records.Form = records.TEXT  # in a saved file
    from_text: Callable[[str], Any] = str  # for a link, or a flag that is given once
    from_texts: Parse | None = None  # for a flag that can be repeated
    from_keyword: Callable[[Any, pd.DataFrame], Any] = lambda given, _: given
    to_texts: Write = lambda value, _: [str(value)]
    is_mapping: bool = False

    def value(self, given: Any, frame: pd.DataFrame) -> Any:
        """Return what a keyword, or a flag's texts, stand for in this table."""
        if self.from_texts and isinstance(given, FlagTexts):
            return self.from_texts(given, frame)
        return self.from_keyword(given, frame)


def _k_from_text(text: str) -> int | range | None:
    if text == "auto":
        return None
    match = re.fullmatch(r"([0-9]+)(?:-([0-9]+))?", text)
    if not match:
        raise InputError(f"k is a whole number, a range such as 3-6, or auto, not {quote(text)}")
    if not match[2]:
        return int(text)
    if not 2 <= int(match[1]) <= int(match[2]) <= MAX_CLUSTERS:
        raise InputError(f"a range of k rises, within 2-{MAX_CLUSTERS}, unlike {quote(text)}")
    return range(int(match[1]), int(match[2]) + 1)


def _columns(given: Any, frame: pd.DataFrame) -> list[str]:
    return flags.column_list(as_names(given), list(frame))


def _column_texts(names: list[str], frame: pd.DataFrame) -> list[str]:
    """Write one list with commas, unless a name's own comma would then be misread."""
    joined = [",".join(names)]
    return joined if _columns(joined, frame) == names else names


def _choice_names(given: Any, _: pd.DataFrame) -> list[str]:
    return [name.strip() for name in flags.column_list(as_names(given), [])]


def _ordinal(given: Any, frame: pd.DataFrame) -> Any:
    return as_orders(given if isinstance(given, Mapping) else _columns(given, frame))


def _outcome(given: Any, frame: pd.DataFrame) -> OutcomeChoice | None:
    return None if given in (None, "") else OutcomeChoice.parse(str(given), list(frame))


def _positions(given: Any, _: pd.DataFrame) -> list[int]:
    """Refuse a flag's text, which counts rows from 1, where Python counts them from 0."""
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise InputError(f"leave_out takes a list of row positions from 0, as in [2, 16], not {quote(given)}.")
    return list(given)


def _category_merges(given: Any, _: pd.DataFrame) -> Any:
    if given and not isinstance(given, Mapping):
        raise InputError(
            "merge takes categories by column, as in {'status': {'Alone': 'Single'}}. To merge clusters, use "
            "edits=[(0, 1)], or the result's merge(0, 1)."
        )
    return given or {}


def _example_texts(examples: Mapping[int, str], _: pd.DataFrame) -> list[str]:
    return [f"{flags.row_numbers(rows)}={group}" for group, rows in groupby(examples, key=examples.get)]


def _text_model_texts(model: Any, _: pd.DataFrame) -> list[str]:
    if isinstance(model, Mapping):
        raise InputError("The text columns have different encoders, so no command repeats this run. Use Python.")
    return [model]


def _mapping(
    parse: Callable[[list[str], list[str]], Mapping[Any, Any]],
    write: Callable[[Any], Iterable[str]] = lambda value: [value],
) -> ValueType:
    """Return the type of a dictionary whose flag reads KEY=TEXT. `write` gives the texts for one key's value."""

    def from_keyword(given: Any, frame: pd.DataFrame) -> dict[Any, Any]:
        if given is None or isinstance(given, Mapping):
            return dict(given or {})
        texts = given if isinstance(given, list | tuple) else [given]
        return dict(parse([str(text) for text in texts], list(frame)))

    def to_texts(mapping: Mapping[Any, Any], _: pd.DataFrame) -> list[str]:
        return [f"{key}={text}" for key, value in mapping.items() for text in write(value)]

    return ValueType(from_texts=from_keyword, from_keyword=from_keyword, to_texts=to_texts, is_mapping=True)


def number_by_column(flag: str, example: str, what: str) -> ValueType:
    """Return the type of a number for each of some columns. The arguments word its errors."""
    return _mapping(
        lambda texts, columns: flags.parse_numbers(texts, columns, flag, example, what),
        lambda number: [repr(flags.plain_number(number))],
    )


TEXT = ValueType()
WHOLE = ValueType(records.WHOLE, int)
NUMBER = ValueType(records.NUMBER, float)
SWITCH = ValueType(records.FLAG)
K = ValueType(
    records.WHOLE, _k_from_text, to_texts=lambda k, _: [f"{k[0]}-{k[-1]}" if isinstance(k, range) else str(k)]
)
SEPARATOR = ValueType(
    from_text=lambda text: "\t" if text == "tab" else text, to_texts=lambda mark, _: ["tab" if mark == "\t" else mark]
)
TEXT_MODEL = ValueType(to_texts=_text_model_texts)
OUTCOME = ValueType(from_keyword=_outcome)

COLUMNS = ValueType(from_texts=_columns, from_keyword=_columns, to_texts=_column_texts)
ORDINAL = ValueType(from_texts=_ordinal, from_keyword=_ordinal, to_texts=_column_texts)
CHOICE_NAMES = ValueType(from_texts=_choice_names, from_keyword=_choice_names, to_texts=_column_texts)
CONDITIONS = ValueType(
    from_texts=lambda texts, _: texts, from_keyword=lambda given, _: as_names(given), to_texts=lambda texts, _: texts
)
IDS = ValueType(
    from_texts=lambda texts, _: texts,
    from_keyword=lambda given, _: [str(each) for each in (given if isinstance(given, list | tuple) else [given])],
    to_texts=lambda texts, _: texts,
)
ROWS = ValueType(
    from_texts=lambda texts, frame: parse_rows(",".join(texts), len(frame)),
    from_keyword=_positions,
    to_texts=lambda positions, _: [flags.row_numbers(positions)],
)
EXAMPLES = ValueType(
    from_texts=lambda texts, frame: flags.parse_examples(texts, list(frame), len(frame)), to_texts=_example_texts
)
EDITS = ValueType()  # its flags are --split and --merge, whose order counts

ORDERS = _mapping(flags.parse_orders, lambda levels: ["<".join(levels) if isinstance(levels, list) else levels])
MISSING_CODES = _mapping(lambda texts, _: flags.parse_missing_codes(texts), list)
TITLES = _mapping(flags.parse_titles)
SUMMARIES = _mapping(lambda texts, _: flags.parse_summaries(texts))
CLUSTER_NAMES = _mapping(lambda texts, _: flags.parse_names(texts))
CATEGORY_MERGES = replace(
    _mapping(flags.parse_category_merges, lambda merges: [flags.ARROW.join(pair) for pair in merges.items()]),
    from_keyword=_category_merges,
)
