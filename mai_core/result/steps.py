"""Between the keywords and flags for a log or a join, and the steps that they stand for."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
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
from mai_core.reading.source import Source, read_source
from mai_core.reading.table import Table
from mai_core.reading.values.missing import spelling_key
from mai_core.request import flags

UNNAMED_DETAILS = "the joined table"


@dataclass
class StepArguments:
    """What a caller passed, not yet checked. None is guessed, and an empty name means that there is no such column."""

    per: str | None = None
    when: str | None = None
    amount: str | None = None
    visit: str | None = None
    as_of: Any = None
    summary: Any = None
    join: Table | Source | None = None
    id: str | None = None

    def applied(self, table: Table, progress: Progress = silent) -> Table:
        """Return the table after the roll-up and the join, if either was asked for."""
        if self.per is not None:
            table = rolled_up(table, self._roll_up(table, self.per), part(progress, 0, 0.9))
        elif given := [name for name in ("when", "amount", "visit", "as_of", "summary") if getattr(self, name)]:
            raise InputError(
                f"{given[0].replace('_', '-')} is for a log that is rolled up. Name its ID in per or --per."
            )
        if self.join is None:
            return table
        key = self.per if self.id is None else self.id
        if key is None:
            raise InputError("A join needs the column that both tables share. Name it in id or --id.")
        details = self.join if isinstance(self.join, Table) else read_source(self.join)
        return joined(table, find_column(key, table.frame), details, name_of_details(self.join))

    def _roll_up(self, log: Table, per: str) -> RollUp:
        columns = list(log.frame)
        roll_up = guess_roll_up(log, find_column(per, columns))
        if self.when is not None:
            roll_up = replace(roll_up, when=self.when and find_column(self.when, columns))
        if self.visit is not None:
            roll_up = replace(roll_up, visit=self.visit and find_column(self.visit, columns))
        if self.amount is not None:
            roll_up = replace(roll_up, amount=_factors(self.amount, columns))
        by_key = {spelling_key(name): name for name in columns}
        choices = tuple(
            (name if name in columns else by_key.get(spelling_key(name), name), summary)
            for name, summary in _summaries(self.summary).items()
        )
        return replace(roll_up, as_of=iso_day(self.as_of), choices=choices)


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
    names = [amount] if amount in columns else amount.replace("×", "*").split("*")
    return tuple(find_column(name, columns) for name in names if name.strip())


def _summaries(given: Any) -> dict[str, str]:
    if isinstance(given, Mapping):
        return {str(name): str(summary) for name, summary in given.items()}
    return flags.parse_summaries([given] if isinstance(given, str) else given or [])
