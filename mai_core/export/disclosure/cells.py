"""Which cells of a table of counts to suppress, so that no sum of a few rows can be worked out from the others.

Levels and groups are the nodes of a graph, and each suppressed cell is an edge that carries its count. What a reader
can work out from the totals is exactly the sums across the graph's cuts. So cells are suppressed until every cut
carries either nothing or enough rows. A suppressed total ties its level to one further node, by an edge that no cut can
afford.
"""

from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra, maximum_flow

from mai_core.explain.kinds.base import MIN_CELL_ROWS

TOTAL = 0  # the first column of a table, before the groups
OTHER_LEVELS = -1  # its last row
REST = -1  # its last column: the rows that are in no published group

# What it costs the reader to lose a figure. A total is worth as much as a cell that is just notable.
CELL_COST = 1.0
COST_PER_EFFECT = 4.0
COST_PER_SHARE = 2.0
TOTAL_COST = 2.0
LARGEST_CELL_COST = 6.0
FREE = 1e-6  # SciPy takes a cost of 0 for no edge


def is_few(counts: np.ndarray) -> np.ndarray:
    return (counts > 0) & (counts < MIN_CELL_ROWS)


def suppressed_shares(levels: list[np.ndarray], bases: list[np.ndarray], effects: np.ndarray | float = 0) -> np.ndarray:
    """Mark the shares to suppress: level × (the whole table, then each segment).

    `levels` mark rows, and exclude one another. `bases` mark each segment's counted rows, and last the rest.
    `effects` are level × segment, in standard deviations; the larger ones are the last to be given up.
    """
    # Count the rows by level and group, with the margins that a reader knows.
    by_level = np.array([[np.count_nonzero(has & base) for base in bases] for has in levels])
    sizes = np.array([np.count_nonzero(base) for base in bases])
    cells = np.vstack([by_level, sizes - by_level.sum(axis=0)])
    counts = np.column_stack([cells.sum(axis=1), cells])

    # Rows: each level, then the other levels. Columns: the total, each segment, then the rest.
    unpublished = np.zeros(counts.shape, dtype=bool)
    unpublished[OTHER_LEVELS, :] = True
    unpublished[:, REST] = True
    if is_few(sizes[REST]):  # any total less the segments would be about those few rows
        unpublished[:, TOTAL] = True
        counts[:, REST] = 0

    # Large and telling shares cost the reader most.
    costs = CELL_COST + COST_PER_SHARE * counts / np.maximum(counts.sum(axis=0), 1)
    costs[:OTHER_LEVELS, 1:REST] += COST_PER_EFFECT * np.abs(effects)
    # A level keeps the segment that has most of it, so that no common level goes without a figure.
    costs[np.arange(len(counts)), 1 + counts[:, 1:].argmax(axis=1)] += LARGEST_CELL_COST
    costs[:, TOTAL] += TOTAL_COST - CELL_COST
    return suppressed_cells(counts, unpublished, costs)[:OTHER_LEVELS, :REST]


def suppressed_cells(counts: np.ndarray, unpublished: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """Mark what to suppress. The arrays are level × (total, then each group); every group has enough rows, or none.

    Each group's size is taken as known. `unpublished` cells are never shown, whatever they hold.

    >>> counts = np.array([[42, 2, 40], [30, 10, 20], [90, 50, 40]])
    >>> costs = np.array([[9, 1, 1], [9, 1, 1], [9, 2, 2]])
    >>> suppressed_cells(counts, np.zeros((3, 3), dtype=bool), costs).astype(int).tolist()
    [[0, 1, 1], [0, 1, 1], [0, 0, 0]]
    """
    primary = unpublished | is_few(counts)
    suppressed = primary.copy()

    # Complementary suppression: hide the cheapest further way round each small cell, until enough rows go round it.
    for level, group in np.argwhere(is_few(counts[:, 1:])):
        while True:
            carried, has_room = _flow(counts, suppressed, level, 1 + group)
            if carried >= MIN_CELL_ROWS:
                break
            offered = _both_ways(np.where(~suppressed & (counts > 0), costs, 0))
            suppressed |= _cheapest_path(np.where(has_room, FREE, offered), len(counts), level, 1 + group)

    # A later path can make an earlier one needless. The dearest cells get the first chance to come back.
    for level, column in sorted(np.argwhere(suppressed & ~primary), key=lambda cell: -costs[tuple(cell)]):
        suppressed[level, column] = False
        carried, _ = _flow(counts, suppressed, level, column)
        suppressed[level, column] = 0 < carried < MIN_CELL_ROWS
    return suppressed


def _both_ways(edges: np.ndarray) -> np.ndarray:
    """Return a table's cells as a graph's edges. Its nodes are the levels, and then the columns."""
    levels, columns = edges.shape
    return np.block([[np.zeros((levels, levels)), edges], [edges.T, np.zeros((columns, columns))]])


def _flow(counts: np.ndarray, suppressed: np.ndarray, level: int, column: int) -> tuple[int, np.ndarray]:
    """Return the rows that suppressed cells carry from a level to a column, and the edges that could carry more."""
    edges = np.where(suppressed, np.minimum(counts, MIN_CELL_ROWS), 0)
    edges[:, TOTAL] = MIN_CELL_ROWS * suppressed[:, TOTAL]
    capacities = _both_ways(edges).astype(np.int32)
    flow = maximum_flow(sparse.csr_matrix(capacities), level, len(counts) + column)
    return flow.flow_value, capacities > flow.flow.toarray()


def _cheapest_path(graph: np.ndarray, levels: int, level: int, column: int) -> np.ndarray:
    """Mark the table's cells along the cheapest path from a level to a column."""
    _, previous = dijkstra(sparse.csr_matrix(graph), indices=level, return_predecessors=True)
    nodes = [levels + column]
    while nodes[-1] != level:
        nodes.append(previous[nodes[-1]])
    on_path = np.zeros((levels, len(graph) - levels), dtype=bool)
    for ends in pairwise(nodes):
        on_path[min(ends), max(ends) - levels] = True
    return on_path


def suppressed_terms(mentions: list[np.ndarray], bases: list[np.ndarray]) -> np.ndarray:
    """Mark the shares of a text's terms to suppress: term × (the whole table, then each segment).

    A row may mention several terms, so they do not add up as levels do.
    `mentions` are the rows that mention each term. `bases` are each segment's counted rows, and last the rest.
    """
    counted = np.any(bases, axis=0)
    mentions = [has & counted for has in mentions]
    suppressed = np.array([_suppressed_as_level(has, bases) for has in mentions])
    # Whoever mentions "police officer" mentions "police", so one share less the other is a share too.
    for wide, has in enumerate(mentions):
        within = [at for at, other in enumerate(mentions) if at != wide and not (other & ~has).any()]
        for at in within:
            suppressed[at] |= _suppressed_as_level(has & ~mentions[at], bases)
        if len(within) > 1:
            suppressed[wide] |= _suppressed_as_level(has & ~np.any([mentions[at] for at in within], axis=0), bases)
    return suppressed


def _suppressed_as_level(has: np.ndarray, bases: list[np.ndarray]) -> np.ndarray:
    """Treat one set of rows as a level. The segment that has most of them counts as the telling one."""
    by_segment = np.array([np.count_nonzero(has & base) for base in bases[:-1]])
    return suppressed_shares([has], bases, effects=by_segment == by_segment.max(initial=0))[0]
