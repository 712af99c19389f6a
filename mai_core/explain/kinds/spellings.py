"""Which cells of a category a rule can recognise without quoting a spelling that only a few rows have."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mai_core.data.dataset import Dataset
from mai_core.data.kinds.categorical import POOLED
from mai_core.data.kinds.ordered import places
from mai_core.explain.kinds.base import MIN_CELL_ROWS, Column
from mai_core.explain.kinds.levelled import LevelledColumn
from mai_core.reading.values.columns import as_text

NO_BREAK_SPACE = "\xa0"


def loose_spelling(cell: str) -> str:
    """Drop what every database can: the capitals A to Z, no-break spaces and the spaces at the ends.

    >>> loose_spelling(" NEW\\xa0York")
    'new york'
    """
    return cell.replace(NO_BREAK_SPACE, " ").strip(" ").encode().lower().decode()


def is_recognisable(dataset: Dataset, name: str) -> np.ndarray:
    """Mark the file's rows whose number, date or loose spelling at least five rows have."""
    keys = dataset.source.frame[name]
    if keys.dtype.kind in "fM":
        codes, _ = pd.factorize(keys, use_na_sentinel=False)
    else:
        spelling_of, spellings = pd.factorize(as_text(dataset.source.cells[name]))
        codes = pd.factorize(pd.Series([loose_spelling(cell) for cell in spellings.tolist()]))[0][spelling_of]
    return np.bincount(codes)[codes] >= MIN_CELL_ROWS


def common_levels(column: LevelledColumn) -> list[int]:
    """Return the levels that at least five rows have, however small the table."""
    return np.flatnonzero(np.bincount(column.codes + 1)[1:] >= MIN_CELL_ROWS).tolist()


def without_rare_cells(column: Column, dataset: Dataset, rows: np.ndarray) -> Column:
    """Return the column of these kept rows with its rare levels and spellings as missing values, which answer no."""
    if not isinstance(column, LevelledColumn):
        return column
    known = column.known
    is_in_file = not dataset.reshaping.fold_named(column.name)
    if is_in_file and dataset.source.formats[column.name].kind != "tick":
        known = known & is_recognisable(dataset, column.name)[dataset.kept[rows]]
    codes = np.where(known, column.codes, -1)
    known = known & (np.bincount(codes + 1)[codes + 1] >= MIN_CELL_ROWS)
    lost = set(np.setdiff1d(column.codes[column.known], column.codes[known]).tolist())
    # An order may list answers that none of these rows gave. They keep their names, unless a few other rows did.
    if order := dataset.shaped_specs[column.name].order:
        in_file = np.bincount(places(dataset.repaired[column.name], order) + 1)[1:]
        lost |= set(np.flatnonzero((in_file > 0) & (in_file < MIN_CELL_ROWS)).tolist())
    levels = [POOLED if at in lost else level for at, level in enumerate(column.levels)]
    return replace(column, weights=column.weights * known, known=known, codes=np.where(known, codes, -1), levels=levels)
