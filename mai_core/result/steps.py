"""Between the keywords and flags for a log or a join, and the steps that they stand for."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from mai_core.base.errors import InputError, quote
from mai_core.base.progress import Progress, part, silent
from mai_core.data.columns.roles import find_column
from mai_core.data.logs.guessing import guess_roll_up
from mai_core.data.logs.joining import joined
from mai_core.data.logs.rolling import rolled_up
from mai_core.data.logs.steps import RollUp, Steps
from mai_core.data.logs.transactions import iso_day
from mai_core.reading.source import read_source
from mai_core.reading.table import Table
from mai_core.reading.values.missing import spelling_key
from mai_core.request.options import OPTIONS
from mai_core.request.value_types import SUMMARIES

UNNAMED_DETAILS = "the joined table"
ROLL_UP_OPTIONS = [each for each in OPTIONS.values() if each.stage == "table" and each.name not in ("join", "id")]


def with_steps(table: Table, given: Mapping[str, Any], progress: Progress = silent) -> Table:
    """Return the table after the roll-up and the join, if the options in `given` ask for either."""
    if given["per"] is not None:
        table = rolled_up(table, _roll_up(table, given), part(progress, 0, 0.9))
    elif idle := [option for option in ROLL_UP_OPTIONS if given[option.name]]:
        raise InputError(f"{idle[0].flag.lstrip('-')} is for a log that is rolled up. Name its ID in per or --per.")
    if (source := given["join"]) is None:
        return table
    key = given["per"] if given["id"] is None else given["id"]
    if key is None:
        raise InputError("A join needs the column that both tables share. Name it in id or --id.")
    details = source if isinstance(source, Table) else read_source(source)
    return joined(table, find_column(key, table.frame), details, name_of_details(source))


def _roll_up(log: Table, given: Mapping[str, Any]) -> RollUp:
    """Return the roll-up that is asked for. None is guessed, and an empty name means that there is no such column."""
    columns = list(log.frame)
    roll_up = guess_roll_up(log, find_column(given["per"], columns))
    if (when := given["when"]) is not None:
        roll_up = replace(roll_up, when=when and find_column(when, columns))
    if (visit := given["visit"]) is not None:
        roll_up = replace(roll_up, visit=visit and find_column(visit, columns))
    if (amount := given["amount"]) is not None:
        roll_up = replace(roll_up, amount=_factors(amount, columns))
    by_key = {spelling_key(name): name for name in columns}
    summaries = {str(name): str(summary) for name, summary in SUMMARIES.value(given["summary"], log.frame).items()}
    choices = tuple(
        (name if name in columns else by_key.get(spelling_key(name), name), summary)
        for name, summary in summaries.items()
    )
    return replace(roll_up, as_of=iso_day(given["as_of"]), choices=choices)


def name_of_details(source: object) -> str:
    """Return what notes call a table that is joined."""
    return Path(source).name if isinstance(source, str | os.PathLike) else UNNAMED_DETAILS


def step_keywords(steps: Steps) -> dict[str, Any]:
    """Return the keywords that repeat these steps. They name every column, so that no later guess can change it."""
    keywords: dict[str, Any] = {}
    if steps.rolling:
        asked = steps.rolling.asked
        keywords |= {"per": asked.per, "when": asked.when, "amount": asked.amount_text, "visit": asked.visit}
        if asked.as_of:
            keywords["as_of"] = asked.as_of
        if asked.choices:
            keywords["summary"] = dict(asked.choices)
    if steps.joining:
        keywords["join"] = steps.joining.file
        if steps.joining.key != keywords.get("per"):
            keywords["id"] = steps.joining.key
    return keywords


def _factors(amount: str, columns: list[str]) -> tuple[str, ...]:
    """Return the columns in an amount such as "Quantity*Price". A column's own name is never cut."""
    if not isinstance(amount, str):
        raise InputError(f"The amount is a column's name, or a product such as 'Quantity*Price', not {quote(amount)}.")
    names = [amount] if amount in columns else amount.split("*")
    return tuple(find_column(name, columns) for name in names if name.strip())
