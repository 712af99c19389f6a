"""The lines of a log that take part in a roll-up, with a note on every one that is unusual or left out."""

from datetime import datetime
from functools import cached_property

import numpy as np
import pandas as pd

from mai_core.base.errors import InputError, count, quote, quote_list
from mai_core.data.conditions import Condition
from mai_core.data.levels import has_level, to_levels
from mai_core.data.logs import marks, money
from mai_core.data.logs.cleaning import cleaned, has_value, line_ids
from mai_core.data.logs.ids import NO_ID, Ids
from mai_core.data.logs.moments import DAY
from mai_core.data.logs.steps import Period, RollUp
from mai_core.reading.table import Table

TOTALS = "In all: "


class Transactions:
    """The lines that count: those that have an ID, pass the filter, went through and are not after the as-of date.

    Each belongs to an owner, counted from 0. With `since`, the lines before that day are left out too, as are those
    with no date.
    """

    def __init__(self, log: Table, asked: RollUp, since: str = "") -> None:
        if asked.as_of and not asked.when:
            raise InputError("An as-of date needs the log's column of dates. Name that column, or give no as-of date.")
        self.log = log = cleaned(log, asked)
        self.asked = asked
        self._ids = line_ids(log, asked)
        self._ids.check_whole()
        self._left_out: list[str] = []  # a note on each sort of line
        self._is_kept = np.ones(len(log.frame), dtype=bool)

        for condition in asked.repairs.conditions:
            self._leave_out(~_meets(condition, log), f"outside the filter {quote(condition)}")
        is_in_filter = self._is_kept.copy()
        self._leave_out(self._ids.codes == NO_ID, f"with no {quote(asked.per)}")
        if (rules := asked.rules) and rules.guests:
            guests = np.flatnonzero(self._ids.texts.str.lower().isin([text.lower() for text in rules.guests]))
            self._leave_out(np.isin(self._ids.codes, guests), f"of guests, under the ID {quote_list(rules.guests)}")
        for name, values in rules.void_by_column.items() if rules else ():
            self._leave_out(has_value(log.frame[name], values), marks.described(name, values))
        if not self._is_kept.any():
            raise InputError(f"No row has an ID and counts. {' '.join(self._left_out)} Choose another ID or filter.")

        self.period = self._keep_period(since, is_in_filter) if asked.when else None
        self.positions = np.flatnonzero(self._is_kept)  # in the log
        self.owners, id_codes = pd.factorize(self._ids.codes[self.positions])
        self.ids = self._ids.texts[id_codes]
        self.in_mixed_currencies = money.mixed_amounts(log, self.positions) if rules else {}
        money.check_one_currency(log, asked, self.in_mixed_currencies)

    def _leave_out(self, is_marked: np.ndarray, which: str) -> None:
        if rows := int((self._is_kept & is_marked).sum()):
            self._left_out.append(f"Left out: {count(rows, 'row')} {which}.")
            self._is_kept &= ~is_marked

    def _keep_period(self, since: str, is_in_filter: np.ndarray) -> Period:
        """Leave out the lines outside the period, and return it."""
        days = self.log.frame[self.asked.when].to_numpy().astype(DAY)
        as_of = np.datetime64(self.asked.as_of) if self.asked.as_of else np.fmax.reduce(days[is_in_filter])
        if since:
            self._is_kept &= days >= np.datetime64(since)
        is_later = days > as_of
        codes = self._ids.codes
        if (self._is_kept & is_later).any():
            lost = len(np.setdiff1d(codes[self._is_kept & is_later], codes[self._is_kept & ~is_later]))
            with_ids = f", and with them {count(lost, 'ID')} with no earlier row" if lost else ""
            self._leave_out(is_later, f"after the as-of date, {as_of}{with_ids}")
        if np.isnat(days[self._is_kept]).all():
            raise InputError(
                f"No row with an ID is dated {f'from {since} ' if since else 'up '}to {as_of}. "
                f"{quote(self.asked.when)} runs from {np.nanmin(days)} to {np.nanmax(days)}: choose a date in that "
                "time."
            )
        return Period(since or str(np.nanmin(days[self._is_kept])), str(as_of))

    def __len__(self) -> int:
        return len(self.positions)

    def column(self, name: str) -> pd.Series:
        """Return a typed column, for these lines."""
        return self.log.frame[name].iloc[self.positions].reset_index(drop=True)

    def total(self, values: np.ndarray) -> np.ndarray:
        """Add up a number or a mark of each line, by owner."""
        return np.bincount(self.owners, values, len(self.ids))

    @cached_property
    def counts(self) -> np.ndarray:
        """The number of lines of each owner."""
        return np.bincount(self.owners).astype(float)

    @cached_property
    def moments(self) -> pd.Series:
        return self.column(self.asked.when)

    @cached_property
    def amounts(self) -> np.ndarray:
        """Each line's money, which is negative for a return and NaN if a factor is missing."""
        asked = self.asked
        lines = pd.DataFrame({name: self.column(name) for name in (*asked.amount, asked.refund) if name})
        if not (asked.rules and asked.rules.of_orders):
            return money.line_amounts(lines, asked, [])
        orders = self.orders if asked.visit else pd.factorize(self.moments)[0]
        return money.line_amounts(lines, asked, [self.owners, orders])

    @cached_property
    def orders(self) -> np.ndarray:
        """A code for each line's order, or `NO_ID`."""
        orders = Ids.of(self.log, self.asked.visit)
        orders.check_whole()
        codes = orders.codes[self.positions]
        if not (self.asked.rules and self.asked.rules.numbers_restart):
            return codes
        parts = pd.DataFrame({"number": codes, "owner": self.owners, "day": self.moments.dt.floor("D")})
        return np.where(codes == NO_ID, NO_ID, parts.groupby(list(parts), dropna=False).ngroup())

    @cached_property
    def measures(self) -> tuple[np.ndarray, list[str]]:
        """A code for what each line's value is of, and those measures."""
        return to_levels(self.column(self.asked.measure))

    def of_measure(self, measure: str) -> np.ndarray:
        """Mark the lines of one measure, in whatever case the log spells it."""
        return has_level(*self.measures, [measure])

    @cached_property
    def _in_time_order(self) -> np.ndarray:
        """The lines from earliest to latest. Undated ones come first, and ties keep the file's order."""
        if not self.asked.when:
            return np.arange(len(self))
        return np.argsort(self.moments.to_numpy().view(np.int64), kind="stable")

    def latest_with(self, is_filled: np.ndarray) -> np.ndarray:
        """Return the position in the log of each owner's latest marked line, or −1."""
        marked = self._in_time_order[is_filled[self._in_time_order]]
        last_place = np.full(len(self.ids), -1)
        np.maximum.at(last_place, self.owners[marked], np.arange(len(marked)))
        return np.append(self.positions[marked], -1)[last_place]

    def distinct(self, codes: np.ndarray) -> np.ndarray:
        """Count each owner's different codes. A negative one is missing."""
        size = int(codes.max(initial=0)) + 1
        pairs = pd.unique((self.owners.astype(np.int64) * size + codes)[codes >= 0])
        return np.bincount(pairs // size, minlength=len(self.ids)).astype(float)

    def totals_note(self) -> str:
        """Return the sums that a user can check against their own books."""
        parts = [count(len(self), "row")]
        if self.asked.visit:
            parts.insert(0, count(len(pd.unique(self.orders[self.orders != NO_ID])), "order"))
        if self.asked.amount:
            parts.insert(0, f"a total amount of {np.nansum(self.amounts):z,.2f}")
        no_amount = "" if self.asked.amount or self.asked.measure else " No column is taken as the amount."
        return f"{TOTALS}{', '.join(parts)}, {count(len(self.ids), 'ID')}.{no_amount}"

    def notes(self) -> list[str]:
        """Return a sentence on each sort of line that was left out, or that counts only in part."""
        asked = self.asked
        notes = list(self._left_out)
        if asked.when and (undated := int(self.moments.isna().sum())):
            notes.append(
                f"Counted in totals but not in days: {count(undated, 'row')} whose {quote(asked.when)} is blank, "
                "unreadable or far from all the others."
            )
        if asked.amount and (unpriced := int(np.isnan(self.amounts).sum())):
            notes.append(f"Counted as rows but not in amounts: {count(unpriced, 'row')} with no readable amount.")
        if asked.amount and (returns := int((self.amounts < 0).sum())):
            which = "that come to less than 0" if asked.refund else "with a negative amount"
            notes.append(f"Taken as returns, which lower the totals: {count(returns, 'row')} {which}.")
        if asked.visit and (unordered := int((self.orders == NO_ID).sum())):
            notes.append(f"Counted as rows but not as orders: {count(unordered, 'row')} with no {quote(asked.visit)}.")
        if repeats := self._repeats():
            notes.append(
                f"Duplicates, which were kept: {count(repeats, 'row')} equal to an earlier one in every column. If "
                "they are errors, remove them from the file."
            )
        return notes

    def _repeats(self) -> int:
        typed = self.log.frame.drop(columns=[name for name in (self.asked.per, self.asked.visit) if name])
        parts = {"owner": self.owners, "order": self.orders if self.asked.visit else 0}
        if len(typed.columns):
            parts["rest"] = pd.util.hash_pandas_object(typed, index=False).to_numpy()[self.positions]
        hashes = pd.util.hash_pandas_object(pd.DataFrame(parts), index=False).to_numpy()
        return len(hashes) - len(pd.unique(hashes))


def iso_day(day: object) -> str:
    """Return a date, or a text such as 2024-12-31, as that text; and None as nothing."""
    if day is None or day == "":
        return ""
    try:
        return datetime.fromisoformat(str(day)).date().isoformat()
    except ValueError:
        raise InputError(f"Cannot read {quote(day)} as a date. Write it as in 2024-12-31.") from None


def _meets(condition: Condition, log: Table) -> np.ndarray:
    """Mark the lines that meet a condition. A later log need not have the value that it names."""
    column = log.frame[condition.column]
    if column.dtype.kind not in "fM" and condition.comparison in ("=", "!="):
        return (has_value(column, (condition.value,)) == (condition.comparison == "=")) & column.notna().to_numpy()
    return condition.holds(column, log.formats[condition.column].order)
