"""Adding another table's columns, by the ID."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mai_core.base.errors import InputError, count, quote, quote_some
from mai_core.data.logs.guessing import names_person
from mai_core.data.logs.ids import NO_ID, Ids
from mai_core.data.logs.rolling import at_rows
from mai_core.data.logs.steps import Joining, Prepared, file_of_table, steps_of
from mai_core.reading.table import Table

EXAMPLE_IDS = 3
MIN_MATCHING = 0.5  # of the IDs, for a column of another name to be taken as the same


def joined(
    table: Table, key: str, details: Table, file: str, own_key: str = "", like: Joining | None = None
) -> Prepared:
    """Return the table with the columns of `details`, which was read from `file`. Every row of `table` stays.

    `own_key` is the ID's name in that file. A join `like` an earlier one matches IDs and names columns as that did.
    """
    folds_emails = like.folds_emails if like else True
    own_ids = Ids.of(table, key, folds_emails)
    if own_key and not like and own_key not in details.frame:
        raise InputError(f"{quote(file)} has no column {quote(own_key)}. It has {quote_some(details.frame, 12)}.")
    details_key = own_key if own_key in details.frame else _key_in(details, own_ids, file)
    other_ids = Ids.of(details, details_key, folds_emails)
    own_ids.check_whole()
    other_ids.check_whole()
    other_ids.check_distinct(quote(file), "Keep one row for each ID there.")
    rows = own_ids.rows_in(other_ids)
    near_misses = own_ids.near_misses(other_ids)
    if (rows == NO_ID).all():
        remedy = near_misses or (
            f"The table has {quote_some(own_ids.texts, EXAMPLE_IDS)}, and that file has "
            f"{quote_some(other_ids.texts, EXAMPLE_IDS)}. Check that it is the right file."
        )
        raise InputError(f"No {quote(key)} of the table is in {quote(file)}. {remedy}")

    added = [name for name in details.frame if name != details_key]
    if not added:
        raise InputError(f"{quote(file)} has no column but the ID, so it adds nothing. Join another file.")
    names = _free_names(added, list(table.frame), like.names if like else {})
    formats = {
        names[name]: replace(details.formats[name], source=names.get(details.formats[name].source, ""), header="")
        for name in added
    }
    by = quote(key) if _letters(details_key) == _letters(key) else f"{quote(key)} and its {quote(details_key)}"
    notes = [_matching_note(rows, len(details.frame), by, file), near_misses]
    if renamed := [name for name in added if names[name] != name]:
        notes.append(f"Both tables have {quote_some(renamed)}, so “(joined)” marks what came from {quote(file)}.")

    file_table = file_of_table(table)
    steps = steps_of(table)
    joining = Joining(file, key, names, {name: details.formats[name] for name in added}, own_key, folds_emails)
    return Prepared(
        frame=_beside(table.frame, details.frame, rows, names),
        cells=_beside(table.cells, details.cells, rows, names),
        formats=table.formats | formats,
        notes=[*table.notes, *filter(None, notes), *details.notes],
        dialect=table.dialect,
        overrides=table.overrides,
        sheets=table.sheets,
        doubts=table.doubts
        + [replace(doubt, column=names[doubt.column]) for doubt in details.doubts if doubt.column in names],
        steps=replace(steps, joining=joining, formats=steps.formats or file_table.formats),
        file=file_table,
        details=details,
    )


def _key_in(details: Table, own_ids: Ids, file: str) -> str:
    """Find the ID in the other table: by its name in any spelling, or else as the one ID column with the same IDs."""
    key = own_ids.column
    alike = [name for name in details.frame if _letters(name) == _letters(key)]
    if key in alike or len(alike) == 1:
        return key if key in alike else alike[0]
    matching = [name for name in details.frame if _holds_same_ids(details, name, own_ids)]
    if len(matching) == 1:
        return matching[0]
    raise InputError(
        f"{quote(file)} has no column {quote(key)} to join by. Name its ID under “Its ID column”, or with --join-id; "
        f"it has {quote_some(details.frame, 12)}."
    )


def _holds_same_ids(details: Table, name: str, own_ids: Ids) -> bool:
    # Any two columns that count from 1 match, so numbers must also be named as the ID of a person, or of anything.
    if details.frame[name].dtype.kind == "f" and not names_person(name):
        return False
    ids = Ids.of(details, name, folds_emails=True).texts
    return ids.isin(own_ids.texts).sum() > MIN_MATCHING * min(len(ids), len(own_ids.texts))


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def _free_names(added: list[str], taken: list[str], earlier: dict[str, str]) -> dict[str, str]:
    """Return a name for each added column that no other column has."""
    names: dict[str, str] = {}
    for name in added:
        free = earlier.get(name, name)
        while free in taken or free in names.values():
            free += " (joined)"
        names[name] = free
    return names


def _beside(frame: pd.DataFrame, details: pd.DataFrame, rows: np.ndarray, names: dict[str, str]) -> pd.DataFrame:
    added = {names[name]: at_rows(details[name], rows) for name in details if name in names}
    return pd.DataFrame(dict(frame.items()) | added)


def _matching_note(rows: np.ndarray, n_details: int, by: str, file: str) -> str:
    matched = int((rows != NO_ID).sum())
    used = len(np.unique(rows[rows != NO_ID]))
    sentences = [
        f"Joined {quote(file)} by {by}: {matched:,} of the table's {count(len(rows), 'row')} matched, and "
        f"{used:,} of that file's {n_details:,}."
    ]
    if matched < len(rows):
        sentences.append("The table's other rows have missing values in the new columns.")
    if used < n_details:
        sentences.append("That file's other rows are not used.")
    return " ".join(sentences)
