"""What the user has decided about each column."""

from collections.abc import Mapping
from dataclasses import dataclass

from mai_core.base.checks import check_choice
from mai_core.base.records import TEXT, Record

ROLES = ("continuous", "categorical", "label", "ignore")


@dataclass(frozen=True)
class ColumnSpec:
    role: str

    def __post_init__(self) -> None:
        check_choice("A column's role", self.role, ROLES)


Specs = dict[str, ColumnSpec]
COLUMN_SPEC = Record("column spec", ColumnSpec, {"role": TEXT})


def specs_for(roles: Mapping[str, str]) -> Specs:
    return {name: ColumnSpec(role) for name, role in roles.items()}


def roles_of(specs: Specs) -> dict[str, str]:
    return {name: spec.role for name, spec in specs.items()}
