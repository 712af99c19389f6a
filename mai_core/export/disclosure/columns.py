"""Columns whose very names quote a few rows."""

from mai_core.data.dataset import Dataset
from mai_core.data.logs.steps import steps_of
from mai_core.explain.kinds.base import MIN_CELL_ROWS
from mai_core.reading.table import Table


def private_columns(dataset: Dataset) -> set[str]:
    """Name the columns that were made from a cell's value, and named after it, where only a few rows have it."""
    private = rare_options(dataset.table)
    if rolling := steps_of(dataset.source).rolling:
        shares = [derived.name for derived in rolling.columns if derived.value]
        private |= {
            name for name in shares if (dataset.source.frame[name].iloc[dataset.kept] > 0).sum() < MIN_CELL_ROWS
        }
    return private


def rare_options(table: Table) -> set[str]:
    """Name the yes/no columns that were split out of joined answers, and that only a few rows ticked."""
    options = [name for name, written in table.formats.items() if written.option]
    return {name for name in options if (table.frame[name] == "yes").sum() < MIN_CELL_ROWS}
