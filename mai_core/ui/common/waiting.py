"""Waiting for background jobs, and what a page shows until it has something to show."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from mai_core.base.errors import DeviceMemoryError
from mai_core.base.jobs import Job
from mai_core.ui.common import widgets
from mai_core.ui.common.navigation import end_page, go_button
from mai_core.ui.common.places import one_place
from mai_core.ui.common.role_question import role_question
from mai_core.ui.common.session import current_tab
from mai_core.ui.common.text import code, safe
from mai_core.ui.internals import page_id
from mai_core.workspace.server.tab import Tab
from mai_core.workspace.training.run import Run
from mai_core.workspace.workspace import Workspace

TICK = 0.5
QUICK = 0.15  # a job that ends this soon is not worth a progress bar


def status(job: Job[Any]) -> str:
    if job.pending and (place := current_tab().visitor.scheduler.place(job)):
        return f"The server is busy: you are number {place} in the queue"
    return job.message


@one_place
def watch(jobs: list[Job[Any]], draw: Callable[[], object] | None = None) -> bool:
    """Show progress, or `draw` something live, and run the page again when a job ends. False if none is pending."""
    pending = [job for job in jobs if job.pending]
    if not pending:
        return False

    def live() -> None:
        current_tab()  # a visitor who watches is still here
        if not all(job.pending for job in pending):
            st.rerun()
        if draw:
            draw()
            return
        busy = min(pending, key=lambda job: job.state != "running")
        fraction = sum(job.fraction if job.pending else 1 for job in jobs) / len(jobs)
        st.progress(fraction, status(busy) + "…")

    # A fragment is known by its name and place. With the page in its name, a late tick cannot pass for another page's.
    live.__qualname__ += page_id()
    st.fragment(live, run_every=TICK)()
    return True


def draw_settled(draw: Callable[[], object]) -> None:
    """Draw something that `watch` drew live, in the very place that it had there."""
    with st.container(), st.container():  # one for `watch`, and one for its fragment
        draw()


def keep_waiting(jobs: list[Job[Any]], draw: Callable[[], object] | None = None) -> None:
    """For a page that has drawn itself as waiting. If the jobs have ended since, nothing else would wake it."""
    if not watch(jobs, draw):
        st.rerun()


@one_place
def show_failure(job: Job[Any], key: str = "") -> None:
    if job.error:
        st.error(safe(str(job.error)), icon=":material/error:")
    ws = current_tab().workspace if job.error else None
    if ws and (isinstance(job.error, DeviceMemoryError) or _failed_on_a_named_gpu(ws, job)):
        st.button("Train on the CPU instead", key=f"cpu {key} {job.title}", on_click=_train_on_cpu, args=(ws,))


def _failed_on_a_named_gpu(ws: Workspace, job: Job[Any]) -> bool:
    return job is ws.history.training and ws.settings.device not in ("auto", "cpu")


def _train_on_cpu(ws: Workspace) -> None:
    ws.decisions.set_settings(device="cpu")
    ws.training.start()


@one_place
def ready(*jobs: Job[Any]) -> bool:
    """True once the jobs, each waiting on the one before, are done. Until then it shows progress or the failure."""
    jobs[-1].wait(QUICK)
    are_done = all(job.done for job in jobs)
    if not are_done:
        show_unfinished(*jobs)
    return are_done


def show_unfinished(*jobs: Job[Any]) -> None:
    """Show the first failure among jobs that were found not done, or else their progress."""
    if failed := next((job for job in jobs if job.state == "failed"), None):
        show_failure(failed)
    else:
        keep_waiting(list(jobs))


def need_table(tab: Tab) -> Workspace:
    """Return the open table's workspace, or end the page with what must be settled before it can be clustered."""
    ws = tab.workspace
    if ws is None:
        st.info("No table yet. Upload one on the Data page, or start with a sample.", icon=":material/table:")
        with st.container(horizontal=True):
            go_button("Choose a table", "data", primary=True)
            st.button("Try the penguins sample", on_click=lambda: tab.open_sample("penguins").training.start())
        end_page()
    if ws.problem:
        st.error(safe(ws.problem), icon=":material/error:")
        go_button("Change the column roles", "data", primary=True)
        end_page()
    if ws.columns.suggestions:
        role_question(ws)
        end_page()
    return ws


@one_place
def mark_stale(ws: Workspace, with_button: bool = True) -> None:
    if ws.training.stale:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(
                f"Stale: the {ws.training.stale} changed after this run. Train again to update it.",
                icon=":material/history:",
            )
            if with_button:
                widgets.action("Train again", ws, ws.training.start, type="primary")


def _mark_unfinished(ws: Workspace, run: Run) -> None:
    planned = run.settings.planned_steps
    if run.step < planned:
        with st.container(horizontal=True, vertical_alignment="center"):
            words = f"MAI was stopped at step {run.step:,} of {planned:,}, so this is a half-trained model."
            st.info(words, icon=":material/pause:")
            st.button("Finish training", on_click=ws.training.resume)


@one_place
def has_run(ws: Workspace) -> bool:
    """Offer to train on the spot, or wait for training."""
    if ws.run is None or not (ws.run.model or ws.history.is_training):
        if ws.history.training:
            show_failure(ws.history.training)
        table = ", ".join(filter(None, [code(ws.dataset.name), safe(ws.loaded.plan.words)]))
        names = " Your clusters' names are kept, and will follow their rows." if ws.decisions.request.names else ""
        st.info(
            f"This needs a trained MAI model, and there is none yet for {table}.{names}", icon=":material/play_circle:"
        )
        st.button("Train now", type="primary", on_click=ws.training.start)
        return False
    if ws.history.training and ws.history.is_training:
        ready(ws.history.training)
        if not ws.history.is_training:
            st.rerun()
        return False
    mark_stale(ws)
    _mark_unfinished(ws, ws.run)
    return True


def need_run(ws: Workspace) -> None:
    if not has_run(ws):
        end_page()
