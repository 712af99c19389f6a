"""A roll-up while it is being chosen, with a preview of the table that it would give."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial

from mai_core.base.jobs import Job
from mai_core.data.logs.guessing import guess_roll_up
from mai_core.data.logs.steps import DROP, Derived, RollUp, steps_of
from mai_core.workspace.state.loading import Loaded, loaded_by_plan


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

    @property
    def date_columns(self) -> list[str]:
        return [name for name in self.other_columns if self.log.frame[name].dtype.kind == "M"]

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
        if when and when not in self._spans and (moments := self.log.frame[when]).notna().any():
            self._spans[when] = moments.min().date(), moments.max().date()
        return self._spans.get(when)

    @property
    def summaries(self) -> dict[str, str]:
        """The summary of each column but the ID, the date and the order: the one chosen, or else the one made."""
        known = {derived.column: derived.summary for derived in self.columns} | dict(self.asked.choices)
        names = [name for name in self.other_columns if name not in (self.asked.when, self.asked.visit)]
        return {name: known.get(name, DROP) for name in names}

    @property
    def dropped(self) -> list[str]:
        return [name for name, summary in self.asked.choices if summary == DROP]

    def set_id(self, name: str) -> None:
        """Start again from the guesses for that ID."""
        self.columns = ()
        self._ask(guess_roll_up(self.log, name))

    def set_date(self, name: str) -> None:
        self._ask(replace(self.asked, when=name, as_of=""))

    def set_as_of(self, day: date) -> None:
        is_last_day = self.span and day == self.span[1]
        self._ask(replace(self.asked, as_of="" if is_last_day else day.isoformat()))

    def set_amount(self, name: str) -> None:
        """Choose the amount, or the first of its two factors."""
        others = [other for other in self.asked.amount[1:] if other != name]
        self._ask(replace(self.asked, amount=(name, *others) if name else ()))

    def set_factor(self, name: str) -> None:
        first = self.asked.amount[:1]
        self._ask(replace(self.asked, amount=(*first, name) if name else first))

    def set_order(self, name: str) -> None:
        self._ask(replace(self.asked, visit=name))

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
