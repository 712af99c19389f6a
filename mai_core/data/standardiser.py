"""Rows as z-scores and categories, for the clusterers that work on the columns themselves."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mai_core.base.records import Record
from mai_core.data.encoding.scaling import SYMMETRISER, Symmetriser
from mai_core.data.encoding.schema import SCHEMA, Schema, one_hot
from mai_core.data.features import Features


@dataclass
class Standardiser:
    """Turns a table's rows into z-scores and one-hot categories."""

    schema: Schema
    symmetriser: Symmetriser

    @classmethod
    def fit(cls, features: Features, logarithms: bool) -> "Standardiser":
        schema = features.prepared
        may_log = [logarithms and allowed for allowed in schema.may_log]
        return cls(schema, Symmetriser.fit(schema.encode(features.sampled).values, may_log))

    def __call__(self, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Return the scores and the one-hot categories.

        A missing number is NaN. A missing or unseen category has no indicator.
        """
        rows = self.schema.encode(frame)
        scores = np.where(np.isnan(rows.values), np.nan, self.symmetriser(rows.values)).astype(np.float32)
        return scores, one_hot(np.where(rows.is_missing, -1, rows.codes), self.schema.sizes)

    def entries(self, frame: pd.DataFrame) -> np.ndarray:
        """Return the scores beside the categories, with a missing value at the mean."""
        return np.nan_to_num(np.hstack(self(frame)))

    def moments(self, frame: pd.DataFrame) -> np.ndarray:
        """Return all that a mixture sums: whether each score is there, the scores, their squares and the categories."""
        scores, indicators = self(frame)
        filled = np.nan_to_num(scores)
        return np.hstack([~np.isnan(scores), filled, filled**2, indicators], dtype=float)

    @property
    def weights(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the user's weight for each score, and for each category."""
        of_scores, of_categories = np.split(self.schema.entry_scales**2, [len(self.schema.continuous)])
        return of_scores, of_categories


STANDARDISER = Record("standardiser", Standardiser, {"schema": SCHEMA, "symmetriser": SYMMETRISER})
