"""How much each column counts in the guide, from how it depends on the others."""

from collections import defaultdict

import numpy as np

from mai_core.base.sampling import sample_rows
from mai_core.data.encoding.scaling import nearest_cells, quantile_edges, to_bins
from mai_core.data.encoding.schema import Rows, Schema, one_hot, starts
from mai_core.representations.mai.guide.layout import Layout

BINS = 6  # of a continuous column, for its mutual information
CELLS = 12  # and of a column that has many numbers
CONTINUOUS_WEIGHT = 0.5
ORDERED_WEIGHT = 0.5  # it then varies as much as an even two-way category
ADDED_WEIGHT = 0.5
OWN_CORRELATION = 0.6  # that is assumed between the numbers of one column
CLOSEST_COUNTS = 0.15  # so that two columns that alone hold the groups still outweigh random ones
MIN_RELEVANCE = 0.05
MIN_ROWS = 500
ROWS = 5_000
WORK = 1e11  # multiplications that the table of co-occurrences may take
DOUBT = 2.0  # standard errors of dependence that earn a column nothing
ROWS_A_CELL = 2  # of two columns' table; with fewer, Miller's formula overstates what chance gives


def mutual_information(codes: np.ndarray, sizes: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """Return the information between every two columns, less what chance alone gives; and each column's entropy."""
    indicators = one_hot(codes, sizes)
    information = _information(indicators, indicators, sizes)
    entropy = information.diagonal().copy()

    # Miller's correction for bias. Where a table of counts is sparse, a shuffle measures the bias instead.
    cells = np.outer(np.subtract(sizes, 1), np.subtract(sizes, 1))
    by_chance = cells / (2 * len(indicators))
    is_sparse = cells * ROWS_A_CELL > len(indicators)
    if np.triu(is_sparse, 1).any():
        shuffled = _information(indicators, np.random.default_rng(0).permutation(indicators), sizes)
        by_chance = np.where(is_sparse, (shuffled + shuffled.T) / 2, by_chance)
    information -= by_chance
    np.fill_diagonal(information, 0)
    trust = _trust(information, by_chance, len(indicators))
    return np.maximum(information, 0) * np.outer(trust, trust), np.maximum(entropy, 0)


def _trust(information: np.ndarray, by_chance: np.ndarray, n_rows: int) -> np.ndarray:
    """Return, from 0 to 1, how surely each column depends on any other.

    Among fifty columns, chance gives each a few partners. A column's evidence is pooled over all of them, so that many
    weak ties still count.
    """
    # Under independence, 2n times the information is χ², whose variance is twice its mean.
    variances = (by_chance.sum(axis=1) - by_chance.diagonal()) / n_rows
    evidence = np.maximum(information.sum(axis=1), 0) ** 2
    return np.maximum(1 - DOUBT**2 * variances / (evidence + 1e-30), 0)


def _information(indicators: np.ndarray, other_indicators: np.ndarray, sizes: list[int]) -> np.ndarray:
    """Return the information between each column and each column of the same rows in any order."""
    shares = indicators.mean(axis=0) + 1e-12
    blocks = starts(sizes)
    information = np.empty((len(sizes), len(sizes)))
    for column, (start, size) in enumerate(zip(blocks, sizes, strict=True)):
        own = slice(start, start + size)
        joint = indicators[:, own].T @ other_indicators / len(indicators)
        terms = joint * np.log(joint / np.outer(shares[own], shares) + 1e-12)
        information[column] = np.add.reduceat(terms.sum(axis=0), blocks)
    return information


def relevance(information: np.ndarray, counts_as: np.ndarray) -> np.ndarray:
    """Return how much each column depends on the others.

    Groups show in many columns at once, so a column's closest partner alone counts for little. A column that
    `counts_as` several numbers is that many partners, and its numbers are each other's partners too.
    """
    # Linfoot's informational correlation, which is |r| for two Gaussian columns.
    correlation = np.sqrt(1 - np.exp(-2 * information))
    np.fill_diagonal(correlation, OWN_CORRELATION * (counts_as > 1))
    closest = correlation.max(axis=1)
    others = correlation @ counts_as - correlation.diagonal() - closest
    return (np.maximum(others, CLOSEST_COUNTS * closest) + MIN_RELEVANCE) ** 2


def redundancy(information: np.ndarray, entropy: np.ndarray) -> np.ndarray:
    """Return about how many columns say the same thing as each; they share one vote."""
    overlap = np.minimum(information / (np.minimum.outer(entropy, entropy) + 1e-9), 1)
    return 1 + (overlap**2).sum(axis=1)


def evenness(scaled: np.ndarray) -> np.ndarray:
    """Return a weight that is low for a continuous column that is mostly one value or crowds one end of its range."""
    ties = np.array([np.unique(column, return_counts=True)[1].max() / len(column) for column in scaled.T])
    return CONTINUOUS_WEIGHT * scaled.std(axis=0) * (1 - ties) ** 1.5


def column_weights(schema: Schema, rows: Rows) -> np.ndarray:
    """Return a weight for each column, in the order of `Layout`. `rows` have no missing values."""
    layout = Layout(schema)
    width = sum(schema.sizes) + BINS * layout.n_numeric
    rows = rows[sample_rows(len(rows), int(np.clip(WORK / width**2, MIN_ROWS, ROWS)))]
    bins = [_bins(block) for block in layout.blocks(rows.values)[: layout.n_numeric]]
    sizes = [int(codes.max()) + 1 for codes in bins] + schema.sizes
    information, entropy = mutual_information(np.column_stack([*bins, rows.codes]), sizes)
    weights = relevance(information, layout.counts_as) / redundancy(information, entropy)

    # Scale the weights by the kind of column.
    amounts = rows.values[:, layout.amount_entries]
    span = np.ptp(amounts, axis=0)
    weights[layout.is_amount] *= evenness(2 * (amounts - amounts.min(axis=0)) / np.where(span > 0, span, np.inf))
    weights[layout.is_added] *= ADDED_WEIGHT
    # Answers on one scale all depend on each other through people's way of answering, so they count alike.
    batteries = defaultdict(list)
    for name, scale in schema.scales.items():
        batteries[tuple(scale.levels)].append(layout.names.index(name))
    for battery in batteries.values():
        weights[battery] = ORDERED_WEIGHT * weights[battery].mean()
    return weights


def _bins(numbers: np.ndarray) -> np.ndarray:
    """Return a code for each row of one column: its quantile, or with several numbers its k-means cell."""
    if numbers.shape[1] == 1:
        return to_bins(numbers, quantile_edges(numbers, BINS))[0][:, 0]
    return nearest_cells(numbers, BINS if numbers.shape[1] == 2 else CELLS)


def overruled(shares: np.ndarray, asked: np.ndarray) -> np.ndarray:
    """Return the columns' shares under the user's weights.

    The table's own shares can differ a hundredfold, which would swamp any ordinary weight. So a raised column first
    moves up towards an even share, and a lowered one down towards it, the further the stronger its weight.
    """
    even = 1 / len(shares)
    strength = 1 - np.minimum(asked, 1 / np.maximum(asked, 1e-9))  # 0 for the weight 1, and the same for w and 1/w
    is_towards_even = (asked > 1) == (shares < even)
    pull = np.where(is_towards_even, strength, 0)
    weighted = np.where(shares > 0, shares ** (1 - pull) * even**pull * asked, 0)  # a constant column stays out
    return weighted / (weighted.sum() + 1e-30)
