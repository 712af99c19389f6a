"""A query gives every row the tree's cluster, however the table was loaded, or stops with an error."""

import io
from contextlib import contextmanager
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import sqlglot

import mai_core
from mai_core import InputError, read_table
from mai_core.cli import main
from mai_core.data.choices import Choices, chosen_dataset
from mai_core.explain.rules.tree import grow_trees
from mai_core.export.sql import DIALECTS, sql_select
from mai_core.pipeline.pipeline import Pipeline
from mai_core.result.stages import segment

ROWS = 240
ODD = 'it\'s "odd"; -- <b>'


class Case:
    """A table, and a deep tree for clusters that are chosen so that it asks about the columns under test."""

    def __init__(self, source, labels, roles=None, gap_codes=None, **choices):
        if isinstance(source, pd.DataFrame):
            source = source.to_csv(index=False).encode()
        self.source = source
        choices = Choices({"ignore": ["id"]} | (roles or {}), gap_codes=gap_codes or {}, **choices)
        dataset = chosen_dataset("t.csv", read_table(source), choices)
        segmentation = segment(dataset, Pipeline("plain").with_k(2))
        partition = replace(segmentation.partition, labels=np.asarray(labels).astype(int))
        self.segmentation = replace(segmentation, partition=partition, names={0: "=cmd()\n<i>first</i>; --"})
        self.tree = grow_trees(self.segmentation)[8]
        assert self.tree.questions
        self.expected = self.tree.root.predict(np.arange(len(dataset))).tolist()

    @property
    def as_text(self):
        """The cells as sqlite3's `.import --csv` stores them, with empty text for a blank."""
        return pd.read_csv(io.BytesIO(self.source), dtype=str, keep_default_na=False)

    @property
    def with_nulls(self):
        return self.as_text.replace("", None)

    def queries(self, database, table="people"):
        return [sql_select(self.segmentation, self.tree, table, dialect) for dialect in database.dialects]

    def agrees(self, database, frame, types=None):
        database.load(frame, types)
        for query in self.queries(database):
            assert database.clusters(query) == self.expected, query

    def stops(self, database, frame, types=None):
        database.load(frame, types)
        for query in self.queries(database):
            with pytest.raises(database.error, match=r"must be|overflow|onver|invalid input"):
                database.clusters(query)


def table_of(**columns):
    return pd.DataFrame({"id": range(ROWS), **columns})


def drawn(values, seed=0):
    return np.random.default_rng(seed).choice(np.array(values, dtype=object), ROWS)


@cache
def alternating(*values, role="categorical", gap_codes=()):
    """A column `k` in which every second value belongs to the other cluster."""
    cells = drawn(values)
    labels = [values.index(cell) % 2 for cell in cells]
    return Case(table_of(k=cells), labels, {role: ["k"]}, {"k": list(gap_codes)})


@contextmanager
def time_zone(database, hours):
    """Put the session that many hours ahead of UTC."""
    settings = {
        "duckdb": "SET TimeZone = 'Etc/GMT-{}'",
        "postgres": "SET TIME ZONE {}",
        "mysql": "SET time_zone = '+{}:00'",
        "sqlite": "SELECT {}",
    }
    database.run(settings[database.name].format(hours))
    try:
        yield
    finally:
        database.run(settings[database.name].format(0))


@cache
def awkward(seed):
    rng = np.random.default_rng(seed)
    towns = ["O'Fallon", "o'fallon ", "=1+1", "<i>York</i>", "a;--b", "Hull", "HULL"]
    frame = pd.DataFrame(
        {
            ODD: rng.choice(towns, ROWS),
            "income": np.where(rng.random(ROWS) < 0.1, -99, rng.lognormal(10, 1, ROWS).round(2)),
            "tiny": rng.normal(size=ROWS) * 1e-7,
            "stars": rng.integers(1, 6, ROWS),
            "joined": (pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(10**8, size=ROWS), "s")).astype(str),
            "member": rng.random(ROWS) < 0.4,
        }
    ).astype({"member": "boolean"})
    frame = frame.mask(rng.random(frame.shape) < 0.1).assign(id=range(ROWS), cluster="old")
    return frame, Case(frame, rng.integers(4, size=ROWS), {"continuous": ["joined"]}, {"income": [-99]})


@pytest.mark.parametrize("seed", range(3))
def test_an_awkward_table_agrees_on_every_row_typed_or_as_text(database, seed):
    frame, case = awkward(seed)
    assert len(case.tree.columns) >= 4
    types = {"income": "DOUBLE", "tiny": "DOUBLE", "stars": "REAL", "joined": "TIMESTAMP", "member": "BOOLEAN"}
    case.agrees(database, frame, types)
    case.agrees(database, case.as_text)
    case.agrees(database, case.with_nulls)


@cache
def ticks():
    news = drawn(["x", "x", ""], 1)
    offers = drawn(["x", "x", "x", "", "N/A"], 2)
    return Case(table_of(news=news, offers=offers), 2 * (news == "x") + (offers == "x"))


def test_a_blank_tick_box_is_no(database):
    case = ticks()
    assert any(question.text.endswith("“no”") for question in case.tree.questions)
    case.agrees(database, case.as_text)
    case.agrees(database, case.with_nulls)
    as_booleans = case.as_text.assign(news=case.as_text["news"] == "x")
    case.agrees(database, as_booleans, {"news": "BOOLEAN"})


@cache
def joined(joiner):
    options = ["Web", "Web shop", "100%_off", f"Other (a{joiner.strip()}Web{joiner.strip()}b)"]
    rng = np.random.default_rng(0)
    lists = [rng.permutation(options)[: rng.integers(5)].tolist() for _ in range(ROWS)]
    labels = [sum(2**at for at, option in enumerate(options) if option in ticked) for ticked in lists]
    return Case(table_of(k=[joiner.join(ticked) for ticked in lists]), labels)


@pytest.mark.parametrize("joiner", [";", ", "])
def test_joined_answers_are_read_from_their_own_column(database, joiner):
    case = joined(joiner)
    assert len(case.tree.columns) == 4
    case.agrees(database, case.as_text)
    case.agrees(database, case.with_nulls)


def test_lists_are_read_as_python_json_and_databases_write_them(database):
    lists = drawn(["['bus']", "['bus', 'tram']", "['tram', 'car']", "[]", ""])
    case = Case(table_of(k=lists), ["tram" in cell for cell in lists])
    case.agrees(database, case.as_text)
    case.agrees(database, case.with_nulls)
    for other in ("{bus,tram}", '["Tram", "ferry"]', "[bus, tram]", "['tram' 'bus']"):
        case.agrees(database, case.as_text.replace("['bus', 'tram']", other))
    case.agrees(database, case.as_text.replace("['bus']", "['tramp', 'no tram']"))


def test_a_query_on_dates_of_eight_digits_is_written_in_every_dialect():
    case = alternating("20221105", "20230214", "20230630", role="continuous")
    for dialect in DIALECTS:
        assert sqlglot.parse_one(sql_select(case.segmentation, case.tree, "people", dialect), read=dialect).selects


def test_dates_of_eight_digits_may_be_text_numbers_or_dates(database):
    days = pd.date_range("2022-11-05", periods=8, freq="23D")
    case = alternating(*days.strftime("%Y%m%d"), "", role="continuous")
    case.agrees(database, case.as_text)
    for kind in ("INTEGER", "DOUBLE"):
        case.agrees(database, case.with_nulls.astype({"k": "Int64"}), {"k": kind})
    dates = pd.to_datetime(case.with_nulls["k"])
    case.agrees(database, table_of(k=dates.dt.strftime("%Y-%m-%d")), {"k": "DATE"})
    case.stops(database, table_of(k=dates.dt.strftime("%d/%m/%y")))


@pytest.mark.parametrize(
    "cells", [("2021Q1", "2021Q3", "2022Q2"), ("3 août 2021", "4. März 2022", "1 mai 2023"), ("9:05 AM", "2:56 PM")]
)
def test_quarters_named_months_and_clock_times_stop_the_query(database, cells):
    case = alternating(*cells, role="continuous")
    case.stops(database, case.as_text)


@pytest.mark.parametrize(
    "days",
    [
        ("9/4/2012", "9/14/2012", "10/4/2012", "12/25/2012 8:30", "1/2/2013"),
        ("9/4/2012", "14/4/2012", "4/10/2012", "25/12/2012", "1/2/2013"),
        ("9.4.98", "14.4.99", "4.10.01", "25.12.02, 10:15", "1.2.13"),
        ("9/4/33", "14/4/37", "4/10/41", "25/12/45", "1/2/49", "1/2/52", "1/2/56"),
        ("2012/4/9", "2012/4/14", "2012/10/4", "2012/12/25", "2013/2/1"),
    ],
)
def test_dates_are_read_as_the_file_was(database, days):
    case = alternating(*days, "", role="continuous")
    assert len(case.tree.questions) >= 4
    case.agrees(database, case.as_text)
    case.agrees(
        database, table_of(k=case.segmentation.dataset.source.frame["k"].dt.strftime("%Y-%m-%d")), {"k": "DATE"}
    )


def test_no_break_spaces_stay_part_of_a_word(database):
    case = alternating("North\xa0", "South\xa0", "\xa0East")
    case.agrees(database, case.as_text)


@pytest.mark.parametrize("layout", ["{}", "{}:15", "{:02}:15:30"])
def test_an_hour_past_the_day_gets_its_remainder(database, layout):
    hours = drawn(range(24)).astype(int)
    case = Case(
        table_of(k=list(map(layout.format, hours))), (hours + 2) % 24 // 8, {"cyclic": ["k"]}, parameters={"k": 24}
    )
    assert case.tree.agreement > 0.95
    for turns in (0, 1, 3, -1) if layout == "{}" else (0, 1):
        case.agrees(database, table_of(k=list(map(layout.format, hours + 24 * turns))))


def test_numbers_stored_as_text_compare_as_numbers(database):
    case = alternating("-5", "2", "10", "", "9", "100", "1e3", "?", role="continuous")
    case.agrees(database, case.as_text)


@pytest.mark.parametrize("cells", [("$5", "$20", "$1,300"), ("1,5", "2,25", "10,5"), ("5", "1.200", "1.200.000")])
def test_numbers_that_a_database_would_misread_stop_the_query(database, cells):
    case = alternating(*cells, role="continuous")
    case.stops(database, case.as_text)
    case.agrees(database, table_of(k=case.segmentation.dataset.source.frame["k"]), {"k": "DOUBLE"})


@pytest.mark.parametrize("role", ["continuous", "categorical"])
@pytest.mark.parametrize("kind", ["REAL", "DOUBLE", "DECIMAL(6, 2)"])
def test_cuts_and_gap_codes_that_equal_a_value_hold_in_any_type(database, role, kind):
    case = alternating(0.6, 0.7, 0.8, 0.9, 1.0, 1.1, 99.9, 1.2, role=role, gap_codes=("99.9",))
    case.agrees(database, pd.read_csv(io.BytesIO(case.source)), {"k": kind})


@pytest.mark.parametrize("words", [("True", "False"), ("yes", "no")])
def test_booleans_agree_as_words_and_as_booleans(database, words):
    case = alternating(*words)
    case.agrees(database, case.as_text)
    case.agrees(database, table_of(k=case.as_text["k"] == words[0]), {"k": "BOOLEAN"})


@pytest.mark.parametrize("kind", ["INTEGER", "DOUBLE", "DECIMAL(6, 2)", "DECIMAL(18, 3)"])
def test_padded_codes_and_ticks_agree_as_numbers(database, kind):
    case = alternating("007", "010", "120", "001", "100", "000")
    case.agrees(database, table_of(k=case.as_text["k"].astype(int)), {"k": kind})
    ticks().agrees(database, ticks().as_text.assign(news=(ticks().as_text["news"] == "x").astype(int)), {"news": kind})


def test_accents_backslashes_and_line_breaks_keep_words_apart(database):
    case = alternating("Peña", "Pena", "CORP\\north", "CORP\north", "end\\", "😀", "😁", "100%")
    case.agrees(database, case.as_text)


def test_mariadb_agrees_whatever_a_backslash_means_there(mariadb):
    case = alternating("a\\b", "a\\\\b", "c\\", "c")
    mariadb.load(case.as_text)
    mariadb.run("SET sql_mode = 'NO_BACKSLASH_ESCAPES'")
    try:
        assert mariadb.clusters(*case.queries(mariadb)) == case.expected
    finally:
        mariadb.run("SET sql_mode = DEFAULT")


@cache
def timed(zone):
    moments = pd.Series(pd.Timestamp("2024-03-01", tz="UTC") + pd.to_timedelta(drawn(range(96)), "h"))
    cells = moments.dt.tz_convert(zone).map(pd.Timestamp.isoformat).str.replace("+00:00", "Z")
    days = moments.dt.tz_convert(zone).dt.day
    return moments, Case(table_of(k=cells.mask(cells.index < 9)), days % 2, {"continuous": ["k"]})


def test_local_times_go_by_their_own_clock_and_stop_in_a_session_of_another_zone(database):
    moments, case = timed("+09:00")
    local = table_of(k=moments.dt.tz_convert("+09:00").dt.tz_localize(None).astype(str).mask(moments.index < 9))
    case.agrees(database, case.as_text)
    case.agrees(database, local, {"k": "TIMESTAMP"})
    if database.name in ("duckdb", "postgres"):
        with time_zone(database, 9):
            case.agrees(database, case.with_nulls, {"k": "TIMESTAMPTZ"})
        case.stops(database, case.with_nulls, {"k": "TIMESTAMPTZ"})


def test_times_in_utc_agree_in_a_session_of_another_zone(database):
    moments, case = timed("UTC")
    in_utc = table_of(k=moments.dt.tz_localize(None).astype(str).mask(moments.index < 9))
    if database.name == "mysql":
        case.agrees(database, in_utc, {"k": "TIMESTAMPTZ"})
    with time_zone(database, 9):
        case.agrees(database, case.as_text)
        if database.name == "mysql":
            case.stops(database, in_utc, {"k": "TIMESTAMPTZ"})
        else:
            case.agrees(database, case.with_nulls, {"k": "TIMESTAMPTZ"})
            case.agrees(database, in_utc, {"k": "TIMESTAMP"})


@pytest.mark.parametrize("role", ["continuous", "categorical"])
def test_dates_agree_as_dates_and_as_text_with_the_day_first(database, role):
    days = ("25/01/2024", "03/02/2024", "01/01/1900", "14/02/2024", "01/03/2024")
    case = alternating(*days, role=role, gap_codes=("01/01/1900",))
    case.agrees(database, case.as_text)
    case.stops(database, case.as_text.replace("25/01/2024", "01/25/2024"))
    dates = pd.to_datetime(case.as_text["k"], dayfirst=True).astype(str)
    case.agrees(database, table_of(k=dates), {"k": "DATE"})


def labelled(folder, labels, role="categorical"):
    codes = table_of(k=drawn([*labels, 9]).astype(float))
    path = folder / "t.sav"
    pyreadstat.write_sav(codes, path, variable_value_labels={"k": labels | {9: "Refused"}}, missing_ranges={"k": [9]})
    return codes, Case(path.read_bytes(), codes["k"] % 2, {role: ["k"]})


def test_a_labelled_column_agrees_as_codes_and_as_labels(database, tmp_path):
    labels = {1: "North", 2: "South", 3: "East"}
    codes, case = labelled(tmp_path, labels)
    for kind in ("DOUBLE", "INTEGER"):
        case.agrees(database, codes.astype(int), {"k": kind})
    case.agrees(database, table_of(k=codes["k"].map(labels | {9: "Refused"})))


@pytest.mark.parametrize("role", ["continuous", "categorical"])
def test_labels_that_look_like_other_codes_are_not_taken_for_them(database, tmp_path, role):
    codes, case = labelled(tmp_path, {1: "0", 2: "1", 3: "2", 4: "10"}, role)
    case.agrees(database, codes, {"k": "DOUBLE"})


def test_a_project_saved_without_its_codes_stops_on_a_table_of_codes(database, tmp_path):
    codes, case = labelled(tmp_path, {1: "North", 2: "South", 3: "East"})
    case.segmentation.dataset.source.formats["k"].value_labels.clear()
    case.stops(database, codes, {"k": "DOUBLE"})


@pytest.mark.parametrize("header", [" age", "age ", "your\nage", "a`b\\n]"])
def test_a_column_is_called_as_the_file_calls_it(database, header):
    if database.name == "mysql" and header.endswith(" "):
        pytest.skip("MariaDB allows no name that ends in a space")
    ages = drawn(range(18, 80))
    frame = table_of(**{header: ages})
    Case(frame.to_csv(index=False, quoting=1).encode(), ages > 40).agrees(database, frame, {header: "INTEGER"})


def test_a_saved_project_remembers_headers_and_codes(tmp_path):
    labelled(tmp_path, {1: "North", 2: "South", 3: "East"})
    for source in (tmp_path / "t.sav", table_of(**{"age ": drawn(range(18, 80)).astype(int)})):
        result = mai_core.cluster(source, 2, method="plain", ignore=["id"])
        result.save(tmp_path / "t.mai")
        assert mai_core.load(tmp_path / "t.mai").to_sql("t") == result.to_sql("t")
    assert 't."age "' in result.to_sql("t")


def test_names_that_differ_only_in_case_are_refused_where_they_would_be_confused(postgres):
    frame = table_of(Age=drawn(range(50), 1), age=drawn(range(50), 2))
    case = Case(frame, frame["age"] > 20)
    with pytest.raises(InputError, match="differ only in case"):
        sql_select(case.segmentation, case.tree, "people")
    postgres.load(frame, {"Age": "INTEGER", "age": "INTEGER"})
    assert postgres.clusters(sql_select(case.segmentation, case.tree, "people", "postgres")) == case.expected


def test_a_table_is_found_in_its_schema_or_by_an_odd_name(database):
    case = alternating("a", "b")
    schema = {"postgres": "public", "mysql": "tests"}.get(database.name, "main")
    names = {f"{schema}.folk": (schema, "folk"), '"a.b"': ("a.b",), "sales.2024": ("sales.2024",), ODD: (ODD,)}
    for typed, parts in names.items():
        database.load(case.as_text, table=parts)
        for query in case.queries(database, typed):
            assert database.clusters(query) == case.expected


def test_earlier_cluster_columns_are_kept_under_distinct_names(database):
    frame = table_of(k=drawn(["a", "b"]), cluster="last", **{"cluster (original)": "first"})
    case = Case(frame, frame["k"] == "a")
    database.load(frame)
    for query in case.queries(database):
        names, rows = database.answer(query)
        assert names == ["id", "k", "cluster (original) (original)", "cluster (original)", "cluster"]
        assert rows[0][2:4] == ("last", "first")


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_parses_as_one_select(dialect):
    for case in (awkward(0)[1], ticks(), joined(";"), timed("UTC")[1], alternating("a\\", "b'", "c\n")):
        (statement,) = sqlglot.parse(sql_select(case.segmentation, case.tree, "a.b", dialect), dialect)
        assert (statement.key, statement.selects[-1].alias.lower()) == ("select", "cluster")


def test_bigquery_gets_only_column_names_that_it_allows():
    frame = table_of(**{"price ($/kg.)": drawn(["a", "b"]), "größe & 5%": 1, "cluster": "old"})
    case = Case(frame, frame["price ($/kg.)"] == "a")
    query = sqlglot.parse_one(sql_select(case.segmentation, case.tree, "people", "bigquery"), "bigquery")
    assert query.named_selects == ["id", "price ___kg__", "größe & 5%", "cluster_original", "cluster"]
    assert {column.name for column in query.selects[-1].find_all(sqlglot.exp.Column)} == {"price ___kg__"}


def test_snowflake_gets_plain_names_in_capitals_unless_the_table_is_in_quotes():
    frame = table_of(**{"age": drawn(["a", "b"]), "home town": drawn(["c", "d"], 1)})
    case = Case(frame, 2 * (frame["age"] == "a") + (frame["home town"] == "c"))
    plain = sql_select(case.segmentation, case.tree, "public.people", "snowflake")
    assert all(name in plain for name in ('t."AGE"', 't."home town"', 'FROM "PUBLIC"."PEOPLE"'))
    quoted = sql_select(case.segmentation, case.tree, 'public."people"', "snowflake")
    assert all(name in quoted for name in ('t."age"', 't."home town"', 'FROM "PUBLIC"."people"'))


def test_the_command_line_writes_the_dialect_for_a_table_named_like_the_file(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    alternating("a", "b", "c").as_text.to_csv("my.people.csv", index=False)
    command = ["cluster", "my.people.csv", "--method", "plain", "-k", "2", "--sql-dialect"]
    assert main([*command, "mysql", "--sql", "s.sql"]) == 0
    assert "FROM `my.people` AS t" in (tmp_path / "s.sql").read_text("utf-8")
    assert main([*command, "mysql"]) and "Add --sql" in capsys.readouterr().err
    assert main([*command, "cobol", "--sql", "s.sql"]) and "postgres" in capsys.readouterr().err
