"""The work on one table: its roles, settings, runs and names. It outlives page changes and refreshes."""

import secrets
from contextlib import suppress
from dataclasses import replace
from typing import Any

from mai_core.errors import InputError
from mai_core.project.contents import Project
from mai_core.representations.mai.estimator import MAI
from mai_core.settings import Grouping, Settings
from mai_core.tables.schema import to_numbers
from mai_core.workspace.analysis import Analysis
from mai_core.workspace.history import History
from mai_core.workspace.loading import Loaded
from mai_core.workspace.names import Names
from mai_core.workspace.results import Results
from mai_core.workspace.run import Run
from mai_core.workspace.sweep import Sweep
from mai_core.workspace.view import View


class Workspace:
    def __init__(self, results: Results, loaded: Loaded) -> None:
        self.id = secrets.token_hex(8)
        self.results, self.loaded, self.dataset = results, loaded, loaded.dataset
        self.settings, self.grouping, self.method = Settings(), Grouping(), "mai-f"
        self.history = History(results)
        self.names = Names()
        self.view = View()
        self.sweep: Sweep | None = None
        if loaded.project:
            self._restore(loaded.project)

    def _restore(self, project: Project) -> None:
        self.method, self.grouping = project.pipeline.method, project.pipeline.grouping
        self.settings = replace(project.pipeline.settings, device="auto")  # this machine may lack the saved one
        run = self.history.add(self.dataset, self.settings)
        for embedding in project.embeddings.values():
            if isinstance(embedding.model, MAI):
                run.restore(embedding.model._with_output("features").set_params(device="auto"), project.snapshots)
        self.analysis().restore(project)
        for cluster, name in project.names.items():
            self.names.give(project.partition.labels, cluster, name)

    def inherit(self, earlier: "Workspace") -> None:
        """Take over the choices made on the same file when it was read another way."""
        self.settings, self.grouping, self.method = earlier.settings, earlier.grouping, earlier.method
        for column, role in earlier.dataset.roles.items():
            if column in self.dataset.roles and role != earlier.loaded.dataset.roles[column]:
                with suppress(InputError):  # it may no longer hold numbers
                    self.set_role(column, role)
        if len(earlier.dataset) == len(self.dataset):
            self.names.groups = list(earlier.names.groups)

    def set_role(self, column: str, role: str) -> None:
        if role == "continuous":
            to_numbers(self.dataset.table.frame[column])
        roles = {name: "ignore" if held == role == "label" else held for name, held in self.dataset.roles.items()}
        self.dataset = replace(self.dataset, roles=roles | {column: role})

    def set_settings(self, **changes: Any) -> None:
        self.settings = replace(self.settings, **changes)

    def set_grouping(self, method: str | None = None, **changes: Any) -> None:
        if method:
            self.method, changes = method, changes | {"eps": None}
        self.grouping = replace(self.grouping, **changes)
        self.results.drop(lambda _, job: job.pending and job.patient)

    def reset_view(self) -> None:
        """The way back from a page that fails. The table, its roles, the runs and the names stay."""
        self.view = View()
        self.method, self.grouping = "mai-f", Grouping()
        self.results.drop(lambda _, job: not job.done)

    @property
    def run(self) -> Run | None:
        return self.history.current

    @property
    def is_untouched(self) -> bool:
        """Whether opening the file again would give all that is here."""
        return not self.history.runs and not self.names and self.dataset.roles == self.loaded.dataset.roles

    @property
    def bytes(self) -> int:
        return self.loaded.bytes + self.history.bytes + self.results.bytes

    @property
    def problem(self) -> str | None:
        """Why the table cannot be clustered with its present roles."""
        try:
            self.dataset.check()
        except InputError as error:
            return str(error)
        return None

    @property
    def stale(self) -> str | None:
        """What has changed since the run on show."""
        if not self.run:
            return None
        if self.run.dataset.key != self.dataset.key:
            return "column roles"
        return "settings" if self.run.settings != self.settings else None

    def catch_up(self) -> None:
        """Go back to an earlier run if the settings are its."""
        if self.stale and not self.history.is_training and (earlier := self.history.find(self.dataset, self.settings)):
            self.history.show(earlier)

    def train(self) -> None:
        """Train with the present settings, unless a run already has."""
        if self.problem or (self.history.is_training and not self.stale):
            return
        if not (earlier := self.history.find(self.dataset, self.settings)):
            self.history.train(self.history.add(self.dataset, self.settings), self.grouping.k)
        elif earlier is not self.run:
            self.history.show(earlier)

    def continue_training(self) -> None:
        """Finish a stopped run, or train a finished one for as long again."""
        if self.run and not self.history.is_training:
            if self.run.step >= self.run.until:
                self.run.until = self.run.step + max(self.run.settings.planned_steps, 1)
            self.history.train(self.run, self.of_mai().k)

    def start_sweep(self, k: int, across: str, down: str | None, seeds: int) -> None:
        if not (self.sweep and self.sweep.running):
            self.sweep = Sweep(self.results, self.dataset, self.settings, k, across, down, seeds, self.sweep)

    def stop_sweep(self) -> None:
        if self.sweep:
            self.sweep.stop()

    def adopt(self, sweep: Sweep, row: int, column: int) -> None:
        """Take a cell's own settings and the k that it was scored with, and nothing else."""
        self.set_settings(**sweep.cell(row, column))
        self.set_grouping(k=sweep.k)
        self.train()

    def leave_lessons(self) -> None:
        """Their slow recipes would hold up whatever the next page asks for."""
        self.results.drop(lambda key, job: job.pending and key[0] == "recipe")

    def rest(self) -> None:
        """Stop spending time on a table that nobody is looking at."""
        self.history.stop()
        self.stop_sweep()
        self.results.drop(lambda _, job: job.pending)

    def analysis(self) -> Analysis:
        """The method and grouping chosen on the Clusters page."""
        assert self.run
        return Analysis(self.results, self.run, self.method, self.grouping)

    def of_mai(self, run: Run | None = None, algorithm: str = "k-means") -> Analysis:
        """What the other pages show: led by MAI-F, and sharing only a hand-set k with the Clusters page."""
        run = run or self.run
        assert run
        return Analysis(self.results, run, "mai-f", Grouping(algorithm, self.grouping.k))
