"""The verdict in one line, with its reasons and the other cautions a click away."""

from functools import partial

import streamlit as st

from mai_core.base.errors import count
from mai_core.pipeline.registry import METHODS
from mai_core.pipeline.verdict import Verdict
from mai_core.result.notes import cluster_warnings, telling_bands
from mai_core.result.stages import Stages
from mai_core.ui.common.places import one_place
from mai_core.ui.common.text import safe
from mai_core.ui.common.waiting import QUICK, show_unfinished
from mai_core.workspace import steering
from mai_core.workspace.analysis import Analysis
from mai_core.workspace.workspace import Workspace

ICONS = {
    "clear": ":green[:material/verified:]",
    "weak": ":blue[:material/info:]",
    "none": ":red[:material/block:]",
}


@one_place
def verdict_line(ws: Workspace, analysis: Analysis) -> Verdict | None:
    """Draw the line, or the progress of the check. The clusters and their profiles must be done."""
    job = analysis.verdict()
    job.wait(QUICK)
    verdict = job.result if job.done else None
    with st.container(horizontal=True, vertical_alignment="center", key="verdict"):
        with st.container(width="content" if verdict else "stretch"):
            # The words take the bar's very place. Below it, they would push the page down until the run ends.
            if verdict:
                whose = " before your steering" if analysis.segmentation().result.is_steered else ""
                st.markdown(f"{ICONS[verdict.word]} **{verdict.headline}{whose}:** {verdict.summary}.")
            else:
                show_unfinished(job)
        _reasons_and_cautions(ws, analysis, verdict)
        if verdict and verdict.clear_k and not analysis.segmentation().result.is_steered:
            st.button(f"Use k = {verdict.clear_k}", "clear k", on_click=partial(ws.set_grouping, k=verdict.clear_k))
    return verdict


def _reasons_and_cautions(ws: Workspace, analysis: Analysis, verdict: Verdict | None) -> None:
    answer = ws.answer(analysis)
    warnings = cluster_warnings(answer)
    label = f"Why, and {count(len(warnings), 'caution')}" if warnings else "Why"
    with st.popover(label, type="tertiary", icon=":material/warning:" if warnings else None, key="why"):
        if verdict:
            st.markdown(" ".join(verdict.reasons))
            if answer.clusters.is_steered:
                st.caption(answer.clusters.verdict_scope)
        for warning in warnings:
            st.warning(safe(warning), icon=":material/warning:")
        _remedies(ws, answer)


def _remedies(ws: Workspace, answer: Stages) -> None:
    """Offer the remedies for a way of answering scales, and for bands of one level."""
    preparation = ws.dataset.features.preparation
    if not preparation.centred and answer.profiles.get().style_warning:
        st.button("Centre each person's answers", on_click=ws.columns.centre_answers, args=(True,))
    if not preparation.by_pattern and (bands := telling_bands(answer)):
        st.button("Group by pattern", on_click=_regroup, args=(ws, bands.columns))


@one_place
def choices_in_force(ws: Workspace, analysis: Analysis) -> None:
    """Say what the user has chosen that shapes these clusters, or fails to, with the way back."""
    with st.container(horizontal=True, vertical_alignment="center"):
        if problem := ws.examples_problem(analysis.dataset):
            reason = "" if problem in ws.decisions.now.note else safe(problem)  # which the step's note may give
            st.caption(f"Your examples, ringed on the map, are not in use. {reason}", width="content")
            st.button("Drop them", type="tertiary", on_click=steering.drop_examples, args=(ws,))
    preparation = ws.dataset.features.preparation
    with st.container(horizontal=True, vertical_alignment="center"):
        if preparation.centred:
            st.caption("Each person's answers are centred on their own average and spread.", width="content")
            st.button("Use the answers as given", type="tertiary", on_click=ws.columns.centre_answers, args=(False,))
        if preparation.by_pattern:
            st.caption("Rows are grouped by pattern, with their overall level taken out.", width="content")
            st.button("Put the level back", type="tertiary", on_click=_regroup, args=(ws, []))


def _regroup(ws: Workspace, by_pattern: list[str]) -> None:
    ws.columns.group_by_pattern(by_pattern)
    if ws.needs_run:
        ws.training.start()


def map_caption(analysis: Analysis, verdict: Verdict | None) -> str:
    method = METHODS[analysis.lead]
    caption = "" if method.has_map or analysis.examples else "This is the plain encoding's map. "
    if verdict and verdict.word == "none":
        caption += "**Do not trust any clumps here:** a map draws some from data with no groups too."
    return caption
