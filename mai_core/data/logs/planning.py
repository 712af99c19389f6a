"""Which columns a roll-up makes."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from mai_core.base.errors import InputError, quote, quote_some
from mai_core.base.sampling import sample_rows
from mai_core.data.levels import to_levels
from mai_core.data.logs.steps import DROP, Derived
from mai_core.data.logs.summaries import SUMMARIES, TIMES_OF_DAY
from mai_core.data.logs.transactions import Transactions
from mai_core.data.logs.weighting import reliability
from mai_core.reading.table import Table
from mai_core.reading.values.names import CODE_NAME, ID_NAME, KIND_NAME

FOR_NUMBERS = ("mean", "total", "median", "lowest", "highest", "shares", "different", "commonest", "latest", DROP)
FOR_WORDS = ("shares", "different", "commonest", "latest", DROP)
FOR_DATES = ("latest", DROP)

STEADY_SHARE = 0.95  # of the IDs with several rows must keep to one value, for a category to be taken as it is
MAX_SHARES = 12  # of one column
MIN_SHARE = 0.01  # of the rows, for a value to get a column
MIN_COVERED = 0.25  # of the rows must have one of those values, or the shares say too little
MIN_OWNERS = 5  # must have a value for it to be named, since a column's name reaches the report
ONCE_EACH = 0.9  # a column with this many values a row names the rows, and says nothing of their owner
GLANCED_ROWS = 5_000


def summaries_for(log: Table, name: str) -> tuple[str, ...]:
    """Return the summaries that a person can choose for a column of the log."""
    return {"f": FOR_NUMBERS, "M": FOR_DATES}.get(log.frame[name].dtype.kind, FOR_WORDS)


def chosen_summaries(lines: Transactions) -> dict[str, str]:
    """Return the summary of each column but the ID, the date and the order: the one asked for, or a fitting one."""
    asked = lines.asked
    choices = dict(asked.choices)
    joined_answers = {written.source for written in lines.log.formats.values()}
    summaries: dict[str, str] = {}
    for name in lines.log.frame:
        if name in (asked.per, asked.when, asked.visit):
            continue
        if name in choices:
            summary = choices[name]
            if summary not in (allowed := summaries_for(lines.log, name)):
                raise InputError(
                    f"{quote(name)} cannot be summed up as {quote(summary)}. Use one of: {', '.join(allowed)}."
                )
        elif asked.amount == (name,) or name in joined_answers:
            summary = DROP
        else:
            summary = _fitting_summary(lines, name)
            # One such count is enough: a product's code and its name would give the same.
            if summary == "different" and summary in summaries.values():
                summary = DROP
        summaries[name] = summary
    return summaries


def planned_columns(lines: Transactions, summaries: dict[str, str]) -> tuple[Derived, ...]:
    """Return the columns to make, under distinct names, less those that were dropped."""
    unnamed = list(_of_the_log(lines))
    for name, summary in summaries.items():
        if summary == "shares":
            unnamed += [Derived("", summary, name, value) for value in _common_values(lines, name)[0]]
        elif summary != DROP:
            unnamed.append(Derived("", summary, name))

    columns: dict[str, Derived] = {}
    for derived in unnamed:
        name = SUMMARIES[derived.summary].name.format(column=derived.column, value=derived.value)
        while name in columns or name == lines.asked.per or (name in summaries and name != derived.column):
            name += " (derived)"
        columns[name] = replace(derived, name=name)
        if SUMMARIES[derived.summary].is_percent:
            percentages = SUMMARIES[derived.summary].work(lines, derived)
            columns[name] = replace(columns[name], reliability=reliability(lines, derived, percentages))

    for name, summary in lines.asked.choices:
        if name in summaries:
            continue
        if name not in columns or summary != DROP:
            raise InputError(
                f"Cannot sum up {quote(name)} as {quote(summary)}. Choose a summary for one of "
                f"{quote_some(summaries, 12)}, or drop one of {quote_some(columns, 12)}."
            )
        del columns[name]
    if not columns:
        raise InputError("Every column of the roll-up was dropped. Keep at least one.")
    return tuple(columns.values())


def _of_the_log(lines: Transactions) -> Iterator[Derived]:
    """Yield the columns that come from the date, the amount and the orders."""
    asked = lines.asked
    is_made = {
        "days since last": asked.when,
        "days since first": asked.when,
        "rows": True,
        "orders": asked.visit,
        "active days": asked.when and not asked.visit,
        "total amount": asked.amount,
        "amount an order": asked.amount and asked.visit,
        "amount a row": asked.amount,
        "returned": asked.amount and (lines.amounts < 0).any(),
    }
    yield from (Derived("", summary) for summary, is_wanted in is_made.items() if is_wanted)
    if not asked.when:
        return
    timings = [Derived("", "weekend"), *(Derived("", "time of day", value=time) for time in TIMES_OF_DAY)]
    for derived in timings:
        mean_share = np.nanmean(SUMMARIES[derived.summary].work(lines, derived)) / 100
        if MIN_SHARE <= mean_share <= 1 - MIN_SHARE:
            yield derived


def _fitting_summary(lines: Transactions, name: str) -> str:
    column = lines.column(name)
    codes, values = pd.factorize(column)
    if not len(values):
        return DROP
    several = lines.total(codes >= 0) > 1
    varies = lines.distinct(codes)[several] > 1
    is_number = column.dtype.kind == "f"
    is_code = not is_number or holds_codes(name, column)
    if not varies.any() or (is_code and varies.mean() <= 1 - STEADY_SHARE):
        return "latest"
    if not is_code:
        return "mean"
    if column.dtype.kind == "M" or len(values) > ONCE_EACH * column.count():
        return DROP
    return "shares" if _common_values(lines, name)[1] >= MIN_COVERED else "different"


def holds_codes(name: str, numbers: pd.Series) -> bool:
    """Say whether numbers are whole and named as IDs or kinds, so that their mean would be meaningless."""
    is_named_so = any(pattern.search(name) for pattern in (CODE_NAME, ID_NAME, KIND_NAME))
    glanced = numbers.iloc[sample_rows(len(numbers), GLANCED_ROWS)].dropna()
    return is_named_so and bool((glanced % 1 == 0).all())


def _common_values(lines: Transactions, name: str) -> tuple[list[str], float]:
    """Return the values that get a share, commonest first, and the share of the filled rows that have one of them."""
    codes, levels = to_levels(lines.column(name))
    rows = np.bincount(codes[codes >= 0], minlength=len(levels))
    shares = rows / max(rows.sum(), 1)
    common = [
        code
        for code in np.argsort(-rows, kind="stable")[:MAX_SHARES]
        if shares[code] >= MIN_SHARE and np.count_nonzero(lines.total(codes == code)) >= MIN_OWNERS
    ]
    covered = float(shares[common].sum())
    if np.count_nonzero(rows) == 2:  # the second share is the rest of the first
        common = common[:1]
    return [levels[code] for code in common], covered
