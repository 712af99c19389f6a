"""Category distance as one of the pipeline's clusterers."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy.special import softmax

from mai_core.base.records import Fields
from mai_core.clustering.base import Clusterer, Grouping, Partition
from mai_core.clustering.category.estimator import CategoryDistanceClustering, joining_costs
from mai_core.clustering.category.views import CategoryViews
from mai_core.data.estimator import estimator_record, prepared_for
from mai_core.data.features import Features


@dataclass(eq=False)
class CategoryDistance(Clusterer):
    """It works on the rows themselves, and ignores their points."""

    model: CategoryDistanceClustering

    title: ClassVar[str] = "Category distance"
    saved_as: ClassVar[str] = "category distance"
    saved_fields: ClassVar[Fields] = {"model": estimator_record(CategoryDistanceClustering)}

    @classmethod
    def fit(cls, rows: Features, points: np.ndarray, grouping: Grouping, seed: int) -> Partition:
        assert grouping.k
        model = CategoryDistanceClustering(grouping.k, rows.categorical, rows.continuous, seed)
        prepared_for(model, rows).fit(rows.frame)
        return Partition(Grouping(k=grouping.k), grouping.k, model.labels_, cls(model))

    def assign(self, frame: pd.DataFrame, points: np.ndarray) -> np.ndarray:
        return self.model.predict(frame)

    def memberships(self, frame: pd.DataFrame, points: np.ndarray) -> np.ndarray:
        """Every column adds much the same to each cluster's cost, so only the costs' differences tell."""
        return softmax(self.affinities(frame, points), axis=1)

    def affinities(self, frame: pd.DataFrame, points: np.ndarray) -> np.ndarray:
        return -joining_costs(self.model, frame)

    def learned_categories(self) -> CategoryViews | None:
        return CategoryViews(self.model) if self.model.schema_.categories else None
