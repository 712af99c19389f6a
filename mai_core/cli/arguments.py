"""The flags of the `mai` command."""

import argparse
import re
from typing import Any, NoReturn

from mai_core import __version__
from mai_core.base.errors import InputError, quote
from mai_core.cli import commands
from mai_core.data.automatic.choices import CHOICES
from mai_core.data.kinds.registry import added_kinds
from mai_core.data.logs.planning import FOR_NUMBERS
from mai_core.explain.rules.scores import MIN_AGREEMENT
from mai_core.export.sql import DIALECTS
from mai_core.pipeline.pipeline import MAX_CLUSTERS
from mai_core.pipeline.registry import ALGORITHMS, METHODS
from mai_core.pipeline.settings import Settings
from mai_core.representations.mai.recipes import RECIPES
from mai_core.request import flags


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See {self.prog} --help.")


class _Edit(argparse.Action):
    """Keeps `--merge` and `--split` in the order given. A `--merge` with an arrow is about categories."""

    def __call__(self, parser: Any, options: argparse.Namespace, text: Any, flag: str | None = None) -> None:
        if flag == "--merge" and flags.ARROW in text:
            options.category_merges = [*options.category_merges, text]
        else:
            options.edits = [*options.edits, flags.parse_edit(text, str(flag))]


def _k(text: str) -> int | range | None:
    if text == "auto":
        return None
    match = re.fullmatch(r"([0-9]+)(?:-([0-9]+))?", text)
    if not match:
        raise argparse.ArgumentTypeError(f"k is a whole number, a range such as 3-6, or auto, not {quote(text)}")
    if not match[2]:
        return int(text)
    if not 2 <= int(match[1]) <= int(match[2]) <= MAX_CLUSTERS:
        raise argparse.ArgumentTypeError(f"a range of k rises, within 2-{MAX_CLUSTERS}, unlike {quote(text)}")
    return range(int(match[1]), int(match[2]) + 1)


def _add_file(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", help="delimited text, a workbook, SPSS, Stata, SAS, Parquet, ARFF, or a zip of one")
    group = parser.add_argument_group("reading (detected unless given)")
    group.add_argument("--sheet", help="the workbook's sheet")
    group.add_argument("--encoding", help="such as utf-8 or cp1252")
    group.add_argument(
        "--separator", type=lambda text: {"tab": "\t", "\\t": "\t"}.get(text, text), help="a character, or tab"
    )
    group.add_argument("--header-row", type=int, metavar="N", help="counted from 1; 0 for no header")
    group.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="a point or a comma")
    group.add_argument("--day-first", action=argparse.BooleanOptionalAction, help="01/02/2024 is 1 February")
    group.add_argument("--keep-totals", action="store_true", help="treat totals and footnotes as data")


def _add_log(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("a log (its columns are guessed unless given; '' means none)")
    group.add_argument("--per", metavar="ID", help="roll the file up to one row for each ID")
    group.add_argument("--when", metavar="COL", help="each line's date")
    group.add_argument("--amount", metavar="COL|A*B", help="each line's money")
    group.add_argument("--visit", metavar="COL", help="what groups lines into one order")
    hint = f"another summary for a column: {', '.join(FOR_NUMBERS)}"
    group.add_argument("--summary", metavar="A=total", action="append", default=[], help=hint)


def _add_roles(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("column roles (guessed unless given)")
    group.add_argument("--label", metavar="COL", help="known classes, used only for scoring")
    hint = "a cell that means no answer; without A=, in every column"
    group.add_argument("--gap-code", metavar="A=-99", action="append", default=[], help=hint)
    for role in ("categorical", "continuous", "ignore"):
        group.add_argument(f"--{role}", metavar="A,B", action="append", default=[])
    for kind, encoding in added_kinds().items():
        group.add_argument(
            f"--{kind}", metavar=encoding.flag_example, action="append", default=[], help=encoding.flag_help
        )
    group.add_argument("--row-weight", metavar="COL", help="a survey weight, for sizes and profiles")
    group.add_argument("--outcome", metavar="COL", help="a described column that is shown on every card")
    for flag, example, hint in (
        ("--ordinal", "A,B", "categories in their natural or recognised order"),
        ("--order", "A=low<mid<high", "the same, with the order given"),
        ("--describe", "A,B", "profiled, never clustered"),
        ("--weight", "A=2", "how much a column counts; 1 is usual"),
        ("--no-logarithm", "A,B", "amounts whose long tail is not to be logged"),
        ("--centre", "A,B", "ordered columns to centre on each row's own average"),
        ("--by-pattern", "A,B,C", "numbers or ratings whose overall level is taken out"),
        ("--title", "A=TEXT", "what names, cards, rules and profiles call a column"),
        ("--turn-off", "NAME", f"a choice that is not to be made for you: {', '.join(CHOICES)}"),
        ("--where", "'A >= 18'", "keep rows: a column, one of = != < <= > >=, and a value"),
    ):
        group.add_argument(flag, metavar=example, action="append", default=[], help=hint)


def _add_cluster(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--method", choices=METHODS, default="mai-f")
    parser.add_argument("--algorithm", choices=ALGORITHMS, default="k-means")
    parser.add_argument("-k", type=_k, metavar="N|A-B|auto", help="the number of clusters, or a range (default: auto)")
    parser.add_argument("--eps", type=float, help="DBSCAN's neighbour distance (default: suggested)")
    parser.add_argument("--min-rows", type=int, metavar="N", help="rows in a dense region, for DBSCAN and HDBSCAN")
    parser.add_argument("--min-size", metavar="SIZE", help="no cluster is smaller: a share such as 5%%, or 40 rows")
    hint = "a pretrained encoder for the --text columns; it is downloaded if it is not here"
    parser.add_argument("--text-model", metavar="NAME_OR_FOLDER", help=hint)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--no-verdict", action="store_true", help="save time by not checking that the clusters are real"
    )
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
    parser.add_argument("--log-out", metavar="OUT.csv", help="with --per, the log's lines and their clusters")
    parser.add_argument("--save", metavar="OUT.mai", help="a project for the dashboard or mai assign")
    parser.add_argument("--without-rows", action="store_true", help="save the model alone")
    _add_steering(parser)
    _add_mai(parser)


def _add_steering(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("steering (each can be repeated; edits apply in order, and names last)")
    for flag, name, example, hint in (
        ("--leave-out", "rows_left_out", "3,17,40-45", "rows that take no part, counted from 1"),
        ("--examples", "example_texts", "COL|3,17=NAME", "a column in which a few rows name their group, or rows"),
        ("--name", "name", "0=VIP", "a cluster's name; --out then gains cluster_name"),
    ):
        group.add_argument(flag, dest=name, metavar=example, action="append", default=[], help=hint)
    hint = f"two clusters to join; or a category's new name, as in 'status=Alone{flags.ARROW}Single'"
    group.add_argument("--merge", dest="edits", metavar="0,1", action=_Edit, help=hint)
    group.add_argument("--split", dest="edits", metavar="2", action=_Edit, help="a cluster to divide in two")
    parser.set_defaults(edits=[], category_merges=[])


def _add_mai(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("MAI")
    group.add_argument("--tau", type=float, default=Settings.tau)
    group.add_argument("--lam", type=float, default=Settings.lam)
    group.add_argument("--embedding-size", type=int, default=Settings.embedding_size)
    group.add_argument("--recipe", choices=RECIPES, default=Settings.recipe)
    group.add_argument("--metric-size", type=int, default=Settings.metric_size)
    group.add_argument("--steps", type=int)
    group.add_argument("--batch-size", type=int)
    group.add_argument("--learning-rate", type=float)
    group.add_argument("--device", default=Settings.device, help="auto, cpu, cuda or mps")


def parse(arguments: list[str]) -> argparse.Namespace:
    parser = _Parser(
        prog="mai", description="Find groups in mixed tables. With no command, or only a file, open the dashboard."
    )
    parser.add_argument("--version", action="version", version=f"mai {__version__}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    subparsers.add_parser("app", help="open the dashboard; further flags go to Streamlit")
    # Abbreviated flags would become a promise that any new flag could break.
    columns = subparsers.add_parser("columns", help="show how a file is read", allow_abbrev=False)
    cluster = subparsers.add_parser("cluster", help="cluster a file's rows", allow_abbrev=False)
    assign = subparsers.add_parser("assign", help="give new rows the clusters of a saved project", allow_abbrev=False)
    assign.add_argument("project", help="a .mai file")
    for command, run in ((columns, commands.columns), (cluster, commands.cluster), (assign, commands.assign)):
        _add_file(command)
        command.set_defaults(run=run)
        command.add_argument("--as-of", metavar="DATE", help="the last day of a log's period (default: the log's last)")
        command.add_argument("--join", metavar="FILE", help="a table whose columns are added, by --per or --id")
        command.add_argument("--id", metavar="COL", help="the column that says who each row is")
    for command in (columns, cluster):
        _add_log(command)
        _add_roles(command)
    for command in (cluster, assign):
        command.add_argument("--out", metavar="OUT.csv", help="rows and clusters: .csv, .tsv, .xlsx or .parquet")
        command.add_argument("--confidence", action="store_true", help="add confidence and second_cluster to --out")
    assign.add_argument("--moves", metavar="OUT.xlsx", help="a workbook of who stayed, moved, arrived and left")
    columns.add_argument("--json", action="store_true")
    _add_cluster(cluster)
    return parser.parse_args(arguments)
