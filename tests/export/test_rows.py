import csv
import io

import openpyxl
import pandas as pd
import pytest

from mai_core import read_table
from mai_core.base.files import atomic_file
from mai_core.export.rows import rows_as_bytes

TABLE = read_table(b'=name,amount,code,cluster\n=1+1,-5,007,a\n@x,"-1,200.50",010,b\n-cmd|x,3,007,a\n')


def export(form):
    return io.BytesIO(rows_as_bytes(form, TABLE, {"cluster": [0, 1, -1]}, None))


def test_csv_defuses_formulas_and_keeps_other_cells():
    assert list(csv.reader(io.TextIOWrapper(export("csv"), "utf-8-sig"))) == [
        ["'=name", "amount", "code", "cluster (original)", "cluster"],
        ["'=1+1", "-5", "007", "a", "0"],
        ["'@x", "-1,200.50", "010", "b", "1"],
        ["'-cmd|x", "3", "007", "a", "-1"],
    ]


def test_excel_keeps_text_as_text_and_numbers_as_numbers():
    sheet = openpyxl.load_workbook(export("xlsx")).active
    assert [cell.value for cell in sheet[2]] == ["=1+1", -5, "007", "a", 0]
    assert {cell.data_type for cell in sheet["A"]} == {"s"}


def test_parquet_keeps_text_exactly():
    assert pd.read_parquet(export("parquet")).iloc[0].tolist() == ["=1+1", -5, "007", "a", 0]


def test_spaces_in_a_cell_are_kept():
    table = read_table(b"x,word\n1,  a \n2,b\n3,a\n4,b\n5,a\n")
    assert rows_as_bytes("tsv", table, {}, None).splitlines()[1] == b"1\t  a "


def test_excel_keeps_local_times_and_long_codes():
    frame = pd.DataFrame({"when": pd.to_datetime(["2020-01-01 00:00+01:00"] * 2), "code": [10**17 + 1, 10**17 + 2]})
    sheet = openpyxl.load_workbook(io.BytesIO(rows_as_bytes("xlsx", read_table(frame), {}, None))).active
    assert [str(cell.value) for cell in sheet[2]] == ["2020-01-01 00:00:00", "100000000000000001"]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (path := tmp_path / "out").write_text("old")
    with pytest.raises(KeyError), atomic_file(path) as file:
        file.write(b"half")
        raise KeyError
    assert [found.read_text() for found in tmp_path.iterdir()] == ["old"]
