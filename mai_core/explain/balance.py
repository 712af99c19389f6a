"""How much the categories and the numbers count: as the default recipe aims, and as a trained model has them."""

import numpy as np
import pandas as pd

from mai_core.base.sampling import sample_rows
from mai_core.data.features import Features
from mai_core.pipeline.settings import Settings
from mai_core.representations.embedding import Embedding
from mai_core.representations.mai.filling import fit_filler
from mai_core.representations.mai.guide.space import VarianceShares, guide_shares
from mai_core.representations.mai.recipes import RECIPES
from mai_core.representations.mai.views import Views

ROWS = 5_000
SHUFFLED_ROWS = 500


def trained_category_share(features: Features, embedding: Embedding) -> float:
    """Return the categories' share of a trained embedding, which training can leave far from the guide's.

    Each row takes another's categories, and then another's numbers. The share is of the squared distance it moves.
    """
    frame = features.sampled.iloc[sample_rows(len(features.sample), SHUFFLED_ROWS)]
    donors = frame.iloc[np.random.default_rng(0).permutation(len(frame))].set_axis(frame.index)
    categorical = features.prepared.categorical
    points = embedding.project(frame)

    def moved_by(names: list[str]) -> float:
        mixed = frame.copy()
        mixed[names] = donors[names]
        return float(((embedding.project(mixed) - points) ** 2).sum())

    by_categories = moved_by(list(categorical))
    by_numbers = moved_by([name for name in frame if name not in categorical])
    return by_categories / (by_categories + by_numbers or 1)


class Balance:
    """The guide's shares for one table, at which training aims. Once it is made, trying settings is quick."""

    def __init__(self, features: Features) -> None:
        schema = features.prepared
        self._schema = schema
        rows = schema.encode(features.sampled.iloc[sample_rows(len(features.sample), ROWS)])
        self._filler = fit_filler(schema, rows)
        self._rows = self._filler(rows, schema.sizes)
        self._shares = guide_shares(schema, self._rows, self._filler)
        sides = zip(schema.continuous, self._filler.symmetriser.side, strict=True)
        self.logged = [name for name, side in sides if side]

    def shares(self, settings: Settings) -> VarianceShares:
        """Return the guide's shares under these settings' τ and λ."""
        schema = self._schema
        rows = self._rows
        views = Views.fit(schema, rows, RECIPES["default"], settings.tau, settings.lam, self._filler.symmetriser)
        return self._shares.steered(settings.lam, views.open_gates(schema, rows))

    def of_categories(self, settings: Settings) -> float:
        """Return the share of all the categories together."""
        return float(self.shares(settings).categories.sum())

    def by_column(self, settings: Settings) -> pd.Series:
        """Return each column's share. That of the mixtures goes to their columns in equal parts."""
        schema = self._schema
        shares = self.shares(settings)
        entries = pd.Series(
            [*shares.numbers, *shares.categories], [*schema.continuous, *np.repeat(schema.categorical, schema.sizes)]
        )
        columns = entries.groupby(level=0, sort=False).sum()
        columns[schema.amounts] += shares.mixtures / max(len(schema.amounts), 1)
        return columns
