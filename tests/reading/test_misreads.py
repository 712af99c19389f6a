"""Cells that are easily taken for something else: currencies, times of day, short years and small units."""

import io

import numpy as np
import pandas as pd
import pytest
from dateutil import parser

import mai_core
from mai_core import read_table
from mai_core.data.columns.roles import guess_roles
from mai_core.data.numbers import to_numbers
from mai_core.reading.formats.statistics_times import time_conversion
from mai_core.reading.source import read_source
from mai_core.reading.table import ColumnFormat

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

AMOUNTS = np.arange(30) * 37 % 101 + 20.5
TIMES = ["9:30", "14:05", "23:59", "0:15"] * 6


def role_of(table, name):
    return guess_roles(table)[name].role


def priced(*layouts):
    return [layouts[at % len(layouts)].format(amount) for at, amount in enumerate(AMOUNTS)]


@pytest.mark.parametrize("layouts", [("${}", "€{}"), ("{} USD", "{} JPY"), ("${}", "USD {}", "CAD {}")])
def test_amounts_in_mixed_currencies_are_left_out_and_the_user_is_told(csv_of, layouts):
    with pytest.warns(UserWarning, match="“price” .amounts in mixed currencies; convert"):
        result = mai_core.cluster(csv_of(price=priced(*layouts)), 2, method="plain")
    assert result.labels.tolist() == mai_core.cluster(csv_of(price=[1] * 30), 2, method="plain").labels.tolist()


@pytest.mark.parametrize("layouts", [("${}", "{} USD", "US${}"), ("€{}", "{} EUR", "{}"), ("{} kr", "{} SEK")])
def test_one_currency_may_be_written_in_several_ways(table_of, layouts):
    table = table_of(price=priced(*layouts))
    assert (role_of(table, "price"), table.doubts) == ("continuous", [])
    assert table.frame["price"].tolist() == AMOUNTS.tolist()


@pytest.mark.parametrize(
    ("column", "cells", "left_out"),
    [
        ("currency", ["USD", "JPY"], ["salary", "bonus_amount"]),
        ("salary_currency", ["USD", "JPY"], ["salary"]),
        ("preferred_currency", ["USD", "JPY"], []),
        ("currency", ["USD", "$"], []),
    ],
)
def test_a_column_of_currencies_speaks_for_the_amounts_that_it_prices(table_of, column, cells, left_out):
    amounts = dict.fromkeys(["salary", "bonus_amount", "salary_in_usd", "payment_days"], AMOUNTS)
    table = table_of(**amounts, **{column: cells * 15})
    assert [name for name in table.frame if role_of(table, name) == "ignore"] == left_out


def test_a_new_row_in_another_currency_is_flagged_and_not_taken_at_face_value(csv_of):
    result = mai_core.cluster(csv_of(price=priced("${}")), 2, method="plain")
    new = csv_of(price=["$30", "30 USD", "30", "¥30"])
    assert result.assign(new)["flags"].tolist() == ["", "", "", "unreadable value in price"]
    as_saved_before = {"price": ColumnFormat("number", ".", "$", amounts=True)}
    assert read_source(new, like=as_saved_before).frame["price"].tolist() == [30] * 4


@pytest.mark.parametrize("name", ["start_time", "EndTime", "arrival", "created_at", "Time of day", "hours worked"])
def test_two_parts_under_a_clocks_name_are_hours_and_minutes(table_of, name):
    table = table_of(**{name: TIMES})
    assert (table.frame[name][:4] / 60).tolist() == [570, 845, 1439, 15]
    assert table.doubts == []


@pytest.mark.parametrize(
    ("name", "cells"),
    [("lap_time", TIMES), ("time_to_close", TIMES), ("start_delay", TIMES), ("start_time", ["9:30", "47:10"] * 6)],
)
def test_two_parts_of_a_length_stay_minutes_and_seconds(table_of, name, cells):
    table = table_of(**{name: cells})
    assert (table.frame[name][0], table.doubts) == (570, [])


@pytest.mark.parametrize("name", ["time", "endurance"])
def test_two_parts_under_any_other_name_are_asked_about(table_of, name):
    (doubt,) = table_of(**{name: TIMES}).doubts
    assert "could be a time of day, or minutes and seconds" in doubt.text


def test_new_times_are_read_as_the_first_tables_were(csv_of, table_of):
    new = csv_of(start_time=["9:30", "09:30:00", "9:30 AM"])
    assert read_source(new, like=table_of(start_time=TIMES).formats).frame["start_time"].tolist() == [34_200] * 3
    assert read_source(new, like={"start_time": ColumnFormat("duration")}).frame["start_time"][0] == 570


@pytest.mark.parametrize("period", [24, 1440])
def test_a_cyclic_time_of_day_wraps_at_midnight(csv_of, period):
    data = csv_of(start_time=["23:50", "0:10", "11:50", "12:10"] * 6)
    labels = mai_core.cluster(data, 2, method="plain", cyclic={"start_time": period}, ignore="age").labels
    assert labels[0] == labels[1] != labels[2] == labels[3]


@pytest.mark.parametrize("layout", ["%d-%b-%y", "%d/%m/%y", "%d%b%y", "%d %B %y %H:%M"])
@pytest.mark.parametrize(
    ("name", "years"),
    [
        ("born", range(1945, 2006)),
        ("DOB", range(1918, 1961)),
        ("birth_date", [1931, 1968, 2004]),
        ("born", range(2022, 2031)),
        ("x", range(1935, 2000)),
        ("ordered", [1998, *range(2010, 2031)]),
        ("maturity", range(2030, 2060)),
    ],
)
def test_two_digit_years_get_their_century(table_of, name, years, layout):
    days = [pd.Timestamp(year, 7, 25) for year in years]
    assert table_of(**{name: [day.strftime(layout) for day in days]}).frame[name].tolist() == days


def test_a_century_is_pointed_out_only_where_another_was_likely(table_of):
    assert "read as 1950 to 1999" in table_of(born=["25-Jul-50", "25-Jul-99"]).doubts[0].text
    assert table_of(born=["25-Jul-85", "25-Jul-04"]).doubts == []


def test_the_century_does_not_move_with_todays_date(csv_of, monkeypatch):
    monkeypatch.setattr(parser.DEFAULTPARSER.info, "_year", 2090)
    monkeypatch.setattr(parser.DEFAULTPARSER.info, "_century", 2000)
    data = csv_of(seen=["25-Jul-76", "25-Jul-77", "25/07/68", "25/07/69"])
    assert read_table(data).frame["seen"].dt.year.tolist() == [1976, 1977, 1968, 1969]
    as_saved_before = read_source(data, like={"seen": ColumnFormat("date")})
    assert as_saved_before.frame["seen"].dt.year.tolist() == [2076, 1977, 2068, 1969]


def test_a_saved_model_reads_short_years_and_monthly_dates_as_its_table_was_read(csv_of, tmp_path):
    born = [f"{month:02}/01/{year}" for year in range(20, 60, 2) for month in (2, 5, 9)]
    result = mai_core.cluster(csv_of(born=born), 4, method="plain", continuous="born", ignore="age")
    result.save(tmp_path / "it.mai")
    assigned = mai_core.load(tmp_path / "it.mai").assign(csv_of(born=born[:2]))  # alone, these would be of 2020
    assert assigned["cluster"].tolist() == result.labels[:2].tolist()
    assert assigned["flags"].tolist() == ["", ""]


def test_new_short_years_follow_a_table_that_had_full_ones(table_of, csv_of):
    formats = table_of(born=["1950-07-25", "1984-07-25"]).formats
    assert read_source(csv_of(born=["25/07/55"]), like=formats).frame["born"][0].year == 1955


def test_a_filters_short_year_is_read_as_its_columns(csv_of):
    data = csv_of(born=[f"25/07/{year}" for year in range(50, 90)])
    assert (mai_core.cluster(data, 2, method="plain", where="born < 01/01/60").labels >= 0).sum() == 10


def test_text_that_is_turned_into_numbers_is_read_alike_in_any_batch():
    cells = pd.Series([f"{month:02}/01/{year}" for year in range(20, 60, 2) for month in (2, 5, 9)], name="born")
    assert to_numbers(cells)[0] == to_numbers(cells[:1])[0]


@pytest.mark.parametrize("layout", ["%m/%d/%Y", "%d/%m/%Y"])
@pytest.mark.parametrize("months", [12, 30])
def test_firsts_of_months_fall_in_their_months(table_of, layout, months):
    days = pd.date_range("2022-01-01", periods=months, freq="MS")
    table = table_of(month=days.strftime(layout))
    assert table.frame["month"].tolist() == days.tolist()
    assert "set the date order" in table.doubts[0].text


def test_days_of_one_january_stay_there_if_they_have_times_or_the_user_says_so(table_of, csv_of):
    moments = pd.date_range("2024-01-01", periods=30, freq="7h")
    assert table_of(seen=moments.strftime("%d/%m/%Y %H:%M")).frame["seen"].tolist() == moments.tolist()
    told = read_table(csv_of(seen=moments.strftime("%d/%m/%Y")), day_first=True)
    assert told.frame["seen"].tolist() == moments.normalize().tolist()


def test_sas_dates_in_any_case_and_language_are_dates(files):
    frame = read_table(files / "sas_date_formats.xpt").frame
    assert frame["d"][0] == frame["e"][0] == pd.Timestamp("2022-12-21")


@pytest.mark.parametrize(
    ("display_format", "number"),
    [("yymmdd10.", 23_000), ("NLDATEW20.", 23_000), ("YEAR4.", 23_000), ("DEUDFDT20.", 23_000 * 86_400)],
)
def test_sas_formats_of_days_and_of_seconds(display_format, number):
    assert time_conversion("read_xport", display_format)(pd.Series([number]))[0] == pd.Timestamp("2022-12-21")


@pytest.mark.parametrize("display_format", ["best12.", "DOLLAR8.2", "EUROX10.2", "YEARS."])
def test_other_sas_formats_hold_plain_numbers(display_format):
    assert time_conversion("read_xport", display_format) is None


@pytest.mark.parametrize("factor", [0.001, 1, 1000, 1_000_000])
def test_a_change_of_units_leaves_a_few_amounts_continuous(factor):
    weights = np.array([26.364, 32.641, 33.628, 32.394, 25.217, 21.5] * 10) * factor
    data = pd.DataFrame({"x": weights.round(6), "plan": ["a", "b"] * 30}).to_csv(index=False)
    assert role_of(read_table(io.StringIO(data), decimal="."), "x") == "continuous"


@pytest.mark.parametrize(
    ("name", "codes"),
    [
        ("http_status", [200, 404, 500]),
        ("Dept", [10, 20, 30]),
        ("zip", [10001, 60614, 94110]),
        ("x", [101, 102, 201, 202]),
        ("x", [1, 2, 3, 98, 99]),
        ("x", [0, 100]),
    ],
)
def test_a_few_codes_stay_categories(table_of, name, codes):
    assert role_of(table_of(**{name: codes * 10}), name) == "categorical"


@pytest.mark.parametrize(("name", "code"), [("diag_code", "V57"), ("StockCode", "85123A"), ("zip", "10001-1234")])
def test_a_code_that_is_no_number_is_kept_among_those_that_are(table_of, name, code):
    codes = [*map(str, range(400, 430)), code] * 10
    table = table_of(**{name: codes, "dose": codes})
    assert table.frame[name].tolist() == codes
    assert role_of(table, name) == "categorical"
    assert table.frame["dose"].dtype == float
