"""Warnings about a dataset's columns and rows, which need no clustering."""

import numpy as np
import pandas as pd

from mai_core.base.errors import count, quote
from mai_core.data.features import Features
from mai_core.data.numbers import to_numbers
from mai_core.data.text.words import LONGEST_TEXT, distinct_texts

FEW_ROWS = 30  # under this, the user is warned that clusters may be chance


def column_cautions(features: Features, may_quote_cells: bool) -> list[str]:
    """Return a sentence on each thing in the clustered columns that could mislead."""
    warnings = [
        f"{quote(column.name)} has many values, and its {len(column.pooled):,} rarest are pooled as one."
        for column in features.schema.categories
        if len(column.pooled) > 1  # one value that is pooled alone is still apart from the others
    ]
    for name in features.continuous:
        if name in features.texts:
            warnings += _text_cautions(features, name)
        elif encoding := features.preparation.added.get(name):
            warnings += [
                f"{quote(name)} has {count(int(rows.sum()), what)}. If any is a typing slip or means no answer, "
                "correct it in the file or declare it a missing-value code."
                for what, rows in encoding.unusual(features.frame[name]).items()
                if rows.any()
            ]
        elif (extreme := _flattening_value(to_numbers(features.frame[name]))) is not None:
            value = f", {extreme:,.10g}," if may_quote_cells else ""
            warnings.append(
                f"{quote(name)} has an extreme value{value} that flattens the rest of the column. "
                "If it is a typing slip or means no answer, correct it in the file or declare it a missing-value code."
            )
    return warnings


def label_cautions(classes: tuple[np.ndarray, list[str]] | None) -> list[str]:
    if classes and (unlabelled := int((classes[0] < 0).sum())):
        return [f"{count(unlabelled, 'row')} without a label will be clustered but not scored."]
    return []


def survey_weight_cautions(weights: pd.DataFrame) -> list[str]:
    return [
        f"{count(missing, 'row')} without a survey weight in {quote(name)} count for nothing in sizes, or in a "
        "weighted fit. Each still gets a cluster."
        for name in weights
        if (missing := int(weights[name].isna().sum()))
    ]


def size_cautions(rows: int) -> list[str]:
    return [f"With only {count(rows, 'row')}, any clusters may be chance."] if rows < FEW_ROWS else []


def _text_cautions(features: Features, name: str) -> list[str]:
    """Say how many of a column's texts are cut, and whether it has nothing to compare them by."""
    warnings = []
    codes, texts = distinct_texts(features.frame[name])
    if too_long := int(np.isin(codes, np.flatnonzero(texts.str.len() > LONGEST_TEXT)).sum()):
        warnings.append(
            f"{quote(name)} has {count(too_long, 'cell')} of more than {LONGEST_TEXT:,} characters. Only the first "
            f"{LONGEST_TEXT:,} of a cell are read."
        )
    if not np.nan_to_num(features.preparation.added[name].numbers(features.checked.frame[name])).any():
        warnings.append(
            f"The texts in {quote(name)} are too few or too alike to tell rows apart. "
            "Make it categorical, or ignore it."
        )
    return warnings


def _flattening_value(values: np.ndarray) -> float | None:
    """Find a lowest or highest value without which the column would span under a fifth of its range."""
    distinct = np.unique(values[~np.isnan(values)])
    if len(distinct) < 6:
        return None
    for extreme, rest in ((distinct[-1], distinct[:-1]), (distinct[0], distinct[1:])):
        if np.ptp(rest) < np.ptp(distinct) / 5:
            return float(extreme)
    return None
