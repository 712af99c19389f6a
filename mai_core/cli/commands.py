"""What `mai columns`, `mai cluster` and `mai assign` do."""

import json
import sys
from argparse import Namespace
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from mai_core.base.checks import check_number, check_whole
from mai_core.base.errors import InputError, count, quote
from mai_core.base.files import atomic_file, check_output, ending_of
from mai_core.base.progress import Progress, part
from mai_core.data.choices import notes_on_suggestions
from mai_core.data.columns.roles import guess_roles
from mai_core.data.columns.summary import cell_text, describe_columns
from mai_core.data.logs.new_files import Batch
from mai_core.data.logs.transactions import iso_day
from mai_core.explain.rules.scores import MIN_AGREEMENT
from mai_core.explain.wording import percent
from mai_core.export.rows import FORMATS, write_rows
from mai_core.export.sql import as_one_name
from mai_core.pipeline.model import Model
from mai_core.pipeline.segmentation import Segmentation
from mai_core.project.file import read_project_file, write_project
from mai_core.reading.table import Table
from mai_core.request.options import OPTIONS
from mai_core.result import files
from mai_core.result.arguments import Arguments
from mai_core.result.entries import project_of
from mai_core.result.moves import moves_file, moves_to
from mai_core.result.notes import column_notes
from mai_core.result.progress_bar import progress_bar
from mai_core.result.stages import Stages
from mai_core.result.summary import as_text, report_data
from mai_core.result.typing_tool import TypingTool
from mai_core.scoring.batch_sizes import Shares
from mai_core.scoring.move_story import MoveStory, movers_heading, movers_lines
from mai_core.scoring.new_rows import assign_table, read_rows
from mai_core.scoring.periods import restated

NO_ROWS = (
    "This model was saved without its rows, so it cannot tell who moved. Use the whole project, as saved without "
    "--without-rows."
)
PRINTED_GROUPS = 3  # of movers: all of them, and the two largest flows
OUTPUT_ENDINGS: dict[str, Collection[str]] = {
    "out": FORMATS,
    "log_out": FORMATS,
    "report": ["json"],
    "profile": ["xlsx"],
    "moves": ["xlsx"],
    "typing_tool": ["xlsx"],
    "html": ["html", "htm"],
    "sql": ["sql"],
    "save": ["mai"],
}


def columns(options: Namespace) -> None:
    """Show how a file is read, and each column's role."""
    arguments = _arguments(options)
    table = arguments.read()
    guesses = guess_roles(table)
    dataset = arguments.stages(table, guesses).dataset
    described = describe_columns(dataset.table, guesses, dataset.specs)
    try:
        dataset.check()
        suggestions = notes_on_suggestions(dataset, arguments.choices(table))
        notes = dataset.notes + dataset.warnings + suggestions + column_notes(dataset)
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
    """Answer the request that the flags make, write the files that they ask for, and print the result."""
    arguments = _arguments(options)
    arguments.pipeline()  # bad settings are refused before any work
    _check_outputs(options, [options.file, options.join])
    if options.no_verdict and (options.report or options.profile or options.html):
        raise InputError("--report, --profile and --html each hold the verdict. Leave out --no-verdict, or them.")
    if options.log_out and options.per is None:
        raise InputError("--log-out writes the log that --per rolls up. Add --per ID, or use --out.")
    if options.map and not options.out:
        raise InputError("--map adds columns to the rows that --out writes. Add --out OUT.csv.")
    if options.without_rows and not options.save:
        raise InputError("--without-rows is about the file that --save writes. Add --save OUT.mai.")
    if options.sql_table is not None and not options.sql:
        raise InputError("--sql-table names the table that --sql reads. Add --sql OUT.sql.")
    if options.sql_dialect is not None and not options.sql:
        raise InputError("--sql-dialect names the database that --sql writes for. Add --sql OUT.sql.")
    if options.sql_min_agreement is not None:
        if not options.sql:
            raise InputError("--sql-min-agreement is about the query that --sql writes. Add --sql OUT.sql.")
        check_number("--sql-min-agreement", options.sql_min_agreement, 0, 1)
    if options.questions is not None:
        if not options.typing_tool:
            raise InputError("--questions is about the workbook that --typing-tool writes. Add --typing-tool OUT.xlsx.")
        check_whole("--questions", options.questions)

    with progress_bar() as progress:
        reading_end = 0.15 if options.text_model is None else 0.015
        table = arguments.read(part(progress, 0, reading_end))
        stages = arguments.stages(table, progress=part(progress, reading_end, 0.15))
        stages = arguments.run(stages, part(progress, 0.15, 0.8), judged=not options.no_verdict)
        _write_files(options, stages, part(progress, 0.8, 1))
        text = as_text(stages)
    print(text)
    _write_refusable_files(options, stages)


def assign(options: Namespace) -> None:
    """Give a file's rows the clusters of a saved project."""
    _check_outputs(options, [options.file, options.project, options.join])
    model = read_project_file(options.project).model
    wants_moves = _wants_moves(options, model)
    dialect = _arguments(options).dialect()
    batch = Batch(iso_day(options.as_of), details=options.join, details_file=Path(options.join or "").name)
    with progress_bar() as progress:
        table = read_rows(options.file, model, dialect, part(progress, 0, 0.25), batch)
        assigning = part(progress, 0.25, 0.6)
        rolling = model.steps.rolling
        if wants_moves and isinstance(model, Segmentation) and rolling and rolling.assigns_restated:
            assigned = restated(table, model.dataset.source, model, assigning, options.confidence)
        else:
            assigned = assign_table(table, model, assigning, options.confidence)
        story = None
        if wants_moves and isinstance(model, Segmentation):
            story = moves_to(assigned, model, options.id or "", part(progress, 0.6, 0.7))
        if options.out:
            results = assigned.results(model.names) | assigned.confidence
            if story:
                results["previous_cluster"] = story.moves.previous_cluster
            _write_rows(options.out, assigned.table, results, part(progress, 0.7, 0.85))
        if story and options.moves:
            _write(options.moves, lambda: moves_file(story, model.names, part(progress, 0.85, 1)))
    for line in assigned.sizes(model.names).to_dict("records"):
        print(_size_line(line, assigned.kept_sizes.shares))
    notes = [*assigned.notes, assigned.kept_sizes.note, assigned.drift_note]
    if story:
        _print_moves(story, model.names)
        notes += [note for note in (*story.warnings, *story.notes) if note not in notes]
    elif options.id:
        notes.append(NO_ROWS)
    _print_notes([note for note in notes if note])


def _wants_moves(options: Namespace, model: Model) -> bool:
    """Tell whether the rows are to be matched with the project's own. Refuse, before any work, if they cannot be."""
    if options.moves and ending_of(options.moves) != "xlsx":
        raise InputError(f"--moves writes a workbook, so {quote(options.moves, 200)} must end in .xlsx.")
    if not options.moves and not options.id:
        return False
    if not isinstance(model, Segmentation):
        if options.join and not options.moves:  # --id then only repeats what the join was made by
            return False
        raise InputError(NO_ROWS)
    if not options.id and not model.steps:
        raise InputError("--moves needs the column that says who each row is. Add --id COL.")
    return True


def _print_moves(story: MoveStory, names: dict[int, str]) -> None:
    print(story.moves.summary)
    for group in story.changes.groups[:PRINTED_GROUPS]:
        if group.size:
            print(f"{movers_heading(group, names)}:", *movers_lines(group), sep="\n  ")


def _size_line(line: Mapping[str, Any], shares: list[Shares]) -> str:
    """Write a line of the table of sizes, such as "Big: 12 rows (40% weighted, originally 60% weighted)"."""
    size = f"{line['Cluster']}: {count(line['New rows'], 'row')}"
    if not any(each.is_original or each.weighting for each in shares):
        return size
    texts = []
    for each in shares:
        text = f"{percent(line[each.title])} {each.weighting}".rstrip()
        texts.append(f"originally {text}" if each.is_original else text)
    return f"{size} ({', '.join(texts)})"


def _arguments(options: Namespace) -> Arguments:
    """Pass each flag that was given as the keyword of the same name."""
    given = {name: value for name, value in vars(options).items() if name in OPTIONS and value is not None}
    return Arguments(options.file, **given)


def _write_files(options: Namespace, stages: Stages, progress: Progress) -> None:
    dataset = stages.dataset
    if options.out:
        results = stages.row_columns(options.confidence, part(progress, 0, 0.15))
        if options.map:
            results |= stages.map_columns(part(progress, 0.15, 0.25))
        _write_rows(options.out, dataset.source, dataset.for_every_row(results), part(progress, 0.25, 0.5))
    if options.log_out:
        _write_rows(options.log_out, *files.log_with_clusters(stages), part(progress, 0.5, 0.5))
    if options.report:
        _write(options.report, lambda: json.dumps(report_data(stages), indent=1, allow_nan=False).encode())
    if options.profile:
        _write(options.profile, lambda: files.workbook_file(stages, part(progress, 0.5, 0.7)))
    if options.html:
        _write(options.html, lambda: files.report_file(stages, part(progress, 0.7, 1)))
    if options.save and not options.without_rows:
        with atomic_file(options.save) as file:
            write_project(file, project_of(stages))


def _write_refusable_files(options: Namespace, stages: Stages) -> None:
    """Write the files that can be refused. They come last, and apart, so that a refusal costs no other file."""
    refusals = []
    writers = (options.without_rows, _write_model), (options.sql, _write_sql), (options.typing_tool, _write_typing_tool)
    for is_wanted, write in writers:
        try:
            if is_wanted:
                write(options, stages)
        except InputError as error:
            refusals.append(str(error))
    if refusals:
        raise InputError(" ".join(refusals))


def _write_model(options: Namespace, stages: Stages) -> None:
    with progress_bar() as progress:
        data, note = files.model_file(stages, progress)
    _write(options.save, lambda: data)
    _print_notes([note] if note else [])


def _write_sql(options: Namespace, stages: Stages) -> None:
    table = as_one_name(Path(options.file).stem) if options.sql_table is None else options.sql_table
    wanted = MIN_AGREEMENT if options.sql_min_agreement is None else options.sql_min_agreement
    with progress_bar() as progress:
        rules = stages.query_rules.get(progress)
    _write(options.sql, lambda: files.sql_query(stages, table, options.sql_dialect, wanted).encode())
    _print_notes([f"The query: {rules.words}"])


def _write_typing_tool(options: Namespace, stages: Stages) -> None:
    with progress_bar() as progress:
        tool = TypingTool(stages, options.questions, progress=progress)
    tool.to_excel(options.typing_tool)
    _print_notes([f"The typing tool: {tool}", *tool.notes])


def _check_outputs(options: Namespace, inputs: list[str | None]) -> None:
    """Refuse files that cannot be written. It comes before the work, so that none is wasted."""
    taken = [name for name in inputs if name]
    for flag, endings in OUTPUT_ENDINGS.items():
        if name := getattr(options, flag, None):
            check_output(name, endings, taken)
            taken.append(name)


def _write(path: str, make: Callable[[], bytes]) -> None:
    """Make the bytes while the file is open, so that a failure of a library's temporary files is explained too."""
    with atomic_file(path) as file:
        file.write(make())


def _write_rows(path: str, table: Table, results: Mapping[str, Any], progress: Progress) -> None:
    form = ending_of(path)
    with atomic_file(path) as file:
        write_rows(file, form if form in FORMATS else "csv", table, results, progress=progress)


def _print_notes(notes: list[str]) -> None:
    sys.stdout.writelines(f"Note: {note}\n" for note in notes)
