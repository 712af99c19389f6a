import datetime as dt
import io
import json
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from mai_core import InputError, read_table
from mai_core.cli import main
from mai_core.reading import limits

EXPECTED = json.loads((Path(__file__).parent.parent / "inputs" / "expected.json").read_text())
BODY = "1.5,Leeds,a\n2.5,York,b\n3.5,Leeds,a\n4.5,York,b\n5.5,Leeds,b\n6.5,York,a\n"


def column(*cells, **options):
    text = "x\tother\n" + "".join(f"{cell}\t{'ab'[row % 2]}\n" for row, cell in enumerate(cells))
    table = read_table(text.encode(), header_row=1, **options)
    return table.frame["x"], " ".join(table.notes)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize("name", EXPECTED)
def test_example_files_read_as_expected(name, inputs, capsys):
    expected = EXPECTED[name]
    if "refused" in expected:
        assert main(["cluster", str(inputs / name)]) == 2
        assert expected["refused"] in capsys.readouterr().err.lower()
        return
    assert main(["columns", str(inputs / name), "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    columns = {entry["name"]: entry for entry in found["columns"]}
    assert (found["rows"], len(columns)) == (expected["rows"], expected.get("width", len(columns)))
    for title, facts in expected["columns"].items():
        assert {fact: columns[title][fact] for fact in facts} == pytest.approx(facts, abs=1e-3)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.234,5", "7", "0,25"], [1234.5, 7, 0.25]),
        (["1,234.5", "2,000", "-3"], [1234.5, 2000, -3]),
        (["1 234,5", "1\u202f000", "2,5"], [1234.5, 1000, 2.5]),
        (["1'234.5", "12,34,567", ".5"], [1234.5, 1234567, 0.5]),
        (["($1.50)", "-$2", "$-3", "$ (4.00)"], [-1.5, -2, -3, -4]),
        (["−1.5", "2.5-", "+3", "1e3"], [-1.5, -2.5, 3, 1000]),
        (["12,50 €", "3 €", "EUR 4"], [12.5, 3, 4]),
        (["5%", "12.5 %", "100%"], [5, 12.5, 100]),
        (["70 kg", "81.5kg", "９０ kg"], [70, 81.5, 90]),
        (["1.5", "NA", "None", "-", "#DIV/0!"], [1.5, *[np.nan] * 4]),
    ],
)
def test_number_spellings(cells, values):
    np.testing.assert_array_equal(column(*cells)[0], values)


@pytest.mark.parametrize("stray", ["unknown", "150 lb", "3k", "inf"])
def test_a_stray_becomes_a_listed_gap(stray):
    unit = " kg" * (stray == "150 lb")
    values, notes = column(*[f"{number}.5{unit}" for number in range(20)], stray)
    assert values.isna().tolist() == [False] * 20 + [True]
    assert f"“{stray}”" in notes


@pytest.mark.parametrize(
    "answers",
    [
        ["NA", "ZA", "BW"],
        ["None", "Some"],
        ["007", "07", "7"],
        ["1", "2", "3", "4+"],
        ["+", "-"],
        ["1st", "2nd", "3rd"],
        ["Nan", "Bob"],
    ],
)
def test_real_answers_stay(answers):
    assert column(*answers * 3)[0].tolist() == answers * 3


def test_na_is_a_gap_among_words():
    assert column("YES", "NO", "NA")[0].isna().tolist() == [False, False, True]


def test_spellings_merge_and_are_listed():
    values, notes = column("New York", "New York", "new  york ", "Zu\u0308rich", "Zürich")
    assert values.tolist() == ["New York"] * 3 + ["Zürich"] * 2
    assert "“new york” into “New York”" in notes


def test_an_ambiguous_mark_is_named_and_can_be_overridden():
    values, notes = column("1.234", "2.500", "17")
    assert values[0] == 1.234
    assert "ambiguous" in notes
    assert column("1.234", "2.500", "17", decimal=",")[0].tolist() == [1234, 2500, 17]


def test_a_neighbour_settles_an_ambiguous_mark():
    table = read_table(b"a;b\n1.234;0,5\n2.500;1,25\n")
    assert (table.frame["a"].tolist(), table.notes) == ([1234, 2500], [])


@pytest.mark.parametrize(
    "spelling",
    [
        "2024-03-25",
        "2024/3/25",
        "25/03/2024",
        "3/25/24",
        "25.03.2024",
        "25 Mar 2024",
        "March 25, 2024",
        "25-Mar-24",
        "2024-03-25T00:00+01:00",
    ],
)
def test_date_spellings(spelling):
    assert column(spelling, spelling)[0][0] == pd.Timestamp("2024-03-25")


def test_an_ambiguous_date_is_named_and_can_be_overridden():
    assert "ambiguous" in column("01/02/2024", "03/04/2024")[1]
    assert column("01/02/2024", "03/04/2024", day_first=False)[0][0] == pd.Timestamp("2024-01-02")


@pytest.mark.parametrize(
    "text",
    [
        "Report\nExported,2024-01-01\n\nx,city,kind\n" + BODY,
        "# a, comment, here\nx,city,kind\n" + BODY,
        "sep=,\nx,city,kind\n" + BODY,
        "Size,Place,\nx,city,kind\n" + BODY,
        "x,city,kind\n(cm),,\n" + BODY,
        "x,city,kind\n---,---,---\n" + BODY + "\nSource: our survey\n",
        "x,city,kind\n" + BODY + "24,Total,\n",
        "x,city,kind\n" + BODY + "24,,\n",
        "x,city,kind\n" + BODY.replace("4.5", "x,city,kind\n4.5"),
        "x,city,kind,\n" + BODY.replace("\n", ",\n"),
        "x city kind\n" + BODY.replace(",", "   "),
        "| x | city | kind |\n|---|---|---|\n" + "".join(f"| {line.replace(',', ' | ')} |\n" for line in BODY.split()),
    ],
)
def test_the_table_is_found_among_other_rows(text):
    pd.testing.assert_frame_equal(read_table(text.encode()).frame, read_table(b"x,city,kind\n" + BODY.encode()).frame)


def test_rows_that_only_resemble_extras_are_kept():
    assert len(read_table(("x,city,kind\nunknown,York,a\n" + BODY + "9,Total,a\n7.5,,\n").encode()).frame) == 9
    assert len(read_table(("x,city,kind\n" + BODY + "24,Total,\n").encode(), keep_totals=True).frame) == 7


def test_years_can_be_column_names():
    assert list(read_table(b"name,2021,2022\na,5,7\nb,3,9\nc,4,1\n").frame) == ["name", "2021", "2022"]


@pytest.mark.parametrize("units", ["(kg),,", "kg,,", "-,,", "[kg],-,-"])
def test_a_row_of_units_is_set_aside_and_listed(units):
    table = read_table(f"weight,city,kind\n{units}\n{BODY}".encode())
    assert table.frame["weight"].tolist() == [1.5, 2.5, 3.5, 4.5, 5.5, 6.5]
    assert "1 row of units" in table.notes[0]


def test_a_table_pasted_with_its_markdown_fence():
    table = read_table(f"```csv\nweight,city,kind\n{BODY}```\n".encode())
    assert table.frame.shape == (6, 3)


def test_typed_codes_keep_their_digits():
    frame = read_table(pd.DataFrame({"long": [10**17 + 1, 10**17 + 2], "short": np.float32([1.1, np.nan])})).frame
    assert frame.iloc[0].tolist() == ["100000000000000001", 1.1]
    assert frame["short"].isna().tolist() == [False, True]


def test_row_names_without_a_header_cell_do_not_shift_the_columns():
    assert read_table(b"x,y\nr1,1.5,2\nr2,2.5,3\nr3,3.5,4\n").frame["x"].tolist() == [1.5, 2.5, 3.5]


@pytest.mark.parametrize(
    ("word", "encoding"),
    [
        ("Málaga", "cp1252"),
        ("Zürich", "mac_roman"),
        ("Москва и область", "cp1251"),
        ("東京都の天気は晴れのち曇りで、明日は雨が降るでしょう", "cp932"),
    ],
)
def test_legacy_encodings(word, encoding):
    assert read_table(("x,city\n" + f"1,{word}\n2,other\n" * 20).encode(encoding)).frame["city"][0] == word


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no rows"),
        (b'a,b\n1,"open\n2,x\n3,y\n', "Line 2"),
        (b"a,b\n1,x\n2,Leeds, UK\n3,y\n", "Row 3"),
        (b"\xd0\xcf\x11\xe0rest", "damaged workbook"),
        (b"PK\x03\x04broken", "damaged"),
        (b"PAR1\x00broken", "damaged"),
        (b'[{"a": 1}]', "JSON"),
        (b"a," * 2001 + b"a\n", "2,000"),
    ],
)
def test_refusals_name_the_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_table(data)


def test_size_limits(monkeypatch):
    data = saved(workbook(one=[["a"], [1]]))
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", sum(entry.file_size for entry in archive.infolist()) - 1)
    with pytest.raises(InputError, match="unpacks"):
        read_table(data)
    monkeypatch.setattr(limits, "MAX_ROWS", 5)
    with pytest.raises(InputError, match="more than 5 rows"):
        read_table(BODY.encode())


def test_a_workbook_keeps_types_and_offers_its_sheets():
    rows = [
        ["code", "share", "day", "size"],
        *([row % 2 + 7, 0.125, dt.date(2024, 1, row + 1), 1.234] for row in range(6)),
    ]
    book = workbook(cover=[["Read me"]], data=rows)
    for code, share, *_ in book["data"].iter_rows(min_row=2):
        code.number_format, share.number_format = "000", "0.0%"
    table = read_table(saved(book))
    assert table.frame.iloc[0].tolist() == ["007", 12.5, pd.Timestamp("2024-01-01"), 1.234]
    assert "“cover”" in table.notes[0]
    with pytest.raises(InputError, match="“data”"):
        read_table(saved(book), sheet="absent")


def test_dataframes_and_parquet_of_usual_dtypes():
    frame = pd.DataFrame(
        {
            "object": pd.Series([1, "2.5", None], dtype=object),
            "nullable": pd.array([1, None, 3], dtype="Int64"),
            "category": pd.Categorical([1, 2, None]),
            "boolean": pd.array([True, None, False], dtype="boolean"),
            "moment": pd.to_datetime(["2024-01-01 01:00", None, "2024-01-03 00:00"]).tz_localize("Europe/Paris"),
            7: [1.0, np.inf, 2.0],
        }
    )
    typed = read_table(frame).frame
    assert typed.iloc[0].tolist() == [1, 1, "1", "True", pd.Timestamp("2024-01-01 01:00"), 1]
    assert typed.isna().sum().tolist() == [1] * 6
    kept = ["nullable", "boolean", "moment"]
    pd.testing.assert_frame_equal(read_table(frame[kept].to_parquet()).frame, typed[kept])
