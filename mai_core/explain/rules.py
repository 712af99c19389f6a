"""A short rule that picks out a group of rows."""

from dataclasses import dataclass

import numpy as np

from mai_core.base.errors import quote
from mai_core.explain.contrasts import Amounts, Column, Ranks

MOST_CONDITIONS = 3
WORTH_A_CONDITION = 0.02  # gain in F1


@dataclass
class Rule:
    text: str
    precision: float  # of the rows that meet it, the share in the group
    coverage: float  # of the group, the share that meets it


def _conditions(column: Column) -> dict[str, np.ndarray]:
    name, found = quote(column.name), {}
    if isinstance(column, Ranks):
        for code, level in enumerate(column.levels[: column.steps - 1]):
            found[f"{name} ≤ {quote(level)}"] = column.places.values <= code
            found[f"{name} > {quote(level)}"] = column.places.values > code
    elif not isinstance(column, Amounts):
        for code, level in enumerate(column.levels):
            found[f"{name} = {quote(level)}"] = column.codes == code
            if len(column.levels) > 2:
                found[f"{name} ≠ {quote(level)}"] = column.codes != code
    elif not np.isnan(column.values).all():
        for cut in np.nanquantile(column.values, np.linspace(0.02, 0.98, 49), method="lower"):
            # The figures must hold for the rule as it is printed, so cut where it says.
            shown = column.show(cut)
            values, cut = (
                (np.floor(column.values), np.floor(cut))
                if column.is_date
                else (column.values, float(shown.replace(",", "")))
            )
            found[f"{name} ≤ {shown}"], found[f"{name} > {shown}"] = values <= cut, values > cut
    return found


def find_rule(columns: list[Column], members: np.ndarray) -> Rule:
    """Add the condition that raises F1 most, while it is worth its words."""
    conditions = {text: rows for column in columns for text, rows in _conditions(column).items()}
    texts, holds = list(conditions), np.array(list(conditions.values())).reshape(-1, len(members))
    chosen, met = [], np.ones(len(members), dtype=bool)
    best = 2 * members.sum() / (members.sum() + len(members))
    for _ in range(min(MOST_CONDITIONS, len(texts))):
        scores = 2 * holds[:, met & members].sum(axis=1) / (members.sum() + holds[:, met].sum(axis=1))
        if scores.max() < best + WORTH_A_CONDITION:
            break
        best = scores.max()
        chosen.append(texts[scores.argmax()])
        met = met & holds[scores.argmax()]
    hits = (met & members).sum()
    return Rule(" and ".join(chosen) or "any row", float(hits / met.sum()), float(hits / members.sum()))
