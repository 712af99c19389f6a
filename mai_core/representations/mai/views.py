"""What each instructor sees of a row: the plain view and the coupled view."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from mai_core.base.records import ARRAY, NUMBER, Maybe, Record
from mai_core.base.sampling import CELLS_PER_CHUNK, sample_rows
from mai_core.data.scaling import SYMMETRISER, Symmetriser
from mai_core.data.schema import Rows, Schema, one_hot, starts
from mai_core.representations.coupling import (
    COUPLING,
    Coupling,
    ProductBatches,
    SimilarityBatches,
    coupled_scales,
    fit_coupling,
)
from mai_core.representations.mai.recipes import Recipe

CONSTANT = 2.0
SPREAD = 0.6  # the standard deviation of a column spread evenly over [−1, 1]


class Norm(NamedTuple):
    """A view's centre and scale, so that one learning rate suits narrow and wide tables."""

    centre: np.ndarray
    scale: float


@dataclass
class ViewBatches:
    plain: Any
    coupled: ProductBatches | SimilarityBatches
    coupled_scales: Any  # None if every column has the weight 1

    def __getitem__(self, which: Any) -> tuple[Any, Any]:
        coupled = self.coupled[which]
        return self.plain[which], coupled if self.coupled_scales is None else coupled * self.coupled_scales

    def moved(self, convert: Callable[[np.ndarray], Any]) -> "ViewBatches":
        scales = None if self.coupled_scales is None else convert(self.coupled_scales)
        return ViewBatches(convert(self.plain), self.coupled.moved(convert), scales)


@dataclass
class Views:
    symmetriser: Symmetriser | None
    coupling: Coupling
    spread: float
    constant: float

    @classmethod
    def fit(
        cls, schema: Schema, rows: Rows, recipe: Recipe, tau: float, lam: float, symmetriser: Symmetriser | None
    ) -> Self:
        values = _scaled(schema, rows, symmetriser, SPREAD, CONSTANT)
        return cls(symmetriser, fit_coupling(schema, values, rows.codes, recipe.gate, tau, lam), SPREAD, CONSTANT)

    def scaled(self, schema: Schema, rows: Rows) -> np.ndarray:
        return _scaled(schema, rows, self.symmetriser, self.spread, self.constant)

    def batches(self, schema: Schema, rows: Rows) -> ViewBatches:
        values = self.scaled(schema, rows)
        plain = np.hstack([values[:, : len(schema.continuous)], one_hot(rows.codes, schema.sizes)])
        scales = coupled_scales(schema, self.coupling) if schema.weights else None
        return ViewBatches(plain * schema.entry_scales, self.coupling.batches(values, rows.codes), scales)

    def open_gates(self, schema: Schema, rows: Rows) -> np.ndarray:
        """For each category, the share of its own rows' gates that are open."""
        if not schema.continuous or not schema.categories:
            return np.ones(sum(schema.sizes))
        batches = self.coupling.batches(self.scaled(schema, rows), rows.codes)
        assert isinstance(batches, ProductBatches)
        slots, size = rows.codes + starts(schema.sizes), sum(schema.sizes)
        is_open = sum(batches.dense[cells[:, None], slots] for cells in batches.cells.T[:-1]) / len(schema.continuous)
        return np.bincount(slots.ravel(), np.ravel(is_open), size) / np.maximum(
            np.bincount(slots.ravel(), None, size), 1
        )

    def norms(self, batches: ViewBatches) -> list[Norm]:
        rows = sample_rows(len(batches.plain), min(2_000, CELLS_PER_CHUNK // self.coupling.width))
        found = []
        for view in batches[rows]:
            offsets = view - view.mean(axis=0)
            length = np.sqrt((offsets**2).sum(axis=1).mean())
            found.append(Norm(view.mean(axis=0), float(max(length, np.abs(offsets).sum(axis=1).mean() / 8, 1e-3))))
        return found


NORM = Record("norm", Norm, {"centre": ARRAY, "scale": NUMBER})
VIEWS = Record(
    "views", Views, {"symmetriser": Maybe(SYMMETRISER), "coupling": COUPLING, "spread": NUMBER, "constant": NUMBER}
)


def _scaled(schema: Schema, rows: Rows, symmetriser: Symmetriser | None, spread: float, constant: float) -> np.ndarray:
    if symmetriser is None:
        return schema.scaled(rows.values)
    # A product with a value near 0 hides the category, so a constant is coupled along with the columns.
    return np.hstack([spread * symmetriser(rows.values), np.full((len(rows), 1), constant, dtype=np.float32)])
