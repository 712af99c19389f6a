"""Who moved, on the Hand over page."""

import io
from datetime import date

import pandas as pd
import pytest

from mai_core import cluster
from mai_core.cli import main
from mai_core.workspace.state.loading import Upload

PLANTED = "46 stayed in their cluster and 10 moved to another. 1 arrived and 3 left."


def as_upload(name, table):
    return Upload(name, table.to_csv(index=False).encode())


def open_project(visitor, path):
    visitor.tab.open_upload(Upload(path.name, path.read_bytes()))
    assert visitor.tab.attempt[1].wait(120)
    visitor.tab.catch_up()


def downloaded(visitor, label):
    visitor.press(label)
    visitor.settle()
    return io.BytesIO(visitor.tab.downloads.files[-1].job.result)


def test_a_plain_table_has_its_id_chosen_and_can_do_without(visitor, mixed, tmp_path):
    table = mixed.assign(person_id=[f"p{number}" for number in range(len(mixed))])
    cluster(table, 2, method="plain").save(tmp_path / "it.mai")
    open_project(visitor, tmp_path / "it.mai")
    visitor.tab.take_new_rows(as_upload("new.csv", table[10:]))
    visitor.section("New rows", "handover")
    assert "110 stayed in their cluster and 0 moved to another. 0 arrived and 10 left." in visitor.words()

    visitor.widget("selectbox", "ID column").set_value("city")
    assert "more than one row" in visitor.settle(errors=1).error[0].value
    visitor.widget("selectbox", "ID column").set_value("")
    visitor.settle()
    assert "stayed" not in visitor.words()


@pytest.mark.slow
def test_a_log_is_compared_with_itself_and_with_a_new_one(visitor, two_periods, tmp_path):
    cluster(two_periods, 2, method="plain", per="customer_id", as_of="2024-01-28").save(tmp_path / "it.mai")
    open_project(visitor, tmp_path / "it.mai")
    visitor.section("Files", "handover")
    lines = pd.read_csv(downloaded(visitor, "Log as CSV"))
    assert len(lines) == len(two_periods)
    assert lines["customer_id"][lines["cluster"].isna()].unique().tolist() == [59]

    visitor.section("New rows", "handover")
    visitor.widget("button_group", "Later rows").set_value("Who moved within this log")
    assert not visitor.settle().warning and PLANTED in visitor.words()
    assert len(pd.read_excel(downloaded(visitor, "Moves as a workbook"), "IDs")) == 60
    visitor.widget("date_input", "Last day").set_value(date(2024, 1, 10))
    assert "were scaled to the 28" in visitor.settle().info[0].value

    visitor.widget("button_group", "Later rows").set_value("A new file")
    visitor.tab.take_new_rows(as_upload("new.csv", two_periods[two_periods["date"] > "2024-01-28"]))
    visitor.settle()
    assert PLANTED in visitor.words() and "period lowers" not in visitor.words()
    visitor.widget("date_input", "As-of date").set_value(date(2024, 2, 10))
    visitor.settle()
    assert visitor.words().count("A shorter period lowers") == 1
    visitor.press("Use the last day")
    visitor.settle()
    assert "period lowers" not in visitor.words()


@pytest.mark.slow
def test_a_joined_model_alone_asks_for_its_second_table(visitor, mixed, tmp_path):
    table = mixed.assign(person_id=range(len(mixed)))
    own, details = table.drop(columns="plan"), table[["person_id", "plan"]]
    own.to_csv(tmp_path / "own.csv", index=False)
    details.to_csv(tmp_path / "details.csv", index=False)
    flags = ["--join", tmp_path / "details.csv", "--id", "person_id", "--save", tmp_path / "it.mai", "--without-rows"]
    main(["cluster", str(tmp_path / "own.csv"), "-k", "2", "--method", "plain", *map(str, flags)])
    open_project(visitor, tmp_path / "it.mai")
    visitor.tab.take_new_rows(as_upload("new.csv", own))
    assert "Give that table too" in visitor.open("handover", errors=1).error[0].value

    visitor.tab.periods.details.set(as_upload("details.csv", details))
    assert visitor.settle().dataframe[2].value["New rows"].tolist() == [60, 60]
    assert "open the whole project" in visitor.words()
