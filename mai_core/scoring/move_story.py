"""Moves and their changes, put into words."""

from dataclasses import dataclass

from mai_core.base.errors import count, quote
from mai_core.pipeline.names import cluster_title
from mai_core.scoring.changes import Changes, Movers
from mai_core.scoring.moves import Moves, Wave
from mai_core.scoring.periods import period_of

CHANGES_TOLD = 3  # of each group; the workbook has more
MAX_NAME_LENGTH = 120


@dataclass(frozen=True, eq=False)
class MoveStory:
    """Who moved, and what changed for them. It holds no cluster's name, since one may be typed later."""

    moves: Moves
    changes: Changes
    warnings: list[str]  # on the periods

    @property
    def sides(self) -> tuple[str, str]:
        """A title for the earlier rows, and one for the later."""
        return _side("Before", self.moves.earlier), _side("After", self.moves.later)

    @property
    def notes(self) -> list[str]:
        return [note for note in (*self.moves.notes, self.changes.note) if note]


def movers_heading(group: Movers, names: dict[int, str]) -> str:
    """Say who a group of movers are, and with whom they are compared."""
    if group.flow:
        origin, target = (quote(cluster_title(cluster, names), MAX_NAME_LENGTH) for cluster in group.flow)
        who = f"{count(group.size, 'ID')} from {origin} to {target}"
    else:
        who = f"All {group.size:,} who moved" if group.size > 1 else "The one who moved"
    return f"{who}, against {group.against}" if group.changes else who


def movers_lines(group: Movers) -> list[str]:
    """Return a line on each of a group's largest changes, or one on why there is none."""
    return [change.text for change in group.changes[:CHANGES_TOLD]] or [group.otherwise]


def _side(word: str, wave: Wave) -> str:
    period = period_of(wave)
    return f"{word}: {period} ({count(period.days, 'day')})" if period else f"{word}: {wave.title}"
