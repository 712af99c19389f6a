"""The plain encoding baseline."""

import numpy as np

from mai_core.data.encoding.schema import Rows
from mai_core.representations.base import Representation, plain_vectors


class PlainEncoding(Representation):
    """Encode rows as their numbers scaled to [−1, 1], and then their one-hot categories.

    A missing value takes its column's mean or its commonest category.

    Parameters
    ----------
    categorical : list of str, default=None
        The columns to treat as categories. If None, they are guessed.
    continuous : list of str, default=None
        The columns to treat as numbers. If None, they are guessed. When both lists are given, other columns are left
        out.

    Attributes
    ----------
    n_training_rows_ : int
        The number of rows learned from. A large table is sampled.
    n_features_in_ : int
        The number of columns passed to `fit`, used or not.
    feature_names_in_ : ndarray of str
        Their names, if all of them were text.

    Examples
    --------
    >>> import pandas as pd
    >>> from mai_core import PlainEncoding
    >>> table = pd.DataFrame({"age": [21, 25, 23, 61, 66, 64], "plan": ["basic"] * 3 + ["family"] * 3})
    >>> PlainEncoding(["plan"], ["age"]).fit_transform(table)[[0, 4]].tolist()
    [[-1.0, 1.0, 0.0], [1.0, 0.0, 1.0]]
    """

    _saved_as = "plain"

    def _fit(self, rows: Rows) -> None:
        """The schema is all that this encoding needs."""

    def _transform(self, rows: Rows) -> np.ndarray:
        return plain_vectors(self.schema_, rows)
