"""Headers of several levels, quoted lines, stray cells, IDs, and files that are no tables."""

import csv
import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest

from mai_core import InputError, read_table
from mai_core.data.columns.roles import guess_roles
from mai_core.reading.source import read_source

VALUES = np.random.default_rng(0).integers(10, 99, (12, 4)) + 0.5
RISING = np.cumsum(np.arange(40) % 7 + 1) + 100
LONG = np.random.default_rng(0).integers(1e9, 2e9, 40)


def roles(table):
    return {name: guess.role for name, guess in guess_roles(table).items()}


def in_quotes(lines):
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows([line] for line in lines)
    return text.getvalue().encode()


def test_the_index_name_under_two_levels_is_no_row(files):
    table = read_table(files / "multiindex_header.csv")
    assert list(table.frame) == ["customer", "spend: mean", "spend: max", "visits: mean", "visits: max"]
    assert table.frame.iloc[:, 1:].mean().tolist() == pytest.approx([48.9417, 49.24, 52.0817, 51.245], abs=1e-3)
    assert len(table.frame) == len(read_source(files / "multiindex_header.csv", like=table.formats).frame) == 60


@pytest.mark.parametrize("in_workbook", [False, True])
@pytest.mark.parametrize("index_names", [["id"], ["shop", "till"]])
@pytest.mark.parametrize(
    "columns",
    [
        pd.MultiIndex.from_product([["spend", "visits"], ["mean", "max"]]),
        pd.MultiIndex.from_product([["spend", "visits"], ["web", "shop"]], names=["measure", "channel"]),
        pd.MultiIndex.from_product([["spend", "visits"], [2022, 2023]], names=[None, "year"]),
        pd.MultiIndex.from_product([["spend", "visits"], [2022, 2023]], names=["measure", "year"]),
        pd.MultiIndex.from_product([["spend"], ["web", "shop"], ["mean", "max"]]),
        pd.MultiIndex.from_arrays([list("abcd"), list("wxyz")]),
    ],
)
def test_every_header_of_levels_that_pandas_writes(columns, index_names, in_workbook):
    keys = [[f"{name}{row}" for row in range(len(VALUES))] for name in index_names]
    frame = pd.DataFrame(VALUES, pd.MultiIndex.from_arrays(keys, names=index_names), columns)
    file = io.BytesIO()
    frame.to_excel(file) if in_workbook else frame.to_csv(file)
    read = read_table(file.getvalue()).frame
    assert list(read) == index_names + [": ".join(map(str, levels)) for levels in columns]
    assert read.iloc[:, len(index_names) :].to_numpy().tolist() == VALUES.tolist()


@pytest.mark.parametrize("header", ["name,a,b", ",a,b", "name,x,x", "name,x,"])
def test_an_early_row_with_only_a_name_is_data(header):
    assert len(read_table(f"{header}\nAnn,1,2\nBob,,\nCy,3,5\nDi,4,4\nEd,2,7\n".encode()).frame) == 5


def test_consecutive_years_among_other_years_are_a_row_of_data():
    data = b"name,start,end\nAnn,2001,2002\nBob,1999,2007\nCy,2010,2015\nDi,2003,2011\nEd,1995,1999\n"
    assert read_table(data).frame["start"].tolist() == [2001, 1999, 2010, 2003, 1995]


def test_consecutive_years_over_amounts_still_name_columns():
    rows = "Leeds,12.5,14\nYork,7,9\nHull,3,4.5\nBath,8,2\n"
    assert list(read_table(f"town,2021,2022\n{rows}".encode()).frame) == ["town", "2021", "2022"]
    assert list(read_table(f"town,sales,\n,2021,2022\n{rows}".encode()).frame)[1:] == ["sales: 2021", "sales: 2022"]


def test_lines_wholly_in_quotation_marks_are_opened(files):
    table = read_table(files / "lines_in_quotes.csv")
    assert roles(table) == {"age": "continuous", "spend": "continuous", "plan": "categorical"}
    assert table.frame.iloc[0].tolist() == [45, 397.35, "plus"]
    assert "quotation marks around 61 whole lines" in table.notes[0]


@pytest.mark.parametrize(
    "data",
    [
        in_quotes(["age,town", '31,"Leeds, UK"', "42,York", '53,"Lyon, FR"']),
        in_quotes(["age;town", "31;Leeds, UK", "42;York", "53;Lyon, FR"]),
        in_quotes(["age,town", '31,"Leeds, UK"', "42,York", '53,"Lyon, FR"']).replace(b"\r", b";;\r"),
        in_quotes(["Members", "age,town", '31,"Leeds, UK"', "42,York", '53,"Lyon, FR"']),
        b'age,town\n"31,""Leeds, UK"""\n42,York\n"53,""Lyon, FR"""\n',
    ],
)
def test_all_or_some_lines_may_be_in_quotation_marks(data):
    assert read_table(data).frame.to_dict("list") == {"age": [31, 42, 53], "town": ["Leeds, UK", "York", "Lyon, FR"]}


@pytest.mark.parametrize(
    "cells",
    [
        ["address", "Leeds, UK", "York, UK", "Lyon, France"],
        ["address", "1, High St, Leeds", "Old Mill, 2, York", "7, Rue Neuve, Lyon"],
        ["price", "1,5", "2,25", "3,75"],
        ["1,5", "2,25", "3,75"],
    ],
)
def test_one_column_of_quoted_cells_stays_one_column(cells):
    assert read_table(in_quotes(cells)).frame.shape == (3, 1)


@pytest.mark.parametrize("separator", ",;")
def test_a_quoted_first_cell_before_blank_ones_is_one_cell(separator):
    data = 'town|note\n"Leeds, UK"|\n"York, UK"|\n"Lyon, FR"|\nHull|old\n'.replace("|", separator).encode()
    assert read_table(data).frame["town"].tolist() == ["Leeds, UK", "York, UK", "Lyon, FR", "Hull"]


def test_a_quoted_title_is_no_row():
    assert list(read_table(b'"Sales, 2023"\nage,spend\n31,5\n42,7\n53,9\n').frame) == ["age", "spend"]


def test_stray_cells_past_the_header_are_ignored_with_a_note(files):
    table = read_table(files / "stray_cells.csv")
    assert list(roles(table).values()) == ["continuous", "continuous", "categorical", *["ignore"] * 4]
    assert "Stray cells lie past the header's last name in 3 rows" in table.notes[-1]


def test_a_full_column_that_lacks_its_name_is_used():
    rows = "".join(f"{first},{second}\n" for first, second, *_ in VALUES)
    assert roles(read_table(f"spend,\n{rows}".encode())) == {"spend": "continuous", "column 2": "continuous"}


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("rownames", RISING, "ignore"),
        ("row.names", RISING[::-1], "ignore"),
        ("", RISING, "ignore"),
        ("Respondent", LONG, "ignore"),
        ("Customer", LONG, "ignore"),
        ("Case", RISING, "ignore"),
        ("depth", RISING, "continuous"),
        ("population", LONG, "continuous"),
        ("Customers", RISING, "continuous"),
        ("Respondent income", LONG, "continuous"),
        ("Household", LONG // 30_000, "continuous"),
        ("Response", RISING + 0.5, "continuous"),
        ("Response", RISING, "continuous"),
    ],
)
def test_ids_are_told_from_amounts(name, values, role):
    table = read_table(pd.DataFrame({name: values, "spend": np.arange(40) % 9 + 0.5}).to_csv(index=False).encode())
    assert next(iter(roles(table).values())) == role


def test_a_rising_first_column_without_any_header_is_an_amount():
    data = "".join(f"{value},{value % 9}.5\n" for value in RISING).encode()
    assert roles(read_table(data))["column 1"] == "continuous"


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("value", [[[1, 2], [3, 4]], [["age", "plan"], [31, None]], [[-1.5], [2]], ["a", "b", 3]])
def test_json_lists_are_refused(value, indent):
    with pytest.raises(InputError, match="JSON"):
        read_table(json.dumps(value, indent=indent).encode())


@pytest.mark.parametrize("data", [b"[Age],[Plan]\n31,a\n42,b\n", b"[20,30);5\n[30,40);7\n", b"[1],[2]\na,x\nb,y\n"])
def test_a_table_may_start_with_a_bracket(data):
    assert read_table(data).frame.shape == (2, 2)


@pytest.mark.parametrize("name", ["./t.csv", "../t.csv", "data//t.csv", "/t.csv"])
def test_a_zip_entry_is_found_however_its_path_is_written(name):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(name, "a,b\n1,2\n3,5\n")
        archive.writestr("./.DS_Store", "")
    assert read_table(file.getvalue()).frame["b"].tolist() == [2, 5]
