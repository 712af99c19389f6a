"""The names that a table and its columns have in the user's database."""

import re

from mai_core.base.errors import InputError, quote
from mai_core.export.sql.dialects import PORTABLE, SqlDialect
from mai_core.reading.table import Table

RESULT = "cluster"  # the column that the query adds
# One part of a name such as public.people: in any database's quotes, or bare. A bare one never starts with a digit.
PART = r'"(?:[^"]|"")+"|`(?:[^`]|``)+`|\[(?:[^\]]|\]\])+\]|[^\W\d][^."`\[]*'
CLOSING_QUOTES = {'"': '"', "`": "`", "[": "]"}


def as_one_name(name: str) -> str:
    """Mark a name, such as a file's, as that of a table with no schema, whatever dots it holds."""
    return name if re.fullmatch(r"\w+", name) else PORTABLE.identifier(name)


def is_quoted(table: str) -> bool:
    """Tell whether the last part of a table's name is in quotes."""
    return table.endswith(tuple(CLOSING_QUOTES.values()))


def table_reference(table: str, dialect: SqlDialect) -> str:
    """Quote a table's name, and each schema or database that stands before it.

    >>> [table_reference(name, PORTABLE) for name in ("public.people", '"a.b"', "sales.2024")]
    ['"public"."people"', '"a.b"', '"sales.2024"']
    """
    if not table.strip():
        raise InputError("The SQL table's name is empty. Give the name that the table has in your database.")
    if not re.fullmatch(rf"(?:{PART})(?:\.(?:{PART}))*", table):
        return dialect.identifier(table)
    return ".".join(dialect.identifier(_stored_part(part, dialect)) for part in re.findall(PART, table))


def _stored_part(part: str, dialect: SqlDialect) -> str:
    closing = CLOSING_QUOTES.get(part[0])
    return part[1:-1].replace(closing * 2, closing) if closing else dialect.table_name(part)


def stored_name(source: Table, name: str, dialect: SqlDialect) -> str:
    """Return a column's name in the database, which was given the file's header before that was tidied."""
    return dialect.column_name(source.formats[name].header or name)


def column_reference(source: Table, name: str, dialect: SqlDialect) -> str:
    """Refer to a column, unless the database would take its name for another's."""
    stored = stored_name(source, name, dialect)
    namesakes = [other for other in source.cells if stored_name(source, other, dialect).lower() == stored.lower()]
    if dialect.ignores_case_in_names and namesakes and namesakes[0] != name:
        raise InputError(
            f"The columns {quote(namesakes[0])} and {quote(name)} differ only in case or in marks, so {dialect.title} "
            "may take one for the other. Rename one in the file, or choose the postgres dialect."
        )
    # With the table's alias, since SQLite would take a quoted name that it does not know for a string.
    return f"t.{dialect.identifier(stored)}"


def original_columns(source: Table, dialect: SqlDialect) -> str:
    """Select all of the table's columns, and give one that is already called cluster a name that is free."""
    names = [stored_name(source, name, dialect) for name in source.cells]
    taken = {name.lower() for name in names}
    if RESULT not in taken:
        return "t.*"
    selected = []
    for name in names:
        column = f"t.{dialect.identifier(name)}"
        if name.lower() == RESULT:
            alias = RESULT
            while alias in taken:
                alias += dialect.renamed_suffix
            taken.add(alias)
            column += f" AS {dialect.identifier(alias)}"
        selected.append(column)
    return ", ".join(selected)
