from dataclasses import replace
from typing import ClassVar

import numpy as np

from mai_core.base.checks import check_whole
from mai_core.base.linear import principal_axes
from mai_core.base.records import ARRAY, WHOLE, Field, Fields, Maybe
from mai_core.data.estimator import Names
from mai_core.data.schema import Rows
from mai_core.representations.base import Representation, plain_vectors

MOST_COMPONENTS = 10


class FAMD(Representation):
    """Factor analysis of mixed data: PCA of z-scores beside one-hot columns divided by √frequency.

    By default it keeps the components that explain more than one column's worth, from 2 to 10 of them.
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
        scale = np.concatenate([plain[:, :continuous].std(axis=0), np.sqrt(self.mean_[continuous:])])
        weights = self.schema_.entry_scales / np.where(scale > 1e-6, scale, np.inf)
        axes, variances = principal_axes((plain - self.mean_) * weights, self.n_components or MOST_COMPONENTS)
        kept = self.n_components or max(2, int((variances > self.schema_.column_weights.mean()).sum()))
        self.loadings_ = weights[:, None] * axes[:, :kept]

    def _transform(self, rows: Rows) -> np.ndarray:
        return (self._unweighted(rows) - self.mean_) @ self.loadings_

    def _unweighted(self, rows: Rows) -> np.ndarray:
        """Standardising would undo the columns' weights, so they are in the loadings instead."""
        return plain_vectors(replace(self.schema_, weights={}), rows)
