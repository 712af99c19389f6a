"""The five steps of the Learn page."""

from functools import partial

import numpy as np
import streamlit as st

from mai_core.figures.lessons import coupled_matrix, density_curves, plain_bars, triplet_bars
from mai_core.figures.maps import Panel, map_grid, replay
from mai_core.jobs import Job
from mai_core.lessons import Classroom, draw_triplet, plain_row, recipe_outcome
from mai_core.maps import replay_frames
from mai_core.representations.coupling import one_kind_note
from mai_core.representations.mai.recipes import RECIPES
from mai_core.tables.dataset import Dataset
from mai_core.ui import controls
from mai_core.ui.charts import chart, colour_box, colouring, sample_caption, show_rows
from mai_core.ui.session import choice, pick
from mai_core.ui.waiting import has_run, ready, show_failure, watch
from mai_core.workspace.state import Workspace

MOST_FRAMES = 16


def _row_box(ws: Workspace, dataset: Dataset) -> int:
    return int(st.number_input("Row", 1, len(dataset), width=160, **choice(ws, "lesson row", 1))) - 1


def plain_step(ws: Workspace, dataset: Dataset) -> None:
    st.markdown(
        "A network needs numbers. Each continuous value is scaled to run from −1 to 1, and each category gets an entry "
        "that is 1 for the row's own and 0 for the rest. The **plain instructor** sees this, with every column on "
        "its own."
    )
    st.latex(r"\mathbf f^{p} = [\,a_1, \dots, a_n,\ \mathrm{onehot}(v_1), \dots, \mathrm{onehot}(v_c)\,]")
    row = _row_box(ws, dataset)
    show_rows(dataset, np.array([row]))
    chart(plain_bars(*plain_row(dataset.features, row)), "plain row")
    st.caption("The default recipe scales by standard deviations instead, after a logarithm for skewed columns.")


def gate_step(ws: Workspace, dataset: Dataset) -> None:
    st.markdown(
        "The **coupled instructor** sees each continuous value once for every category, through a gate. Where value "
        "and category often occur together, the density clears τ and the gate can open; behind a closed gate only "
        "the share λ gets through. Raise τ until its line cuts the curves, and watch gates close."
    )
    gate = RECIPES[ws.settings.recipe].gate
    if gate == "own":
        st.latex(
            r"r(a_i, v) = a_i \cdot \begin{cases} 1 - \lambda/(m-1) & v \text{ is the row's own of } m \text{ "
            r"categories} \\ \lambda/(m-1) & \text{otherwise} \end{cases}"
        )
    else:
        own = r"\text{ and } v \text{ is the row's own category}" if gate == "both" else ""
        st.latex(
            r"r(a_i, v) = \begin{cases} a_i & p(a_i, v) \ge \tau "
            + own
            + r" \\ \lambda\, a_i & \text{otherwise} \end{cases}"
        )
    if note := one_kind_note(dataset.features.categorical, dataset.features.continuous):
        st.info(note)
    if not (gates := controls.gates(ws)):
        return
    with st.container(horizontal=True, gap="medium", vertical_alignment="top"):
        row = _row_box(ws, dataset)
        continuous = pick(ws, "Continuous column", "lesson continuous", gates.continuous)
        categorical = pick(ws, "Categorical column", "lesson categorical", gates.levels)
        controls.tau_slider(ws)
        controls.lam_slider(ws)
        st.metric(
            "Gates open", f"{gates.open_share:.0%}", width=110, help="Over the table, of the gates that can open."
        )
    values, matrix, is_open = gates.row(dataset.features.frame.iloc[[row]])
    left, right = st.columns(2)
    with left:
        chart(
            density_curves(gates.densities(continuous, categorical), ws.settings.tau, values[continuous], continuous),
            "densities",
        )
    with right:
        chart(coupled_matrix(matrix, is_open), "coupled matrix")
        if gate == "both":
            st.caption(
                "Only gates at a row's own categories can open, and the share above counts those, over all rows. The "
                "constant is coupled too, since a value near 0 would hide its category."
            )


def triplet_step(ws: Workspace, dataset: Dataset) -> None:
    st.markdown(
        "With no labels, each instructor teaches the other. Given a reference row and two more, it says which is "
        "nearer in its own hidden layer, and its peer pays a loss for disagreeing. Step the training and watch the "
        "orders come to agree."
    )
    st.latex(
        r"L = \log\left(1 + e^{\,D(\text{reference},\ \text{nearer}) \,-\, D(\text{reference},\ \text{farther})}\right)"
    )
    settings, start_again = ws.settings, ws.choices.get("classroom number", 0)
    key = "classroom", dataset.key, settings, start_again
    ws.results.drop(lambda other, _: other[0] == "classroom" and other != key)
    job = ws.results.get(key, Job("Preparing an untrained model", lambda _: Classroom(dataset.features, settings)))
    if not ready(job):
        return
    classroom = job.result
    with st.container(horizontal=True, vertical_alignment="center"):
        ws.choices["draw"] = ws.choices.get("draw", 0) + st.button("Draw another", icon=":material/casino:")
        for steps in (1, 20):
            if st.button(f"Train {steps} step{'s' * (steps > 1)}", icon=":material/skip_next:"):
                with st.spinner("Training"):
                    classroom.step(steps)
        st.button(
            "Start again", type="tertiary", on_click=ws.choices.update, args=({"classroom number": start_again + 1},)
        )
        check = classroom.model.history_[-1]
        st.markdown(f"Step **{check.step}**. The instructors agree on **{check.agreement:.0%}** of all triplets.")
    rows = draw_triplet(len(dataset), ws.choices["draw"])
    show_rows(dataset, rows, Part=["Reference", "A", "B"])
    view = classroom.triplet(dataset.features.frame.iloc[rows])
    for at, (slot, name) in enumerate(zip(st.columns(2, border=True), ("Plain", "Coupled"), strict=True)):
        with slot:
            chart(triplet_bars(view.hidden[at], f"{name} instructor: distance in its hidden layer"), f"triplet {name}")
            st.markdown(
                f"**As teacher**, it reads these bars and says that {'AB'[view.nearer[at]]} is nearer.\n\n"
                f"**As pupil**, it hears that {'AB'[view.nearer[1 - at]]} is nearer, and is marked on a second "
                f"distance, its learned metric D: {view.learned[at, 0]:.2f} to A and {view.learned[at, 1]:.2f} to B. "
                f"Its loss is **{view.loss[at]:.3f}**."
            )
    st.caption(
        "The default recipe softens each order and blends it with a guide: a fixed distance made from how the "
        "columns depend on one another."
    )


def replay_step(ws: Workspace, dataset: Dataset) -> None:
    st.markdown(
        "Thousands of triplets pull like rows together and push unlike rows apart. This is the map of your run at each "
        "check, from random weights to the end. Press Play, or drag the slider."
    )
    st.latex(r"\text{MAI-F} = [\,\sigma(\mathbf f^{p} W_1),\ \sigma(\mathbf f^{c} W_2)\,]")
    if not has_run(ws) or not ws.run:
        return
    run, analysis = ws.run, ws.analysis()
    if not run.snapshots:
        st.info("This run has no record of its training.")
        st.button("Train and record it", on_click=ws.continue_training, type="primary")
        return
    recorded = list(run.snapshots)
    steps = [recorded[at] for at in np.unique(np.linspace(0, len(recorded) - 1, MOST_FRAMES).round().astype(int))]
    with st.container(horizontal=True, width=600):
        column = colour_box(ws, run.dataset, "replay colour")
        hint = "The principal axes show whole groups moving apart. t-SNE shows close neighbours, which change less."
        tsne = pick(ws, "Map", "replay map", ["Two principal axes", "t-SNE"], help=hint) == "t-SNE"
    frames = partial(replay_frames, [run.snapshots[step] for step in steps], tsne=tsne)
    job = ws.results.get(("replay", run.key, tsne), Job("Mapping", frames))
    if not (ready(job) and ready(analysis.settled()) and ready(labels := analysis.labels())):
        return
    shades = colouring(run.dataset, column, labels.result[run.watched], ws.cluster_names(analysis), run.watched)
    assert shades
    chart(replay(job.result, steps, shades), "replay")
    if len(run.watched) < len(run.dataset):
        st.caption(f"A random {len(run.watched):,} of the rows.")


def recipes_step(ws: Workspace, dataset: Dataset) -> None:
    st.markdown(
        "In the **paper**, a gate ignores the row's own category, and the two instructors can come to agree on almost "
        "anything. The **authors**' code mends the gate and pushes rows apart; our **default** also holds both to a "
        "fixed guide, worked out from the table. The last map is the default on columns shuffled one by one: no groups "
        "are left, so any clumps there are the method's own doing."
    )
    st.latex(
        r"\text{paper: } p(a_i, v) \ge \tau \qquad \text{authors: } v = v_{\text{own}} \qquad \text{default: both}"
    )
    if not has_run(ws) or not ready((analysis := ws.analysis()).settled_k()):
        return
    dataset, settings, k = analysis.dataset, analysis.run.settings, analysis.k or 2
    cases = {
        "default": ("default", False),
        "default, shuffled columns": ("default", True),
        "paper": ("paper", False),
        "authors": ("authors", False),
    }
    jobs = {
        title: ws.results.get(
            ("recipe", dataset.key, settings, k, case),
            Job("Training", partial(recipe_outcome, dataset, settings, k, *case)),
        )
        for title, case in cases.items()
    }
    watch(list(jobs.values()))
    panels = []
    for title in ("paper", "authors", "default", "default, shuffled columns"):
        if not (job := jobs[title]).done:
            show_failure(job, title)
            panels.append(Panel(title, None, None, "failed" if job.error else "training…"))
            continue
        found = job.result
        note = f"silhouette {found.silhouette:.2f}" + (f" · AMI {found.ami:.2f}" if np.isfinite(found.ami) else "")
        panels.append(Panel(title, found.map.positions, colouring(dataset, None, found.labels, {}), note))
    chart(map_grid(panels, None, height=360), "recipes")
    st.caption(
        f"{sample_caption(dataset)}Each is coloured by its own {k} k-means clusters. A clean map or a high silhouette "
        "does not show that groups exist; the verdict on the Clusters page tests that."
    )


STEPS = {
    "1 · A row as numbers": plain_step,
    "2 · Gates: τ and λ": gate_step,
    "3 · One triplet": triplet_step,
    "4 · Clusters form": replay_step,
    "5 · Recipes and noise": recipes_step,
}
