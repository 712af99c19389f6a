"""Saved and earlier clusters, brought back into a workspace and gathered from one."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

from mai_core.base.errors import count, quote_some
from mai_core.data.columns.specs import ColumnSpec, Specs
from mai_core.pipeline.names import TypedNames
from mai_core.pipeline.pipeline import Pipeline
from mai_core.pipeline.steering import group_indices
from mai_core.project.contents import Entry
from mai_core.request.plans import Plan
from mai_core.request.request import Request
from mai_core.result.entries import entry_of, hold_entry
from mai_core.workspace.analysis import Analysis
from mai_core.workspace.state.loading import Loaded, with_guessed_roles
from mai_core.workspace.workspace import Workspace

SINGLE_ROLES = ("label", "row-weight")  # which only one column can have
PLAN_WORDS = {
    "dialect": "the way of reading the file",
    "roll_up": "the roll-up",
    "join": "the join",
    "recipe": "the table",
}


def restore(ws: Workspace, entries: Sequence[Entry], names: TypedNames | None = None) -> None:
    """Take saved entries as worked out, and go to the first that was not merely kept."""
    ws.decisions.change(kept={entry.title: entry for entry in entries if entry.title})
    for entry in reversed(entries):
        if not entry.title:
            request = _hold(ws, entry)
            ws.decisions.change(request=replace(request, names=names or request.names))


def open_entry(ws: Workspace, entry: Entry) -> None:
    """Go back to an entry's clusters. Its typed names return only where the rows have been given no other since."""
    dataset = entry.segmentation.dataset
    loaded = ws.decisions.tables.get(Plan.of(dataset.source))
    if loaded is None:
        upload = ws.loaded.upload and replace(ws.loaded.upload, dialect=Plan.of(dataset.source).dialect)
        loaded = with_guessed_roles(dataset.name, dataset.source, upload, ws.loaded.sample)
    request = _hold(ws, entry)
    take_clustering(ws, request, loaded)
    labels = entry.segmentation.partition.labels
    names = ws.decisions.request.names
    unnamed = entry.segmentation.typed_names.keys() - names.of(dataset, labels).keys()
    returning = {cluster: entry.segmentation.typed_names[cluster] for cluster in unnamed}
    ws.decisions.change(names=names.given(dataset, labels, returning))
    ws.training.catch_up()


def _hold(ws: Workspace, entry: Entry) -> Request:
    """Take an entry's run, results and edits into the workspace, and return its request without those edits."""
    dataset = entry.segmentation.dataset
    request = Request.of(entry.segmentation)
    request = replace(request, pipeline=on_any_device(request.pipeline))
    model = entry.mai
    run = ws.history.find(dataset, request.pipeline.settings)
    if run and run.model and (model is None or model.n_steps_ == run.model.n_steps_):
        ws.history.show(run)
    elif model:
        run = ws.history.add(dataset, request.pipeline.settings)
        run.restore(model, entry.snapshots)

    analysis = Analysis(ws.results, request, dataset, run)
    hold_entry(analysis, entry)
    ws.set_edits(analysis, request.edits)
    return replace(request, edits=())


def on_any_device(pipeline: Pipeline) -> Pipeline:
    """Return a saved pipeline without its device, which this machine may lack."""
    return replace(pipeline, settings=replace(pipeline.settings, device="auto"))


def take_clustering(ws: Workspace, earlier: Request, loaded: Loaded) -> None:
    """Take those of a request's options that make clusters, and no others. The step's note says what that undid."""
    undone = []
    plan = ws.decisions.request.plan
    if earlier.plan != plan:
        ws.decisions.move_to(loaded)
        undone += [words for name, words in PLAN_WORDS.items() if getattr(earlier.plan, name) != getattr(plan, name)]
    present = ws.decisions.request
    specs = _specs_for_clusters(present.specs, earlier)
    if changed := [name for name, spec in specs.items() if spec != present.specs[name]]:
        undone.append(f"the choices about {quote_some(changed)}")
    if earlier.row_filter != present.row_filter:
        undone.append("the filter")
    if dropped := len({example.row for example in present.examples} - {example.row for example in earlier.examples}):
        undone.append(f"the examples (without {count(dropped, 'later one')})")
    examples = earlier.examples
    if group_indices(examples) == group_indices(present.examples):
        examples = present.examples  # whose groups may have been renamed since
    note = f"To show these clusters, this went back to how it was then: {'; '.join(undone)}." if undone else ""
    request = replace(earlier, specs=specs, examples=examples, names=present.names, report_words=present.report_words)
    ws.decisions.change(request=request, note=note)


def _specs_for_clusters(present: Specs, earlier: Request) -> Specs:
    """Return the present specs, changed only as far as the earlier clusters need."""
    filtered = {condition.column for condition in earlier.row_filter.conditions}

    def shapes_clusters(spec: ColumnSpec) -> bool:
        return spec.is_used or (spec.role == "row-weight" and bool(earlier.pipeline.grouping.min_size))

    specs = {}
    for name, spec in present.items():
        then = earlier.specs[name]
        if shapes_clusters(spec) or shapes_clusters(then):
            spec = replace(then, title=spec.title, outcome_level=spec.outcome_level)
        elif name in filtered:
            spec = replace(spec, gap_codes=then.gap_codes, merges=then.merges, order=then.order)
        specs[name] = spec

    # A column that is no longer clustered does not take a single role, or the outcome, from the one that has it now.
    staying = [spec for name, spec in specs.items() if spec is present[name]]
    for name, spec in specs.items():
        if spec is not present[name]:
            is_taken = spec.role in SINGLE_ROLES and any(other.role == spec.role for other in staying)
            is_outcome = spec.is_outcome and not any(other.is_outcome for other in staying)
            specs[name] = replace(spec, role="describe" if is_taken else spec.role, is_outcome=is_outcome)
    return specs


def finished_entries(ws: Workspace) -> list[Entry]:
    """Return the latest finished clusters of each run and method on the open table, those on show first."""
    analyses = []
    if ws.can_analyse and (ws.needs_run or not ws.problem):
        analyses.append(ws.analysis())
    for key, named in ws.results.all_finished().items():
        if key.kind == "named" and not named.is_taught and named.dataset.source.digest == ws.dataset.source.digest:
            run = ws.history.find(named.dataset, named.pipeline.settings)
            analyses.append(Analysis(ws.results, Request.of(named), named.dataset, run))
    latest: dict[Hashable, Entry] = {}
    for analysis in analyses:
        if analysis.segmentation.finished and analysis.embedding.key not in latest:
            latest[analysis.embedding.key] = entry_of(analysis)
    return list(latest.values())
