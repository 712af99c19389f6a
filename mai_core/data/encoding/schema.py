"""Typed columns to numbers and category codes, by rules that are fitted once and then fixed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from mai_core.base.errors import InputError, TooUniformError, quote_some
from mai_core.base.records import ARRAY, FLAG, NUMBER, TEXT, Field, Keyed, Many, Maybe, Record
from mai_core.data.encoding.overall_level import OVERALL_LEVEL, OverallLevel
from mai_core.data.encoding.preparation import NO_CHOICES, Preparation, centred_by_row
from mai_core.data.kinds.base import AddedEncoding, Encoding, NumberEncoding
from mai_core.data.kinds.categorical import CATEGORIES, Categories, fit_categories
from mai_core.data.kinds.continuous import Continuous
from mai_core.data.kinds.ordered import SCALE, Scale
from mai_core.data.kinds.registry import ADDED_ENCODING
from mai_core.data.levels import to_levels
from mai_core.data.numbers import to_numbers as to_numbers
from mai_core.reading import limits

FARTHEST = 1e6  # in half-ranges; a new value is held within this, so that its square fits a float32
MIN_HEAVIEST_WEIGHT = 1e-12  # well above where float32 loses the weighted distances


@dataclass
class Rows:
    """Rows as arrays: continuous values with NaN for missing values, and category codes with -1 for unseen ones."""

    values: np.ndarray
    codes: np.ndarray
    is_missing: np.ndarray  # among the codes, where `Categories.missing_code` stands in

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, which: slice | np.ndarray) -> "Rows":
        return Rows(self.values[which], self.codes[which], self.is_missing[which])


def _usable_weights(weights: dict[str, float], columns: Sequence[str]) -> dict[str, float]:
    """Return the weights, scaled up if all are so small that distances would round to 0. Their ratios stay."""
    heaviest = max((weights.get(name, 1.0) for name in columns), default=1.0)
    if not 0 < heaviest < MIN_HEAVIEST_WEIGHT:
        return weights
    return {name: weights[name] / heaviest for name in columns}


@dataclass
class Schema:
    """The encodings of all the used columns, and the range of each number that they give."""

    continuous: list[str]  # the column behind each number; one that encodes to several is listed that many times
    low: np.ndarray
    high: np.ndarray
    mean: np.ndarray
    categories: list[Categories]
    weights: dict[str, float] = field(default_factory=dict)  # those that are not 1
    scales: dict[str, Scale] = field(default_factory=dict)  # ordered columns, which stand among the continuous ones
    unlogged: list[str] = field(default_factory=list)
    centred: list[str] = field(default_factory=list)
    added: dict[str, AddedEncoding] = field(default_factory=dict)  # columns of further kinds; they stand there too
    level: OverallLevel | None = None  # that is taken out of some of the numbers
    places_rare: bool = True

    @classmethod
    def fit(
        cls,
        frame: pd.DataFrame,
        categorical: Sequence[str],
        continuous: Sequence[str],
        missing_is_level: bool = False,
        asked: Preparation = NO_CHOICES,
    ) -> "Schema":
        """Fit the named columns, or raise if they leave nothing to group by or encode too widely."""
        _check_present(frame, [*categorical, *continuous])
        scales = {name: Scale.fit(frame[name], order) for name, order in asked.orders.items()}
        unordered = [frame[name] for name in categorical if name not in scales]
        categories = fit_categories(unordered, missing_is_level, asked.places_rare)
        added = {name: asked.added[name] for name in continuous if name in asked.added}
        behind_numbers = []
        for name in [*continuous, *scales]:
            width = added[name].width if name in added else 1
            behind_numbers += [name] * width
        schema = cls(
            continuous=behind_numbers,
            low=np.zeros(len(behind_numbers)),
            high=np.zeros(len(behind_numbers)),
            mean=np.zeros(len(behind_numbers)),
            categories=categories,
            weights=_usable_weights(asked.weights, [*categorical, *continuous, *scales]),
            scales=scales,
            unlogged=asked.unlogged,
            centred=asked.centred,
            added=added,
            places_rare=asked.places_rare,
        )
        if asked.by_pattern:
            schema.level = OverallLevel.fit(asked.by_pattern, schema._as_given(frame, asked.by_pattern))
        for position, values in enumerate(schema._numbers(frame)):
            filled = values[~np.isnan(values)]
            if len(filled):
                schema.low[position] = filled.min()
                schema.high[position] = filled.max()
                schema.mean[position] = filled.mean()
        schema._share_ranges()
        if not (schema.high > schema.low).any() and all(size < 2 for size in schema.sizes):
            raise TooUniformError(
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
    def whole_blocks(self) -> list[np.ndarray]:
        """The positions of each column's numbers that are the axes of one space, and so must share one scale."""
        names = [name for name, encoding in self.added.items() if encoding.is_scored_whole]
        return [np.flatnonzero(np.array(self.continuous) == name) for name in names]

    def _share_ranges(self) -> None:
        """Give each block one span. Otherwise a text's faintest axis would count as much as its first."""
        for block in self.whole_blocks:
            half_span = (self.high[block] - self.low[block]).mean() / 2
            self.low[block] = self.mean[block] - half_span
            self.high[block] = self.mean[block] + half_span

    @property
    def categorical(self) -> list[str]:
        return [column.name for column in self.categories]

    @property
    def columns(self) -> list[str]:
        """The columns that a table must have to be encoded, each once."""
        return list(dict.fromkeys(self.categorical + self.continuous))

    @property
    def number_encodings(self) -> dict[str, NumberEncoding]:
        """The encoding of each column that becomes numbers, in the order of `Rows.values`."""
        return {
            name: self.added.get(name) or self.scales.get(name) or Continuous(low, high)
            for name, low, high in zip(self.continuous, self.low, self.high, strict=True)
        }

    @property
    def encodings(self) -> dict[str, Encoding]:
        """The encoding of every column: those that become numbers, and then the categorical ones."""
        return {**self.number_encodings, **{column.name: column for column in self.categories}}

    @property
    def sizes(self) -> list[int]:
        """How many levels each categorical column has."""
        return [len(column.levels) for column in self.categories]

    @property
    def width(self) -> int:
        """How many entries a plain row has: one for each number, and one for each level."""
        return len(self.continuous) + sum(self.sizes)

    @property
    def column_weights(self) -> np.ndarray:
        """How much each number counts in a squared distance, and then each categorical column."""
        weights = self.weights | {
            name: self.weights.get(name, 1.0) * encoding.counts_as / encoding.width  # its numbers share that weight
            for name, encoding in self.added.items()
        }
        return np.array([weights.get(name, 1.0) for name in self.continuous + self.categorical], dtype=np.float32)

    @property
    def entry_scales(self) -> np.ndarray:
        """What gives each entry of a plain row its column's weight."""
        return np.repeat(np.sqrt(self.column_weights), [1] * len(self.continuous) + self.sizes)

    def widest(self) -> str:
        """Name the columns with the most levels, for a message."""
        ranked = sorted(self.categories, key=lambda column: -len(column.levels))
        return quote_some([column.name for column in ranked] or self.continuous, 8)

    def _as_given(self, frame: pd.DataFrame, names: list[str]) -> np.ndarray:
        encodings = self.number_encodings
        return np.hstack([encodings[name].numbers(frame[name]) for name in names])

    def _numbers(self, frame: pd.DataFrame) -> Iterator[np.ndarray]:
        """Yield the rows' numbers one at a time, so that a large table is never held twice."""
        relative: dict[str, np.ndarray] = {}  # to the row's other cells
        if self.centred:
            relative |= zip(self.centred, centred_by_row(self._as_given(frame, self.centred)).T, strict=True)
        if self.level:
            pattern = self.level.pattern(self._as_given(frame, self.level.columns))
            relative |= zip(self.level.columns, pattern.T, strict=True)
        for name, encoding in self.number_encodings.items():
            if name in relative:
                yield relative[name]
            else:
                yield from encoding.numbers(frame[name]).T

    @property
    def amounts(self) -> list[str]:
        """The part of `continuous` that is not ordered categories. They come first."""
        return [name for name in self.continuous if name not in self.scales]

    @property
    def may_log(self) -> list[bool]:
        """For each number, whether a long tail in it may be logged."""
        encodings = self.number_encodings
        unlogged = {*self.unlogged, *(self.level.columns if self.level else [])}
        return [encodings[name].may_log and name not in unlogged for name in self.continuous]

    @property
    def preparation(self) -> Preparation:
        """The choices that would fit this schema again."""
        orders = {name: scale.levels for name, scale in self.scales.items()}
        by_pattern = self.level.columns if self.level else []
        return Preparation(orders, self.weights, self.unlogged, self.centred, self.added, by_pattern, self.places_rare)

    def encode(self, frame: pd.DataFrame) -> Rows:
        """Turn any rows into numbers and codes."""
        _check_present(frame, self.columns)
        values = np.empty((len(frame), len(self.continuous)))
        codes = np.empty((len(frame), len(self.categories)), dtype=np.int16)
        for position, numbers in enumerate(self._numbers(frame)):
            values[:, position] = numbers
        is_missing = np.empty(codes.shape, dtype=bool)
        for position, column in enumerate(self.categories):
            own_codes, texts = to_levels(frame[column.name])
            codes[:, position] = column.recode(own_codes, texts)
            is_missing[:, position] = own_codes < 0
        return Rows(values, codes, is_missing)

    def scaled(self, values: np.ndarray) -> np.ndarray:
        """Fill missing values with the mean, and map the fitted range to [−1, 1]."""
        span = self.high - self.low
        centred = np.where(np.isnan(values), self.mean, values) - (self.low + self.high) / 2
        return np.clip(2 * centred / np.where(span > 0, span, np.inf), -FARTHEST, FARTHEST).astype(np.float32)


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
        "added": Field(Keyed(ADDED_ENCODING), default={}),
        "level": Field(Maybe(OVERALL_LEVEL), default=None),
        "places_rare": Field(FLAG, default=False),
    },
)


def one_hot(codes: np.ndarray, sizes: Sequence[int], dtype: type = np.float32) -> np.ndarray:
    """Mark each row's level in every column. The code −1 gets no mark.

    >>> one_hot(np.array([[1, -1]]), [2, 3], int).tolist()
    [[0, 1, 0, 0, 0]]
    """
    width = sum(sizes)
    indicators: np.ndarray = np.zeros((len(codes), width + 1), dtype=dtype)
    np.put_along_axis(indicators, np.where(codes < 0, width, codes + starts(sizes)), 1, axis=1)
    return indicators[:, :width]


def starts(sizes: Sequence[int]) -> np.ndarray:
    """Return where each column's block begins in a one-hot row."""
    return np.cumsum([0, *sizes])[:-1]


def within_columns(tallies: np.ndarray, sizes: list[int]) -> np.ndarray:
    """Turn counts of categories, along the last axis, into shares of their own column."""
    if not sizes:
        return tallies
    return tallies / np.repeat(np.add.reduceat(tallies, starts(sizes), axis=-1), sizes, axis=-1)


def _check_present(frame: pd.DataFrame, names: list[str]) -> None:
    if missing := [name for name in names if name not in frame.columns]:
        raise InputError(
            f"The table has no column {quote_some(missing)}. Add or rename it; the table has "
            f"{quote_some(frame.columns, 12)}."
        )
