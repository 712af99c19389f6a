"""Files as surveys, laboratories and statistics packages export them, and other files of the same kinds."""

import gzip
import io
import json
import zipfile
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

from mai_core import InputError, read_table
from mai_core.cli import main
from mai_core.data.columns.roles import guess_roles
from mai_core.data.columns.specs import specs_for
from mai_core.data.dataset import Dataset
from mai_core.reading import limits
from mai_core.reading.source import read_source
from mai_core.reading.table import ColumnFormat
from mai_core.reading.values.orders.scales import recognised_order

EXPORTS = Path(__file__).parents[1] / "exports"
EXPECTED = json.loads((EXPORTS / "expected.json").read_text(encoding="utf-8"))


def beside_ages(**columns):
    rows = len(next(iter(columns.values())))
    return pd.DataFrame({"age": np.arange(rows) * 7 % 43 + 20} | columns).to_csv(index=False).encode()


@pytest.mark.parametrize("name", EXPECTED)
def test_each_export_reads_as_expected(name, capsys, tmp_path):
    expected, path = EXPECTED[name], str(EXPORTS / name)
    if "refused" in expected:
        assert main(["cluster", path]) == 2
        assert expected["refused"] in capsys.readouterr().err
        return
    assert main(["columns", path, "--json", *expected.get("flags", [])]) == 0
    found = json.loads(capsys.readouterr().out)
    columns = {entry["name"]: entry for entry in found["columns"]}
    assert found["rows"] == expected["rows"]
    if not any(expected.get("or_note_with", "\0") in note for note in found["notes"]):
        for title, facts in expected["columns"].items():
            for fact, value in facts.items():
                allowed = value if fact == "role" and isinstance(value, list) else [pytest.approx(value, abs=1e-3)]
                assert columns[title][fact] in allowed, (title, fact)
    for words in expected.get("names_with", []):
        assert any(all(word in title for word in words) for title in columns)
    if "continuous_count" in expected:
        assert sum(column["role"] == "continuous" for column in columns.values()) == expected["continuous_count"]
    if "exported" in expected:
        assert main(["cluster", path, "-k2", "--method=plain", f"--out={tmp_path / 'out.csv'}"]) == 0
        assert all(cell in (tmp_path / "out.csv").read_text(encoding="utf-8") for cell in expected["exported"])


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in EXPECTED if "refused" not in EXPECTED[name]])
def test_an_export_given_as_new_rows_gets_its_own_clusters_back(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flags = ["-k3", "--method=plain", "--no-verdict", "--out=first.csv", "--save=it.mai"]
    assert main(["cluster", str(EXPORTS / name), *flags]) == 0
    assert main(["assign", "it.mai", str(EXPORTS / name), "--out=again.csv"]) == 0
    first, again = pd.read_csv("first.csv", dtype=str), pd.read_csv("again.csv", dtype=str)
    pd.testing.assert_frame_equal(first, again[list(first)])
    assert list(first)[:-2] == list(read_table(EXPORTS / name).cells)


def test_a_question_is_kept_as_its_columns_description():
    assert read_table(EXPORTS / "qualtrics_three_headers.csv").formats["Q1"].description == "How old are you?"


@pytest.mark.parametrize(("flag", "missing"), [("age=-99", 4), ("-99", 4), ("spend=-99", 0)])
def test_a_gap_code_is_pointed_out_until_it_is_accepted(flag, missing, capsys):
    flags = ["--json", "--turn-off=missing-codes", "--gap-code", flag]
    assert main(["columns", str(EXPORTS / "code_minus_99.csv"), *flags]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["columns"][0]["missing"], "“-99”" in " ".join(found["notes"])) == (missing, not missing)


def test_values_beyond_a_limit_are_low_and_high_but_a_model_saved_without_that_rule_reads_gaps():
    data = beside_ages(crp=["<5", "≥ 200", *(f"{value}.5" for value in range(6, 30))])
    table = read_table(data)
    assert table.frame["crp"][:2].tolist() == [2.5, 200]
    assert "“<5” as 2.5" in table.notes[0]
    assert read_source(data, like={"crp": ColumnFormat("number", ".")}).frame["crp"][:2].isna().all()


@pytest.mark.parametrize(
    "cells",
    [
        ["Leeds, UK", "York, UK", "Paris, France", "Lyon, France", "Leeds, UK"],
        ["1,3", "1,7", "2,3", "2,7", "3,3", "1", "2", "3"],
        ["1,5", "2,5", "3,5", "4,5", "1", "2", "5"],
    ],
)
def test_cells_that_only_hold_a_comma_are_not_joined_answers(cells):
    assert list(read_table(beside_ages(x=cells * 5)).frame) == ["age", "x"]


def test_the_options_of_joined_answers_share_one_columns_weight():
    table = read_table(beside_ages(by=["bus;tram", "tram", "", "car; bus", "bus"] * 4))
    assert table.frame["by: bus"][:5].tolist() == ["yes", "no", "no", "yes", "yes"]
    dataset = Dataset("", table, specs_for({name: guess.role for name, guess in guess_roles(table).items()}))
    assert dataset.features.preparation.weights == {"by: bus": 0.5, "by: tram": 0.5}


@pytest.mark.parametrize(
    "order",
    [
        "Very dissatisfied|Somewhat dissatisfied|Neutral|Satisfied|Extremely satisfied",
        "Not at all likely|Not very likely|Somewhat likely|Very likely",
        "Poor|Fair|Good|Very good|Excellent",
        "Less than $9,000|$9,000 - $24,999|$25,000 to $99,999|$100,000 or more",
        "1 - Not at all|2|3|10 - Fully",
    ],
)
def test_scales_and_bands_are_put_in_order(order):
    assert recognised_order(sorted([*order.split("|"), "Prefer not to say"])) == order.split("|")


def test_an_offset_from_gmt_is_ahead_of_it():
    path = EXPORTS / "forms_timestamp_offset.csv"
    assert read_table(path).frame["Timestamp"][0] == pd.Timestamp("2025-03-03 09:00")
    in_utc = read_source(path, like={"Timestamp": ColumnFormat("date")})
    assert in_utc.frame["Timestamp"][0] == pd.Timestamp("2025-03-03 08:00")


def test_a_real_row_of_averages_is_still_set_aside():
    assert len(read_table(b"shop,town,x\na,York,1.5\nb,Hull,2.5\nc,York,5.0\nAverage,,3.0\n").frame) == 3


@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        ("İstanbul İzmir Şanlıurfa Muğla Eskişehir Diyarbakır öğretmen mühendis işçi öğrenci satış çiftçi", "cp1254"),
        ("Łódź Gdańsk Śląsk", "cp1250"),
    ],
)
def test_turkish_and_polish_keep_their_letters(words, encoding):
    cells = words.split() * 9
    assert read_table(beside_ages(city=cells).decode().encode(encoding)).frame["city"].tolist() == cells


def test_parquet_keeps_decimals_far_dates_and_binary_ids():
    columns = {
        "price": [Decimal("1.701"), Decimal("2.250")],
        "weight": ["60,5", "61,5"],
        "end": pa.array([np.datetime64("9999-12-31", "us")] * 2),
        "id": [b"\xff\x01", b"\xfe\x01"],
    }
    pq.write_table(pa.table(columns), buffer := io.BytesIO(), use_deprecated_int96_timestamps=True, store_schema=False)
    frame = read_table(buffer.getvalue()).frame
    assert frame.iloc[0].tolist() == [1.701, 60.5, pd.Timestamp("9999-12-31"), "0xff01"]


@pytest.mark.parametrize("writer", ["write_sav", "write_dta"])
def test_value_labels_replace_codes_unless_only_the_ends_have_them(writer, tmp_path):
    frame = pd.DataFrame({"plan": [1, 2, 1, 2], "mood": [1, 2, 3, 2]})
    labels = {"plan": {1: "basic", 2: "plus"}, "mood": {1: "low", 3: "high"}}
    getattr(pyreadstat, writer)(
        frame, tmp_path / "it", column_labels=["Which plan?", None], variable_value_labels=labels
    )
    table = read_table(tmp_path / "it")
    assert (table.frame.iloc[1].tolist(), table.formats["plan"].description) == (["plus", 2], "Which plan?")


def test_a_sas_transport_file(tmp_path, mixed):
    pyreadstat.write_xport(mixed[["age", "plan"]], tmp_path / "it")
    pd.testing.assert_frame_equal(read_table(tmp_path / "it").frame, read_table(mixed[["age", "plan"]]).frame)


def test_arff_with_quotes_gaps_and_sparse_rows():
    text = "@RELATION r\n@attribute 'my x' real\n@attribute k {'a, b',c}\n@data\n1.500, c\n?,'a, b'\n{1 c}\n"
    assert read_table(text.encode()).frame.fillna({"my x": -1}).to_numpy().tolist() == [
        [1.5, "c"],
        [-1, "a, b"],
        [0, "c"],
    ]


def test_archives_hold_one_table_within_the_limit(monkeypatch):
    data = beside_ages(x=[1.5, 2.5, 3.5])
    assert read_table(gzip.compress(data)).frame["x"].tolist() == [1.5, 2.5, 3.5]
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("a.csv", data)
        archive.writestr("b.csv", data)
    with pytest.raises(InputError, match=r"one table.*“a\.csv”, “b\.csv”"):
        read_table(buffer.getvalue())
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 10)
    with pytest.raises(InputError, match="unpacks"):
        read_table(gzip.compress(data))


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"a," * 2_100_000, "Line 1 has more"), (b"a,b\n1," + b"x" * 1_000_001, "A cell")],
    ids=["line", "cell"],
)
def test_overlong_lines_and_cells_are_refused(data, cause):
    with pytest.raises(InputError, match=cause):
        read_table(data)
