"""The flags of the `mai` command."""

import argparse
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, NoReturn

from mai_core import __version__
from mai_core.base.errors import InputError
from mai_core.cli import commands
from mai_core.explain.rules.scores import MIN_AGREEMENT
from mai_core.export.sql import DIALECTS
from mai_core.pipeline.registry import PAPER_METHODS
from mai_core.request import flags, value_types
from mai_core.request.options import OPTIONS, Option, StageName
from mai_core.result.comparison import SEEDS

HEADINGS: dict[StageName, str] = {
    "reading": "reading (these are detected unless given)",
    "table": "a log or a join (a log's columns are guessed unless given; '' means none)",
    "dataset": "columns and rows (roles are guessed unless given)",
    "embedding": "the method and its settings",
    "clustering": "clustering",
    "steering": "steering (each can be repeated; --split and --merge apply in order)",
    "description": "titles and names",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See {self.prog} --help.")


class _Repeat(argparse.Action):
    """Gathers the text of each repeat of a flag."""

    def __call__(self, parser: Any, options: argparse.Namespace, text: Any, flag: str | None = None) -> None:
        setattr(options, self.dest, value_types.FlagTexts([*(getattr(options, self.dest) or []), text]))


class _Edit(_Repeat):
    """Keeps `--merge` and `--split` in the order given. A `--merge` with an arrow is about categories."""

    def __call__(self, parser: Any, options: argparse.Namespace, text: Any, flag: str | None = None) -> None:
        if flag == "--merge" and (flags.ARROW in text or "edits" not in options):
            super().__call__(parser, options, text)
        else:
            options.edits = [*options.edits, flags.parse_edit(text, str(flag))]


def _argument_type(from_text: Callable[[str], Any]) -> Callable[[str], Any]:
    """Keep the words of an `InputError`, which argparse would replace with its own."""

    @wraps(from_text, updated=())
    def convert(text: str) -> Any:
        try:
            return from_text(text)
        except InputError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return convert


def _how_to_parse(option: Option) -> dict[str, Any]:
    """Return the keywords of `add_argument` for an option's type."""
    if option.type is value_types.SWITCH:
        return {"action": argparse.BooleanOptionalAction if option.default is None else "store_true"}
    if option.name in ("merge", "split"):
        return {"action": _Edit, "metavar": option.example}
    if option.type.from_texts:
        return {"action": _Repeat, "metavar": option.example}
    return {"type": _argument_type(option.type.from_text), "choices": option.choices, "metavar": option.example}


def _add_options(parser: argparse.ArgumentParser, options: Iterable[Option]) -> None:
    """Add the file, and these options' flags under their stages' headings."""
    parser.add_argument("file", help="delimited text, a workbook, SPSS, Stata, SAS, Parquet, ARFF, or a zip of one")
    groups = {stage: parser.add_argument_group(heading) for stage, heading in HEADINGS.items()}
    for option in options:
        if option.name == "edits":  # --split and --merge make them
            continue
        has_default = option.default not in (None, ()) and option.type is not value_types.SWITCH
        hint = f"{option.help} (default: {option.default})" if has_default else option.help
        groups[option.stage].add_argument(option.flag, help=hint.replace("%", "%%"), **_how_to_parse(option))


def _add_outputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--no-verdict", action="store_true", help="save time by not checking that the clusters are real"
    )
    parser.add_argument("--map", action="store_true", help="add map_x and map_y, each row's place on the map, to --out")
    parser.add_argument("--report", metavar="OUT.json", help="k, the verdict, the scores and the settings")
    parser.add_argument("--profile", metavar="OUT.xlsx", help="a workbook of the clusters' profiles, rules and method")
    parser.add_argument("--html", metavar="OUT.html", help="a report to send; it holds no individual row")
    parser.add_argument("--sql", metavar="OUT.sql", help="one SELECT that gives every row a cluster")
    parser.add_argument("--sql-table", metavar="NAME", help="the table that it reads (default: the file's name)")
    parser.add_argument(
        "--sql-dialect",
        metavar="NAME",
        choices=list(DIALECTS),
        help=f"{', '.join(DIALECTS)} (default: a query that runs in the first three)",
    )
    parser.add_argument(
        "--sql-min-agreement",
        metavar="SHARE",
        type=float,
        help=f"refuse a query that gives fewer held-out rows their cluster (default: {MIN_AGREEMENT})",
    )
    parser.add_argument(
        "--typing-tool", metavar="OUT.xlsx", help="a workbook that places new respondents by a few of the questions"
    )
    parser.add_argument(
        "--questions", metavar="N", type=int, help="how many it asks (default: as many as pay for themselves)"
    )
    parser.add_argument("--log-out", metavar="OUT.csv", help="with --per, the log's lines and their clusters")
    parser.add_argument("--save", metavar="OUT.mai", help="a project for the dashboard or mai assign")
    parser.add_argument("--without-rows", action="store_true", help="save the model alone")


def _compare(options: argparse.Namespace) -> None:
    from mai_core.cli.comparing import compare  # the other commands do not wait for its figures

    compare(options)


def _add_comparing(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(run=_compare)
    _add_options(
        parser, [o for o in OPTIONS.values() if o.stage not in ("steering", "description") or o.name == "title"]
    )
    parser.add_argument("--methods", metavar="A,B", help=f"those to compare (default: {','.join(PAPER_METHODS)})")
    parser.add_argument(
        "--seeds", metavar="N", type=int, default=SEEDS, help=f"the runs of each method (default: {SEEDS})"
    )
    parser.add_argument(
        "--embedding",
        metavar="NAME=FILE",
        action="append",
        default=[],
        help="your own vectors, matched by the table's ID column if the file has it, and else by position",
    )
    parser.add_argument("--clusters", metavar="COL", action="append", help="a column that holds your own clusters")
    parser.add_argument("--out", metavar="OUT.csv", help="the scores of each method and seed; or .tex, for their means")
    parser.add_argument("--html", metavar="OUT.html", help="a page with the maps, the scores and a methods paragraph")
    parser.add_argument("--svg", metavar="OUT.svg", help="the maps and the scores as a vector drawing")


def parsers() -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    """Return the parser of `mai`, and each command's by its name."""
    parser = _Parser(
        prog="mai", description="Find groups in mixed tables. With no command, or only a file, open the dashboard."
    )
    parser.add_argument("--version", action="version", version=f"mai {__version__}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    subparsers.add_parser("app", help="open the dashboard; further flags go to Streamlit")
    # Abbreviated flags would become a promise that any new flag could break.
    columns = subparsers.add_parser("columns", help="show how a file is read", allow_abbrev=False)
    cluster = subparsers.add_parser("cluster", help="cluster a file's rows", allow_abbrev=False)
    _add_comparing(subparsers.add_parser("compare", help="set methods against one another", allow_abbrev=False))
    assign = subparsers.add_parser("assign", help="give new rows the clusters of a saved project", allow_abbrev=False)
    assign.add_argument("project", help="a .mai file")
    for command, run in ((columns, commands.columns), (cluster, commands.cluster), (assign, commands.assign)):
        command.set_defaults(run=run)
    options = OPTIONS.values()
    _add_options(cluster, options)
    _add_options(columns, [o for o in options if o.stage in ("reading", "table", "dataset") or o.name == "title"])
    _add_options(assign, [o for o in options if o.stage == "reading" or o.name in ("as_of", "join", "id")])
    for command in (cluster, assign):
        command.add_argument("--out", metavar="OUT.csv", help="rows and clusters: .csv, .tsv, .xlsx or .parquet")
        command.add_argument("--confidence", action="store_true", help="add confidence and second_cluster to --out")
    assign.add_argument("--moves", metavar="OUT.xlsx", help="a workbook of who stayed, moved, arrived and left")
    columns.add_argument("--json", action="store_true", help="print it as JSON, for programs")
    cluster.set_defaults(edits=[])
    _add_outputs(cluster)
    return parser, dict(subparsers.choices)


def parse(arguments: list[str]) -> argparse.Namespace:
    parser, _ = parsers()
    return parser.parse_args(arguments)
