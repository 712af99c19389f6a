"""The columns and values that mark an order as cancelled, or a line as a refund."""

import re
from dataclasses import replace

import pandas as pd

from mai_core.base.errors import quote
from mai_core.data.levels import to_levels
from mai_core.data.logs.cleaning import has_value
from mai_core.data.logs.steps import RollUp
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
AMOUNT_NAME = re.compile(r"amount|amt|total|value|betrag|montant|importe")
SALE = re.compile(r"sale|sell|sold|purchase|order|payment|invoice|charge|buy|debit|kauf|vente|venta|vendita")
KIND_OF_LINE = re.compile(r"type|\b(?:kind|event|action|operation|typ|art|tipo)\b")
# All that a flag's name may say beside its word, as in "is_cancelled", and unlike "free cancellation".
BESIDE_FLAG = re.compile(r"(?: ?(?:is|was|order|payment|sale|line|at|on|date|time|flag|yn|am)\b ?)*")
OF_OTHER_THING = re.compile(
    r"\b(?:customer|client|user|member|patient|account|subscri\w+|membership|plan|product|item type"
    r"|claim|insurance|marital|email|sms)\b"
)
NOT_MONEY_BACK = re.compile(r"\b(?:id|no|nr|number|code|quantity|qty|units|items|count|days|rate|reason|window|tax)\b")

ANY_DATE = "filled in"  # in place of a value, for a column of dates
MAX_STATUSES = 20
MIN_OWNERS_TO_TELL = 3
MIN_LASTING_SHARE = 0.95  # of the marked IDs must be marked on all their lines, for the mark to be the person's


def with_guessed_marks(log: Table, asked: RollUp) -> RollUp:
    """Return the roll-up with the columns that mark refunds and cancelled orders, which matter only beside money."""
    asked = replace(asked, refund="", status=())
    if not asked.amount or any(log.frame[name].dtype.kind != "f" for name in asked.amount):
        return asked
    others = [name for name in log.frame if name not in (*asked.structure, *asked.amount)]
    markers = list(filter(_may_mark_lines, others))
    refund = _refunded_amounts(log, others, asked) or next(
        (name for name in markers if _marks_refunds(log, name, asked)), ""
    )
    asked = replace(asked, refund=refund)
    return replace(asked, status=tuple(name for name in markers if _marks_void_orders(log, name, asked)))


def _may_mark_lines(name: str) -> bool:
    """Say whether a column can be about the sale, unlike the status of a subscription or the name of a product."""
    words = name_words(name)
    is_flag = any(
        each.search(words) and BESIDE_FLAG.fullmatch(each.sub("", words).strip()) for each in (VOID, REFUND, REFUNDED)
    )
    return bool(is_flag or STATUS_NAME.search(words) or KIND_OF_LINE.search(words)) and not OF_OTHER_THING.search(words)


def _refunded_amounts(log: Table, others: list[str], asked: RollUp) -> str:
    own_words = set(name_words(" ".join(asked.amount)).split())
    names = [
        name for name in others if holds_refunded_amounts(log, name) and not NOT_MONEY_BACK.search(name_words(name))
    ]
    if not names or "net" in own_words:
        return ""
    return min(names, key=lambda name: len(own_words ^ set(name_words(name).split())))  # converted beside converted


def _marks_refunds(log: Table, name: str, asked: RollUp) -> bool:
    values = refund_values(log, name, asked)
    if not values or has_value(log.frame[name], values).mean() > 0.5:
        return False
    # A return is money back beside a sale, but not beside a single ticket or a new patient.
    is_only_return = all(re.search(r"\breto?ur", name_words(value)) for value in values)
    return not is_only_return or any(SALE.search(level.lower()) for level in to_levels(log.frame[name])[1])


def _marks_void_orders(log: Table, name: str, asked: RollUp) -> bool:
    values = void_values(log, name, asked)
    if not values:
        return False
    is_marked = pd.Series(has_value(log.frame[name], values), log.frame.index)
    if is_marked.mean() > 0.5 and not any(VOID.search(name_words(text)) for text in (name, *values)):
        return False  # most of what is hired or lent is returned
    # A subscriber who has left is marked on every invoice that they paid.
    by_owner = is_marked.groupby(log.frame[asked.per], observed=True).agg(["mean", "size"])
    marked = by_owner[(by_owner["mean"] > 0) & (by_owner["size"] > 1)]
    return len(marked) < MIN_OWNERS_TO_TELL or (marked["mean"] == 1).mean() < MIN_LASTING_SHARE


def void_values(log: Table, name: str, asked: RollUp) -> tuple[str, ...]:
    """Return the values of a column that say that the buyer did not pay, or had all of it back."""
    if VOID.search(name_words(name)):
        return _yes_values(log.frame[name])
    values = _matching(log.frame[name], VOID)
    is_taken_off = asked.refund and _holds_amounts(log, asked.refund) and log.frame[asked.refund].any()
    if not is_taken_off:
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


def described(name: str, values: tuple[str, ...]) -> str:
    """Return the words that follow "rows" for those that have one of these values."""
    return f"whose {quote(name)} is {' or '.join(value if value == ANY_DATE else quote(value) for value in values)}"


def holds_refunded_amounts(log: Table, name: str) -> bool:
    words = name_words(name)
    return _holds_amounts(log, name) and bool(REFUND.search(words) or REFUNDED.search(words))


def _holds_amounts(log: Table, name: str) -> bool:
    column = log.frame[name]
    if column.dtype.kind != "f":
        return False
    return bool(AMOUNT_NAME.search(name_words(name))) or not column.dropna().isin([0, 1]).all()


def _matching(column: pd.Series, pattern: re.Pattern[str]) -> tuple[str, ...]:
    if not isinstance(column.dtype, pd.CategoricalDtype) or len(column.cat.categories) > MAX_STATUSES:
        return ()
    words = {str(level): name_words(str(level)) for level in column.cat.categories}
    return tuple(
        level for level, text in words.items() if pattern.search(text) and not NOT_WHOLLY.search(pattern.sub("", text))
    )


def _yes_values(column: pd.Series) -> tuple[str, ...]:
    if column.dtype.kind == "M":
        return (ANY_DATE,)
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
