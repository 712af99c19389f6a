"""Vectors from which a map of Gower's distance is drawn."""

from typing import ClassVar

import numpy as np

from mai_core.base.records import ARRAY, Field, Fields
from mai_core.data.encoding.schema import Rows, one_hot
from mai_core.representations.base import Representation

WAVES = 12  # that stand for one number; they give its difference to within 5% of its range
MIN_WAVES = 2
MAX_WAVES_A_ROW = 1_200


class GowerCoordinates(Representation):
    """Encode rows so that their squared distance is close to Gower's. A missing value takes its column's mean entries.

    A number becomes cosine waves, since between 0 and 1, |x − y| is the sum over j of 2 (cos πjx − cos πjy)² / (πj)².
    """

    _saved_as = "gower coordinates"
    _saved_fields: ClassVar[Fields] = {"mean": Field(ARRAY, "mean_")}

    def _fit(self, rows: Rows) -> None:
        entries = self._entries(rows)
        filled = (~np.isnan(entries)).sum(axis=0)
        self.mean_ = np.nansum(entries, axis=0) / np.maximum(filled, 1)

    def _transform(self, rows: Rows) -> np.ndarray:
        entries = self._entries(rows)
        return np.where(np.isnan(entries), self.mean_, entries)

    def _entries(self, rows: Rows) -> np.ndarray:
        """Return the rows' vectors, with NaN for a missing value."""
        schema = self.schema_
        numbers = len(schema.continuous)

        # A number, on the range from 0 to 1, becomes its first cosine waves.
        waves = int(np.clip(MAX_WAVES_A_ROW // max(numbers, 1), MIN_WAVES, WAVES))
        frequencies = np.pi * np.arange(1, waves + 1, dtype=np.float32)
        places = np.clip((schema.scaled(rows.values) + 1) / 2, 0, 1)
        places[np.isnan(rows.values)] = np.nan
        of_numbers = 2**0.5 * np.cos(places[..., None] * frequencies) / frequencies

        # Two different categories differ in two entries.
        of_categories = one_hot(rows.codes, schema.sizes) / 2**0.5
        of_categories[np.repeat(rows.is_missing, schema.sizes, axis=1)] = np.nan

        # Gower's distance is a weighted mean over the columns.
        scales = np.sqrt(schema.column_weights / schema.column_weights.sum())
        entries = np.hstack([of_numbers.reshape(len(rows), numbers * waves), of_categories])
        return entries * np.repeat(scales, [waves] * numbers + schema.sizes)
