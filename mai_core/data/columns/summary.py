"""A line about each column, the same on the Data page and from `mai columns`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from mai_core.data.columns.roles import Guess
from mai_core.data.columns.specs import Specs
from mai_core.data.numbers import to_numbers
from mai_core.reading.table import Table

BARS = 16


def describe_columns(table: Table, guesses: Mapping[str, Guess], specs: Specs) -> list[dict[str, Any]]:
    """Return each column's role, the reason for it, and a few counts."""
    described = []
    for name, column in table.frame.items():
        role = specs[name].role
        order = specs[name].order
        guess = guesses[name]
        has_mean = role == "continuous" and column.notna().any()
        described.append(
            {
                "name": name,
                "role": role,
                "reason": guess.reason if role == guess.role else f"chosen; guessed {guess.role}",
                "missing": int(column.isna().sum()),
                "distinct": int(column.nunique()),
                "mean": float(np.nanmean(to_numbers(column))) if has_mean else None,
                "order": list(order) if order and role in ("categorical", "describe") else None,
            }
        )
    return described


def distribution(column: pd.Series, order: Sequence[str] | None = None) -> tuple[list[int], str]:
    """Return bar heights for a small chart of the column, and its range or commonest values in words."""
    values = column.dropna()
    if values.empty:
        return [], ""
    if isinstance(column.dtype, pd.CategoricalDtype):
        counts = values.value_counts()
        if order:
            return counts.reindex(order, fill_value=0).tolist(), f"{order[0]} to {order[-1]}"
        return counts.iloc[:BARS].tolist(), ", ".join(str(level)[:24] for level in counts.index[:5])
    ends = [cell_text(values.min()), cell_text(values.max())]
    if values.nunique() <= BARS:
        return values.value_counts().sort_index().tolist(), " to ".join(ends)
    numbers = to_numbers(values)
    # Just under BARS, so that the highest value falls in the last bar and not beyond it.
    bars = ((numbers - numbers.min()) / (np.ptp(numbers) or 1) * (BARS - 1e-6)).astype(int)
    return np.bincount(bars, minlength=BARS).tolist(), " to ".join(ends)


def cell_text(value: Any) -> str:
    """Write a value for people to read.

    >>> cell_text(1234.5678), cell_text(0.012345), cell_text(1984.0), cell_text(52000.0)
    ('1235', '0.01235', '1984', '52,000')
    """
    if pd.isna(value):
        return "(missing)"
    if isinstance(value, pd.Timestamp):
        return value.date().isoformat()
    if isinstance(value, float | np.floating):
        return f"{value:,.0f}" if 9999.5 <= abs(float(value)) < 1e15 else f"{value:.4g}"
    return str(value)
