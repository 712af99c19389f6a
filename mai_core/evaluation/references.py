"""Tables that resemble the user's but are known to hold no clusters."""

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from mai_core.base.linear import principal_axes
from mai_core.data.dataset import Features
from mai_core.data.scaling import Symmetriser
from mai_core.data.schema import one_hot


def shuffled(features: Features, rng: np.random.Generator) -> Features:
    """Each column shuffled by itself: the same values, with no link between columns."""
    frame = features.frame
    return features.like(pd.DataFrame({name: frame[name].array[rng.permutation(len(frame))] for name in frame}))


def blob(features: Features, rng: np.random.Generator) -> Features:
    """One Gaussian cloud with the table's correlations. Categories are cut from it in the table's proportions."""
    schema = features.schema
    rows = schema.encode(features.frame)
    symmetriser = Symmetriser.fit(rows.values)
    scores, marks = symmetriser(rows.values), one_hot(rows.codes, schema.sizes)
    joint = np.hstack([scores, (marks - marks.mean(axis=0)) / np.sqrt(marks.mean(axis=0) + 0.01)])
    main_axis = (joint @ principal_axes(joint, 1)[0])[:, 0]
    latent, cuts = list(scores.T), []
    for codes, size in zip(rows.codes.T, schema.sizes, strict=True):
        counts = np.bincount(codes, minlength=size)
        order = np.argsort(np.bincount(codes, main_axis, size) / np.maximum(counts, 1))
        bounds = np.append(0, np.cumsum(counts[order])) / len(codes)
        # Each level stands at the mean of its slice of a normal; dividing by the variance undoes the
        # weakening of correlations that cutting brings.
        heights = np.exp(-(ndtri(bounds) ** 2) / 2) / np.sqrt(2 * np.pi)
        values = (-np.diff(heights) / np.maximum(np.diff(bounds), 1e-12))[order.argsort()][codes]
        latent.append(values / max(values.var(), 0.3))
        cuts.append((order, bounds[1:-1]))
    correlation = np.atleast_2d(np.cov(latent))
    np.fill_diagonal(correlation, 1)
    variances, axes = np.linalg.eigh(np.clip(correlation, -1, 1))
    mixing = axes * np.sqrt(np.maximum(variances, 1e-6))
    cloud = rng.standard_normal((len(rows), len(latent))) @ (mixing / np.linalg.norm(mixing, axis=1)[:, None]).T
    columns = dict(zip(schema.continuous, symmetriser.invert(cloud[:, : scores.shape[1]]).T, strict=True))
    for name, values, (order, bounds) in zip(schema.categorical, cloud.T[scores.shape[1] :], cuts, strict=True):
        levels = schema.categories[schema.categorical.index(name)].levels
        columns[name] = pd.Categorical(np.array(levels, dtype=object)[order[np.searchsorted(bounds, ndtr(values))]])
    return features.like(pd.DataFrame(columns))
