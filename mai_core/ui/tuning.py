"""The Tune page's sweep and its history of runs."""

from dataclasses import replace

import numpy as np
import pandas as pd
import streamlit as st

from mai_core.figures.maps import Panel, map_grid
from mai_core.figures.training import Curve, curves, sweep_grid
from mai_core.jobs import Job
from mai_core.tables.dataset import Dataset
from mai_core.ui.charts import chart, colour_box, colouring, sample_caption
from mai_core.ui.controls import TITLES, k_box
from mai_core.ui.session import choice, pick
from mai_core.ui.waiting import show_failure, status, watch
from mai_core.workspace.run import Run
from mai_core.workspace.state import Workspace
from mai_core.workspace.sweep import AXES, Sweep


def sweep_section(ws: Workspace, dataset: Dataset, k: int) -> None:
    running = bool(ws.sweep and ws.sweep.running)
    with st.container(border=True, horizontal=True, vertical_alignment="bottom"):
        across = pick(ws, "Across", "across", AXES, format_func=TITLES.__getitem__)
        down = pick(ws, "Down", "down", [name for name in AXES if name != across], format_func=TITLES.__getitem__)
        seeds = st.selectbox("Seeds a cell", [1, 2, 3, 5], **choice(ws, "seeds", 3))
        k_box(ws)
        if running and ws.sweep:
            st.button("Stop the sweep", on_click=ws.sweep.stop, icon=":material/stop:")
        elif st.button("Start the sweep", type="primary", icon=":material/play_arrow:"):
            ws.sweep = Sweep(ws.results, dataset, ws.settings, k, across, down, seeds)
            st.rerun()
    sweep = ws.sweep
    if sweep is None:
        st.caption(
            f"A sweep trains {len(AXES[across]) * len(AXES[down]) * seeds} models in the background, with the other "
            "settings as on the Train page."
        )
        return
    if running:
        watch(sweep.jobs, lambda: _sweep_progress(ws, sweep))
    if failed := next((job for job in sweep.jobs if job.error), None):
        show_failure(failed)
    _sweep_result(ws, dataset, sweep)


def _sweep_progress(ws: Workspace, sweep: Sweep) -> None:
    done = sum(job.done for job in sweep.jobs)
    job = next((job for job in sweep.jobs if job.pending), sweep.jobs[-1])
    st.progress(done / len(sweep.jobs), f"{done} of {len(sweep.jobs)} models. {status(ws, job)}…")


def _sweep_result(ws: Workspace, dataset: Dataset, sweep: Sweep) -> None:
    def adopt(row: int, column: int) -> None:
        ws.settings = sweep.settings_at(row, column)
        ws.train()

    def adopt_clicked() -> None:
        for point in st.session_state["sweep"].selection.points[:1]:
            adopt(round(point["y"]), round(point["x"]))

    swept = {name: getattr(sweep.base, name) for name in (sweep.across, sweep.down)}
    if (
        sweep.dataset_key != dataset.key
        or ws.grouping.k not in (None, sweep.k)
        or replace(ws.settings, **swept) != sweep.base
    ):
        st.warning("Stale: the data, k or other settings changed after this sweep.", icon=":material/history:")
    means, spreads = sweep.cells()
    measure = "AMI with the label" if sweep.truth is not None else "Information shared with the columns"
    left, right = st.columns([7, 3], gap="medium")
    with left:
        axes = [(TITLES[name], [f"{value:g}" for value in AXES[name]]) for name in (sweep.down, sweep.across)]
        figure = sweep_grid(means, spreads, axes[0], axes[1], f"{measure}, k = {sweep.k}: mean ± spread across seeds")
        chart(figure, "sweep", on_select=adopt_clicked, selection_mode="points")
    with right:
        if not sweep.running and (done := sum(job.done for job in sweep.jobs)) < len(sweep.jobs):
            st.markdown(f"Stopped after {done} of {len(sweep.jobs)} models.")
        st.markdown(sweep.reading())
        st.markdown(
            "Now using "
            + ", ".join(f"{title} = **{getattr(ws.settings, name):g}**" for name, title in TITLES.items())
            + "."
        )
        if not np.isnan(means).all():
            st.button("Adopt the best cell", on_click=adopt, args=np.unravel_index(np.nanargmax(means), means.shape))
        st.caption(
            "Click any cell to adopt its settings and train with them. Each model is trained on "
            f"{len(sweep.features):,} rows."
        )
        if sweep.truth is not None:
            st.caption(
                "Settings picked by the label flatter the score: expect less on new data, where there is no label to "
                "pick by."
            )


def _title(run: Run) -> str:
    settings = run.settings
    return (
        f"Run {run.number}: τ {settings.tau:g}, λ {settings.lam:g}, size {settings.embedding_size}, {settings.recipe}"
    )


def history_section(ws: Workspace, k: int) -> None:
    runs = {run.number: run for run in ws.runs if run.model}
    if not runs:
        return
    title = {number: _title(run) for number, run in runs.items()}.__getitem__
    scores = {number: ws.analysis(run).summary(k) for number, run in runs.items()}
    watch(list(scores.values()))
    table = pd.DataFrame(
        {"Run": number, **{heading: getattr(run.settings, name) for name, heading in TITLES.items()}}
        | {"Recipe": run.settings.recipe, "Steps": run.step, "Seed": run.settings.random_state}
        | {"Columns": run.dataset.features.frame.shape[1], "Agreement": round(run.checks[-1].agreement, 3)}
        | (scores[number].result if scores[number].done else {})
        for number, run in runs.items()
    )
    st.dataframe(table.dropna(axis=1, how="all").iloc[::-1], hide_index=True)
    st.caption(
        f"Scores are for k-means with k = {k}. Information is what the clusters share with the columns, and needs no "
        "label."
    )
    ws.choices["overlay"] = [number for number in ws.choices.get("overlay", []) if number in runs]
    overlaid = st.multiselect(
        "Overlay the curves of",
        list(runs),
        format_func=title,
        placeholder="The last three runs",
        **choice(ws, "overlay", []),
    )
    _overlay([runs[number] for number in overlaid or list(runs)[-3:]], k)
    if len(runs) < 2:
        st.caption("Train with other settings, or adopt a cell, to put two maps side by side.")
        return
    latest = list(runs)[::-1]
    with st.container(horizontal=True):
        left = runs[pick(ws, "Left map", "left map", [latest[1], latest[0], *latest[2:]], format_func=title)]
        right = runs[pick(ws, "Right map", "right map", latest, format_func=title)]
        column = colour_box(ws, right.dataset, "tune colour")
    _two_maps(ws, [left, right], column, k)


def _overlay(runs: list[Run], k: int) -> None:
    until, labelled = max(run.step for run in runs), all(run.dataset.label for run in runs)
    losses: dict[str, Curve] = {}
    agreements: dict[str, Curve] = {}
    qualities: dict[str, Curve] = {}
    for run in runs:
        name, steps = f"Run {run.number}", [check.step for check in run.checks]
        losses[name] = steps, [(check.plain_loss + check.coupled_loss) / 2 for check in run.checks]
        agreements[name] = steps, [check.agreement for check in run.checks]
        qualities[name] = run.curve(k, "ami" if labelled else "change")
    charts = {
        "Mean triplet loss": losses,
        "Agreement": agreements,
        "AMI with the label" if labelled else "Change in the clusters": qualities,
    }
    for slot, (title, lines) in zip(st.columns(3), charts.items(), strict=True):
        with slot:
            chart(curves(lines, title, until), f"overlay {title}")


def _two_maps(ws: Workspace, runs: list[Run], column: str | None, k: int) -> None:
    panels = []
    jobs: list[Job] = []
    for run in runs:
        analysis = ws.analysis(run).of_mai(k)
        drawn, partition = analysis.map("mai-f"), analysis.partition("mai-f")
        labels = partition.result.labels[analysis.features.mapped] if partition.done else None
        panels.append(
            Panel(
                _title(run), drawn.result.positions if drawn.done else None, colouring(run.dataset, column, labels, {})
            )
        )
        jobs += [drawn, partition]
    watch(jobs)
    chart(map_grid(panels, None, height=400), "two maps")
    st.caption(sample_caption(runs[0].dataset) + "A map's orientation means nothing; compare which rows sit together.")
