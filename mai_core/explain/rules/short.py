"""A short rule that picks out one group of rows. It goes to other people, so none of it rests on under five rows."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from mai_core.base.sampling import sample_rows
from mai_core.explain.kinds.base import MIN_CELL_ROWS, Column
from mai_core.explain.kinds.parts import RuleCondition

MAX_CONDITIONS = 3
WORTH_A_CONDITION = 0.02  # gain in F1
ROWS = 5_000  # on which it is chosen; its figures are of all rows


@dataclass
class ShortRule:
    """A few conditions in words, and how well they match the group."""

    text: str
    precision: float  # of the rows that meet it, the share in the group
    coverage: float  # of the group, the share that meets it


NO_RULE = ShortRule("too few rows for a rule", precision=0.0, coverage=0.0)


def find_rule(columns: list[Column], members: np.ndarray) -> ShortRule:
    """Find a rule for the group among the conditions that the columns offer."""
    if members.sum() < MIN_CELL_ROWS:
        return NO_RULE
    rows = sample_rows(len(members), ROWS)
    offered = [condition for column in columns for condition in column.conditions(rows)]
    chosen = [offered[at] for at in _choose(_holds(offered, rows), members[rows])]
    meets_all = np.ones(len(members), dtype=bool)
    for condition in chosen:
        meets_all &= condition.compare(condition.values, condition.value)
    hits = (meets_all & members).sum()
    text = " and ".join(condition.text for condition in chosen) or "any row"
    return ShortRule(text, precision=float(hits / meets_all.sum()), coverage=float(hits / members.sum()))


def _holds(conditions: list[RuleCondition], rows: np.ndarray) -> np.ndarray:
    """Return whether each condition (down) holds for each of the rows (across)."""
    holds = []
    # A column's many conditions share one array, which is sampled once for them all.
    for _, run in groupby(conditions, key=lambda condition: id(condition.values)):
        alike = list(run)
        values = alike[0].values[rows]
        holds += [condition.compare(values, condition.value) for condition in alike]
    return np.array(holds).reshape(-1, len(rows))


def _choose(holds: np.ndarray, inside: np.ndarray) -> list[int]:
    """Keep adding the condition that raises F1 most, while it is worth its words, and return their positions."""
    chosen = []
    meets_all = np.ones(len(inside), dtype=bool)
    best_score = 2 * inside.sum() / (inside.sum() + len(inside))  # of the rule that takes every row
    for _ in range(min(MAX_CONDITIONS, len(holds))):
        hits = holds[:, meets_all & inside].sum(axis=1)
        taken = holds[:, meets_all].sum(axis=1)
        scores = 2 * hits / np.maximum(inside.sum() + taken, 1)
        # A condition describes the rows that it turns away as well as those that it takes.
        scores[(hits < MIN_CELL_ROWS) | (meets_all.sum() - taken < MIN_CELL_ROWS)] = 0
        best = int(scores.argmax())
        if scores[best] < best_score + WORTH_A_CONDITION:
            break
        best_score = scores[best]
        chosen.append(best)
        meets_all &= holds[best]
    return chosen
