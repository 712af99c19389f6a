"""What each instructor sees of a row: the plain view and the coupled view."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from mai_core.representations.coupling import Coupling, ProductBatches, SimilarityBatches, fit_coupling
from mai_core.representations.mai.recipes import Recipe
from mai_core.sampling import CELLS_PER_CHUNK, sample_rows
from mai_core.tables.scaling import Symmetriser
from mai_core.tables.schema import Rows, Schema, one_hot

CONSTANT = 2.0
SPREAD = 0.6  # the standard deviation of a column spread evenly over [−1, 1]


@dataclass
class ViewBatches:
    plain: Any
    coupled: ProductBatches | SimilarityBatches

    def __getitem__(self, which: Any) -> tuple[Any, Any]:
        return self.plain[which], self.coupled[which]

    def moved(self, convert: Callable[[np.ndarray], Any]) -> "ViewBatches":
        return ViewBatches(convert(self.plain), self.coupled.moved(convert))


@dataclass
class Views:
    symmetriser: Symmetriser | None
    coupling: Coupling

    @classmethod
    def fit(cls, schema: Schema, rows: Rows, recipe: Recipe, tau: float, lam: float) -> Self:
        symmetriser = Symmetriser.fit(rows.values) if recipe.guided else None
        values = _scaled(schema, symmetriser, rows)
        return cls(symmetriser, fit_coupling(schema, values, rows.codes, recipe.gate, tau, lam))

    def scaled(self, schema: Schema, rows: Rows) -> np.ndarray:
        return _scaled(schema, self.symmetriser, rows)

    def batches(self, schema: Schema, rows: Rows) -> ViewBatches:
        values = self.scaled(schema, rows)
        plain = np.hstack([values[:, : len(schema.continuous)], one_hot(rows.codes, schema.sizes)])
        return ViewBatches(plain, self.coupling.batches(values, rows.codes))

    def norms(self, batches: ViewBatches) -> list[tuple[np.ndarray, float]]:
        """Each view's centre and scale, so that one learning rate suits narrow and wide tables."""
        rows = sample_rows(len(batches.plain), min(2_000, CELLS_PER_CHUNK // self.coupling.width))
        found = []
        for view in batches[rows]:
            offsets = view - view.mean(axis=0)
            length = np.sqrt((offsets**2).sum(axis=1).mean())
            found.append((view.mean(axis=0), float(max(length, np.abs(offsets).sum(axis=1).mean() / 8, 1e-3))))
        return found


def _scaled(schema: Schema, symmetriser: Symmetriser | None, rows: Rows) -> np.ndarray:
    if symmetriser is None:
        return schema.scaled(rows.values)
    # A product with a value near 0 hides the category, so a constant is coupled along with the columns.
    return np.hstack([SPREAD * symmetriser(rows.values), np.full((len(rows), 1), CONSTANT, dtype=np.float32)])
