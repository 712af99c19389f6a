"""How much of the guide free text gets. It can hold groups that no other column hints at."""

import numpy as np

from mai_core.representations.mai.guide.layout import Layout

TOPIC_POWER = 2  # of the variance along each of a text's axes, so that its main topics stand out from its wording
TOPIC_AXES = 8
# Topics show as a drop in variance from one of those axes to the next. These ratios span from no topics to plain ones.
TOPICAL = (1.4, 1.9)
TOPICS_SHARE = 0.55  # of the guide, for text that plainly has topics, even if nothing else goes with them
ODDS = 3  # times what its dependence on other columns earns it, since that is measured on only a dozen kinds of text


def with_room_for_text(layout: Layout, shares: np.ndarray, of_mixtures: float) -> tuple[np.ndarray, float]:
    """Return the entries' shares, which sum to 1, and the mixtures' share of the whole, once text has had its part."""
    is_text = layout.is_text[layout.column_of_entry]
    earned = shares[is_text].sum()
    if not earned > 0 or not shares[~is_text].sum() > 0:
        return shares, of_mixtures

    drop = max(_steepest_drop(shares[layout.column_of_entry == column]) for column in np.flatnonzero(layout.is_text))
    for_topics = np.interp(drop, TOPICAL, (0, TOPICS_SHARE))
    of_text = max(ODDS * earned / (ODDS * earned + 1 - earned), for_topics)

    of_mixtures *= 1 - of_text
    among_columns = of_text / (1 - of_mixtures)
    factors = np.where(is_text, among_columns / earned, (1 - among_columns) / shares[~is_text].sum())
    return shares * factors, float(of_mixtures)


def _steepest_drop(shares: np.ndarray) -> float:
    """Return the greatest ratio between the variances of two neighbouring axes of one text."""
    variances = np.sort(shares[shares > 0])[::-1][:TOPIC_AXES] ** (1 / TOPIC_POWER)
    return float((variances[:-1] / variances[1:]).max(initial=1))
