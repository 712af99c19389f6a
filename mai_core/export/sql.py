"""The decision tree as one SELECT in standard SQL."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from mai_core.base.errors import InputError, quote, quote_list
from mai_core.data.dataset import Dataset
from mai_core.data.schema import to_dates, to_numbers
from mai_core.explain.columns import Amounts, Kinds, columns_of
from mai_core.explain.questionnaire import Question
from mai_core.explain.tree import Node, Tree
from mai_core.pipeline.names import cluster_name
from mai_core.pipeline.segmentation import Segmentation
from mai_core.reading.columns import as_text
from mai_core.reading.table import ColumnFormat

AS_DIGIT = {"true": "1", "false": "0"}  # as SQLite stores them


def sql_select(found: Segmentation, tree: Tree, table: str) -> str:
    dataset = found.dataset
    assert dataset
    if not table.strip():
        raise InputError("The SQL table's name is empty. Give the name that the table has in your database.")
    comments = ["-- " + line.replace(";", ",") for line in [tree.words, *expected_cleaning(dataset, tree)]]
    names = list(dataset.source.cells)
    columns = "t.*"
    if any(name.lower() == "cluster" for name in names):
        columns = ", ".join(
            f"t.{_name(name)}" + ' AS "cluster (original)"' * (name.lower() == "cluster") for name in names
        )
    tests = {question: _test(dataset, question) for question in tree.questions}
    case = "\n".join(_case(tree.root, tests, found.names, "  "))
    return "\n".join(
        [
            "SELECT",
            *(f"  {line}" for line in comments),
            f"  {columns},",
            case,
            f'  AS "cluster"\nFROM {_name(table)} AS t\n',
        ]
    )


def expected_cleaning(dataset: Dataset, tree: Tree) -> list[str]:
    by_demand = defaultdict(list)
    for column in tree.columns:
        by_demand[_demand(column, dataset.source.formats[column.name])].append(column.name)
    return [
        "NULL, and a category that is not listed, answer no to every question.",
        *(f"{quote_list(names)} must be {demand}." for demand, names in by_demand.items()),
        *["Rows that the filter left out get a cluster too."] * bool(dataset.row_filter),
    ]


def _demand(column: Amounts | Kinds, written: ColumnFormat) -> str:
    if written.source:
        return f"added, with yes where {quote(written.source)} lists that option"
    if written.kind == "date":
        return "stored as dates or as text such as 2024-12-31, with NULL for a gap"
    if isinstance(column, Amounts) or written.kind in ("number", "duration"):
        return f"stored as numbers{written.unit and f' of {quote(written.unit)}'}, with NULL for a gap"
    return "spelled as in the table that was clustered"


def _case(node: Node, tests: dict[Question, str], names: dict[int, str], indent: str) -> Iterator[str]:
    if not node.branch:
        yield f"{indent}{node.cluster}  -- {quote(cluster_name(node.cluster, names)).replace(';', ',')}"
        return
    question, yes, no = node.branch
    yield f"{indent}CASE WHEN {tests[question]} THEN"
    yield from _case(yes, tests, names, indent + "  ")
    yield f"{indent}ELSE"
    yield from _case(no, tests, names, indent + "  ")
    yield f"{indent}END"


def _test(dataset: Dataset, question: Question) -> str:
    # With the table's alias, since SQLite would take a quoted name that it does not know for a string.
    column, name = question.column, f"t.{_name(question.column.name)}"
    if isinstance(column, Kinds):
        return f"{name} IN ({', '.join(_spellings(dataset, column, question.levels))})"
    literal = _date if column.is_date else _number
    if math.isinf(question.cut):
        test = f"{name} IS NOT NULL"
    else:
        test = f"{name} {'<' if question.is_below else '>='} {literal(question.cut)}"
    return test + (
        f" AND {name} NOT IN ({', '.join(map(literal, codes))})" if (codes := _gap_codes(dataset, column)) else ""
    )


def _gap_codes(dataset: Dataset, column: Amounts) -> list[float]:
    """The numbers that the user or the file declared to mean no answer."""
    name, as_read = column.name, dataset.source.frame[column.name]
    declared = pd.to_numeric(pd.Series(dataset.source.formats[name].gap_codes), errors="coerce").dropna()
    return np.unique([*to_numbers(as_read[as_read.notna() & dataset.repaired[name].isna()]), *declared]).tolist()


def _spellings(dataset: Dataset, column: Kinds, levels: tuple[int, ...]) -> list[str]:
    """Every way in which the table writes these levels, before its spellings were tidied or merged."""
    (whole,) = columns_of(dataset, [column.name], np.arange(len(dataset)))
    assert isinstance(whole, Kinds)
    wanted = [column.levels[at] for at in levels]
    rows = dataset.kept[np.isin(whole.codes, [at for at, level in enumerate(whole.levels) if level in wanted])]
    as_read, cells = dataset.source.frame[column.name], dataset.source.cells
    if as_read.dtype.kind in "fM":
        values = np.unique(to_numbers(as_read.iloc[rows]))
        return list(map(_date if as_read.dtype.kind == "M" else _number, values))
    texts = set(as_text(cells.get(column.name, as_read).iloc[rows].drop_duplicates()))
    texts |= {AS_DIGIT[text.lower()] for text in texts if text.lower() in AS_DIGIT}
    return [_text(text) for text in sorted(texts or wanted)]


def _name(name: str) -> str:
    return '"' + name.replace("\0", "").replace('"', '""') + '"'


def _text(text: str) -> str:
    return "'" + text.replace("\0", "").replace("'", "''") + "'"


def _number(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


def _date(days: float) -> str:
    return _text(str(to_dates(days)).replace("T", " ").removesuffix(" 00:00:00"))
