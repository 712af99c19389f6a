"""What a user is told about a fit that follows the survey weight."""

import numpy as np

from mai_core.base.errors import InputError, count, quote
from mai_core.data.weighting import effective_rows

DOMINANT_SHARE = 0.1  # of all the weight, in one row
DOMINANT_RATIO = 10  # to the mean weight of the other rows, since in a tiny table any row has a large share
NEARLY_ALL = 0.99


def weighted_fit_note(name: str, weights: np.ndarray) -> str:
    return (
        f"The survey weight {quote(name)} shapes the clusters: a row of twice the weight counts as two, though not as "
        f"more evidence that they are real. The {count(len(weights), 'row')} tell as much as about "
        f"{effective_rows(weights):,.0f} of equal weight."
    )


def check_weighted_rows(name: str, weights: np.ndarray) -> None:
    if np.count_nonzero(weights) < 2:
        raise InputError(
            f"Only one row has a survey weight above 0 in {quote(name)}, and groups need at least two. Choose another "
            "column as the weight, or none."
        )


def dominant_row_cautions(name: str, weights: np.ndarray) -> list[str]:
    """Warn if one row has so much of the weight that the clusters turn on it."""
    heaviest = weights.max()
    share = heaviest / weights.sum()
    if share < DOMINANT_SHARE or heaviest < DOMINANT_RATIO * (weights.sum() - heaviest) / (len(weights) - 1):
        return []
    how_much = "nearly all" if share > NEARLY_ALL else f"{share:.0%}"
    return [
        f"One row has {how_much} of the survey weight in {quote(name)}, so the clusters turn on it. If that weight is "
        "a slip or a code, correct it or declare it a missing-value code. Otherwise trim the weights, or "
        "turn off the weighted fit."
    ]
