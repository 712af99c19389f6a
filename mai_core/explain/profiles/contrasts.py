"""What sets a group of rows apart from the whole table, in the table's own words and units."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from mai_core.base.sampling import sample_rows
from mai_core.explain.kinds.base import MIN_CELL_ROWS, Column

NOTABLE = 0.25  # in standard deviations
BEYOND_CHANCE = 1.96  # the test value that chance passes one time in twenty
SAME_THING = 0.75  # the correlation from which two traits say the same thing
TRAIT_ROWS = 2_000  # enough to measure that correlation


@dataclass(eq=False)
class Contrast:
    """How a group differs from the whole table in one column."""

    column: str
    level: str | None
    effect: float  # the group's distance from the whole table, in standard deviations
    test_value: float
    phrase: str  # empty where the column has nothing to say about the group
    tag: str  # for a name
    trait: np.ndarray  # a sample of the rows' standard scores in it, to tell which traits go together
    is_slim: bool = False  # whether it rests on so few rows that it could point to them
    further: tuple[str, ...] = ()  # other levels that differ in the same direction

    @property
    def is_notable(self) -> bool:
        """Whether the difference is both large enough to mention and unlikely to be chance."""
        return abs(self.effect) >= NOTABLE and abs(self.test_value) >= BEYOND_CHANCE

    def echoes(self, other: "Contrast") -> bool:
        """Tell whether the two traits go together so closely that they say the same thing."""
        return bool(abs(np.mean(self.trait * other.trait)) >= SAME_THING)


def contrasts(columns: Iterable[Column], members: np.ndarray) -> list[Contrast]:
    """Set the group against the whole table in each column, and rank the results by falling test value."""
    by_column = [contrast_in(column, members) for column in columns]
    return sorted(by_column, key=lambda contrast: -abs(contrast.test_value))


def leading(ranked: list[Contrast], most: int = 3) -> list[Contrast]:
    """Pick the strongest contrasts that say different things. One echo may follow, if there is room."""
    chosen: list[Contrast] = []
    echoes: list[Contrast] = []
    for contrast in ranked:
        if len(chosen) == most:
            break
        if not contrast.is_notable:
            continue
        if any(contrast.echoes(other) for other in chosen):
            echoes.append(contrast)
        else:
            chosen.append(contrast)
    return (chosen + echoes[:1])[:most]


def sentence(ranked: list[Contrast], most: int = 3) -> str:
    """Join the leading contrasts into one sentence."""
    text = "; ".join(contrast.phrase for contrast in leading(ranked, most))
    if not text:
        is_close = all(abs(contrast.effect) < NOTABLE for contrast in ranked)
        return (
            "Close to the whole table in every column."
            if is_close
            else "Too few rows to tell a difference from chance."
        )
    return f"{text[0].upper()}{text[1:]}."


def contrast_in(column: Column, members: np.ndarray) -> Contrast:
    """Set the group against the whole table in one column."""
    has_values = (column.weights * members).any()
    difference = column.difference(members) if has_values else None
    if difference is None:
        return Contrast(column.name, level=None, effect=0, test_value=0, phrase="", tag="", trait=np.empty(0))
    rows = column.counted_rows(members)
    if difference.rows is not None:
        rows = min(rows, difference.rows)
    return Contrast(
        column.name,
        level=difference.level,
        effect=difference.effect,
        test_value=column.test_value(difference.effect, members),
        phrase=difference.phrase,
        tag=difference.tag,
        trait=_standard_scores(column, difference.values),
        is_slim=rows < MIN_CELL_ROWS,
        further=difference.further,
    )


def _standard_scores(column: Column, values: np.ndarray) -> np.ndarray:
    """Standardise a sample of the values, with a missing value at the mean. Every column samples the same rows."""
    rows = sample_rows(len(values), TRAIT_ROWS)
    mean = column.average(values, column.everyone)
    offsets = np.where(column.known[rows], values[rows] - mean, 0)
    spread = (offsets**2).mean() ** 0.5 or 1
    return offsets / spread
