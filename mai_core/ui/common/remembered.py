"""View state, which each page declares beside its own code."""

from dataclasses import dataclass
from typing import Generic

from mai_core.workspace.state.view import Choice, Value
from mai_core.workspace.workspace import Workspace


@dataclass(frozen=True, eq=False)
class Remembered(Generic[Value]):
    """Something that a page remembers for each table, and that changes no result.

    Declare it as a module's constant, and not in `pages/`, whose scripts run afresh each time. The rows and columns may
    have changed since it was set, so check it against them where it is used, as `Choice.among` does.
    """

    default: Value

    def of(self, ws: Workspace) -> Choice[Value]:
        """Return its value in this workspace, with the means to set it."""
        return Choice(self.default, ws.view.remembered, self)
