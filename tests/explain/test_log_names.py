"""A log's segments are named in a shop's words if it has money, and in neutral ones if not."""

import re
from pathlib import Path

import pandas as pd
import pytest

from benchmarks.logs import Shop, planted_log
from mai_core import cluster

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::UserWarning")]
RETAIL = Path(__file__).parents[2] / "sample_data" / "online_retail.csv"
SHOP_WORDS = re.compile("spender|lapsed|customers", re.IGNORECASE)


def by_name(result) -> pd.DataFrame:
    """The clusters' medians, under their names in lower case."""
    medians = result.rows().groupby("cluster").median(numeric_only=True)
    return medians.rename(index={number: name.lower() for number, name in result.names.items()})


def test_the_retail_sample_has_the_segments_that_a_shop_knows():
    medians = by_name(cluster(RETAIL, per="CustomerID"))
    assert "lapsed" in medians["days since last seen"].idxmax()
    assert "new" in medians["days since first seen"].idxmin()
    assert medians["total amount"].idxmax() == "frequent, big spenders"
    assert not any("share" in name for name in medians.index)


@pytest.mark.parametrize("as_of", [None, "2011-06-05"])
def test_they_are_not_mistaken_for_those_of_a_log_with_no_groups(as_of):
    assert cluster(RETAIL, per="CustomerID", as_of=as_of).verdict.word != "none"


def test_the_time_of_one_or_two_orders_does_not_split_customers():
    rows = cluster(RETAIL, 4, per="CustomerID").rows()
    assert rows.groupby("cluster")["share in the morning"].mean().max() < 60


@pytest.mark.parametrize("amount", [None, "minutes"])
def test_a_log_without_money_gets_neutral_words(amount):
    log, _ = planted_log(Shop(3, 300, liking=0, habits=("season",), orders=5), 51)
    visits = log[["customer_id", "date"]].assign(minutes=log["price"])
    medians = by_name(cluster(visits, 3, per="customer_id", amount=amount))
    assert "not seen lately" in medians["days since last seen"].idxmax()
    assert not any(SHOP_WORDS.search(name) for name in medians.index)


def test_nobody_has_lapsed_where_all_were_seen_lately():
    log, _ = planted_log(Shop(1, 300, liking=0, habits=(), orders=12), 52)
    medians = by_name(cluster(log.drop(columns="category"), 4, per="customer_id"))
    assert medians["days since last seen"].max() < 180
    assert not any("lapsed" in name for name in medians.index)
