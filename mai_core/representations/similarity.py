"""Coupled similarities between the values of a categorical column, as CoupledMC defines them."""

import numpy as np

from mai_core.data.encoding.schema import one_hot, starts


def value_similarities(codes: np.ndarray, sizes: list[int]) -> list[np.ndarray]:
    """For each column, a matrix of intra (by frequency) times inter (by shared co-occurrence)."""
    indicators = one_hot(codes, sizes)
    matrices = []
    for start, size in zip(starts(sizes), sizes, strict=True):
        own = slice(start, start + size)

        # Intra-coupled similarity: |x||y| / (|x| + |y| + |x||y|), from the counts of the two values.
        counts = indicators[:, own].sum(axis=0)
        product = np.outer(counts, counts)
        intra = product / np.maximum(counts[:, None] + counts + product, 1)

        # Inter-coupled similarity: the overlap of what occurs with x and with y, averaged over the other columns.
        given = indicators[:, own].T @ indicators / np.maximum(counts, 1)[:, None]
        given[:, own] = 0
        shared = np.minimum(given[:, None], given[None]).sum(axis=2)
        inter = shared / (len(sizes) - 1) if len(sizes) > 1 else np.eye(size)
        matrices.append((intra * inter).astype(np.float32))
    return matrices
