"""Waiting for background jobs, and what a page shows until it has something to show."""

import logging
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from mai_core.errors import DeviceMemoryError
from mai_core.jobs import Job
from mai_core.tables.dataset import Dataset
from mai_core.ui.session import workspace
from mai_core.ui.shell import go_button
from mai_core.ui.text import code, safe
from mai_core.workspace.analysis import Analysis
from mai_core.workspace.state import Workspace

TICK = 0.5
# A tick that is on its way when its job ends is harmless, but Streamlit logs a warning for it.
logging.getLogger("streamlit.runtime.app_session").addFilter(
    lambda record: "does not exist anymore" not in record.getMessage()
)
QUICK = 0.15  # a job that ends this soon is not worth a progress bar


def status(ws: Workspace, job: Job[Any]) -> str:
    if job.state == "queued" and (place := ws.results.scheduler.place(job)):
        return f"The server is busy: you are number {place} in the queue"
    return job.message


def watch(jobs: list[Job[Any]], draw: Callable[[], object] | None = None) -> None:
    """Show progress, or `draw` something live, and run the page again when any pending job ends."""
    pending = [job for job in jobs if job.pending]
    if not pending:
        return

    @st.fragment(run_every=TICK)
    def live() -> None:
        ws = workspace()
        if not all(job.pending for job in pending):
            st.rerun()
        if draw:
            draw()
            return
        busy = min(pending, key=lambda job: job.state != "running")
        fraction = sum(job.fraction if job.pending else 1 for job in jobs) / len(jobs)
        st.progress(fraction, status(ws, busy) + "…")

    live()


def show_failure(job: Job[Any], key: str = "") -> None:
    if job.error:
        st.error(safe(str(job.error)), icon=":material/error:")
    if isinstance(job.error, DeviceMemoryError) and st.button("Train on the CPU instead", key=f"cpu {key} {job.title}"):
        ws = workspace()
        ws.settings = replace(ws.settings, device="cpu")
        ws.train()
        st.rerun()


def ready(*jobs: Job[Any]) -> bool:
    """True once the jobs, each waiting on the one before, are done. Until then it shows progress or the failure."""
    jobs[-1].wait(QUICK)
    states = [job.state for job in jobs]
    if failed := next((job for job, state in zip(jobs, states, strict=True) if state == "failed"), None):
        show_failure(failed)
    elif set(states) != {"done"}:
        watch(list(jobs))
        if not any(job.pending for job in jobs):
            st.rerun()
    return set(states) == {"done"}


def need_table(ws: Workspace) -> Dataset:
    if ws.dataset is None:
        st.info("No table yet. Upload one on the Data page, or start with a sample.", icon=":material/table:")
        with st.container(horizontal=True):
            go_button("Choose a table", "data", primary=True)
            if st.button("Try the penguins sample"):
                ws.open_sample("penguins")
                ws.train()
                st.rerun()
        st.stop()
    if ws.problem:
        st.error(safe(ws.problem), icon=":material/error:")
        go_button("Change the column roles", "data", primary=True)
        st.stop()
    return ws.dataset


def mark_stale(ws: Workspace, with_button: bool = True) -> None:
    if ws.stale and ws.run:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(
                f"Stale: the {ws.stale} changed after this run on {code(ws.run.dataset.name)}. Train again to update "
                "it.",
                icon=":material/history:",
            )
            if with_button:
                st.button("Train again", type="primary", on_click=ws.train)


def has_run(ws: Workspace) -> bool:
    """Offer to train on the spot, or wait for training."""
    dataset = need_table(ws)
    if ws.run is None:
        st.info(
            f"This needs a trained model, and there is none yet for {code(dataset.name)}.",
            icon=":material/play_circle:",
        )
        st.button("Train now", type="primary", on_click=ws.train)
        return False
    if ws.training and ws.is_training:
        ready(ws.training)
        if not ws.is_training:
            st.rerun()
        return False
    mark_stale(ws)
    return True


def need_analysis(ws: Workspace) -> Analysis:
    if not has_run(ws):
        st.stop()
    return ws.analysis()
