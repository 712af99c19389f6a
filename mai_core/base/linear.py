"""Small pieces of linear algebra that several methods share."""

import math

import numpy as np
from sklearn.utils.extmath import randomized_svd

EXACT_WIDTH = 256  # for wider vectors, a randomised SVD is quicker than the whole covariance


def principal_axes(centred: np.ndarray, max_axes: int, passes: int = 2) -> tuple[np.ndarray, np.ndarray]:
    """Return the leading axes as columns, and the variance along each. `passes` are of a randomised SVD."""
    max_axes = min(max_axes, *centred.shape)
    if centred.shape[1] <= EXACT_WIDTH:
        variances, axes = np.linalg.eigh((centred.T @ centred).astype(float) / len(centred))
        axes = axes[:, ::-1][:, :max_axes]
        variances = variances[::-1][:max_axes]
    else:
        _, singular, rows = randomized_svd(centred, max_axes, n_iter=passes, random_state=0)
        axes = rows.T
        variances = singular**2 / len(centred)
    # An axis has no sign of its own, so its largest entry is made positive.
    signs = np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(max_axes)])
    return (axes * signs).astype(np.float32), np.maximum(variances, 0)


def flattened(points: np.ndarray) -> np.ndarray:
    """Return the points on their two leading axes, with zeros for an axis that they lack."""
    centred = points - points.mean(axis=0)
    flat = np.zeros((len(points), 2))
    flat[:, : min(2, *centred.shape)] = centred @ principal_axes(centred, 2)[0]
    return flat


def stacked_product(stack: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Return `stack @ matrix` as one product, where numpy would make a slow, thin one for each layer."""
    rows = math.prod(stack.shape[:-1])
    return (stack.reshape(rows, stack.shape[-1]) @ matrix).reshape(*stack.shape[:-1], matrix.shape[1])


def sigmoid(logits: np.ndarray) -> np.ndarray:
    """Apply the sigmoid in place, through tanh, which numpy vectorises and which cannot overflow."""
    logits *= 0.5
    np.tanh(logits, out=logits)
    logits *= 0.5
    logits += 0.5
    return logits


def explained_spread(points: np.ndarray, labels: np.ndarray) -> float:
    """Return the share of the points' variance that lies between clusters. Noise, labelled −1, explains none.

    >>> explained_spread(np.array([[0.0], [2], [4], [6]]), np.array([0, 0, 1, 1]))
    0.8
    """
    centred = points - points.mean(axis=0)
    members = np.equal.outer(np.arange(labels.max() + 1), labels).astype(centred.dtype)
    between = ((members @ centred) ** 2).sum(axis=1) / np.maximum(members.sum(axis=1), 1)
    return float(between.sum() / ((centred**2).sum() or 1))
