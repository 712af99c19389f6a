"""One visitor's table, choices and runs. It outlives page changes and refreshes."""

import time
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from mai_core.errors import InputError
from mai_core.jobs import Job, Scheduler
from mai_core.project.contents import Project
from mai_core.representations.mai.estimator import MAI
from mai_core.samples import load_sample
from mai_core.settings import Grouping, Settings
from mai_core.tables.dataset import Dataset
from mai_core.tables.schema import to_numbers
from mai_core.workspace.analysis import Analysis
from mai_core.workspace.loading import Loaded, Upload, column_facts, load_upload
from mai_core.workspace.results import Results, array_bytes
from mai_core.workspace.run import Run
from mai_core.workspace.sweep import Sweep

MOST_RUNS = 12
MOST_RUN_BYTES = 150 * 2**20


class Workspace:
    def __init__(self, scheduler: Scheduler) -> None:
        self.results = Results(scheduler)
        self.last_seen = time.monotonic()
        self.loaded: Loaded | None = None
        self.dataset: Dataset | None = None
        self.shared_model: Project | None = None  # a project opened without its rows
        self.attempt: tuple[Upload, Job[Loaded]] | None = None  # an upload being read, or one that failed
        self.settings, self.grouping, self.method = Settings(), Grouping(), "mai-f"
        self.runs: list[Run] = []
        self.run: Run | None = None
        self.training: Job[MAI] | None = None
        self.sweep: Sweep | None = None
        self.names: dict[Hashable, dict[int, str]] = {}
        self.selection = np.empty(0, dtype=int)  # positions among the mapped rows
        self.choices: dict[str, Any] = {}  # what pages remember about the current table

    def open_upload(self, upload: Upload) -> None:
        if self.attempt:
            self.attempt[1].cancel()
        self.attempt = (
            upload,
            self.results.start(Job("Reading the file", lambda progress: load_upload(upload, progress))),
        )

    def open_sample(self, name: str) -> None:
        if self.loaded and self.loaded.sample == name:  # the same table, so that its runs stay
            self._adopt(self.loaded)
        else:
            dataset = load_sample(name)
            self._adopt(Loaded(dataset, column_facts(dataset.table), sample=name))

    def catch_up(self) -> None:
        """Take in what finished in the background, and go back to an earlier run if the settings are its."""
        if self.attempt and self.attempt[1].done:
            self._adopt(self.attempt[1].result)
        if self.stale and not self.is_training and (earlier := self._earlier_run()):
            self.run, self.training = earlier, None

    def _adopt(self, loaded: Loaded) -> None:
        self.attempt = None
        self.shared_model = None if loaded.dataset else loaded.project
        if loaded.dataset is None:
            return
        if self.sweep and loaded is not self.loaded:
            self.sweep.stop()
            self.sweep = None
        chosen = self._chosen_roles() if self.loaded and loaded.is_same_file(self.loaded) else {}
        self.loaded, self.dataset = loaded, loaded.dataset
        for column in chosen.keys() & self.dataset.roles.keys():
            with suppress(InputError):  # read another way, it may no longer hold numbers
                self.set_role(column, chosen[column])
        self.grouping, self.method, self.choices = Grouping(), "mai-f", {}
        if loaded.project:
            self._restore(loaded.dataset, loaded.project)

    def _chosen_roles(self) -> dict[str, str]:
        assert self.dataset and self.loaded
        return {name: role for name, role in self.dataset.roles.items() if role != self.loaded.facts[name].guess.role}

    def _restore(self, dataset: Dataset, project: Project) -> None:
        self.method, self.grouping = project.pipeline.method, project.pipeline.grouping
        self.settings = replace(project.pipeline.settings, device="auto")  # this machine may lack the saved one
        run = self._new_run(dataset)
        for embedding in project.embeddings.values():
            if isinstance(embedding.model, MAI):
                run.restore(embedding.model._with_output("features").set_params(device="auto"), project.snapshots)
        analysis = self.analysis()
        analysis.restore(project)
        self.cluster_names(analysis).update(project.names)

    def set_role(self, column: str, role: str) -> None:
        assert self.dataset
        if role == "continuous":
            to_numbers(self.dataset.table.frame[column])
        roles = {name: "ignore" if held == role == "label" else held for name, held in self.dataset.roles.items()}
        self.dataset = replace(self.dataset, roles=roles | {column: role})

    def set_grouping(self, method: str | None = None, **changes: Any) -> None:
        if method:
            self.method, changes = method, changes | {"eps": None}
        self.grouping = replace(self.grouping, **changes)
        self.results.drop(lambda _, job: job.pending and job.patient)

    @property
    def problem(self) -> str | None:
        """Why the table cannot be clustered with its present roles."""
        try:
            if self.dataset:
                self.dataset.check()
        except InputError as error:
            return str(error)
        return None

    @property
    def is_training(self) -> bool:
        return bool(self.training and self.training.pending)

    @property
    def stale(self) -> str | None:
        """What has changed since the run on show."""
        if not self.run or not self.dataset:
            return None
        if self.run.dataset.table_id != self.dataset.table_id:
            return "table"
        if self.run.dataset.key != self.dataset.key:
            return "column roles"
        return "settings" if self.run.settings != self.settings else None

    def _earlier_run(self) -> Run | None:
        assert self.dataset
        wanted = self.dataset.key, self.settings
        return next((run for run in self.runs if run.model and (run.dataset.key, run.settings) == wanted), None)

    def train(self) -> None:
        """Train with the present settings, unless a run already has."""
        if not self.dataset or self.problem or (self.is_training and not self.stale):
            return
        if earlier := self._earlier_run():
            self._cancel_work()
            self.run, self.training = earlier, None
        else:
            self._start(self._new_run(self.dataset))

    def continue_training(self) -> None:
        """Finish a stopped run, or train a finished one for as long again."""
        if self.run and not self.is_training:
            if self.run.step >= self.run.until:
                self.run.until = self.run.step + max(self.run.settings.planned_steps, 1)
            self._cancel_work()
            self._start(self.run)

    def _new_run(self, dataset: Dataset) -> Run:
        self._cancel_work()
        if self.run and self.run.dataset.table_id != dataset.table_id:
            self.results.drop(lambda *_: True)
            self.runs, self.names, self.selection = [], {}, self.selection[:0]
        self.runs = [run for run in self.runs if run.model][1 - MOST_RUNS :]
        while sum(array_bytes(run.model) for run in self.runs) > MOST_RUN_BYTES:
            self.runs.pop(0)
        for run in self.runs:
            run.trainer = None
        self.run, self.training = (Run(dataset, self.settings, self.runs[-1].number + 1 if self.runs else 1), None)
        self.runs.append(self.run)
        return self.run

    def _start(self, run: Run) -> None:
        run.watched_k = self.analysis().k or run.watched_k
        run.stop_asked, run.seconds_left = False, None
        self.training = self.results.start(Job("Training", run.train))

    def _cancel_work(self) -> None:
        if self.training:
            self.training.cancel()
        self.results.drop(lambda _, job: job.pending)

    def rest(self) -> None:
        """Stop spending time on a visitor who has gone. A run keeps its model so far."""
        if self.run and self.is_training:
            self.run.stop_asked = True
        if self.sweep:
            self.sweep.stop()
        self.results.drop(lambda _, job: job.pending)

    def analysis(self, run: Run | None = None) -> Analysis:
        run = run or self.run
        assert run
        return Analysis(self.results, run, self.method, self.grouping)

    def cluster_names(self, analysis: Analysis) -> dict[int, str]:
        return self.names.setdefault(analysis.clusters_key(analysis.lead), {})

    @property
    def table_bytes(self) -> int:
        tables = {
            id(dataset.table): dataset.table for dataset in (self.dataset, self.run and self.run.dataset) if dataset
        }
        uploaded = len(self.loaded.upload.data) if self.loaded and self.loaded.upload else 0
        return uploaded + sum(24 * table.frame.size for table in tables.values())
