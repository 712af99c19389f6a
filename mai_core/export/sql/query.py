"""Put the query together: its comments, the checks of the table's cells, and the tree or the scores."""

from collections.abc import Iterable, Iterator

from mai_core.base.errors import InputError, quote
from mai_core.data.dataset import Dataset
from mai_core.explain.kinds.base import Question
from mai_core.explain.rules.scores import Scores
from mai_core.explain.rules.tree import MIN_ROWS_FOR_RULES, Node, Tree
from mai_core.export.sql.amounts import number_literal
from mai_core.export.sql.clock import ClockColumn, is_clock
from mai_core.export.sql.column import QueryColumn
from mai_core.export.sql.dialects import SqlDialect, dialect_named
from mai_core.export.sql.expectations import expected_cleaning
from mai_core.export.sql.folded import FoldedColumn
from mai_core.export.sql.names import RESULT, is_quoted, original_columns, table_reference
from mai_core.pipeline.names import cluster_name
from mai_core.pipeline.segmentation import Segmentation

Columns = dict[str, QueryColumn]  # by name
INDENT = "  "
ABOUT_CHECKS = 'A cell that would be misread stops the query. The error may be an "integer overflow" or a failed cast.'
ABOUT_WORDS = "Each text is first put in lower case, with a space for each character that is no part of a word."


def sql_select(segmentation: Segmentation, rules: Tree | Scores, table: str, dialect: str | None = None) -> str:
    """Write a query that returns every row of `table` with the cluster that the rules give it.

    Without a `dialect`, it runs in SQLite, DuckDB and PostgreSQL.
    """
    dataset = segmentation.dataset
    sql = dialect_named(dialect).for_quoted_table() if is_quoted(table) else dialect_named(dialect)
    origin = table_reference(table, sql)
    if len(dataset) < MIN_ROWS_FOR_RULES:
        raise InputError(
            f"A table of under {MIN_ROWS_FOR_RULES} rows gets no SQL, since its rules could point to individuals. "
            "Save the project, and assign new rows with that."
        )
    columns = {column.name: _query_column(dataset, column.name, sql) for column in rules.columns}
    if isinstance(rules, Tree):
        cluster = _by_tree(rules, columns, segmentation.names)
    elif sql.names_steps:
        cluster = _by_named_scores(rules, columns, segmentation.names)
    else:
        cluster = _by_inline_scores(rules, columns, segmentation.names)
    comments = [f"For {sql.title}.", rules.words, *expected_cleaning(dataset, rules)]
    selected = [
        *map(_comment, comments),
        f"{original_columns(dataset.source, sql)},",
        *cluster,
        f"AS {sql.identifier(sql.column_name(RESULT))}",
    ]
    return "\n".join(["SELECT", *_indented(selected), f"FROM {origin} AS t"]) + "\n"


def _query_column(dataset: Dataset, name: str, dialect: SqlDialect) -> QueryColumn:
    if dataset.reshaping.fold_named(name):
        return FoldedColumn(dataset, name, dialect)
    if is_clock(dataset, name):
        return ClockColumn(dataset, name, dialect)
    return QueryColumn(dataset, name, dialect)


def _by_tree(tree: Tree, columns: Columns, names: dict[int, str]) -> list[str]:
    """Write the lines of the expression that follows the tree."""
    tests = {question: question.sql(columns[question.column.name]) for question in tree.questions}
    case = list(_case(tree.root, tests, names, _checks(columns)))
    steps, origin = _word_steps(columns)
    if not steps:
        return case
    steps[-1] = steps[-1].removesuffix(",")
    return ["(WITH RECURSIVE", *_indented(steps), "SELECT", *_indented(case), f"{origin})"]


def _case(node: Node, tests: dict[Question, str], names: dict[int, str], checks: list[str]) -> Iterator[str]:
    """Yield the lines of the nested CASE expression for a node, starting with any checks."""
    if not node.branch:
        yield _result(node.cluster, names)
        return
    question, yes, no = node.branch
    if checks:  # in the root's own CASE, since SQL Server nests only ten
        yield "CASE"
        yield from checks
    yield _comment(f"{question.text}?")
    yield f"{'WHEN' if checks else 'CASE WHEN'} {tests[question]} THEN"
    yield from _indented(_case(yes, tests, names, []))
    yield "ELSE"
    yield from _indented(_case(no, tests, names, []))
    yield "END"


def _by_named_scores(scores: Scores, columns: Columns, names: dict[int, str]) -> list[str]:
    """Write the lines of a subquery that works out each term once, then each score, and then the highest."""
    terms = [term.sql(columns[term.column.name]) for term in scores.terms]
    term_names = [f"terms.x{number}" for number in range(1, len(terms) + 1)]
    term_lines = []
    for number, (term, expression) in enumerate(zip(scores.terms, terms, strict=True), start=1):
        term_lines += [_comment(term.text), f"{expression} AS x{number}{',' if number < len(terms) else ''}"]
    sums = [f"{total} AS s{at}" for at, total in enumerate(_sums(scores, term_names))]
    word_steps, origin = _word_steps(columns)
    steps = [
        *word_steps,
        "terms AS (SELECT",
        *_indented(term_lines),
        f"{origin}),",
        "scores AS (SELECT",
        *_indented([*(f"{total}," for total in sums[:-1]), sums[-1]]),
        "FROM terms)",
    ]
    case = _checks(columns)
    for at, cluster in enumerate(scores.clusters[:-1]):
        is_highest = " AND ".join(f"scores.s{at} >= scores.s{later}" for later in range(at + 1, len(sums)))
        case.append(f"WHEN {is_highest} THEN {_result(cluster, names)}")
    case.append(f"ELSE {_result(scores.clusters[-1], names)}")
    opening = "(WITH RECURSIVE" if word_steps else "(WITH"
    return [opening, *_indented(steps), "SELECT CASE", *_indented(case), "END FROM scores)"]


def _by_inline_scores(scores: Scores, columns: Columns, names: dict[int, str]) -> list[str]:
    """Write the lines of the same choice for a database in which a subquery's steps cannot read the row."""
    sums = _sums(scores, [term.sql(columns[term.column.name]) for term in scores.terms])
    case = ["CASE GREATEST(", *_indented([*(f"{total}," for total in sums[:-1]), f"{sums[-1]})"])]
    for total, cluster in zip(sums[:-1], scores.clusters, strict=False):
        case += [f"WHEN {total}", f"{INDENT}THEN {_result(cluster, names)}"]
    case += [f"ELSE {_result(scores.clusters[-1], names)}", "END"]
    checks = _checks(columns)
    return ["CASE", *checks, "ELSE", *_indented(case), "END"] if checks else case


def _sums(scores: Scores, terms: list[str]) -> list[str]:
    """Write each cluster's score."""
    sums = []
    for base, weights in zip(scores.bases, scores.weights, strict=True):
        products = [
            f"{'-' if weight < 0 else '+'} {number_literal(abs(weight))} * {term}"
            for weight, term in zip(weights, terms, strict=True)
            if weight
        ]
        sums.append(" ".join([number_literal(base), *products]))
    return sums


def _checks(columns: Columns) -> list[str]:
    """Write the lines that stop the query at a cell which would be misread. Call it after the tests, which add them."""
    lines = []
    for column in columns.values():
        for member in column.members:
            for test, message in member.faults.items():
                lines.append(f"WHEN {test}")
                lines.append(f"{INDENT}THEN {member.dialect.stop(message, member.text)}")
    return [_comment(ABOUT_CHECKS), *lines] if lines else []


def _word_steps(columns: Columns) -> tuple[list[str], str]:
    """Write the steps of a WITH clause that make the words of the row's texts, and the FROM that reads them."""
    steps = {column.mention_tests.table: own for column in columns.values() if (own := column.mention_tests.steps())}
    if not steps:
        return [], ""
    return [_comment(ABOUT_WORDS), *(f"{step}," for own in steps.values() for step in own)], f"FROM {', '.join(steps)}"


def _result(cluster: int, names: dict[int, str]) -> str:
    return f"{cluster}  {_comment(quote(cluster_name(cluster, names)))}"


def _indented(lines: Iterable[str]) -> list[str]:
    return [INDENT + line for line in lines]


def _comment(text: str) -> str:
    """Write a comment of one line with no semicolon, at which some clients would split the query."""
    return "-- " + " ".join(text.replace(";", ",").split())
