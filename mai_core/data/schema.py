"""Typed columns to numbers and category codes, by rules that are fitted once and then fixed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from mai_core.base.errors import InputError, quote, quote_some
from mai_core.base.records import ARRAY, NUMBER, TEXT, WHOLE, Field, Keyed, Many, Record
from mai_core.data.levels import to_levels
from mai_core.data.scales import SCALE, Preparation, Scale, centred_by_row
from mai_core.reading import limits
from mai_core.reading.columns import TextColumn, already_typed, as_text
from mai_core.reading.gaps import is_gap_among_numbers, spelling_key
from mai_core.reading.notes import Notes
from mai_core.reading.numbers import parse_number
from mai_core.reading.table import ColumnFormat, Dialect

GAP, POOLED = "(gap)", "(other)"
EPOCH = np.datetime64(0, "s")  # in nanoseconds, as pandas has it, dates would end in 2262
LARGEST = 1e150  # squares of anything larger overflow


def to_numbers(column: pd.Series) -> np.ndarray:
    """A continuous column as floats with NaN for gaps; dates count days from 1970."""
    typed = already_typed(column)
    if typed is None and pd.api.types.is_bool_dtype(column):
        return column.to_numpy(float, na_value=np.nan)
    values = typed[0] if typed else _parse_text(column)
    if values.dtype.kind == "M":
        return (values.to_numpy("datetime64[us]") - EPOCH) / np.timedelta64(1, "D")
    return np.clip(values.to_numpy(float), -LARGEST, LARGEST)


def to_dates(days: np.ndarray | float) -> Any:
    """The inverse of `to_numbers`, to the second."""
    return EPOCH + np.rint(np.multiply(days, 86400)).astype("timedelta64[s]")


def _parse_text(column: pd.Series) -> pd.Series:
    name, cells = str(column.name), as_text(column)
    values, written = TextColumn(name, cells, None).typed(Dialect(), Counter(), Notes())
    if written.kind != "text":
        return values
    for word in cells.unique():
        if not is_gap_among_numbers(word) and parse_number(word) is None:
            raise InputError(
                f"{quote(name)} cannot be continuous: it holds text such as {quote(word)}. "
                "Mark it categorical or ignore it."
            )
    return TextColumn(name, cells, ColumnFormat("number")).typed(Dialect(), Counter(), Notes())[0]


@dataclass
class Categories:
    """One categorical column's levels. Rare ones share a level once there are too many."""

    name: str
    levels: list[str]
    gap: int  # the level that a gap takes
    other: int  # the level for pooled and unseen values; -1 if there is none
    pooled: list[str]

    @classmethod
    def fit(cls, column: pd.Series, gap_is_level: bool) -> "Categories":
        codes, texts = to_levels(column)
        counts = np.bincount(codes[codes >= 0], minlength=len(texts))
        wide = len(texts) > limits.MAX_LEVELS
        kept = np.sort(np.argsort(-counts, kind="stable")[: limits.MAX_LEVELS - wide])
        levels = [texts[at] for at in kept] + [POOLED] * wide
        other = len(levels) - 1 if wide else -1
        pooled = sorted(set(texts) - set(levels))
        if not texts or (gap_is_level and (codes < 0).any()):
            return cls(str(column.name), [*levels, GAP], len(levels), other, pooled)
        return cls(str(column.name), levels, int(counts[kept].argmax()), other, pooled)

    def encode(self, column: pd.Series) -> np.ndarray:
        return self.recode(*to_levels(column))

    def recode(self, codes: np.ndarray, texts: list[str]) -> np.ndarray:
        position = {spelling_key(level): at for at, level in enumerate(self.levels)}
        return np.array([*(position.get(spelling_key(text), self.other) for text in texts), self.gap])[codes]

    def unseen(self, column: pd.Series) -> np.ndarray:
        codes, texts = to_levels(column)
        known = {spelling_key(level) for level in self.levels + self.pooled}
        return np.array([*(spelling_key(text) not in known for text in texts), False])[codes]


@dataclass
class Rows:
    """Rows as arrays: continuous values with NaN for gaps, and category codes with -1 for unseen ones."""

    values: np.ndarray
    codes: np.ndarray
    gaps: np.ndarray  # among the codes, where `Categories.gap` stands in

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, which: slice | np.ndarray) -> "Rows":
        return Rows(self.values[which], self.codes[which], self.gaps[which])


@dataclass
class Schema:
    continuous: list[str]
    low: np.ndarray
    high: np.ndarray
    mean: np.ndarray
    categories: list[Categories]
    weights: dict[str, float] = field(default_factory=dict)  # those that are not 1
    scales: dict[str, Scale] = field(default_factory=dict)  # ordered columns, which stand among the continuous ones
    unlogged: list[str] = field(default_factory=list)
    centred: list[str] = field(default_factory=list)

    @classmethod
    def fit(
        cls,
        frame: pd.DataFrame,
        categorical: Sequence[str],
        continuous: Sequence[str],
        gap_is_level: bool = False,
        asked: Preparation = Preparation(),
    ) -> "Schema":
        _check_present(frame, [*categorical, *continuous])
        scales = {name: Scale.fit(frame[name], order) for name, order in asked.orders.items()}
        categories = [Categories.fit(frame[name], gap_is_level) for name in categorical if name not in scales]
        low, high, mean = np.zeros((3, len(continuous) + len(scales)))
        schema = cls(
            [*continuous, *scales], low, high, mean, categories, asked.weights, scales, asked.unlogged, asked.centred
        )
        for position, values in enumerate(schema._numbers(frame)):
            if len(values := values[~np.isnan(values)]):
                low[position], high[position], mean[position] = values.min(), values.max(), values.mean()
        if not (schema.high > schema.low).any() and all(size < 2 for size in schema.sizes):
            raise InputError(
                "No column varies, so there is nothing to group by. "
                "Use a table whose rows differ, with at least one categorical or continuous column."
            )
        if schema.width > limits.MAX_PLAIN_WIDTH:
            raise InputError(
                f"The columns encode to {schema.width:,} numbers a row; the limit is {limits.MAX_PLAIN_WIDTH:,}. "
                f"Ignore some of the widest: {schema.widest()}."
            )
        return schema

    @property
    def categorical(self) -> list[str]:
        return [column.name for column in self.categories]

    @property
    def sizes(self) -> list[int]:
        return [len(column.levels) for column in self.categories]

    @property
    def width(self) -> int:
        return len(self.continuous) + sum(self.sizes)

    @property
    def column_weights(self) -> np.ndarray:
        """How much each continuous column counts in a squared distance, and then each categorical one."""
        return np.array([self.weights.get(name, 1.0) for name in self.continuous + self.categorical], dtype=np.float32)

    @property
    def entry_scales(self) -> np.ndarray:
        """What gives each entry of a plain row its column's weight."""
        return np.repeat(np.sqrt(self.column_weights), [1] * len(self.continuous) + self.sizes)

    def without_pooled(self) -> "Schema":
        """Without the rare values, which can identify people. They then count as unseen, and encode as before."""
        return replace(self, categories=[replace(column, pooled=[]) for column in self.categories])

    def widest(self) -> str:
        ranked = sorted(self.categories, key=lambda column: -len(column.levels))
        return quote_some([column.name for column in ranked] or self.continuous, 8)

    def _numbers(self, frame: pd.DataFrame) -> Iterator[np.ndarray]:
        """A column at a time."""
        ranks = {name: scale.values(frame[name]) for name, scale in self.scales.items()}
        if self.centred:
            ranks |= zip(
                self.centred, centred_by_row(np.column_stack([ranks[name] for name in self.centred])).T, strict=True
            )
        return (ranks[name] if name in ranks else to_numbers(frame[name]) for name in self.continuous)

    @property
    def amounts(self) -> list[str]:
        """The continuous columns that are not ordered categories. They come first."""
        return [name for name in self.continuous if name not in self.scales]

    @property
    def may_log(self) -> list[bool]:
        return [name not in self.scales and name not in self.unlogged for name in self.continuous]

    @property
    def preparation(self) -> Preparation:
        orders = {name: scale.levels for name, scale in self.scales.items()}
        return Preparation(orders, self.weights, self.unlogged, self.centred)

    def encode(self, frame: pd.DataFrame) -> Rows:
        _check_present(frame, self.categorical + self.continuous)
        values = np.empty((len(frame), len(self.continuous)))
        codes = np.empty((len(frame), len(self.categories)), dtype=np.int16)
        for position, numbers in enumerate(self._numbers(frame)):
            values[:, position] = numbers
        gaps = np.empty(codes.shape, dtype=bool)
        for position, column in enumerate(self.categories):
            own_codes, texts = to_levels(frame[column.name])
            codes[:, position], gaps[:, position] = column.recode(own_codes, texts), own_codes < 0
        return Rows(values, codes, gaps)

    def scaled(self, values: np.ndarray) -> np.ndarray:
        """Gaps filled with the mean, and the fitted range mapped to [−1, 1]."""
        span = self.high - self.low
        centred = np.where(np.isnan(values), self.mean, values) - (self.low + self.high) / 2
        return np.clip(2 * centred / np.where(span > 0, span, np.inf), -1e6, 1e6).astype(np.float32)


CATEGORIES = Record(
    "categories", Categories, {"name": TEXT, "levels": Many(TEXT), "gap": WHOLE, "other": WHOLE, "pooled": Many(TEXT)}
)
SCHEMA = Record(
    "schema",
    Schema,
    {
        "continuous": Many(TEXT),
        "low": ARRAY,
        "high": ARRAY,
        "mean": ARRAY,
        "categories": Many(CATEGORIES),
        "weights": Field(Keyed(NUMBER), default={}),
        "scales": Field(Keyed(SCALE), default={}),
        "unlogged": Field(Many(TEXT), default=[]),
        "centred": Field(Many(TEXT), default=[]),
    },
)


def one_hot(codes: np.ndarray, sizes: Sequence[int], dtype: type = np.float32) -> np.ndarray:
    """
    >>> one_hot(np.array([[1, -1]]), [2, 3], int).tolist()
    [[0, 1, 0, 0, 0]]
    """
    width = sum(sizes)
    marks: np.ndarray = np.zeros((len(codes), width + 1), dtype=dtype)
    np.put_along_axis(marks, np.where(codes < 0, width, codes + starts(sizes)), 1, axis=1)
    return marks[:, :width]


def starts(sizes: Sequence[int]) -> np.ndarray:
    """Where each column's block begins in a one-hot row."""
    return np.cumsum([0, *sizes])[:-1]


def within_columns(tallies: np.ndarray, sizes: list[int]) -> np.ndarray:
    """Counts of categories, along the last axis, as shares of their own column."""
    if not sizes:
        return tallies
    return tallies / np.repeat(np.add.reduceat(tallies, starts(sizes), axis=-1), sizes, axis=-1)


def _check_present(frame: pd.DataFrame, names: list[str]) -> None:
    if missing := [name for name in names if name not in frame.columns]:
        raise InputError(
            f"The table has no column {quote_some(missing)}. Add or rename it; the table has "
            f"{quote_some(frame.columns, 12)}."
        )
