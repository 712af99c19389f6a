"""What the user has decided about each column."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import pandas as pd

from mai_core.base.checks import check_choice, check_number
from mai_core.base.errors import quote
from mai_core.base.records import FLAG, NUMBER, TEXT, Field, Many, Maybe, Record
from mai_core.data.columns.roles import find_column
from mai_core.data.kinds.ordered import required_order
from mai_core.data.kinds.registry import added_kinds, used_roles
from mai_core.data.levels import merged
from mai_core.data.numbers import to_numbers
from mai_core.data.text.pretrained import TEXT_MODEL, Pretrained
from mai_core.reading.table import ColumnFormat
from mai_core.reading.values.columns import without_codes

USED_ROLES = used_roles()
UNUSED_ROLES = ("describe", "row-weight", "label", "ignore")
MAX_WEIGHT = 1e6


@dataclass(frozen=True)
class ColumnSpec:
    """One column's role, and how its cells are cleaned and counted."""

    role: str
    gap_codes: tuple[str, ...] = ()  # cells that mean "no answer"
    order: tuple[str, ...] | None = None  # lowest first; a level that is not listed is outside it
    weight: float = 1.0
    merges: tuple[tuple[str, str], ...] = ()  # a level as it was read, and its new name
    logarithm: bool = True  # whether a long tail may be logged
    centred: bool = False  # against the same person's other ordered answers
    by_pattern: bool = False  # with the overall level of all such columns taken out
    title: str = ""  # what outputs call it, if the user has said
    is_outcome: bool = False  # a described column that is shown on every card
    outcome_level: str | None = None  # whose share the cards then report, if the user has said
    parameter: float | None = None  # of an added kind, such as a cyclic column's period
    text_model: Pretrained | None = None  # that encodes a text column, in place of the built-in encoder

    def __post_init__(self) -> None:
        check_choice("A column's role", self.role, (*used_roles(), *UNUSED_ROLES))

    @property
    def is_used(self) -> bool:
        """Whether the column is clustered."""
        return self.role not in UNUSED_ROLES

    @property
    def kind(self) -> str:
        """Its role, with ordered categories told from the others."""
        return "ordered" if self.role == "categorical" and self.order else self.role

    @property
    def as_fitted(self) -> "ColumnSpec":
        """The spec without what cannot change a fit: its title, and what is left of a role that it no longer has."""
        parameter = self.parameter if self.role in added_kinds() else None
        return replace(self, title="", outcome_level=None, parameter=parameter)

    @property
    def applied_merges(self) -> tuple[tuple[str, str], ...]:
        """The merges that act. A column that is used as numbers has no levels to merge."""
        is_numbers = self.role == "row-weight" or (self.is_used and self.role != "categorical")
        return () if is_numbers else self.merges

    @property
    def cleaning(self) -> tuple[object, ...]:
        """What decides how its cells read and compare, whatever it is used for."""
        return self.gap_codes, self.applied_merges, self.order

    def with_role(
        self, kind: str, as_read: pd.Series, cleaned: pd.Series, written: ColumnFormat, parameter: float | None
    ) -> "ColumnSpec":
        """Return this spec changed to `kind`, a role or "ordered". Raise if the column's cells cannot be of it."""
        if kind in ("continuous", "row-weight"):
            to_numbers(as_read)  # refuses words
        if kind == "ordered":
            order = self.order or written.order or required_order(cleaned)
            spec = replace(self, role="categorical", order=tuple(order))
        elif kind in added_kinds():
            spec = self.as_added(kind, as_read, written, self.parameter if parameter is None else parameter)
        else:
            spec = replace(self, role=kind, order=self.order if kind in UNUSED_ROLES else None)
        return replace(
            spec,
            is_outcome=spec.is_outcome and kind == "describe",
            text_model=spec.text_model if kind == "text" else None,
        )

    def as_added(self, kind: str, cells: pd.Series, written: ColumnFormat, parameter: float | None) -> "ColumnSpec":
        """Return this spec with an added kind as its role. Raise if the cells, as they were read, cannot be of it."""
        spec = replace(self, role=kind, order=None, is_outcome=False)
        return replace(spec, parameter=added_kinds()[kind].checked_parameter(spec.repaired(cells), written, parameter))

    def merging(self, names: Mapping[str, str]) -> "ColumnSpec":
        """Return this spec with further merges. `names` gives levels, as they are called now, a new name."""
        merges = {old: names.get(new, new) for old, new in self.merges}
        merges |= {old: new for old, new in names.items() if old not in merges}
        order = self.order and tuple(dict.fromkeys(names.get(level, level) for level in self.order))
        pairs = tuple((old, new) for old, new in merges.items() if old != new)
        level = self.outcome_level and names.get(self.outcome_level, self.outcome_level)
        return replace(self, merges=pairs, order=order, outcome_level=level)

    def repaired(self, column: pd.Series) -> pd.Series:
        """Apply the missing-value codes and merges to a typed column. The original cells stay as they were."""
        if self.gap_codes:
            column = without_codes(column, self.gap_codes)
        return merged(column, dict(self.merges)) if self.applied_merges else column


Specs = dict[str, ColumnSpec]
COLUMN_SPEC = Record(
    "column spec",
    ColumnSpec,
    {
        "role": TEXT,
        "gap_codes": Field(Many(TEXT, tuple), default=()),
        "order": Field(Maybe(Many(TEXT, tuple)), default=None),
        "weight": Field(NUMBER, default=1.0),
        "merges": Field(Many(Many(TEXT, tuple), tuple), default=()),
        "logarithm": Field(FLAG, default=True),
        "centred": Field(FLAG, default=False),
        "by_pattern": Field(FLAG, default=False),
        "title": Field(TEXT, default=""),
        "is_outcome": Field(FLAG, default=False),
        "outcome_level": Field(Maybe(TEXT), default=None),
        "parameter": Field(Maybe(NUMBER), default=None),
        "text_model": Field(Maybe(TEXT_MODEL), default=None),
    },
)


def check_weight(column: str, weight: object) -> None:
    check_number(f"The weight of {quote(column)}", weight, 0, MAX_WEIGHT)


def specs_for(roles: Mapping[str, str]) -> Specs:
    return {name: ColumnSpec(role) for name, role in roles.items()}


def with_gap_codes(specs: Specs, codes: Mapping[str | None, Iterable[object]]) -> Specs:
    """Return the specs with further missing-value codes, by column. Those under None are for every column."""
    changed = dict(specs)
    for column, cells in codes.items():
        for name in specs if column is None else [find_column(column, specs)]:
            together = dict.fromkeys([*changed[name].gap_codes, *map(str, cells)])
            changed[name] = replace(changed[name], gap_codes=tuple(together))
    return changed


def repaired(frame: pd.DataFrame, specs: Specs) -> pd.DataFrame:
    """Apply each column's missing-value codes and merges."""
    return pd.DataFrame({name: specs[name].repaired(frame[name]) for name in frame}, copy=False)


def clustered_specs(specs: Specs) -> Specs:
    """Return the specs of the columns that count in a fit."""
    return {name: spec for name, spec in specs.items() if spec.is_used and spec.weight > 0}


def roles_of(specs: Specs) -> dict[str, str]:
    return {name: spec.role for name, spec in specs.items()}
