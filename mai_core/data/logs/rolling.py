"""From a log to a table with one row for each ID."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mai_core.base.errors import count, quote, quote_list, quote_some
from mai_core.base.progress import Progress, part, silent
from mai_core.data.logs.planning import chosen_summaries, holds_codes, planned_columns
from mai_core.data.logs.rules import rules_in_words, with_rules
from mai_core.data.logs.steps import DROP, Derived, Period, Prepared, Rolling, RollUp, Steps
from mai_core.data.logs.summaries import MEAN_BY_MEASURE, SUMMARIES
from mai_core.data.logs.transactions import Transactions
from mai_core.data.text.as_written import notes_beside_text, with_text_columns
from mai_core.reading.notes import Doubt
from mai_core.reading.table import ColumnFormat, Table
from mai_core.reading.values.columns import as_text, without_codes
from mai_core.reading.values.missing_codes import missing_codes_note

DIGITS = 12  # that are kept of a column's largest number; beyond them a sum is rounding error
SAME_LENGTH = 1.15  # a period that is longer or shorter by more than this gets a note
WORKING = "Rolling the log up"


def rolled_up(log: Table, asked: RollUp, progress: Progress = silent) -> Prepared:
    """Roll a log up, choosing the columns that suit it."""
    progress(0, WORKING)
    lines = fitted_lines(log, asked)
    progress(0.2, WORKING)
    summaries = chosen_summaries(lines)
    progress(0.45, WORKING)
    columns = planned_columns(lines, summaries)
    used = {*asked.amount, *asked.status, asked.refund, *(derived.column for derived in columns)}
    chosen = dict(asked.choices)
    unused = [name for name in summaries if name not in used and chosen.get(name) != DROP]
    notes = [f"Left out of the roll-up, since no summary suits: {quote_some(unused, 12)}."] if unused else []
    return _table(log, lines, columns, notes, part(progress, 0.6, 1))


def fitted_lines(log: Table, asked: RollUp) -> Transactions:
    """Return the lines that count, under the rules that fit this log."""
    log = with_codes_as_written(log, asked)
    return Transactions(log, with_rules(log, asked))


def rolled_up_like(
    log: Table, earlier: Rolling, as_of: str = "", since: str = "", progress: Progress = silent
) -> Prepared:
    """Roll a new log up into the earlier one's columns. `as_of` and `since` bound its period, and are both in it."""
    progress(0, WORKING)
    lines = Transactions(with_codes_as_written(log, earlier.asked), replace(earlier.asked, as_of=as_of), since)
    note = period_note(lines.period, earlier)
    return _table(log, lines, earlier.columns, [note] if note else [], part(progress, 0.3, 1))


def with_codes_as_written(log: Table, asked: RollUp) -> Table:
    """Return the log with its codes as words, where the reader took them for numbers and so lost those like 85123A."""
    taken_as_ids = [name for name in (asked.per, asked.visit) if name]
    codes = [
        name
        for name, column in log.frame.items()
        if name not in (*taken_as_ids, *asked.amount, asked.when)
        and log.formats[name].kind == "number"
        and column.hasnans
        and holds_codes(name, column)
    ]
    return replace(with_text_columns(log, codes), notes=notes_beside_text(log.notes, codes + taken_as_ids))


def period_note(period: Period | None, earlier: Rolling) -> str:
    """Say that totals are inflated or deflated if this period is not as long as the earlier one, or else nothing."""
    if not any(SUMMARIES[derived.summary].grows_with_period for derived in earlier.columns):
        return ""
    if not period or not earlier.period:
        return (
            "The log has no dates, so its period cannot be checked. One that is longer than the clustered log's "
            "inflates totals and counts, and a shorter one lowers them."
        )
    ratio = period.days / earlier.period.days
    if 1 / SAME_LENGTH <= ratio <= SAME_LENGTH:
        return ""
    effect = "longer period inflates" if ratio > 1 else "shorter period lowers"
    return (
        f"The period from {period} has {count(period.days, 'day')}, and the clustered one had "
        f"{earlier.period.days:,}. A {effect} totals and counts, which can move rows to other clusters. Compare "
        "periods of the same length."
    )


def about(rolling: Rolling, rows: int) -> str:
    """Say what was rolled up, and by which columns."""
    asked = rolling.asked
    parts = [
        rolling.period and f"the dates in {quote_list(filter(None, (asked.when, asked.time)))}, from {rolling.period}",
        asked.measure and f"a column for each {quote(asked.measure)}",
        asked.amount and f"the amount {' × '.join(map(quote, asked.amount))}",
        asked.visit and f"the orders in {quote(asked.visit)}",
    ]
    sentence = f"Rolled {count(rolling.lines, 'row')} up into {rows:,}, one for each {quote(asked.per)}"
    used = "; ".join(text for text in parts if text)
    return " ".join([f"{sentence}, with {used}." if used else f"{sentence}.", *rules_in_words(asked)])


def _table(
    file: Table, lines: Transactions, columns: tuple[Derived, ...], notes: list[str], progress: Progress
) -> Prepared:
    log = lines.log
    per = lines.asked.per
    frame = {per: pd.Series(pd.Categorical.from_codes(np.arange(len(lines.ids)), lines.ids))}
    cells = {per: pd.Series(lines.ids)}
    formats = {per: ColumnFormat("text")}
    for at, derived in enumerate(columns):
        progress(at / (len(columns) + 1), WORKING)
        name = derived.name
        frame[name], cells[name], formats[name] = _column(lines, derived)

    rolling = Rolling(lines.asked, columns, lines.period, len(lines))
    read = rolling.log_columns
    settled = {doubt.text for doubt in log.doubts if _is_settled(doubt, lines)}
    return Prepared(
        frame=pd.DataFrame(frame),
        cells=pd.DataFrame(cells),
        formats=formats,
        notes=[
            about(rolling, len(lines.ids)),
            lines.totals_note(),
            *lines.notes(),
            *notes,
            *_changed_values(lines, columns),
            *_code_notes(file, lines),
            *(note for note in log.notes if note not in settled),
        ],
        dialect=log.dialect,
        overrides=log.overrides,
        sheets=log.sheets,
        doubts=[
            doubt for doubt in log.doubts if doubt.column in frame and doubt.column != per and doubt.text not in settled
        ],
        steps=Steps(rolling, formats={name: log.formats[name] for name in read}),
        file=file,
    )


def _is_settled(doubt: Doubt, lines: Transactions) -> bool:
    """Say whether the codes that the reader doubted were taken as missing."""
    return bool(doubt.gap_codes) and all((doubt.column, code) in lines.asked.missing_codes for code in doubt.gap_codes)


def _code_notes(file: Table, lines: Transactions) -> list[str]:
    """Return the note on the codes that were taken as missing unasked, if any were."""
    codes: dict[str, list[str]] = {}
    for name, code in lines.asked.rules.missing_codes if lines.asked.rules else ():
        if name in file.frame:
            codes.setdefault(name, []).append(code)
    cells = {name: file.frame[name].count() - without_codes(file.frame[name], codes[name]).count() for name in codes}
    note = missing_codes_note(codes, {name: int(number) for name, number in cells.items() if number})
    return [note] if note else []


def _column(lines: Transactions, derived: Derived) -> tuple[pd.Series, pd.Series, ColumnFormat]:
    """Return a derived column: typed, as it is exported, and its format."""
    summary = SUMMARIES[derived.summary]
    values = summary.work(lines, derived)
    log = lines.log
    if summary.picks_line:
        name = derived.column
        is_merged = any(column == name for column, _, _ in lines.asked.repairs.merges)
        written = log.cells[name] if name in log.cells and not is_merged else as_text(log.frame[name])
        alone = replace(log.formats[name], source="", joiner="", option="", header="")
        return at_rows(log.frame[name], values), at_rows(written, values), alone
    numbers = pd.Series(_rounded(values))
    unit = "%" if summary.is_percent else ""
    if derived.summary in ("mean", "total", "median", "lowest", "highest", MEAN_BY_MEASURE):
        unit = log.formats[derived.column].unit
    elif derived.summary in ("total amount", "amount an order", "amount a row"):
        unit = max(log.formats[name].unit for name in lines.asked.amount)  # a quantity has none
    return numbers, numbers, ColumnFormat("number", unit=unit, amounts=True)


def at_rows(column: pd.Series, rows: np.ndarray) -> pd.Series:
    """Return a column's cells at these positions, with a missing value for −1."""
    if column.dtype.kind in "iub":  # these cannot hold a missing value
        column = column.convert_dtypes()
    taken = pd.Series(column.array.take(rows, allow_fill=True))
    return taken.cat.remove_unused_categories() if isinstance(taken.dtype, pd.CategoricalDtype) else taken


def _rounded(values: np.ndarray) -> np.ndarray:
    """Round away the error of adding floats, so that a purchase and its return come to 0."""
    largest = np.abs(np.nan_to_num(values)).max()
    if not largest:
        return values
    return np.round(values, max(DIGITS - int(np.ceil(np.log10(largest))), 0)) + 0.0  # adding 0.0 turns −0 into 0


def _changed_values(lines: Transactions, columns: tuple[Derived, ...]) -> list[str]:
    """Return a note on each column that is taken as it is, though some IDs have several values in it."""
    notes = []
    for derived in columns:
        if derived.summary != "latest":
            continue
        if changed := int((lines.distinct(pd.factorize(lines.column(derived.column))[0]) > 1).sum()):
            notes.append(f"{quote(derived.column)}: took the latest value for {count(changed, 'ID')} with several.")
    return notes
