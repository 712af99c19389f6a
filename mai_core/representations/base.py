"""The one fit and transform shape of every representation."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from mai_core.sampling import chunks, sample_rows
from mai_core.tables.estimator import TableEstimator
from mai_core.tables.schema import Rows, Schema, one_hot

FIT_ROWS = 50_000
FIT_CELLS = 20_000_000


class Representation(TransformerMixin, TableEstimator):
    """Subclasses fit on a bounded sample of rows, then transform any rows a chunk at a time."""

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit on a DataFrame. `y` is never used."""
        self._fit(self._training_rows(X))
        return self

    def transform(self, X: Any) -> np.ndarray:
        """One vector for each row, from fitted state alone."""
        return self._vectors(self._encode(X))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Numbered names, as scikit-learn's PCA gives: "mai0", "mai1" and so on."""
        check_is_fitted(self, "schema_")
        return np.array([f"{type(self).__name__.lower()}{at}" for at in range(vector_width(self))], dtype=object)

    def _vectors(self, rows: Rows) -> np.ndarray:
        vectors = np.empty((len(rows), vector_width(self)), dtype=np.float32)
        for part in chunks(len(rows), 4 * max(vectors.shape[1], self._inner_width())):
            vectors[part] = self._transform(rows[part])
        return vectors

    def _training_rows(self, X: Any, most: int = FIT_ROWS) -> Rows:
        frame = self._fit_schema(X)
        most = min(most, FIT_CELLS // self.schema_.width)
        rows = self.schema_.encode(frame.iloc[sample_rows(len(frame), most)])
        self.n_training_rows_ = len(rows)
        return rows

    def _inner_width(self) -> int:
        return self.schema_.width

    def _fit(self, rows: Rows) -> None:
        raise NotImplementedError

    def _transform(self, rows: Rows) -> np.ndarray:
        raise NotImplementedError


def vector_chunks(model: Representation, frame: pd.DataFrame) -> Iterator[tuple[slice, np.ndarray]]:
    """The vectors of a table too large to hold as one matrix."""
    for block in chunks(len(frame), 2 * frame.shape[1]):
        rows = model._encode(frame.iloc[block])
        for part in chunks(len(rows), vector_width(model)):
            yield slice(block.start + part.start, block.start + part.stop), model._vectors(rows[part])


def vector_width(model: Representation) -> int:
    schema = model.schema_
    no_rows = Rows(np.empty((0, len(schema.continuous))), np.empty((0, len(schema.categories)), dtype=np.int16))
    return model._transform(no_rows).shape[1]


def plain_vectors(schema: Schema, rows: Rows) -> np.ndarray:
    return np.hstack([schema.scaled(rows.values), one_hot(rows.codes, schema.sizes)])
