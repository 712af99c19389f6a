"""Which filters, missing-value codes and merges act on a log's lines, and which on the rows that it is rolled up to.

A column of the log means its lines. Where a rolled-up column has the same name, "latest" before it means that one.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from mai_core.base.errors import InputError
from mai_core.data.automatic.choices import MISSING_CODES
from mai_core.data.columns.roles import find_column
from mai_core.data.conditions import Condition
from mai_core.data.filters import parse_condition
from mai_core.data.logs.steps import Prepared, Repairs
from mai_core.reading.table import Table
from mai_core.request import flags
from mai_core.request.options import OPTIONS

ROLLED_UP = "latest "
Keywords = Mapping[str, Any]


def line_repairs(log: Table, given: Keywords) -> Repairs:
    """Return those of the given repairs that are about the log's own columns."""
    conditions = filter(None, (_condition_on(text, log.frame) for text in _value("where", given, log)))
    codes = _value("gap_code", given, log)
    coded = [(name, codes[None]) for name in log.frame] if None in codes else []
    coded += _by_column_of(codes, log.frame).items()
    merges = _by_column_of(_value("merge", given, log), log.frame)
    return Repairs(
        conditions=tuple(condition.read_like(log.formats[condition.column]) for condition in conditions),
        missing_codes=tuple((name, str(code)) for name, listed in coded for code in listed),
        merges=tuple((name, str(old), str(new)) for name, names in merges.items() for old, new in names.items()),
        keeps_evident_codes=MISSING_CODES in _value("turn_off", given, log),
    )


def row_repairs(table: Prepared, given: Keywords) -> dict[str, Any]:
    """Return the keywords for the given repairs that are about the rolled-up table."""
    log = table.file
    shared = {
        ROLLED_UP + name: name for name in table.frame if name in log.frame and ROLLED_UP + name not in table.frame
    }

    def of_rows(by_column: Mapping[Any, Any]) -> dict[str, Any]:
        names = [name for name in by_column if name is not None and not _column_in(name, log.frame)]
        return {shared.get(_column_in(name, shared), name): by_column[name] for name in names}

    def on_rows(text: str) -> str:
        condition = _condition_on(text, shared)
        return (
            flags.condition_text(Condition(shared[condition.column], condition.comparison, condition.value))
            if condition
            else text
        )

    codes = _value("gap_code", given, log)
    row_codes = of_rows(codes)
    if None in codes and table.steps.joining:  # but a total that happens to be 999 is no code
        row_codes |= {name: [*codes[None], *row_codes.get(name, ())] for name in table.steps.joining.names.values()}
    return {
        "where": [on_rows(text) for text in _value("where", given, log) if not _condition_on(text, log.frame)],
        "gap_code": row_codes,
        "merge": of_rows(_value("merge", given, log)),
    }


def with_line_repairs(keywords: Keywords, table: Prepared, repairs: Repairs) -> dict[str, Any]:
    """Return the keywords for the repairs of both the lines and the rows, given those for the rows."""

    def spelled(name: str) -> str:
        return ROLLED_UP + name if name in table.file.frame else name

    on_rows = [parse_condition(text, table.frame) for text in keywords.get("where", ())]
    conditions = [
        *repairs.conditions,
        *(Condition(spelled(each.column), each.comparison, each.value) for each in on_rows),
    ]
    codes = {spelled(name): listed for name, listed in keywords.get("gap_code", {}).items()}
    for name, code in repairs.missing_codes:
        codes.setdefault(name, []).append(code)
    merges = {spelled(name): names for name, names in keywords.get("merge", {}).items()}
    for name, old, new in repairs.merges:
        merges.setdefault(name, {})[old] = new
    turned_off = [*keywords.get("turn_off", ()), *([MISSING_CODES] if repairs.keeps_evident_codes else [])]
    both = {"where": list(map(flags.condition_text, conditions)), "gap_code": codes, "merge": merges}
    both["turn_off"] = list(dict.fromkeys(turned_off))
    return {name: value for name, value in both.items() if value}


def _value(option: str, given: Keywords, log: Table) -> Any:
    return OPTIONS[option].type.value(given[option], log.frame)


def _column_in(name: str, columns: Iterable[str]) -> str:
    try:
        return find_column(name, columns)
    except InputError:
        return ""


def _condition_on(text: str, columns: Iterable[str] | pd.DataFrame) -> Condition | None:
    try:
        return parse_condition(text, columns)
    except InputError:  # the rolled-up table may have the column, and otherwise refuses it
        return None


def _by_column_of(asked: Mapping[Any, Any], columns: Iterable[str]) -> dict[str, Any]:
    by_column = {_column_in(name, columns): value for name, value in asked.items() if name is not None}
    return {name: value for name, value in by_column.items() if name}
