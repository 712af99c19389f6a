"""Splits and merges that were on show until a later choice brought other clusters."""

from dataclasses import replace

from mai_core.pipeline.steering import group_names
from mai_core.workspace.analysis import Analysis, Edits
from mai_core.workspace.state.view import EditedClusters
from mai_core.workspace.workspace import Workspace


def edits_set_aside(ws: Workspace, analysis: Analysis) -> Edits:
    """The edits that were last on show, if these clusters have none. If they have, those become the last on show."""
    if analysis.edits:
        if not (ws.needs_run and ws.training.stale):  # the request must be the one that gave these clusters
            request = replace(ws.decisions.request, dataset=replace(ws.dataset))  # without its cached rows
            ws.view.last_edited.set(EditedClusters(analysis.basis, request))
        return ()
    last = ws.view.last_edited.value
    return ws.decisions.now.edits.get(last.basis, ()) if last else ()


def can_repeat(ws: Workspace, analysis: Analysis) -> bool:
    """Whether the clusters' numbers still mean the same, as they do while only the examples of named groups change."""
    last = ws.view.last_edited.value
    if not last or not analysis.examples:
        return False
    has_same_groups = group_names(last.request.examples) == group_names(analysis.examples)
    return has_same_groups and last.request.pipeline == ws.decisions.request.pipeline and not ws.grouping.k


def repeat(ws: Workspace, analysis: Analysis) -> None:
    if edits := edits_set_aside(ws, analysis):
        ws.decisions.decide("repeating the edits", edits={**ws.decisions.now.edits, analysis.basis: edits})


def go_back(ws: Workspace) -> None:
    if last := ws.view.last_edited.value:
        request = last.request
        words = "going back to the edited clusters"
        ws.decisions.decide(words, dataset=request.dataset, pipeline=request.pipeline, examples=request.examples)
        if ws.needs_run:
            ws.training.start()
