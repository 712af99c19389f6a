"""How much each derived column counts. Left equal, the many ways to say how much somebody buys would decide alone."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np
import pandas as pd

from mai_core.data.logs.steps import Derived, Rolling
from mai_core.data.logs.summaries import DAYS, SHARES, SIZE, SUMMARIES, TIMING, VOLUME
from mai_core.data.logs.transactions import Transactions

# The most that the columns of a family count for together, where a plain number counts for 1. A category's shares
# count as that category would: its several values tell rows apart in several ways.
FAMILY_WEIGHTS = {VOLUME: 0.5, SIZE: 0.5, DAYS: 1.0, TIMING: 2.0, SHARES: 5.0}
MIN_RELIABILITY = 0.05


def reliability(lines: Transactions, derived: Derived, percentages: np.ndarray) -> float:
    """Return the part of a share's variance that is more than chance.

    Somebody with two orders has a weekend share of 0, 50 or 100, whatever their habits. Such shares would make crisp
    clusters out of nothing.
    """
    shares = percentages[~np.isnan(percentages)] / 100
    if not len(shares) or not shares.var() > 0:
        return 1.0
    is_timing = SUMMARIES[derived.summary].family == TIMING
    trials = lines.distinct(pd.factorize(lines.moments.dt.floor("h"))[0]) if is_timing else lines.counts
    trials = trials[~np.isnan(percentages)]
    binomial_variance = shares.mean() * (1 - shares.mean()) * np.mean(1 / trials)
    return round(max(1 - binomial_variance / shares.var(), MIN_RELIABILITY), 3)


def derived_weights(rolling: Rolling, clustered: Collection[str]) -> dict[str, float]:
    """Return the weight of each derived column that is clustered, before any that the user gives it."""
    columns = [derived for derived in rolling.columns if derived.name in clustered]
    totals: dict[tuple[str, str], float] = defaultdict(float)
    for derived in columns:
        totals[_family(derived, rolling)] += derived.reliability
    weights = {}
    for derived in columns:
        family = _family(derived, rolling)
        allowed = FAMILY_WEIGHTS.get(family[0], totals[family])
        weights[derived.name] = derived.reliability * min(allowed / totals[family], 1.0)
    return weights


def _family(derived: Derived, rolling: Rolling) -> tuple[str, str]:
    """Return a column's family, and for shares the column of the log that they are of."""
    if derived.summary == "mean" and derived.column in rolling.asked.amount:
        return SIZE, ""
    family = SUMMARIES[derived.summary].family
    return family, derived.column if family == SHARES else ""
