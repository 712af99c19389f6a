"""What the user has decided about one file: a list of requests, and a cursor that Undo and Redo move."""

from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, replace
from typing import Any

from mai_core.data.dataset import Dataset
from mai_core.project.contents import Entry
from mai_core.request.options import undo_words
from mai_core.request.plans import Plan
from mai_core.request.request import Request
from mai_core.request.waiting import Waiting, carried_over
from mai_core.workspace.state.loading import Loaded, table_bytes

MAX_STEPS = 100
# Undo reaches back over this many readings, roll-ups and joins of the file, while they fit.
MAX_TABLES = 12
MAX_TABLE_BYTES = 400 * 2**20


@dataclass(frozen=True)
class Decided:
    """One request, and what waits beside it for other clusters or another table of the file."""

    request: Request
    edited: Mapping[Hashable, Request] = field(default_factory=dict)  # by the unedited clusters; the latest last
    kept: Mapping[str, Entry] = field(default_factory=dict)  # by title
    waiting: Waiting = field(default_factory=Waiting)
    answered: frozenset[str] = frozenset()  # columns whose suggested role was accepted or declined
    words: str = field(default="", compare=False)  # what was done to reach it, to follow "Undo"
    note: str = field(default="", compare=False)  # what else that changed, if the user might not expect it


class Decisions:
    """Every change is one step. The tables that the steps are about stay at hand, so that Undo is exact and quick."""

    def __init__(self, loaded: Loaded) -> None:
        self.steps = [Decided(Request.about(loaded.dataset))]
        self.cursor = 0
        self.tables: dict[Plan, Loaded] = {loaded.plan: loaded}
        # One value, so that the autosave's thread never sees a request beside another's dataset.
        self.present = self.steps[0], loaded, loaded.dataset
        self._is_in_step = False

    @property
    def now(self) -> Decided:
        return self.present[0]

    @property
    def loaded(self) -> Loaded:
        return self.present[1]

    @property
    def dataset(self) -> Dataset:
        return self.present[2]

    @property
    def request(self) -> Request:
        return self.now.request

    @property
    def bytes(self) -> int:
        return table_bytes(self.tables.values())

    # Changes

    def change(self, dataset: Dataset | None = None, **changes: Any) -> None:
        """Replace the dataset's choices, fields of the request, or those beside it.

        Outside a `step` it cannot be undone, as when loading.
        """
        beside = {each.name: changes.pop(each.name) for each in fields(Decided) if each.name in changes}
        request = beside.pop("request", self.request)
        if changes.get("pipeline", request.pipeline) != request.pipeline:
            changes["k_range"] = None  # k is no longer the best of that range
        request = replace(request if dataset is None else request.with_dataset(dataset), **changes)
        self._show(replace(self.now, request=request, **beside), dataset)
        if not self._is_in_step:
            self.steps[self.cursor] = self.now

    def move_to(self, loaded: Loaded) -> None:
        """Go to another table of the file, with every choice that applies to it. The others wait."""
        left = self.loaded
        self.tables = self.tables | {loaded.plan: loaded}
        if loaded.plan == left.plan:
            self.change()
            return
        request, waiting = carried_over(self.request, self.now.waiting, left.guessed, loaded.guessed)
        self.change(request=request, waiting=waiting)

    @contextmanager
    def step(self, words: str) -> Iterator[None]:
        """Make all the changes within one step, even those that would be steps themselves. A failure makes none."""
        if self._is_in_step:
            yield
            return
        before = self.present
        self._is_in_step = True
        try:
            self._show(replace(self.now, words=words, note=""))
            yield
        except BaseException:
            self.present = before
            raise
        finally:
            self._is_in_step = False
        if self.now == before[0]:
            self._show(before[0])
            return
        self.steps = [*self.steps[: self.cursor + 1], self.now][-MAX_STEPS - 1 :]
        self._drop_oldest_tables()
        self.cursor = len(self.steps) - 1

    def decide(self, words: str, **changes: Any) -> None:
        """Make one change as one step."""
        with self.step(words):
            self.change(**changes)

    def join_last_steps(self) -> None:
        """Make the last two steps one, if they changed the same thing."""
        if self.cursor < 2 or self.to_redo or self.steps[-2].words != self.now.words:
            return
        # A dial that came back to where it began has made no step at all.
        earlier = self.steps[:-2]
        self.steps = earlier if earlier[-1] == self.now else [*earlier, self.now]
        self.cursor = len(self.steps) - 1
        self._show(self.steps[-1])

    def set_settings(self, **changes: Any) -> None:
        pipeline = self.request.pipeline
        self.decide(_changing(changes), pipeline=replace(pipeline, settings=replace(pipeline.settings, **changes)))

    def set_grouping(self, **changes: Any) -> None:
        pipeline = self.request.pipeline
        self.decide(_changing(changes), pipeline=replace(pipeline, grouping=replace(pipeline.grouping, **changes)))

    def set_method(self, method: str) -> None:
        """An eps belongs to one method's scale, so it goes back to the suggestion."""
        pipeline = self.request.pipeline
        grouping = replace(pipeline.grouping, eps=None)
        self.decide("changing the method", pipeline=replace(pipeline, method=method, grouping=grouping))

    # The cursor

    @property
    def to_undo(self) -> Decided | None:
        return self.steps[self.cursor] if self.cursor else None

    @property
    def to_redo(self) -> Decided | None:
        return self.steps[self.cursor + 1] if self.cursor + 1 < len(self.steps) else None

    def undo(self) -> None:
        if self.to_undo:
            self.cursor -= 1
            self._show(self.steps[self.cursor])

    def redo(self) -> None:
        if self.to_redo:
            self.cursor += 1
            self._show(self.steps[self.cursor])

    def _show(self, decided: Decided, dataset: Dataset | None = None) -> None:
        """Make these the present decisions. The dataset keeps what it has worked out, unless its choices differ."""
        loaded = self.tables[decided.request.plan]
        request = decided.request
        if loaded is self.loaded and request.with_dataset(self.dataset) == request:
            dataset = self.dataset
        elif dataset is None:
            dataset = request.dataset(loaded.dataset.name, loaded.dataset.source)
        self.present = decided, loaded, dataset

    def _drop_oldest_tables(self) -> None:
        """Let go of the tables that no step is about, and past the limits of the oldest steps. The last step stays."""
        while True:
            tables = {step.request.plan: self.tables[step.request.plan] for step in self.steps}
            is_within = len(tables) <= MAX_TABLES and table_bytes(tables.values()) <= MAX_TABLE_BYTES
            if is_within or len(tables) <= 2:
                break
            self.steps = self.steps[1:]
        self.tables = tables


def _changing(changes: Mapping[str, Any]) -> str:
    """Return the words for a change of settings, by the first of them."""
    return f"changing {undo_words(next(iter(changes)))}" if changes else ""
