"""Objects to JSON and arrays, and back. Only the classes listed here can be built from a file.

The tags and the classes' public attributes are the file format: renaming either needs a new format
version and a migration. docs/project-files.md describes it.
"""

import dataclasses
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from mai_core.clustering.category_descent import Tally
from mai_core.clustering.category_distance import CategoryDistanceClustering
from mai_core.clustering.category_measures import FixedMeasure, WeightedMeasure
from mai_core.clustering.choose_k import KAdvice
from mai_core.clustering.partition import Partition
from mai_core.embedding import Embedding
from mai_core.maps import Map
from mai_core.pipeline import Pipeline
from mai_core.project.contents import Project
from mai_core.representations.coupling import ProductCoupling, SimilarityCoupling
from mai_core.representations.mai.estimator import Check
from mai_core.representations.mai.views import Views
from mai_core.representations.registry import METHODS
from mai_core.settings import Grouping, Settings
from mai_core.tables.columns import as_text
from mai_core.tables.scaling import Symmetriser
from mai_core.tables.schema import Categories, Schema
from mai_core.tables.table import ColumnFormat, Dialect, Table
from mai_core.verdict import Standing, Verdict

CLASSES: dict[str, Any] = {
    kind.__name__: kind
    for kind in (
        *(Project, Pipeline, Settings, Grouping, Table, Dialect, ColumnFormat, Schema, Categories, Symmetriser),
        *(Views, ProductCoupling, SimilarityCoupling, Check, Embedding, Map, Partition, KAdvice, Standing, Verdict),
        *(CategoryDistanceClustering, Tally, WeightedMeasure, FixedMeasure),
        *(method.representation for method in METHODS.values()),
    )
}
NULLABLE = {"boolean", "Float32", "Float64", *(f"{kind}{bits}" for kind in ("Int", "UInt") for bits in (8, 16, 32, 64))}


def encode(value: Any, store: Callable[[np.ndarray], str]) -> Any:
    """`store` keeps an array and returns its name."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return {"type": "float", "value": str(value)}
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list | tuple):
        return [encode(part, store) for part in value]
    if isinstance(value, dict):
        return {"type": "dict", "items": encode(list(value.items()), store)}
    if isinstance(value, np.ndarray):
        return {"type": "array", "file": store(value)}
    if isinstance(value, pd.DataFrame):
        return {"type": "frame", "columns": [_encode_column(value[name], store) for name in value]}
    if CLASSES.get(type(value).__name__) is not type(value):
        raise TypeError(f"{type(value).__name__} has no saved form")
    names = [field.name for field in dataclasses.fields(value)] if dataclasses.is_dataclass(value) else vars(value)
    fields = {name: encode(getattr(value, name), store) for name in names if not name.startswith("_")}
    return {"type": type(value).__name__, "fields": fields}


def _encode_column(column: pd.Series, store: Callable[[np.ndarray], str]) -> dict[str, Any]:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "fiubMm":
        return {"name": column.name, "values": store(column.to_numpy())}
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, levels = column.cat.codes.to_numpy(), as_text(pd.Series(column.cat.categories))
    else:
        codes, levels = pd.factorize(as_text(column).mask(column.isna()))
    dtype = str(column.dtype) if str(column.dtype) in {"category", *NULLABLE} else "str"
    return {"name": column.name, "dtype": dtype, "codes": store(codes.astype(np.int32)), "levels": levels.tolist()}


def decode(value: Any, fetch: Callable[[str], np.ndarray]) -> Any:
    if isinstance(value, list):
        return [decode(part, fetch) for part in value]
    if not isinstance(value, dict):
        return value
    match value["type"]:
        case "float":
            return float(value["value"])
        case "dict":
            return dict(decode(value["items"], fetch))
        case "array":
            return fetch(value["file"])
        case "frame":
            return pd.DataFrame({column["name"]: _decode_column(column, fetch) for column in value["columns"]})
    kind = CLASSES[value["type"]]
    fields = {name: decode(part, fetch) for name, part in value["fields"].items()}
    if dataclasses.is_dataclass(kind) and isinstance(kind, type):
        return kind(**fields)
    estimator = kind(**{name: part for name, part in fields.items() if not name.endswith("_")})
    vars(estimator).update({name: part for name, part in fields.items() if name.endswith("_") and name[0] != "_"})
    return estimator


def _decode_column(column: dict[str, Any], fetch: Callable[[str], np.ndarray]) -> Any:
    if "values" in column:
        return fetch(column["values"])
    codes, levels = fetch(column["codes"]), pd.array(column["levels"], dtype="str")
    if column["dtype"] == "category" and pd.Index(levels).is_unique:
        return pd.Categorical.from_codes(codes, levels)
    texts = levels.take(codes, allow_fill=True)
    if column["dtype"] == "boolean":
        return pd.Series(texts).map({"True": True, "False": False}).astype("boolean")
    return pd.Series(texts).astype(column["dtype"]) if column["dtype"] in NULLABLE else texts
