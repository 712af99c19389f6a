"""Finding out how a log is written, once, so that every later log is taken in the same way."""

from dataclasses import replace

import pandas as pd

from mai_core.base.checks import check_choice
from mai_core.base.errors import InputError, quote, quote_list
from mai_core.data.logs import marks, money
from mai_core.data.logs.cleaning import cleaned, has_value, line_ids
from mai_core.data.logs.guests import find_guests
from mai_core.data.logs.ids import NO_ID
from mai_core.data.logs.steps import PER_LINE, PER_ORDER, LineRules, RollUp
from mai_core.reading.table import Table
from mai_core.reading.values.missing_codes import evident_codes

GLANCED_LINES = 50_000  # from the top, so that orders stay whole
MIN_SHARED_NUMBERS = 0.2  # of the order numbers must have several buyers, for that to be more than slips


def with_rules(log: Table, asked: RollUp) -> RollUp:
    """Return the roll-up with the rules that fit this log. Raise if the log does not settle one."""
    _check_parts(log, asked)
    evident = {} if asked.repairs.keeps_evident_codes else evident_codes(log.doubts)
    rules = LineRules(tuple((name, code) for name, codes in evident.items() for code in codes if name != asked.per))
    log = cleaned(log, replace(asked, rules=rules))
    for condition in asked.repairs.conditions:
        condition.holds(log.frame[condition.column], log.formats[condition.column].order)  # refuses an unknown value

    ids = line_ids(log, replace(asked, rules=rules))
    if unknown := [text for text in asked.guests or () if text.lower() not in ids.texts.str.lower()]:
        raise InputError(f"{quote(asked.per)} has no ID {quote_list(unknown)}. Give a guest's ID as the log writes it.")
    rules = replace(rules, guests=find_guests(ids) if asked.guests is None else asked.guests)
    for name in asked.status:
        values = marks.void_values(log, name, asked)
        _check_marks(name, bool(values), "cancelled")
        rules = replace(rules, void=(*rules.void, *((name, value) for value in values)))
    if asked.refund and asked.amount:
        rules = replace(rules, refunds=marks.refund_values(log, asked.refund, asked))
        _check_marks(asked.refund, bool(rules.refunds) or log.frame[asked.refund].dtype.kind == "f", "refund")

    sales = log.frame.head(GLANCED_LINES)
    if asked.visit and asked.when:
        buyers = pd.Series(ids.codes[:GLANCED_LINES], sales.index).where(lambda codes: codes != NO_ID)
        is_shared = buyers.groupby(sales[asked.visit], observed=True).nunique() > 1
        rules = replace(rules, numbers_restart=bool(is_shared.mean() >= MIN_SHARED_NUMBERS))
    if asked.amount:
        for name, values in (*rules.void_by_column.items(), (asked.refund, rules.refunds)):
            if values:  # such a line may well repeat the amount of its order's sale
                sales = sales[~has_value(sales[name], values)]
        rules = replace(rules, of_orders=money.columns_of_orders(sales, asked, rules))
    return replace(asked, rules=rules)


def _check_marks(name: str, has_marks: bool, word: str) -> None:
    if not has_marks:
        raise InputError(
            f"No value of {quote(name)} says {quote(word)} in words that are known. Choose another column or none, or "
            f"merge the value that means it into {quote(word)} first."
        )


def _check_parts(log: Table, asked: RollUp) -> None:
    """Refuse an amount that is not numbers, one column in two parts, and a part that needs an absent one."""
    if asked.per in (asked.when, asked.time, asked.visit, asked.measure, *asked.amount):
        raise InputError(f"{quote(asked.per)} is the ID, so it cannot be the date, the amount or the order number too.")
    if asked.refund and asked.refund in asked.amount:
        raise InputError(f"{quote(asked.refund)} cannot be both the amount and the refunds. Choose another column.")
    if words := [name for name in asked.amount if log.frame[name].dtype.kind != "f"]:
        raise InputError(f"The amount must be numbers, unlike {quote_list(words)}. Choose another column.")
    check_choice("amount_per", asked.amount_per or PER_LINE, (PER_LINE, PER_ORDER))
    if asked.amount_per == PER_ORDER and not (asked.visit or asked.when):
        raise InputError("An amount can count once an order only with an order number. Name that column too.")


def rules_in_words(asked: RollUp) -> list[str]:
    """Return a sentence on each way in which lines are not simply taken as they stand. None quotes an ID."""
    rules = asked.rules or LineRules()
    refunds = f"Rows {marks.described(asked.refund, rules.refunds)} lower the totals."
    sentences = [
        asked.repairs.conditions and f"Only rows with {quote_list(asked.repairs.conditions)} count.",
        rules.guests and "The rows of guests' IDs do not count.",
        *(f"Rows {marks.described(name, values)} do not count." for name, values in rules.void_by_column.items()),
        rules.numbers_restart and "An order number holds for one ID and one day.",
        *(f"{quote(name)} is a whole order's, and counts once for each." for name in rules.of_orders),
        asked.amount and asked.refund and (refunds if rules.refunds else f"{quote(asked.refund)} is taken off."),
    ]
    return [sentence for sentence in sentences if sentence]
