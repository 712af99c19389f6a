"""Clusters that are in effect how people use a scale, and not what they think."""

import numpy as np

from mai_core.base.linear import explained_spread
from mai_core.data.features import Features
from mai_core.data.kinds.ordered import places

MIN_ITEMS = 5
MIN_LEVELS = 4  # a shorter scale is nearly all ends
MOSTLY = 0.5  # of the spread in people's own level or extremeness, which the clusters must explain
LITTLE_ELSE = 0.2  # of the differences between clusters, at most, may be left once each one's level is taken out


def style_warning(features: Features, sampled_labels: np.ndarray) -> str:
    """Return a warning if the clusters mostly follow how high or how extremely people answer, or else nothing."""
    orders = {name: order for name, order in features.preparation.orders.items() if len(order) >= MIN_LEVELS}
    if len(orders) < MIN_ITEMS or sampled_labels.max() < 1 or features.preparation.centred:
        return ""
    codes = np.column_stack([places(features.sampled[name], order) for name, order in orders.items()])
    # Every scale runs from 0 to 1, with the missing values masked.
    answers = np.ma.masked_less(codes, 0) / [len(order) - 1 for order in orders.values()]
    level = _by_person(answers)
    extremeness = _by_person(abs(answers - 0.5))
    filled = np.where(codes < 0, level, answers.filled(0))

    def spread_between(points: np.ndarray) -> float:
        return explained_spread(points, sampled_labels) * float(points.var(axis=0).sum())

    # Compare the variance between clusters with and without each person's level.
    follows_level = explained_spread(level, sampled_labels) > MOSTLY
    if follows_level and spread_between(filled - level) < LITTLE_ELSE * spread_between(filled):
        what = "overall level: some people answer higher on every scale"
    elif explained_spread(extremeness, sampled_labels) > max(MOSTLY, 2 * explained_spread(filled, sampled_labels)):
        what = "answering style: some people favour the ends of every scale"
    else:
        return ""
    return f"These clusters are in effect {what}. To compare what each person rates highest, centre their answers."


def _by_person(answers: np.ma.MaskedArray) -> np.ndarray:
    """Average each person's answers, as one column. Someone who gave none gets the average of everyone's."""
    return answers.mean(axis=1, keepdims=True).filled(answers.mean())
