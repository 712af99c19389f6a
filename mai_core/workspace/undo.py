"""Undo and redo. A step restores only the attributes that it changed, so it leaves later, unrelated choices alone."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

WATCHED = ("dataset", "settings", "method", "grouping", "examples", "edits", "kept")  # each is replaced, never mutated
MOST_STEPS = 100


class Step(NamedTuple):
    words: str
    values: dict[str, Any]


class Undo:
    def __init__(self) -> None:
        self.done: list[Step] = []
        self.undone: list[Step] = []

    @contextmanager
    def recording(self, state: object, words: str) -> Iterator[None]:
        before = {name: getattr(state, name) for name in WATCHED}
        yield
        if changed := {name: value for name, value in before.items() if getattr(state, name) != value}:
            self.done, self.undone = [*self.done, Step(words, changed)][-MOST_STEPS:], []

    def back(self, state: object) -> None:
        _swap(state, self.done, self.undone)

    def forward(self, state: object) -> None:
        _swap(state, self.undone, self.done)


def _swap(state: object, source: list[Step], target: list[Step]) -> None:
    if source:
        words, values = source.pop()
        target.append(Step(words, {name: getattr(state, name) for name in values}))
        for name, value in values.items():
            setattr(state, name, value)
