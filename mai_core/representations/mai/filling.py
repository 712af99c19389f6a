"""Rows made fit to compare: extreme values reined in, and missing values filled from what the rest of the row says."""

from dataclasses import dataclass

import numpy as np

from mai_core.base.records import ARRAY, Many, Record
from mai_core.base.sampling import sample_rows
from mai_core.data.encoding.scaling import SYMMETRISER, Symmetriser, usual_range
from mai_core.data.encoding.schema import Rows, Schema, starts
from mai_core.representations.mai.classes import CLASSES, Classes, as_cells, fit_classes

SIZES = (1, 2, 3, 4, 5, 6, 8, 12)  # the numbers of classes to try
PATIENCE = 2  # sizes that may follow the best before the search ends
# The mixtures learn from as many rows as fit in CELLS, within these bounds.
MIN_ROWS = 300
ROWS = 2_000
CELLS = 400_000


@dataclass
class Filler:
    """Reins in extreme values, and fills missing values with what latent class mixtures expect."""

    low: np.ndarray  # each continuous column's usual range
    high: np.ndarray
    symmetriser: Symmetriser
    mixtures: list[Classes]  # the best first

    def __call__(self, rows: Rows, sizes: list[int]) -> Rows:
        values = np.clip(rows.values, self.low, self.high)
        codes = rows.codes.copy()
        incomplete = np.flatnonzero(np.isnan(values).any(axis=1) | rows.is_missing.any(axis=1))
        if not len(incomplete):
            return Rows(values, codes, rows.is_missing)
        cells = self.cells(rows[incomplete], sizes)
        expected = np.mean([mixture.expected(cells) for mixture in self.mixtures], axis=0)
        scores, probabilities = np.split(expected, [values.shape[1]], axis=1)
        values[incomplete] = np.where(np.isnan(values[incomplete]), self.symmetriser.invert(scores), values[incomplete])
        for column, (start, size) in enumerate(zip(starts(sizes), sizes, strict=True)):
            is_missing = rows.is_missing[incomplete, column]
            codes[incomplete[is_missing], column] = probabilities[is_missing, start : start + size].argmax(axis=1)
        return Rows(values, codes, rows.is_missing)

    def cells(self, rows: Rows, sizes: list[int]) -> np.ndarray:
        """Return the rows as the mixtures read them, with their missing values still open."""
        scores = self.symmetriser(np.clip(rows.values, self.low, self.high))
        return as_cells(
            np.where(np.isnan(rows.values), np.nan, scores), np.where(rows.is_missing, -1, rows.codes), sizes
        )


FILLER = Record("filler", Filler, {"low": ARRAY, "high": ARRAY, "symmetriser": SYMMETRISER, "mixtures": Many(CLASSES)})


def fit_filler(schema: Schema, rows: Rows) -> Filler:
    """Fit latent class mixtures of growing size to the rows. No run's seed affects them.

    The filler keeps the best by BIC and the larger ones that were tried, and all of them vote on a missing value.
    """
    low, high = usual_range(rows.values)
    sizes = schema.sizes
    filler = Filler(low, high, Symmetriser.fit(np.clip(rows.values, low, high), schema.may_log), mixtures=[])
    width = rows.values.shape[1] + sum(sizes)
    sample = sample_rows(len(rows), int(np.clip(CELLS // width, MIN_ROWS, ROWS)))
    cells = filler.cells(rows[sample], sizes)
    parameters_a_class = width - len(sizes) + 1
    cost_a_class = parameters_a_class * np.log(len(cells)) / (2 * len(cells))  # BIC's, in nats a row

    rng = np.random.default_rng(0)
    mixtures = []
    merits = []
    for n_classes in SIZES:
        mixture, likelihood = fit_classes(cells, sizes, n_classes, rng)
        mixtures.append(mixture)
        merits.append(likelihood - n_classes * cost_a_class)
        if np.argmax(merits) < len(merits) - PATIENCE:
            break
    filler.mixtures = mixtures[np.argmax(merits) :]
    return filler
