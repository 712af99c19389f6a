"""Tests of tick boxes and of the options of joined answers. In both, a blank or NULL is the answer "no"."""

import json
from collections import Counter

import numpy as np

from mai_core.explain.kinds.base import MIN_CELL_ROWS
from mai_core.explain.kinds.spellings import loose_spelling
from mai_core.export.sql.stored import ALWAYS, BLANKS, NEVER, StoredColumn, in_lower_case
from mai_core.export.sql.words import stored_forms
from mai_core.reading.values import missing
from mai_core.reading.values.columns import as_text
from mai_core.reading.values.list_cells import list_items
from mai_core.reading.values.ticks import LIST, NOT_TICKED

USUAL_MISSING = missing.AMONG_NUMBERS | missing.ALWAYS  # listed whatever the rows hold, so they tell nothing of them
BRACKETS = "[]{}"


def has_tick_answer(column: StoredColumn, rows: np.ndarray) -> str:
    """Test for the answers that the marked rows gave: ticked, not ticked, or both where the two were merged."""
    is_ticked = (column.as_read == "yes").to_numpy()
    wants_ticked = (rows & is_ticked).any()
    wants_unticked = (rows & ~is_ticked).any()
    if wants_ticked == wants_unticked:
        return ALWAYS if wants_ticked else NEVER
    if column.written.joiner == LIST:
        test = _has_item(column, is_ticked)
    else:
        test = _lists_option(column, is_ticked) if column.written.source else _is_ticked(column, is_ticked)
    return test if wants_ticked else f"NOT ({test})"


def _is_ticked(column: StoredColumn, is_ticked: np.ndarray) -> str:
    """Test a box as the reader does: it is ticked by anything but a missing value or a word for no."""
    unticked = _forms(column, column.common_spellings(~is_ticked) | BLANKS | NOT_TICKED | USUAL_MISSING)
    ticked = _forms(column, column.spellings(is_ticked))
    return f"LOWER(COALESCE({column.code}, '')) NOT IN {column.listed(unticked - ticked)}"


def _forms(column: StoredColumn, spellings: set[str]) -> set[str]:
    """Return in lower case all that a table may hold for these cells."""
    codes = {code for code, label in column.written.value_labels.items() if label.strip(" ") in spellings}
    # A labelled cell is stored as its own code, and not as the digit that a boolean would be.
    return in_lower_case(spellings | stored_forms(codes or spellings))


def _has_item(column: StoredColumn, is_ticked: np.ndarray) -> str:
    """Test whether a list has the option: in quotes, as Python and JSON write it, or bare, as databases do."""
    dialect = column.dialect
    items = _option_spellings(column, is_ticked)
    quoted = {form for item in items for form in (repr(item), json.dumps(item), json.dumps(item, ensure_ascii=False))}
    text = f"COALESCE({column.loose_text}, '')"
    # numpy parts a list of numbers by spaces alone.
    marks = f"{BRACKETS}() " if all(map(str.isdecimal, items)) else BRACKETS
    bare = column.replaced(text, {**dict.fromkeys(marks, ","), ", ": ","})
    tests = [dialect.contains(text, form) for form in sorted(in_lower_case(quoted))]
    tests += [dialect.contains(bare, f",{item.replace(', ', ',')},") for item in sorted(in_lower_case(items))]
    return f"({' OR '.join(tests)})"


def _lists_option(column: StoredColumn, is_ticked: np.ndarray) -> str:
    """Test whether the option stands between two joiners, once the cell has one at each end."""
    dialect = column.dialect
    joiner = column.written.joiner
    unspaced = {f"{joiner} ": joiner, f" {joiner}": joiner}

    def patterns(options: set[str]) -> list[str]:
        forms = in_lower_case(map(loose_spelling, options))
        for old, new in unspaced.items():
            forms = {form.replace(old, new) for form in forms}
        return sorted(joiner + form + joiner for form in forms)

    wanted = patterns(_option_spellings(column, is_ticked))
    # A joiner inside brackets parts nothing, so an option such as "Other (a;Web;b)" is taken out first.
    holders = [other for other in patterns(_other_options(column)) if any(own in other for own in wanted)]
    text = column.replaced(f"COALESCE({column.loose_text}, '')", unspaced)
    padded = dialect.write("({joiner} || {text} || {joiner})", joiner=dialect.string(joiner), text=text)
    padded = column.replaced(padded, dict.fromkeys(holders, joiner))
    return f"({' OR '.join(dialect.contains(padded, pattern) for pattern in wanted)})"


def _option_spellings(column: StoredColumn, is_ticked: np.ndarray) -> set[str]:
    """Return the option, and the other spellings of it that at least five rows have."""
    joiner = column.written.joiner
    option = missing.spelling_key(column.written.option)
    rows: Counter[str] = Counter()
    for cell, times in as_text(column.cells[is_ticked]).value_counts().items():
        parts = (list_items(str(cell)) or []) if joiner == LIST else str(cell).split(joiner)
        rows.update({part.strip(" "): times for part in parts if missing.spelling_key(part) == option})
    return {column.written.option} | {part for part, times in rows.items() if times >= MIN_CELL_ROWS}


def _other_options(column: StoredColumn) -> set[str]:
    """Return the same question's other options that at least five rows ticked."""
    source = column.dataset.source
    return {
        written.option
        for name, written in source.formats.items()
        if written.source == column.written.source
        and name != column.name
        and (source.frame[name] == "yes").sum() >= MIN_CELL_ROWS
    }
