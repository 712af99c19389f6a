"""Rows that fit no cluster, and the columns that make them odd."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mai_core.base.errors import count, quote
from mai_core.data.dataset import Dataset, Features
from mai_core.data.scaling import Symmetriser, usual_range
from mai_core.data.schema import Categories, to_numbers
from mai_core.data.summary import cell_text

USUAL = 3.0  # nats of surprise that a cell may cause for nothing: 2.4 deviations, or a share of 5%
ODD = 10.0  # what a row's cells must cause beyond that: one cell 5.1 deviations out, or several less far
LEAST_SPREAD = 0.6  # of the whole column's, or a cluster that is nearly all one value would make any other odd
TAIL, TAIL_DEVIATIONS = 0.97, 2.17  # as for a Gaussian; what 3% of rows do, such as have any capital gain, is not odd
MOST_LISTED = 500


@dataclass
class Outliers:
    total: int
    rows: np.ndarray  # the oddest first
    reasons: list[str]
    numbers: np.ndarray  # of those rows in the whole table, from 1

    @property
    def note(self) -> str:
        if not self.total:
            return ""
        oddest = f"The oddest is row {self.numbers[0]:,}: {self.reasons[0]}."
        return f"{count(self.total, 'row')} {'fits' if self.total == 1 else 'fit'} no cluster well. {oddest}"


def find_outliers(dataset: Dataset, labels: np.ndarray) -> Outliers:
    """Each row is held against its own cluster, which is its nearest. Noise counts as a cluster."""
    features = dataset.features
    surprises = {name: _number_surprises(features, name, labels + 1) for name in features.continuous}
    for column in features.schema.categories:
        surprises[column.name] = _category_surprises(features.frame[column.name], column, labels + 1)
    oddness = np.zeros(len(labels), dtype=np.float32)
    for surprise in surprises.values():
        oddness += surprise
    odd = np.flatnonzero(oddness >= ODD)
    listed = odd[np.argsort(-oddness[odd], kind="stable")[:MOST_LISTED]]
    reasons = []
    for row in listed:
        worst = sorted(surprises, key=lambda name: -surprises[name][row])[:3]
        named = [name for name in worst if surprises[name][row] > 1] or worst[:1]
        reasons.append(
            ", ".join(f"{quote(name)} is {quote(cell_text(features.frame[name].iloc[row]))}" for name in named)
        )
    return Outliers(len(odd), listed, reasons, dataset.kept[listed] + 1)


def _beyond_usual(surprise: np.ndarray) -> np.ndarray:
    return np.clip(np.nan_to_num(surprise) - USUAL, 0, 1e4).astype(np.float16)


def _number_surprises(features: Features, name: str, groups: np.ndarray) -> np.ndarray:
    values = to_numbers(features.frame[name])[:, None]
    sampled = values[features.sample]
    low, high = usual_range(sampled)
    scores = replace(Symmetriser.fit(np.clip(sampled, low, high)), clip=100)(values)[:, 0]
    scores = pd.Series(np.where(np.isnan(values[:, 0]), np.nan, scores))
    offsets = (scores - scores.groupby(groups).transform("median")).abs()
    spreads = np.maximum(1.48 * offsets.groupby(groups).transform("median"), LEAST_SPREAD)
    spreads = np.fmax(spreads, offsets.quantile(TAIL) / TAIL_DEVIATIONS)
    far_out = (values[:, 0] < low) | (values[:, 0] > high)  # odd even if they were given a cluster of their own
    return _beyond_usual(np.maximum((offsets / spreads).to_numpy() ** 2 / 2, far_out * (USUAL + ODD)))


def _category_surprises(cells: pd.Series, column: Categories, groups: np.ndarray) -> np.ndarray:
    codes, size = column.encode(cells), len(column.levels)
    counts = np.bincount(groups * size + codes, minlength=(groups.max() + 1) * size).reshape(-1, size)
    # Against the cluster's commonest value, so that a column of many rare values makes no row odd.
    surprise = np.log(counts.max(axis=1)[groups] / counts[groups, codes])
    return _beyond_usual(np.where(cells.isna(), 0, surprise))
