"""The work on one table. It outlives page changes and refreshes."""

import secrets
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from mai_core.base.errors import InputError
from mai_core.base.jobs import Job
from mai_core.clustering.base import Grouping
from mai_core.data.dataset import Dataset
from mai_core.data.examples import Examples
from mai_core.data.logs.steps import RollUp
from mai_core.explain.balance import Balance
from mai_core.pipeline.pipeline import Pipeline
from mai_core.pipeline.registry import METHODS
from mai_core.pipeline.segmentation import Segmentation
from mai_core.pipeline.settings import Settings
from mai_core.pipeline.steering import lesson_for
from mai_core.project.contents import Entry
from mai_core.request.request import Request
from mai_core.result.answer import Answer
from mai_core.workspace.analysis import Analysis
from mai_core.workspace.cache import Key, Results, array_bytes
from mai_core.workspace.entries import entry_of
from mai_core.workspace.state.columns import ColumnChoices, RowChoices
from mai_core.workspace.state.decisions import Decisions
from mai_core.workspace.state.draft import Draft
from mai_core.workspace.state.loading import Loaded
from mai_core.workspace.state.trail import Trail
from mai_core.workspace.state.view import View
from mai_core.workspace.training.run import Run
from mai_core.workspace.training.trainer import Training, problem_of


class Workspace:
    """Holds what was decided, what was trained and what is on view, and gives the `Analysis` that they lead to."""

    def __init__(self, results: Results, loaded: Loaded) -> None:
        self.id = secrets.token_hex(8)
        self.results = results
        self.loaded = loaded
        self.decisions = Decisions(loaded.dataset)
        self.columns = ColumnChoices(self.decisions)
        self.rows = RowChoices(self.decisions)
        self.training = Training(results, self.decisions)
        self.history = self.training.history
        self.view = View()
        self.trail = Trail()
        self.is_forgotten = False
        self._asked: list[Callable[[], object]] = []

    @property
    def dataset(self) -> Dataset:
        return self.decisions.dataset

    @property
    def method(self) -> str:
        return self.decisions.request.pipeline.method

    @property
    def settings(self) -> Settings:
        return self.decisions.request.pipeline.settings

    @property
    def grouping(self) -> Grouping:
        return self.decisions.request.pipeline.grouping

    @property
    def examples(self) -> Examples:
        return self.decisions.request.examples

    @property
    def run(self) -> Run | None:
        return self.history.current

    @property
    def problem(self) -> str | None:
        """Why the table cannot be clustered with its present roles."""
        return problem_of(self.dataset)

    @property
    def needs_run(self) -> bool:
        return METHODS[self.method].is_mai

    @property
    def can_analyse(self) -> bool:
        return bool(self.run) or not self.needs_run

    @property
    def is_untouched(self) -> bool:
        """Whether opening the file again would give all that is here."""
        decided = self.decisions.now
        has_work = self.history.runs or decided.names.groups or self.examples or decided.kept
        return not has_work and self.dataset.key == self.loaded.dataset.key and self.needs_run

    @property
    def bytes(self) -> int:
        return self.loaded.bytes + self.history.bytes + self.results.bytes + array_bytes(self.decisions.now.kept)

    def set_grouping(self, method: str | None = None, **changes: Any) -> None:
        """Change the method or how it is clustered, and stop the long checks on the clusters that were on show."""
        if method:
            self.decisions.set_method(method)
        self.decisions.set_grouping(**changes)
        self.results.drop(lambda _, job: job.pending and job.patient)

    def analysis(self) -> Analysis:
        """The method and grouping chosen on the Clusters page. Only MAI's can be stale; the others need no training."""
        request = self.decisions.request
        run = self.run if self.needs_run or not self.training.stale else None
        if run:
            pipeline = replace(request.pipeline, settings=run.settings)
            request = replace(request, dataset=self.training.dataset_of(run), pipeline=pipeline)
        if self.examples_problem(request.dataset):
            request = replace(request, examples=())
        return Analysis(self.results, request, run, self.decisions.now.edits)

    def of_mai(self, run: Run | None = None, algorithm: str = "k-means", k: int | None = None) -> Analysis:
        """What the other pages show: led by MAI-F, and sharing only a hand-set k with the Clusters page."""
        run = run or self.run
        assert run
        pipeline = Pipeline("mai-f", run.settings, Grouping(algorithm, k or self.grouping.k))
        return Analysis(self.results, Request(self.training.dataset_of(run), pipeline), run)

    def examples_problem(self, dataset: Dataset) -> str | None:
        """Why the examples cannot teach, in the words with which Python refuses them. The clusters stay automatic."""
        if not self.examples:
            return None
        try:
            lesson_for(dataset, self.examples, self.decisions.request.pipeline.used_grouping.k)
        except InputError as error:
            return str(error)
        return None

    def answer(self, analysis: Analysis) -> Answer:
        """Its answer under the names typed so far, with every part that is finished."""
        entry = entry_of(analysis)
        if entry is None:
            raise InputError("Those clusters are no longer at hand. Wait for the page to show them, and try again.")
        return analysis.answer_of(entry.segmentation).completed_by(entry).following(self.decisions.now.names)

    def names_of(self, segmentation: Segmentation) -> dict[int, str]:
        """What its clusters are called now."""
        return Answer(Entry(segmentation)).following(self.decisions.now.names).names

    def balance(self) -> Job[Balance]:
        """How much each column counts, before any training."""
        features = self.dataset.features
        job = Job("Weighing the columns", lambda _: Balance(features))
        return self.results.get(Key("balance", self.dataset.fit_key), job)

    def open_draft(self, roll_up: RollUp) -> None:
        """Start choosing a roll-up of this table's file."""
        self.close_draft()
        self.view.draft = Draft(self.loaded, roll_up, self.results.start)

    def close_draft(self) -> None:
        if self.view.draft:
            self.view.draft.stop()
        self.view.draft = None

    def ask(self, action: Callable[[], object]) -> None:
        """Do this once the whole click has arrived: text typed just before it may come just after it."""
        self._asked.append(action)

    def catch_up(self) -> None:
        """Do what was asked for, and show the run that suits the present choices."""
        while self._asked:
            self._asked.pop(0)()
        self.training.catch_up()

    def reset_view(self) -> None:
        """The way back from a page that fails. The table, its roles, the runs and the names stay."""
        self.view = View()
        self.decisions.decide("resetting the page", pipeline=Pipeline(settings=self.settings))
        self.results.drop(lambda _, job: not job.done)

    def rest(self) -> None:
        """Stop spending time on a table that nobody is looking at."""
        self.history.stop()
        self.training.stop_sweep()
        if self.view.draft:
            self.view.draft.stop()
        self.results.drop(lambda _, job: job.pending)
