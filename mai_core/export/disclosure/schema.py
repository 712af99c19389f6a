"""How a model alone reads and encodes rows, with no rare value and no row's own number."""

import numpy as np
import pandas as pd

from mai_core.data.encoding.scaling import Symmetriser
from mai_core.data.encoding.schema import Schema
from mai_core.data.kinds.categorical import POOLED, Categories
from mai_core.data.kinds.ordered import Scale
from mai_core.data.levels import to_levels
from mai_core.data.standardiser import Standardiser
from mai_core.explain.kinds.base import MIN_CELL_ROWS
from mai_core.reading.values.missing import spelling_key

RANGE_MARGIN = 0.5  # of the top-coded values' span, by which a new value may lie outside it without a flag
STEPS_A_SPAN = 10  # at least this many, and under ten times as many, when a number is rounded


def level_counts(cells: pd.Series) -> pd.Series:
    """Count the rows of each value, by its spelling key."""
    codes, texts = to_levels(cells)
    return pd.Series(np.bincount(codes[codes >= 0], minlength=len(texts)), map(spelling_key, texts), dtype=int)


def rare_levels(columns: list[pd.Series]) -> set[str]:
    """Return the spelling keys of the values that only a few rows have, in all these columns together."""
    rows_with: dict[str, np.ndarray] = {}
    for cells in columns:
        codes, texts = to_levels(cells)
        for code, text in enumerate(texts):
            rows_with[spelling_key(text)] = (codes == code) | rows_with.get(spelling_key(text), False)
    return {key for key, rows in rows_with.items() if rows.sum() < MIN_CELL_ROWS}


def controlled_standardiser(fitted: Schema, frame: pd.DataFrame, orders: dict[str, tuple[str, ...]]) -> Standardiser:
    """Encode the columns of `frame` much as `fitted` does. `orders` are the levels that ordered columns may keep."""
    numbers = [name for name in fitted.continuous if name in frame]
    schema = Schema(
        continuous=numbers,
        low=np.zeros(len(numbers)),
        high=np.zeros(len(numbers)),
        mean=np.zeros(len(numbers)),
        categories=[_common_categories(each, frame[each.name]) for each in fitted.categories if each.name in frame],
        scales={name: _even_scale(orders[name]) for name in fitted.scales if name in frame},
        unlogged=[name for name in fitted.unlogged if name in frame],
        added=fitted.added,
    )
    values = schema.encode(frame).values
    for at, column in enumerate(values.T):
        values[:, at], schema.low[at], schema.high[at] = top_coded(column)

    # An exact mean, less the segments' means in the report, would be that of whoever the report leaves out.
    symmetriser = Symmetriser.fit(values, schema.may_log)
    step = _step(symmetriser.spread)
    symmetriser.mean = step * np.round(symmetriser.mean / step)
    symmetriser.spread = step * np.round(symmetriser.spread / step)
    schema.mean = (schema.low + schema.high) / 2
    return Standardiser(schema, symmetriser)


def _common_categories(fitted: Categories, cells: pd.Series) -> Categories:
    """Keep the levels that enough rows have. The others share one level if they are enough together, or have none."""
    counts = level_counts(cells)
    common = counts[counts >= MIN_CELL_ROWS]
    levels = [level for level in fitted.levels if spelling_key(level) in common.index and level != POOLED]
    other_rows = counts.sum() - common[list(map(spelling_key, levels))].sum()
    if other_rows >= MIN_CELL_ROWS or not levels:
        return Categories(fitted.name, [*levels, POOLED], missing_code=0, other=len(levels), pooled=[])
    return Categories(fitted.name, levels, missing_code=0, other=-1, pooled=[])


def _even_scale(levels: tuple[str, ...]) -> Scale:
    """Space the levels evenly. Their mid-ranks would give each one's exact count."""
    return Scale(list(levels), (np.arange(len(levels)) + 0.5) / max(len(levels), 1))


def _step(span: np.ndarray) -> np.ndarray:
    return 10 ** np.floor(np.log10(span / STEPS_A_SPAN))


def top_coded(values: np.ndarray) -> tuple[np.ndarray, float, float]:
    """Bring the five lowest and the five highest values to a round number each, and give a usual range around those.

    >>> coded, low, high = top_coded(np.append(np.arange(100.5, 140), 9_999))
    >>> coded.min().item(), coded.max().item(), low, high
    (104.0, 137.0, 88.0, 153.0)
    """
    ordered = np.sort(values[~np.isnan(values)])
    if len(ordered) < 2 * MIN_CELL_ROWS:
        return np.full(len(values), np.nan), 0.0, 0.0
    inner = ordered[[MIN_CELL_ROWS - 1, -MIN_CELL_ROWS]]
    span = inner[1] - inner[0]
    if not span:
        return np.clip(values, *inner), float(inner[0]), float(inner[1])
    step = _step(span)
    low, high = step * np.floor(inner[0] / step), step * np.ceil(inner[1] / step)
    coded = np.where(values <= inner[0], low, np.where(values >= inner[1], high, values))
    margin = step * np.round(RANGE_MARGIN * span / step)
    return coded, float(low - margin), float(high + margin)
