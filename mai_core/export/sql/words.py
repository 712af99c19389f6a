"""Tests of categories that were read as words, which a database may hold as booleans or as codes."""

import math
import re

import numpy as np
import pandas as pd

from mai_core.explain.kinds.spellings import loose_spelling
from mai_core.export.sql.amounts import as_float, number_list, number_or_null
from mai_core.export.sql.stored import StoredColumn, in_lower_case

# What loaders take for a boolean, and what databases then write for it.
BOOLEANS = (
    ({"true", "t", "yes", "y", "on"}, {"true", "1", "1.0"}),
    ({"false", "f", "no", "n", "off"}, {"false", "0", "0.0"}),
)
FIRST_CODES = {f"{code}{ending}" for code in range(3) for ending in ("", ".0")}  # a coded column has one of these


def stored_forms(spellings: set[str]) -> set[str]:
    """Return the spellings, and what they become as text if a loader gives their column a type.

    >>> sorted(stored_forms({"True", "007", "9:30"}))
    ['007', '09:30:00', '1', '1.0', '7', '7.0', '9:30', 'True', 'true']
    """
    forms = set(spellings)
    for spelling in spellings:
        for words, as_boolean in BOOLEANS:
            if spelling.lower() in words:
                forms |= as_boolean
        if whole := re.fullmatch(r"0*([0-9]+)(?:\.0)?", spelling):
            forms |= {whole[1], f"{whole[1]}.0"}
        if re.fullmatch("[0-9]{1,2}:[0-9]{2}", spelling):
            forms.add(f"{spelling:0>5}:00")
    return forms


def _could_be_typed(spellings: set[str]) -> bool:
    """Say whether a loader could store all of these as something other than text."""
    return all(stored_forms({spelling}) != {spelling} for spelling in spellings)


def is_word(column: StoredColumn, rows: np.ndarray, levels: list[str]) -> str:
    """Test for the words of the marked rows, and for those of the levels that no row has."""
    others = column.spellings(~rows)
    wanted = column.common_spellings(rows) if rows.any() else set(levels) - others
    if column.dataset.specs[column.name].order:
        wanted |= set(levels) - others - set(column.dataset.repaired[column.name].dropna().unique())
    if column.written.value_labels:
        return _is_label_or_code(column, wanted)

    answers = column.spellings(~column.is_missing)
    tests = []
    if rare := column.spellings(rows) - wanted:
        # The rows have been narrowed to those whose loose spelling is common.
        loose = in_lower_case(map(loose_spelling, rare))
        tests.append(f"{column.loose_text} IN {column.listed(loose)}")
    if _could_be_typed(answers):
        typed = stored_forms(wanted | set(map(loose_spelling, rare))) - stored_forms(others)
        wanted |= {form for form in typed if form not in rare}
        if digits := set(filter(str.isdecimal, typed)):
            tests.append(f"{column.code} IN {column.listed(digits)}")
    elif isinstance(column.cells.dtype, pd.CategoricalDtype) and (codes := FIRST_CODES - stored_forms(wanted | others)):
        # These may be the labels of codes that are not known here.
        column.stop_if(column.is_one_of(codes), "stored as words and not as their codes")
    return f"({' OR '.join([column.is_one_of(wanted), *tests])})" if tests else column.is_one_of(wanted)


def _is_label_or_code(column: StoredColumn, wanted: set[str]) -> str:
    """Test a labelled column, of which a table may hold the codes or the labels."""
    label_of = {code.strip(" "): label.strip(" ") for code, label in column.written.value_labels.items()}
    labels = set(label_of.values())
    codes = {code for code, label in label_of.items() if label in wanted}
    if any(label_of.get(label, label) != label for label in labels):  # one answer's label is another's code
        labels = set()
    if any(math.isnan(as_float(code)) for code in label_of):
        return column.is_one_of(codes | (wanted & labels))

    is_label = column.is_one_of(wanted & labels)
    if not codes:
        return is_label
    numbers = np.array([as_float(code) for code in codes])
    other_numbers = np.array([as_float(code) for code in label_of.keys() - codes])
    return f"({is_label} OR {number_or_null(column)} IN {number_list(numbers, other_numbers)})"
