import numpy as np
import pandas as pd

from mai_core.reading.columns import as_text
from mai_core.reading.gaps import spelling_key, tidy


def to_levels(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each row's position among the column's distinct values as text; -1 is a gap."""
    if not isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.kind not in "fiuMb":
        column = as_text(column)
    codes, distinct = pd.factorize(column)
    texts = [tidy(text) for text in as_text(pd.Series(distinct)).tolist()]
    first: dict[str, str] = {}
    for text in texts:
        first.setdefault(spelling_key(text), text)
    first.pop("", None)
    numeric = column.dtype.kind in "fiu"
    keys = sorted(first, key=float) if numeric else sorted(first)
    position = {key: at for at, key in enumerate(keys)}
    lookup = np.array([*(position.get(spelling_key(text), -1) for text in texts), -1], dtype=np.int32)
    return lookup[codes], [first[key] for key in keys]
