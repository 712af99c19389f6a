"""The work on one file. It outlives page changes and refreshes."""

import secrets
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any, NamedTuple

from mai_core.base.errors import InputError
from mai_core.base.jobs import Job
from mai_core.clustering.base import Grouping
from mai_core.data.dataset import Dataset
from mai_core.data.examples import Examples
from mai_core.data.logs.steps import RollUp
from mai_core.explain.balance import Balance
from mai_core.pipeline.model import Edit
from mai_core.pipeline.pipeline import Pipeline
from mai_core.pipeline.registry import METHODS
from mai_core.pipeline.segmentation import Segmentation
from mai_core.pipeline.settings import Settings
from mai_core.pipeline.steering import group_indices, lesson_for
from mai_core.request.options import undo_words
from mai_core.request.report_words import ReportWords
from mai_core.request.request import Request
from mai_core.result.graph import Key
from mai_core.workspace.analysis import Analysis
from mai_core.workspace.cache import Results, array_bytes
from mai_core.workspace.state.columns import ColumnChoices, RowChoices
from mai_core.workspace.state.decisions import Decided, Decisions
from mai_core.workspace.state.draft import Draft, repairs_of
from mai_core.workspace.state.loading import Loaded
from mai_core.workspace.state.own import OwnEntries
from mai_core.workspace.state.view import View
from mai_core.workspace.training.run import Run
from mai_core.workspace.training.trainer import Training, problem_of


class NextTable(NamedTuple):
    """Another table of the file that is being made, or that was refused."""

    job: Job[Loaded]
    words: str  # for Undo
    is_join: bool = False


class Workspace:
    """Holds what was decided, what was trained and what is on view, and gives the `Analysis` that they lead to."""

    def __init__(self, results: Results, loaded: Loaded) -> None:
        self.id = secrets.token_hex(8)
        self.origin = loaded.origin  # of the file as it was first read, by which the same upload finds this work
        self.results = results
        self.decisions = Decisions(loaded)
        self.columns = ColumnChoices(self.decisions)
        self.rows = RowChoices(self.decisions)
        self.training = Training(results, self.decisions)
        self.history = self.training.history
        self.own = OwnEntries(results.start)
        self.next_table: NextTable | None = None
        self.dismissed_edits: Request | None = None
        self.is_forgotten = False
        self._view = loaded, View()
        self._asked: list[Callable[[], object]] = []

    @property
    def loaded(self) -> Loaded:
        return self.decisions.loaded

    @property
    def view(self) -> View:
        return self._view[1]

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
    def has_only_settings(self) -> bool:
        """Whether nothing was decided but how to cluster the table as it was opened."""
        toy = self.loaded.toy
        if toy and toy.is_painted and not self.origin.endswith(self.loaded.origin):  # it was painted on since
            return False
        opened = Request.about(self.loaded.dataset, pipeline=self.decisions.request.pipeline)
        return self.decisions.now == Decided(opened) and not self.loaded.plan.has_steps

    @property
    def is_untouched(self) -> bool:
        """Whether opening the file again would give all that is here."""
        return self.has_only_settings and not self.history.runs and self.needs_run and not self.own.entries

    @property
    def bytes(self) -> int:
        parts = self.decisions.bytes + self.history.bytes + self.results.bytes + self.own.bytes
        return parts + array_bytes(self.decisions.now.kept)

    def set_grouping(self, method: str | None = None, **changes: Any) -> None:
        """Change the method or how it is clustered, and stop the long checks on the clusters that were on show."""
        if method:
            self.decisions.set_method(method)
        self.decisions.set_grouping(**changes)
        self.results.drop(lambda _, job: job.pending and job.patient)

    def set_edits(self, analysis: Analysis, edits: tuple[Edit, ...]) -> None:
        """Make these the edits of the analysis's clusters, which are then the ones that were edited last."""
        edited = dict(self.decisions.now.edited)
        edited.pop(analysis.unedited_clusters, None)
        if edits:
            edited[analysis.unedited_clusters] = replace(analysis.request, edits=edits)
        self.decisions.change(edited=edited)

    def set_report_word(self, option: str, text: str) -> None:
        """Give the report its title, or its word for the rows. A blank brings the default back."""
        words = ReportWords.typed(**asdict(self.decisions.request.report_words) | {option: text})
        self.decisions.decide(f"changing {undo_words(option)}", report_words=words)

    def analysis(self) -> Analysis:
        """The method and grouping chosen on the Clusters page. Only MAI's can be stale; the others need no training."""
        decided, _, dataset = self.decisions.present
        request = decided.request
        run = self.run if self.needs_run or not self.training.stale else None
        if run:
            dataset = self.training.dataset_of(run)
            request = replace(request.with_dataset(dataset), pipeline=replace(request.pipeline, settings=run.settings))
        if self.examples_problem(dataset):
            request = replace(request, examples=())
        return Analysis(self.results, request, dataset, run, decided.edited)

    def of_mai(self, run: Run | None = None, algorithm: str = "k-means", k: int | None = None) -> Analysis:
        """What the other pages show: led by MAI-F, and sharing only a hand-set k with the Clusters page."""
        run = run or self.run
        assert run
        dataset = self.training.dataset_of(run)
        pipeline = Pipeline("mai-f", run.settings, Grouping(algorithm, k or self.grouping.k))
        return Analysis(self.results, Request.about(dataset, pipeline=pipeline), dataset, run)

    def examples_problem(self, dataset: Dataset) -> str | None:
        """Why the examples cannot teach, in the words with which Python refuses them. The clusters stay automatic."""
        if not self.examples:
            return None
        try:
            lesson_for(dataset, self.examples, self.decisions.request.pipeline.used_grouping.k)
        except InputError as error:
            return str(error)
        return None

    def answer(self, analysis: Analysis) -> Analysis:
        """Return its finished clusters under the names typed so far, which may be later than the analysis."""
        if not analysis.segmentation.finished:
            raise InputError("Those clusters are no longer at hand. Wait for the page to show them, and try again.")
        present = self.decisions.request
        request = replace(analysis.request, edits=analysis.edits, report_words=present.report_words)
        if present.plan == request.plan:
            has_same_groups = group_indices(present.examples) == group_indices(request.examples)
            examples = present.examples if has_same_groups else request.examples
            request = replace(request, names=present.names, examples=examples)
        return analysis.asking(request)

    def names_of(self, segmentation: Segmentation) -> dict[int, str]:
        """What its clusters are called now."""
        return self.decisions.request.naming(segmentation).names

    def balance(self) -> Job[Balance]:
        """How much each column counts, before any training."""
        features = self.dataset.features
        job = Job("Weighing the columns", lambda _: Balance(features))
        return self.results.get(Key("balance", self.dataset.fit_key), job)

    def open_draft(self, roll_up: RollUp) -> None:
        """Start choosing a roll-up of this table's file. If its lines are on show, they keep their repairs."""
        self.close_draft()
        if not self.loaded.plan.roll_up:
            roll_up = replace(roll_up, repairs=repairs_of(self.dataset))
        self.view.draft = Draft(self.loaded, roll_up, self.results.start)

    def close_draft(self) -> None:
        if self.view.draft:
            self.view.draft.stop()
        self.view.draft = None

    def wait_for(self, table: NextTable) -> None:
        """Go to that table once it is made."""
        self.stay()
        self.next_table = table

    def stay(self) -> None:
        """Give up the table that is being made, or dismiss its refusal."""
        if self.next_table:
            self.next_table.job.cancel()
        self.next_table = None

    def arrive(self, loaded: Loaded, words: str) -> None:
        """Go to another table of the file, as one step."""
        self.stay()
        self.close_draft()
        with self.decisions.step(words):
            self.decisions.move_to(loaded)
        self._follow_table()

    def undo(self) -> None:
        self._step(self.decisions.undo)

    def redo(self) -> None:
        self._step(self.decisions.redo)

    def _step(self, move: Callable[[], object]) -> None:
        """Move through the decisions. Where the map follows the dials, it follows them here too."""
        was_live = self.training.is_live
        move()
        self._follow_table()
        if was_live and self.training.stale == "settings":
            self.training.start()

    def _follow_table(self) -> None:
        """Drop the view and the run on show if they are of another table, since they hold positions of its rows."""
        if self._view[0] is not self.loaded:
            self.stay()
            self.close_draft()
            left, view = self._view
            self._view = self.loaded, View()
            if left.plan.recipe != self.loaded.plan.recipe:  # a toy's slider leaves the pages as they were
                self.view.remembered = view.remembered
        self.view.follow_repairs(self.dataset)
        self.training.catch_up()

    def ask(self, action: Callable[[], object]) -> None:
        """Do this once the whole click has arrived: text typed just before it may come just after it."""
        self._asked.append(action)

    def catch_up(self) -> None:
        """Do what was asked for, and show the run that suits the present choices."""
        while self._asked:
            self._asked.pop(0)()
        if self.next_table and self.next_table.job.done:
            self.arrive(self.next_table.job.result, self.next_table.words)
        elif self.next_table and self.next_table.job.discarded:  # as when the draft changed before its preview came
            self.next_table = None
        self._follow_table()

    def reset_view(self) -> None:
        """The way back from a page that fails. The table, its roles, the runs and the names stay."""
        self._view = self.loaded, View()
        self.decisions.decide("resetting the page", pipeline=Pipeline(settings=self.settings))
        self.results.drop(lambda _, job: not job.done)

    def rest(self) -> None:
        """Stop spending time on a table that nobody is looking at."""
        self.history.stop()
        self.training.stop_sweep()
        if self.view.draft:
            self.view.draft.stop()
        self.results.drop(lambda _, job: job.pending)

    def lighten(self) -> None:
        """Free what only saves time: the training batches, the verdict's refits and what pages have prepared."""
        for run in self.history.runs:
            run.session = None
        self.results.drop(lambda key, job: key.kind == "refits" and job.done)
        self.results.forget_latest()
