"""What every estimator shares: choosing columns, cleaning raw ones, and a saved form."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar, TypeVar

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, check_is_fitted

from mai_core.base.errors import InputError, quote_some
from mai_core.base.records import Field, Fields, Keyed, Record
from mai_core.data.choices import checked_order
from mai_core.data.dataset import Features
from mai_core.data.roles import find_column, guess_roles, with_roles
from mai_core.data.scales import Preparation, required_order
from mai_core.data.schema import SCHEMA, Rows, Schema
from mai_core.data.specs import check_weight
from mai_core.reading.frames import as_pandas
from mai_core.reading.source import read_source
from mai_core.reading.table import COLUMN_FORMAT, ColumnFormat

Estimator = TypeVar("Estimator", bound="TableEstimator")
Names = Sequence[str] | None
Weights = Mapping[str, float] | None
Orders = Sequence[str] | Mapping[str, Sequence[Any] | None] | None


class TableEstimator(BaseEstimator):
    """A subclass names its kind of record in `_saved_as`, and adds its own `_saved_fields` to those of its bases."""

    _saved_as: ClassVar[str]
    _saved_fields: ClassVar[Fields] = {
        "schema": Field(SCHEMA, "schema_"),
        "formats": Field(Keyed(COLUMN_FORMAT), "formats_"),
    }

    _preparation = Preparation()  # set by `prepared_for`, since most public classes have no arguments for it

    def __init__(self, categorical: Names = None, continuous: Names = None) -> None:
        self.categorical = categorical
        self.continuous = continuous

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _fit_schema(self, X: Any, gap_is_level: bool = False) -> pd.DataFrame:
        """Fit `schema_`, and return the cleaned table."""
        frame, is_named = _as_frame(X)
        if len(frame) < 2 or frame.empty:
            raise InputError(
                f"The table has {len(frame)} sample(s) and {frame.shape[1]} feature(s) (shape={frame.shape}) while a "
                "minimum of 2 is required for the rows, and of 1 for the columns. Pass a larger one."
            )
        self.n_features_in_ = frame.shape[1]
        if is_named:
            self.feature_names_in_ = np.array(frame.columns, dtype=object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        orders = as_orders(getattr(self, "ordinal", None))
        asked = {"categorical": as_names(self.categorical), "continuous": as_names(self.continuous)}
        unordered = list(asked["categorical"])
        asked["categorical"] += [name for name in orders if name not in unordered]
        if self.categorical is None or self.continuous is None:
            guesses = dict(zip(frame.columns, guess_roles(read_source(frame, reshape=False)).values(), strict=True))
            roles = with_roles(guesses, asked)
            asked = {role: [name for name in roles if roles[name] == role] for role in asked}
            orders = {find_column(name, roles): order for name, order in orders.items()}
            if hasattr(self, "ordinal") and self.categorical is None:
                orders = {name: guesses[name].order for name in asked["categorical"] if guesses[name].order} | orders
        if both := set(asked["categorical"]) & set(asked["continuous"]):
            raise InputError(f"{quote_some(sorted(both))} cannot be both categorical and continuous. Choose one.")
        used = asked["categorical"] + asked["continuous"]
        frame, self.formats_ = _cleaned(frame, used, {})
        preparation = self._preparation
        if orders := {find_column(name, frame.columns): order for name, order in orders.items()}:
            listed = {
                name: checked_order(frame[name], order) if order else required_order(frame[name])
                for name, order in orders.items()
            }
            preparation = replace(preparation, orders=listed)
        if weights := getattr(self, "column_weights", None):
            preparation = replace(preparation, weights=checked_weights(weights, used))
        self.schema_ = Schema.fit(frame, asked["categorical"], asked["continuous"], gap_is_level, preparation)
        return frame


def prepared_for(model: Estimator, features: Features) -> Estimator:
    model._preparation = features.preparation
    return model


def encode_rows(model: TableEstimator, X: Any) -> Rows:
    """Named columns are matched by name, and those of an array by position."""
    check_is_fitted(model, "schema_")
    frame, is_named = _as_frame(X)
    used, width = model.schema_.categorical + model.schema_.continuous, getattr(model, "n_features_in_", 0)
    if not is_named and not set(used) <= set(frame.columns) and width:
        if frame.shape[1] != width:
            raise InputError(
                f"X has {frame.shape[1]} features, but {type(model).__name__} is expecting {width} features as input. "
                "Pass the columns that it was fitted on."
            )
        frame = frame.set_axis(getattr(model, "feature_names_in_", frame.columns), axis=1)
    return model.schema_.encode(_cleaned(frame, used, model.formats_)[0])


def estimator_record(kind: type[TableEstimator]) -> Record:
    def build(**attributes: Any) -> TableEstimator:
        schema = attributes["schema_"]
        model = kind(categorical=[*schema.categorical, *schema.scales], continuous=schema.amounts)
        model._preparation = schema.preparation
        for name, value in attributes.items():
            setattr(model, name, value)
        return model

    fields: dict[str, Any] = {}
    for base in reversed(kind.__mro__):
        fields |= vars(base).get("_saved_fields", {})
    return Record(kind._saved_as, build, fields)


def checked_weights(weights: Weights, used: list[str]) -> dict[str, float]:
    checked = {}
    for name, weight in (weights or {}).items():
        check_weight(name, weight)
        checked[find_column(name, used)] = float(weight)
    if used and not any(checked.get(name, 1) for name in used):
        raise InputError("Every column has the weight 0, so nothing is left to group by. Give one a weight above 0.")
    return checked


def as_orders(ordinal: Orders) -> dict[str, Sequence[Any] | None]:
    """None stands for a column's natural or recognised order."""
    if isinstance(ordinal, Mapping):
        return {str(name): order for name, order in ordinal.items()}
    return dict.fromkeys(as_names(ordinal))


def as_names(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(dict.fromkeys(map(str, [] if names is None else names)))


def _as_frame(X: Any) -> tuple[pd.DataFrame, bool]:
    """With text for column names, and whether they were that already."""
    frame = as_pandas(X)
    if frame is None:
        frame = _from_array(X)
    is_named = all(isinstance(name, str) for name in frame.columns)
    frame = frame.set_axis([str(name) for name in frame.columns], axis=1)
    if frame.columns.has_duplicates:
        repeated = quote_some(frame.columns[frame.columns.duplicated()])
        raise InputError(f"The column name {repeated} repeats. Rename it, or pass the table through read_table.")
    return frame, is_named


def _from_array(X: Any) -> pd.DataFrame:
    if isinstance(X, list | tuple):  # as objects, so that numbers beside words do not become words
        X = np.array(X, dtype=object)
    try:
        array = check_array(X, dtype=None, ensure_all_finite=False, ensure_min_samples=0, ensure_min_features=0)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"Expected a DataFrame or a dense array of rows, got a {type(X).__name__}. For a file, pass "
            f"read_table(path).frame. {str(error).splitlines()[0]} Reshape your data into rows and columns."
        ) from None
    return pd.DataFrame(array).infer_objects()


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
    table = read_source(frame[raw], like=like, reshape=False)
    rest = frame.drop(columns=raw).reset_index(drop=True)
    formats = dict(zip(raw, table.formats.values(), strict=True))
    return pd.concat([rest, table.frame.set_axis(raw, axis=1)], axis=1), formats
