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
from mai_core.data.logs.marks import with_guessed_marks
from mai_core.data.logs.rolling import rolled_up
from mai_core.data.logs.steps import RollUp, file_of_table, steps_of
from mai_core.data.logs.transactions import iso_day
from mai_core.reading.source import read_source
from mai_core.reading.table import Table
from mai_core.reading.values.missing import spelling_key
from mai_core.request.options import OPTIONS
from mai_core.request.value_types import SUMMARIES
from mai_core.result.line_repairs import line_repairs

UNNAMED_DETAILS = "the joined table"
ROLL_UP_OPTIONS = [
    each for each in OPTIONS.values() if each.stage == "table" and each.name not in ("join", "id", "join_id")
]


def with_steps(table: Table, given: Mapping[str, Any], progress: Progress = silent) -> Table:
    """Return the table after the roll-up and the join, if the options in `given` ask for either."""
    if given["per"] is not None:
        table = rolled_up(table, _roll_up(table, given), part(progress, 0, 0.9))
    elif idle := [option for option in ROLL_UP_OPTIONS if given[option.name]]:
        raise InputError(f"{idle[0].flag.lstrip('-')} is for a log that is rolled up. Name its ID in per or --per.")
    if (source := given["join"]) is None:
        if given["join_id"]:
            raise InputError("join_id names the ID of a joined table. Give that table in join or --join.")
        return table
    key = given["per"] if given["id"] is None else given["id"]
    if key is None:
        raise InputError("A join needs the column that both tables share. Name it in id or --id.")
    details = source if isinstance(source, Table) else read_source(source)
    own_key = find_column(given["join_id"], details.frame) if given["join_id"] else ""
    return joined(table, find_column(key, table.frame), details, name_of_details(source), own_key)


def _roll_up(log: Table, given: Mapping[str, Any]) -> RollUp:
    """Return the roll-up that is asked for. None is guessed, and an empty name means that there is no such column."""
    columns = list(log.frame)

    def with_given(roll_up: RollUp, *names: str) -> RollUp:
        named: dict[str, Any] = {
            name: given[name] and find_column(given[name], columns) for name in names if given[name] is not None
        }
        return replace(roll_up, **named)

    roll_up = with_given(guess_roll_up(log, find_column(given["per"], columns)), "measure", "visit")
    if (when := given["when"]) is not None:
        date, time = [*_parts(when, "+", columns), "", ""][:2]
        roll_up = replace(roll_up, when=date, time=time)
    if (amount := given["amount"]) is not None:
        if not isinstance(amount, str):
            raise InputError(
                f"The amount is a column's name, or a product such as 'Quantity*Price', not {quote(amount)}."
            )
        if amount and not roll_up.amount and given["measure"] is None:  # the values are money after all
            roll_up = replace(roll_up, measure="")
        roll_up = replace(roll_up, amount=_parts(amount, "*", columns))
    if roll_up.visit == roll_up.measure:
        roll_up = replace(roll_up, visit="")
    roll_up = with_given(with_guessed_marks(log, roll_up), "refund")
    if given["status"] is not None:
        statuses = OPTIONS["status"].type.value(given["status"], log.frame)
        roll_up = replace(roll_up, status=tuple(find_column(name, columns) for name in statuses))
    guests = (
        None if given["guest"] is None else tuple(filter(None, OPTIONS["guest"].type.value(given["guest"], log.frame)))
    )
    roll_up = replace(roll_up, amount_per=given["amount_per"] or "", guests=guests, repairs=line_repairs(log, given))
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


def step_keywords(table: Table) -> dict[str, Any]:
    """Return the keywords that repeat a table's steps, but for the repairs of its lines."""
    steps = steps_of(table)
    keywords = _roll_up_keywords(file_of_table(table), steps.rolling.asked) if steps.rolling else {}
    if steps.joining:
        keywords["join"] = steps.joining.file
        if steps.joining.key != keywords.get("per"):
            keywords["id"] = steps.joining.key
        if steps.joining.own_key:
            keywords["join_id"] = steps.joining.own_key
    return keywords


def _roll_up_keywords(log: Table, asked: RollUp) -> dict[str, Any]:
    """They name every column that is used or would be guessed, so that no later guess can change it."""
    when = "+".join(filter(None, (asked.when, asked.time)))
    keywords: dict[str, Any] = {"per": asked.per, "when": when, "amount": asked.amount_text, "visit": asked.visit}
    guessed = replace(with_guessed_marks(log, asked), measure=guess_roll_up(log, asked.per).measure)
    for name in ("refund", "measure"):
        if getattr(asked, name) or getattr(guessed, name):
            keywords[name] = getattr(asked, name)
    if asked.status or guessed.status:
        keywords["status"] = list(asked.status) or [""]
    if asked.guests is not None:
        keywords["guest"] = list(asked.guests) or [""]
    further = {"amount_per": asked.amount_per, "as_of": asked.as_of, "summary": dict(asked.choices)}
    return keywords | {name: value for name, value in further.items() if value}


def _parts(text: str, sign: str, columns: list[str]) -> tuple[str, ...]:
    """Return the columns in a text such as "Quantity*Price". A column's own name is never cut."""
    names = [text] if text in columns else str(text).split(sign)
    return tuple(find_column(name, columns) for name in names if name.strip())
