"""Rows inside or under a table that are not data: totals, footnotes and repeated headers."""

import re

import numpy as np
import pandas as pd

from mai_core.reading.gaps import SPACE, is_gap_among_numbers
from mai_core.reading.header import is_value
from mai_core.reading.numbers import parse_number

TOTAL = (
    SPACE + r"*(?:(?:grand |sub-?|sub )?(?:totals?|totale|totaal|totalt|sum|summe|suma|summa|gesamt|итого|合計|合计)"
    r"(?:[ :(].{0,30})?|.{1,30} total|average:?|mean:?)" + SPACE + "*"
)
FOOTNOTE = re.compile(r"(?:source|notes?|generated|exported|printed|end of)\b|[*#©]|\(\d+ rows?", re.IGNORECASE)
AVERAGE = re.compile(r"\s*(average|mean):?\s*", re.IGNORECASE)
LAST_ROWS = 12


def summary_rows(body: pd.DataFrame) -> list[int]:
    """Row numbers of totals, subtotals and footnotes."""
    if len(body) < 3 or body.shape[1] < 2:
        return []
    numeric = np.array([_mostly_values(body[column].iloc[:60]) for column in body])
    usually_filled = (body.iloc[:300] != "").mean().to_numpy() > 0.6
    found = _labelled_totals(body, numeric, usually_filled)
    rest = body.drop(index=found) if found else body
    for _ in range(min(LAST_ROWS, len(rest) - 2)):
        row = [cell.strip() for cell in rest.iloc[-1]]
        set_apart = _is_set_apart(rest)
        if not (_is_footnote(row, numeric, set_apart) or _is_sum(row, rest, numeric, usually_filled)):
            break
        found.append(int(rest.index[-1]))
        rest = rest.iloc[:-1]
    return sorted(found)


def repeated_headers(body: pd.DataFrame, header: list[str]) -> list[int]:
    if len(header) < 2 or len(set(header)) < len(header) / 2:
        return []
    for column, name in zip(list(body), header, strict=True):
        body = body[body[column].str.strip() == name]
    return list(body.index)


def _mostly_values(cells: pd.Series) -> bool:
    filled = [cell.strip() for cell in cells if not is_gap_among_numbers(cell)]
    return bool(filled) and sum(map(is_value, filled)) >= 0.6 * len(filled)


def _labelled_totals(body: pd.DataFrame, numeric: np.ndarray, usually_filled: np.ndarray) -> list[int]:
    """A row that says "Total" in a number column, or leaves the other word columns blank."""
    found: set[int] = set()
    for position in range(min(body.shape[1], 3)):
        marked = body[body.iloc[:, position].str.fullmatch(TOTAL, case=False)]
        words = ~numeric & usually_filled
        words[position] = False
        if len(marked) > max(3, len(body) / 4):
            continue
        if numeric[position]:
            found.update(marked.index[marked.iloc[:, position].str.len() > 0])
        elif words.any():
            bare = marked.index[(marked.loc[:, words] == "").all(axis=1)]
            is_answer = len(bare) < len(marked)  # the same word stands in rows that are plainly data
            for row in bare:
                needs_proof = is_answer or AVERAGE.fullmatch(marked.at[row, body.columns[position]])
                if not needs_proof or _sums_up(body.loc[:row].drop(index=bare[bare < row]), numeric):
                    found.add(row)
    return sorted(map(int, found))


def _is_set_apart(body: pd.DataFrame) -> bool:
    """Whether the last row is one of a few lone cells under an empty row."""
    last = body.iloc[-LAST_ROWS - 1 :]
    after_gaps = np.flatnonzero(np.diff(last.index) > 1) + 1
    has_many_gaps = (np.diff(body.index[:100]) > 1).mean() > 0.3
    return len(after_gaps) > 0 and not has_many_gaps and ((last.iloc[after_gaps[-1] :] != "").sum(axis=1) == 1).all()


def _is_footnote(row: list[str], numeric: np.ndarray, set_apart: bool) -> bool:
    filled = [at for at, cell in enumerate(row) if cell]
    if len(filled) != 1 or is_value(text := row[filled[0]]) or is_gap_among_numbers(text):
        return False
    if filled != [0]:
        return " " in text and (set_apart or (numeric[filled[0]] and len(text) > 15))
    return bool(FOOTNOTE.match(text)) or (" " in text and (numeric[0] or set_apart))


def _sums_up(rows: pd.DataFrame, numeric: np.ndarray) -> bool:
    """Whether every number in the last row is the sum or the mean of those above it."""
    columns = [rows.iloc[:, at] for at in np.flatnonzero(numeric) if rows.iloc[-1, at]]
    return bool(columns) and all(_adds_up(cells) or _adds_up(cells, as_mean=True) for cells in columns)


def _is_sum(row: list[str], body: pd.DataFrame, numeric: np.ndarray, usually_filled: np.ndarray) -> bool:
    """A last row, labelled "Total" or not at all, with a number that adds up its column."""
    words = [cell for cell in row if cell and not is_value(cell)]
    labelled = any(re.fullmatch(TOTAL, word, re.IGNORECASE) for word in words)
    if words and not labelled:
        return False
    has_blanks = any(filled and not cell for cell, filled in zip(row, usually_filled, strict=True))
    if not labelled and (len(body) < 6 or not (has_blanks or numeric.all())):
        return False
    sums = (_adds_up(body.iloc[:, at]) for at in np.flatnonzero(numeric) if row[at])
    return any(sums) if labelled or has_blanks else all(sums)


def _adds_up(cells: pd.Series, as_mean: bool = False) -> bool:
    last = parse_number(cells.iloc[-1])
    if last is None:
        return False
    counts = cells.iloc[:-1].value_counts()
    parsed = [(written, times) for text, times in counts.items() if (written := parse_number(text))]
    for reading in ("with_point", "with_comma"):
        total = np.nansum([getattr(written, reading) * times for written, times in parsed])
        terms = sum(times for written, times in parsed if getattr(written, reading))
        total /= max(sum(times for _, times in parsed), 1) if as_mean else 1
        if terms > 1 and total and np.isclose(total, getattr(last, reading), rtol=5e-3 if as_mean else 1e-3):
            return True
    return False
