"""What each line of a log adds to its buyer's spending."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from mai_core.base.errors import InputError, quote, quote_some
from mai_core.data.levels import to_levels
from mai_core.data.logs.cleaning import has_value
from mai_core.data.logs.steps import PER_ORDER, RollUp
from mai_core.data.mixed_currencies import mixed_currency_columns
from mai_core.reading.table import Table
from mai_core.reading.values.names import name_words

# These match a word of a value or of a name, in the form that `name_words` gives.
VOID = re.compile(
    r"\b(?:cancell?(?:ed|ation)?|fail(?:ed|ure)?|declined|denied|rejected|void(?:ed)?|abandoned|expired|trash"
    r"|storn(?:o|iert)|fehlgeschlagen|annulée?|échouée?|cancelad[oa]|anulad[oa]|fallid[oa]|annullato|geannuleerd)\b"
)
REFUND = re.compile(
    r"\b(?:refunds?|returns?|credit (?:note|memo)|chargebacks?|reversal|(?:rück)?erstattung|gutschrift|retoure?"
    r"|remboursement|avoir|reembolso|devolución|rimborso)\b"
)
REFUNDED = re.compile(r"\b(?:refunded|returned|reversed|erstattet|remboursée?|reembolsad[oa])\b")
NOT_WHOLLY = re.compile(r"\b(?:part|partial|partially|partly|not?|non|requested|pending|denied|rejected|failed)\b")
YES = re.compile("1|y|yes|true|t|x|ja|oui|sí")
STATUS_NAME = re.compile(r"status|\b(?:state|result|outcome|statut|estado)\b")
OF_ORDER = re.compile(r"\b(?:order|invoice|grand|basket|cart|receipt|bill)|^(?:sub ?)?total$")
OF_LINE = re.compile(r"price|cost|\b(?:line|item|unit|each)")
EXCHANGE_RATE = re.compile(r"\b(?:rate|fx|kurs)\b")

MAX_STATUSES = 20
MIN_ORDERS_TO_TELL = 3  # of several lines, before equal amounts on them mean anything
MIN_EQUAL_SHARE = 0.95  # of those must have one amount on all their lines, for it to be the order's total
MIN_GROWTH = 0.3  # the rank correlation of an order's total with its number of lines
MAX_CHANCE_OF_EQUAL = 0.2  # of two lines' amounts; above it, equal ones are only a short price list


def void_values(log: Table, name: str, asked: RollUp) -> tuple[str, ...]:
    """Return the values of a column that say that the buyer did not pay, or had all of it back."""
    if VOID.search(name_words(name)):
        return _yes_values(log.frame[name])
    values = _matching(log.frame[name], VOID)
    if not (asked.refund and _holds_amounts(log, asked.refund)):  # which would take the money off themselves
        values += tuple(value for value in _refunded(log, name) if not _has_own_lines(log, name, value, asked))
    # Negative lines make up for the lines of what was cancelled, so they must stay.
    return tuple(value for value in values if not _are_negative(log, name, value, asked))


def refund_values(log: Table, name: str, asked: RollUp) -> tuple[str, ...]:
    """Return the values of a column that mark a line as money paid back. A column of amounts has none."""
    if _holds_amounts(log, name):
        return ()
    if REFUND.search(name_words(name)) and (yes := _yes_values(log.frame[name])):
        return yes
    refunded = _refunded(log, name)
    values = tuple(value for value in _matching(log.frame[name], REFUND) if value not in refunded)
    return values + tuple(value for value in refunded if _has_own_lines(log, name, value, asked))


def holds_refunded_amounts(log: Table, name: str) -> bool:
    words = name_words(name)
    return _holds_amounts(log, name) and bool(REFUND.search(words) or REFUNDED.search(words))


def _holds_amounts(log: Table, name: str) -> bool:
    column = log.frame[name]
    return column.dtype.kind == "f" and not column.dropna().isin([0, 1]).all()


def _matching(column: pd.Series, pattern: re.Pattern[str]) -> tuple[str, ...]:
    if not isinstance(column.dtype, pd.CategoricalDtype) or len(column.cat.categories) > MAX_STATUSES:
        return ()
    words = {str(level): name_words(str(level)) for level in column.cat.categories}
    return tuple(
        level for level, text in words.items() if pattern.search(text) and not NOT_WHOLLY.search(pattern.sub("", text))
    )


def _yes_values(column: pd.Series) -> tuple[str, ...]:
    if column.dtype.kind == "M":
        return ("any date",)
    if column.nunique() > 2:
        return ()
    return tuple(level for level in to_levels(column)[1] if YES.fullmatch(level.lower()))


def _refunded(log: Table, name: str) -> tuple[str, ...]:
    """Return the values that may say what became of a sale, and not that a line is itself a refund."""
    column = log.frame[name]
    if REFUNDED.search(name_words(name)) and not _holds_amounts(log, name):
        return _yes_values(column)
    return _matching(column, REFUNDED) + (_matching(column, REFUND) if STATUS_NAME.search(name_words(name)) else ())


def _has_own_lines(log: Table, name: str, value: str, asked: RollUp) -> bool:
    """Say whether most lines with this value repeat another line's buyer, order and amount, and so undo that sale."""
    is_marked = has_value(log.frame[name], (value,))
    columns = [each for each in (asked.per, asked.visit, *asked.amount) if each]
    keys = pd.util.hash_pandas_object(log.frame[columns], index=False)
    least = 0.5 if asked.visit else 0.9  # without an order number, a buyer may just have paid the same again
    return bool(keys[is_marked].isin(keys[~is_marked]).mean() > least)


def _are_negative(log: Table, name: str, value: str, asked: RollUp) -> bool:
    amounts = log.frame.loc[has_value(log.frame[name], (value,)), list(asked.amount)].prod(axis=1)
    return bool((amounts < 0).mean() > 0.5)


def order_keys(lines: pd.DataFrame, asked: RollUp) -> list[pd.Series]:
    """Return what the lines of one order share: the buyer and the order number, or else the moment."""
    return [lines[name] for name in (asked.per, asked.visit or asked.when) if name]


def is_order_total(lines: pd.DataFrame, asked: RollUp) -> bool:
    """Tell an order's total that stands on each of its lines from a line's own amount. Raise if it may be either."""
    if asked.amount_per:
        return asked.amount_per == PER_ORDER
    if len(asked.amount) != 1 or not (asked.visit or asked.when):
        return False
    (name,) = asked.amount
    words = name_words(name)
    is_named_so = bool(OF_ORDER.search(words))
    if OF_LINE.search(words) or not (asked.visit or is_named_so):
        return False

    different = lines.drop_duplicates()  # a line that was exported twice says nothing
    orders = different[name].groupby(order_keys(different, asked), observed=True).agg(["count", "min", "max"])
    several = orders[orders["count"] > 1]
    if len(several) < (1 if is_named_so else MIN_ORDERS_TO_TELL):
        return False
    if (several["min"] == several["max"]).mean() < MIN_EQUAL_SHARE:
        return False
    if is_named_so or (orders["count"].nunique() > 1 and _growth(orders) >= MIN_GROWTH):
        return True
    if (orders["max"].value_counts(normalize=True) ** 2).sum() > MAX_CHANCE_OF_EQUAL:
        return False
    raise InputError(
        f"{quote(name)} is the same on all the lines of an order. It may be the order's total, which counts once, or "
        "each line's own amount. Say which under “Amount is for”, or with --amount-per order or --amount-per line."
    )


def _growth(orders: pd.DataFrame) -> float:
    return 0 if orders["max"].nunique() < 2 else orders["count"].corr(orders["max"], method="spearman")


def line_amounts(lines: pd.DataFrame, asked: RollUp, orders: list[np.ndarray]) -> np.ndarray:
    """Return each line's money: negative for a refund, and NaN if a factor is missing.

    `orders` are the codes that the lines of one order share, among which its total is divided.
    """

    def shared_out(amounts: np.ndarray) -> np.ndarray:
        if not (asked.rules and asked.rules.is_order_total):
            return amounts
        repeats = pd.Series(amounts).groupby([*orders, amounts], dropna=False).transform("size").to_numpy()
        return amounts / np.where(orders[-1] < 0, 1, repeats)

    amounts = np.prod([lines[name].to_numpy() for name in asked.amount], axis=0)
    if not (asked.rules and asked.refund):
        return shared_out(amounts)
    if asked.rules.refunds or lines[asked.refund].dtype.kind != "f":
        return shared_out(np.where(has_value(lines[asked.refund], asked.rules.refunds), -np.abs(amounts), amounts))
    refunded = shared_out(lines[asked.refund].abs().to_numpy())
    is_only_refund = np.isnan(amounts) & (refunded > 0)
    return np.where(is_only_refund, 0, shared_out(amounts)) - np.nan_to_num(refunded)


def mixed_amounts(log: Table, positions: np.ndarray | None = None) -> dict[str, str]:
    """Return each column that is in several currencies on these lines, with the column that shows it."""
    found = mixed_currency_columns(log)
    if not found or positions is None:
        return found
    shown = {
        name: log.frame[name].iloc[positions].cat.remove_unused_categories()
        for name in set(found.values()) - set(found)
    }
    return mixed_currency_columns(replace(log, frame=log.frame.iloc[positions].assign(**shown)))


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
