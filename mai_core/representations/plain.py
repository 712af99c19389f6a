import numpy as np

from mai_core.data.schema import Rows
from mai_core.representations.base import Representation, plain_vectors


class PlainEncoding(Representation):
    """Continuous columns scaled to [−1, 1], then one-hot categories. Gaps take the mean or the mode.

    >>> import pandas as pd
    >>> PlainEncoding(["b"], ["a"]).fit_transform(pd.DataFrame({"a": [2, 4], "b": ["x", "y"]})).tolist()
    [[-1.0, 1.0, 0.0], [1.0, 0.0, 1.0]]
    """

    _saved_as = "plain"

    def _fit(self, rows: Rows) -> None:
        """The schema is all that this encoding needs."""

    def _transform(self, rows: Rows) -> np.ndarray:
        return plain_vectors(self.schema_, rows)
