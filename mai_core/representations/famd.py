"""The FAMD baseline."""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from mai_core.base.checks import check_whole
from mai_core.base.linear import principal_axes
from mai_core.base.records import ARRAY, WHOLE, Field, Fields, Maybe
from mai_core.data.encoding.schema import Rows
from mai_core.data.estimator import Names
from mai_core.representations.base import Representation, plain_vectors

MAX_COMPONENTS = 10


class FAMD(Representation):
    """Encode rows by factor analysis of mixed data: PCA of z-scores beside one-hot columns divided by √frequency.

    Parameters
    ----------
    categorical : list of str, default=None
        The columns to treat as categories. If None, they are guessed.
    continuous : list of str, default=None
        The columns to treat as numbers. If None, they are guessed. When both lists are given, other columns are left
        out.
    n_components : int, default=None
        The number of components to keep, if the table has that many. None keeps those that explain more than one
        column's worth, from 2 to 10 of them.

    Attributes
    ----------
    mean_ : ndarray of shape (n_entries,)
        The mean plain encoding.
    loadings_ : ndarray of shape (n_entries, n_features_out)
        What turns a centred plain encoding into its components.
    n_training_rows_ : int
        The number of rows learned from. A large table is sampled.
    n_features_in_ : int
        The number of columns passed to `fit`, used or not.
    feature_names_in_ : ndarray of str
        Their names, if all of them were text.

    Examples
    --------
    >>> import pandas as pd
    >>> from mai_core import FAMD
    >>> table = pd.DataFrame({"age": [21, 25, 23, 61, 66, 64], "plan": ["basic"] * 3 + ["family"] * 3})
    >>> FAMD(["plan"], ["age"], n_components=1).fit_transform(table).shape
    (6, 1)
    """

    _saved_as = "famd"
    _saved_fields: ClassVar[Fields] = {
        "n_components": Maybe(WHOLE),
        "mean": Field(ARRAY, "mean_"),
        "loadings": Field(ARRAY, "loadings_"),
    }

    def __init__(self, categorical: Names = None, continuous: Names = None, n_components: int | None = None) -> None:
        super().__init__(categorical, continuous)
        self.n_components = n_components

    def _fit(self, rows: Rows) -> None:
        if self.n_components is not None:
            check_whole("n_components", self.n_components)
        plain = self._unweighted(rows)
        continuous = len(self.schema_.continuous)
        self.mean_ = plain.mean(axis=0, dtype=float).astype(np.float32)

        # Divide each number by its standard deviation, and each indicator by the root of its frequency.
        scale = np.concatenate([plain[:, :continuous].std(axis=0), np.sqrt(self.mean_[continuous:])])
        for block in self.schema_.whole_blocks:
            scale[block] = np.sqrt(np.mean(scale[block] ** 2))
        weights = self.schema_.entry_scales / np.where(scale > 1e-6, scale, np.inf)

        # PCA. Kaiser's rule keeps the components that explain more than one column's worth.
        axes, variances = principal_axes((plain - self.mean_) * weights, self.n_components or MAX_COMPONENTS)
        kept = self.n_components or max(2, int((variances > self.schema_.column_weights.mean()).sum()))
        self.loadings_ = weights[:, None] * axes[:, :kept]

    def _transform(self, rows: Rows) -> np.ndarray:
        return (self._unweighted(rows) - self.mean_) @ self.loadings_

    def _unweighted(self, rows: Rows) -> np.ndarray:
        """Return the plain encoding without the columns' weights, which standardising would undo."""
        return plain_vectors(replace(self.schema_, weights={}), rows)
