"""A fitted representation, narrowed by PCA so that clustering and mapping stay quick and small."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from mai_core.base.linear import principal_axes
from mai_core.base.progress import Progress, silent
from mai_core.base.sampling import sample_rows
from mai_core.data.estimator import encode_rows
from mai_core.data.features import Features
from mai_core.representations.base import Representation, before_shrinkage, vector_chunks, vector_width, vectors_of

DIMENSIONS = 48
# The most from which the axes are found.
AXIS_ROWS = 2_000
AXIS_CELLS = 20_000_000


@dataclass(eq=False)
class Embedding:
    """A model with its principal axes, and the sampled rows' points on them."""

    model: Representation
    mean: np.ndarray
    axes: np.ndarray | None  # entry × axis; None if the vectors are narrow already
    points: np.ndarray  # of `Features.sample`

    @classmethod
    def of(cls, model: Representation, features: Features, progress: Progress = silent) -> Self:
        fitted = features.repeated
        rows = sample_rows(len(fitted.sample), min(AXIS_ROWS, AXIS_CELLS // vector_width(model)))
        vectors = vectors_of(model, encode_rows(model, fitted.sampled.iloc[rows]))
        mean = vectors.mean(axis=0)
        vectors -= mean
        axes = principal_axes(vectors, DIMENSIONS)[0] if vectors.shape[1] > DIMENSIONS else None
        embedding = cls(model, mean, axes, vectors if axes is None else vectors @ axes)
        if fitted is not features or len(rows) < len(features.sample):
            embedding.points = embedding.project(features.sampled, progress)
        return embedding

    def unshrunk_points(self, frame: pd.DataFrame) -> np.ndarray:
        """Return the rows' embedding before shrinkage towards their groups' centres. Maps are drawn from it."""
        return replace(self, model=before_shrinkage(self.model)).project(frame)

    def narrow(self, vectors: np.ndarray) -> np.ndarray:
        """Return the points of these vectors."""
        return vectors - self.mean if self.axes is None else (vectors - self.mean) @ self.axes

    def project(self, frame: pd.DataFrame, progress: Progress = silent) -> np.ndarray:
        """Return the points of any rows, worked out a chunk at a time."""
        points = np.empty((len(frame), self.points.shape[1]), dtype=np.float32)
        for part, vectors in vector_chunks(self.model, frame):
            progress(part.start / len(frame), "Embedding the rows")
            points[part] = self.narrow(vectors)
        return points
