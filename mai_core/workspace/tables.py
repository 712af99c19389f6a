"""Going from the open table to another of the same file: rolled up, joined, or as it was before.

The table is made in the background. Until that has succeeded, the open one stays as it is.
"""

from dataclasses import replace
from functools import partial

from mai_core.base.errors import InputError, quote
from mai_core.base.jobs import Job
from mai_core.base.progress import Progress, part, silent
from mai_core.data.columns.roles import find_column
from mai_core.reading.source import read_source
from mai_core.request.plans import Join, Plan
from mai_core.workspace.state.loading import Loaded, Upload, loaded_by_plan
from mai_core.workspace.workspace import NextTable, Workspace

ROLLING_UP = "rolling up"


def roll_up(ws: Workspace) -> None:
    """Take the roll-up that is being drafted, as soon as its preview is there."""
    if not ws.view.draft:
        return
    preview = ws.view.draft.preview()
    if not preview.error:  # which the panel shows
        ws.wait_for(NextTable(preview, "changing the roll-up" if ws.loaded.plan.roll_up else ROLLING_UP))


def roll_up_as_offered(ws: Workspace) -> Workspace:
    """Roll a small log up at once. Any other table stays as it is."""
    if offer := ws.loaded.offer:
        ws.arrive(loaded_by_plan(ws.loaded, replace(ws.loaded.plan, roll_up=offer.roll_up), silent), ROLLING_UP)
    return ws


def back_to_lines(ws: Workspace) -> None:
    _follow(ws, replace(ws.loaded.plan, roll_up=None), "going back to the log's lines")


def remove_join(ws: Workspace) -> None:
    _follow(ws, replace(ws.loaded.plan, join=None), "removing the join")


def join(ws: Workspace, key: str, upload: Upload, own_key: str = "") -> None:
    """Add the columns of an uploaded table, in place of any that were joined before."""
    loaded = ws.loaded

    def read_and_join(progress: Progress) -> Loaded:
        if upload.is_project:
            raise InputError(f"{quote(upload.name)} is a project. Join a table, such as a CSV or Excel file.")
        details = read_source(upload.data, progress=part(progress, 0, 0.4))
        details_key = own_key and find_column(own_key, details.frame)
        plan = replace(loaded.plan, join=Join(key, upload.name, details.digest, details_key))
        return loaded_by_plan(loaded, plan, part(progress, 0.4, 1), details)

    job = ws.results.start(Job("Joining the tables", read_and_join))
    ws.wait_for(NextTable(job, f"joining {quote(upload.name)}", is_join=True))


def _follow(ws: Workspace, plan: Plan, words: str) -> None:
    if at_hand := ws.decisions.tables.get(plan):
        ws.arrive(at_hand, words)
        return
    job = ws.results.start(Job("Making the table", partial(loaded_by_plan, ws.loaded, plan)))
    ws.wait_for(NextTable(job, words))
