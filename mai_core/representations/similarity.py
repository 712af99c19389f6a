"""Coupled similarities between the values of a categorical column, as CoupledMC defines them."""

import numpy as np

from mai_core.data.encoding.schema import one_hot, starts


def value_similarities(codes: np.ndarray, sizes: list[int]) -> list[np.ndarray]:
    """For each column, a matrix of intra (by frequency) times inter (by shared co-occurrence)."""
    marks = one_hot(codes, sizes)
    matrices = []
    for start, size in zip(starts(sizes), sizes, strict=True):
        own = slice(start, start + size)
        counts = marks[:, own].sum(axis=0)
        product = np.outer(counts, counts)
        intra = product / np.maximum(counts[:, None] + counts + product, 1)
        given = marks[:, own].T @ marks / np.maximum(counts, 1)[:, None]
        given[:, own] = 0
        shared = np.minimum(given[:, None], given[None]).sum(axis=2)
        inter = shared / (len(sizes) - 1) if len(sizes) > 1 else np.eye(size)
        matrices.append((intra * inter).astype(np.float32))
    return matrices
