"""Splits, merges and names that were made on other clusters than those on show."""

from dataclasses import replace

from mai_core.pipeline.steering import group_names
from mai_core.request.request import Request
from mai_core.workspace import restoring
from mai_core.workspace.analysis import Analysis
from mai_core.workspace.workspace import Workspace


def last_edited(ws: Workspace, analysis: Analysis) -> Request | None:
    """Return the request that was edited last, if these clusters have no edits and its table is at hand."""
    last = next(reversed(list(ws.decisions.now.edited.values())), None)
    if analysis.edits or not last or last is ws.dismissed_edits or last.plan not in ws.decisions.tables:
        return None
    return last


def unused_names(ws: Workspace, analysis: Analysis) -> list[str]:
    """Return the typed names that none of the finished clusters has, the latest first."""
    in_use = ws.names_of(analysis.segmentation().result).values()
    typed = dict.fromkeys(group.name for group in reversed(ws.decisions.request.names.groups))
    return [name for name in typed if name not in in_use]


def dismiss(ws: Workspace, edited: Request) -> None:
    ws.dismissed_edits = edited


def can_repeat(ws: Workspace, analysis: Analysis, edited: Request) -> bool:
    """Tell whether the clusters' numbers still mean the same, as they do while only the examples of groups change."""
    present = ws.decisions.request
    has_same_groups = bool(analysis.examples) and group_names(edited.examples) == group_names(analysis.examples)
    return has_same_groups and (edited.plan, edited.pipeline) == (present.plan, present.pipeline) and not ws.grouping.k


def repeat(ws: Workspace, analysis: Analysis, edited: Request) -> None:
    with ws.decisions.step("repeating the edits"):
        ws.set_edits(analysis, edited.edits)


def go_back(ws: Workspace, edited: Request) -> None:
    if loaded := ws.decisions.tables.get(edited.plan):
        with ws.decisions.step("going back to the edited clusters"):
            restoring.take_clustering(ws, replace(edited, edits=()), loaded)
        if ws.needs_run:
            ws.training.start()
