"""Rows made fit to compare: extreme values reined in, and gaps filled from what the rest of the row says."""

from dataclasses import dataclass

import numpy as np

from mai_core.base.records import ARRAY, Many, Record
from mai_core.base.sampling import sample_rows
from mai_core.data.scaling import SYMMETRISER, Symmetriser, usual_range
from mai_core.data.schema import Rows, Schema, starts
from mai_core.representations.mai.classes import CLASSES, Classes, as_cells, fit_classes

SIZES = (1, 2, 3, 4, 5, 6, 8, 12)
ROWS, CELLS = 2_000, 400_000


@dataclass
class Filler:
    low: np.ndarray
    high: np.ndarray
    symmetriser: Symmetriser
    mixtures: list[Classes]

    def __call__(self, rows: Rows, sizes: list[int]) -> Rows:
        values, codes = np.clip(rows.values, self.low, self.high), rows.codes.copy()
        holed = np.flatnonzero(np.isnan(values).any(axis=1) | rows.gaps.any(axis=1))
        if not len(holed):
            return Rows(values, codes, rows.gaps)
        cells = self.cells(rows[holed], sizes)
        expected = np.mean([mixture.expected(cells) for mixture in self.mixtures], axis=0)
        scores, chances = np.split(expected, [values.shape[1]], axis=1)
        values[holed] = np.where(np.isnan(values[holed]), self.symmetriser.invert(scores), values[holed])
        for column, (start, size) in enumerate(zip(starts(sizes), sizes, strict=True)):
            empty = rows.gaps[holed, column]
            codes[holed[empty], column] = chances[empty, start : start + size].argmax(axis=1)
        return Rows(values, codes, rows.gaps)

    def cells(self, rows: Rows, sizes: list[int]) -> np.ndarray:
        scores = self.symmetriser(np.clip(rows.values, self.low, self.high))
        return as_cells(np.where(np.isnan(rows.values), np.nan, scores), np.where(rows.gaps, -1, rows.codes), sizes)


FILLER = Record("filler", Filler, {"low": ARRAY, "high": ARRAY, "symmetriser": SYMMETRISER, "mixtures": Many(CLASSES)})


def fit_filler(schema: Schema, rows: Rows) -> Filler:
    """Its first mixture is the best by BIC; larger ones follow, and all vote. No run's seed affects it."""
    (low, high), sizes = usual_range(rows.values), schema.sizes
    filler = Filler(low, high, Symmetriser.fit(np.clip(rows.values, low, high), schema.may_log), [])
    width = rows.values.shape[1] + sum(sizes)
    cells = filler.cells(rows[sample_rows(len(rows), int(np.clip(CELLS // width, 300, ROWS)))], sizes)
    cost_a_class = (width - len(sizes) + 1) * np.log(len(cells)) / (2 * len(cells))
    rng, fitted, merits = np.random.default_rng(0), [], []
    for size in SIZES:
        mixture, fit = fit_classes(cells, sizes, size, rng)
        fitted.append(mixture)
        merits.append(fit - size * cost_a_class)
        if np.argmax(merits) < len(merits) - 2:
            break
    filler.mixtures = fitted[np.argmax(merits) :]
    return filler
