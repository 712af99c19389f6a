"""Times with a zone keep their clock as written, but not for a model that was saved when they were moved to UTC."""

import io

import pandas as pd
import pytest

from mai_core import read_table
from mai_core.data.filters import Condition
from mai_core.data.logs.rolling import rolled_up
from mai_core.data.logs.steps import RollUp
from mai_core.reading.source import read_source
from mai_core.reading.table import COLUMN_FORMAT
from mai_core.reading.values.columns import without_codes

# Friday evenings in Los Angeles, on both sides of a change of the clocks. In UTC they are early on Saturdays.
CLOCK = pd.Series(pd.date_range("2024-03-01 20:30", periods=4, freq="7D"))
ZONED = CLOCK.dt.tz_localize("America/Los_Angeles")


def as_csv(cells):
    return pd.DataFrame({"at": cells, "n": range(len(cells))}).to_csv(index=False).encode()


def as_parquet(cells):
    file = io.BytesIO()
    pd.DataFrame({"at": cells}).to_parquet(file)
    return file.getvalue()


SOURCES = {
    "iso": lambda: as_csv(ZONED.map(pd.Timestamp.isoformat)),
    "spaced": lambda: as_csv(ZONED.dt.strftime("%Y-%m-%d %H:%M:%S %z")),
    "hours only": lambda: as_csv(ZONED.dt.strftime("%Y-%m-%d %H:%M:%S.000%z").str[:-2]),
    "named": lambda: as_csv(ZONED.dt.strftime("%m/%d/%Y %I:%M %p GMT%z")),
    "mail": lambda: as_csv(ZONED.dt.strftime("%a, %d %b %Y %H:%M:%S %z")),
    "frame": lambda: pd.DataFrame({"at": ZONED}),
    "arrow": lambda: pd.DataFrame({"at": ZONED}).convert_dtypes(dtype_backend="pyarrow"),
    "objects": lambda: pd.DataFrame({"at": ZONED.astype(object)}),
    "parquet": lambda: as_parquet(ZONED),
}


@pytest.mark.parametrize("source", SOURCES)
def test_the_clock_is_kept_in_a_first_table_and_in_new_rows(source):
    table = read_table(SOURCES[source]())
    assert table.frame["at"].tolist() == CLOCK.tolist()
    plain = read_table(as_csv(CLOCK))
    assert read_source(SOURCES[source](), like=plain.formats).frame["at"].tolist() == CLOCK.tolist()


@pytest.mark.parametrize("source", SOURCES)
def test_a_format_that_was_saved_without_the_field_reads_in_utc(source):
    saved = COLUMN_FORMAT.write(read_table(SOURCES[source]()).formats["at"], None)
    del saved["is_local_time"]
    table = read_source(SOURCES[source](), like={"at": COLUMN_FORMAT.read(saved, None)})
    assert table.frame["at"].tolist() == ZONED.dt.tz_convert(None).tolist()


def test_days_in_a_log_end_at_the_local_midnight():
    log = read_table(pd.DataFrame({"who": list("abab"), "at": ZONED.astype(str)}))
    table = rolled_up(log, RollUp("who", when="at", as_of="2024-03-22"))
    assert table.frame["days since last seen"].tolist() == [7, 0]


def test_a_filter_and_a_missing_value_code_may_be_written_as_the_cells_are():
    table = read_table(SOURCES["iso"]())
    cell = table.cells["at"][0]
    assert Condition("at", "=", cell).read_like(table.formats["at"]).value == "2024-03-01 20:30:00"
    assert without_codes(table.frame["at"], [cell]).isna().tolist() == [True, False, False, False]
