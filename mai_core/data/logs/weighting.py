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
MOSTLY_HABIT = 0.5  # the reliability under which a weekend or time-of-day share fades out


def occasions(lines: Transactions) -> np.ndarray:
    """Return a code for each line's order. Where none is named, an ID's lines of one hour are one order."""
    codes = np.full(len(lines), -1)
    if lines.asked.visit:
        codes = lines.orders
    elif lines.asked.when:
        codes = pd.factorize(lines.moments.dt.floor("h"))[0]
    codes = np.where(codes >= 0, codes, codes.max() + 1 + np.arange(len(lines)))  # any other line stands alone
    return pd.factorize(codes.astype(np.int64) * len(lines.ids) + lines.owners)[0]


def reliability(lines: Transactions, derived: Derived, percentages: np.ndarray) -> float:
    """Return the part of a share's variance that is more than chance.

    Somebody with two orders has a weekend share of 0, 50 or 100, whatever their habits. Such shares would make crisp
    clusters out of nothing.
    """
    shares = percentages[~np.isnan(percentages)] / 100
    if not len(shares) or not shares.var() > 0:
        return 1.0
    trials = _trials(lines, derived)[~np.isnan(percentages)]
    binomial_variance = shares.mean() * (1 - shares.mean()) * np.mean(1 / trials)
    beyond_chance = max(1 - binomial_variance / shares.var(), MIN_RELIABILITY)
    if SUMMARIES[derived.summary].family == TIMING:
        # Those who came once stand at 0 or 100, and such a gap draws clusters even at a low weight.
        beyond_chance *= min(beyond_chance / MOSTLY_HABIT, 1)
    return round(beyond_chance, 3)


def _trials(lines: Transactions, derived: Derived) -> np.ndarray:
    """Return the number of independent draws that each owner's share rests on."""
    if SUMMARIES[derived.summary].family != TIMING:
        return lines.counts
    # An order's lines share their time, and a large order outweighs small ones. This is Kish's effective size.
    codes = occasions(lines)
    return lines.counts**2 / lines.total(np.bincount(codes)[codes])


def derived_weights(rolling: Rolling, clustered: Collection[str]) -> dict[str, float]:
    """Return the weight of each derived column that is clustered, before any that the user gives it."""
    columns = [derived for derived in rolling.columns if derived.name in clustered]
    totals: dict[tuple[str, str], float] = defaultdict(float)
    for derived in columns:
        totals[family_of(derived, rolling)] += derived.reliability
    weights = {}
    for derived in columns:
        family = family_of(derived, rolling)
        allowed = FAMILY_WEIGHTS.get(family[0], totals[family])
        weights[derived.name] = derived.reliability * min(allowed / totals[family], 1.0)
    return weights


def family_of(derived: Derived, rolling: Rolling) -> tuple[str, str]:
    """Return a column's family, and for shares the column of the log that they are of."""
    if derived.summary == "mean" and derived.column in rolling.asked.amount:
        return SIZE, ""
    family = SUMMARIES[derived.summary].family
    return family, derived.column if family == SHARES else ""
