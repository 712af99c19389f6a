"""What each line of a log adds to its buyer's spending."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from mai_core.base.errors import InputError, quote, quote_some
from mai_core.data.logs.cleaning import has_value
from mai_core.data.logs.steps import PER_ORDER, LineRules, RollUp
from mai_core.data.mixed_currencies import mixed_currency_columns
from mai_core.reading.table import Table
from mai_core.reading.values.names import name_words

# These match a word of a name, in the form that `name_words` gives.
OF_ORDER = re.compile(r"\b(?:order|invoice|grand|basket|cart|receipt|bill)|^(?:sub ?)?total$")
OF_LINE = re.compile(r"price|cost|\b(?:line|item|unit|each)")
EXCHANGE_RATE = re.compile(r"\b(?:rate|fx|kurs)\b")

MIN_ORDERS_TO_TELL = 3  # of several lines, before equal amounts on them mean anything
MIN_EQUAL_SHARE = 0.95  # of those must have one amount on all their lines, for it to be the order's total
MIN_GROWTH = 0.3  # the rank correlation of an order's total with its number of lines
MAX_CHANCE_OF_EQUAL = 0.2  # of two lines' amounts; above it, equal ones are only a short price list


def columns_of_orders(sales: pd.DataFrame, asked: RollUp, rules: LineRules) -> tuple[str, ...]:
    """Return those of the amount and the refunded amount that are a whole order's, and not each line's."""
    if not (asked.visit or asked.when):
        return ()
    sales = sales.drop_duplicates()  # a line that was exported twice says nothing
    keys = [sales[asked.per], sales[asked.visit or asked.when]]
    if rules.numbers_restart:
        keys.append(sales[asked.when].dt.floor("D"))

    def by_order(name: str) -> pd.DataFrame:
        return sales[name].groupby(keys, observed=True).agg(["size", "count", "min", "max"])

    is_total = asked.amount_per == PER_ORDER
    if not asked.amount_per and len(asked.amount) == 1:
        is_total = _is_order_total(asked.amount[0], by_order(asked.amount[0]), bool(asked.visit))
    names = asked.amount if is_total else ()
    if not asked.refund or rules.refunds:
        return names
    orders = by_order(asked.refund)
    refunded = orders[(orders["size"] > 1) & (orders[["min", "max"]].abs().sum(axis=1) > 0)]
    is_equal = (refunded["min"] == refunded["max"]) & (is_total | (refunded["count"] == refunded["size"]))
    return (*names, asked.refund) if is_equal.mean() >= MIN_EQUAL_SHARE else names


def _is_order_total(name: str, orders: pd.DataFrame, is_numbered: bool) -> bool:
    """Tell an order's total from a line's own amount, by the orders of several lines. Raise if it may be either."""
    words = name_words(name)
    is_named_so = bool(OF_ORDER.search(words))
    several = orders[(orders["size"] > 1) & (orders["count"] > 0)]
    if OF_LINE.search(words) or len(several) < (1 if is_named_so else MIN_ORDERS_TO_TELL):
        return False
    if (several["count"] == 1).mean() >= MIN_EQUAL_SHARE:  # it stands on the first line only
        return is_numbered
    several = several[several["count"] > 1]
    if (several["min"] == several["max"]).mean() < MIN_EQUAL_SHARE:
        return False
    if is_named_so or _growth(orders) >= MIN_GROWTH:
        return True
    is_price_list = (orders["max"].value_counts(normalize=True) ** 2).sum() > MAX_CHANCE_OF_EQUAL
    is_buyers_rate = (orders["max"].groupby(level=0, observed=True).nunique() == 1).mean() >= MIN_EQUAL_SHARE
    if is_price_list or (is_buyers_rate and not is_numbered):
        return False
    raise InputError(
        f"{quote(name)} is the same on all the lines of an order. It may be the order's total, which counts once, or "
        "each line's own amount. Say which under “Amount is for”, or with --amount-per order or --amount-per line."
    )


def _growth(orders: pd.DataFrame) -> float:
    if min(orders["max"].nunique(), orders["size"].nunique()) < 2:
        return 0
    return orders["size"].corr(orders["max"], method="spearman")


def line_amounts(lines: pd.DataFrame, asked: RollUp, orders: list[np.ndarray]) -> np.ndarray:
    """Return each line's money: negative for a refund, and NaN if a factor is missing.

    `orders` are the codes that the lines of one order share, among which its total is divided.
    """
    rules = asked.rules or LineRules()

    def shared_out(amounts: np.ndarray, name: str) -> np.ndarray:
        if name not in rules.of_orders:
            return amounts
        repeats = pd.Series(amounts).groupby([*orders, amounts], dropna=False).transform("size").to_numpy()
        return amounts / np.where(orders[-1] < 0, 1, repeats)

    amounts = np.prod([lines[name].to_numpy() for name in asked.amount], axis=0)
    if rules.refunds:
        amounts = np.where(has_value(lines[asked.refund], rules.refunds), -np.abs(amounts), amounts)
    amounts = shared_out(amounts, asked.amount[0])
    if not asked.refund or rules.refunds:
        return amounts
    refunded = shared_out(lines[asked.refund].abs().to_numpy(), asked.refund)
    is_only_refund = np.isnan(amounts) & (refunded > 0)
    return np.where(is_only_refund, 0, amounts) - np.nan_to_num(refunded)


def mixed_amounts(log: Table, positions: np.ndarray) -> dict[str, str]:
    """Return each column that is in several currencies on these lines, with the column that shows it."""
    in_whole_log = mixed_currency_columns(log)
    if not in_whole_log:
        return {}
    lines = log.frame.iloc[positions]
    currency_columns = set(in_whole_log.values()) - set(in_whole_log)
    in_use = {name: lines[name].cat.remove_unused_categories() for name in currency_columns}
    return mixed_currency_columns(replace(log, frame=lines.assign(**in_use)))


def check_one_currency(log: Table, asked: RollUp, mixed: dict[str, str]) -> None:
    """Refuse to add up amounts in different currencies, unless they are multiplied by an exchange rate."""
    if any(EXCHANGE_RATE.search(name_words(name)) for name in asked.amount):
        return
    totalled = [name for name, summary in asked.choices if summary in ("total", "mean")]
    for name in (*asked.amount, asked.refund, *totalled):
        if name not in mixed:
            continue
        if mixed[name] == name:
            currencies = log.formats[name].currencies
            remedy = "Convert them to one in the file"
        else:
            currencies = list(log.frame[mixed[name]].value_counts().index)
            one = f"{mixed[name]} = {currencies[0]}"
            remedy = f"Keep the lines of one currency, under “Keep lines where” or with --where {quote(one)}"
        raise InputError(
            f"{quote(name)} is in several currencies ({quote_some(currencies)}), which cannot be added up. {remedy}, "
            "or choose a converted column under “Amount” or with --amount."
        )
