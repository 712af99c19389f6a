"""Training MAI on one table under its present settings, and sweeping them."""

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
            run.describe_by(present)
        return run.dataset

    def matching_run(self) -> Run | None:
        """A trained run with the present columns, rows and settings."""
        return self.history.find(self._decisions.dataset, self._decisions.request.pipeline.settings)

    def catch_up(self) -> None:
        """Go back to an earlier run if the present choices are its."""
        if self.stale and not self.history.is_training and (earlier := self.matching_run()):
            self.history.show(earlier)
        for run in self.history.runs:
            self.dataset_of(run)

    def start(self) -> None:
        """Train with the present settings, unless a run already has."""
        dataset = self._decisions.dataset
        pipeline = self._decisions.request.pipeline
        if problem_of(dataset) or (self.history.is_training and not self.stale):
            return
        earlier = self.matching_run()
        if earlier is None:
            self.history.train(self.history.add(dataset, pipeline.settings), pipeline.grouping.k)
        elif earlier is not self.history.current:
            self.history.show(earlier)

    def resume(self) -> None:
        """Finish a stopped run, or train a finished one for as long again."""
        run = self.history.current
        if not run or self.history.is_training:
            return
        if run.step >= run.until:
            run.until = run.step + max(run.settings.planned_steps, 1)
        self.history.train(run, self._decisions.request.pipeline.grouping.k)

    def turn_dial(self, **changes: Any) -> None:
        """Change settings, and train again if that is quick."""
        is_live = self.is_live
        self._decisions.set_settings(**changes)
        if is_live:
            self.start()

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
