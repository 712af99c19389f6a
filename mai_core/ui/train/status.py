"""The buttons that start and stop training, and the line that says how far it is."""

from functools import partial

import streamlit as st

from mai_core.representations.devices import device_words
from mai_core.ui.common import widgets
from mai_core.ui.common.text import safe
from mai_core.ui.common.waiting import draw_settled, keep_waiting, status
from mai_core.workspace.training.run import Run
from mai_core.workspace.workspace import Workspace


def has_current_run(ws: Workspace) -> bool:
    """Tell whether the run on show is of the present settings, and is training or has a model."""
    return bool(ws.run and not ws.training.stale and (ws.history.is_training or ws.run.model))


def training_buttons(ws: Workspace, is_training: bool) -> None:
    is_current = has_current_run(ws)
    # Never disabled by the settings: one may have been typed, and not yet have arrived.
    widgets.action(
        "Train",
        ws,
        ws.training.start,
        key="train",
        disabled=is_current and is_training,
        type="secondary" if is_current else "primary",
        icon=":material/play_arrow:",
    )
    st.button(
        "Stop",
        icon=":material/stop:",
        on_click=ws.history.stop,
        disabled=not is_training,
        help="Keeps the model so far.",
    )
    st.button(
        "Continue",
        icon=":material/resume:",
        on_click=ws.training.resume,
        disabled=is_training or not is_current,
        help="Finish a stopped run, or train for as long again.",
    )


def status_line(ws: Workspace, is_training: bool) -> None:
    """Show the step and the device. `is_training` is what the rest of the page was drawn for."""
    if ws.run and ws.history.training and is_training:
        keep_waiting([ws.history.training], partial(_progress, ws, ws.run))
    elif ws.run and ws.run.model:
        draw_settled(partial(_progress, ws, ws.run))


def device_note(ws: Workspace) -> None:
    if ws.run and ws.run.device_note:
        st.info(safe(ws.run.device_note), icon=":material/memory:")


def _progress(ws: Workspace, run: Run) -> None:
    device = f" on the {device_words(run.device)}" if run.device else ""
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
        if run.dataset.is_fit_weighted:
            text += ", trained on rows repeated by their survey weight"
        elif run.model and run.model.n_training_rows_ < len(run.dataset):
            text += f", trained on a random {run.model.n_training_rows_:,} of the {len(run.dataset):,} rows"
    st.progress(min(run.step / max(run.until, 1), 1.0), text)


def _duration(seconds: float) -> str:
    return f"{max(seconds, 1):.0f} s" if seconds < 90 else f"{seconds / 60:.0f} min"
