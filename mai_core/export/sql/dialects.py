"""How each database spells the few expressions that a query is made of.

A parameter called `text` is an SQL expression that gives a cell as text. A user's own words are called `words`.
"""

import copy
import re
import unicodedata
from functools import cache
from typing import Self

from mai_core.base.checks import check_choice

LARGEST_INTEGER = 2**63 - 1
NUMBER_PATTERN = "^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$"
# SQLite has no type for dates, and casts one to the number that it starts with.
IS_SQLITE = "CAST(CAST('2000-01-01' AS DATE) AS TEXT) = '2000'"
PLAIN_SNOWFLAKE_NAME = "[A-Za-z_][A-Za-z0-9_$]*"
# Beside spaces, a flexible column name may have these marks, and characters of these Unicode categories.
BIGQUERY_MARKS = "&%=+:'<>#|"
BIGQUERY_CATEGORIES = ("L", "N", "M", "Pc", "Pd")


class SqlDialect:
    """The SQL that SQLite, DuckDB and PostgreSQL have in common."""

    title = "SQLite, DuckDB or PostgreSQL"
    ignores_case_in_names = True
    names_steps = True  # whether a WITH clause within an expression can read the row
    renamed_suffix = " (original)"  # for a column that has the result's name already

    def for_quoted_table(self) -> Self:
        """Return the dialect for a table whose name the user put in quotes."""
        return self

    def column_name(self, header: str) -> str:
        """Return what the database calls a column that was loaded under this header."""
        return header

    def table_name(self, bare: str) -> str:
        """Return what the database calls a table or a schema whose name was typed without quotes."""
        return bare

    def write(self, template: str, **parts: str) -> str:
        """Fill in a template of standard SQL. The parts are in this dialect already."""
        return template.format(**parts)

    def identifier(self, name: str) -> str:
        """Quote the name of a table or a column."""
        return '"' + name.replace("\0", "").replace('"', '""') + '"'

    def string(self, words: str) -> str:
        """Write words as a literal."""
        return "'" + words.replace("\0", "").replace("'", "''") + "'"

    def as_text(self, reference: str) -> str:
        """Give a cell of any type as trimmed text, which equals only the very same characters."""
        # Unless they are told what to trim, DuckDB and BigQuery take no-break spaces too.
        return self.write("TRIM(CAST({reference} AS TEXT), ' ')", reference=reference)

    def floor(self, number: str) -> str:
        """Round a number down. SQLite may be built without FLOOR."""
        return f"(ROUND({number}) - CASE WHEN ROUND({number}) > {number} THEN 1 ELSE 0 END)"

    def as_number(self, reference: str) -> str:
        """Give a cell as a number, whether it is stored as one or as text."""
        return self.write("CAST({reference} AS DOUBLE PRECISION)", reference=reference)

    def is_number(self, text: str) -> str:
        """Test for text that is a plain number, such as 12, -0.5 or 1e6."""
        return (
            f"(LTRIM({text}, '0123456789+-.eE') = '' AND SUBSTR(LTRIM({text}, '+-.'), 1, 1) NOT IN ('', 'e', 'E') "
            f"AND {text} NOT LIKE '%.%.%' AND REPLACE(LOWER({text}), 'e-', 'e') NOT LIKE '_%-%')"
        )

    def has_only(self, text: str, characters: str) -> str:
        """Test whether the text is made of these characters, none of which is special in a regular expression's set."""
        return f"LTRIM({text}, {self.string(characters)}) = ''"

    def contains(self, text: str, words: str) -> str:
        """Test whether the words occur in the text."""
        escaped = re.sub("[!%_]", r"!\g<0>", words)
        return f"{text} LIKE {self.string(f'%{escaped}%')} ESCAPE '!'"

    def has_pattern(self, text: str, patterns: list[str]) -> str:
        """Test for any of some patterns of characters and [sets]. Only dialects that name no steps need it."""
        return f"REGEXP_INSTR({text}, {self.string('|'.join(patterns))}) > 0"

    def compare_moment(self, text: str, comparison: str, day: str) -> str:
        """Compare a time that ends in an offset, such as +02:00, with the start of a day in UTC."""
        in_sqlite = _compare_utc_day(text, comparison, day)
        elsewhere = self._compare_as_timestamp(text, comparison, day)
        return f"CASE WHEN {IS_SQLITE} THEN {in_sqlite} ELSE {elsewhere} END"

    def is_no_moment(self, text: str) -> str | None:
        """Test for text that `compare_moment` would misread in silence. None means that there is no such text."""
        return f"DATE({text}) IS NULL"

    def hides_offset(self, text: str) -> str | None:
        """Test for a time that may be shown in the session's zone without saying so. None means that none is."""
        return None

    def stop(self, message: str, text: str) -> str:
        """Write an expression that fails when a row reaches it. It uses the cell, so that it is not run sooner."""
        # DuckDB and PostgreSQL refuse the cast and show the message. SQLite casts it to 0, and then overflows.
        refused = f"CAST({self.string(message)} || {text} AS BIGINT)"
        return f"CAST(ABS({refused} - {LARGEST_INTEGER} - 1) AS INTEGER)"

    def _compare_as_timestamp(self, text: str, comparison: str, day: str) -> str:
        cast = "CAST({text} AS TIMESTAMPTZ)"
        midnight = f"'{day} 00:00:00+00:00'"
        return f"{self.write(cast, text=text)} {comparison} {self.write(cast, text=midnight)}"


class Translated(SqlDialect):
    """One database's own SQL, as sqlglot spells it."""

    def __init__(self, name: str, title: str, ignores_case_in_names: bool = True) -> None:
        self.name = name
        self.title = title
        self.ignores_case_in_names = ignores_case_in_names
        self.names_steps = name in ("sqlite", "duckdb", "postgres")

    def write(self, template: str, **parts: str) -> str:
        return _translated(template, self.name).format(**parts)

    def identifier(self, name: str) -> str:
        from sqlglot import exp  # slow to import

        return exp.to_identifier(name.replace("\0", ""), quoted=True).sql(self.name)

    def string(self, words: str) -> str:
        from sqlglot import exp

        return exp.Literal.string(words.replace("\0", "")).sql(self.name)

    def floor(self, number: str) -> str:
        return f"FLOOR({number})"

    def is_number(self, text: str) -> str:
        return self._matches(text, NUMBER_PATTERN)

    def has_only(self, text: str, characters: str) -> str:
        return self._matches(text, f"^[{characters}]*$")

    def _matches(self, text: str, pattern: str) -> str:
        return self.write("({text} ~ {pattern})", text=text, pattern=self.string(pattern))

    def contains(self, text: str, words: str) -> str:
        return self.write("POSITION({words} IN {text}) > 0", words=self.string(words), text=text)

    def compare_moment(self, text: str, comparison: str, day: str) -> str:
        return self._compare_as_timestamp(text, comparison, day)

    def is_no_moment(self, text: str) -> str | None:
        return None

    def stop(self, message: str, text: str) -> str:
        return self.write("CAST({message} || {text} AS INTEGER)", message=self.string(message), text=text)


class Sqlite(Translated):
    """SQLite, which casts anything to a number, and has dates only as text."""

    floor = SqlDialect.floor
    has_only = SqlDialect.has_only

    def is_number(self, text: str) -> str:
        # Beside a number, text is converted only if all of it is a number.
        return f"(CAST({text} AS REAL) = {text})"

    def compare_moment(self, text: str, comparison: str, day: str) -> str:
        return _compare_utc_day(text, comparison, day)

    def is_no_moment(self, text: str) -> str:
        return f"DATE({text}) IS NULL"

    def stop(self, message: str, text: str) -> str:
        # The message is no JSON path, and the error quotes it.
        return f"JSON_EXTRACT('{{}}', {self.string(message)} || {text})"


class MySql(Translated):
    """MySQL and MariaDB, which cast anything to a number, and by default ignore case and accents."""

    def string(self, words: str) -> str:
        literal = super().string(words)
        if "\\" in literal:  # whose meaning depends on the server's sql_mode
            return f"_utf8mb4 X'{words.encode().hex()}'"
        # The prefix overrules the connection's character set.
        return literal if words.isascii() else f"_utf8mb4{literal}"

    def as_text(self, reference: str) -> str:
        return f"TRIM(CONVERT({reference} USING utf8mb4) COLLATE utf8mb4_bin)"

    def _matches(self, text: str, pattern: str) -> str:
        return f"({text} REGEXP {self.string(pattern)})"

    def compare_moment(self, text: str, comparison: str, day: str) -> str:
        return f"{self._in_utc(text)} {comparison} '{day} 00:00:00'"

    def is_no_moment(self, text: str) -> str:
        return f"{self._in_utc(text)} IS NULL"

    def hides_offset(self, text: str) -> str:
        # A TIMESTAMP is shown in the session's zone and a DATETIME as it was stored, and the two look alike.
        clock = f"CAST(LEFT({text}, 19) AS DATETIME)"
        return f"{text} REGEXP ' [0-9:.]+$' AND CONVERT_TZ({clock}, @@session.time_zone, '+00:00') <> {clock}"

    def stop(self, message: str, text: str) -> str:
        # This overflows, and the error quotes the expression with its message.
        return f"ABS(-{LARGEST_INTEGER} - SIGN(LENGTH(CONCAT({self.string(message)}, {text}))))"

    def _in_utc(self, text: str) -> str:
        return f"CONVERT_TZ(LEFT({text}, LEAST(19, CHAR_LENGTH({text}) - 6)), RIGHT({text}, 6), '+00:00')"


class TSql(Translated):
    """SQL Server, which by default ignores case, and keeps only one code page's letters in a literal."""

    def string(self, words: str) -> str:
        return "N" + super().string(words)

    def as_text(self, reference: str) -> str:
        # Style 126 writes dates with the year first.
        return f"TRIM(CONVERT(NVARCHAR(MAX), {reference}, 126) COLLATE Latin1_General_BIN2)"

    def is_number(self, text: str) -> str:
        return f"({text} <> '' AND TRY_CAST({text} AS FLOAT) IS NOT NULL)"

    def has_only(self, text: str, characters: str) -> str:
        return f"{text} NOT LIKE {self.string(f'%[^{characters}]%')}"

    def has_pattern(self, text: str, patterns: list[str]) -> str:
        tests = (f"{text} LIKE {self.string(f'%{pattern}%')}" for pattern in patterns)
        return f"({' OR '.join(tests)})"


class BigQuery(Translated):
    """BigQuery, whose column names cannot hold brackets, points and some other marks."""

    renamed_suffix = "_original"

    def column_name(self, header: str) -> str:
        """Put an underscore for each such mark, as a load with a column name character map does."""
        return "".join(mark if _is_allowed_in_bigquery(mark) else "_" for mark in header)


class Snowflake(Translated):
    """Snowflake, which stores a name in capitals unless it was created in quotes."""

    keeps_case = False

    def for_quoted_table(self) -> Self:
        """Whatever created the table in quotes did the same with its columns."""
        quoted = copy.copy(self)
        quoted.keeps_case = True
        quoted.ignores_case_in_names = False
        return quoted

    def column_name(self, header: str) -> str:
        return header if self.keeps_case else self.table_name(header)

    def table_name(self, bare: str) -> str:
        return bare.upper() if re.fullmatch(PLAIN_SNOWFLAKE_NAME, bare) else bare


PORTABLE = SqlDialect()
DIALECTS: dict[str, SqlDialect] = {
    dialect.name: dialect
    for dialect in (
        Sqlite("sqlite", "SQLite"),
        Translated("duckdb", "DuckDB"),
        Translated("postgres", "PostgreSQL", ignores_case_in_names=False),
        MySql("mysql", "MySQL or MariaDB"),
        BigQuery("bigquery", "BigQuery"),
        Snowflake("snowflake", "Snowflake"),
        TSql("tsql", "SQL Server"),
    )
}


def dialect_named(name: str | None) -> SqlDialect:
    """Return one of `DIALECTS`, or for None the SQL that the first three have in common."""
    if name is None:
        return PORTABLE
    check_choice("The SQL dialect", name, list(DIALECTS))
    return DIALECTS[name]


def _is_allowed_in_bigquery(character: str) -> bool:
    is_listed = character.isspace() or character in BIGQUERY_MARKS
    return is_listed or unicodedata.category(character).startswith(BIGQUERY_CATEGORIES)


def _compare_utc_day(text: str, comparison: str, day: str) -> str:
    """Compare by SQLite's DATE, which moves a time to UTC."""
    return f"DATE({text}) {comparison} '{day}'"


@cache
def _translated(template: str, dialect: str) -> str:
    """Translate a template from PostgreSQL's SQL. Its {fields} pass through as the names of columns."""
    import sqlglot

    with_columns = re.sub(r"\{(\w+)\}", r"field_\1", template)
    translated = sqlglot.transpile(with_columns, read="postgres", write=dialect)[0]
    return re.sub(r"field_(\w+)", r"{\1}", translated)
