"""What the user has decided about each column."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import pandas as pd

from mai_core.base.checks import check_choice
from mai_core.base.records import TEXT, Field, Many, Record
from mai_core.data.roles import find_column
from mai_core.reading.columns import without_codes

ROLES = ("continuous", "categorical", "label", "ignore")


@dataclass(frozen=True)
class ColumnSpec:
    role: str
    gap_codes: tuple[str, ...] = ()  # cells that mean "no answer"

    def __post_init__(self) -> None:
        check_choice("A column's role", self.role, ROLES)

    def repaired(self, column: pd.Series) -> pd.Series:
        """The typed column as this spec has it. The original cells stay as they were."""
        return without_codes(column, self.gap_codes) if self.gap_codes else column


Specs = dict[str, ColumnSpec]
COLUMN_SPEC = Record("column spec", ColumnSpec, {"role": TEXT, "gap_codes": Field(Many(TEXT, tuple), default=())})


def specs_for(roles: Mapping[str, str]) -> Specs:
    return {name: ColumnSpec(role) for name, role in roles.items()}


def with_gap_codes(specs: Specs, codes: Mapping[str | None, Iterable[object]]) -> Specs:
    """`codes` are by column; those under None are for every column."""
    changed = dict(specs)
    for column, cells in codes.items():
        for name in specs if column is None else [find_column(column, specs)]:
            together = dict.fromkeys([*changed[name].gap_codes, *map(str, cells)])
            changed[name] = replace(changed[name], gap_codes=tuple(together))
    return changed


def repaired(frame: pd.DataFrame, specs: Specs) -> pd.DataFrame:
    return pd.DataFrame({name: specs[name].repaired(frame[name]) for name in frame}, copy=False)


def roles_of(specs: Specs) -> dict[str, str]:
    return {name: spec.role for name, spec in specs.items()}
