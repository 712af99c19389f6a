"""Columns whose very names quote a few rows."""

from mai_core.data.dataset import Dataset
from mai_core.data.logs.steps import steps_of
from mai_core.data.logs.summaries import SUMMARIES
from mai_core.explain.kinds.base import MIN_CELL_ROWS
from mai_core.reading.table import Table


def private_columns(dataset: Dataset) -> set[str]:
    """Name the columns that were made from a cell's value, and named after it, where only a few rows have it."""
    private = rare_options(dataset.table)
    if rolling := steps_of(dataset.source).rolling:
        for derived in rolling.columns:
            if derived.value:
                cells = dataset.source.frame[derived.name].iloc[dataset.kept]
                have_it = cells > 0 if SUMMARIES[derived.summary].is_percent else cells.notna()
                private |= {derived.name} if have_it.sum() < MIN_CELL_ROWS else set()
    return private


def rare_options(table: Table) -> set[str]:
    """Name the yes/no columns that were split out of joined answers, and that only a few rows ticked."""
    options = [name for name, written in table.formats.items() if written.option]
    return {name for name in options if (table.frame[name] == "yes").sum() < MIN_CELL_ROWS}
