"""One shop's sales, exported in the many ways in which tills and web shops do. Each must give the same customers."""

import shlex
import zipfile

import numpy as np
import pandas as pd
import pytest

from mai_core import InputError, cluster, load, read_table
from mai_core.cli import main
from mai_core.data.logs.guessing import guess_roll_up, repeated_id
from mai_core.data.logs.rolling import rolled_up_like
from mai_core.result.arguments import Arguments
from mai_core.result.files import log_with_clusters
from mai_core.result.repeating import command_line, python_snippet

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

QUICK = {"k": 2, "method": "plain"}
PRICES = {"pen": 1.5, "ink": 4.25, "pad": 7.0, "lamp": 31.9, "desk": 120.0}


def sales(seed=0):
    """A line for each item of 160 orders by 40 customers, made from 08:00 to 22:00."""
    rng = np.random.default_rng(seed)
    lines = []
    for order, minute in enumerate(np.sort(rng.choice(200 * 840, 160, replace=False))):
        moment = pd.Timestamp("2024-01-01 08:00") + pd.Timedelta(days=minute // 840, minutes=minute % 840)
        buyer = f"b{order % 40 if order < 40 else rng.integers(40)}@shop.example"
        for item in rng.choice(list(PRICES), rng.integers(1, 4), replace=False):
            lines.append((buyer, 5000 + order, moment, item, PRICES[item] * rng.integers(1, 4)))
    return pd.DataFrame(lines, columns=["email", "order_no", "date", "item", "amount"])


SALES = sales()
ORDERS = SALES.groupby("order_no", as_index=False).agg({"email": "first", "date": "first", "amount": "sum"})
IS_FIRST = ~SALES["order_no"].duplicated()
TOTALS = SALES.groupby("order_no")["amount"].transform("sum")


def csv(frame):
    return frame.to_csv(index=False).encode()


def rolled(frame, per="email", **options):
    return Arguments(csv(frame), per=per, **options).read()


def by_id(table):
    return table.frame.set_index(table.cells.iloc[:, 0].to_numpy()).sort_index()


def assert_is_the_shop(table, lines=SALES):
    """Compare the money, the orders, the recency and the evenings with those of the plain lines."""
    found = by_id(table)
    by_buyer = lines.groupby("email")
    assert list(found.index) == list(by_buyer.groups)
    np.testing.assert_allclose(found["total amount"], by_buyer["amount"].sum())
    if "number of orders" in found:
        assert found["number of orders"].tolist() == by_buyer["order_no"].nunique().tolist()
    last_day = pd.Timestamp(table.steps.rolling.period.last)
    assert last_day == SALES["date"].max().floor("D")
    assert found["days since last seen"].tolist() == (last_day - by_buyer["date"].max().dt.floor("D")).dt.days.tolist()
    assert "share in the night" not in found
    assert ((found["share in the evening"] > 0) == (by_buyer["date"].agg(lambda at: at.dt.hour.max()) >= 18)).all()


def beside(lines, **columns):
    """The orders, and copies of every fourth as further orders with other values."""
    extra = lines.iloc[::4].assign(order_no=lambda frame: frame["order_no"] + 1000, **columns)
    return pd.concat([lines, extra], ignore_index=True)


def paid_back(**columns):
    """Orders that were each bought twice and then paid back once, on a line of its own."""
    twice = ORDERS.iloc[::4]
    return pd.concat([ORDERS, twice, twice.assign(**columns)], ignore_index=True)


def on_first_line(*columns):
    return SALES.assign(**{name: SALES[name].astype(str).where(IS_FIRST) for name in columns})


SECONDS = (SALES["date"] - pd.Timestamp(0)) // pd.Timedelta(seconds=1)
EXPORTS = {
    "plain": SALES,
    "a payment's number first": ORDERS.assign(x=ORDERS.index + 90_000).set_axis(
        ["order_no", "email", "date", "Paid", "PaymentNo"], axis=1
    )[["PaymentNo", "order_no", "email", "date", "Paid"]],
    "codes in capitals": SALES.assign(SALESCODE=SALES.index % 7 + 100, PAYMENTID=SALES.index).iloc[:, ::-1],
    "the order's total on each line": SALES.drop(columns="amount").assign(**{"Invoice Total": TOTALS}),
    "the same under a plain name": SALES.assign(amount=TOTALS),
    "the same with no order number": SALES.drop(columns=["amount", "order_no"]).assign(grand_total=TOTALS),
    "the total on the first line": SALES.drop(columns="amount").assign(Total=TOTALS.where(IS_FIRST)),
    "the buyer and date on the first line": on_first_line("email", "date"),
    "the date on the first line": on_first_line("date"),
    "the order number too": on_first_line("email", "date", "order_no"),
    "shuffled lines": on_first_line("email", "date").sample(frac=1, random_state=0),
    "cancelled": beside(ORDERS.assign(order_status="Complete"), order_status="Canceled"),
    "failed, in German": beside(ORDERS.assign(Zahlungsstatus="bezahlt"), Zahlungsstatus="fehlgeschlagen"),
    "a flag": beside(ORDERS.assign(is_voided=0), is_voided=1),
    "a day of cancelling": beside(ORDERS.assign(cancelled_at=""), cancelled_at="2024-03-01"),
    "refunded in full": beside(ORDERS.assign(status="paid"), status="wc-refunded"),
    "refunds as lines": paid_back(txn_type="Credit Note").fillna({"txn_type": "Invoice"}),
    "refunded as lines": paid_back(status="Refunded").fillna({"status": "Paid"}),
    "refunds that are signed": paid_back(kind="return", amount=lambda x: -x["amount"]).fillna({"kind": "sale"}),
    "cancellations that are signed": paid_back(status="cancelled", amount=lambda x: -x["amount"]).fillna("ok"),
    "a flag for refunds": paid_back(is_refund="TRUE").fillna({"is_refund": "FALSE"}),
    "refunded amounts": ORDERS.assign(amount=ORDERS["amount"] + ORDERS.index % 3, AmountRefunded=ORDERS.index % 3),
    "two statuses": beside(
        beside(ORDERS.assign(payment_status="ok", order_status="ok"), payment_status="failed"), order_status="cancelled"
    ),
    "an order's refund on each line": SALES.assign(
        amount=SALES["amount"] + IS_FIRST * (SALES["order_no"] % 3), order_refund=SALES["order_no"] % 3
    ),
    "numbers that restart each day": SALES.assign(
        order_no=SALES.groupby(SALES["date"].dt.date)["order_no"].rank("dense").astype(int)
    ),
    "a till in German": SALES.assign(amount=TOTALS).rename(columns={"order_no": "Bon-Nr", "amount": "Betrag"}),
    "an order's total with no word for it": SALES.assign(amount=TOTALS).drop(columns="order_no"),
    "a web shop's": on_first_line("date")
    .drop(columns=["order_no", "amount"])
    .assign(Name="#" + SALES["order_no"].astype(str), Subtotal=(TOTALS - 1).where(IS_FIRST), Total=TOTALS[IS_FIRST]),
    "no refunds yet": ORDERS.assign(RefundAmount=0, TipAmount=0).iloc[:, ::-1],
    "gross": ORDERS.rename(columns={"amount": "Gross"}).assign(Fee=-0.3),
    "converted": ORDERS.assign(
        amount=ORDERS["amount"] * np.where(ORDERS.index % 3, 1, 150),
        currency=np.where(ORDERS.index % 3, "usd", "jpy"),
        amount_usd=ORDERS["amount"],
    ),
    "addresses in any case": SALES.assign(email=SALES["email"].where(SALES.index % 3 > 0, SALES["email"].str.title())),
    "walk-ins": beside(SALES, email="Walk-In"),
    "a guest's address": beside(SALES, email="guest@shop.example"),
    "guests under 0": beside(SALES, email="0"),
    "seconds since 1970": SALES.drop(columns="date").assign(created_at=SECONDS),
    "a spreadsheet's days": SALES.assign(date=(25_569 + SECONDS / 86_400).round(6)),
    "milliseconds": SALES.drop(columns="date").assign(ts=SECONDS * 1000 + 7),
    "date and time apart": SALES.assign(date=SALES["date"].dt.date, Time=SALES["date"].dt.strftime("%I:%M %p")),
    "hours and minutes": SALES.assign(
        date=SALES["date"].dt.date, time=SALES["date"].dt.strftime("%H:%M").str.removeprefix("0")
    ),
    "a code for a missing amount": pd.concat([ORDERS, ORDERS.iloc[::9].assign(amount=-999)]),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_every_export_gives_the_same_customers_and_so_does_its_saved_roll_up(name):
    table = rolled(EXPORTS[name])
    assert_is_the_shop(table)
    again = rolled_up_like(read_table(csv(EXPORTS[name])), table.steps.rolling)
    pd.testing.assert_frame_equal(again.frame, table.frame)


def test_the_notes_give_the_sums_to_check_against_the_books():
    notes = rolled(EXPORTS["cancelled"]).notes
    assert f"In all: a total amount of {SALES['amount'].sum():,.2f}, 160 orders, 160 rows, 40 IDs." in notes
    assert "Left out: 40 rows whose “order_status” is “Canceled”." in notes


@pytest.mark.parametrize(
    "log",
    [
        SALES.assign(customer_status=np.where(SALES["email"] < "b2", "cancelled", "active")),
        SALES.assign(status=np.where(SALES.index % 2, "partially_refunded", "cancellation requested")),
        SALES.assign(item=SALES["item"].replace({"pen": "return ticket", "ink": "void filler"})),
        SALES.assign(currency="EUR", time_on_site="0:05:00"),
        SALES.assign(amount=12.5),
        SALES.assign(visit_type=np.where(SALES["order_no"] % 3, "New", "Return")),
        SALES.assign(free_cancellation=SALES["order_no"] % 3 == 0),
        SALES.assign(canceled_at=np.where(SALES["email"] < "b2", "2024-12-01", "")),
        SALES.assign(returned=np.where(SALES["order_no"] % 9, "yes", "no")),
    ],
    ids=[
        *("a lapsed member", "not wholly refunded", "names of products", "one currency", "one price"),
        *("a return visit", "terms", "a subscriber who left", "hired things"),
    ],
)
def test_a_log_that_only_looks_so_is_taken_as_it_stands(log):
    assert_is_the_shop(rolled(log), log)


def test_an_order_keeps_its_total_whichever_of_its_lines_a_filter_keeps():
    log = EXPORTS["the total on the first line"]
    kept_orders = SALES["order_no"][SALES["item"] != "pen"]
    wanted = ORDERS["amount"][ORDERS["order_no"].isin(kept_orders)].sum()
    assert rolled(log, where="item != pen").frame["total amount"].sum() == pytest.approx(wanted)


def test_a_customer_may_be_numbered_0():
    numbered = SALES.assign(email=SALES["email"].str.extract(r"(\d+)")[0])
    assert_is_the_shop(rolled(numbered), numbered)


@pytest.mark.parametrize("stray", ["9999-12-31", "2203-05-01", "2042-03-01", "1900-01-01", "1970-01-01"])
def test_a_stray_date_moves_neither_end_of_the_period(stray):
    extra = ORDERS.iloc[:1].assign(date=f"{stray} 10:00:00", order_no=1)
    table = rolled(pd.concat([ORDERS.astype({"date": str}), extra]))
    assert str(table.steps.rolling.period) == f"{ORDERS['date'].min().date()} to {ORDERS['date'].max().date()}"
    assert table.frame["total amount"].sum() == pytest.approx(ORDERS["amount"].sum() + extra["amount"].sum())


def test_a_log_may_begin_before_1900():
    old = ORDERS.assign(date=(ORDERS["date"].dt.date - pd.Timedelta(days=45_000)).astype(str))
    assert str(rolled(old).steps.rolling.period) == f"{old['date'].min()} to {old['date'].max()}"
    assert old["date"].min() < "1901" < old["date"].max()


def test_a_quiet_month_at_the_end_is_no_stray():
    later = ORDERS.iloc[:1].assign(date=ORDERS["date"].max() + pd.Timedelta(days=60), order_no=1)
    assert rolled(pd.concat([ORDERS, later])).steps.rolling.period.last == str(later["date"].iloc[0].date())


IN_TWO_CURRENCIES = ORDERS.assign(ccy=np.where(ORDERS.index % 3, "GBP", "JPY"))
EQUAL_ON_ALL_LINES = SALES.assign(amount=10.0 + SALES["order_no"] * 7 % 50)
ONE_GIANT = pd.concat([ORDERS, ORDERS.assign(email="till@shop.example", order_no=ORDERS["order_no"] + 500)])


@pytest.mark.parametrize(
    ("log", "flag", "answer", "total"),
    [
        (IN_TWO_CURRENCIES, "--where “ccy = GBP”", {"where": "ccy = GBP"}, ORDERS["amount"][ORDERS.index % 3 > 0]),
        (EQUAL_ON_ALL_LINES, "--amount-per order", {"amount_per": "order"}, EQUAL_ON_ALL_LINES["amount"][IS_FIRST]),
        (EQUAL_ON_ALL_LINES, "--amount-per line", {"amount_per": "line"}, EQUAL_ON_ALL_LINES["amount"]),
        (ONE_GIANT, "--guest “till@shop.example”", {"guest": "till@shop.example"}, ORDERS["amount"]),
        (ONE_GIANT, "--guest “”", {"guest": ""}, 2 * ORDERS["amount"]),
    ],
)
def test_an_ambiguous_log_is_refused_with_the_flag_that_settles_it(log, flag, answer, total):
    with pytest.raises(InputError, match=flag):
        rolled(log)
    assert rolled(log, **answer).frame["total amount"].sum() == pytest.approx(total.sum())


@pytest.mark.parametrize(
    ("log", "cause"),
    [
        (ORDERS.assign(amount=np.where(ORDERS.index % 2, "$", "¥") + ORDERS["amount"].astype(str)), "currencies"),
        (ORDERS.assign(email=[f"4,5320{at % 9}E+15" for at in ORDERS.index]), "rounded their last digits"),
        (ORDERS.assign(email=[f"1.2{at % 9}E+11" for at in ORDERS.index]), "rounded their last digits"),
    ],
)
def test_a_log_that_has_lost_what_is_needed_is_refused(log, cause):
    with pytest.raises(InputError, match=cause):
        rolled(log)


def test_a_log_with_times_since_1970_is_recognised():
    log = read_table(csv(EXPORTS["milliseconds"].rename(columns={"email": "device_id"})))
    assert guess_roll_up(log, repeated_id(log)).when == "ts"


def test_filters_codes_and_merges_act_on_the_lines():
    log = SALES.assign(amount=SALES["amount"].mask(SALES.index % 10 == 0, 777))
    table = rolled(log, where="item != desk", gap_code="amount=777", merge={"item": {"ink": "pen"}})
    counted = log[log["item"] != "desk"]
    assert table.frame["total amount"].sum() == pytest.approx(counted["amount"][counted["amount"] != 777].sum())
    pens = counted["item"].isin(["pen", "ink"]).groupby(counted["email"]).mean()
    np.testing.assert_allclose(by_id(table)["item: pen share"], 100 * pens)
    with pytest.raises(InputError, match="no value “sofa”"):
        rolled(log, where="item != sofa")


@pytest.mark.slow
def test_the_snippet_and_the_command_repeat_repairs_of_both_lines_and_rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    log = EXPORTS["cancelled"].assign(town=lambda frame: frame["email"].str[1].map({"1": "Hull", "2": "Bath"}))
    log.fillna({"town": "York"}).to_csv("log.csv", index=False)
    where = ["amount > 5", "total amount > 100", "latest town != Bath"]
    first = cluster("log.csv", per="email", where=where, status="", merge={"town": {"Hull": "York"}}, **QUICK)
    rows = first.rows()
    assert rows["total amount"].sum() == pytest.approx(log["amount"][log["amount"] > 5].sum())
    assert rows["cluster"].isna().tolist() == ((rows["total amount"] <= 100) | (rows["town"] == "Bath")).tolist()

    found = {}
    exec(python_snippet(first._stages.clusters), found)
    pd.testing.assert_frame_equal(found["result"].rows(), rows)
    assert main([*shlex.split(command_line(first._stages.clusters))[1:], "--no-verdict"]) == 0
    assert pd.read_csv("clustered.csv")["cluster"].fillna(-1).tolist() == rows["cluster"].fillna(-1).tolist()


@pytest.mark.slow
@pytest.mark.parametrize("without_rows", [False, True])
def test_a_saved_model_takes_a_later_log_by_the_same_rules(tmp_path, without_rows):
    def exported(lines):
        total = lines.groupby("order_no")["amount"].transform("sum")
        log = beside(lines.drop(columns="amount").assign(order_total=total, state="sent"), state="void")
        return csv(beside(log.assign(email=log["email"].str.upper()), email="ANONYMOUS"))

    result = cluster(exported(SALES), per="email", **QUICK)
    result.save(tmp_path / "shop.mai", without_rows=without_rows)
    later = sales(seed=1)
    assigned = load(tmp_path / "shop.mai").assign(exported(later))
    plain = result.assign(csv(later.assign(order_total=later.groupby("order_no")["amount"].transform("sum"), state="")))
    assert sorted(assigned.index) == sorted(later["email"].unique())
    assert (assigned["cluster"] == plain["cluster"]).mean() >= (0.9 if without_rows else 1)


@pytest.mark.slow
def test_a_model_alone_names_no_buyer_and_no_rare_value_that_was_repaired(tmp_path):
    log = SALES.assign(item=SALES["item"].mask(SALES["email"] == "b7@shop.example", "insulin"))
    merges = {"item": {"insulin": "pen", "ink": "pen"}, "email": {"b2@shop.example": "b3@shop.example"}}
    result = cluster(csv(log), per="email", guest="b1@shop.example", merge=merges, **QUICK)
    assert len(result.labels) == 38
    result.save(tmp_path / "alone.mai", without_rows=True)
    saved = zipfile.ZipFile(tmp_path / "alone.mai").read("project.json").decode()
    assert '"ink"' in saved and "insulin" not in saved and "shop.example" not in saved


def test_each_line_gets_its_buyers_cluster_wherever_the_buyer_is_written():
    log = on_first_line("email", "date")
    result = cluster(csv(log.assign(email=log["email"].str.upper())), per="email", **QUICK)
    of_buyer = result.rows().set_index("email")["cluster"]
    assert log_with_clusters(result._stages)[1]["cluster"].tolist() == of_buyer[SALES["email"]].tolist()


@pytest.mark.parametrize(
    ("own_name", "given"), [("Kundenmail", None), ("E-Mail", None), ("contact", "contact")], ids=str
)
def test_a_join_finds_an_id_of_another_name_and_in_any_case(own_name, given):
    buyers = sorted(SALES["email"].unique())
    details = pd.DataFrame({"row": range(40), own_name: [each.upper() for each in buyers], "age": np.arange(40) + 20})
    if given:
        details["referrer"] = buyers[::-1]
        with pytest.raises(InputError, match="--join-id"):
            rolled(SALES, join=csv(details))
    assert by_id(rolled(SALES, join=csv(details), join_id=given))["age"].tolist() == list(range(20, 60))


def test_a_join_does_not_take_any_column_that_counts_from_1_for_the_id():
    log = SALES.assign(email=pd.factorize(SALES["email"])[0] + 1)
    details = pd.DataFrame({"store_id": range(1, 41), "age": np.arange(40) + 20.5})
    with pytest.raises(InputError, match="--join-id"):
        rolled(log, join=csv(details))
    assert "age" in rolled(log, join=csv(details.rename(columns={"store_id": "id"}))).frame
