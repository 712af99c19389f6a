"""Telling that a table is a log, and guessing which of its columns are the ID, the date, the amount and the order."""

import re
from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from mai_core.base.errors import count, quote
from mai_core.data.logs.marks import holds_refunded_amounts, with_guessed_marks
from mai_core.data.logs.measures import VISIT_NAME, guess_measure
from mai_core.data.logs.moments import SECONDS_A_DAY, can_date_lines
from mai_core.data.logs.planning import GLANCED_ROWS, holds_codes
from mai_core.data.logs.steps import RollUp, steps_of
from mai_core.data.mixed_currencies import mixed_currency_columns
from mai_core.reading.table import Table
from mai_core.reading.values.columns import as_text

# These match whole names, in the form that `_words` gives.
_PERSON = (
    "customer|cust|client|user|member|patient|person|visitor|shopper|buyer|account|household|donor|student|employee"
    "|player|subscriber|participant|respondent|guest|kunden?|cliente"
)
_ORDER = (
    "invoice|order|transaction|txn|receipt|basket|visit|session|ticket|bill|booking|encounter|trip"
    "|bon|beleg|rechnungs?|bestell(?:ung)?|auftrags?|facture|commande|factura|pedido"
)
_NUMBER = "id|uuid|no|nr|num|number|nummer|key|code|ref"
PERSON_ID = re.compile(f"(?:(?:{_PERSON}|subject) ?(?:unique )?(?:{_NUMBER}|name|email)|id(?: ?(?:{_PERSON}))?)")
BARE_PERSON = re.compile(f"{_PERSON}|email")  # which may also head a kind of person
OTHER_ID = re.compile(r".* (?:id|uuid)")
ORDER_ID = re.compile(f"(?:{_ORDER}) ?(?:{_NUMBER})?|id (?:{_ORDER})")
TIME_NAME = re.compile(rf"(?:(?:{_ORDER}|purchase|event|sale|local) ?)?time(?: of day)?|uhrzeit|zeit|heure|hora")
# And these match a word of a name.
EVENT_DATE = re.compile(rf"\b(?:{_ORDER}|purchase|event|sale)|^(?:date|time|timestamp|datetime)$")
EPOCH_NAME = re.compile(r"time|date|epoch|unix|\b(?:ts|at|created|updated|when)\b")
MONEY = re.compile(r"(?:amount|total|\bamt|revenue|sales|spend|spent|betrag|umsatz|montant|importe)\b")
SUBTOTAL = re.compile(r"sub ?total|zwischensumme")
MAYBE_MONEY = re.compile(
    r"\b(?:paid|payment|value|charges?|charged|fare|summe|gesamt(?:preis|summe)?)\b|^(?:gross|net|brutto|netto)$"
)
NUMBERED = re.compile(rf" (?:{_NUMBER}|type|method|status|sequential|installments)$")
CONVERTED = re.compile(r"\b(?:converted|base|home|settle\w*|reporting|usd|eur|gbp|chf|jpy|inr|cad|aud)\b")
NOT_THE_TOTAL = re.compile(r"\b(?:tax|vat|discounts?|freight|shipping|unit|items|quantity|qty|units|count|fees?)\b")
QUANTITY = re.compile(r"\b(?:quantity|qty|units|menge)\b")
PRICE = re.compile(r"\b(?:unit ?price|price|cost|(?:einzel|stück)?preis|prix|precio)\b")

MIN_ROWS_AN_ID = 1.2  # fewer are slips in a table that has a row for each
MIN_IDS = 3
MIN_UNDER_LOOSE_NAME = 21  # IDs; fewer are more likely kinds


def guess_roll_up(log: Table, per: str) -> RollUp:
    """Return the roll-up by this ID, with its other columns guessed from their names and values."""
    others = [name for name in log.frame if name != per]
    when = _date(log, others)
    time = _time_of_day(log, others, when)
    others = [name for name in others if name not in (when, time) and log.frame[name].dtype.kind != "M"]
    numbers = [name for name in others if log.formats[name].kind == "number" and not _is_code(name, log.frame[name])]
    measure = guess_measure(replace(log, frame=log.frame[[per, *others]]), per, numbers)
    visit = _order_number(log, [name for name in others if name != measure])
    amounts = [name for name in numbers if name not in (visit, measure) and not holds_refunded_amounts(log, name)]
    amounts = [name for name in amounts if log.frame[name].any()]
    if measure:
        amounts = [name for name in amounts if MONEY.search(_words(name)) and VISIT_NAME.fullmatch(_words(measure))]
    mixed = mixed_currency_columns(log)
    converted = [name for name in amounts if name not in mixed and CONVERTED.search(_words(name))] if mixed else []
    amount = _amount(converted) or _amount(amounts)
    return with_guessed_marks(log, RollUp(per, when, amount, visit, time=time, measure=measure))


def _order_number(log: Table, others: list[str]) -> str:
    """Return the column that is named like an order number, or else one whose values are written as in #1001."""
    if named := [name for name in others if ORDER_ID.fullmatch(_words(name))]:
        return named[0]
    glanced = {name: as_text(log.cells[name].head(GLANCED_ROWS)).dropna() for name in others if name in log.cells}
    return next(
        (name for name, texts in glanced.items() if len(texts) and texts.str.fullmatch("#[A-Z]*[0-9]+").all()), ""
    )


def _date(log: Table, others: list[str]) -> str:
    dates = [name for name in others if log.frame[name].dtype.kind == "M" and log.frame[name].notna().any()]
    dates = dates or [name for name in others if EPOCH_NAME.search(_words(name)) and can_date_lines(log.frame[name])]
    # A birthday or a day of joining has few values beside the day of each event.
    return max(dates, key=lambda name: (bool(EVENT_DATE.search(_words(name))), log.frame[name].nunique()), default="")


def _time_of_day(log: Table, others: list[str], when: str) -> str:
    """Return the column of times that goes with dates which have none."""
    if not when or log.frame[when].dtype.kind != "M":
        return ""
    own_name = re.sub("date|day", "time", _words(when))
    named = [name for name in others if TIME_NAME.fullmatch(_words(name)) or _words(name) == own_name]
    times = [name for name in named if log.formats[name].kind == "duration" and log.frame[name].max() < SECONDS_A_DAY]
    dates = log.frame[when].dropna()
    return times[0] if times and (dates == dates.dt.floor("D")).all() else ""


def _is_code(name: str, numbers: pd.Series) -> bool:
    """A code is never an amount, even if it is a payment's."""
    return holds_codes(name, numbers) or bool(NUMBERED.search(_words(name)))


def repeated_id(table: Table) -> str | None:
    """Return the column that looks like an ID with several rows each, if the table is not rolled up already."""
    if steps_of(table).rolling:
        return None
    has_dates = bool(_date(table, list(table.frame)))
    by_likelihood = [(PERSON_ID, MIN_IDS), (BARE_PERSON, MIN_UNDER_LOOSE_NAME)]
    if has_dates and not _has_row_for_each_person(table):
        by_likelihood.append((OTHER_ID, MIN_UNDER_LOOSE_NAME))
    for pattern, fewest in by_likelihood:
        for name in table.frame:
            column = table.frame[name]
            if pattern.fullmatch(_words(name)) and fewest <= column.nunique() <= column.count() / MIN_ROWS_AN_ID:
                return name
    return None


def names_person(name: str) -> bool:
    """Say whether a column's name makes it a person's ID, or just "id"."""
    return bool(PERSON_ID.fullmatch(_words(name)) or BARE_PERSON.fullmatch(_words(name)))


def log_note(table: Table, per: str) -> str:
    """Say that an ID repeats, and what follows if nothing is done about it."""
    column = table.frame[per]
    return (
        f"{quote(per)} repeats: {count(int(column.count()), 'row')} have {count(column.nunique(), 'different ID')}, "
        "so this looks like a log. As it stands, its rows are clustered, and not the IDs."
    )


def _has_row_for_each_person(table: Table) -> bool:
    """Say whether a column such as a customer's ID does not repeat, so that a shop's ID beside it is only a kind."""
    people = [name for name in table.frame if PERSON_ID.fullmatch(_words(name)) and _words(name) != "id"]
    return any(table.frame[name].nunique() * MIN_ROWS_AN_ID > table.frame[name].count() for name in people)


def _amount(numbers: list[str]) -> tuple[str, ...]:
    totals = [name for name in numbers if not NOT_THE_TOTAL.search(_words(name))]
    totals.sort(key=lambda name: bool(SUBTOTAL.search(_words(name))))  # refunds are of the whole total
    if total := _first(MONEY, totals) or _first(MAYBE_MONEY, totals):
        return (total,)
    price = _first(PRICE, numbers)
    quantity = _first(QUANTITY, [name for name in numbers if name != price])
    if not price:
        return ()
    return (quantity, price) if quantity else (price,)


def _first(pattern: re.Pattern[str], names: Iterable[str]) -> str:
    return next((name for name in names if pattern.search(_words(name))), "")


def _words(name: str) -> str:
    """Return a name in lower case, with a space between its words.

    >>> _words("CustomerID"), _words("order_no."), _words("UnitPrice (£)")
    ('customer id', 'order no', 'unit price')
    """
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]", " ", name).lower().split())
