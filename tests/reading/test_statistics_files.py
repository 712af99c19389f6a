"""SPSS, Stata and SAS files: their times, labels, floats and encodings."""

import datetime as dt

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from mai_core import InputError, read_table
from mai_core.reading.source import read_source
from mai_core.reading.table import ColumnFormat
from mai_core.reading.values.columns import without_codes


@pytest.fixture
def written(tmp_path):
    """Write one column, `x`, with a pyreadstat function, and return the file's bytes."""

    def write(writer, values, display_format=None, **options):
        if display_format:
            options["variable_format"] = {"x": display_format}
        getattr(pyreadstat, f"write_{writer}")(pd.DataFrame({"x": values}), tmp_path / "file", **options)
        return (tmp_path / "file").read_bytes()

    return write


def test_durations_do_not_wrap(files, written):
    frame = read_table(files / "long_time.sav").frame
    assert (frame["worked"] / 3600).tolist() == (frame["d"] / 3600).tolist() == [1, 23, 25, 30, 49, -2]
    table = read_table(written("xport", [90_000, np.nan, 61.5], "TIME8."))
    assert table.frame["x"].fillna(0).tolist() == [90_000, 0, 61.5]
    assert table.formats["x"].kind == "duration"


def test_a_declared_gap_among_times_is_a_gap(files, written):
    assert read_table(files / "time_gap.sav").frame["t"].fillna(0).tolist() == [60, 120, 0, 180]
    dates = read_table(written("sav", [13_900_032_000.0, 99], "DATE11", missing_ranges={"x": [99]})).frame["x"]
    assert dates.isna().tolist() == [False, True]


@pytest.mark.parametrize(
    ("writer", "display_format", "value", "moment"),
    [
        ("dta", "%td", 22_000, "2020-03-26"),
        ("dta", "%tdDD/NN/CCYY", 22_000, "2020-03-26"),
        ("dta", "%-tdMonth_dd,_CCYY", -1, "1959-12-31"),
        ("dta", "%tc", 86_400_000 + 3_600_000, "1960-01-02 01:00"),
        ("dta", "%tcCCYY-NN-DD_HH:MM", 86_400_000, "1960-01-02"),
        ("dta", "%tw", 60 * 52 + 1, "2020-01-08"),
        ("dta", "%tm", 722, "2020-03-01"),
        ("dta", "%tq", 242, "2020-07-01"),
        ("dta", "%th", -1, "1959-07-01"),
        ("xport", "DATE9.", 22_000, "2020-03-26"),
        ("xport", "MONYY7.", 22_000, "2020-03-26"),
        ("xport", "E8601DT19.", 90_000, "1960-01-02 01:00"),
        ("sav", "MOYR8", 141_428 * 86_400, "1970-01-01"),
    ],
)
def test_a_display_format_says_what_a_date_counts(written, writer, display_format, value, moment):
    column = read_table(written(writer, [value, np.nan, value], display_format)).frame["x"]
    assert column[0] == pd.Timestamp(moment)
    assert column.isna().tolist() == [False, True, False]


@pytest.mark.parametrize("writer", ["sav", "dta", "xport", "por"])
def test_dates_come_back_as_they_were_written(written, writer):
    moments = [dt.datetime(2023, 4, 15, 10, 30), dt.datetime(1931, 1, 2)]
    assert read_table(written(writer, moments)).frame.iloc[:, 0].tolist() == moments


@pytest.mark.parametrize(("writer", "display_format"), [("dta", "%ty"), ("dta", "%9.0g"), ("sav", "DOLLAR8")])
def test_other_formats_leave_numbers_alone(written, writer, display_format):
    assert read_table(written(writer, [2020.0, 2021.0], display_format)).frame["x"].tolist() == [2020, 2021]


def test_a_model_that_counted_statas_months_as_numbers_still_gets_numbers(files):
    assert read_table(files / "fmt.dta").frame["m"][0] == pd.Timestamp("2020-01-01")
    assert read_source(files / "fmt.dta", like={"m": ColumnFormat("number")}).frame["m"].tolist() == [720, 721, 722]


def test_a_scale_with_blank_or_repeated_dashes_for_labels_keeps_its_codes(files, written):
    table = read_table(files / "blank_labels.sav")
    assert table.frame["r"].tolist() == table.frame["e"].tolist() == [1, 2, 3, 4, 5]
    only_ends = written("sav", [1, 5], variable_value_labels={"x": {1: "Bad", 3: "", 5: "Good"}})
    assert read_source(only_ends, like={"x": table.formats["r"]}).frame["x"].tolist() == [1, 5]


def test_signs_and_shared_words_are_real_labels(written):
    labels = {1: "+", 2: "-", 3: "Other", 4: "Other"}
    column = read_table(written("sav", list(labels), variable_value_labels={"x": labels})).frame["x"]
    assert column.tolist() == list(labels.values())


def test_a_gap_code_finds_statas_floats(files):
    column = read_table(files / "float_gap.dta").frame["x"]
    assert column[1] == 0.1
    assert without_codes(column, ["999.9"]).isna().sum() == (column > 999).sum() > 0


def test_a_portable_file_is_read(files):
    frame = read_table(files / "survey.por", encoding="cp1252").frame
    assert frame.head(2).to_dict("list") == {"A": [0, 1], "B": ["x", "y"]}
    with pytest.raises(InputError, match="damaged"):
        read_table((files / "survey.por").read_bytes()[:500])


@pytest.mark.parametrize("encoding", ["latin-1", "latin_1", "ISO-8859-1", "cp1252", "mac_roman", "iso8859_15"])
def test_encodings_go_by_pythons_names(files, encoding):
    data = (files / "latin.xpt").read_bytes().replace(b"M\xe1laga", "Málaga".encode(encoding))
    assert read_table(data, encoding=encoding).frame["town"][0] == "Málaga"


@pytest.mark.parametrize("encoding", [None, "utf-8", "klingon"])
def test_a_wrong_encoding_is_not_called_damage(files, encoding):
    with pytest.raises(InputError, match="Choose the encoding"):
        read_table(files / "latin.xpt", encoding=encoding)
