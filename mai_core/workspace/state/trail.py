"""Undo between tables.

Examples, names and runs belong to rows, so a roll-up or a join opens a workspace of its own. A trail says how the open
one was reached. It holds no workspace, so that those can leave memory.
"""

from dataclasses import dataclass, replace

from mai_core.request.plans import Plan
from mai_core.workspace.state.decisions import MAX_STEPS, Decisions


@dataclass(frozen=True)
class Place:
    """A workspace, and how to make its table again if it is gone."""

    work_id: str
    plan: Plan


@dataclass(frozen=True)
class Turn:
    """One move from a table to another of the same file."""

    words: str  # to follow "Undo"
    other: Place  # where taking it back, or taking it again, leads
    earlier_steps: int = 0  # that the table it led to had by then, and which Undo therefore leaves
    decided: int = 0  # a hash of the decisions on the table it left; Redo is offered only from those


@dataclass(frozen=True)
class Trail:
    """The turns that led to a workspace, and those that were taken back."""

    done: tuple[Turn, ...] = ()
    undone: tuple[Turn, ...] = ()

    def to_undo(self, decisions: Decisions) -> Turn | None:
        """Return the last turn, unless something was decided since."""
        if self.done and len(decisions.done) <= self.done[-1].earlier_steps:
            return self.done[-1]
        return None

    def to_redo(self, decisions: Decisions) -> Turn | None:
        """Return the turn that was taken back, if the decisions are as they were then."""
        if self.undone and _state_of(decisions) == self.undone[-1].decided:
            return self.undone[-1]
        return None

    def after_turn(self, words: str, left: Place, reached: Decisions) -> "Trail":
        # A full list of steps grows no longer, and a new step must still count as one.
        earlier_steps = min(len(reached.done), MAX_STEPS - 1)
        return Trail((*self.done, Turn(words, left, earlier_steps))[-MAX_STEPS:])

    def after_undo(self, left: Place, reached: Decisions) -> "Trail":
        turn = replace(self.done[-1], other=left, decided=_state_of(reached))
        return Trail(self.done[:-1], (*self.undone, turn))

    def after_redo(self, left: Place, reached: Decisions) -> "Trail":
        turn = self.undone[-1]
        turn = replace(turn, other=left, earlier_steps=min(turn.earlier_steps, len(reached.done)))
        return Trail((*self.done, turn), self.undone[:-1])


def _state_of(decisions: Decisions) -> int:
    """Return a hash of the decisions. It also changes with a step that was taken back, which Redo owes first."""
    return hash((decisions.now.version, *(step.words for step in decisions.undone)))
