"""The Train page's live view."""

import time
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from mai_core.evaluation.scores import rows_moved
from mai_core.figures.training import curves
from mai_core.ui.charts import chart
from mai_core.ui.text import safe
from mai_core.ui.waiting import status, watch
from mai_core.workspace.analysis import Analysis
from mai_core.workspace.jobs import Job
from mai_core.workspace.run import Run
from mai_core.workspace.state import Workspace

QUICK_RUN, MOST_WAIT = 2.0, 2.5  # seconds


def wait_if_quick(ws: Workspace) -> None:
    """Where the last run took a moment, the page goes from the old map to the new with no stage between."""
    training, earlier = ws.history.training, ws.history.previous
    if not (
        training
        and training.pending
        and earlier
        and earlier.seconds < QUICK_RUN
        and ws.run
        and ws.run.until == earlier.until
    ):
        return
    deadline = time.monotonic() + MOST_WAIT

    def in_time(job: Job[Any]) -> bool:
        return job.wait(deadline - time.monotonic()) and job.done

    if in_time(training):
        analysis = ws.of_mai()
        drawn = analysis.map("mai-f")
        if in_time(analysis.settled()) and in_time(analysis.segmentation()):
            in_time(drawn)


def _progress_line(ws: Workspace, run: Run) -> None:
    device = f" on the {run.device.upper()}" if run.device else ""
    text = f"Step {run.step:,} of {run.until:,}{device}"
    if ws.history.training and ws.history.is_training:
        if not run.checks or ws.history.training.state == "queued":
            text = status(ws.history.training) + "…"
        elif run.stop_asked:
            text += ", stopping…"
        elif run.seconds_left is not None:
            text += f", about {_duration(run.seconds_left)} left"
    else:
        text = f"{'Finished' if run.step >= run.until else 'Stopped'} at step {run.step:,}{device}"
        if run.model and run.model.n_training_rows_ < len(run.dataset):
            text += f", trained on a random {run.model.n_training_rows_:,} of the {len(run.dataset):,} rows"
    st.progress(min(run.step / max(run.until, 1), 1.0), text)
    if run.device_note:
        st.info(safe(run.device_note), icon=":material/memory:")


def _duration(seconds: float) -> str:
    return f"{max(seconds, 1):.0f} s" if seconds < 90 else f"{seconds / 60:.0f} min"


def live_curves(run: Run, k: int) -> dict[str, go.Figure]:
    checks, until = run.checks, run.until
    steps = [check.step for check in checks]
    losses = {
        "Plain instructor": (steps, [check.plain_loss for check in checks]),
        "Coupled instructor": (steps, [check.coupled_loss for check in checks]),
    }
    agreement = {"Triplets that both order alike": (steps, [check.agreement for check in checks])}
    if run.dataset.label:
        reference, title = ("Plain encoding", run.plain_ami(k)), f"AMI with the label, k = {k}"
        quality = curves({"MAI-F": run.curve(k, "ami")}, title, until, from_zero=True, reference=reference)
    else:
        change = {"Since the last check (1 − ARI)": run.curve(k, "change")}
        quality = curves(change, f"Change in the clusters, k = {k}", until, percent=True, from_zero=True)
    return {
        "loss": curves(losses, "Triplet loss", until),
        "agreement": curves(agreement, "Agreement", until, percent=True),
        "quality": quality,
    }


def live_view(ws: Workspace, run: Run, k: int) -> None:
    _progress_line(ws, run)
    for slot, (key, figure) in zip(st.columns(3), live_curves(run, k).items(), strict=True):
        with slot:
            chart(figure, key)
    watched = (
        f" The third chart follows a random {len(run.watched):,} rows." if len(run.watched) < len(run.dataset) else ""
    )
    meaning = (
        "AMI is 0 for chance and 1 for a perfect match; the label never steers training."
        if run.dataset.label
        else "The clusters have settled when their change is near 0%."
    )
    st.caption(f"Each instructor learns which of two rows is nearer to a third. {meaning}{watched}")


def change_since_last_run(ws: Workspace, analysis: Analysis) -> None:
    """Call it once the present run's partition is done."""
    earlier = ws.history.previous
    if not earlier or earlier is ws.run:
        return
    job = ws.of_mai(earlier, k=analysis.k).partition("mai-f")
    if not watch([job]) and job.done:
        labels = analysis.partition("mai-f").result.labels
        moved = rows_moved(job.result.labels, labels)
        rows = f"{len(labels):,} {'sampled ' if len(labels) < len(analysis.dataset) else ''}rows"
        st.markdown(
            f"**{moved:,} of the {rows} changed cluster** ({moved / len(labels):.0%}) from run {earlier.number}, at "
            f"k = {analysis.k}."
        )
