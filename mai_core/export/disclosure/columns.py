"""Columns whose very names quote a few rows, and roll-ups that do."""

from dataclasses import replace

from mai_core.data.dataset import Dataset
from mai_core.data.logs.cleaning import has_value
from mai_core.data.logs.guests import is_placeholder
from mai_core.data.logs.steps import RollUp, steps_of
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


def controlled_roll_up(asked: RollUp, log: Table) -> RollUp:
    """Return the roll-up without the merges of values that only a few IDs have, and without anybody's real ID."""

    def is_common(name: str, value: str) -> bool:
        return log.frame[asked.per][has_value(log.frame[name], (value,))].nunique() >= MIN_CELL_ROWS

    merges = tuple((name, old, new) for name, old, new in asked.repairs.merges if is_common(name, old))
    codes = tuple(
        (name, code) for name, code in asked.repairs.missing_codes if name != asked.per or is_placeholder(code)
    )
    rules = asked.rules and replace(asked.rules, guests=tuple(filter(is_placeholder, asked.rules.guests)))
    return replace(asked, guests=None, repairs=replace(asked.repairs, merges=merges, missing_codes=codes), rules=rules)


def rare_options(table: Table) -> set[str]:
    """Name the yes/no columns that were split out of joined answers, and that only a few rows ticked."""
    options = [name for name, written in table.formats.items() if written.option]
    return {name for name in options if (table.frame[name] == "yes").sum() < MIN_CELL_ROWS}
