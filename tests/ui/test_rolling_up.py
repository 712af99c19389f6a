"""Rolling a log up and joining a table, on the Data page."""

from datetime import date

import pandas as pd
import pytest

from mai_core.data.conditions import Condition
from mai_core.workspace import tables
from mai_core.workspace.state.loading import Upload


@pytest.fixture
def log(visitor, two_periods):
    visitor.tab.open_upload(Upload("log.csv", two_periods.to_csv(index=False).encode()))
    assert visitor.tab.attempt[1].wait(60)
    visitor.tab.catch_up()
    visitor.open("data")
    return visitor


def press(visitor, label):
    visitor.press(label)
    visitor.settle()


def rows_of(visitor):
    return visitor.ws.dataset.source.frame


def details(ids):
    return Upload("ages.csv", pd.DataFrame({"customer_id": ids, "age": 30.5}).to_csv(index=False).encode())


def test_the_offer_is_previewed_changed_taken_and_undone(log, two_periods):
    press(log, "One row for each ` customer_id `")
    assert "Preview: 60 rows" in log.words() and len(rows_of(log)) == len(two_periods)

    log.widget("date_input", "As of").set_value(date(2024, 1, 28))
    log.settle()
    log.widget("multiselect", "Columns to drop").set_value(["number of rows"])
    log.settle()
    assert "228 rows after the as-of date" in log.words()
    press(log, "Use these rows")
    assert len(rows_of(log)) == 59 and "number of rows" not in rows_of(log)

    press(log, "Undo")
    assert len(rows_of(log)) == len(two_periods)
    press(log, "Redo")
    assert len(rows_of(log)) == 59


def test_a_filter_and_a_code_that_were_set_on_the_lines_act_in_the_roll_up(visitor):
    lines = pd.DataFrame({"customer_id": list("abcdef") * 5, "amount": range(1, 31), "till": ["in", "out"] * 15})
    visitor.tab.open_upload(Upload("log.csv", lines.to_csv(index=False).encode()))
    assert visitor.tab.attempt[1].wait(60)
    visitor.tab.catch_up()
    visitor.ws.rows.keep_where(Condition("amount", ">", "10"))
    visitor.ws.columns.add_gap_codes({"amount": ["30"]})
    visitor.open("data")
    press(visitor, "One row for each ` customer_id `")
    assert f"a total amount of {sum(range(11, 30))}.00, 19 rows, 6 IDs" in visitor.words()

    visitor.ws.view.draft.set_conditions([Condition("till", "=", "in")])
    visitor.settle()
    press(visitor, "Use these rows")
    assert rows_of(visitor)["total amount"].sum() == sum(range(1, 30, 2))


def test_the_page_asks_about_an_amount_that_may_be_the_orders(visitor):
    orders = pd.DataFrame({"customer_id": list("abcdef") * 3, "order_id": range(18), "amount": range(20, 38)})
    lines = pd.concat([orders.assign(item="tea"), orders.assign(item="jam")])
    visitor.tab.open_upload(Upload("log.csv", lines.to_csv(index=False).encode()))
    assert visitor.tab.attempt[1].wait(60)
    visitor.tab.catch_up()
    visitor.open("data")
    visitor.press("One row for each ` customer_id `")
    visitor.app.run()
    assert visitor.ws.view.draft.preview().wait(60)
    assert "Amount is for" in visitor.app.run().error[0].value
    visitor.widget("selectbox", "Amount is for").set_value("order")
    visitor.settle()
    assert f"a total amount of {sum(range(20, 38))}.00, 18 orders, 36 rows" in visitor.words()


def test_the_offer_can_be_declined_and_a_plain_table_gets_none(log):
    press(log, "Keep the rows as they are")
    assert not [button for button in log.app.button if button.label.startswith("One row")]
    log.tab.open_sample("penguins")
    assert not [button for button in log.settle().button if button.label.startswith("One row")]


def test_a_join_counts_its_matches_and_a_refused_one_loses_nothing(log):
    ws = tables.roll_up_as_offered(log.ws)
    tables.join(ws, "customer_id", details(["001", "001"]))
    assert "001" in log.settle(errors=1).error[0].value and log.ws is ws

    tables.join(ws, "customer_id", details(["001", "002", "x"]))
    log.settle()
    assert "2 of the table's 60 rows matched, and 2 of that file's 3" in log.words()
    assert rows_of(log)["age"].count() == 2
    press(log, "Remove the join")
    assert "age" not in rows_of(log) and len(rows_of(log)) == 60
