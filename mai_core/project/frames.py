"""The saved form of a DataFrame."""

from typing import Any

import numpy as np
import pandas as pd

from mai_core.base.records import ARRAY, TEXT, Arrays, Many
from mai_core.reading.values.columns import as_text

# numpy's kinds for numbers, booleans, dates and durations: those that are saved without pickling.
ARRAY_KINDS = "fiubMm"
# pandas' types that hold missing values. They are saved as text, and restored by name.
NULLABLE = {"boolean", "Float32", "Float64", *(f"{kind}{bits}" for kind in ("Int", "UInt") for bits in (8, 16, 32, 64))}


class FrameForm:
    """A list of columns: numbers and dates as an array, and anything else as codes into its distinct texts."""

    def write(self, value: pd.DataFrame, arrays: Arrays) -> list[dict[str, Any]]:
        """Return an entry for each column, and store its array."""
        return [{"name": name} | _write_column(value[name], arrays) for name in value]

    def read(self, data: Any, arrays: Arrays) -> pd.DataFrame:
        """Rebuild the frame that `write` saved."""
        return pd.DataFrame({TEXT.read(column["name"], arrays): _read_column(column, arrays) for column in data})


def _write_column(column: pd.Series, arrays: Arrays) -> dict[str, Any]:
    """Store a column's values or codes, and return its entry."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in ARRAY_KINDS:
        return {"values": arrays.store(column.to_numpy())}
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy()
        levels = as_text(pd.Series(column.cat.categories))
    else:
        codes, levels = pd.factorize(as_text(column).mask(column.isna()))
    dtype = str(column.dtype) if str(column.dtype) in {"category", *NULLABLE} else "str"
    return {"dtype": dtype, "codes": arrays.store(codes.astype(np.int32)), "levels": levels.tolist()}


def _read_column(column: dict[str, Any], arrays: Arrays) -> Any:
    """Rebuild a column from its entry."""
    if "values" in column:
        return ARRAY.read(column["values"], arrays)
    codes = ARRAY.read(column["codes"], arrays)
    levels = pd.array(Many(TEXT).read(column["levels"], arrays), dtype="str")
    # Categories such as 1 and "1" are equal as text, and then the column comes back as plain text.
    if column["dtype"] == "category" and pd.Index(levels).is_unique:
        return pd.Categorical.from_codes(codes, levels)
    texts = levels.take(codes, allow_fill=True)
    if column["dtype"] == "boolean":
        return pd.Series(texts).map({"True": True, "False": False}).astype("boolean")
    return pd.Series(texts).astype(column["dtype"]) if column["dtype"] in NULLABLE else texts
