"""The clusters' shares of a batch of new rows, beside their original ones."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mai_core.base.errors import count, quote
from mai_core.data.numbers import to_numbers
from mai_core.evaluation.drift import cluster_sizes
from mai_core.pipeline.model import Model
from mai_core.scoring.batch_drift import column_titles


@dataclass(eq=False)
class Shares:
    """One way of sharing out the new rows, or the original ones."""

    of_clusters: np.ndarray  # of noise, and then of each cluster
    is_original: bool
    weighting: str  # "weighted" or "unweighted"; empty if the model has no survey weight

    @property
    def title(self) -> str:
        when = "Originally" if self.is_original else "Now"
        return f"{when} ({self.weighting})" if self.weighting else when


@dataclass(eq=False)
class BatchSizes:
    """How a batch's kept rows fall into the clusters."""

    rows: np.ndarray  # of noise, and then of each cluster
    shares: list[Shares]  # the new rows' come first
    note: str  # on the weighting; empty if the model has no survey weight


def batch_sizes(frame: pd.DataFrame, labels: np.ndarray, model: Model) -> BatchSizes:
    """Share out the kept rows, by the survey weight where it is known.

    If only one side can be weighted, both are also given unweighted, so that like is compared with like.
    """
    baseline = model.baseline
    cluster_count = model.partition.count
    rows = cluster_sizes(labels, cluster_count)
    original_rows = baseline.sizes if baseline else None
    weight_column = model.weight_column
    if weight_column is None:
        return BatchSizes(rows, _shares(rows, original_rows, ""), "")

    weights, note = _weights(frame, weight_column, column_titles(model)[weight_column])
    weighted = None if weights is None else cluster_sizes(labels, cluster_count, weights)
    original_weighted = baseline.weighted_sizes if baseline else None
    shares = _shares(weighted, original_weighted, "weighted")
    if weighted is None or original_weighted is None:
        shares = _shares(rows, original_rows, "unweighted") + shares
    if baseline and original_weighted is None:
        note += " This model was saved without its weighted shares. Save it again from its project to get them."
    return BatchSizes(rows, sorted(shares, key=lambda each: each.is_original), note)


def _shares(new: np.ndarray | None, original: np.ndarray | None, weighting: str) -> list[Shares]:
    """Turn the sizes that are known into shares."""
    return [
        Shares(sizes / sizes.sum(), is_original, weighting)
        for sizes, is_original in ((new, False), (original, True))
        if sizes is not None and sizes.any()
    ]


def _weights(frame: pd.DataFrame, name: str, title: str) -> tuple[np.ndarray | None, str]:
    """Return the rows' survey weights, or None if they cannot be used, and a note that says which.

    A note that asks for a change to the file gives the column's name in it.
    """
    if name not in frame:
        return None, (
            f"The new rows lack the survey weight {quote(name)}, so their shares are unweighted. "
            "Add the column to weight them."
        )
    if frame.empty:
        return None, ""
    weights = to_numbers(frame[name])
    missing = int(np.isnan(weights).sum())
    weights = np.nan_to_num(weights)
    if (weights < 0).any() or not weights.any():
        fault = "include negative ones" if weights.any() else "are all blank, unreadable or zero"
        return None, (
            f"The new survey weights in {quote(name)} {fault}, so the new rows' shares are unweighted. "
            "Correct them in the file."
        )
    note = f"Weighted shares use the survey weight {quote(title)}."
    if missing:
        note += f" They leave out {count(missing, 'new row')} without one."
    return weights, note
