"""Rare categories, placed by a co-occurrence embedding.

Two rows seldom share a rare value, such as one film out of ninety or one town out of a hundred. As indicators, such
values make every row about equally far from every other, and the largest baskets the furthest. So the guide gives their
share to the few directions in which the table's columns vary together.
"""

import numpy as np

from mai_core.base.linear import principal_axes
from mai_core.data.automatic.rare import COMMON_SHARE, MIN_ITEMS
from mai_core.data.encoding.schema import Schema
from mai_core.representations.mai.guide.layout import Layout

RARE_SHARE = 0.1  # of the rows; a category that has fewer is wholly rare
PRIOR_ROWS = 2  # added to a category's count, so that one of a single row does not make a direction of its own
MAX_DIRECTIONS = 12
FARTHEST = 2.5  # standard deviations along a direction, or a few unusual rows would take a cluster for themselves
PASSES = 5  # of the randomised SVD, since real directions may stand only a little above chance


def rarity(schema: Schema, entries: np.ndarray) -> np.ndarray:
    """Return, from 0 to 1, how rare each entry is. Of a yes and a no, both are as rare as the rarer."""
    shares = entries.mean(axis=0)
    rarities = np.interp(np.minimum(shares, 1 - shares), (RARE_SHARE, COMMON_SHARE), (1, 0))
    rarities[: len(schema.continuous)] = 0
    return rarities


def cooccurrence_embedding(schema: Schema, entries: np.ndarray) -> np.ndarray:
    """Return the rows' scores on the directions that columns share beyond chance: row × direction.

    This is FAMD, cut off at the strongest direction of a shuffled copy. There may be no direction at all.
    """
    layout = Layout(schema)
    is_category = np.arange(entries.shape[1]) >= len(schema.continuous)
    shares = entries.mean(axis=0)

    # FAMD's scaling: each centred indicator is divided by the root of its frequency.
    counted = np.where(is_category, 1 / (np.abs(shares) + PRIOR_ROWS / len(entries)), 1)
    scales = np.sqrt(counted * layout.is_informative * layout.asked[layout.column_of_entry] * layout.parts)
    scores = (entries - shares) * scales.astype(np.float32)
    items = _basket_items(layout, shares)
    if len(items):
        in_basket = np.isin(layout.column_of_entry, layout.column_of_entry[items])
        scores[:, in_basket] = _at_one_basket_size(scores[:, in_basket], entries[:, items].sum(axis=1))

    # Parallel analysis: keep the components that beat the first of a table with shuffled columns.
    by_chance = principal_axes(_shuffled(scores, layout), 1, PASSES)[1][0]
    axes, variances = principal_axes(scores, MAX_DIRECTIONS, PASSES)
    is_real = variances > by_chance * (1 + 1e-3)  # a lone column equals its shuffled copy but for rounding
    # All of one spread, or the strongest would hide the others.
    placed = scores @ (axes[:, is_real] / np.sqrt(variances[is_real])).astype(np.float32)
    return np.clip(placed, -FARTHEST, FARTHEST)


def _basket_items(layout: Layout, shares: np.ndarray) -> np.ndarray:
    """Return the entries that mark the rare side of a yes/no column, if there are enough to make a basket."""
    is_yes_no = (np.array(layout.widths) == 2) & (np.arange(len(layout.widths)) >= layout.n_numeric)
    items = np.flatnonzero(is_yes_no[layout.column_of_entry] & (shares < COMMON_SHARE))
    return items if len(items) >= MIN_ITEMS else items[:0]


def _at_one_basket_size(scores: np.ndarray, basket_sizes: np.ndarray) -> np.ndarray:
    """Return the baskets' scores as if each held the same number of items."""
    # Regress the basket size out of each score.
    offsets = basket_sizes - basket_sizes.mean()
    scores = scores - np.outer(offsets, offsets @ scores / (offsets @ offsets + 1e-6))

    # The variance of a row's scores grows with its basket size, so even that out.
    scores *= np.sqrt((basket_sizes.mean() + 1) / (basket_sizes[:, None] + 1))
    return scores - scores.mean(axis=0)


def _shuffled(scores: np.ndarray, layout: Layout) -> np.ndarray:
    """Return the scores with each column's rows in an order of its own."""
    rng = np.random.default_rng(0)
    return np.hstack([block[rng.permutation(len(block))] for block in layout.blocks(scores)])
