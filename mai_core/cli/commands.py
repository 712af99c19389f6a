"""What `mai columns`, `mai cluster` and `mai assign` do."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm import tqdm

from mai_core.base.errors import InputError, count, quote
from mai_core.base.files import atomic_file
from mai_core.base.progress import Progress, meanwhile, part, silent
from mai_core.cli.choices import choices_from
from mai_core.clustering.base import Grouping
from mai_core.data.choices import chosen_dataset
from mai_core.data.dataset import Dataset
from mai_core.data.examples import Examples, examples_from
from mai_core.data.roles import find_column, guess_roles
from mai_core.data.summary import cell_text, describe_columns
from mai_core.explain.maps import make_map
from mai_core.explain.naming import with_suggested_names
from mai_core.explain.profiles import Profiles, describe
from mai_core.explain.tree import default_tree, grow_trees
from mai_core.export.rows import FORMATS, write_rows
from mai_core.export.sql import sql_select
from mai_core.export.summary import report_data
from mai_core.pipeline.confidence import confidence_columns
from mai_core.pipeline.new_rows import assign_rows
from mai_core.pipeline.registry import METHODS
from mai_core.pipeline.segmentation import Segmentation, segment
from mai_core.pipeline.settings import Settings
from mai_core.pipeline.steering import lesson_for, steered
from mai_core.pipeline.steps import Pipeline, score
from mai_core.pipeline.verdict import Trial
from mai_core.project.contents import Entry, Findings, Project
from mai_core.project.file import read_project, write_project
from mai_core.reading.source import read_source
from mai_core.reading.table import Dialect, Table


@contextmanager
def _progress_bar() -> Iterator[Progress]:
    """Shown on a terminal only, so that a script's standard error holds nothing but a failure's message."""
    layout = "{percentage:3.0f}% |{bar:30}| {elapsed} {desc}"
    with tqdm(total=1.0, bar_format=layout, leave=False, disable=None) as bar:

        def report(fraction: float, message: str) -> None:
            bar.n = min(fraction, 1)
            bar.set_description_str(message)

        yield report


def _dialect(options: Namespace) -> Dialect:
    return Dialect(**{field.name: getattr(options, field.name) for field in fields(Dialect)})


def _dataset(options: Namespace, progress: Progress) -> Dataset:
    table = read_source(options.file, _dialect(options), progress=progress)
    return chosen_dataset(Path(options.file).name, table, choices_from(options, list(table.frame)))


def columns(options: Namespace) -> None:
    dataset = _dataset(options, silent)
    described = describe_columns(dataset.table, guess_roles(dataset.source), dataset.specs)
    try:
        dataset.check()
        notes = dataset.notes + dataset.warnings
    except InputError as error:
        notes = [*dataset.notes, str(error)]
    if options.json:
        print(json.dumps({"rows": len(dataset), "notes": notes, "columns": described}, indent=1))
        return
    listing = pd.DataFrame(described).astype({"mean": float})
    listing["order"] = [" < ".join(column["order"] or []) for column in described]
    listing["mean"] = listing["mean"].map(cell_text).where(listing["mean"].notna(), "")
    print(f"{count(len(dataset), 'row')}\n{listing.to_string(index=False)}")
    _print_notes(notes)


def cluster(options: Namespace) -> None:
    named = {field.name: getattr(options, field.name) for field in fields(Settings) if field.name in options}
    k, ks = (None, options.k) if isinstance(options.k, range) else (options.k, None)
    asked = Pipeline(options.method, Settings(**named, random_state=options.seed), Grouping(options.algorithm, k))
    _check_outputs(
        [options.out, options.report, options.save, options.profile, options.html, options.sql], [options.file]
    )
    if options.sql_table is not None and not options.sql:
        raise InputError("--sql-table names the table that --sql reads. Add --sql OUT.sql.")

    with _progress_bar() as progress:
        dataset = _dataset(options, part(progress, 0, 0.15))
        examples, notes = _examples(dataset, options.examples, ks[-1] if ks else k)
        is_judged = bool(asked.needs_k or options.report or options.profile or options.html)
        automatic = _automatic(dataset, asked, ks, is_judged, part(progress, 0.15, 0.8))
        found = with_suggested_names(steered(automatic, examples))
        entry = Entry(found, {asked.method: Findings(partition=automatic.partition if examples else None)})

        results = {"cluster": found.labels}
        if options.confidence and options.out:
            results |= confidence_columns(found, dataset.features.frame, found.labels, part(progress, 0.8, 0.85))
        _write_rows(options.out, dataset.source, dataset.for_every_row(results), part(progress, 0.85, 0.9))
        profiles = describe(dataset, found.labels, found.points)
        scores = score(dataset, found.embedding, found.partition, found.truth)
        report = report_data(found, profiles, scores, notes + _notes(dataset, found))
        if options.report:
            _write(options.report, json.dumps(report, indent=1, allow_nan=False).encode())
        if options.profile or options.html or options.sql:
            _hand_over(options, entry, profiles, part(progress, 0.9, 1))
        if options.save:
            with atomic_file(options.save) as file:
                write_project(file, Project.of(entry).without_rows() if options.without_rows else Project.of(entry))
    _print_report(report, dataset.label)


def _automatic(
    dataset: Dataset, asked: Pipeline, ks: range | None, is_judged: bool, progress: Progress
) -> Segmentation:
    if not is_judged:
        return segment(dataset, asked, progress, ks=ks)
    dataset.check()
    with meanwhile(partial(Trial, asked, dataset.features.checked)) as trial:
        found = segment(dataset, asked, part(progress, 0, 0.7), ks=ks)
        progress(0.7, "Checking whether the clusters are real")
        return replace(found, verdict=found.judge(part(progress, 0.7, 1), trial.result()))


def _notes(dataset: Dataset, found: Segmentation) -> list[str]:
    notes = dataset.notes + dataset.warnings
    if dataset.row_weights is not None:
        notes.append("Sizes and profiles are weighted by the survey weight. The clusters were fitted without it.")
    return notes + getattr(found.embedding.model, "notes_", [])


def _hand_over(options: Namespace, entry: Entry, profiles: Profiles, progress: Progress) -> None:
    from mai_core.export.html_report import html_report  # Plotly is slow to import
    from mai_core.export.workbook import profile_workbook

    found = entry.segmentation
    assert found.dataset
    tree = default_tree(grow_trees(found, part(progress, 0, 0.3)))
    if options.sql:
        table = Path(options.file).stem if options.sql_table is None else options.sql_table
        _write(options.sql, sql_select(found, tree, table).encode())
    if options.profile:
        _write(options.profile, profile_workbook(found, profiles, tree))
    if options.html:
        entry.map = make_map(found.points[found.dataset.features.mapped], part(progress, 0.3, 1))
        _write(options.html, html_report(entry, profiles, tree))


def _write(path: str, data: bytes) -> None:
    with atomic_file(path) as file:
        file.write(data)


def _examples(dataset: Dataset, column: str | None, k: int | None) -> tuple[Examples, list[str]]:
    """And the notes on them. They are checked now, before any training."""
    if column is None:
        return (), []
    cells = dataset.repaired[find_column(column, dataset.specs)]
    examples = examples_from(cells, len(cells))
    return examples, lesson_for(dataset, examples, k).notes


def _print_report(report: dict[str, Any], label: str | None) -> None:
    print(f"{count(report['rows'], 'row')} in {count(report['k'], 'cluster')}, by {METHODS[report['method']].title}.")
    for found in report["clusters"]:
        print(f"  {found['cluster']}: {count(found['size'], 'row')}, {quote(found['name'], 100)}. {found['sentence']}")
    if report["noise_rows"]:
        print(f"  -1: {count(report['noise_rows'], 'row')} of noise.")
    if report["scores"]["ami"] is not None:
        print(f"AMI with {quote(label)}: {report['scores']['ami']:z.3f}")
    if report["verdict"]:
        print(f"Verdict: {report['verdict']}. {' '.join(report['reasons'])}")
    _print_notes(report["notes"])


def assign(options: Namespace) -> None:
    _check_outputs([options.out], [options.file, options.project])
    try:
        with Path(options.project).open("rb") as file:
            found = read_project(file).segmentation
    except OSError as error:
        raise InputError(f"Cannot open {quote(options.project, 200)}: {error.strerror}. Check the path.") from None
    with _progress_bar() as progress:
        assigned = assign_rows(options.file, found, _dialect(options), part(progress, 0, 0.8), options.confidence)
        _write_rows(
            options.out, assigned.table, assigned.results(found.names) | assigned.confidence, part(progress, 0.8, 1)
        )
    for name, size, now, *before in assigned.sizes(found.names).itertuples(index=False):
        print(f"{name}: {count(size, 'row')}" + "".join(f" ({now:.0%}, originally {share:.0%})" for share in before))
    _print_notes([*assigned.notes, assigned.drift_note])


def _check_outputs(outputs: list[str | None], inputs: list[str]) -> None:
    """Before the work, so that none is wasted."""
    taken = {Path(name).resolve() for name in inputs}
    for name in filter(None, outputs):
        path = Path(name).resolve()
        if path in taken:
            raise InputError(
                f"Writing {quote(name, 200)} would overwrite another file of this run. Choose another name."
            )
        if path.is_dir() or not path.parent.is_dir():
            raise InputError(f"Cannot write {quote(name, 200)}. Give a file name in a folder that exists.")
        taken.add(path)


def _write_rows(path: str | None, table: Table, results: Mapping[str, Any], progress: Progress) -> None:
    if path:
        form = Path(path).suffix.lower().removeprefix(".")
        with atomic_file(path) as file:
            write_rows(file, form if form in FORMATS else "csv", table, results, progress=progress)


def _print_notes(notes: list[str]) -> None:
    sys.stdout.writelines(f"Note: {note}\n" for note in notes)
