"""Saved answers and choices, brought back into a workspace and gathered from one."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import replace

from mai_core.base.errors import InputError
from mai_core.data.columns.specs import Specs
from mai_core.data.dataset import Dataset
from mai_core.data.filters import RowFilter
from mai_core.data.logs.steps import steps_of
from mai_core.pipeline.segmentation import Segmentation
from mai_core.pipeline.steering import with_room_for
from mai_core.project.autosave import SavedChoices
from mai_core.project.contents import Entry
from mai_core.request.request import Request
from mai_core.workspace.analysis import Analysis
from mai_core.workspace.entries import entry_of, hold_entry
from mai_core.workspace.workspace import Workspace


def restore(ws: Workspace, entries: Sequence[Entry]) -> None:
    """Take saved answers as already computed, and go to the first that was not merely kept."""
    titled = {entry.title: entry for entry in entries if entry.title}
    ws.decisions.change(kept={**ws.decisions.now.kept, **titled})
    for entry in reversed(entries):
        if not entry.title:
            show(ws, entry)


def show(ws: Workspace, entry: Entry) -> None:
    """Take an entry's choices, run, edits and typed names as the present ones."""
    saved = entry.segmentation
    choose(ws, saved)
    model = entry.mai
    run = ws.training.matching_run()
    if run and run.model and (model is None or model.n_steps_ == run.model.n_steps_):
        ws.history.show(run)
    elif model:
        ws.history.add(ws.dataset, ws.settings).restore(model, entry.snapshots)

    analysis = ws.analysis()
    hold_entry(analysis, entry)
    decided = ws.decisions.now
    typed = {cluster: saved.typed_names.get(cluster, "") for cluster in saved.partition.clusters}
    ws.decisions.change(
        edits={**decided.edits, analysis.basis: saved.edits},
        names=decided.names.given(ws.dataset, saved.partition.labels, typed),
    )


def choose(ws: Workspace, saved: Segmentation | SavedChoices) -> None:
    """Take saved choices, all but the device, which this machine may lack."""
    pipeline = replace(saved.pipeline, settings=replace(saved.pipeline.settings, device="auto"))
    dataset = replace(ws.dataset, specs=saved.specs, row_filter=saved.row_filter, automatic=saved.automatic)
    ws.decisions.change(dataset=dataset, pipeline=with_room_for(pipeline, saved.examples), examples=saved.examples)


def finished_entries(ws: Workspace) -> list[Entry]:
    """The latest finished segmentation of each run and of each other method, the one on show first."""
    analyses = []
    if ws.can_analyse and (ws.needs_run or not ws.problem):
        analyses.append(ws.analysis())
    for key, automatic in ws.results.all_finished().items():
        if key.kind == "segmentation":
            run = ws.history.find(automatic.dataset, automatic.pipeline.settings)
            analyses.append(Analysis(ws.results, Request(automatic.dataset, automatic.pipeline), run))
    latest: dict[Hashable, Entry] = {}
    for analysis in analyses:
        if entry := entry_of(analysis):
            latest.setdefault(analysis.key("embedding", analysis.lead), entry)
    return list(latest.values())


def inherit(ws: Workspace, earlier: Workspace) -> None:
    """Take over the choices made on the same file when it was read another way."""
    as_opened = earlier.loaded.dataset.specs
    chosen = {column: spec for column, spec in earlier.dataset.specs.items() if spec != as_opened[column]}
    dataset = _with_specs(replace(ws.dataset, automatic=earlier.dataset.automatic), chosen)
    ws.decisions.change(dataset=dataset, pipeline=earlier.decisions.request.pipeline)
    if len(earlier.loaded.dataset) != len(dataset):  # so rows have moved, and what was said of them no longer holds
        return
    ws.decisions.change(names=earlier.decisions.now.names, examples=earlier.examples)
    if set(earlier.dataset.specs) <= set(dataset.specs):
        ws.decisions.change(dataset=dataset.with_filter(earlier.dataset.row_filter))


def carry_over(ws: Workspace, earlier: Workspace) -> None:
    """Take over the choices that still apply, from the same file with another roll-up or join."""
    ids = {steps_of(each.dataset.source).id_column for each in (ws, earlier)}
    # Against the guesses, since a sample or a project opens with choices already made.
    chosen = {
        column: spec
        for column, spec in earlier.dataset.specs.items()
        if column not in ids and (spec != earlier.loaded.facts[column].guessed_spec or spec.role == "label")
    }
    dataset = _with_specs(replace(ws.dataset, automatic=earlier.dataset.automatic), chosen)
    ws.decisions.change(dataset=dataset, pipeline=earlier.decisions.request.pipeline)
    if _row_meaning(ws) != _row_meaning(earlier):
        return
    row_filter = earlier.dataset.row_filter
    conditions = tuple(condition for condition in row_filter.conditions if condition.column in dataset.specs)
    has_same_rows = _has_same_rows(ws, earlier)
    ws.decisions.change(
        dataset=dataset.with_filter(RowFilter(conditions, row_filter.left_out if has_same_rows else ()))
    )
    if has_same_rows:
        ws.decisions.change(names=earlier.decisions.now.names, examples=earlier.examples)


def _row_meaning(ws: Workspace) -> str | None:
    """Return the ID that each row sums up, or None if the rows are the file's."""
    roll_up = ws.loaded.plan.roll_up
    return roll_up.per if roll_up else None


def _has_same_rows(ws: Workspace, other: Workspace) -> bool:
    """Tell whether two tables of one file, whose rows mean the same, have them in the same places."""
    per = _row_meaning(ws)
    return per is None or ws.dataset.source.cells[per].tolist() == other.dataset.source.cells[per].tolist()


def _with_specs(dataset: Dataset, specs: Specs) -> Dataset:
    """Return the dataset with each of these specs that fits one of its columns."""
    for column, spec in specs.items():
        if column in dataset.specs:
            with suppress(InputError):  # it may no longer hold numbers
                dataset = dataset.with_role(column, spec.role, spec.parameter)
                dataset = replace(dataset, specs=dataset.specs | {column: spec})
    return dataset
