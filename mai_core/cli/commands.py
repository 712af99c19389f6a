"""What `mai columns`, `mai cluster` and `mai assign` do."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from mai_core.base.errors import InputError, count, quote
from mai_core.base.files import atomic_file
from mai_core.base.progress import Progress, part, silent
from mai_core.cli.choices import choices_from
from mai_core.clustering.base import Grouping
from mai_core.data.choices import chosen_dataset
from mai_core.data.dataset import Dataset
from mai_core.data.examples import Examples, examples_from
from mai_core.data.roles import find_column, guess_roles
from mai_core.data.summary import cell_text, describe_columns
from mai_core.explain.profiles import describe
from mai_core.export.rows import FORMATS, write_rows
from mai_core.export.summary import report_data
from mai_core.pipeline.names import cluster_name
from mai_core.pipeline.new_rows import assign_rows
from mai_core.pipeline.registry import METHODS
from mai_core.pipeline.segmentation import segment
from mai_core.pipeline.settings import Settings
from mai_core.pipeline.steering import lesson_for, steered
from mai_core.pipeline.steps import Pipeline, score
from mai_core.project.contents import Entry, Findings, Project
from mai_core.project.file import read_project, write_project
from mai_core.reading.source import read_source
from mai_core.reading.table import Dialect, Table
from mai_core.representations.coupling import one_kind_note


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
    _check_outputs([options.out, options.report, options.save], [options.file])
    with _progress_bar() as progress:
        dataset = _dataset(options, part(progress, 0, 0.15))
        examples, notes = _examples(dataset, options.examples, ks[-1] if ks else k)
        found = segment(dataset, asked, part(progress, 0.15, 0.65), ks=ks)
        features, method = dataset.features, asked.method
        if found.advice or options.report:
            found = replace(found, verdict=found.judge(part(progress, 0.65, 0.9)))
        automatic, found = found, steered(found, examples, progress=part(progress, 0.9, 0.9))
        _write_rows(
            options.out, dataset.source, dataset.for_every_row({"cluster": found.labels}), part(progress, 0.9, 1)
        )
        notes += dataset.notes + dataset.warnings
        if dataset.row_weights is not None:
            notes.append("Sizes and profiles are weighted by the survey weight. The clusters were fitted without it.")
        if METHODS[method].is_mai:
            notes += filter(None, [one_kind_note(features.prepared)])
        profiles = describe(dataset, found.labels, found.points)
        report = report_data(found, profiles, score(dataset, found.embedding, found.partition, found.truth), notes)
        if options.report:
            with atomic_file(options.report) as file:
                file.write(json.dumps(report, indent=1, allow_nan=False).encode())
        if options.save:
            project = Project.of(Entry(found, {method: Findings(partition=automatic.partition)} if examples else {}))
            with atomic_file(options.save) as file:
                write_project(file, project.without_rows() if options.without_rows else project)
    _print_report(report, dataset.label)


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
        print(f"  {found['cluster']}: {count(found['size'], 'row')}. {found['sentence']}")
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
        assigned = assign_rows(options.file, found, _dialect(options), part(progress, 0, 0.8))
        _write_rows(options.out, assigned.table, assigned.results(found.names), part(progress, 0.8, 1))
    for number, size in zip(*np.unique(assigned.labels, return_counts=True), strict=True):
        print(f"{cluster_name(int(number), found.names)}: {count(size, 'row')}")
    _print_notes(assigned.notes)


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
