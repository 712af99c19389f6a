"""A roll-up while it is being chosen, with a preview of the table that it would give."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import cached_property, partial
from typing import Any

import pandas as pd

from mai_core.base.errors import InputError
from mai_core.base.jobs import Job
from mai_core.data.automatic.choices import MISSING_CODES
from mai_core.data.conditions import Condition
from mai_core.data.dataset import Dataset
from mai_core.data.levels import to_levels
from mai_core.data.logs.guessing import guess_roll_up
from mai_core.data.logs.ids import Ids
from mai_core.data.logs.marks import with_guessed_marks
from mai_core.data.logs.moments import can_date_lines, line_moments
from mai_core.data.logs.steps import DROP, Derived, LineRules, Repairs, RollUp, file_of_table, steps_of
from mai_core.workspace.state.loading import Loaded, loaded_by_plan

MAX_FILTER_VALUES = 20  # of a column whose values are offered as conditions
OFFERED_GUESTS = 10


def repairs_of(lines: Dataset) -> Repairs:
    """Return the conditions, missing-value codes and merges that were chosen for the columns of a log."""
    log = file_of_table(lines.source).frame
    specs = {name: spec for name, spec in lines.specs.items() if name in log}
    return Repairs(
        conditions=tuple(condition for condition in lines.row_filter.conditions if condition.column in log),
        missing_codes=tuple((name, code) for name, spec in specs.items() for code in spec.gap_codes),
        merges=tuple((name, old, new) for name, spec in specs.items() for old, new in spec.applied_merges),
        keeps_evident_codes=MISSING_CODES not in lines.automatic,
    )


class Draft:
    """Nothing here changes the open table."""

    def __init__(self, loaded: Loaded, asked: RollUp, start: Callable[[Job[Loaded]], Job[Loaded]]) -> None:
        self.log = loaded.file
        self.asked = asked
        self.columns: tuple[Derived, ...] = ()  # of the last preview that was finished
        self._loaded = loaded
        self._start = start
        self._preview = Job.holding(loaded) if asked == loaded.plan.roll_up else None
        self._spans: dict[str, tuple[date, date]] = {}
        self._busiest: dict[str, list[str]] = {}  # by the ID's column

    def preview(self) -> Job[Loaded]:
        """Return the job that makes the table as it is asked for now."""
        if self._preview is None or self._preview.discarded:
            plan = replace(self._loaded.plan, roll_up=self.asked)
            self._preview = self._start(Job("Rolling the log up", partial(loaded_by_plan, self._loaded, plan)))
        if self._preview.done and (rolling := steps_of(self._preview.result.dataset.source).rolling):
            self.columns = rolling.columns
            self.asked = rolling.asked  # without choices about columns that are no longer made
        return self._preview

    def stop(self) -> None:
        """Stop making the preview."""
        if self._preview:
            self._preview.cancel()
        self._preview = None

    @cached_property
    def date_columns(self) -> list[str]:
        return [name for name, column in self.log.frame.items() if can_date_lines(column)]

    @property
    def time_columns(self) -> list[str]:
        return [name for name in self.other_columns if self.log.formats[name].kind == "duration"]

    @cached_property
    def offered_conditions(self) -> list[Condition]:
        """For each value of a column that has few, the conditions that keep it and that leave it out."""
        texts = [column for column in map(self.log.frame.get, self.log.frame) if column.dtype == "category"]
        return [
            Condition(column.name, comparison, value)
            for column in texts
            if 2 <= len(column.cat.categories) <= MAX_FILTER_VALUES
            for value in to_levels(column)[1]
            for comparison in ("=", "!=")
        ]

    @property
    def guests(self) -> list[str]:
        """The IDs that were chosen as guests', or else those that were found to be."""
        guessed = self.asked.rules.guests if self.asked.rules else ()
        return list(guessed if self.asked.guests is None else self.asked.guests)

    @property
    def possible_guests(self) -> list[str]:
        """Those IDs, and the ones with the most lines."""
        per = self.asked.per
        if per not in self._busiest:
            ids = Ids.of(self.log, per, folds_emails=True)
            lines = pd.Series(ids.codes[ids.codes >= 0]).value_counts()
            self._busiest[per] = list(ids.texts[lines.index[:OFFERED_GUESTS]])
        return list(dict.fromkeys([*self.guests, *self._busiest[per]]))

    @property
    def number_columns(self) -> list[str]:
        return [name for name in self.other_columns if self.log.frame[name].dtype.kind == "f"]

    @property
    def other_columns(self) -> list[str]:
        """The log's columns, all but the ID."""
        return [name for name in self.log.frame if name != self.asked.per]

    @property
    def span(self) -> tuple[date, date] | None:
        """The log's first and last day, if it has any."""
        when = self.asked.when
        if when and when not in self._spans:
            with suppress(InputError):  # which the preview shows
                moments = line_moments(self.log, replace(self.asked, time="", rules=LineRules())).dropna()
                if len(moments):
                    self._spans[when] = moments.min().date(), moments.max().date()
        return self._spans.get(when)

    @property
    def summaries(self) -> dict[str, str]:
        """The summary of each column but the ID, the date and the order: the one chosen, or else the one made."""
        known = {derived.column: derived.summary for derived in self.columns} | dict(self.asked.choices)
        names = [name for name in self.other_columns if name not in self.asked.structure]
        return {name: known.get(name, DROP) for name in names}

    @property
    def dropped(self) -> list[str]:
        return [name for name, summary in self.asked.choices if summary == DROP]

    def set_id(self, name: str) -> None:
        """Start again from the guesses for that ID."""
        self.columns = ()
        self._ask(replace(guess_roll_up(self.log, name), repairs=self.asked.repairs))

    def set_date(self, name: str) -> None:
        self._ask(replace(self.asked, when=name, as_of=""))

    def set_as_of(self, day: date) -> None:
        is_last_day = self.span and day == self.span[1]
        self._ask(replace(self.asked, as_of="" if is_last_day else day.isoformat()))

    def set_amount(self, name: str) -> None:
        """Choose the amount, or the first of its two factors."""
        others = [other for other in self.asked.amount[1:] if other != name]
        asked = replace(self.asked, amount=(name, *others) if name else ())
        self._ask(asked if self.asked.amount and name else with_guessed_marks(self.log, asked))

    def set_factor(self, name: str) -> None:
        first = self.asked.amount[:1]
        self._ask(replace(self.asked, amount=(*first, name) if name else first))

    def set_part(self, part: str, value: str) -> None:
        """Set a field of the roll-up that nothing else depends on, such as "visit" or "refund"."""
        changes: dict[str, Any] = {part: value}
        self._ask(replace(self.asked, **changes))

    def set_statuses(self, names: list[str]) -> None:
        self._ask(replace(self.asked, status=tuple(names)))

    def set_guests(self, ids: list[str]) -> None:
        self._ask(replace(self.asked, guests=tuple(ids)))

    def set_conditions(self, conditions: list[Condition]) -> None:
        self._ask(replace(self.asked, repairs=replace(self.asked.repairs, conditions=tuple(conditions))))

    def set_summary(self, name: str, summary: str) -> None:
        self._choose(dict(self.asked.choices) | {name: summary})

    def set_dropped(self, names: list[str]) -> None:
        kept = {name: summary for name, summary in self.asked.choices if summary != DROP}
        self._choose(kept | dict.fromkeys(names, DROP))

    def _choose(self, choices: dict[str, str]) -> None:
        self._ask(replace(self.asked, choices=tuple(choices.items())))

    def _ask(self, asked: RollUp) -> None:
        if asked != self.asked:
            self.stop()
            self.asked = asked
