"""Telling that a table is a log, and guessing which of its columns are the ID, the date, the amount and the order."""

import re
from collections.abc import Iterable

from mai_core.base.errors import count, quote
from mai_core.data.logs.steps import RollUp, steps_of
from mai_core.reading.table import Table

# These match whole names, in the form that `_words` gives.
_PERSON = (
    "customer|cust|client|user|member|patient|person|visitor|shopper|buyer|account|household|donor|student|employee"
    "|player|subscriber|participant|respondent|guest|kunden?|cliente"
)
_ORDER = "invoice|order|transaction|txn|receipt|basket|visit|session|ticket|bill|booking|encounter|trip"
_NUMBER = "id|uuid|no|nr|num|number|nummer|key|code|ref"
PERSON_ID = re.compile(f"(?:(?:{_PERSON}|subject) ?(?:unique )?(?:{_NUMBER}|name|email)|id(?: ?(?:{_PERSON}))?)")
BARE_PERSON = re.compile(f"{_PERSON}|email")  # which may also head a kind of person
OTHER_ID = re.compile(r".* (?:id|uuid)")
ORDER_ID = re.compile(f"(?:{_ORDER}) ?(?:{_NUMBER})?|id (?:{_ORDER})")
# And these match a word of a name.
EVENT_DATE = re.compile(rf"\b(?:{_ORDER}|purchase|event|sale)|^(?:date|time|timestamp|datetime)$")
TOTAL = re.compile(r"\b(?:amount|amt|total|revenue|sales|spend|spent|paid|payment|value|betrag|umsatz|montant)\b")
NOT_THE_TOTAL = re.compile(r"\b(?:tax|vat|discount|freight|shipping|unit|items|quantity|qty|units)\b")
QUANTITY = re.compile(r"\b(?:quantity|qty|units|menge)\b")
PRICE = re.compile(r"\b(?:unit ?price|price|cost|preis|prix|precio)\b")

MIN_ROWS_AN_ID = 1.2  # fewer are slips in a table that has a row for each
MIN_IDS = 3
MIN_UNDER_LOOSE_NAME = 21  # IDs; fewer are more likely kinds


def guess_roll_up(log: Table, per: str) -> RollUp:
    """Return the roll-up by this ID, with its other columns guessed from their names and types."""
    others = [name for name in log.frame if name != per]
    dates = [name for name in others if log.frame[name].dtype.kind == "M" and log.frame[name].notna().any()]
    # A birthday or a day of joining has few values beside the day of each event.
    when = max(dates, key=lambda name: (bool(EVENT_DATE.search(_words(name))), log.frame[name].nunique()), default="")
    numbers = [name for name in others if log.formats[name].kind == "number"]
    visit = next((name for name in others if ORDER_ID.fullmatch(_words(name)) and name not in dates), "")
    return RollUp(per, when, _amount([name for name in numbers if name != visit]), visit)


def repeated_id(table: Table) -> str | None:
    """Return the column that looks like an ID with several rows each, if the table is not rolled up already."""
    if steps_of(table).rolling:
        return None
    has_dates = any(table.frame[name].dtype.kind == "M" for name in table.frame)
    by_likelihood = [(PERSON_ID, MIN_IDS), (BARE_PERSON, MIN_UNDER_LOOSE_NAME)]
    if has_dates and not _has_row_for_each_person(table):
        by_likelihood.append((OTHER_ID, MIN_UNDER_LOOSE_NAME))
    for pattern, fewest in by_likelihood:
        for name in table.frame:
            column = table.frame[name]
            if pattern.fullmatch(_words(name)) and fewest <= column.nunique() <= column.count() / MIN_ROWS_AN_ID:
                return name
    return None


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
    if total := _first(TOTAL, totals):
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
