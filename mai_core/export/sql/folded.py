"""Tests of a category that the table holds as a 0/1 column for each level."""

from functools import cached_property

import numpy as np

from mai_core.data.automatic.folds import NO_LEVEL
from mai_core.data.automatic.switches import states
from mai_core.export.sql.column import QueryColumn
from mai_core.export.sql.stored import NEVER


class FoldedColumn(QueryColumn):
    """A column that no database has. Its tests ask about its members."""

    @cached_property
    def members(self) -> list[QueryColumn]:
        names = self.dataset.reshaping.file_columns([self.name])
        return [QueryColumn(self.dataset, name, self.dialect) for name in names]

    def has_level(self, kept_rows: np.ndarray, levels: list[str]) -> str:
        fold = self.dataset.reshaping.fold_named(self.name)
        assert fold
        tests = [_is_switched(member, on=True) for member in self.members if fold.levels[member.name] in levels]
        if NO_LEVEL in levels:
            tests.append(f"({' AND '.join(_is_switched(member, on=False) for member in self.members)})")
        return f"({' OR '.join(tests)})" if tests else NEVER


def _is_switched(member: QueryColumn, on: bool) -> str:
    is_off, is_on = states(member.dataset.table.frame[member.name])
    return member.has_level(is_on if on else is_off, [])
