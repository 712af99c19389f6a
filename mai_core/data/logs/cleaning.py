"""A log's lines as they are meant: repaired, dated, and each with its order's buyer."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mai_core.data.levels import has_level, merged, to_levels
from mai_core.data.logs.ids import NO_ID, Ids
from mai_core.data.logs.moments import line_moments
from mai_core.data.logs.steps import RollUp, file_of_table, steps_of
from mai_core.data.mixed_currencies import CURRENCY_NAME
from mai_core.reading.table import Table
from mai_core.reading.values.columns import without_codes
from mai_core.reading.values.names import name_words

MIN_BARE_SHARE = 0.1  # of the lines must lack ID, date and order alike, for that to be the layout and not a few slips


def cleaned(log: Table, asked: RollUp) -> Table:
    """Return the log with its missing-value codes and merges applied, its orders filled in and its dates as moments."""
    frame = log.frame.copy(deep=False)
    for name, code in asked.missing_codes:
        if name in frame:
            frame[name] = without_codes(frame[name], [code])
    for name in {name for name, _, _ in asked.repairs.merges} & set(frame):
        frame[name] = merged(frame[name], {old: new for column, old, new in asked.repairs.merges if column == name})
    log = replace(log, frame=frame)
    if asked.rules:
        log = _with_orders_filled(log, asked)
    if asked.when:
        log = replace(log, frame=log.frame.assign(**{asked.when: line_moments(log, asked)}))
    return log


def moments_behind(rolled_up: Table) -> pd.Series:
    """Return the moment of every line in the dated log that a table was made from."""
    rolling = steps_of(rolled_up).rolling
    assert rolling
    return cleaned(file_of_table(rolled_up), rolling.asked).frame[rolling.asked.when]


def line_ids(log: Table, asked: RollUp) -> Ids:
    """Return the ID of each line of a cleaned log. Codes and merges act on IDs as they are written."""
    ids = Ids.of(log, asked.per, folds_emails=bool(asked.rules))
    new_names: dict[str, str | None] = {old: new for name, old, new in asked.repairs.merges if name == asked.per}
    new_names |= {code: None for name, code in asked.repairs.missing_codes if name == asked.per}
    if not new_names:
        return ids
    codes, texts = pd.factorize(pd.Series([new_names.get(text, text) for text in ids.texts], dtype="str"))
    return Ids(asked.per, np.append(codes, NO_ID)[ids.codes], pd.Index(texts, dtype="str"))


def has_value(column: pd.Series, values: tuple[str, ...]) -> np.ndarray:
    """Mark the lines that have one of these values, in any spelling. In a column of dates, any date is a mark."""
    if column.dtype.kind == "M":
        return column.notna().to_numpy()
    return has_level(*to_levels(column), values)


def _with_orders_filled(log: Table, asked: RollUp) -> Table:
    """Give each further line of an order what stands only on its first: its buyer, date, status or total."""
    currencies = [name for name in log.frame if CURRENCY_NAME.fullmatch(name_words(name))]
    amounts = asked.rules.of_orders if asked.rules else ()
    parts = (asked.per, asked.visit, asked.when, asked.time, *asked.status, *currencies, *amounts)
    of_order = [name for name in parts if name]
    if not any(log.frame[name].hasnans for name in of_order):
        return log
    buyers = line_ids(log, asked).codes
    orders = Ids.of(log, asked.visit).codes if asked.visit else np.full(len(buyers), NO_ID)
    is_blank = {name: log.frame[name].isna().to_numpy() for name in of_order}
    is_blank |= {asked.per: buyers == NO_ID} | ({asked.visit: orders == NO_ID} if asked.visit else {})
    groups = _order_groups(buyers, orders, is_blank[asked.when] if asked.when else np.zeros(len(buyers), dtype=bool))

    frame = log.frame.copy(deep=False)
    cells = log.cells.copy(deep=False)
    places = np.arange(len(buyers))
    for name, blank in is_blank.items():
        if not blank.any():
            continue
        first_filled = pd.Series(places).mask(blank).groupby(groups).transform("first").to_numpy()
        sources = np.where(blank & ~np.isnan(first_filled), first_filled, places).astype(int)
        if (sources != places).any():
            frame[name] = frame[name].array.take(sources)
            if name in cells:
                cells[name] = cells[name].array.take(sources)
    return replace(log, frame=frame, cells=cells)


def _order_groups(buyers: np.ndarray, orders: np.ndarray, is_undated: np.ndarray) -> np.ndarray:
    """Return a code that the lines of one order share. A line that belongs with no other has its own."""
    places = np.arange(len(buyers))
    # An order number that several buyers have, such as a count of each one's visits, says nothing of a line's buyer.
    by_order = pd.Series(buyers).mask(buyers == NO_ID).groupby(orders)
    is_shared = (by_order.transform("min") < by_order.transform("max")).to_numpy()
    groups = np.where((orders == NO_ID) | is_shared, -1 - places, orders)

    # A line with no ID, date or order number goes on from the line above it.
    is_bare = (buyers == NO_ID) & (orders == NO_ID) & is_undated
    goes_on = is_bare & (is_bare.mean() >= MIN_BARE_SHARE)
    # So does one that has only the same order number as that line, however many other orders have it.
    goes_on |= is_shared & (orders != NO_ID) & (buyers == NO_ID) & is_undated & (orders == np.roll(orders, 1))
    return groups[np.maximum.accumulate(np.where(goes_on, 0, places))]
