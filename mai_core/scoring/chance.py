"""Whether IDs kept their clusters more often than a random matching of the rows would have them."""

import numpy as np
from scipy.stats import chi2_contingency

MIN_TO_DOUBT = 30  # matched IDs; fewer cannot show that they were matched at random
MIN_CHANCE_MOVES = 15  # IDs that a random matching would move; with fewer, it looks much like a true one
MAX_CHANCE_Z = 1.96  # standard deviations, for a two-sided test at 5%
MAX_ORDERLY_P = 0.005  # of the test that the later cluster depends on the earlier one
CONTINUITY_CORRECTION = 1  # half of the two IDs by which one swap can change the number who stayed


def is_like_chance(flows: np.ndarray) -> bool:
    """Tell whether about as many stayed, on the diagonal of `flows`, as would with the rows matched at random."""
    matched = flows.sum()
    if matched < MIN_TO_DOUBT:
        return False
    before = flows.sum(axis=1) / matched
    after = flows.sum(axis=0) / matched
    by_chance = before @ after
    # Where nearly everybody is in one cluster, chance keeps them there as well as anything could.
    if matched * (1 - by_chance) < MIN_CHANCE_MOVES:
        return False

    # Everybody may have moved on together, as new customers do, and then the matching is plainly no accident.
    if chi2_contingency(flows[before > 0][:, after > 0]).pvalue < MAX_ORDERLY_P:
        return False

    # The permutation variance, as for Cohen's kappa. A matching keeps the clusters' sizes, so it is not binomial.
    variance = matched**2 / (matched - 1) * (by_chance + by_chance**2 - (before * after) @ (before + after))
    excess = abs(np.trace(flows) - matched * by_chance) - CONTINUITY_CORRECTION
    return bool(excess <= MAX_CHANCE_Z * np.sqrt(max(variance, 0)))
