"""What the user has decided about one table, with undo and redo. Every change to it is one step."""

from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple

from mai_core.data.dataset import Dataset
from mai_core.pipeline.names import TypedNames
from mai_core.pipeline.segmentation import Edit
from mai_core.project.contents import Entry
from mai_core.request.request import Request

MAX_STEPS = 100
SETTING_WORDS = {
    "tau": "τ",
    "lam": "λ",
    "random_state": "the seed",
    "k": "k",
    "eps": "eps",
    "min_rows": "the least rows",
    "min_size": "the least size",
}


@dataclass(frozen=True, eq=False)
class Decided:
    """The decisions at one moment.

    Edits and names belong to particular clusters. They are held beside the request, so that they can wait for those.
    """

    request: Request
    edits: Mapping[Hashable, tuple[Edit, ...]] = field(default_factory=dict)  # by the clusters that they were made on
    names: TypedNames = field(default_factory=TypedNames)
    kept: Mapping[str, Entry] = field(default_factory=dict)  # by title

    @property
    def version(self) -> Hashable:
        """Equal for equal decisions. The whole pipeline counts, since an unused setting still shows on a page."""
        edits = frozenset((basis, made) for basis, made in self.edits.items() if made)
        return self.request.description_key, self.request.pipeline, edits, self.names, tuple(self.kept.values())


class Step(NamedTuple):
    words: str  # what was done, to follow "Undo"
    other: Decided  # what taking the step back, or taking it again, leads to


class Decisions:
    def __init__(self, dataset: Dataset) -> None:
        self.now = Decided(Request(dataset))
        self.done: list[Step] = []
        self.undone: list[Step] = []
        self._is_in_step = False

    @property
    def request(self) -> Request:
        return self.now.request

    @property
    def dataset(self) -> Dataset:
        return self.now.request.dataset

    def change(self, **changes: Any) -> None:
        """Replace fields of the request, or those beside it. Outside a `step` it cannot be undone, as when loading."""
        beside = {each.name: changes.pop(each.name) for each in fields(Decided) if each.name in changes}
        self.now = replace(self.now, request=replace(self.request, **changes), **beside)

    @contextmanager
    def step(self, words: str) -> Iterator[None]:
        """Make all the changes within one step, even those that would be steps themselves."""
        if self._is_in_step:
            yield
            return
        before = self.now
        self._is_in_step = True
        try:
            yield
        finally:
            self._is_in_step = False
            if self.now.version != before.version:
                self.done = [*self.done, Step(words, _without_caches(before))][-MAX_STEPS:]
                self.undone = []

    def decide(self, words: str, **changes: Any) -> None:
        """One change as one step."""
        with self.step(words):
            self.change(**changes)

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

    def undo(self) -> None:
        self._move(self.done, self.undone)

    def redo(self) -> None:
        self._move(self.undone, self.done)

    def _move(self, source: list[Step], target: list[Step]) -> None:
        if not source:
            return
        words, wanted = source.pop()
        target.append(Step(words, _without_caches(self.now)))
        dataset = self.dataset
        if (other := wanted.request.dataset).key != dataset.key:
            dataset = replace(dataset, specs=other.specs, row_filter=other.row_filter, automatic=other.automatic)
        self.now = replace(wanted, request=replace(wanted.request, dataset=dataset))


def _without_caches(decided: Decided) -> Decided:
    """A copy whose dataset holds no filtered or encoded rows, so that a hundred steps take no room."""
    return replace(decided, request=replace(decided.request, dataset=replace(decided.request.dataset)))


def _changing(changes: Mapping[str, Any]) -> str:
    """The words for a change of settings, by the first of them."""
    name = next(iter(changes), "settings")
    return f"changing {SETTING_WORDS.get(name, 'the ' + name.replace('_', ' '))}"
