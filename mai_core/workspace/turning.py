"""Going from the open table to another of the same file: rolled up, joined, or as it was before."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from mai_core.base.errors import InputError, quote
from mai_core.base.jobs import Job
from mai_core.base.progress import Progress, part, silent
from mai_core.reading.source import read_source
from mai_core.request.plans import Join, Plan
from mai_core.workspace import restoring
from mai_core.workspace.server.visitor import Visitor
from mai_core.workspace.state.decisions import Decisions
from mai_core.workspace.state.loading import Loaded, Upload, loaded_by_plan
from mai_core.workspace.state.trail import Place, Trail
from mai_core.workspace.workspace import Workspace

ROLLING_UP = "rolling up"
Reached = tuple[Workspace, str]  # with a warning if part of its saved work was damaged
NewTrail = Callable[[Place, Decisions], Trail]  # from the place that is left, and the decisions that are reached


@dataclass(frozen=True)
class Attempt:
    """A turn that is under way, or that was refused."""

    job: Job[Reached]
    left: Workspace
    new_trail: NewTrail
    is_join: bool = False


class Turning:
    """One tab's turns. Until one has succeeded, the open table stays as it is."""

    def __init__(self, visitor: Visitor, show: Callable[[Workspace, str], None]) -> None:
        self._visitor = visitor
        self._show = show
        self.attempt: Attempt | None = None

    def roll_up(self, ws: Workspace) -> None:
        """Take the roll-up that is being drafted, as soon as its preview is there."""
        if not ws.view.draft:
            return
        preview = ws.view.draft.preview()
        if preview.error:  # which the panel shows
            return
        words = "changing the roll-up" if ws.loaded.plan.roll_up else ROLLING_UP
        job = Job("Rolling the log up", lambda _, loaded: self._work_on(loaded, ws), preview)
        self._start(Attempt(job, ws, partial(ws.trail.after_turn, words)))

    def roll_up_as_offered(self, ws: Workspace) -> Workspace:
        """Roll a small log up at once, and return its workspace. Any other table stays as it is."""
        if not ws.loaded.offer:
            return ws
        reached = self._work_by(replace(ws.loaded.plan, roll_up=ws.loaded.offer.roll_up), ws, silent)
        self._arrive(reached, ws, partial(ws.trail.after_turn, ROLLING_UP))
        return reached[0]

    def back_to_lines(self, ws: Workspace) -> None:
        self._change(ws, replace(ws.loaded.plan, roll_up=None), "going back to the log's lines")

    def remove_join(self, ws: Workspace) -> None:
        self._change(ws, replace(ws.loaded.plan, join=None), "removing the join")

    def join(self, ws: Workspace, key: str, upload: Upload) -> None:
        """Add the columns of an uploaded table, in place of any that were joined before."""

        def read_and_join(progress: Progress) -> Reached:
            if upload.is_project:
                raise InputError(f"{quote(upload.name)} is a project. Join a table, such as a CSV or Excel file.")
            details = read_source(upload.data, progress=part(progress, 0, 0.4))
            plan = replace(ws.loaded.plan, join=Join(key, details, upload.name))
            return self._work_by(plan, ws, part(progress, 0.4, 1))

        new_trail = partial(ws.trail.after_turn, f"joining {quote(upload.name)}")
        self._start(Attempt(Job("Joining the tables", read_and_join), ws, new_trail, is_join=True))

    def undo(self, ws: Workspace) -> None:
        """Take back the last step, whether it was taken on this table or led to it."""
        if turn := ws.trail.to_undo(ws.decisions):
            self._return_to(turn.other, ws, ws.trail.after_undo)
        else:
            ws.decisions.undo()

    def redo(self, ws: Workspace) -> None:
        if turn := ws.trail.to_redo(ws.decisions):
            self._return_to(turn.other, ws, ws.trail.after_redo)
        else:
            ws.decisions.redo()

    def dismiss(self) -> None:
        if self.attempt:
            self.attempt.job.cancel()
        self.attempt = None

    def catch_up(self) -> None:
        """Show the table that a finished turn leads to."""
        attempt = self.attempt
        if attempt and attempt.job.done:
            self._arrive(attempt.job.result, attempt.left, attempt.new_trail)
        elif attempt and attempt.job.discarded:  # as when the draft changed before its preview was there
            self.attempt = None

    def _start(self, attempt: Attempt) -> None:
        self.dismiss()
        self.attempt = attempt
        self._visitor.scheduler.submit(attempt.job, self._visitor.owner)

    def _change(self, ws: Workspace, plan: Plan, words: str) -> None:
        job = Job("Making the table", partial(self._work_by, plan, ws))
        self._start(Attempt(job, ws, partial(ws.trail.after_turn, words)))

    def _return_to(self, place: Place, ws: Workspace, new_trail: NewTrail) -> None:
        if in_memory := self._visitor.find(lambda each: each.id == place.work_id):
            self._arrive((in_memory, ""), ws, new_trail)
            return

        def reopen_or_make(progress: Progress) -> Reached:
            with suppress(InputError):  # it was never saved, or is gone
                return self._visitor.reopen(place.work_id)
            return self._work_by(place.plan, ws, progress)

        self._start(Attempt(Job("Going back to that table", reopen_or_make), ws, new_trail))

    def _work_by(self, plan: Plan, left: Workspace, progress: Progress) -> Reached:
        return self._work_on(loaded_by_plan(left.loaded, plan, progress), left)

    def _work_on(self, loaded: Loaded, left: Workspace) -> Reached:
        """Return the earlier work on this very table, or else new work with the choices that still apply."""
        if work_id := self._visitor.id_of(loaded.origin):
            with suppress(InputError):  # damaged, but the table itself is at hand
                return self._visitor.reopen(work_id)
        workspace = self._visitor.new_workspace(loaded)
        restoring.carry_over(workspace, left)
        return workspace, ""

    def _arrive(self, reached: Reached, left: Workspace, new_trail: NewTrail) -> None:
        workspace, warning = reached
        # Another tab may have brought the same work back meanwhile.
        workspace = self._visitor.find(lambda each: each.id == workspace.id) or workspace
        if workspace is not left:
            workspace.trail = new_trail(Place(left.id, left.loaded.plan), workspace.decisions)
        left.close_draft()
        self._show(workspace, warning)
