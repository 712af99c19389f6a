"""Training MAI on one table under its present settings, and sweeping them."""

import math
import time
from typing import Any

from mai_core.base.errors import InputError
from mai_core.data.dataset import Dataset
from mai_core.pipeline.settings import Settings
from mai_core.workspace.cache import Results
from mai_core.workspace.state.decisions import Decisions
from mai_core.workspace.training.run import Run
from mai_core.workspace.training.runs import History
from mai_core.workspace.training.sweep import Sweep

LIVE_SECONDS = 4  # a run that takes less follows the dials by itself
PASSING_SECONDS = 2.5  # a dial that moves on sooner than this was only passing through its value
REST_SECONDS = 0.8  # for which a moving dial must stay at a value before that is trained


def problem_of(dataset: Dataset) -> str | None:
    """Why the table cannot be clustered with these roles, if it cannot."""
    try:
        dataset.check()
    except InputError as error:
        return str(error)
    return None


class Training:
    def __init__(self, results: Results, decisions: Decisions) -> None:
        self._results = results
        self._decisions = decisions
        self.history = History(results)
        self.sweep: Sweep | None = None
        self._dial_run: Run | None = None  # the run that the last turn of a dial made, if it made one
        self._dial_turned_at = -math.inf

    @property
    def stale(self) -> str | None:
        """What has changed since the run on show, if anything that could change its clusters has."""
        run = self.history.current
        if not run:
            return None
        if run.dataset.fit_key != self._decisions.dataset.fit_key:
            return "columns or rows"
        if run.settings != self._decisions.request.pipeline.settings:
            return "settings"
        return None

    @property
    def settings_as_trained(self) -> Settings:
        """The present settings, with the real steps if their run was stopped or continued."""
        pipeline = self._decisions.request.pipeline
        run = self.history.current
        return pipeline.as_trained(run.model).settings if run and run.model and not self.stale else pipeline.settings

    @property
    def is_live(self) -> bool:
        """Whether training is quick enough to follow the dials."""
        finished = [run for run in (self.history.current, self.history.previous) if run and run.model]
        return bool(finished and finished[0].seconds < LIVE_SECONDS and not self.stale)

    def dataset_of(self, run: Run) -> Dataset:
        """The run's dataset, with any later change that only describes its clusters."""
        present = self._decisions.dataset
        if present.fit_key == run.dataset.fit_key and present.key != run.dataset.key and not problem_of(present):
            return present
        return run.dataset

    def comparable_runs(self) -> list[Run]:
        """Return the trained runs whose scores can stand side by side: those on the present rows and label."""
        dataset = self._decisions.dataset
        return [
            run for run in self.history.runs if run.model and run.has_rows_of(dataset) and run.has_label_of(dataset)
        ]

    def matching_run(self) -> Run | None:
        """A trained run with the present columns, rows and settings."""
        return self.history.find(self._decisions.dataset, self._decisions.request.pipeline.settings)

    def catch_up(self) -> None:
        """Go back to an earlier run if the present choices are its. One on another table leaves the show."""
        run = self.history.current
        if run and run.dataset.source.digest != self._decisions.dataset.source.digest:
            self.stop_sweep()
            self.sweep = None
            self.history.show_none()
        if not self.history.current and (earlier := self.matching_run()):
            self.history.show(earlier)
        if self.stale and not self.history.is_training and (earlier := self.matching_run()):
            self.history.show(earlier)
        for run in self.history.runs:
            run.describe_by(self.dataset_of(run))

    def start(self) -> None:
        """Train with the present settings, unless a run already has."""
        self._show_or_train()
        self._keep_current()

    def _keep_current(self) -> None:
        """Count the run on show as one that was asked for, even if a dial made it."""
        self._dial_run = None
        if self.history.current and not self.stale:
            self.history.current.is_from_dial = False

    def _show_or_train(self, delay: float = 0) -> Run | None:
        """Put the run of the present settings on show, and return it if it is a new one."""
        dataset = self._decisions.dataset
        pipeline = self._decisions.request.pipeline
        if problem_of(dataset) or (self.history.is_training and not self.stale):
            return None
        if earlier := self.matching_run():
            if earlier is not self.history.current:
                self.history.show(earlier)
            return None
        run = self.history.add(dataset, pipeline.settings)
        self.history.train(run, pipeline.grouping.k, delay)
        return run

    def resume(self) -> None:
        """Finish a stopped run, or train a finished one for as long again."""
        run = self.history.current
        if not run or self.history.is_training:
            return
        self._keep_current()
        if run.step >= run.until:
            run.until = run.step + max(run.settings.planned_steps, 1)
        self.history.train(run, self._decisions.request.pipeline.grouping.k)

    def turn_dial(self, **changes: Any) -> None:
        """Change settings, and train again if that is quick.

        A single turn trains at once. In a series, as from an arrow key, only the value at which the dial rests is kept,
        as a run and as a step of Undo.
        """
        is_live = self.is_live
        now = time.monotonic()
        is_moving = now - self._dial_turned_at < PASSING_SECONDS
        self._dial_turned_at = now
        before = self._decisions.now
        self._decisions.set_settings(**changes)
        if is_moving and self._decisions.now is not before:
            self._decisions.join_last_steps()
        if not is_live:
            return
        if is_moving and self._dial_run and self._dial_run is self.history.current:
            self.history.discard_current()
        self._dial_run = self._show_or_train(REST_SECONDS if is_moving else 0)
        if self._dial_run:
            self._dial_run.is_from_dial = True

    def start_sweep(self, k: int, across: str, down: str | None, seeds: int) -> None:
        if not (self.sweep and self.sweep.running):
            settings = self._decisions.request.pipeline.settings
            self.sweep = Sweep(self._results, self._decisions.dataset, settings, k, across, down, seeds, self.sweep)

    def stop_sweep(self) -> None:
        if self.sweep:
            self.sweep.stop()

    def adopt(self, sweep: Sweep, row: int, column: int) -> None:
        """Train with a cell's own settings and the k that it was scored with, and change nothing else."""
        with self._decisions.step("adopting a cell of the sweep"):
            self._decisions.set_settings(**sweep.cell(row, column))
            self._decisions.set_grouping(k=sweep.k)
        self.start()
