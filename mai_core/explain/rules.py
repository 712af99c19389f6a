"""A short rule that picks out one group of rows."""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mai_core.base.errors import quote
from mai_core.base.sampling import sample_rows
from mai_core.data.summary import cell_text
from mai_core.explain.columns import Amounts, Kinds, Ranks

MOST_CONDITIONS = 3
WORTH_A_CONDITION = 0.02  # gain in F1
ROWS = 5_000  # on which it is chosen; its figures are of all rows


@dataclass
class Rule:
    text: str
    precision: float  # of the rows that meet it, the share in the group
    coverage: float  # of the group, the share that meets it


class _Condition(NamedTuple):
    text: str
    values: np.ndarray  # NaN for a gap, which meets no condition
    compare: Callable[[np.ndarray, float], np.ndarray]
    value: float


def _is_not(values: np.ndarray, value: float) -> np.ndarray:
    return (values < value) | (values > value)


def _conditions(column: Amounts | Kinds, few: np.ndarray) -> Iterator[_Condition]:
    name, cuts = quote(column.title), {}
    if isinstance(column, Ranks):
        values, cuts = (
            column.places.values,
            {quote(level): float(code) for code, level in enumerate(column.levels[:-1])},
        )
    elif isinstance(column, Kinds):
        values = np.where(column.known, column.codes, np.nan)
        for code in np.flatnonzero(column.is_common).tolist():
            yield _Condition(f"{name} = {quote(column.levels[code])}", values, operator.eq, code)
            if len(column.levels) > 2:
                yield _Condition(f"{name} ≠ {quote(column.levels[code])}", values, _is_not, code)
    elif column.known[few].any():
        values = np.floor(column.values) if column.is_date else column.values
        for cut in np.nanquantile(values[few], np.linspace(0.02, 0.98, 49), method="lower").tolist():
            # The figures must hold for the rule as it is printed, so cut where it says.
            cuts[column.show(cut)] = cut if column.is_date else float(cell_text(cut).replace(",", ""))
    for shown, cut in cuts.items():
        yield _Condition(f"{name} ≤ {shown}", values, operator.le, cut)
        yield _Condition(f"{name} > {shown}", values, operator.gt, cut)


def find_rule(columns: list[Amounts | Kinds], members: np.ndarray) -> Rule:
    """Add the condition that raises F1 most, while it is worth its words."""
    few = sample_rows(len(members), ROWS)
    conditions, holding = [], []
    for column in columns:
        own = list(_conditions(column, few))
        values = own[0].values[few] if own else few
        conditions += own
        holding += [condition.compare(values, condition.value) for condition in own]
    holds, inside = np.array(holding).reshape(-1, len(few)), members[few]
    chosen, met = [], np.ones(len(few), dtype=bool)
    best = 2 * inside.sum() / (inside.sum() + len(few))
    for _ in range(min(MOST_CONDITIONS, len(conditions))):
        scores = 2 * holds[:, met & inside].sum(axis=1) / np.maximum(inside.sum() + holds[:, met].sum(axis=1), 1)
        if scores.max() < best + WORTH_A_CONDITION:
            break
        best = scores.max()
        chosen.append(conditions[scores.argmax()])
        met = met & holds[scores.argmax()]
    met = np.ones(len(members), dtype=bool)
    for condition in chosen:
        met &= condition.compare(condition.values, condition.value)
    text, hits = " and ".join(condition.text for condition in chosen), (met & members).sum()
    return Rule(text or "any row", float(hits / met.sum()), float(hits / members.sum()))
