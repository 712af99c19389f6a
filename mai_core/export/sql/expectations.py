"""What the query expects of the user's table, in sentences for its comments and for the workbook."""

from collections import defaultdict
from collections.abc import Collection

from mai_core.base.errors import count, quote, quote_list
from mai_core.data.dataset import Dataset
from mai_core.data.logs.rules import rules_in_words
from mai_core.data.logs.steps import Steps, steps_of
from mai_core.data.logs.summaries import definition
from mai_core.explain.kinds.base import Column
from mai_core.explain.kinds.text import TextColumn
from mai_core.explain.rules.scores import Scores
from mai_core.explain.rules.tree import Tree
from mai_core.export.sql import clock
from mai_core.export.sql.dates import UTC_OFFSET, clock_offsets, has_compact_dates
from mai_core.reading.table import Table
from mai_core.reading.values.ticks import LIST


def expected_cleaning(dataset: Dataset, tree: Tree | Scores) -> list[str]:
    """Say how a database must hold the tree's columns for the query to give the same clusters."""
    source = dataset.source
    by_demand: dict[str, dict[str, None]] = defaultdict(dict)  # the options of joined answers share one name
    stored = {name: column for column in tree.columns for name in dataset.reshaping.file_columns([column.name])}
    for name, column in stored.items():
        demand = clock.DEMAND if clock.is_clock(dataset, column.name) else _demand(name, column, source)
        by_demand[demand][source.formats[name].source or name] = None
    sentences = _expected_steps(steps_of(source), stored)
    sentences.append("NULL, and a category that is not listed, meet no condition.")
    if any(source.formats[name].kind == "tick" for name in stored):
        sentences.append("In a tick box or a list of answers, NULL and a blank are the answer “no”.")
    sentences += [f"{quote_list(names)} must be {demand}." for demand, names in by_demand.items()]
    if dataset.row_filter:
        sentences.append("Rows that the filter left out get a cluster too.")
    return sentences


def _expected_steps(steps: Steps, asked_about: Collection[str]) -> list[str]:
    """Say what the table must be if it was rolled up or joined, and define each derived column that is asked about."""
    sentences = []
    if rolling := steps.rolling:
        sentences.append(
            f"The table must have one row for each {quote(rolling.asked.per)}, and not the log's lines. "
            "These columns come from each ID's rows of the log."
        )
        sentences += rules_in_words(rolling.asked)
        sentences += [
            f"{quote(derived.name)} is {definition(derived, rolling)}."
            for derived in rolling.columns
            if derived.name in asked_about
        ]
        if rolling.period:
            sentences.append(
                f"The log ran for {count(rolling.period.days, 'day')}, to the as-of date {rolling.period.last}. "
                "Use a period as long, or totals and counts will not compare."
            )
    if steps.joining and (joined := [name for name in steps.joining.names.values() if name in asked_about]):
        sentences.append(f"Join {quote_list(joined)} from {quote(steps.joining.file)}, by {quote(steps.joining.key)}.")
    return sentences


def _demand(name: str, column: Column, source: Table) -> str:
    written = source.formats[name]
    if isinstance(column, TextColumn):
        return "stored as text, as the file wrote it"
    if written.joiner == LIST:
        return "stored as lists, or as text such as ['a', 'b']"
    if written.source:
        return f"stored as lists of answers joined by {_joiner_name(written.joiner)}"
    if written.value_labels:
        return "stored as the file's codes"
    if written.kind == "date" and (offsets := clock_offsets(source.cells[name], written)):
        if offsets != {UTC_OFFSET}:
            return "stored in local time, as times or as text such as 2024-12-31 23:59:00+02:00"
        return "stored with time zones or in UTC, as times or as text such as 2024-12-31 23:59:00+02:00"
    if written.kind == "date" and has_compact_dates(source.cells[name]):
        return "stored as dates, or as 20241231 or 2024-12-31"
    if written.kind == "date":
        return "stored as dates or as text such as 2024-12-31"
    if column.needs_numbers_in_sql or written.kind in ("number", "duration"):
        of_unit = f" of {quote(written.unit)}" if written.unit else ""
        return f"stored as numbers{of_unit}, or as text such as 1234.5"
    return "spelled as in the table that was clustered"


def _joiner_name(joiner: str) -> str:
    """Name a joiner. A comment cannot show a semicolon."""
    return "semicolons" if joiner == ";" else quote(joiner)
