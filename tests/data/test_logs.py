"""Rolling a log up, and joining a table."""

import duckdb
import numpy as np
import pandas as pd
import pytest

from benchmarks.logs import Shop, planted_log
from mai_core import InputError, cluster, load, read_table
from mai_core.data.columns.specs import specs_for
from mai_core.data.dataset import Dataset
from mai_core.data.logs.guessing import guess_roll_up, repeated_id
from mai_core.data.logs.joining import joined
from mai_core.data.logs.rolling import rolled_up
from mai_core.data.logs.steps import RollUp
from mai_core.evaluation.scores import ari

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

AS_OF = "2024-10-31"
SMALL = b"""CustomerID,InvoiceNo,Date,Quantity,Price,Town
007,1,2024-01-05,2,1.10,Leeds
007,1,2024-01-05,2,1.10,Leeds
007,C2,2024-01-09,-4,1.10,Leeds
7,3,2024-01-07,1,5.00,York
,4,2024-01-08,1,9.00,York
ab,5,2024-01-02,1,2.00,Hull
AB,6,soon,3,2.00,Bath
AB,7,2024-01-03,,2.00,Bath
late,8,2024-02-01,1,1.00,Hull
"""


@pytest.fixture(scope="module")
def messy_log():
    """It has missing values in every column, returns, repeated lines, and a town that is constant within a customer."""
    log, _ = planted_log(Shop(customers=80), 7)
    rng = np.random.default_rng(0)
    log = log.assign(order_id=log["order_id"].astype(str), town="town " + log["customer_id"].str[-1])
    log = pd.concat([log, log.iloc[:20]], ignore_index=True)
    return log.mask(rng.random(log.shape) < 0.03)


def percent(test, column):
    return f"100.0 * count(*) FILTER ({test}) / nullif(count({column}), 0)"


def in_duckdb(log, expressions, has_orders):
    selected = ", ".join(f'{sql} AS "{name}"' for name, sql in expressions.items())
    rows = f"FROM filled WHERE customer_id IS NOT NULL AND (date IS NULL OR date::DATE <= '{AS_OF}')"
    connection = duckdb.connect()
    connection.register("log", log.assign(line=np.arange(len(log))))
    # A line takes a buyer or a date that it lacks from its order.
    order = "coalesce(order_id, 'line ' || line)" if has_orders else "line"
    filled = ", ".join(f"coalesce({each}, max({each}) OVER its_order) AS {each}" for each in ("customer_id", "date"))
    connection.sql(
        f"CREATE VIEW filled AS SELECT * REPLACE ({filled}) FROM log WINDOW its_order AS (PARTITION BY {order})"
    )
    return connection.sql(f"SELECT customer_id, {selected} {rows} GROUP BY 1").df().set_index("customer_id")


def assert_equals_duckdb(table, log, expressions):
    ours = table.cells.set_index("customer_id")
    theirs = in_duckdb(log, expressions, bool(table.steps.rolling.asked.visit))
    assert sorted(ours.index) == sorted(theirs.index)
    for name, wanted in theirs.loc[ours.index].items():
        if wanted.dtype.kind in "fi":
            np.testing.assert_allclose(ours[name].astype(float), wanted.astype(float), atol=1e-7, err_msg=name)
        else:
            assert ours[name].fillna("").tolist() == wanted.fillna("").tolist()


def test_every_default_figure_equals_duckdb(messy_log):
    asked = RollUp("customer_id", "date", ("quantity", "price"), "order_id", AS_OF)
    table = rolled_up(read_table(messy_log.to_csv(index=False).encode()), asked)
    hours = {"night": (0, 5), "morning": (6, 11), "afternoon": (12, 17), "evening": (18, 23)}
    expressions = {
        "days since last seen": f"DATE '{AS_OF}' - max(date)::DATE",
        "days since first seen": f"DATE '{AS_OF}' - min(date)::DATE",
        "number of rows": "count(*)",
        "number of orders": "count(DISTINCT order_id)",
        "total amount": "sum(quantity * price)",
        "mean amount per order": "sum(quantity * price) FILTER (order_id IS NOT NULL) / count(DISTINCT order_id)",
        "mean amount per row": "avg(quantity * price)",
        "share returned": percent("quantity * price < 0", "quantity * price"),
        "share at weekends": percent("isodow(date) > 5", "date"),
        **{
            f"share in the {time}": percent(f"hour(date) BETWEEN {a} AND {b}", "date") for time, (a, b) in hours.items()
        },
        **{f"category: aisle {at} share": percent(f"category = 'aisle {at}'", "category") for at in range(8)},
        "mean quantity": "avg(quantity)",
        "mean price": "avg(price)",
        "town": "max(town)",
    }
    assert set(table.frame) == {"customer_id", *expressions}
    assert_equals_duckdb(table, messy_log, expressions)


@pytest.mark.parametrize(
    ("column", "summary", "name", "sql"),
    [
        ("price", "total", "total price", "sum(price)"),
        ("price", "median", "median price", "median(price)"),
        ("price", "lowest", "lowest price", "min(price)"),
        ("price", "highest", "highest price", "max(price)"),
        ("price", "latest", "price", "last(price ORDER BY date NULLS FIRST, line) FILTER (price IS NOT NULL)"),
        ("category", "different", "number of different category", "count(DISTINCT category)"),
        ("quantity", "shares", "quantity: 2 share", percent("quantity = 2", "quantity")),
        ("quantity", "drop", "active days", "count(DISTINCT date::DATE)"),
    ],
)
def test_every_other_summary_equals_duckdb(messy_log, column, summary, name, sql):
    table = rolled_up(read_table(messy_log), RollUp("customer_id", "date", as_of=AS_OF, choices=((column, summary),)))
    assert_equals_duckdb(table, messy_log, {name: sql})


def test_the_commonest_value_is_one_that_no_other_outnumbers(messy_log):
    asked = RollUp("customer_id", choices=(("category", "commonest"),))
    commonest = rolled_up(read_table(messy_log), asked).cells.set_index("customer_id")["commonest category"]
    query = """SELECT customer_id, category FROM messy_log WHERE category IS NOT NULL GROUP BY 1, 2
        QUALIFY count(*) = max(count(*)) OVER (PARTITION BY customer_id)"""
    assert set(commonest.dropna().items()) <= set(duckdb.sql(query).fetchall())
    assert commonest.notna().all()


def test_ids_stay_as_written_and_nothing_is_dropped_in_silence():
    log = read_table(SMALL)
    asked = guess_roll_up(log, "CustomerID")
    assert asked == RollUp("CustomerID", "Date", ("Quantity", "Price"), "InvoiceNo")
    table = rolled_up(log, RollUp("CustomerID", "Date", ("Quantity", "Price"), "InvoiceNo", "2024-01-10"))
    assert table.cells["CustomerID"].tolist() == ["007", "7", "ab", "AB"]
    assert table.frame["total amount"].tolist() == [0, 5, 2, 6]
    assert table.frame["number of orders"].tolist() == [2, 1, 1, 2]
    assert table.frame["days since last seen"].tolist() == [1, 3, 8, 7]
    notes = " ".join(table.notes)
    for words in (
        "Rolled 7 rows up into 4",
        "1 row with no “CustomerID”",
        "1 row after the as-of date, 2024-01-10, and with them 1 ID",
        "1 row whose “Date” is blank, unreadable",
        "1 row with no readable amount",
        "1 row with a negative amount",
        "1 row equal to an earlier one",
    ):
        assert words in notes


def test_codes_that_are_mostly_numbers_keep_their_letters():
    codes = [str(20_000 + at) for at in range(200)] + ["85123A", "85123B"]
    log = pd.DataFrame({"user_id": [at % 2 for at in range(404)], "StockCode": np.repeat(codes, 2)})
    table = rolled_up(read_table(log.to_csv(index=False).encode()), RollUp("user_id"))
    assert table.frame["number of different StockCode"].tolist() == [202, 202]
    assert not any("became missing values" in note for note in table.notes)


def test_a_value_that_few_customers_have_names_no_column():
    items = ["secret"] * 30 + ["bread", "milk", "eggs"] * 40
    log = pd.DataFrame({"user_id": [0] * 30 + [1 + at // 6 for at in range(120)], "item": items})
    names = list(rolled_up(read_table(log), RollUp("user_id")).frame)
    assert "item: bread share" in names
    assert "item: secret share" not in names


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"when": "Town"}, "not read as dates"),
        ({"amount": "Town"}, "must be numbers"),
        ({"amount": "Quantity*Cost"}, "no column “Cost”"),
        ({"visit": "CustomerID"}, "is the ID"),
        ({"as_of": "5/1/2024"}, "2024-12-31"),
        ({"as_of": "2023-01-01"}, "runs from 2024-01-02 to 2024-02-01"),
        ({"when": "", "as_of": "2024-01-05"}, "needs the log's column of dates"),
        ({"summary": "Town=mean"}, "Use one of: shares"),
        ({"summary": "Twon=drop"}, "Cannot sum up “Twon”"),
        ({"per": None, "when": "Date"}, "Name its ID"),
        ({"per": None, "join": SMALL}, "both tables share"),
        ({"join": SMALL}, "such as “007” in rows 1 and 2"),
        ({"join": b"CustomerID,age\n07,30\n0007,40\n"}, "leading zeros"),
        ({"join": b"Client,age\nx1,30\n"}, "no column “CustomerID” to join by"),
    ],
)
def test_bad_choices_are_refused_with_their_cause(keywords, words):
    with pytest.raises(InputError, match=words):
        cluster(SMALL, 2, **{"per": "CustomerID"} | keywords)


def test_a_join_counts_both_sides_and_points_out_lost_zeros():
    table = read_table(b"id,age\n007,30\n012,40\n5,50\n,60\n")
    details = read_table(b"ID,age,town\n7,31,Leeds\n012,41,York\n5,51,Hull\n")
    both = joined(table, "id", details, "towns.csv")
    assert both.frame["age (joined)"].fillna(0).tolist() == [0, 41, 51, 0]
    assert both.cells["town"].fillna("").tolist() == ["", "York", "Hull", ""]
    notes = " ".join(both.notes)
    assert "2 of the table's 4 rows matched, and 2 of that file's 3" in notes
    assert "“007” and “7”" in notes


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"order_id": np.arange(300) // 2, "Customer No": np.arange(300) // 10}, "Customer No"),
        ({"device_id": np.arange(300) // 10, "at": pd.date_range("2024-01-01", periods=300)}, "device_id"),
        ({"customer_id": np.arange(300), "store_id": np.arange(300) // 10, "at": pd.Timestamp("2024-01-01")}, None),
        ({"customer": ["new", "old", "trade"] * 100, "customer age": np.arange(300) % 60}, None),
        ({"customer_id": [*range(298), 0, 1]}, None),
    ],
)
def test_only_a_log_is_taken_for_one(columns, expected):
    assert repeated_id(read_table(pd.DataFrame(columns))) == expected


def test_many_shares_count_for_no_more_than_a_few_and_chance_for_little():
    def weights(shop):
        log = read_table(planted_log(shop, 3)[0])
        table = rolled_up(log, guess_roll_up(log, "customer_id"))
        specs = specs_for(dict.fromkeys(table.frame, "continuous") | {"customer_id": "ignore"})
        return Dataset("log", table, specs).features.preparation.weights

    few, many = (weights(Shop(categories=categories, liking=0.8, habits=())) for categories in (8, 12))
    totals = [sum(weight for name, weight in each.items() if name.startswith("category")) for each in (few, many)]
    assert totals[0] == pytest.approx(totals[1])
    assert few["share at weekends"] < few["category: aisle 0 share"] / 2


def test_groups_are_found_by_what_and_when_they_buy():
    log, groups = planted_log(Shop(3, 300, 6), 11)
    rows = cluster(log, 3, per="customer_id").rows()
    assert ari(groups[rows["customer_id"]].to_numpy(), rows["cluster"].to_numpy()) > 0.85


@pytest.mark.slow
@pytest.mark.parametrize("without_rows", [False, True])
def test_a_saved_model_rolls_up_and_joins_a_new_log_alike(messy_log, without_rows, tmp_path):
    details = pd.DataFrame({"customer_id": [f"{at:06}" for at in range(70)], "age": 20.5 + np.arange(70)})
    result = cluster(messy_log, 3, method="plain", per="customer_id", join=details)
    result.save(tmp_path / "log.mai", without_rows)
    model = load(tmp_path / "log.mai")
    wanted = result.rows().set_index("customer_id")["cluster"]

    respelled = messy_log.rename(columns=str.upper).assign(CATEGORY=messy_log["category"].str.upper()).iloc[::-1]
    assigned = model.assign(respelled, join=details)["cluster"]
    assert assigned.loc[wanted.index].tolist() == wanted.tolist()
    assert model.assign(result.rows())["cluster"].tolist() == wanted.tolist()  # rolled up already
    with pytest.warns(UserWarning, match="shorter period lowers totals"):
        model.assign(messy_log, as_of="2024-03-31", join=details)
    with pytest.raises(InputError, match="lacks 1 column of it: “price”"):
        model.assign(messy_log.drop(columns="price"), join=details)
    if without_rows:
        with pytest.raises(InputError, match="needs “age”"):
            model.assign(messy_log)
    else:
        assert model.assign(messy_log)["cluster"].tolist() == wanted.tolist()
        pd.testing.assert_frame_equal(model.rows(), result.rows())
