"""Dates and times in their less usual spellings, and the amounts and words that only look like them."""

import datetime as dt
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

import mai_core
from mai_core import read_table
from mai_core.data.columns.roles import guess_roles
from mai_core.reading.formats.workbook import _restore_hours_among_times
from mai_core.reading.source import read_source
from mai_core.reading.table import ColumnFormat

DAYS = pd.date_range("2022-01-05", periods=30, freq="17D")
COMPACT = DAYS.strftime("%Y%m%d").astype(int).tolist()
SERIALS = (44608 + np.arange(30) * 37 % 400).tolist()


def as_days(column):
    return column.dt.strftime("%Y-%m-%d").fillna("").tolist()


@pytest.mark.parametrize(
    ("file", "name", "first"),
    [
        ("compact_dates.csv", "date", "2023-07-27"),
        ("month_names.csv", "joined", "2024-09-06"),
        ("quarters.csv", "quarter", "2020-01-01"),
    ],
)
def test_dates_are_read_whole_and_not_clustered(files, file, name, first):
    table = read_table(files / file)
    assert as_days(table.frame[name])[0] == first
    assert table.frame[name].notna().all()
    assert guess_roles(table)[name].role == "ignore"
    pd.testing.assert_frame_equal(read_source(files / file, like=table.formats).frame, table.frame)


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        ("2021Q3", "2021-07-01"),
        ("2021-q4", "2021-10-01"),
        ("Q2 2021", "2021-04-01"),
        ("1er août 2024", "2024-08-01"),
        ("3 juil. 2024", "2024-07-03"),
        ("3 juin 2024", "2024-06-03"),
        ("lundi 5 février 2024 à 10:30", "2024-02-05 10:30"),
        ("1octobre2024", "2024-10-01"),
        ("4. März 2024", "2024-03-04"),
        ("Di., 24. Dez. 2024, 18:00 Uhr", "2024-12-24 18:00"),
        ("07-Okt-23", "2023-10-07"),
        ("Mai 2024", "2024-05-01"),
        ("9 de enero de 2024", "2024-01-09"),
        ("1º de março de 2024", "2024-03-01"),
        ("12 giugno 2024", "2024-06-12"),
        ("2 mrt 2024", "2024-03-02"),
        ("Tue, 5 Mar 2024 3:15 pm", "2024-03-05 15:15"),
    ],
)
def test_each_spelling_gives_its_date(table_of, cell, moment):
    assert table_of(seen=[cell] * 3).frame["seen"][0] == pd.Timestamp(moment)


@pytest.mark.parametrize(
    "cells",
    [
        ["Set 2019", "Set 2020", "Set 2021"],
        ["Q1", "Q2", "Q3"],
        ["2021Q5", "2021Q7", "4410Q1"],
        ["3 maisons 2024", "2 maisons 2023", "1 maison 2022"],
        ["Gen 4000", "Ott 5100", "Mei 7000"],
    ],
)
def test_words_beside_numbers_are_no_dates(table_of, cells):
    assert table_of(model=cells * 3).formats["model"].kind == "text"


@pytest.mark.parametrize("names", [["2021Q1", "2021Q2"], ["février 2021", "août 2021"], ["9:00 AM", "1:00 PM"]])
def test_periods_can_name_columns(names):
    data = pd.DataFrame({name: np.arange(12) * 3.5 for name in names}).to_csv(index=False).encode()
    assert list(read_table(data).frame) == names


@pytest.mark.parametrize("as_file", [True, False])
def test_eight_digits_are_dates_under_any_name_when_chance_cannot_explain_them(csv_of, as_file):
    table = read_table(csv_of(x=COMPACT) if as_file else pd.DataFrame({"x": COMPACT}))
    assert table.frame["x"].tolist() == DAYS.tolist()
    assert "read as dates" in table.notes[0]


def test_eight_digit_dates_may_have_been_saved_as_floats(table_of):
    assert as_days(table_of(date=[20230415.0, np.nan, 20230501.0]).frame["date"]) == ["2023-04-15", "", "2023-05-01"]


@pytest.mark.parametrize("placeholder", ["0", "00000000", "99999999", "20231301"])
def test_a_placeholder_among_eight_digit_dates_is_a_gap_with_a_note(table_of, placeholder):
    table = table_of(end_date=["20230415", "20230501", placeholder])
    assert as_days(table.frame["end_date"]) == ["2023-04-15", "2023-05-01", ""]
    assert placeholder in table.notes[-1]


@pytest.mark.parametrize(
    "columns",
    [
        {"revenue": np.random.default_rng(0).integers(19_000_000, 21_000_000, 200)},
        {"sales_to_date": np.random.default_rng(0).integers(20_200_000, 20_240_000, 200)},
        {"student": 20230101 + np.arange(25)},
        {"budget": [20100101, 20200505, 19991231]},
    ],
)
def test_other_eight_digit_numbers_stay_numbers(table_of, columns):
    assert table_of(**columns).formats[next(iter(columns))].kind == "number"


def test_new_rows_follow_the_first_table_on_whether_eight_digits_are_dates(csv_of):
    for source in (csv_of(x=COMPACT[:1]), pd.DataFrame({"x": COMPACT[:1]})):
        assert read_source(source, like={"x": ColumnFormat("date")}).frame["x"][0] == DAYS[0]
    assert read_source(csv_of(x=COMPACT), like={"x": ColumnFormat("number")}).frame["x"].tolist() == COMPACT


@pytest.mark.parametrize("name", ["joined", "created_at", "LastLogin", "Member since"])
def test_serials_under_an_events_name_are_asked_about(table_of, name):
    table = table_of(**{name: SERIALS})
    (doubt,) = table.doubts
    assert (doubt.column, doubt.may_be_dates) == (name, True)
    assert "44608 is 2022-02-16" in doubt.text
    assert table.frame[name].tolist() == SERIALS


@pytest.mark.parametrize(
    "columns",
    [
        {"salary": SERIALS},
        {"start_salary": SERIALS},
        {"steps per day": SERIALS},
        {"joined": [f"${serial}" for serial in SERIALS]},
        {"joined": [serial - 44000 for serial in SERIALS]},
        {"signup_date": SERIALS},
    ],
)
def test_amounts_and_plain_dates_raise_no_question(table_of, columns):
    assert table_of(**columns).doubts == []


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_project_keeps_the_question_and_the_new_formats(csv_of, tmp_path):
    data = csv_of(joined=SERIALS, came=["9:30 AM", "2:00 PM", "4:15 PM"] * 10, tags=[["a", "b"], ["b"], ["c"]] * 10)
    result = mai_core.cluster(data, k=2, method="plain")
    result.save(tmp_path / "it.mai")
    opened = mai_core.load(tmp_path / "it.mai")
    assert any("may hold dates" in note for note in opened.notes)
    in_24_hours = data.replace(b"2:00 PM", b"14:00").replace(b"4:15 PM", b"16:15").replace(b" AM", b"")
    assert opened.assign(in_24_hours)["cluster"].tolist() == result.labels.tolist()


def test_times_with_am_and_pm_are_seconds_since_midnight(files, table_of):
    assert read_table(files / "am_pm.csv").frame["arrival_time"].mean() == pytest.approx(40374)
    table = table_of(came=["2:56 PM", "12:05 am", "12:00 p.m.", "9\u202fAM", "14:30"])
    assert (table.frame["came"] / 60).tolist() == [14 * 60 + 56, 5, 12 * 60, 9 * 60, 14 * 60 + 30]
    assert "since midnight" in table.notes[0]
    assert (table_of(came=["9 am", "5 pm", "11 am"]).frame["came"] / 3600).tolist() == [9, 17, 11]


def test_picometres_are_no_times(table_of):
    assert table_of(radius=["5 pm", "7 pm", "11 pm"]).frame["radius"].tolist() == [5, 7, 11]


def test_a_workbooks_hours_do_not_wrap_and_its_old_dates_stay_dates(files):
    frame = read_table(files / "times.xlsx").frame
    assert (frame["hmm"] / 3600).tolist() == [6, 30, 60, 12]
    assert as_days(frame["old"])[-1] == "1900-01-01"


@pytest.mark.parametrize("epoch", [WINDOWS_EPOCH, MAC_EPOCH])
def test_a_column_of_only_long_times_is_told_by_its_format(epoch):
    book = openpyxl.Workbook()
    book.epoch = epoch
    book.active.append(["worked", "clocked"])
    for days in (1, 1.5, 100.25):
        book.active.append([days, 43000 + days])
        for cell in book.active[book.active.max_row]:
            cell.number_format = "h:mm"
    book.save(file := io.BytesIO())
    table = read_table(file.getvalue())
    assert (table.frame["worked"] / 3600).tolist() == [24, 36, 2406]
    assert table.formats["clocked"].kind == "date"


def test_long_times_as_an_ods_file_spells_them(table_of):
    worked = table_of(worked=["06:30:00", "PT24H30M00S", "PT100H00M00S", "P1DT2H"]).frame["worked"]
    assert (worked / 3600).tolist() == [6.5, 24.5, 100, 26]


def test_without_formats_long_times_are_told_by_the_shorter_ones_beside_them():
    early = dt.datetime(1900, 1, 1, 6)
    values = np.array([[dt.time(6), early], [early, early]], dtype=object)
    _restore_hours_among_times(values)
    assert values[1].tolist() == [dt.timedelta(hours=30), early]
