"""The lines of a log that take part in a roll-up, with a note on every one that is unusual or left out."""

from datetime import datetime
from functools import cached_property

import numpy as np
import pandas as pd

from mai_core.base.errors import InputError, count, quote, quote_list
from mai_core.data.logs.ids import NO_ID, Ids
from mai_core.data.logs.steps import Period, RollUp
from mai_core.reading.table import Table

DAY = "datetime64[D]"


class Transactions:
    """The lines that have an ID and are not after the as-of date. Each belongs to an owner, counted from 0.

    With `since`, the lines before that day are left out too, as are those with no date.
    """

    def __init__(self, log: Table, asked: RollUp, since: str = "") -> None:
        _check_kinds(log, asked)
        self.log = log
        self.asked = asked
        self._ids = Ids.of(log, asked.per)
        is_kept = self._ids.codes != NO_ID
        if not is_kept.any():
            raise InputError(f"{quote(asked.per)} is empty, so no row has an ID. Choose another column.")

        self.period: Period | None = None
        self._is_later = np.zeros(len(is_kept), dtype=bool)
        if asked.when:
            days = log.frame[asked.when].to_numpy().astype(DAY)
            as_of = np.datetime64(asked.as_of) if asked.as_of else np.nanmax(days)
            if since:
                is_kept &= days >= np.datetime64(since)
            self._is_later = is_kept & (days > as_of)
            is_kept &= ~self._is_later
            if np.isnat(days[is_kept]).all():
                raise InputError(
                    f"No row with an ID is dated {f'from {since} ' if since else 'up '}to {as_of}. "
                    f"{quote(asked.when)} runs from {np.nanmin(days)} to {np.nanmax(days)}: choose a date in that time."
                )
            self.period = Period(since or str(np.nanmin(days[is_kept])), str(as_of))

        self.positions = np.flatnonzero(is_kept)  # in the log
        self.owners, id_codes = pd.factorize(self._ids.codes[self.positions])
        self.ids = self._ids.texts[id_codes]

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
        return np.prod([self.column(name).to_numpy() for name in self.asked.amount], axis=0)

    @cached_property
    def orders(self) -> np.ndarray:
        """A code for each line's order, or `NO_ID`."""
        return Ids.of(self.log, self.asked.visit).codes[self.positions]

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

    def notes(self) -> list[str]:
        """Return a sentence on each sort of line that was left out, or that counts only in part."""
        asked = self.asked
        notes = []
        if missing := self._ids.missing:
            notes.append(f"Left out: {count(missing, 'row')} with no {quote(asked.per)}.")
        if self.period and (later := int(self._is_later.sum())):
            lost = len(np.setdiff1d(self._ids.codes[self._is_later], self._ids.codes[self.positions]))
            with_ids = f", and with them {count(lost, 'ID')} with no earlier row" if lost else ""
            notes.append(f"Left out: {count(later, 'row')} after the as-of date, {self.period.last}{with_ids}.")
        if asked.when and (undated := int(self.moments.isna().sum())):
            notes.append(
                f"Counted in totals but not in days: {count(undated, 'row')} whose {quote(asked.when)} is blank or "
                "unreadable."
            )
        if asked.amount and (unpriced := int(np.isnan(self.amounts).sum())):
            notes.append(f"Counted as rows but not in amounts: {count(unpriced, 'row')} with no readable amount.")
        if asked.amount and (returns := int((self.amounts < 0).sum())):
            notes.append(f"Taken as returns, which lower the totals: {count(returns, 'row')} with a negative amount.")
        if asked.visit and (unordered := int((self.orders == NO_ID).sum())):
            notes.append(f"Counted as rows but not as orders: {count(unordered, 'row')} with no {quote(asked.visit)}.")
        if repeats := self._repeats():
            notes.append(
                f"Duplicates, which were kept: {count(repeats, 'row')} equal to an earlier one in every column. If "
                "they are errors, remove them from the file."
            )
        return notes

    def _repeats(self) -> int:
        as_written = {name: Ids.of(self.log, name).codes for name in (self.asked.per, self.asked.visit) if name}
        hashes = pd.util.hash_pandas_object(self.log.frame.assign(**as_written), index=False).to_numpy()[self.positions]
        return len(hashes) - len(pd.unique(hashes))


def iso_day(day: object) -> str:
    """Return a date, or a text such as 2024-12-31, as that text; and None as nothing."""
    if day is None or day == "":
        return ""
    try:
        return datetime.fromisoformat(str(day)).date().isoformat()
    except ValueError:
        raise InputError(f"Cannot read {quote(day)} as a date. Write it as in 2024-12-31.") from None


def _check_kinds(log: Table, asked: RollUp) -> None:
    """Refuse a date that is not dates, an amount that is not numbers, and one column in two parts."""
    if asked.per in (asked.when, asked.visit, *asked.amount):
        raise InputError(f"{quote(asked.per)} is the ID, so it cannot be the date, the amount or the order number too.")
    if asked.as_of and not asked.when:
        raise InputError("An as-of date needs the log's column of dates. Name that column, or give no as-of date.")
    if asked.when and (log.frame[asked.when].dtype.kind != "M" or log.frame[asked.when].isna().all()):
        raise InputError(
            f"{quote(asked.when)} was not read as dates. Write them as in 2024-12-31, or choose another column."
        )
    if words := [name for name in asked.amount if log.frame[name].dtype.kind != "f"]:
        raise InputError(f"The amount must be numbers, unlike {quote_list(words)}. Choose another column.")
