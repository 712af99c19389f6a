"""The faults in a dataset's rows and roles for which it cannot be clustered."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from mai_core.base.errors import InputError, count, quote, quote_some
from mai_core.data.columns.specs import Specs
from mai_core.data.kinds.text_offers import text_offer
from mai_core.reading.table import ColumnFormat

MAX_CLASSES = 200


def check_label(labels: list[str], classes: tuple[np.ndarray, list[str]] | None) -> None:
    if len(labels) > 1:
        raise InputError(f"Only one column can be the label, but {quote_some(labels)} are. Keep one.")
    if classes and len(classes[1]) > MAX_CLASSES:
        raise InputError(
            f"{quote(labels[0])} has {len(classes[1]):,} values, too many for a label of classes "
            f"(the limit is {MAX_CLASSES}). Choose another label, or none."
        )


def check_rows(rows: int, is_filtered: bool) -> None:
    if is_filtered and rows < 2:
        raise InputError(f"The filter keeps {count(rows, 'row')}, too few to group. Loosen or remove a condition.")
    if rows == 1:
        raise InputError("The table has one row, and groups need at least two. Open a table with more rows.")


def check_column_weights(specs: Specs) -> None:
    weights = [spec.weight for spec in specs.values() if spec.is_used]
    if weights and not any(weights):
        raise InputError("Every column has the weight 0, so nothing is left to group by. Give one a weight above 0.")


def check_survey_weights(cells: pd.Series, weights: np.ndarray) -> None:
    """Raise unless `weights`, the cells as numbers with 0 where missing, can be shares of a total."""
    if cells.isna().all():
        fault = "are all blank"
    elif not weights.any():
        fault = "are all zero"
    elif (weights < 0).any():
        fault = "include negative ones"
    else:
        return
    raise InputError(
        f"The survey weights in {quote(cells.name)} {fault}. "
        "Declare any missing-value codes in it, or choose another column."
    )


def nothing_clustered(ignored: pd.DataFrame, formats: Mapping[str, ColumnFormat]) -> InputError:
    """Return the error for a table with no clustered column. It names an ignored one that could be text."""
    texts = [name for name in ignored if text_offer(ignored[name], formats[name])]
    or_text = f", or mark {quote(texts[0])} as text" if texts else ""
    return InputError(f"Every column is ignored or is the label. Mark at least one categorical or continuous{or_text}.")
