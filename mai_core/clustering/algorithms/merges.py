"""Ward's merges of leaves that each stand for some rows. SciPy's `linkage` takes no such weights."""

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import cdist


def merges_by_scipy(leaves: np.ndarray, leaf_of_row: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the two nodes and the height of each merge, from SciPy's Ward on a copy of its leaf for every row."""
    node_of = leaf_of_row.tolist()  # by SciPy's own numbers, which count every copy
    children: list[tuple[int, int]] = []
    heights = []
    for first, second, height, _ in linkage(leaves[leaf_of_row], "ward") if len(leaves) > 1 else []:
        pair = node_of[int(first)], node_of[int(second)]
        if pair[0] == pair[1]:  # copies of one leaf
            node_of.append(pair[0])
            continue
        node_of.append(len(leaves) + len(children))
        children.append(pair)
        heights.append(height)
    return np.array(children, dtype=int).reshape(-1, 2), np.array(heights)


def ward_merges(means: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the two nodes and the height of each merge, as SciPy's Ward would for that many copies of each mean.

    It follows a chain of nearest neighbours until two groups are each other's nearest (Müllner, 2011).

    >>> children, heights = ward_merges(np.array([[0.0], [3], [7]]), np.array([100, 100, 1]))
    >>> children.tolist(), heights.round(1).tolist()
    ([[1, 2], [0, 3]], [5.6, 30.5])
    """
    count = len(means)
    sizes = sizes.astype(float)
    # Groups of a and b rows, whose means are d apart, join at a squared height of d² × 2ab / (a + b).
    costs = cdist(means, means, "sqeuclidean") * 2 * np.outer(sizes, sizes) / np.add.outer(sizes, sizes)
    np.fill_diagonal(costs, np.inf)

    node_at = np.arange(count)  # the node that each row of `costs` stands for
    children = np.empty((count - 1, 2), dtype=int)
    heights = np.empty(count - 1)
    chain: list[int] = []
    for merge in range(count - 1):
        chain = chain or [int(np.flatnonzero(sizes)[0])]
        while len(chain) < 2 or costs[chain[-1]].min() < costs[chain[-1], chain[-2]]:
            chain.append(int(costs[chain[-1]].argmin()))
        gone, kept = sorted([chain.pop(), chain.pop()])
        children[merge] = node_at[gone], node_at[kept]
        heights[merge] = np.sqrt(costs[gone, kept])

        # Lance and Williams's formula gives the union's cost with every other group.
        to_parts = (sizes + sizes[gone]) * costs[gone] + (sizes + sizes[kept]) * costs[kept]
        to_union = (to_parts - sizes * costs[gone, kept]) / (sizes + sizes[gone] + sizes[kept])
        costs[kept] = costs[:, kept] = to_union
        costs[gone] = costs[:, gone] = np.inf
        sizes[kept] += sizes[gone]
        sizes[gone] = 0
        node_at[kept] = count + merge
    return lowest_first(children, heights)


def lowest_first(children: np.ndarray, heights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Renumber merges by their height. They come with each after its children, and none stays above its parent."""
    leaves = len(children) + 1
    of_nodes = np.append(np.zeros(leaves), heights)
    for merge in reversed(range(len(children))):
        of_nodes[children[merge]] = np.minimum(of_nodes[children[merge]], of_nodes[leaves + merge])
    order = np.argsort(of_nodes[leaves:], kind="stable")
    numbers = np.append(np.arange(leaves), leaves + order.argsort())
    return np.sort(numbers[children[order]], axis=1), of_nodes[leaves:][order]
