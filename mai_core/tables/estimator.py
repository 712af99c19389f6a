"""What every estimator shares: choosing columns, cleaning raw ones and checking settings."""

import math
from collections.abc import Collection, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from mai_core.errors import InputError, quote, quote_some
from mai_core.tables.reading import read_source
from mai_core.tables.roles import guess_roles, with_roles
from mai_core.tables.schema import Rows, Schema
from mai_core.tables.table import ColumnFormat

Names = Sequence[str] | None


class TableEstimator(BaseEstimator):
    def __init__(self, categorical: Names = None, continuous: Names = None) -> None:
        self.categorical = categorical
        self.continuous = continuous

    def _fit_schema(self, X: Any, gap_is_level: bool = False) -> pd.DataFrame:
        """Fit `schema_`, and return the cleaned table."""
        frame = _as_frame(X)
        if frame.empty:
            raise InputError("The table has no rows or no columns. Pass one with at least two rows.")
        asked = {"categorical": as_names(self.categorical), "continuous": as_names(self.continuous)}
        if self.categorical is None or self.continuous is None:
            table = read_source(frame)
            guesses = dict(zip(frame.columns, guess_roles(table).values(), strict=True))
            roles = with_roles(guesses, asked)
            asked = {role: [name for name in roles if roles[name] == role] for role in asked}
        if both := set(asked["categorical"]) & set(asked["continuous"]):
            raise InputError(f"{quote_some(sorted(both))} cannot be both categorical and continuous. Choose one.")
        frame, self.formats_ = _cleaned(frame, asked["categorical"] + asked["continuous"], {})
        self.schema_ = Schema.fit(frame, asked["categorical"], asked["continuous"], gap_is_level)
        return frame

    def _encode(self, X: Any) -> Rows:
        check_is_fitted(self, "schema_")
        frame, _ = _cleaned(_as_frame(X), self.schema_.categorical + self.schema_.continuous, self.formats_)
        return self.schema_.encode(frame)


def as_names(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(dict.fromkeys(map(str, [] if names is None else names)))


def _as_frame(X: Any) -> pd.DataFrame:
    if not isinstance(X, pd.DataFrame) and np.ndim(X) != 2:
        raise InputError(f"Expected a DataFrame, got a {type(X).__name__}. For a file, pass read_table(path).frame.")
    frame = pd.DataFrame(X)
    frame = frame.set_axis([str(name) for name in frame.columns], axis=1)
    if frame.columns.has_duplicates:
        repeated = quote_some(frame.columns[frame.columns.duplicated()])
        raise InputError(f"The column name {repeated} repeats. Rename it, or pass the table through read_table.")
    return frame


def _cleaned(
    frame: pd.DataFrame, used: list[str], like: dict[str, ColumnFormat]
) -> tuple[pd.DataFrame, dict[str, ColumnFormat]]:
    """Columns of raw text get the reader's cleaning, so that a DataFrame and a file give the same result."""
    raw = [
        name
        for name in used
        if name in frame and frame[name].dtype.kind == "O" and not isinstance(frame[name].dtype, pd.CategoricalDtype)
    ]
    if not raw or frame.empty:
        return frame, {}
    table = read_source(frame[raw], like=like)
    rest = frame.drop(columns=raw).reset_index(drop=True)
    formats = dict(zip(raw, table.formats.values(), strict=True))
    return pd.concat([rest, table.frame.set_axis(raw, axis=1)], axis=1), formats


def check_whole(name: str, value: object, least: int = 1, most: int = 10**9) -> None:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise InputError(f"{name} must be a whole number from {least} to {most:,}, not {quote(value)}.")


def check_number(name: str, value: object, least: float, most: float = math.inf) -> None:
    if not isinstance(value, Real) or not least <= float(value) <= most or math.isinf(value):
        bounds = f"of at least {least:g}" if math.isinf(most) else f"from {least:g} to {most:g}"
        raise InputError(f"{name} must be a number {bounds}, not {quote(value)}.")


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {quote(value)}.")


def make_generator(random_state: Any) -> np.random.Generator:
    """A private generator, since global seeds are shared between threads."""
    if isinstance(random_state, np.random.RandomState):
        random_state = random_state.randint(2**31)
    if random_state is not None and not isinstance(random_state, np.random.Generator):
        check_whole("The seed", random_state, 0, 2**32 - 1)
    return np.random.default_rng(random_state)
