"""Clusters that are only low, middle and high on one thing."""

from dataclasses import dataclass

import numpy as np

from mai_core.base.errors import quote_some
from mai_core.base.linear import explained_spread
from mai_core.data.dataset import Dataset
from mai_core.data.encoding.overall_level import MIN_COLUMNS, OverallLevel

MOSTLY = 0.5  # of the spread in the overall level, which the clusters must explain
LITTLE_ELSE = 0.25  # of the differences between clusters, at most, may be left once the level is taken out
NAMED_COLUMNS = 3


@dataclass
class Bands:
    """The numbers in which the clusters are bands of one level."""

    columns: list[str]
    leading_titles: list[str]  # of those that carry the level most

    @property
    def words(self) -> str:
        return (
            "These clusters are in effect lower and higher bands of one overall level, on which "
            f"{quote_some(self.leading_titles)} and other columns move together."
        )


def find_bands(dataset: Dataset, sampled_labels: np.ndarray) -> Bands | None:
    features = dataset.features
    schema = features.prepared
    unfit = {*schema.added, *(skip.column for skip in features.skips)}  # follow-ups hold many stand-ins
    names = [name for name in schema.continuous if name not in unfit]
    is_already_out = schema.centred or schema.level
    if len(names) <= MIN_COLUMNS or sampled_labels.max() < 1 or is_already_out:
        return None
    values = schema.encode(features.sampled).values[:, [schema.continuous.index(name) for name in names]]
    level = OverallLevel.fit(names, values)

    def spread_between(points: np.ndarray) -> float:
        filled = np.nan_to_num(points)
        return explained_spread(filled, sampled_labels) * float(filled.var(axis=0).sum())

    # Bands explain most of the level, and little of what is left without it.
    follows_level = explained_spread(level.of_rows(values)[:, None], sampled_labels) > MOSTLY
    if not follows_level or spread_between(level.pattern(values)) > LITTLE_ELSE * spread_between(level.ranks(values)):
        return None
    leading = np.argsort(-np.abs(level.loadings))[:NAMED_COLUMNS]
    return Bands(names, [dataset.titles[names[at]] for at in leading])
