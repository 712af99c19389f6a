"""Which columns a roll-up makes."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from mai_core.base.errors import InputError, quote, quote_some
from mai_core.base.sampling import sample_rows
from mai_core.data.levels import to_levels
from mai_core.data.logs.measures import UNIT_NAME, VALUE_NAME, VISIT_NAME
from mai_core.data.logs.steps import DROP, Derived
from mai_core.data.logs.summaries import LATEST_BY_MEASURE, MEAN_BY_MEASURE, SUMMARIES, TIMES_OF_DAY
from mai_core.data.logs.transactions import Transactions
from mai_core.data.logs.weighting import reliability
from mai_core.reading.table import Table
from mai_core.reading.values.names import CODE_NAME, ID_NAME, KIND_NAME, name_words

FOR_NUMBERS = ("mean", "total", "median", "lowest", "highest", "shares", "different", "commonest", "latest", DROP)
FOR_WORDS = ("shares", "different", "commonest", "latest", DROP)
FOR_DATES = ("latest", DROP)

STEADY_SHARE = 0.95  # of the IDs with several rows must keep to one value, for a category to be taken as it is
MAX_SHARES = 12  # of one column
MIN_SHARE = 0.01  # of the rows, for a value to get a column
MIN_COVERED = 0.25  # of the rows must have one of those values, or the shares say too little
MIN_OWNERS = 5  # must have a value for it to be named, since a column's name reaches the report
ONCE_EACH = 0.9  # a column with this many values a row names the rows, and says nothing of their owner
MAX_ANSWER_SHARE = 0.5  # more different values a row are remarks or IDs, and not answers
MAX_MEASURES = 500
GLANCED_ROWS = 5_000


def summaries_for(log: Table, name: str, has_measure: bool = False) -> tuple[str, ...]:
    """Return the summaries that a person can choose for a column of the log."""
    kind = log.frame[name].dtype.kind
    by_measure = (MEAN_BY_MEASURE if kind == "f" else LATEST_BY_MEASURE,) if has_measure else ()
    return (*by_measure, *{"f": FOR_NUMBERS, "M": FOR_DATES}.get(kind, FOR_WORDS))


def chosen_summaries(lines: Transactions) -> dict[str, str]:
    """Return the summary of each column but the ID, the date and the order: the one asked for, or a fitting one."""
    asked = lines.asked
    choices = dict(asked.choices)
    joined_answers = {written.source for written in lines.log.formats.values()}
    summaries: dict[str, str] = {}
    for name in lines.log.frame:
        if name in asked.structure:
            continue
        if name in choices:
            summary = choices[name]
            if summary not in (allowed := summaries_for(lines.log, name, bool(asked.measure))):
                raise InputError(
                    f"{quote(name)} cannot be summed up as {quote(summary)}. Use one of: {', '.join(allowed)}."
                )
        elif name in joined_answers or name in lines.in_mixed_currencies or _is_spent(lines, name):
            summary = DROP
        else:
            summary = _fitting_summary(lines, name)
            # One such count is enough: a product's code and its name would give the same.
            if summary == "different" and summary in summaries.values():
                summary = DROP
        summaries[name] = summary
    return summaries


def _is_spent(lines: Transactions, name: str) -> bool:
    """Say whether a column has told all that it can, by giving the amount or by choosing the lines."""
    asked = lines.asked
    if (asked.amount == (name,) and not asked.measure) or (name == asked.refund and name not in asked.status):
        return True
    if asked.measure and UNIT_NAME.fullmatch(name_words(name)):
        return lines.column(name).nunique() <= 1
    chose_lines = name in asked.status or any(condition.column == name for condition in asked.repairs.conditions)
    return chose_lines and lines.column(name).nunique() <= 1


def planned_columns(lines: Transactions, summaries: dict[str, str]) -> tuple[Derived, ...]:
    """Return the columns to make, under distinct names, less those that were dropped."""
    unnamed = list(_of_the_log(lines))
    for name, summary in summaries.items():
        if summary == "shares":
            unnamed += [Derived("", summary, name, value) for value in _common_values(lines, name)[0]]
        elif summary in (MEAN_BY_MEASURE, LATEST_BY_MEASURE):
            unnamed += [Derived("", summary, name, measure) for measure in _common_measures(lines, name)]
        elif summary != DROP:
            unnamed.append(Derived("", summary, name))

    columns: dict[str, Derived] = {}
    for derived in unnamed:
        name = _name(derived, lines.asked.measure)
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


def _name(derived: Derived, measure: str) -> str:
    if derived.summary not in (MEAN_BY_MEASURE, LATEST_BY_MEASURE):
        return SUMMARIES[derived.summary].name.format(column=derived.column, value=derived.value)
    # "sodium" says all by itself, where "2" needs its "week" and "week 2" its "pain".
    is_visit = bool(VISIT_NAME.fullmatch(name_words(measure)))
    which = derived.value if any(map(str.isalpha, derived.value)) else f"{measure} {derived.value}"
    return which if VALUE_NAME.fullmatch(name_words(derived.column)) and not is_visit else f"{derived.column}, {which}"


def _of_the_log(lines: Transactions) -> Iterator[Derived]:
    """Yield the columns that come from the date, the amount and the orders."""
    asked = lines.asked
    if asked.measure:  # how often and when somebody was measured is the study's doing, and not theirs
        yield from [Derived("", "total amount")] if asked.amount else []
        return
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
    if lines.asked.measure:
        return _summary_by_measure(lines, name, is_code)
    if not is_code:
        return "mean"
    if column.dtype.kind == "M" or len(values) > ONCE_EACH * column.count():
        return DROP
    return "shares" if _common_values(lines, name)[1] >= MIN_COVERED else "different"


def _summary_by_measure(lines: Transactions, name: str, is_code: bool) -> str:
    column = lines.column(name)
    values_of_measures = column.groupby(lines.measures[0]).nunique().drop(-1, errors="ignore")
    if column.dtype.kind == "M" or (values_of_measures <= 1).all():  # such as the unit, or the normal range
        return DROP
    if UNIT_NAME.fullmatch(name_words(name)):
        measure = lines.measures[1][values_of_measures.idxmax()]
        units = column[lines.of_measure(measure)].dropna().unique()
        raise InputError(
            f"{quote(measure)} is in several units ({quote_some(units)}), so its values cannot be compared. Convert "
            f"them in the file, or keep the lines of one. If the units are the same, merge them in {quote(name)}."
        )
    if not is_code:
        return MEAN_BY_MEASURE
    return LATEST_BY_MEASURE if column.nunique() <= MAX_ANSWER_SHARE * column.count() else DROP


def _common_measures(lines: Transactions, name: str) -> list[str]:
    """Return the measures for which enough IDs have a value in this column."""
    codes, measures = lines.measures
    is_filled = lines.column(name).notna().to_numpy() & (codes >= 0)
    owners = pd.Series(lines.owners[is_filled]).groupby(codes[is_filled]).nunique()
    if (owners >= MIN_OWNERS).sum() > MAX_MEASURES:
        raise InputError(
            f"{quote(lines.asked.measure)} has over {MAX_MEASURES} common values, too many for a column each. Keep "
            "only the lines of some, or choose another measure or none."
        )
    return [measures[code] for code in owners.index[owners >= MIN_OWNERS]]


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
